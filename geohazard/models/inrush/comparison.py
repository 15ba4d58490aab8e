"""The paper's comparison of methods, on the user's own cases."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from geohazard.errors import InputError
from geohazard.learning.arrays import Floats, Integers
from geohazard.learning.validation import Validation, baseline_predictions
from geohazard.models.base import chosen_methods
from geohazard.models.factors import Factors, as_frame
from geohazard.models.inrush.model import InrushModel
from geohazard.models.inrush.physics import breached
from geohazard.models.inrush.predictor import (
    HIGHEST,
    fit_imputer,
    fit_predictor,
    inner_folds,
    lowest_probability,
)
from geohazard.models.inrush.published import Pipeline
from geohazard.models.inrush.rivals import RIVALS
from geohazard.models.inrush.target import is_binary
from geohazard.models.inrush.validation import probability_scores, score_held_out, validation_folds
from geohazard.terms.folds import ALWAYS_TRAINING, NestedProgress, out_of_fold
from geohazard.terms.progress import Progress, silent
from geohazard.terms.text import _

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
    X: Factors,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    methods: Sequence[str] | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Comparison:
    """Score inrush methods on the same held-out rows.

    All fill gaps in the same way and follow the rule for a breached floor, so only the learners differ.

    Parameters
    ----------
    X, y, groups
        The cases, as for ``InrushModel.fit``.
    methods
        Such as ``"SVR"``, ``"WOA-XGBoost"``, ``"published"`` or ``"default"``. None compares them all.
    progress
        Called with (stage, done, total).
    settings
        Those of ``InrushModel``.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> from geohazard import compare_methods
    >>> cases = pd.DataFrame({"water_pressure": np.linspace(1, 5, 20)})
    >>> compare_methods(cases, np.linspace(0.1, 0.9, 20), methods=["SVR"]).table["skilful"].to_dict()
    {'mean': False, 'SVR': True}
    """
    chosen = chosen_methods(methods, METHODS, {"auto": "default", "published": "GMM-ISOMAP-WOA-XGBoost"})
    model = InrushModel(**settings)
    matrix, target, groups, known = model.training_data(X, y, groups)
    recipe, keys, binary, seed = model.checked_recipe(), model.keys_, is_binary(target), model.random_state
    if model.cv == 0:
        raise InputError(_("A comparison needs held-out rows, so the validation cannot be switched off."))
    folds, steps = validation_folds(model.cv, target, groups, seed), NestedProgress(progress)
    within = NestedProgress(steps.inner)
    curves: dict[str, list[list[float]]] = {}

    def fit_and_predict(name: str, train: Integers, held: Integers) -> Floats:
        if name in RIVALS:
            filled = fit_imputer(matrix[train], keys).fill(matrix)
            inner = inner_folds(target[train], groups[train], seed)
            learned = RIVALS[name](filled[train], target[train], inner, recipe, within.inner)(filled[held])
            ruled = np.where(breached(matrix[held], keys), HIGHEST, learned)
            return ruled.clip(lowest_probability(target[train]), HIGHEST)
        stages = model.checked_recipe(**_STAGES[name]) if name in _STAGES else None
        predictor = fit_predictor(
            matrix[train], target[train], groups[train], keys, stages, binary, seed, within.inner
        )
        if isinstance(predictor.learner, Pipeline) and predictor.learner.convergence:
            curves.setdefault(name, []).append(predictor.learner.convergence)
        return predictor.probability(matrix[held])

    guessed = baseline_predictions(target, folds, 2)[:, 1] if binary else baseline_predictions(target, folds)
    predicted = {GUESS: guessed}
    with threadpool_limits(1):
        for done, name in enumerate(chosen):
            steps(_("Comparing methods"), done, len(chosen))
            predicted[name] = out_of_fold(partial(fit_and_predict, name), folds, within)
    validations = {name: score_held_out(each, target, groups, folds) for name, each in predicted.items()}
    scored = groups[folds != ALWAYS_TRAINING]
    rows = {name: _scores_with_spreads(each, scored, seed) for name, each in validations.items()}
    table = pd.DataFrame.from_dict(rows, "index").rename_axis("method")
    if _REFERENCE in table.index:
        table["rmse_reduction_percent"] = 100 * (1 - table["rmse"] / table["rmse"][_REFERENCE])
    return Comparison(
        table,
        validations[GUESS].main,
        pd.DataFrame({"observed": target, **predicted}, index=as_frame(X).index[known]).dropna(subset=GUESS),
        pd.DataFrame({name: np.mean(each, axis=0) for name, each in curves.items()}).rename_axis("iteration"),
    )


def _scores_with_spreads(
    validation: Validation, groups: Integers, random_state: int | None
) -> dict[str, float]:
    """Each score beside its standard deviation over bootstrap resamples of the held-out groups."""
    observed, predicted = np.array(validation.observed), np.array(validation.predicted)
    distinct, group = np.unique(groups, return_inverse=True)
    count, rng = len(distinct), np.random.default_rng(random_state)
    times_drawn = rng.multinomial(count, np.full(count, 1 / count), _RESAMPLES)
    resamples = (np.arange(len(group)).repeat(times[group]) for times in times_drawn)
    spreads = pd.DataFrame([probability_scores(observed[rows], predicted[rows]) for rows in resamples]).std()
    row: dict[str, float] = {}
    for name, score in validation.scores.items():
        row |= {name: score, f"{name}_std": spreads[name]}
    return row | {"skilful": validation.skilful}
