"""What the sections with a learned model share: loading it, feeding it, and saying how far to trust it."""

import warnings
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from geohazard.errors import DataWarning, ExtrapolationWarning, ModelFileError
from geohazard.learning.arrays import spaced
from geohazard.models.base import FactorModel
from geohazard.models.loading import load_model
from geohazard.report.chapter import Chapter
from geohazard.study.mine import Mine
from geohazard.study.parts import Component
from geohazard.terms.text import _, listing

_MOST_EXPLAINED = 40

Model = TypeVar("Model", bound=FactorModel)


def load_kind(path: Path, kind: type[Model]) -> Model:
    model = load_model(path)
    if not isinstance(model, kind):
        raise ModelFileError(
            _("{path} holds a model of the kind '{found}', where '{wanted}' is needed.").format(
                path=path, found=model.kind, wanted=kind.kind
            )
        )
    return model


def report_model(
    mine: Mine,
    component: Component,
    model: FactorModel,
    about: Chapter,
    factors: pd.DataFrame,
    predicted: np.ndarray,
    used: bool,
) -> None:
    """``predicted`` marks the holes that rest on the model, and ``used`` whether they shaped the map."""
    matrix = model.matrix(factors)
    caption, flags = component.caption, model.flags(matrix)
    verdict = str(model.validation_ or _("The model was not validated, so it has no demonstrated skill."))
    component.method += about.method
    component.listings |= about.listings
    component.plots |= about.plots
    component.trust.append(verdict)
    component.columns |= {f"{model.kind.partition('-')[0]}_{name}": column for name, column in flags.items()}
    component.method.append(
        _("Factors: {names}.").format(names=listing((factor.label for factor in model.factors_), most=30))
    )
    component.values["model_skilful"] = model.skilful_
    if validation := model.validation_:
        component.values |= {
            "model_score": validation.scores[validation.main],
            "model_baseline": validation.baseline[validation.main],
        }
    if model.skilful_ and (rows := np.flatnonzero(~np.isnan(matrix).all(axis=1))).size:
        rows = rows[spaced(len(rows), _MOST_EXPLAINED)]
        component.explain = partial(_explanation, mine, model, factors.iloc[rows], mine.names[rows])
    if not predicted.any():
        return
    if not used:
        unused = (
            _("The {count} predicted holes are left off this map.")
            if model.skilful_
            else _("The model has no demonstrated skill, so the predicted holes are left off this map.")
        )
        component.caveats.append(unused.format(count=predicted.sum()))
        caption.notes.append(component.caveats[-1])
        return
    caption.notes.append(verdict)
    if not model.skilful_:
        caption.alerts.append(
            _("NO DEMONSTRATED SKILL: this map uses holes predicted by a model that does not beat guessing.")
        )
    if absent := [
        factor.label
        for factor, column in zip(model.factors_, matrix.T, strict=True)
        if np.isnan(column).all()
    ]:
        caption.alerts.append(
            _(
                "No borehole has these factors, so the model is less sure than its score says: {names}."
            ).format(names=listing(absent))
        )
    if (outside := flags["outside_training_range"] & predicted).any():
        message = _(
            "Predicted holes outside the range that the model was trained on ({count}): {holes}."
        ).format(count=outside.sum(), holes=listing(mine.names[outside], most=5))
        warnings.warn(f"{component.title}: {message}", ExtrapolationWarning, stacklevel=2)
        component.caveats.append(message)
        caption.notes.append(message)


def _explanation(mine: Mine, model: FactorModel, factors: pd.DataFrame, names: np.ndarray) -> Chapter:
    from geohazard.models.explanation import explain_model
    from geohazard.report.explanation_plots import explanation_chapter

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DataWarning)  # said when the holes were predicted
        explanation = explain_model(model, factors, random_state=mine.options.seed, progress=mine.progress)
    chapter = explanation_chapter(explanation, list(names), brief=True)
    sampled = _("{count} of the holes are explained here. The task 'explain' gives every hole's drivers.")
    chapter.method.append(sampled.format(count=len(names)))
    return chapter
