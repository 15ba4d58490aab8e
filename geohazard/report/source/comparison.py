"""Tables and plots of a comparison of source methods."""

from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from geohazard.learning.validation import SCORE_LABELS
from geohazard.models.source.comparison import GUESS, SourceComparison
from geohazard.report.chapter import Chapter, Listing, Plot
from geohazard.report.convergence import add_convergence, draw_curves
from geohazard.terms.text import _

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Trials = dict[tuple[str, bool], pd.DataFrame]


def source_comparison_chapter(comparison: SourceComparison, trials: Trials) -> Chapter:
    table, title = comparison.table, _("Held-out scores of the methods")
    heading = _("Macro precision, recall and F1, and log loss, over {count} held-out fifths:")
    line = "{macro_precision:.3f}  {macro_recall:.3f}  {macro_f1:.3f} ± {macro_f1_std:.3f}  {log_loss:.3f}  "
    chapter = Chapter(
        key="", title=title, findings=[heading.format(count=comparison.repeats["repeat"].max())]
    )
    chapter.findings += [line.format_map(row) + name for name, row in table.to_dict("index").items()]
    chapter.listings["comparison"] = Listing(title, table.reset_index())
    chapter.listings["repeats"] = Listing(_("Scores in each repeat"), comparison.repeats)
    chapter.plots["comparison"] = Plot(
        title, partial(_draw_scores, table=table), (9.0, 1.2 + 0.26 * len(table))
    )
    if not comparison.curves.empty:
        add_convergence(chapter, comparison.curves, _("Best cross-validated log loss so far"))
    title = _("The searches on test functions")
    curves = pd.concat(trials, names=["function", "shifted", "iteration"]).reset_index()
    chapter.listings["trials"] = Listing(title, curves)
    chapter.plots["trials"] = Plot(title, partial(_draw_trials, trials=trials), (7.5, 5.4))
    return chapter


def _draw_scores(figure: "Figure", table: pd.DataFrame) -> None:
    scores = ("macro_precision", "macro_recall", "macro_f1", "log_loss")
    colours = ["0.6" if name == GUESS else "C0" for name in table.index]
    for axes, score in zip(figure.subplots(1, len(scores), sharey=True), scores, strict=True):
        axes.barh(table.index, table[score], xerr=table[f"{score}_std"], color=colours, error_kw={"lw": 0.8})
        axes.set(xlabel=_(SCORE_LABELS[score]), ylim=(len(table) - 0.4, -0.6))


def _draw_trials(figure: "Figure", trials: Trials) -> None:
    for axes, ((name, shifted), curves) in zip(figure.subplots(2, 2).flat, trials.items(), strict=True):
        draw_curves(axes, curves, _("Least value so far"))
        title = (
            _("{function}, minimum moved off the origin")
            if shifted
            else _("{function}, minimum at the origin")
        )
        axes.set(title=title.format(function=name.title()), ylim=(0, None))
        axes.legend()
