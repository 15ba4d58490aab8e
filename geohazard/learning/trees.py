"""Boosted trees as plain arrays: XGBoost grows them, NumPy alone stores and evaluates them."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from geohazard.learning.arrays import in_blocks

if TYPE_CHECKING:
    import xgboost

EXACT_ROWS = 2000
"""Up to here, trying every split is as quick as XGBoost's histograms."""

_BLOCK_CELLS = 65_536  # rows × trees walked at once: small enough to stay in cache


@dataclass(frozen=True)
class Trees:
    """The nodes of all trees in one list. Tree i adds to output i modulo the number of outputs.

    A leaf has ``left`` -1 and its value in ``value``. Any other node holds its threshold there,
    and its right child follows its left.
    """

    intercept: np.ndarray
    roots: np.ndarray
    left: np.ndarray
    feature: np.ndarray
    value: np.ndarray
    missing_left: np.ndarray

    @classmethod
    def from_booster(cls, booster: xgboost.Booster) -> Trees:
        """Read a squared-error, logistic or softmax booster."""
        learner = json.loads(booster.save_raw("json"))["learner"]
        trees = learner["gradient_booster"]["model"]["trees"]

        def joined(key: str, dtype: type) -> np.ndarray:
            return np.fromiter(chain.from_iterable(tree[key] for tree in trees), dtype)

        sizes = np.array([len(tree["left_children"]) for tree in trees])
        roots, left = sizes.cumsum() - sizes, joined("left_children", np.intp)
        settings = learner["learner_model_param"]
        outputs = max(int(settings["num_class"]), 1)
        intercept = np.zeros(outputs) + json.loads(settings["base_score"])
        if learner["objective"]["name"].endswith(":logistic"):
            intercept = np.log(intercept / (1 - intercept))
        return cls(
            intercept=intercept,
            roots=roots,
            left=np.where(left < 0, -1, left + roots.repeat(sizes)),
            feature=np.where(left < 0, 0, joined("split_indices", np.intp)),
            value=joined("split_conditions", np.float32),
            missing_left=joined("default_left", np.bool_),
        )

    @property
    def depth(self) -> int:
        """The number of splits on the longest path."""
        depth, children = 0, self.left[self.roots]
        while len(children := children[children >= 0]):
            depth, children = depth + 1, self.left[np.concatenate([children, children + 1])]
        return depth

    def margins(self, factors: np.ndarray) -> np.ndarray:
        """Raw scores, shaped (rows, outputs): the prediction, or one logit per class."""
        block = max(_BLOCK_CELLS // len(self.roots), 1)
        return (
            in_blocks(lambda rows: self._leaves(rows).sum(axis=1, dtype=float), factors, block)
            + self.intercept
        )

    def __call__(self, factors: np.ndarray) -> np.ndarray:
        """The raw score of a model with one output."""
        return self.margins(factors)[:, 0]

    def staged_margins(self, factors: np.ndarray) -> np.ndarray:
        """The raw scores after each round, shaped (rows, rounds, outputs)."""
        return self._leaves(factors).cumsum(axis=1, dtype=float) + self.intercept

    def _leaves(self, factors: np.ndarray) -> np.ndarray:
        rows, width = factors.shape
        cells = np.asarray(factors, dtype=np.float32).ravel()  # XGBoost compares in float32
        has_gaps = np.isnan(cells).any()
        row_start = width * np.arange(rows)[:, None]
        node = np.tile(self.roots, (rows, 1))
        while ((left := self.left[node]) >= 0).any():
            seen = cells[row_start + self.feature[node]]
            go_right = seen >= self.value[node]
            if has_gaps:
                go_right |= np.isnan(seen) & ~self.missing_left[node]
            node = np.where(left < 0, node, left + go_right)
        outputs = len(self.intercept)
        return self.value[node].reshape(rows, len(self.roots) // outputs, outputs)

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Trees:
        """Rebuild saved trees; raises ValueError unless every path ends in a leaf."""
        trees = cls(
            intercept=np.array(saved["intercept"], float),
            roots=np.array(saved["roots"], np.intp),
            left=np.array(saved["left"], np.intp),
            feature=np.array(saved["feature"], np.intp),
            value=np.array(saved["value"], np.float32),
            missing_left=np.array(saved["missing_left"], bool),
        )
        count, left = len(trees.left), trees.left
        sound = (
            left.shape == trees.feature.shape == trees.value.shape == trees.missing_left.shape
            and ((left == -1) | ((left > np.arange(count)) & (left < count - 1))).all()
            and 0 <= trees.roots.min() <= trees.roots.max() < count
            and trees.feature.min() >= 0
            and np.isfinite(trees.value).all()
            and np.isfinite(trees.intercept).all()
        )
        if not sound:
            raise ValueError("the trees are inconsistent")
        return trees


def training_matrix(factors: np.ndarray, target: np.ndarray) -> xgboost.DMatrix:
    """Rows in XGBoost's own layout, which any number of trainings can share in turn."""
    import xgboost

    return xgboost.DMatrix(np.asarray(factors, np.float32), target, nthread=1)


def grow(matrix: xgboost.DMatrix, params: Mapping[str, Any], classes: int = 0) -> Trees:
    """Train XGBoost on one thread.

    ``params`` take the names of XGBoost's scikit-learn interface. The target is a quantity if
    ``classes`` is 0, and otherwise holds class codes from 0 to ``classes`` - 1.
    """
    import xgboost

    method = "exact" if matrix.num_row() <= EXACT_ROWS else "hist"
    settings: dict[str, Any] = {"tree_method": method, "nthread": 1, **params}
    rounds = settings.pop("n_estimators", 100)
    if classes:
        settings |= {"objective": "multi:softprob", "num_class": classes}
    booster = xgboost.Booster(settings, [matrix])
    for done in range(rounds):
        booster.update(matrix, done)
    return Trees.from_booster(booster)
