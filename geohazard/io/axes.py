"""What the digits of survey coordinates prove: which one is the easting, and its Gauss-Krüger zone."""

from typing import TYPE_CHECKING

import numpy as np

from geohazard.io.crs import gauss_kruger, lies_within

if TYPE_CHECKING:
    from pyproj import CRS

ZONE = 1_000_000
"""What one zone number adds to an easting."""


def centre_of(xy: np.ndarray) -> np.ndarray:
    """A typical position, which a few slips do not move."""
    known = xy[np.isfinite(xy[:, 0] + xy[:, 1])]
    return np.median(known[:: len(known) // 1000 + 1], axis=0)


def zone_of(eastings: np.ndarray) -> np.ndarray:
    """The zone in front of each eight-digit easting, else 0."""
    zone = np.floor(eastings / ZONE)
    prefixed = (zone >= 10) & (zone <= 60) & _is_bare_easting(eastings - zone * ZONE)
    return np.where(prefixed, zone, 0).astype(int)


def zone_fits(zone: int, meridian: float) -> bool:
    """Zones are 3 or 6 degrees wide."""
    return meridian in (3 * zone, 6 * zone - 3)


def is_swapped(centre: np.ndarray, crs: "CRS | None", *, beyond_doubt: bool = False) -> bool | None:
    """Whether the first number is the northing; None where the numbers do not say.

    With `beyond_doubt`, seven digits beside six are no proof: some grids have such eastings.
    """
    if crs is not None:
        as_given, swapped = (lies_within(_in_zone_of(crs, point), crs) for point in (centre, centre[::-1]))
        if as_given != swapped:
            return swapped
        if crs.is_geographic:
            return None
        beyond_doubt |= not (gauss_kruger(crs) or crs.utm_zone)
    for swapped, (easting, northing) in ((False, centre), (True, centre[::-1])):
        if ZONE <= northing < 10 * ZONE and (
            zone_of(easting) or (_is_bare_easting(easting) and not (swapped and beyond_doubt))
        ):
            return swapped
    return None


def _is_bare_easting(easting: np.ndarray) -> np.ndarray:
    return (easting >= 100_000) & (easting <= 900_000)


def _in_zone_of(crs: "CRS", point: np.ndarray) -> np.ndarray:
    """The position with the zone prefix that the system expects, whichever it came with."""
    grid = gauss_kruger(crs)
    if grid is None or not (zone_of(point[0]) or _is_bare_easting(point[0])):
        return point
    return np.array([point[0] % ZONE + grid[1] * ZONE, point[1]])
