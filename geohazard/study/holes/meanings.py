"""Settle by the other quantities what a column holds, where its header leaves that open."""

import re
from collections.abc import Collection, Mapping

import numpy as np

from geohazard.geology import floor
from geohazard.hazards.floor.pressure import tolerance
from geohazard.hazards.pumping import pumping_rates
from geohazard.io.table import Table
from geohazard.terms.defaults import MPA_PER_METRE
from geohazard.terms.text import _

_ELEVATION = re.compile(r"标高|高程|elev|head|masl|amsl|aod|ahd|rl\b", re.IGNORECASE)
_BEARING = re.compile("方位|azim|bearing", re.IGNORECASE)
_USUAL_DEPTH_M = 300.0
_FAR_BELOW_M = 100.0
_DEPTHS_AGREE_M = 30.0
_FEWEST_FOR_RELIEF = 10


def settle_meanings(table: Table, needed: Collection[str], logged: Mapping[str, np.ndarray]) -> Table:
    """Read levels, depths and dips so that they make physical sense together, and with what is `logged`."""
    if "mining_depth" in needed:
        table = _settle_seam_depth(table)
    _refuse_beds_above_ground(table, needed)
    if "water_level" in needed:
        table = settle_level(table, _with_logged(table, logged))
    return _settle_dip(table) if "seam_dip" in needed else table


def settle_seam_elevation(table: Table, xy: np.ndarray, logged: Mapping[str, np.ndarray]) -> Table:
    """Ask whether the seam's elevations are its depths, where the collars or other depths suggest so."""
    key = "seam_floor_elevation"
    if any(len(table.candidates(each)) != 1 for each in (key, "collar_elevation")):
        return table
    value, collar, header = table.numbers(key), table.numbers("collar_elevation"), table.column(key)
    if not _median(value) > 0:
        return table
    known = _with_logged(table, logged)
    depth, length = (
        known.numbers(each) if len(known.candidates(each)) == 1 else np.full(len(table), np.nan)
        for each in ("mining_depth", "hole_depth")
    )
    misfit = _median(np.abs(collar - value - depth))
    doubtful = misfit > _DEPTHS_AGREE_M > _median(np.abs(value - depth)) or (
        not misfit <= _DEPTHS_AGREE_M
        and (
            _median(collar - value - length) > _DEPTHS_AGREE_M > _median(value - length)
            or _follows_relief(value, collar, xy)
        )
    )
    choices = {"depth": _("Depths of the seam below the collar"), "level": _("Elevations")}
    cause = _(
        "These elevations behave like depths: they follow the collars' relief, or fit the holes' depths "
        "only as depths."
    )
    if not doubtful or table.ask(("elevation_or_depth", header), cause, choices, column=header) == "level":
        return table
    return table.with_numbers(key, collar - value)


def _follows_relief(value: np.ndarray, collar: np.ndarray, xy: np.ndarray) -> bool:
    """A seam is smoother than the land, so its depth follows the collars and its level does not."""
    rows = np.column_stack([xy, value, collar - value])
    rows = np.unique(rows[np.isfinite(rows).all(axis=1)], axis=0)
    # Holes drilled from a roadway follow the seam.
    if len(rows) < _FEWEST_FOR_RELIEF or np.median(rows[:, 3]) < _DEPTHS_AGREE_M:
        return False
    place, both = np.hsplit(rows - rows.mean(axis=0), 2)
    as_level, as_depth = (both - place @ np.linalg.lstsq(place, both, rcond=None)[0]).std(axis=0)
    return bool(as_level > max(2 * as_depth, 1))


