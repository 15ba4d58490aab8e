"""The top and the base of each layer, from whichever of depths and thicknesses a log gives."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from geohazard.geology.logs.strata import DEPTH_TOLERANCE, Stratum
from geohazard.io.logs.layout import DEPTH_KEYS
from geohazard.io.table import Table
from geohazard.terms.text import _

MOST_ROUNDING = 0.5
"""Metres by which the numbers of a log may fail to add up before one is taken to be mistyped."""


def layer_depths(
    table: Table, strata: Sequence[Stratum], holes: Collection[np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """Tops and bases, row for row. `holes` are the rows of each hole.

    With thicknesses alone, every top is 0. With tops alone, the base of each hole's last layer is NaN.
    """
    headers = [table.find(key) for key in DEPTH_KEYS]
    present = [header for header in headers if header]
    top, bottom, thickness = (table.values(key).copy() for key in DEPTH_KEYS)
    heading = table.heading("bottom_depth") if headers[1] else None
    if heading and heading.loose and not headers[0] and _are_tops(table, strata, holes, bottom, thickness):
        top, bottom = bottom, top
    misfit = np.abs(bottom - top - thickness)
    if (differ := misfit > DEPTH_TOLERANCE).any():
        table.note(_("The thickness disagrees with the depths; the depths are used."), table.where(differ))
    open_ended = np.zeros(len(table), bool)
    if not any(headers[:2]):
        top, bottom = np.zeros(len(table)), thickness
    else:
        bottom = np.where(np.isnan(bottom), top + thickness, bottom)
        top = np.where(np.isnan(top), bottom - thickness, top)
        for rows in holes:
            if np.isnan(top[rows] + bottom[rows]).any():
                rows = _downward(table, rows, np.fmax(top, bottom), present[0])
                _from_neighbours(rows, top, bottom, thickness)
                open_ended[rows[-1]] = len(present) == 1
    if (lacking := np.isnan(top) | (np.isnan(bottom) & ~open_ended)).any():
        table.refuse(lacking, _("A layer needs its depth or thickness."), present[-1])
    if (bottom < top).any():
        table.refuse(bottom < top, _("The layer's base lies above its top. Correct the depths."), present[-1])
    if (high := top < -DEPTH_TOLERANCE).any():
        table.refuse(high, _("The layer is thicker than its base is deep. Correct one of them."), present[-1])
    if headers[2] and len(present) > 1:
        _check_sums(table, holes, top, bottom, misfit > MOST_ROUNDING, headers[2])
    return top, bottom


def _check_sums(
    table: Table,
    holes: Collection[np.ndarray],
    top: np.ndarray,
    bottom: np.ndarray,
    slips: np.ndarray,
    header: str,
) -> None:
    """Where most layers add up and a few do not, a number is mistyped."""
    if not all(table.find(key) for key in DEPTH_KEYS):
        for rows in holes:
            rows = rows[np.argsort(top[rows], kind="stable")]
            slips[rows[1:]] = np.abs(top[rows[1:]] - bottom[rows[:-1]]) > MOST_ROUNDING
    if 0 < slips.sum() <= (len(table) - len(holes)) / 2:
        cause = _("The thickness does not add up with the depths here. Correct whichever is mistyped.")
        table.ask(("log_sums", table.source), cause, {"right": _("The log is right")}, slips, header)


def _are_tops(
    table: Table,
    strata: Sequence[Stratum],
    holes: Collection[np.ndarray],
    depth: np.ndarray,
    thickness: np.ndarray,
) -> bool:
    """Whether a column headed just 'depth' is that of each layer's top: it is whichever adds up."""
    ordered = [rows[np.argsort(depth[rows])] for rows in holes]
    as_tops, as_bases = (
        sum(
            (np.abs(np.diff(depth[rows]) - thickness[rows][part]) <= DEPTH_TOLERANCE).sum()
            for rows in ordered
        )
        for part in (slice(-1), slice(1, None))
    )
    if as_tops != as_bases:
        return as_tops > as_bases
    firsts = [rows[0] for rows in ordered]
    # No layer ends at the collar, and soil begins there.
    if (at_collar := depth[firsts] == 0).all():
        return True
    whole = np.abs(depth - thickness)[firsts] <= DEPTH_TOLERANCE
    if not at_collar.any() and (whole.any() or any(strata[row].group == "cover" for row in firsts)):
        return False
    cause = _("Is this the depth of each layer's base, or of its top?")
    choices = {"base": _("Of its base"), "top": _("Of its top")}
    header = table.column("bottom_depth")
    return table.ask(("log_depth", header), cause, choices, column=header) == "top"


def _downward(table: Table, rows: np.ndarray, depth: np.ndarray, header: str) -> np.ndarray:
    """The rows of a hole from the top down, where a layer takes a depth from its neighbour."""
    known = rows[~np.isnan(depth[rows])]
    if 2 * (np.diff(depth[known]) < 0).sum() > len(known) - 1:
        rows, known = rows[::-1], known[::-1]
    if not (back := np.diff(depth[known]) < 0).any():
        return rows
    # Rows in no order at all were shuffled. One or two out of order may be slips.
    if len(known) < len(rows) or back.sum() < max(len(rows) / 4, 3):
        cause = _("These depths are out of order. Correct them, if one is mistyped or a new hole begins.")
        slips = np.isin(np.arange(len(table)), [known[:-1][back], known[1:][back]])
        if len(known) < len(rows):
            table.refuse(slips, cause, header)
        table.ask(
            ("log_sorting", table.source), cause, {"sort": _("They are right: sort the rows")}, slips, header
        )
    else:
        table.note(_("The rows are sorted by depth."))
    return rows[np.argsort(depth[rows], kind="stable")]


def _from_neighbours(rows: np.ndarray, top: np.ndarray, bottom: np.ndarray, thickness: np.ndarray) -> None:
    """A layer begins where the one above it ends, and ends where the next begins."""
    reached = 0.0
    for row, following in zip(rows, [*top[rows[1:]], math.nan], strict=True):
        if math.isnan(top[row]):
            top[row] = reached
        if math.isnan(bottom[row]):
            bottom[row] = following if math.isnan(thickness[row]) else top[row] + thickness[row]
        reached = bottom[row]
