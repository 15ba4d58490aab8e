"""Find the coordinate columns of a table, and bring them to (easting, northing) in one system."""

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from geohazard.errors import InputError
from geohazard.io.axes import ZONE, centre_of, is_swapped, zone_fits, zone_of
from geohazard.io.crs import UNKNOWN_DATUM, crs_label, gauss_kruger, lies_within, metres_per_unit, parse_crs
from geohazard.io.table import Table
from geohazard.terms.questions import given_answer
from geohazard.terms.text import _, listing

if TYPE_CHECKING:
    from pyproj import CRS

_GRID_PAIRS = (("easting", "northing"), ("x", "y"))
_DEGREES = ("longitude", "latitude")
_CHINESE = re.compile("[\u4e00-\u9fff]")
_STRAY_METRES = 300_000


@dataclass(frozen=True)
class Coordinates:
    """`xy` is in the units of `crs`. `headers` are the columns it came from, the easting first."""

    xy: np.ndarray
    crs: "CRS | None"
    headers: tuple[str, ...] = ()
    settled: bool = True
    """False where the columns could as well be the other way round."""

    def swapped(self, table: Table) -> "Coordinates":
        northing, easting = self.headers
        # X as the northing is the surveyors' own rule, and needs no remark.
        if table.mapping.get(northing) != "x":
            message = _("Column '{northing}' holds northings and '{easting}' eastings; they are read so.")
            table.note(message.format(northing=northing, easting=easting))
        return replace(self, xy=self.xy[:, ::-1].copy(), headers=(easting, northing), settled=True)


def coordinate_headers(table: Table, x: str | None = None, y: str | None = None) -> tuple[str, str] | None:
    """The pair of columns that was named, or the only one there is. A survey grid goes before degrees."""
    if x or y:
        if not (x and y) or table.column(x) == table.column(y):
            raise InputError(_("Name two different columns: x for the easting and y for the northing."))
        return table.column(x), table.column(y)
    for group in (_GRID_PAIRS, (_DEGREES,)):
        pairs = [[table.candidates(key) for key in keys] for keys in group]
        pairs = [pair for pair in pairs if all(pair)]
        headers = [header for pair in pairs for candidates in pair for header in candidates]
        if len(headers) > 2:
            raise table.source.error(
                _(
                    "Several columns hold coordinates: {headers}. Name the easting with the setting 'x' "
                    "and the northing with 'y'."
                ).format(headers=listing(headers))
            )
        if headers:
            return headers[0], headers[1]
    return None


def read_coordinates(table: Table, x: str | None, y: str | None, crs: Any) -> Coordinates:
    headers = coordinate_headers(table, x, y)
    if headers is None:
        raise table.source.error(
            _(
                "No coordinates were found among the columns {headers}. Name the easting with the setting "
                "'x' and the northing with 'y'."
            ).format(headers=listing(table.frame.columns, most=20))
        )
    system = parse_crs(table.source.crs or crs)
    keys = {table.mapping.get(header) for header in headers}
    xy = np.column_stack([table.numbers(header) for header in headers])
    xy[np.isnan(xy[:, 0] + xy[:, 1])] = np.nan
    if np.isnan(xy[:, 0]).all():
        raise table.source.error(
            _("No row has both coordinates: {headers}.").format(headers=listing(headers))
        )
    if keys == set(_DEGREES) and np.abs(centre_of(xy)).max() <= 360:
        system = _system_of_degrees(table, system)
    elif any(heading.unit for header in headers if (heading := table.heading(header))):
        xy /= metres_per_unit(system)
    named = bool(x) or keys != {"x", "y"}
    found = Coordinates(xy, system, headers)
    swapped = is_swapped(centre_of(xy), system, beyond_doubt=bool(x))
    if swapped:
        found = found.swapped(table)
    elif swapped is None and not named and given_answer(("easting", table.source)):
        found = found if _ask_easting(table, found) == headers[0] else found.swapped(table)
    elif swapped is None and not named:
        found = replace(found, settled=False)
    found = replace(found, xy=_in_one_zone(table, found))
    _refuse_strays(table, found)
    return found


def assume_order(table: Table, found: Coordinates) -> None:
    """Take X as the easting, except where surveyors would as likely mean the northing."""
    first, second = found.headers
    seven_digits = (np.floor(np.log10(np.abs(centre_of(found.xy)) + 1)) == 6).all()
    if seven_digits or _CHINESE.search("".join(table.frame.columns)):
        cause = _(
            "The numbers do not show whether '{first}' or '{second}' is the easting; many surveys write "
            "the northing in X. Name the easting with the setting 'x' and the northing with 'y', or head "
            "the columns 'easting' and 'northing'."
        )
        _ask_easting(table, found, cause.format(first=first, second=second))
        return
    table.note(
        _("'{first}' is taken as the easting and '{second}' as the northing.").format(
            first=first, second=second
        )
    )


def _ask_easting(table: Table, found: Coordinates, cause: str = "") -> str:
    choices = {header: _("'{header}' is the easting").format(header=header) for header in found.headers}
    return table.ask(("easting", table.source), cause, choices)


