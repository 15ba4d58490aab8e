"""Whether boreholes and shapes lie together, and if not, the likely cause."""

import numpy as np
import shapely

from geohazard.io.axes import ZONE, centre_of, zone_of
from geohazard.terms.text import _

_SAMPLE = 2000


def meets(xy: np.ndarray, shapes: np.ndarray, reach: float) -> bool:
    """Whether the shapes come within `reach` times the holes' extent of the ground among the holes."""
    hull = shapely.convex_hull(shapely.multipoints(_sample(xy)))
    extent = np.ptp(np.reshape(hull.bounds, (2, 2)), axis=0).max()
    return bool(np.nanmin(shapely.distance(hull, shapes)) <= reach * extent)


def swap_fits_better(xy: np.ndarray, shapes: np.ndarray, reach: float) -> bool | None:
    """Whether the shapes suit the holes better with one side's axes exchanged; None if neither is clear."""
    orders = [_sample(xy), _sample(xy)[:, ::-1]]
    near = [meets(np.add(order, [zone_shift(order, shapes), 0]), shapes, reach) for order in orders]
    if near[0] != near[1]:
        return near[1]
    area = shapely.union_all(shapes)
    inside = [shapely.intersects_xy(area, *order.T).mean() for order in orders]
    return bool(inside[1] > inside[0]) if max(inside) >= 0.7 and min(inside) <= 0.3 else None


def zone_shift(xy: np.ndarray, shapes: np.ndarray) -> float:
    """What to add to the holes' eastings where only one side is written with its zone."""
    here, there = centre_of(xy)[0], centre_of(shapely.get_coordinates(shapes))[0]
    if min(here, there) >= ZONE:
        return 0.0
    return float(zone_of(there) - zone_of(here)) * ZONE


def likely_cause(xy: np.ndarray, shapes: np.ndarray, reach: float) -> str:
    """Sentences on where the two lie, and why they may have missed each other."""
    here, there = centre_of(xy), centre_of(shapely.get_coordinates(shapes))
    zones = zone_of(here[0]), zone_of(there[0])
    if swap_fits_better(xy, shapes, reach):
        cause = _("Easting and northing are swapped in one of the files.")
    elif (np.abs(here).max() <= 180) != (np.abs(there).max() <= 180):
        cause = _("One file seems to be in degrees and the other in metres: give each its coordinate system.")
    elif all(zones) and zones[0] != zones[1]:
        cause = _("They are in different zones: give each file its coordinate system.")
    elif any(meets(xy * scale, shapes, reach) for scale in (1000, 0.001, 0.3048, 1 / 0.3048)):
        cause = _("The files are in different units, such as millimetres, kilometres or feet. Use metres.")
    else:
        cause = _("They are in different coordinate systems or zones, or belong to different mines.")
    where = _(
        "The boreholes lie near {x:.0f}, {y:.0f} and the shapes near {shape_x:.0f}, {shape_y:.0f}."
    ).format(x=here[0], y=here[1], shape_x=there[0], shape_y=there[1])
    remedy = _("A file's own system is written after its name, as in 'boundary.dxf|crs=EPSG:4525'.")
    return f"{where} {cause} {remedy}"


def _sample(xy: np.ndarray) -> np.ndarray:
    known = xy[np.isfinite(xy).all(axis=1)]
    return known[:: len(known) // _SAMPLE + 1]