def settle_level(table: Table, holes: Table) -> Table:
    """Ask whether water levels are depths, where that would raise the water. `holes` goes row for row.

    The less the header says, the less it takes. A bare 水位 is doubted for any rise, a 'water level' for
    150 m or for water below the seam, and an elevation only for water far below the aquiclude.
    """
    header = table.find("water_level")
    if not header or table.is_assigned("water_level") or table.find("water_depth"):
        return table
    level, (collar, seam) = table.numbers("water_level"), _collar_and_seam(holes)
    # Some write depths with a minus sign.
    as_depth = -level if _median(level) < 0 else level
    gain, below = _median(collar - as_depth - level), _median(seam - level)
    rises_over_seam = (
        below > 0 and _median(as_depth - np.where(np.isnan(collar), _USUAL_DEPTH_M, collar - seam)) < 0
    )
    far_below = _median(seam - np.nan_to_num(holes.values("aquiclude_thickness")) - level) > _FAR_BELOW_M
    heading = table.heading("water_level")
    if _ELEVATION.search(header):
        doubtful = rises_over_seam and far_below
    elif heading and heading.loose:
        doubtful = rises_over_seam or (collar - as_depth - level > 1).any()
    else:
        doubtful = rises_over_seam or (gain > 150 and not header.startswith("water_level"))
    if far_below and not doubtful:
        cause = _(
            "At most holes the water lies far below the seam and the aquiclude. Are two columns swapped?"
        )
        table.ask(("water_far_below", header), cause, {"right": _("They are right")}, column=header)
    choices = {"depth": _("Depths below the collar"), "level": _("Elevations")}
    cause = _("These could be elevations of the water or depths to it, and as depths they put it higher.")
    cause += " " + _(
        "The setting 'columns' says it too: water_level={header} or water_depth={header}."
    ).format(header=header)
    if not doubtful or table.ask(("level_or_depth", header), cause, choices, column=header) == "level":
        return table
    return _reassigned(table, "water_level", "water_depth").with_numbers("water_depth", as_depth)


def settle_pressure(holes: Table, logged: Mapping[str, np.ndarray]) -> Table:
    """Ask whose levels they are, where at most holes they give a higher pressure than the one recorded."""
    header = holes.find("water_level") or holes.find("water_depth")
    if not (header and holes.find("water_pressure")):
        return holes
    known, gauged = _with_logged(holes, logged), holes.numbers("water_pressure")
    collar, seam = _collar_and_seam(known)
    level = np.fmax(holes.values("water_level"), collar - holes.values("water_depth"))
    implied = floor.pressure_from_level(level, seam, known.values("aquiclude_thickness"), MPA_PER_METRE)
    choices = {
        "same": _("The same aquifer: the higher of the two counts"),
        "other": _("Another aquifer: leave them out"),
    }
    cause = _(
        "At most holes these levels give a higher pressure than the one recorded. Of which aquifer are they?"
    )
    higher = _median(implied - gauged - tolerance(gauged)) > 0
    if higher and holes.ask(("levels_of", header), cause, choices, column=header) == "other":
        return holes.without("water_level").without("water_depth")
    return holes


def _reassigned(table: Table, old: str, new: str) -> Table:
    header, table = table.column(old), table.without(old)
    table.assign(new, header)
    return table


def _with_logged(table: Table, logged: Mapping[str, np.ndarray]) -> Table:
    for key in logged.keys() & {"seam_floor_elevation", "mining_depth", "aquiclude_thickness"}:
        own = table.values(key)
        table = table.with_numbers(key, np.where(np.isnan(own), logged[key], own))
    return table


def _collar_and_seam(holes: Table) -> tuple[np.ndarray, np.ndarray]:
    """Their elevations, each from the other and the seam's depth where it is not given."""
    collar, seam, depth = map(holes.values, ("collar_elevation", "seam_floor_elevation", "mining_depth"))
    return np.where(np.isnan(collar), seam + depth, collar), np.where(np.isnan(seam), collar - depth, seam)