def check_points(table: Table, found: Coordinates) -> None:
    """Refuse positions that would give a mirrored map, or one a few metres across."""
    if not found.headers and is_swapped(centre_of(found.xy), found.crs, beyond_doubt=True):
        raise table.source.error(
            _(
                "The points were made with easting and northing swapped. Give the table that they came from, "
                "or name their coordinate columns with the settings 'x' and 'y'."
            )
        )
    if found.crs is None and _look_like_degrees(found.xy):
        raise table.source.error(
            _(
                "The coordinates look like degrees. Give their system with the setting 'crs', as in "
                "EPSG:4490 or EPSG:4326. If they are kilometres, say so in the header, as in 'x (km)'."
            )
        )
    check_system(table, found.xy, found.crs)


def check_system(table: Table, xy: np.ndarray, crs: "CRS | None") -> None:
    """Refuse numbers that cannot be meant for this system."""
    if crs is None:
        return
    centre = centre_of(xy)
    if crs.is_projected and _look_like_degrees(xy):
        cause = _("They look like degrees: give a geographic system, as in EPSG:4490 or EPSG:4326.")
    elif crs.is_geographic and not lies_within(centre, crs):
        cause = _("They are not degrees: give the projected system, or none for a local grid.")
    elif not lies_within(centre, crs):
        cause = _("Check the zone, and give no system for a local grid.")
        if crs.is_projected and not gauss_kruger(crs) and not zone_of(centre[0]):
            table.note(
                _("The coordinates lie outside the region that {crs} is meant for.").format(
                    crs=crs_label(crs)
                )
            )
            return
    else:
        return
    mismatch = _("Coordinates such as {x:.10g}, {y:.10g} do not fit {crs}.")
    raise table.source.error(f"{mismatch.format(x=centre[0], y=centre[1], crs=crs_label(crs))} {cause}")


def _system_of_degrees(table: Table, stated: "CRS | None") -> "CRS | None":
    if stated is not None:
        return stated.geodetic_crs
    table.note(
        _(
            "The datum of the longitudes and latitudes is not stated, and outputs record it as unknown. "
            "Give it with the setting 'crs', as in EPSG:4490 or EPSG:4326."
        )
    )
    return parse_crs(UNKNOWN_DATUM)


def _in_one_zone(table: Table, found: Coordinates) -> np.ndarray:
    """Give every easting the zone prefix that the system, or else the other rows, have."""
    eastings, grid = found.xy[:, 0], gauss_kruger(found.crs)
    if found.crs is not None and grid is None:
        return found.xy
    zones = zone_of(eastings)
    present = np.flatnonzero(np.bincount(zones)[1:]) + 1
    if len(present) > 1:
        table.refuse(
            (zones > 0) & (zones != np.bincount(zones)[1:].argmax() + 1),
            _(
                "The eastings begin with different zones: {zones}. Correct them, or convert all to one."
            ).format(zones=listing(present)),
            found.headers[0],
        )
    written = int(present[0]) if len(present) else 0
    if written and grid and written != grid[1] and not zone_fits(written, grid[0]):
        raise table.source.error(
            _("The eastings begin with zone {zone}, which is not the zone of {crs}. Correct 'crs'.").format(
                zone=written, crs=crs_label(found.crs)
            )
        )
    wanted = grid[1] if grid else written
    changed = (zones != wanted) & ((zones > 0) | ((eastings >= 100_000) & (eastings < ZONE)))
    if not changed.any():
        return found.xy
    message = (
        _("The zone {zone} is put before eastings that lack it.").format(zone=wanted)
        if wanted
        else _("The zone {zone} is taken off the eastings, as the system has none.").format(zone=written)
    )
    table.note(message, table.where(changed, found.headers[0]))
    return np.column_stack([eastings + changed * (wanted - zones) * ZONE, found.xy[:, 1]])


def _refuse_strays(table: Table, found: Coordinates) -> None:
    """A lost digit, a swapped pair or a zero puts one hole hundreds of kilometres from the rest."""
    offsets = np.abs(found.xy - centre_of(found.xy))
    distance = np.maximum(offsets[:, 0], offsets[:, 1])
    in_degrees = found.crs is not None and found.crs.is_geographic
    stray = distance > _STRAY_METRES / (111_000 if in_degrees else 1)
    if stray.any():
        stray &= distance > 30 * np.nanquantile(distance, 0.75, method="lower")
    if stray.any():
        table.refuse(
            stray,
            _(
                "This lies hundreds of kilometres from the other rows. Look for a lost digit, swapped "
                "coordinates, or a zero that stands for unknown."
            ),
            found.headers[int(np.argmax(offsets[np.argmax(stray)]))],
        )


def _look_like_degrees(xy: np.ndarray) -> bool:
    """No mine is two metres across."""
    centre = np.abs(centre_of(xy))
    if not (10 < centre.max() <= 180 and centre.min() <= 90):
        return False
    return bool(0 < (np.nanmax(xy, axis=0) - np.nanmin(xy, axis=0)).max() < 2 and np.nanmax(xy % 1) > 0)
