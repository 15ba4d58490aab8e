"""The checks between a borehole table and a map, in their order."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from geohazard.io.points import Points
from geohazard.io.table import Table
from geohazard.study.holes.dates import date_column
from geohazard.study.holes.doubts import without_surprises, without_zeros
from geohazard.study.holes.ledger import (
    LEDGER_KEYS,
    dated_columns,
    readings,
    separate_readings,
    with_highest_water,
)
from geohazard.study.holes.meanings import (
    settle_meanings,
    settle_pressure,
    settle_seam_elevation,
    with_unit_inflow,
)
from geohazard.study.holes.merging import continue_holes, merge_rows, number_holes
from geohazard.study.holes.mined_height import with_top_coal
from geohazard.study.holes.resembling import claim_resembling
from geohazard.study.holes.selection import choose_layers, layer_kind, mixed_aquifers, rows_where
from geohazard.terms.notes import merged_notes


@dataclass(frozen=True, eq=False)
class CheckedHoles:
    """`points` has one row for each hole, in an order that does not depend on the file's."""

    points: Points
    hole_of_row: np.ndarray
    """For each row of the file, its hole, or -1 if it is of another seam or aquifer."""
    ledger: pd.DataFrame
    """Every level and pressure: hole, borehole, date, quantity, value, source, row and governs."""
    mixed_aquifers: tuple[str, ...]

    def at_holes(self, by_row: np.ndarray) -> np.ndarray:
        """A value for each hole, from one for each row of the file."""
        return _at_holes(by_row, self.hole_of_row)


@merged_notes()
def check_holes(
    points: Points,
    needed: Collection[str],
    only: Mapping[str, Any] | None = None,
    ledger: Table | None = None,
    *,
    aquifer: str | None = None,
    sought: Collection[str] | None = None,
    named: Collection[str] = (),
    logged: Mapping[str, np.ndarray] | None = None,
) -> CheckedHoles:
    """Make the rows into holes, and ask about whatever could make a map of the `needed` terms too safe.

    `aquifer` is the one to take from the `ledger`. `named` are the headers that settings name, and `logged`
    what the logs give for each row. Columns are looked for that resemble the terms `sought`, or any needed.
    """
    points, logged = continue_holes(points), logged or {}
    hole_of_row = np.full(len(points), -1)
    rows = np.flatnonzero(rows_where(points.table, only or {}))
    points = points.take(rows)
    absent = [key for key in needed if key not in logged and key in (needed if sought is None else sought)]
    table = _with_resembling(points.table, absent, named, ledger)

    hole = number_holes(points)
    dated, dates = date_column(table, hole)
    chosen = choose_layers(table, hole, needed, [dated or "", *named, *map(table.column, only or {})])
    kept = np.flatnonzero(rows_where(table, chosen))
    points, rows, dates = points.having(table).take(kept), rows[kept], dates[kept]
    hole = hole_of_row[rows] = np.unique(hole[kept], return_inverse=True)[1]

    table = with_unit_inflow(points.table) if "unit_inflow" in needed else points.table
    by_row = {key: values[rows] for key, values in logged.items()}
    table = without_zeros(table, needed)
    if "seam_floor_elevation" in needed:
        table = settle_seam_elevation(table, points.xy, by_row)
    table = settle_meanings(table, needed, by_row)
    table = with_top_coal(table) if "mining_height" in needed else table
    water = [key for key in LEDGER_KEYS if key in needed]
    points = merge_rows(points.having(table), hole, dates, water, named)
    by_hole = {key: _at_holes(values, hole) for key, values in by_row.items()}

    entries = [readings(table, hole, dates, points.table)] if water else []
    if water and ledger is not None:
        picked = {**(only or {}), **chosen}
        labels = (
            label for name, label in picked.items() if layer_kind(table, table.column(name)) == "aquifer"
        )
        entries.append(separate_readings(ledger, points.table, next(labels, aquifer)))
    holes, book = with_highest_water(
        points.table, [each[each["quantity"].isin(water)] for each in entries], dated
    )
    holes = without_surprises(holes, points.xy, needed)
    if len(water) == len(LEDGER_KEYS) and not book["date"].notna().any():
        holes = settle_pressure(holes, by_hole)
    return CheckedHoles(points.having(holes), hole_of_row, book, mixed_aquifers(table) if needed else ())


def _at_holes(by_row: np.ndarray, hole: np.ndarray) -> np.ndarray:
    found = np.full(hole.max() + 1, np.nan)
    np.fmax.at(found, hole[hole >= 0], by_row[hole >= 0])
    return found


def _with_resembling(table: Table, sought: list[str], named: Collection[str], ledger: Table | None) -> Table:
    dated = [header for columns in dated_columns(table).values() for header in columns]
    # Water that is given in any one way is not absent.
    has_water = dated or ledger is not None or any(map(table.candidates, LEDGER_KEYS))
    return claim_resembling(table, sought, [*dated, *named], LEDGER_KEYS if has_water else ())
