"""Tuning XGBoost by cross-validation, without training anything twice.

Four savings make a swarm of thousands of candidates affordable:

- candidates snap to a grid, and a grid point is trained once;
- one training scores every tree count, from its prefixes;
- trees that stopped short of their depth limit stand for every other limit they fit under;
- a candidate far behind the leader after some folds is spared the rest.
"""

import math
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from geohazard.learning.search import minimise
from geohazard.learning.trees import grow, training_matrix
from geohazard.terms.progress import Progress, silent
from geohazard.terms.threads import cores

_RACING_MARGIN = 0.02
Setting = tuple[tuple[str, float], ...]
"""The hyperparameters of a candidate, bar its tree count."""


class Axis(NamedTuple):
    """A hyperparameter, searched over low, low + step, ... up to high. Whole steps give integers."""

    name: str
    low: float
    high: float
    step: float = 1

    def snap(self, position: float) -> float:
        last = math.floor((self.high - self.low) / self.step + 1e-9)
        return round(self.low + self.step * min(round((position - self.low) / self.step), last), 10)


class Fold(NamedTuple):
    """One split, after whatever preparation has to be fitted on its training rows."""

    train_factors: np.ndarray
    train_target: np.ndarray
    test_factors: np.ndarray
    test_target: np.ndarray


def split_folds(
    factors: np.ndarray, target: np.ndarray, splits: Iterable[tuple[np.ndarray, np.ndarray]]
) -> list[Fold]:
    """Folds from pairs of training and test indices."""
    return [Fold(factors[fit], target[fit], factors[held], target[held]) for fit, held in splits]


@dataclass(frozen=True)
class Tuning:
    """The winning hyperparameters, their loss, and how the search went.

    ``loss`` can lie below the end of ``curve``: every tree count of every training is considered,
    not only those that the search asked for. Having chosen the winner, it is no honest score.
    """

    params: dict[str, Any]
    loss: float
    curve: np.ndarray
    evaluations: int
    trainings: int


class BoostingTuner:
    """Searches one space on fixed folds. Searches on the same tuner share their trainings.

    ``space`` must hold ``n_estimators`` and ``max_depth``. ``classes`` is 0 for regression, which
    minimises RMSE; otherwise targets are class codes, and it minimises log loss. Candidates race: one is
    dropped once it trails the leader by more than 2 % × folds left / folds done.
    The result does not depend on ``workers``.
    """

    def __init__(
        self, folds: Sequence[Fold], space: Sequence[Axis], *, classes: int = 0, workers: int | None = None
    ) -> None:
        self.folds, self.space, self.classes = folds, space, classes
        self.workers = workers or min(cores(), 4)
        self._counts = next(axis for axis in space if axis.name == "n_estimators")
        self._rows = sum(len(fold.test_target) for fold in folds)
        self._local = threading.local()
        self._fold_losses: dict[tuple[int, Setting], np.ndarray] = {}
        self._unconstrained: dict[tuple[int, Setting], tuple[int, np.ndarray]] = {}

    def tune(
        self,
        method: str = "woa",
        *,
        population: int = 20,
        iterations: int = 100,
        random_state: int | None = 0,
        progress: Progress = silent,
    ) -> Tuning:
        """Run one search. Its result is the same whatever this tuner ran before."""
        race, trained_before = _Race(), len(self._fold_losses)
        with ThreadPoolExecutor(self.workers) as pool:
            found = minimise(
                partial(self._score_population, race, pool),
                [(axis.low, axis.high) for axis in self.space],
                method,
                population=population,
                iterations=iterations,
                random_state=random_state,
                progress=progress,
            )
        params = {**dict(race.leader), "n_estimators": race.leader_count}
        trainings = len(self._fold_losses) - trained_before
        return Tuning(params, race.leader_loss, found.curve, found.evaluations, trainings)

    def _score_population(self, race: "_Race", pool: ThreadPoolExecutor, positions: np.ndarray) -> np.ndarray:
        candidates = [
            {axis.name: axis.snap(value) for axis, value in zip(self.space, row, strict=True)}
            for row in positions.tolist()
        ]
        counts = [int(candidate.pop("n_estimators")) for candidate in candidates]
        settings = [tuple(candidate.items()) for candidate in candidates]
        fresh = [setting for setting in dict.fromkeys(settings) if setting not in race.losses]
        fewest = int(self._counts.low)
        # All of a population race the same leader, so the order of threads cannot matter.
        outcomes = list(pool.map(partial(self._run_folds, race.pace), fresh))
        for setting, (losses, pace) in zip(fresh, outcomes, strict=True):
            race.losses[setting] = losses
            count = fewest + int(losses[fewest - 1 :].argmin())
            if pace is not None and losses[count - 1] < race.leader_loss:
                race.leader, race.leader_count, race.pace = setting, count, pace
                race.leader_loss = float(losses[count - 1])
        return np.array([race.losses[s][n - 1] for s, n in zip(settings, counts, strict=True)])

    def _run_folds(
        self, leader_pace: list[float] | None, setting: Setting
    ) -> tuple[np.ndarray, list[float] | None]:
        """The loss at each tree count, and the least summed loss after each fold.

        A dropped candidate has no pace; its loss assumes that it would have kept trailing as it did.
        """
        total, pace = np.zeros(int(self._counts.high)), []
        for index in range(len(self.folds)):
            total = total + self._fold_loss(index, setting)
            pace.append(float(total[int(self._counts.low) - 1 :].min()))
            left = len(self.folds) - len(pace)
            if left and leader_pace:
                allowed = leader_pace[index] * (1 + _RACING_MARGIN * left / len(pace))
                if pace[-1] > allowed > 0:
                    return self._mean_loss(total * leader_pace[-1] / leader_pace[index]), None
        return self._mean_loss(total), pace

    def _mean_loss(self, total: np.ndarray) -> np.ndarray:
        return total / self._rows if self.classes else np.sqrt(total / self._rows)

    def _fold_loss(self, index: int, setting: Setting) -> np.ndarray:
        """The loss summed over one fold's test rows, at each tree count."""
        if (index, setting) in self._fold_losses:
            return self._fold_losses[index, setting]
        params = dict(setting)
        any_depth = (index, tuple(item for item in setting if item[0] != "max_depth"))
        reached, losses = self._unconstrained.get(any_depth, (math.inf, np.empty(0)))
        if params["max_depth"] >= reached:
            return losses

        fold = self.folds[index]
        matrices = vars(self._local)  # per thread: XGBoost builds a matrix's indices on first use
        if (name := f"fold{index}") not in matrices:
            matrices[name] = training_matrix(fold.train_factors, fold.train_target)
        trees = grow(matrices[name], params | {"n_estimators": self._counts.high}, self.classes)
        losses = self._row_losses(trees.staged_margins(fold.test_factors), fold.test_target).sum(0)
        self._fold_losses[index, setting] = losses
        if (reached := trees.depth) < params["max_depth"]:
            self._unconstrained[any_depth] = (reached, losses)
        return losses

    def _row_losses(self, margins: np.ndarray, target: np.ndarray) -> np.ndarray:
        if not self.classes:
            return (margins[:, :, 0] - target[:, None]) ** 2
        true_margin = margins[np.arange(len(target)), :, target.astype(int)]
        return np.logaddexp.reduce(margins, axis=2) - true_margin


@dataclass
class _Race:
    """The state of one search: the losses it has seen, and its best fully scored candidate."""

    losses: dict[Setting, np.ndarray] = field(default_factory=dict)
    leader: Setting = ()
    leader_count: int = 0
    leader_loss: float = math.inf
    pace: list[float] | None = None
