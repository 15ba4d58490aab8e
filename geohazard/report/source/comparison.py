"""Tables and plots of a comparison of source methods."""

from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from geohazard.models.source.comparison import GUESS, SourceComparison
from geohazard.report.chapter import Chapter, Listing, Plot
from geohazard.report.convergence import add_convergence, draw_curves
from geohazard.report.scores import scores_chapter
from geohazard.terms.text import _

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Trials = dict[tuple[str, bool], pd.DataFrame]


def source_comparison_chapter(comparison: SourceComparison, trials: Trials) -> Chapter:
    table = comparison.table
    chapter = scores_chapter(
        table, ("macro_precision", "macro_recall", "macro_f1", "log_loss"), {GUESS: "0.6"}
    )
    heading = _("Macro precision, recall and F1, and log loss, over {count} held-out fifths:")
    line = "{macro_precision:.3f}  {macro_recall:.3f}  {macro_f1:.3f} ± {macro_f1_std:.3f}  {log_loss:.3f}  "
    chapter.findings = [heading.format(count=comparison.repeats["repeat"].max())]
    chapter.findings += [line.format_map(row) + name for name, row in table.to_dict("index").items()]
    chapter.listings["repeats"] = Listing(_("Scores in each repeat"), comparison.repeats)
    add_convergence(chapter, comparison.curves, _("Best cross-validated log loss so far"))
    title = _("The searches on test functions")
    curves = pd.concat(trials, names=["function", "shifted", "iteration"]).reset_index()
    chapter.listings["trials"] = Listing(title, curves)
    chapter.plots["trials"] = Plot(title, partial(_draw_trials, trials=trials), (7.5, 5.4))
    return chapter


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
