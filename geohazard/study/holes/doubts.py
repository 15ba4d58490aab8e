"""Values that would clear ground and may be no measurements: zeros, and those far from their neighbours."""

from collections.abc import Collection

import numpy as np
from scipy.spatial import cKDTree

from geohazard.io.table import Table
from geohazard.terms.text import _
from geohazard.terms.vocabulary import Term

_ELEVATIONS = ("collar_elevation", "seam_floor_elevation", "water_level")
_HEIGHTS = (*_ELEVATIONS, "water_depth")
_SIZES = ("water_pressure", "mining_height", "mining_depth", "face_width", "floor_damage_depth")
_ERRATIC = ("unit_inflow", "seam_thickness")
"""Dry holes and washouts are real, so these never stop a run by one value."""
_JUDGED = (*_ELEVATIONS, *_SIZES[:3], *_ERRATIC, "aquiclude_thickness", "roof_thickness", "water_depth")
_CODES = (-1, -9, -99, -99.9, 99, 99.9, 999, 999.9)
_NEIGHBOURS = 6
_LEAST_HOLES = 5
_SPREADS = 6
_LEAST_RATIO = 3
_LEAST_METRES = 60
_MOST_DRY_SHARE = 0.2


def without_zeros(table: Table, needed: Collection[str]) -> Table:
    """Take as missing the zeros and codes that stand for 'not measured', until the user says otherwise."""
    choices = {"missing": _("Not measured"), "measured": _("Measured, and zero")}
    for key in dict.fromkeys([*_JUDGED, *_SIZES]):
        if key not in needed or not (header := table.find(key)):
            continue
        table = _without_codes(table, key, header)
        if table.vocabulary.term(key).danger == "low" and key not in _ELEVATIONS:
            continue
        values = table.numbers(key)
        zero, others = values == 0, values[~np.isnan(values) & (values != 0)]
        if not zero.any() or (key in _ELEVATIONS and _is_ordinary_elevation(zero.sum(), others)):
            continue
        if key in _ERRATIC and np.isnan(values).any():
            # Holes that were not tested are left empty here, so a zero is meant.
            table.note(_("0 counts as measured, as other cells are left empty."), table.where(zero, header))
            continue
        if key in _ERRATIC:
            decisive = zero.mean() > _MOST_DRY_SHARE
        elif key in _ELEVATIONS:
            decisive = _is_ordinary_elevation(1, others)
        else:
            decisive = key == "water_pressure" and not len(others) and not table.candidates("water_level")
        cause = _("Does 0 stand for 'not measured'?") if decisive else _("0 is taken as 'not measured'.")
        if table.ask(("zero", header), cause, choices, zero, header, optional=not decisive) == "missing":
            table = table.with_numbers(key, np.where(zero, np.nan, values))
    return table


def without_surprises(table: Table, xy: np.ndarray, needed: Collection[str]) -> Table:
    """Set aside values that are wildly safer than those around them. `table` has one row for each hole.

    Where a slipped decimal point or sign would explain one, the run stops to ask.
    """
    choices = {"aside": _("Leave the value out"), "right": _("It is right")}
    for key in _JUDGED:
        if key not in needed or not (header := table.find(key)):
            continue
        term = table.vocabulary.term(key)
        table = _without_group_apart(table, term, header)
        values = table.numbers(key)
        for row, low, high in _surprises(term, values, xy):
            name, value = table.names()[row], values[row]
            slips = value * np.array([-1, 0.01, 0.1, 10, 100])
            near = (
                (low - _LEAST_METRES / 2, high + _LEAST_METRES / 2)
                if key in _HEIGHTS
                else (low / 2, high * 2)
            )
            slipped = key not in _ERRATIC and ((slips > near[0]) & (slips < near[1])).any()
            cause = _("{hole} has {value:g} {unit}, and the holes around it {low:g} to {high:g}.").format(
                hole=name, value=value, unit=term.unit, low=low, high=high
            )
            cause += " " + (_("Has a decimal point or a sign slipped?") if slipped else _("It is left out."))
            topic, rows = ("surprising", key, name, f"{value:g}"), np.arange(len(table)) == row
            if table.ask(topic, cause, choices, rows, header, optional=not slipped) == "aside":
                table = table.with_numbers(key, np.where(rows, np.nan, table.numbers(key)))
    return table


