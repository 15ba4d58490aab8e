"""Convergence curves of swarm searches."""

from typing import TYPE_CHECKING

import pandas as pd

from geohazard.report.chapter import Chapter, Listing, Plot
from geohazard.terms.text import _

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

LINE_STYLES = ("-", "--", "-.", ":")


def add_convergence(chapter: Chapter, curves: pd.DataFrame, loss: str) -> None:
    """Add a table and plot of ``curves``, a column per search, if any; ``loss`` labels their axis."""
    if curves.empty:
        return

    def draw(figure: "Figure") -> None:
        draw_curves(figure.add_subplot(), curves, loss)
        figure.legend(loc="outside right center")

    title = _("Convergence of the search")
    chapter.listings["convergence"] = Listing(title, curves.rename_axis("iteration").reset_index())
    chapter.plots["convergence"] = Plot(title, draw)


def draw_curves(axes: "Axes", curves: pd.DataFrame, loss: str) -> None:
    for number, (name, curve) in enumerate(curves.items()):
        axes.plot(curve.to_numpy(), LINE_STYLES[number % len(LINE_STYLES)], label=name)
    axes.set(xlabel=_("Iteration"), ylabel=loss)
