"""Tables and plots of an inrush model, whatever its method."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from geohazard.learning.monotone.blend import Blend
from geohazard.learning.validation import Validation
from geohazard.models.inrush.model import InrushModel
from geohazard.report.chapter import Chapter, Listing, Plot
from geohazard.report.inrush.stages import add_stages
from geohazard.report.scores import score_listing
from geohazard.terms.progress import Progress, silent
from geohazard.terms.text import N_, _

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_CALIBRATION_BINS = 5
_LEARNERS = {
    "mean": N_("the mean"),
    "ridge": N_("ridge regression"),
    "even_process": N_("Gaussian process"),
    "selective_process": N_("Gaussian process that weighs the factors"),
    "effects": N_("a few simple effects"),
    "xgboost": "XGBoost",
}


def inrush_model_chapter(model: InrushModel, progress: Progress = silent) -> Chapter:
    chapter = Chapter(key="inrush", title=_("Inrush probability"))
    labels = {
        "factor": _("Factor"),
        "minimum": _("Least"),
        "maximum": _("Most"),
        "missing": _("Missing"),
        "grubbs_outliers": _("Extreme values"),
        "vif": _("Variance inflation"),
        "ks_p_value": _("Kolmogorov-Smirnov p"),
        "grey_grade": _("Grey relational grade"),
    }
    chapter.listings["screening"] = Listing(_("Screening of the factors"), model.screening(), labels)
    if model.validation_:
        chapter.listings["scores"] = score_listing(model.validation_)
        chapter.plots["held_out"] = Plot(
            _("Predictions for the held-out cases"),
            partial(_draw_held_out, validation=model.validation_),
            (4.6, 4.4),
        )
    learner = model.predictor_.learner
    if isinstance(learner, Blend):
        shares = {_(_LEARNERS[name]): share for name, share in learner.shares().items() if share}
        frame = pd.DataFrame(shares.items(), columns=["learner", "weight"])
        chapter.listings["learners"] = Listing(
            _("Weights of the learners"), frame, {"learner": _("Learner"), "weight": _("Weight")}
        )
        chapter.method.append(
            _(
                "The inrush probability blends XGBoost with smooth learners, weighted by how they predict "
                "held-out cases. It never falls as pressure or floor damage rises, or as the aquiclude thins."
            )
        )
    else:
        add_stages(chapter, model, learner, progress)
    chapter.method.append(_("Floor damage that reaches through the aquiclude gives the highest probability."))
    if model.base_rate is not None:
        corrected = _("The cases' share of inrushes, {share:.3g}, is corrected to a base rate of {rate:g}.")
        chapter.method.append(corrected.format(share=model.training_target_.mean(), rate=model.base_rate))
    return chapter


def draw_against_observed(axes: "Axes", observed: np.ndarray, predicted: np.ndarray) -> None:
    axes.axline((0, 0), (1, 1), color="0.7", linewidth=0.8, zorder=0)
    axes.scatter(predicted, observed, s=14, alpha=0.7, linewidths=0, clip_on=False)
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), aspect="equal")


def _draw_held_out(figure: "Figure", validation: Validation) -> None:
    """Observed against predicted and, for outcomes, the calibration curve."""
    axes = figure.subplots()
    observed, predicted = np.array(validation.observed), np.array(validation.predicted)
    if outcomes := predicted.ndim == 2:
        predicted = predicted[:, 1]
    draw_against_observed(axes, observed, predicted)
    if outcomes:
        bins = np.array_split(np.argsort(predicted), min(_CALIBRATION_BINS, len(predicted)))
        means = np.array([(predicted[rows].mean(), observed[rows].mean()) for rows in bins])
        axes.plot(*means.T, "s-", color="C1", label=_("Share of inrushes among like predictions"))
        figure.legend(loc="outside lower center")
    axes.set(xlabel=_("Predicted while held out"), ylabel=_("Observed"))
