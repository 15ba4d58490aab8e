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
from geohazard.report.panels import panels
from geohazard.report.scores import scores_chapter
from geohazard.terms.text import _

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PANELS_ACROSS = 4


def comparison_chapter(comparison: Comparison) -> Chapter:
    table, main = comparison.table, comparison.main
    scores = [name for name in ("log_loss", "rmse", "mae", "mape", "mbe") if name in table]
    chapter = scores_chapter(table, scores, {comparison.best: "C1", GUESS: "0.6"})
    heading = _("{score} on {rows} held-out rows, with its standard deviation over resamples of them:")
    chapter.findings = [heading.format(score=_(SCORE_LABELS[main]), rows=len(comparison.predictions))] + [
        f"{row[main]:.3f} ± {row[f'{main}_std']:.3f}  {name}"
        for name, row in table.sort_values(main).iterrows()
    ]
    if not table["skilful"].any():
        chapter.findings.append(_("No method beats guessing beyond sampling noise."))
    title = _("Predictions for the held-out cases")
    height = 0.6 + 2.2 * ceil((len(table) - 1) / _PANELS_ACROSS)
    chapter.listings["held_out"] = Listing(title, comparison.predictions.reset_index())
    chapter.plots["held_out"] = Plot(title, partial(_draw_predictions, comparison=comparison), (9.0, height))
    add_convergence(chapter, comparison.curves, _(SEARCH_LOSS))
    return chapter


def _draw_predictions(figure: "Figure", comparison: Comparison) -> None:
    cases, methods = comparison.predictions, comparison.table.index.drop(GUESS)
    for axes, name in zip(panels(figure, len(methods), _PANELS_ACROSS), methods, strict=True):
        draw_against_observed(axes, cases["observed"].to_numpy(), cases[name].to_numpy())
        axes.set_title(name, fontsize=9)
    figure.supxlabel(_("Predicted while held out"), fontsize=9)
    figure.supylabel(_("Observed"), fontsize=9)
