"""The paper's comparison of methods, on the user's own cases."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from geohazard.errors import InputError
from geohazard.learning.validation import Floats, Integers
from geohazard.models.factors import as_frame
from geohazard.models.inrush.model import InrushModel
from geohazard.models.inrush.physics import breached
from geohazard.models.inrush.predictor import (
    HIGHEST,
    fit_gaps,
    fit_predictor,
    inner_folds,
    lowest_probability,
)
from geohazard.models.inrush.published import Pipeline, Recipe
from geohazard.models.inrush.rivals import RIVALS
from geohazard.models.inrush.target import is_binary
from geohazard.models.inrush.validation import guesses, probability_scores, score_held_out, validation_folds
from geohazard.terms.folds import NestedProgress, out_of_fold
from geohazard.terms.progress import Progress, silent
from geohazard.terms.text import _, suggestion

_STAGES: dict[str, dict[str, Any]] = {
    "PSO-XGBoost": {"augment": 1, "reduction": "none", "search": "pso"},
    "DBO-XGBoost": {"augment": 1, "reduction": "none", "search": "dbo"},
    "WOA-XGBoost": {"augment": 1, "reduction": "none"},
    "GMM-WOA-XGBoost": {"reduction": "none"},
    "ISOMAP-WOA-XGBoost": {"augment": 1, "reduction": "isomap"},
    "GMM-ISOMAP-WOA-XGBoost": {"reduction": "isomap"},
    "GMM-grey-WOA-XGBoost": {"reduction": "grey"},
}
METHODS = (*RIVALS, *_STAGES, "default")
GUESS = "mean"
_REFERENCE = "WOA-XGBoost"
_RESAMPLES = 200


@dataclass(frozen=True)
class Comparison:
    table: pd.DataFrame
    """A row per method: each score, its bootstrap standard deviation, and whether it beats guessing."""
    main: str
    """The score that ranks the methods; lower is better."""
    predictions: pd.DataFrame
    """The target, as "observed", and each method's held-out prediction, indexed as the cases were."""
    curves: pd.DataFrame
    """The best inner RMSE at each iteration of each XGBoost search, averaged over the folds."""

    @property
    def best(self) -> str:
        return str(self.table[self.main].idxmin())


def compare_methods(
    X: Any,
    y: Any,
    groups: Any = None,
    *,
    methods: Sequence[str] | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Comparison:
    """Score ``methods`` on the same held-out rows. ``settings`` are those of ``InrushModel``.

    All fill gaps in the same way and follow the rule for a breached floor, so only the learners differ.
    """
    chosen = _known_methods(methods)
    model = InrushModel(**settings)
    matrix, target, twins, known = model.training_data(X, y, groups)
    recipe, keys, binary, seed = Recipe.of(model), model.keys_, is_binary(target), model.random_state
    if model.cv == 0:
        raise InputError(_("A comparison needs held-out rows, so the validation cannot be switched off."))
    folds, steps = validation_folds(model.cv, target, twins, seed), NestedProgress(progress)
    within = NestedProgress(steps.inner)
    curves: dict[str, list[list[float]]] = {}

    def fit_and_predict(name: str, train: Integers, held: Integers) -> Floats:
        if name in RIVALS:
            filled = fit_gaps(matrix[train], keys).fill(matrix)
            inner = inner_folds(target[train], twins[train], seed)
            learned = RIVALS[name](filled[train], target[train], inner, recipe, within.inner)(filled[held])
            ruled = np.where(breached(matrix[held], keys), HIGHEST, learned)
            return ruled.clip(lowest_probability(target[train]), HIGHEST)
        stages = replace(recipe, **_STAGES[name]) if name in _STAGES else None
        data = matrix[train], target[train], twins[train]
        predictor = fit_predictor(
            *data, keys, stages, binary=binary, random_state=seed, progress=within.inner
        )
        if isinstance(predictor.learner, Pipeline) and predictor.learner.convergence:
            curves.setdefault(name, []).append(predictor.learner.convergence)
        return predictor.probability(matrix[held])

    predicted = {GUESS: guesses(target, folds)}
    with threadpool_limits(1):
        for done, name in enumerate(chosen):
            steps(_("Comparing methods"), done, len(chosen))
            predicted[name] = out_of_fold(partial(fit_and_predict, name), folds, within)
    validations = {name: score_held_out(each, target, twins, folds) for name, each in predicted.items()}
    rows = {
        name: _with_spreads(validation.scores, target, predicted[name], twins, seed)
        | {"skilful": validation.skilful}
        for name, validation in validations.items()
    }
    table = pd.DataFrame.from_dict(rows, "index").rename_axis("method")
    if _REFERENCE in table.index:
        table["rmse_reduction_percent"] = 100 * (1 - table["rmse"] / table["rmse"][_REFERENCE])
    return Comparison(
        table,
        validations[GUESS].main,
        pd.DataFrame({"observed": target, **predicted}, index=as_frame(X).index[known]).dropna(subset=GUESS),
        pd.DataFrame({name: np.mean(each, axis=0) for name, each in curves.items()}).rename_axis("iteration"),
    )


def _known_methods(methods: Sequence[str] | None) -> list[str]:
    by_folded = {name.casefold(): name for name in METHODS} | {
        "auto": "default",
        "published": "GMM-ISOMAP-WOA-XGBoost",
    }
    for name in methods or ():
        if name.casefold() not in by_folded:
            unknown = _("There is no method '{name}'.").format(name=name)
            raise InputError(f"{unknown} {suggestion(name, METHODS)}")
    return list(dict.fromkeys(by_folded[name.casefold()] for name in methods or METHODS))


def _with_spreads(
    scores: dict[str, float], target: Floats, predicted: Floats, twins: Integers, random_state: int | None
) -> dict[str, float]:
    """Each score beside its standard deviation over resamples of the held-out groups."""
    scored, binary = np.flatnonzero(~np.isnan(predicted)), is_binary(target)
    group = np.unique(twins[scored], return_inverse=True)[1]
    count = group.max() + 1
    times_drawn = np.random.default_rng(random_state).multinomial(
        count, np.full(count, 1 / count), _RESAMPLES
    )
    resamples = (scored.repeat(times[group]) for times in times_drawn)
    spreads = pd.DataFrame(
        [probability_scores(target[rows], predicted[rows], binary) for rows in resamples]
    ).std()
    return {
        key: value for name in scores for key, value in ((name, scores[name]), (f"{name}_std", spreads[name]))
    }
