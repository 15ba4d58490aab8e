"""Cross-validation for models and surfaces alike: group the rows, deal the folds, predict out of fold.

Folds are an array with the number of each row's fold, or ``ALWAYS_TRAINING``.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from geohazard.terms.progress import Progress, silent
from geohazard.terms.text import _

ALWAYS_TRAINING = -1
"""The fold of a row that helps to fit, but is never held out or scored."""


def linked(count: int, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Number the groups that links between items form, from 0, in order of first appearance."""
    if (one == other).all():
        return np.arange(count)
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(one), bool), (one, other)), shape=(count, count))
    return connected_components(links, directed=False)[1].astype(np.intp)


def group_rows(*keys: ArrayLike | None) -> np.ndarray:
    """Number the groups of rows that are held out together: rows that agree in any key share a group.

    A key is a label for each row, or a matrix of numbers, whose equal rows are duplicates. None is skipped.
    """
    firsts = []
    for key in (np.asarray(key) for key in keys if key is not None):
        comparable = np.nan_to_num(key, nan=np.inf) if key.ndim == 2 else key.astype(str)
        first, inverse = np.unique(comparable, axis=0, return_index=True, return_inverse=True)[1:]
        firsts.append(first[inverse.ravel()])
    count = len(firsts[0])
    return linked(count, np.tile(np.arange(count), len(firsts)), np.concatenate(firsts))


def deal_folds(groups: np.ndarray, strata: ArrayLike, count: int, random_state: int | None) -> np.ndarray:
    """Stratified folds that split no group: groups are sorted by mean stratum or target, and dealt in turn.

    With as many folds as groups, this is leave-one-out.
    """
    rng, groups = np.random.default_rng(random_state), np.unique(groups, return_inverse=True)[1]
    level = np.bincount(groups, np.asarray(strata, dtype=float)) / np.bincount(groups)
    order = np.lexsort((rng.random(len(level)), level))
    count = min(count, len(level))
    rounds = np.concatenate([rng.permutation(count) for _round in range(-(-len(level) // count))])
    fold_of_group = np.empty(len(level), dtype=np.int64)
    fold_of_group[order] = rounds[: len(level)]
    return fold_of_group[groups]


def splits(folds: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """The training rows and the held-out rows of each fold."""
    numbers = np.unique(folds[folds != ALWAYS_TRAINING])
    return [(np.flatnonzero(folds != number), np.flatnonzero(folds == number)) for number in numbers]


def out_of_fold(
    fit_and_predict: Callable[[np.ndarray, np.ndarray], np.ndarray],
    folds: np.ndarray,
    progress: Progress = silent,
    stage: str | None = None,
) -> np.ndarray:
    """Call ``fit_and_predict(training rows, held-out rows)`` for each fold, and put the answers in row order.

    An answer has an entry of any shape for each held-out row. Rows that are never held out get NaN.
    """
    pairs, answers, stage = splits(folds), [], stage or _("Validating the model")
    for done, (training, held) in enumerate(pairs):
        progress(stage, done, len(pairs))
        answers.append(fit_and_predict(training, held))
    progress(stage, len(pairs), len(pairs))
    ordered = np.full((len(folds), *answers[0].shape[1:]), np.nan)
    ordered[np.concatenate([held for _training, held in pairs])] = np.concatenate(answers)
    return ordered


class NestedProgress:
    """The progress of a loop, whose ``inner`` shows the work within one step and lets it be cancelled."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def __call__(self, stage: str, done: int, total: int) -> None:
        self._stage, self._done, self._total, self._percent = stage, done, total, 0
        self.inner(stage, 0, 1)

    def inner(self, _stage: str, done: int, total: int) -> None:
        self._percent = max(self._percent, 100 * done // max(total, 1))
        self._progress(self._stage, 100 * self._done + self._percent, 100 * self._total)