def _settle_seam_depth(table: Table) -> Table:
    if not (header := table.find("mining_depth")) or not (heading := table.heading("mining_depth")):
        return table
    depth, collar = table.numbers("mining_depth"), table.values("collar_elevation")
    by_elevations = collar - table.values("seam_floor_elevation")
    at_odds = np.abs(by_elevations - depth) > np.maximum(_DEPTHS_AGREE_M, 0.15 * depth)
    if heading.loose and not table.is_assigned("mining_depth"):
        is_waters = _median(np.abs(collar - table.values("water_level") - depth)) < 1
        lacks_water = not any(map(table.candidates, ("water_level", "water_depth", "water_pressure")))
        choices = {"water": _("The depth to water"), "seam": _("The depth of the seam")}
        cause = _("Is this the depth of the seam, or of the water?")
        if (
            is_waters
            or (at_odds.sum() > np.isfinite(depth).sum() / 2)
            or (lacks_water and table.find("aquiclude_thickness"))
        ):
            if table.ask(("depth_of", header), cause, choices, column=header) == "seam":
                return table
            if table.find("water_depth"):
                return table.without("mining_depth")
            return _reassigned(table, "mining_depth", "water_depth")
    if at_odds.any():
        choices = {
            "deeper": _("Take the deeper of the two"),
            "both": _("Both are right, as in a hole drilled underground"),
        }
        cause = _("The seam's depth is not the collar's elevation less the seam's.")
        if table.ask(("seam_depth", header), cause, choices, at_odds, header) == "deeper":
            deeper = np.fmax(depth, by_elevations)
            table = table.with_numbers("mining_depth", np.where(at_odds, deeper, depth))
            seam = np.where(at_odds, collar - deeper, table.numbers("seam_floor_elevation"))
            return table.with_numbers("seam_floor_elevation", seam)
    return table


def _refuse_beds_above_ground(table: Table, needed: Collection[str]) -> None:
    if "seam_floor_elevation" in needed:
        above = table.values("seam_floor_elevation") > table.values("collar_elevation")
        if above.any():
            message = _("The seam lies above the collar. Check for a missing minus sign.")
            table.refuse(above, message, table.column("seam_floor_elevation"))
    heights = ("collar_elevation", "seam_floor_elevation", "mining_depth")
    if "roof_thickness" in needed and all(len(table.candidates(key)) < 2 for key in heights):
        collar, seam = _collar_and_seam(table)
        above = table.values("roof_thickness") > np.fmax(collar - seam, table.values("mining_depth")) + 1
        choices = {"underground": _("The holes were drilled underground, and the values are right")}
        if above.any():
            cause = _("This is more rock than lies between the seam and the collar. Check the value.")
            table.ask(("roof_above_collar",), cause, choices, above, table.column("roof_thickness"))


def _settle_dip(table: Table) -> Table:
    """In a table of collars, a bare dip is as often the hole's as the seam's."""
    header = table.find("seam_dip")
    if not header or table.is_assigned("seam_dip") or not getattr(table.heading("seam_dip"), "loose", False):
        return table
    dip = _median(table.only(table.frame[[header]].set_axis(["?"], axis=1)).numbers("?"))
    surveyed = any(_BEARING.search(name) for name in table.frame)
    if dip < 0 or dip > 80 or (surveyed and dip > 45):
        table.note(
            _("'{header}' is taken as the dip of the holes, and not of the seam.").format(header=header)
        )
        return table.without("seam_dip")
    choices = {"seam": _("The seam's"), "hole": _("The hole's")}
    cause = _("Is this the dip of the seam, or of the hole?")
    if (surveyed or dip > 45) and table.ask(("dip_of", header), cause, choices, column=header) == "hole":
        return table.without("seam_dip")
    return table


def with_unit_inflow(table: Table) -> Table:
    """q = Q / s, where a row has a rate and a drawdown and no q."""
    if not (table.candidates("pumping_rate") and table.candidates("drawdown")):
        return table
    own, drawdown = table.values("unit_inflow"), table.numbers("drawdown")
    if not (gaps := np.isnan(own) & (drawdown > 0)).any():
        return table
    if not (gaps := gaps & ~np.isnan(table.numbers("pumping_rate"))).any():
        return table
    rate = pumping_rates(table)
    table.note(_("The unit inflow is the pumping rate over the drawdown, unconverted."), table.where(gaps))
    return table.with_numbers("unit_inflow", np.divide(rate, drawdown, out=own, where=gaps))


def _median(values: np.ndarray) -> float:
    """NaN, and so false in any comparison, where nothing is known."""
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) else np.nan
