"""One column for interpolation, with no hole's dates, seams or aquifers left to be averaged."""

import numpy as np
import pandas as pd

from geohazard.io.points import Points
from geohazard.study.holes.dates import date_column
from geohazard.study.holes.doubts import without_zeros
from geohazard.study.holes.ledger import LEDGER_KEYS, mark_governing
from geohazard.study.holes.merging import ask_direction, number_holes
from geohazard.study.holes.selection import ask_layer, layer_names, rows_where
from geohazard.terms.questions import stop_if_asked
from geohazard.terms.text import _


def governing_rows(points: Points, name: str) -> Points:
    """Keep the rows of one seam and aquifer, and of each hole's dated rows the least favourable.

    Rows that nothing tells apart are repeats of one measurement, and all stay.
    """
    header, heading = points.table.column(name), points.table.heading(name)
    key, danger = (heading.term.key, heading.term.danger) if heading else ("", "")
    if key in (*LEDGER_KEYS, "mining_height") and points.table.candidates(key) == [header]:
        points = points.having(without_zeros(points.table, [key]))
    if pd.DataFrame(points.xy).dropna().duplicated().any():
        points = _one_for_each_hole(points, header, key, danger)
    stop_if_asked()
    return points


def _one_for_each_hole(points: Points, header: str, key: str, danger: str) -> Points:
    table, hole = points.table, number_holes(points)
    layers = [*layer_names(table, "seam"), *layer_names(table, "aquifer")]
    layers = [name for name in layers if pd.Series(table.labels(name)).groupby(hole).nunique().max() > 1]
    chosen = {name: label for layer in layers for name, label in ask_layer(table, layer).items()}
    dated, dates = date_column(table.having(table.frame.drop(columns=header)), hole)
    kept = rows_where(table, chosen)
    if dated or len(chosen) < len(layers):
        danger = danger or ask_direction(table, header)
        if danger != "mean":
            values = table.numbers(header) * (1 if danger == "high" else -1)
            rows = pd.DataFrame({"hole": hole, "date": dates, "value": values, "at": np.arange(len(hole))})
            rows = rows.assign(quantity="", date=rows["date"].where(np.full(len(rows), key in LEDGER_KEYS)))
            rows = mark_governing(rows[kept].dropna(subset="value"))
            kept = np.isin(np.arange(len(hole)), rows.loc[rows["governs"], "at"])
            table.note(
                _("Of each hole's rows, one counts: {count} of {total}.").format(
                    count=kept.sum(), total=len(kept)
                )
            )
    return points.take(np.flatnonzero(kept))
