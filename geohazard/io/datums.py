"""Move positions between two datums, by a published operation or by the mine's own parameters."""

import math
import re
import warnings

import numpy as np
from pyproj import CRS, Geod, Transformer
from pyproj.crs import ProjectedCRS
from pyproj.transformer import AreaOfInterest, TransformerGroup

from geohazard.errors import InputError
from geohazard.terms.notes import note
from geohazard.terms.questions import ask
from geohazard.terms.text import _

MOST_SHIFT = 1000.0
"""No two datums lie further apart, in metres."""
ROUGH = 10.0
"""A published operation that may err by more metres than this is not used unasked."""

_WGS84 = CRS(4326)
_GRS80_RADIUS = 6_378_137
_NUMBER = r"[-+]?\d*\.?\d+(?:[eE][-+]?\d+)?"


def convert(xy: np.ndarray, source: CRS, target: CRS) -> np.ndarray:
    """As PROJ would, except that it never takes the latitudes of one ellipsoid for those of another.

    Datums on one ellipsoid are left to PROJ: CGCS2000 and WGS 84 agree within a metre.
    """
    if source.is_bound != target.is_bound and source.ellipsoid != target.ellipsoid:
        # PROJ drops a system's own parameters unless the other end is WGS 84 itself.
        if source.is_bound:
            return convert(_by_proj(xy, source, _WGS84), _WGS84, target)
        return _by_proj(convert(xy, source, _WGS84), _WGS84, target)
    if source.is_bound or _radius(source) == _radius(target) or not np.isfinite(xy).all(axis=1).any():
        return _by_proj(xy, source, target)
    old, new = sorted((source, target), key=lambda crs: (_radius(crs) == _GRS80_RADIUS, _datum(crs)))
    degrees = _by_proj(xy, source, source.geodetic_crs)
    if not (known := np.isfinite(degrees).all(axis=1) & (np.abs(degrees[:, 1]) <= 90)).any():
        return np.full(xy.shape, np.inf)
    longitude, latitude = np.median(degrees[known], axis=0)
    with warnings.catch_warnings(action="ignore"):
        area = AreaOfInterest(longitude, latitude, longitude, latitude)
        published = TransformerGroup(
            source, target, always_xy=True, area_of_interest=area, allow_ballpark=False
        ).transformers
    names = {"old": _datum(old), "new": _datum(new)}
    topic, where = ("datum", *names.values()), " – ".join(names.values())
    choices = {"none": _("Shift nothing: the files already agree")}
    if published:
        if (error := published[0].accuracy) <= ROUGH:
            return np.column_stack(published[0].transform(*xy.T))
        label = _("Use the published conversion, which may be {error:g} m out").format(error=error)
        choices = {"published": label, **choices}
    answer = ask(
        topic,
        _(
            "Some files are on the datum {old} and others on {new}. No close conversion is published, and "
            "without one they may lie 50 to 100 m apart. Give the mine's own parameters from {old} to {new}."
        ).format(**names),
        choices,
        typed=_(
            "Four numbers (metres north, metres east, rotation in seconds of arc, scale factor), or seven "
            "(DX DY DZ in metres, RX RY RZ in seconds of arc, scale in ppm), with spaces between them"
        ),
    )
    if answer == "published" and published:
        return np.column_stack(published[0].transform(*xy.T))
    moved = degrees if answer == "none" else _shift(degrees, old, new, answer, forward=source is old)
    distance = np.median(Geod(ellps="GRS80").inv(*degrees[known].T, *moved[known].T)[2])
    if not distance <= MOST_SHIFT:
        message = _(
            "The parameters move the positions by {distance:,.0f} m, which no change of datum does. Check "
            "their order and units, and whether they are for eastings with the zone in front."
        )
        raise InputError(f"{where}: {message.format(distance=distance)}")
    if answer != "none":
        note(where, _("The parameters shift the datum by {distance:.0f} m.").format(distance=distance))
    return _by_proj(moved, target.geodetic_crs, target)


def _shift(degrees: np.ndarray, old: CRS, new: CRS, answer: str, *, forward: bool) -> np.ndarray:
    """Longitudes and latitudes on the other datum. The parameters lead from `old` to `new`."""
    numbers = [float(number) for number in re.findall(_NUMBER, answer)]
    grid = next((crs for crs in (old, new) if crs.is_projected), None)
    if not re.sub(rf"{_NUMBER}|[\s,;，；\[\]]", "", answer):
        if len(numbers) in (3, 7):
            return _in_space(degrees, old, new, numbers, forward)
        if grid and (len(numbers) == 2 or (len(numbers) == 4 and abs(numbers[3] - 1) < 0.01)):
            planes = [
                ProjectedCRS(grid.coordinate_operation, geodetic_crs=c.geodetic_crs) for c in (old, new)
            ]
            start, end = planes if forward else planes[::-1]
            moved = _in_plane(_by_proj(degrees, start.geodetic_crs, start), forward, *numbers)
            return _by_proj(moved, end, end.geodetic_crs)
    raise InputError(
        _(
            "answers: '{answer}' is not four parameters of a grid, the last a scale factor near 1, nor "
            "seven of a datum."
        ).format(answer=answer)
    )


def _in_plane(
    xy: np.ndarray, forward: bool, north: float, east: float, seconds: float = 0, scale: float = 1
) -> np.ndarray:
    """With X north and Y east, as surveyors write: X' + iY' = ΔX + iΔY + K·exp(iθ)·(X + iY)."""
    turn, offset = scale * np.exp(1j * math.radians(seconds / 3600)), complex(north, east)
    given = xy[:, 1] + 1j * xy[:, 0]
    moved = offset + turn * given if forward else (given - offset) / turn
    return np.column_stack([moved.imag, moved.real])


def _in_space(degrees: np.ndarray, old: CRS, new: CRS, numbers: list[float], forward: bool) -> np.ndarray:
    """Bursa-Wolf's seven parameters, whose rotations are those of the coordinate frame (EPSG method 9607)."""
    start, end = (f"+proj=cart +a={each.a} +b={each.b}" for each in (old.get_geod(), new.get_geod()) if each)
    names = ("x", "y", "z", "rx", "ry", "rz", "s")
    helmert = " ".join(f"+{name}={number}" for name, number in zip(names, numbers, strict=False))
    operation = Transformer.from_pipeline(
        f"+proj=pipeline +step {start} +step +proj=helmert {helmert} +convention=coordinate_frame "
        f"+step +inv {end}"
    )
    longitude, latitude = degrees.T
    moved = operation.transform(
        longitude, latitude, 0 * latitude, direction="FORWARD" if forward else "INVERSE"
    )
    return np.column_stack(moved[:2])


def _by_proj(xy: np.ndarray, source: CRS | None, target: CRS | None) -> np.ndarray:
    return np.column_stack(Transformer.from_crs(source, target, always_xy=True).transform(*xy.T))


def _radius(crs: CRS) -> int:
    return _GRS80_RADIUS if crs.ellipsoid is None else round(crs.ellipsoid.semi_major_metre)


def _datum(crs: CRS) -> str:
    return getattr(crs.geodetic_crs, "name", "").replace("China Geodetic Coordinate System ", "CGCS")
