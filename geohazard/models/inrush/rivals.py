"""The methods that the paper compares itself with. No prediction of the product uses them."""

import warnings
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.compose import TransformedTargetRegressor
from sklearn.decomposition import KernelPCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVR

from geohazard.learning.arrays import Floats, Integers
from geohazard.learning.search import each, minimise
from geohazard.learning.trees import grow, training_matrix
from geohazard.models.inrush.published import Recipe
from geohazard.terms.folds import splits
from geohazard.terms.progress import Progress

Learned = Callable[[Floats], Floats]
Rival = Callable[[Floats, Floats, Integers, Recipe, Progress], Learned]
"""Fits rows without gaps, given their inner folds, and the recipe for its seed and search budget."""

_LOG2_COST_AND_GAMMA = ((-4, 8), (-6, 5))


def _network(
    matrix: Floats, target: Floats, _folds: Integers, recipe: Recipe, _progress: Progress
) -> Learned:
    network = MLPRegressor(hidden_layer_sizes=10, solver="lbfgs", alpha=1, random_state=recipe.random_state)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        return _standardised(network).fit(matrix, target).predict


def _svr(matrix: Floats, target: Floats, *_unused: Any) -> Learned:
    return _standardised(SVR()).fit(matrix, target).predict


def _xgboost(matrix: Floats, target: Floats, *_unused: Any) -> Learned:
    return grow(training_matrix(matrix, target), {})


def _kpca_dbo_svr(
    matrix: Floats, target: Floats, folds: Integers, recipe: Recipe, progress: Progress
) -> Learned:
    """Kernel principal components, then support vectors whose C and gamma the dung beetles choose."""

    def components(rows: Floats) -> Any:
        reduction = KernelPCA(min(9, rows.shape[1]), kernel="rbf", eigen_solver="dense")
        return make_pipeline(MinMaxScaler(), reduction).fit(rows).transform

    def machine(log_cost: float, log_gamma: float) -> SVR:
        return SVR(C=2**log_cost, gamma=2**log_gamma, epsilon=0.1 * target.std())

    parts = [(train, held, components(matrix[train])(matrix)) for train, held in splits(folds)]

    @cache
    def loss(*setting: float) -> float:
        errors = [
            machine(*setting).fit(rows[train], target[train]).predict(rows[held]) - target[held]
            for train, held, rows in parts
        ]
        return float(np.mean(np.concatenate(errors) ** 2))

    with config_context(assume_finite=True, skip_parameter_validation=True):
        best = minimise(
            each(lambda position: loss(*position.round())),
            _LOG2_COST_AND_GAMMA,
            "dbo",
            population=recipe.population,
            iterations=recipe.iterations,
            random_state=recipe.random_state,
            progress=progress,
        )
    reduce = components(matrix)
    fitted = machine(*best.position.round()).fit(reduce(matrix), target)
    return lambda rows: fitted.predict(reduce(rows))


def _standardised(regressor: Any) -> TransformedTargetRegressor:
    return TransformedTargetRegressor(
        make_pipeline(StandardScaler(), regressor), transformer=StandardScaler()
    )


RIVALS: dict[str, Rival] = {"BPNN": _network, "SVR": _svr, "XGBoost": _xgboost, "KPCA-DBO-SVR": _kpca_dbo_svr}
