"""The checks between a borehole table and a map, in their order."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from geohazard.io.points import Points
from geohazard.io.table import Table
from geohazard.study.holes.dates import date_column
from geohazard.study.holes.doubts import without_surprises, without_zeros
from geohazard.study.holes.ledger import (
    LEDGER_KEYS,
    YEARS,
    dated_columns,
    mark_governing,
    readings,
    separate_readings,
)
from geohazard.study.holes.meanings import settle_meanings, with_unit_inflow
from geohazard.study.holes.merging import continue_holes, merge_rows, number_holes
from geohazard.study.holes.resembling import claim_resembling
from geohazard.study.holes.selection import choose_layers, layer_names, rows_where
from geohazard.terms.notes import merged_notes
from geohazard.terms.text import _, listing


@dataclass(frozen=True, eq=False)
class CheckedHoles:
    """`points` has one row for each hole, in an order that does not depend on the file's."""

    points: Points
    hole_of_row: np.ndarray
    """For each row of the file, its hole, or -1 if it is of another seam or aquifer."""
    ledger: pd.DataFrame
    """Every level and pressure: hole, borehole, date, quantity, value, source, row and governs."""
    mixed_aquifers: tuple[str, ...]


@merged_notes()
def check_holes(
    points: Points,
    needed: Collection[str],
    only: Mapping[str, str] | None = None,
    ledger: Table | None = None,
) -> CheckedHoles:
    """Make the rows into holes, and ask about whatever could make a map of the `needed` terms too safe."""
    size, points = len(points), continue_holes(points)
    rows = np.flatnonzero(rows_where(points.table, only or {}))
    points = points.take(rows)
    dated = [header for columns in dated_columns(points.table).values() for header in columns]
    # Water that is given in any one way is not absent.
    has_water = dated or ledger is not None or any(map(points.table.candidates, LEDGER_KEYS))
    sought = [key for key in needed if not (has_water and key in LEDGER_KEYS)]
    table = claim_resembling(points.table, sought, dated)
    points = points.having(table)

    hole = number_holes(points, by_name=False)
    header, dates = date_column(table, hole)
    chosen = choose_layers(table, hole, needed, [header or ""])
    if hole.max() + 1 < len(hole) and not (
        header or layer_names(table, "aquifer") or layer_names(table, "seam")
    ):
        hole = hole if _is_tabulated(hole) else number_holes(points, by_name=True)
    kept = np.flatnonzero(rows_where(table, chosen))
    points, rows, dates, hole = (
        points.take(kept),
        rows[kept],
        dates[kept],
        np.unique(hole[kept], return_inverse=True)[1],
    )

    table = with_unit_inflow(points.table) if "unit_inflow" in needed else points.table
    table = settle_meanings(without_zeros(table, needed), needed)
    uses_water = any(key in needed for key in LEDGER_KEYS)
    points = merge_rows(points.having(table), hole, dates, LEDGER_KEYS if uses_water else ())
    holes, entries = points.table, []
    if uses_water:
        entries.append(readings(table, hole, dates, holes))
        entries += [] if ledger is None else [separate_readings(ledger, holes, {**(only or {}), **chosen})]
    holes, book = _with_highest_water(holes, entries)
    hole_of_row = np.full(size, -1)
    hole_of_row[rows] = hole
    return CheckedHoles(
        points.having(without_surprises(holes, points.xy, needed)), hole_of_row, book, _mixed(table)
    )


def _is_tabulated(hole: np.ndarray) -> bool:
    """Where most positions have several rows, their names are those of tests or samples, and not of holes."""
    return bool((np.bincount(hole) > 1).mean() > 0.5)


def _with_highest_water(holes: Table, entries: list[pd.DataFrame]) -> tuple[Table, pd.DataFrame]:
    if not (entries := [each for each in entries if len(each)]):
        return holes, pd.DataFrame(
            columns=["hole", "date", "quantity", "value", "source", "row", "governs", "borehole"]
        )
    book = mark_governing(pd.concat(entries))
    book["borehole"] = holes.names()[book["hole"]]
    repeated = book.duplicated(["hole", "quantity"])
    if len(entries) > 1 or repeated.any() or not all(map(holes.find, set(book["quantity"]))):
        for key, governing in book[book["governs"]].groupby("quantity"):
            values = governing.set_index("hole")["value"].reindex(range(len(holes)))
            holes = holes.with_numbers(str(key), values.to_numpy())
    if repeated.any():
        message = _("{count} readings of water at {holes} holes: each hole's highest counts.")
        if book["date"].notna().any():
            message += " " + _("Those of the last {years} years are compared.")
        holes.note(message.format(count=len(book), holes=book["hole"].nunique(), years=YEARS))
    return holes, book


def _mixed(table: Table) -> tuple[str, ...]:
    mixed: list[str] = []
    for header, names in layer_names(table, "aquifer").items():
        remedy = _(
            "The column '{header}' names several aquifers: {names}. Pick one with the setting 'only', "
            "as in {header}={first}."
        )
        table.note(remedy.format(header=header, names=listing(names), first=names[0]))
        mixed += names
    return tuple(mixed)
