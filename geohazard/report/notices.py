"""Warnings printed on a plot, which may travel without the summary that came with it."""

from dataclasses import replace
from typing import Any

from geohazard.report.chapter import Chapter, Plot
from geohazard.terms.notices import SYNTHETIC
from geohazard.terms.text import _


def marked_plot(plot: Plot, *, synthetic: bool, skilful: bool = True) -> Plot:
    notices = [_(SYNTHETIC)] * synthetic + [_("The model has no demonstrated skill.")] * (not skilful)

    def draw(figure: Any) -> None:
        plot.draw(figure)
        figure.suptitle(" ".join(notices), color="#b2182b", fontsize=8, x=0.01, horizontalalignment="left")

    return replace(plot, draw=draw) if notices else plot


def marked(chapter: Chapter, *, synthetic: bool, skilful: bool = True) -> Chapter:
    plots = {
        name: marked_plot(plot, synthetic=synthetic, skilful=skilful) for name, plot in chapter.plots.items()
    }
    return replace(chapter, plots=plots)
