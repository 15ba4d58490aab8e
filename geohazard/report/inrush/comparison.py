"""Tables and plots of a comparison of inrush methods."""

from functools import partial
from math import ceil
from typing import TYPE_CHECKING

from geohazard.learning.validation import SCORE_LABELS
from geohazard.models.inrush.comparison import GUESS, Comparison
from geohazard.report.chapter import Chapter, Listing, Plot
from geohazard.report.convergence import add_convergence
from geohazard.report.inrush.model import draw_against_observed
from geohazard.report.inrush.stages import SEARCH_LOSS
from geohazard.terms.text import _

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PANELS_ACROSS = 4


def comparison_chapter(comparison: Comparison) -> Chapter:
    table, main = comparison.table, comparison.main
    title = _("Held-out scores of the methods")
    chapter = Chapter(key="", title=title)
    heading = _("{score} on {rows} held-out rows, with its standard deviation over resamples of them:")
    chapter.findings = [heading.format(score=_(SCORE_LABELS[main]), rows=len(comparison.predictions))] + [
        f"{row[main]:.3f} ± {row[f'{main}_std']:.3f}  {name}"
        for name, row in table.sort_values(main).iterrows()
    ]
    if not table["skilful"].any():
        chapter.findings.append(_("No method beats guessing beyond sampling noise."))
    chapter.listings["comparison"] = Listing(title, table.reset_index())
    chapter.listings["held_out"] = Listing(
        _("Predictions for the held-out cases"), comparison.predictions.reset_index()
    )
    chapter.plots["comparison"] = Plot(
        title, partial(_draw_scores, comparison=comparison), (9.0, 1.2 + 0.26 * len(table))
    )
    chapter.plots["held_out"] = Plot(
        _("Predictions for the held-out cases"),
        partial(_draw_predictions, comparison=comparison),
        (9.0, 0.6 + 2.2 * ceil((len(table) - 1) / _PANELS_ACROSS)),
    )
    if not comparison.curves.empty:
        add_convergence(chapter, comparison.curves, _(SEARCH_LOSS))
    return chapter


def _draw_scores(figure: "Figure", comparison: Comparison) -> None:
    table = comparison.table
    scores = [name for name in ("log_loss", "rmse", "mae", "mape", "mbe") if name in table]
    colours = ["0.6" if name == GUESS else "C1" if name == comparison.best else "C0" for name in table.index]
    for axes, score in zip(figure.subplots(1, len(scores), sharey=True), scores, strict=True):
        axes.barh(
            table.index, table[score], xerr=table[f"{score}_std"], color=colours, error_kw={"linewidth": 0.8}
        )
        axes.set(xlabel=_(SCORE_LABELS[score]), ylim=(len(table) - 0.4, -0.6))


def _draw_predictions(figure: "Figure", comparison: Comparison) -> None:
    cases, methods = comparison.predictions, comparison.table.index.drop(GUESS)
    across = min(len(methods), _PANELS_ACROSS)
    for number, name in enumerate(methods, start=1):
        axes = figure.add_subplot(ceil(len(methods) / across), across, number)
        draw_against_observed(axes, cases["observed"].to_numpy(), cases[name].to_numpy())
        axes.set_title(name, fontsize=9)
    figure.supxlabel(_("Predicted while held out"), fontsize=9)
    figure.supylabel(_("Observed"), fontsize=9)
