"""Water levels and pressures against time, from the ledger."""

import math
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from geohazard.report.chapter import Plot
from geohazard.terms.text import _
from geohazard.terms.vocabulary import term

_ACROSS, _DOWN = 3, 4


def hydrographs(ledger: pd.DataFrame) -> dict[str, Plot]:
    """A panel for each hole read on two dates or more, twelve to a plot, the greatest rises first."""
    plots = {}
    for quantity, readings in ledger.dropna(subset=["date", "value"]).sort_values("date").groupby("quantity"):
        rising = -1 if quantity == "water_depth" else 1
        holes = [rows for _hole, rows in readings.groupby("borehole") if rows["date"].nunique() > 1]
        holes.sort(key=lambda rows: rising * (rows["value"].iloc[-2] - rows["value"].iloc[-1]))
        label = f"{_(term(quantity).label)} ({term(quantity).unit})"
        for number, first in enumerate(range(0, len(holes), _ACROSS * _DOWN), 1):
            shown = holes[first : first + _ACROSS * _DOWN]
            title = _("Hydrographs: {quantity}. The ring marks the reading that the checks use.")
            size = (6.5, 0.3 + 1.4 * math.ceil(len(shown) / _ACROSS))
            plots[f"{quantity}_{number}"] = Plot(
                title.format(quantity=label), partial(_draw, shown, label, rising), size
            )
    return plots


def _draw(holes: list[pd.DataFrame], label: str, rising: int, figure: Any) -> None:
    first, last = min(rows["date"].iloc[0] for rows in holes), max(rows["date"].iloc[-1] for rows in holes)
    ticks, margin = pd.date_range(first, last, periods=3), (last - first) / 8
    words = ticks.strftime("%Y-%m" if (last - first).days > 120 else "%m-%d")
    grid = figure.add_gridspec(math.ceil(len(holes) / _ACROSS), min(len(holes), _ACROSS))
    for place, rows in enumerate(holes):
        axes, used = figure.add_subplot(grid[place]), rows[rows["governs"]]
        axes.plot(rows["date"], rows["value"], marker=".", markersize=3, linewidth=0.9)
        axes.plot(used["date"], used["value"], "o", markerfacecolor="none", markersize=7)
        axes.set_title(str(rows["borehole"].iloc[0])[:24], fontsize=8, pad=2)
        axes.set(xlim=(first - margin, last + margin), yinverted=rising < 0)
        axes.set_xticks(np.array(ticks), words)
        axes.margins(y=0.15)
        axes.locator_params(axis="y", nbins=4)
        axes.tick_params(labelsize=6.5)
    figure.supylabel(label, fontsize=8)
