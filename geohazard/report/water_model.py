"""Tables and plots of a water-bearing class model."""

import math
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from scipy.stats import norm

from geohazard.learning.kde_bayes import class_spread, silverman_bandwidth
from geohazard.models.water_class import WaterClassModel
from geohazard.report.chapter import Chapter, Listing, Plot
from geohazard.report.confusion import confusion_counts, draw_confusion
from geohazard.report.convergence import LINE_STYLES
from geohazard.report.panels import panels
from geohazard.report.scores import score_listing
from geohazard.terms.text import N_, _, listing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PANELS_ACROSS = 3
_MAX_PANELS = 12
_METHODS = {
    "auto": N_(
        "The class of an untested hole is predicted by KDE-Bayes, averaged over bandwidths and subsets of "
        "the factors by their held-out likelihood. It falls back to the class shares where the factors say "
        "little."
    ),
    "published": N_(
        "The class of an untested hole is predicted by KDE-Bayes as published, with Silverman's bandwidths."
    ),
    "mixed": N_(
        "The class of an untested hole is predicted by Bayes' rule, with kernel densities for the factors "
        "that fail the Shapiro-Wilk test and normal densities for the rest."
    ),
    "gaussian": N_("The class of an untested hole is predicted by Gaussian naive Bayes."),
}


def water_model_chapter(model: WaterClassModel) -> Chapter:
    names = [factor.label for factor in model.factors_]
    factors = model.normality().assign(factor=names, weight=model.factor_weights().to_numpy())
    labels = {
        "factor": _("Factor"),
        "W": "W",
        "p": "p",
        "normal": _("Normal"),
        "weight": _("Weight in the model"),
    }
    chapter = Chapter(key="water_bearing", title=_("Water-bearing class"), method=[_(_METHODS[model.method])])
    chapter.listings["normality"] = Listing(_("Shapiro-Wilk test and weight of each factor"), factors, labels)
    if model.scheme_:
        classes = listing((label for _code, label, _colour in model.scheme_.legend()[:-1]), most=12)
        chapter.findings.append(
            _("Classes ({scheme}): {classes}.").format(scheme=_(model.scheme_.title), classes=classes)
        )
    if len(skewed := factors["factor"][factors["p"] < 0.05]):
        chapter.findings.append(
            _("Not normal by the Shapiro-Wilk test: {factors}.").format(factors=listing(skewed))
        )
    rows = math.ceil(min(len(factors), _MAX_PANELS) / _PANELS_ACROSS)
    chapter.plots["densities"] = Plot(
        _("Density of each factor by class"), partial(draw_densities, model=model), (8.0, 0.6 + 1.9 * rows)
    )
    if model.validation_:
        chapter.listings["scores"] = score_listing(model.validation_)
        order = np.argsort(model.rank_of_class_)
        counts, names = confusion_counts(model.validation_, order), [model.output_names()[i] for i in order]
        draw = partial(draw_confusion, counts=counts, names=names)
        chapter.plots["confusion"] = Plot(_("Classes of the held-out holes"), draw, (4.6, 3.8))
    return chapter


def draw_densities(figure: "Figure", model: WaterClassModel) -> None:
    """The kernel density of each factor within each class, and a tick for each hole."""
    shown = np.sort(np.argsort(-model.factor_weights().to_numpy(), kind="stable")[:_MAX_PANELS])
    names = np.array(model.output_names())[np.argsort(model.rank_of_class_)]
    key = {}
    for number, axes in enumerate(panels(figure, len(shown), _PANELS_ACROSS)):
        index = shown[number]
        column, factor = model.training_matrix_[:, index], model.factors_[index]
        margin = 0.15 * (factor.high - factor.low) or 1
        along = np.linspace(factor.low - margin, factor.high + margin, 160)
        for rank, name in enumerate(names):
            values = column[(model.ranks_ == rank) & ~np.isnan(column)]
            if len(values):
                width = silverman_bandwidth(class_spread(values[:, None], column[:, None]), len(values))
                density = norm.pdf(along[:, None], values, width).mean(axis=1)
                (key[name],) = axes.plot(along, density, color=f"C{rank}", linestyle=LINE_STYLES[rank % 4])
                axes.plot(values, np.zeros(len(values)), "|", color=f"C{rank}")
        axes.set(xlabel=factor.label, yticks=[], ylabel=_("Density") if number % _PANELS_ACROSS == 0 else "")
    figure.legend(key.values(), key.keys(), loc="outside upper center", ncols=min(len(key), 6))
