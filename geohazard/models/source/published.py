"""The published source classifier: XGBoost, tuned by a sparrow search or by one of its rivals."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import softmax

from geohazard.learning.arrays import Floats, Integers
from geohazard.learning.open_set import plausible_limits
from geohazard.learning.search import METHODS
from geohazard.learning.trees import Trees, grow, training_matrix
from geohazard.learning.tuning import Axis, BoostingTuner, Tuning, split_folds
from geohazard.terms.folds import out_of_fold, splits

SPACE = (Axis("n_estimators", 2, 50), Axis("max_depth", 1, 10), Axis("learning_rate", 0.01, 1, 0.01))
FIXED: dict[str, dict[str, Any]] = {
    "none": {"n_estimators": 43, "max_depth": 3, "learning_rate": 0.3814},  # the paper's optimum
    "untuned": {"n_estimators": 100},  # XGBoost's defaults
}
SEARCHES = (*METHODS, *FIXED)


def tuner(matrix: Floats, classes: Integers, count: int, folds: Integers) -> BoostingTuner:
    """A tuner of XGBoost that minimises the cross-validated log loss."""
    return BoostingTuner(split_folds(matrix, classes, splits(folds)), SPACE, classes=count)


def boost(matrix: Floats, classes: Integers, count: int, settings: dict[str, Any]) -> Trees:
    return grow(training_matrix(matrix, classes), settings, count)


@dataclass(frozen=True)
class BoostedClassifier:
    trees: Trees
    settings: dict[str, Any]
    curve: Floats
    """The search's least loss after each iteration; empty for fixed settings."""
    limits: Floats
    """The probability below which each source is ruled out."""

    @classmethod
    def fit(cls, matrix: Floats, classes: Integers, count: int, folds: Integers, found: Tuning | str) -> Self:
        """Train and calibrate with the settings ``found``: the outcome of a search, or a key of ``FIXED``."""
        settings, curve = (
            (FIXED[found], np.empty(0)) if isinstance(found, str) else (found.params, found.curve)
        )
        margins = out_of_fold(
            lambda train, held: boost(matrix[train], classes[train], count, settings).margins(matrix[held]),
            folds,
        )
        limits = plausible_limits(classes, softmax(margins, axis=1))
        return cls(boost(matrix, classes, count, settings), settings, curve, limits)

    def probabilities(self, matrix: Floats) -> Floats:
        return softmax(self.trees.margins(matrix), axis=1)