def _without_codes(table: Table, key: str, header: str) -> Table:
    """A number such as -99 or 999 that recurs beyond all the others, or far more often, stands for none."""
    written = table.as_written(key)
    others = written[~np.isin(written, _CODES) & ~np.isnan(written)]
    for code in _CODES if len(others) >= _LEAST_HOLES else ():
        beyond = code - others.max() if table.vocabulary.term(key).danger == "low" else others.min() - code
        count = (rows := written == code).sum()
        if count > 1 and (beyond > np.ptp(others) / 4 or count > 3 * np.unique_counts(others).counts.max()):
            choices = {"missing": _("Not measured"), "measured": _("Measured")}
            cause = _("{code:g} is taken as a code for 'not measured'.").format(code=code)
            if table.ask(("code", header, code), cause, choices, rows, header, optional=True) == "missing":
                table = table.with_numbers(key, np.where(rows, np.nan, table.numbers(key)))
    return table


def _without_group_apart(table: Table, term: Term, header: str) -> Table:
    """Holes that share a slip do not surprise each other, but a wide gap parts them from the rest."""
    values, side = table.numbers(term.key), 1 if term.danger == "low" else -1
    is_height = term.key in _HEIGHTS
    scaled = side * (values if is_height else np.log(np.where(values > 0, values, np.nan)))
    ordered = np.sort(scaled[~np.isnan(scaled)])
    if term.key in _ERRATIC or len(ordered) < 2 * _LEAST_HOLES:
        return table
    last = _LEAST_HOLES - 1 + int(np.argmax(np.diff(ordered[_LEAST_HOLES - 1 :])))
    gap, apart = ordered[last + 1] - ordered[last], scaled > ordered[last]
    least = 2.5 * _LEAST_METRES if is_height else np.log(_LEAST_RATIO)
    if apart.sum() < 3 or gap < max(least, np.subtract(*np.quantile(ordered[: last + 1], [0.9, 0.1])) * 1.5):
        return table
    rest = values[scaled <= ordered[last]]
    cause = _(
        "{count} holes have {low:g} to {high:g} {unit}, far from all the others, which have {least:g} to "
        "{most:g}. Are they in another unit, or of something else?"
    ).format(
        count=apart.sum(),
        low=values[apart].min(),
        high=values[apart].max(),
        unit=term.unit,
        least=rest.min(),
        most=rest.max(),
    )
    choices = {"aside": _("Leave them out"), "right": _("They are right")}
    if table.ask(("surprising", term.key, "group"), cause, choices, apart, header) == "right":
        return table
    return table.with_numbers(term.key, np.where(apart, np.nan, values))


def _is_ordinary_elevation(zeros: int, others: np.ndarray) -> bool:
    """Near sea level, a hole or two may be at zero."""
    if not len(others):
        return True
    commonest = np.unique(others, return_counts=True)[1].max()
    reach = max(np.ptp(others) / 5, 5)
    return bool(others.min() - reach <= 0 <= others.max() + reach and zeros <= commonest + 1)


def _surprises(term: Term, values: np.ndarray, xy: np.ndarray) -> list[tuple[int, float, float]]:
    """Each such row, with the range of its neighbours.

    A value must pass all its neighbours but one, which may share its slip, by a ratio or a height that ground
    seldom gives, and by many times the usual difference between a hole and its neighbours.
    """
    is_height = term.key in _HEIGHTS
    rows = np.flatnonzero(~np.isnan(values + xy[:, 0]) & ((values != 0) if is_height else (values > 0)))
    if len(rows) < _LEAST_HOLES:
        return []
    nearest = cKDTree(xy[rows]).query(xy[rows], min(_NEIGHBOURS + 1, len(rows)))[1][:, 1:]
    own, side = values[rows], 1 if term.danger == "low" else -1
    around = np.sort(own[nearest], axis=1)
    bound = around[:, -2 if side > 0 else 1]
    scaled = np.log(own) if term.key == "unit_inflow" else own
    departure = side * (scaled - np.median(scaled[nearest], axis=1))
    spread = 1.4826 * np.median(np.abs(departure))
    wild = side * (own - bound) > _LEAST_METRES if is_height else (own / bound) ** side > _LEAST_RATIO
    # Few holes differ much, and a small value can never fall far: twice the ratio needs no more proof.
    gross = not is_height and term.key not in _ERRATIC and (own / bound) ** side > 2 * _LEAST_RATIO
    found = np.flatnonzero(wild & (gross | (departure > _SPREADS * spread)))
    return [(rows[each], *around[each, [1, -2]]) for each in found]
