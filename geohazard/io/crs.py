"""Coordinate reference systems: reading one, choosing a metric one to work in, and moving between two."""

from typing import TYPE_CHECKING, Any

import numpy as np

from geohazard.errors import InputError
from geohazard.terms.text import _

if TYPE_CHECKING:
    from pyproj import CRS

UNKNOWN_DATUM = "+proj=longlat +ellps=GRS80 +no_defs"
"""For degrees whose datum nobody stated. Outputs record it as unknown."""

_MOST_DISTORTION = 0.02
_AREA_MARGIN_DEGREES = 4.0


def parse_crs(value: Any) -> "CRS | None":
    """The horizontal system that `value` names; None for no value or a local grid."""
    if value is None or (isinstance(value, str) and not value.strip()):
        return None
    from pyproj import CRS
    from pyproj.exceptions import CRSError

    try:
        crs = CRS.from_user_input(value)
    except CRSError:
        raise InputError(
            _("'{crs}' is not a known coordinate system. Give its code, as in EPSG:4525.").format(
                crs=str(value)[:60]
            )
        ) from None
    if crs.is_engineering or crs.name.lower().startswith("undefined"):
        return None
    if not (crs.is_projected or crs.is_geographic):
        raise InputError(
            _("{crs} does not describe positions on a map. Give a projected or geographic system.").format(
                crs=crs.name
            )
        )
    return crs.to_2d() if len(crs.axis_info) > 2 else crs


def crs_label(crs: "CRS | None") -> str:
    if crs is None:
        return _("a local grid without a coordinate system")
    code = crs.to_json_dict().get("id")
    return f"{crs.name} ({code['authority']}:{code['code']})" if code else crs.name


def metres_per_unit(crs: "CRS | None") -> float:
    return crs.axis_info[0].unit_conversion_factor if crs is not None and crs.is_projected else 1.0


def transform(xy: np.ndarray, source: "CRS | None", target: "CRS | None") -> np.ndarray:
    """(easting, northing) or (longitude, latitude) in another system. Without both, nothing moves."""
    if source is None or target is None or source == target:
        return xy
    from pyproj.exceptions import ProjError

    from geohazard.io.datums import convert

    try:
        return convert(xy, source, target)
    except ProjError:
        raise InputError(
            _(
                "Coordinates cannot be converted from {source} to {target}. Use one system for all files."
            ).format(source=source.name, target=target.name)
        ) from None


def working_crs(crs: "CRS | None", centre: np.ndarray) -> "CRS | None":
    """A system on the same datum in which distances near `centre` are true metres."""
    if crs is None:
        return None
    from pyproj import Proj
    from pyproj.crs import ProjectedCRS
    from pyproj.crs.coordinate_operation import UTMConversion

    longitude, latitude = transform(centre[None], crs, crs.geodetic_crs)[0]
    if crs.is_projected:
        scale = Proj(crs).get_factors(longitude, latitude).meridional_scale
        # Web Mercator stretches a Chinese coalfield by a quarter.
        if not abs(scale - 1) > _MOST_DISTORTION or not lies_within(centre, crs):
            if metres_per_unit(crs) == 1:
                return crs
            conversion = ((crs.is_bound and crs.source_crs) or crs).coordinate_operation
            return ProjectedCRS(conversion, name=f"{crs.name} [m]", geodetic_crs=crs.geodetic_crs)
    zone, south = int((longitude + 180) // 6) % 60 + 1, latitude < 0
    if crs.geodetic_crs is not None and crs.geodetic_crs.name.startswith("WGS 84"):
        return parse_crs(32600 + 100 * int(south) + zone)
    conversion = UTMConversion(str(zone), "S" if south else "N")
    datum = getattr(crs.geodetic_crs, "name", "").replace("unknown", "Unknown datum")
    return ProjectedCRS(conversion, name=f"{datum} / {conversion.name}", geodetic_crs=crs.geodetic_crs)


def lies_within(point: np.ndarray, crs: "CRS") -> bool:
    """Whether a position is in or near the region that the system is meant for."""
    longitude, latitude = transform(point[None], crs, crs.geodetic_crs)[0]
    if not (abs(latitude) <= 90 and abs(longitude) <= 360):
        return False
    if crs.is_geographic or crs.area_of_use is None:
        return True
    west, south, east, north = crs.area_of_use.bounds
    margin = _AREA_MARGIN_DEGREES
    span = (east - west) % 360 or 360
    return bool(
        (longitude - west + margin) % 360 <= span + 2 * margin
        and south - margin <= latitude <= north + margin
    )


def gauss_kruger(crs: "CRS | None") -> tuple[float, int] | None:
    """The central meridian and the zone written before eastings (0 for none), for such a system."""
    conversion = None if crs is None else crs.coordinate_operation
    if conversion is None or conversion.method_name != "Transverse Mercator":
        return None
    settings = {parameter.name: float(parameter.value) for parameter in conversion.params}
    zone, rest = divmod(settings.get("False easting", 0), 1_000_000)
    if rest != 500_000 or settings.get("Scale factor at natural origin") != 1:
        return None
    return settings["Longitude of natural origin"], int(zone)
