"""Indicator kriging: the probability of each of several ordered classes, from classes known at points."""

import math
from concurrent.futures import Executor
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from geohazard.errors import InputError
from geohazard.spatial.faulting.traces import Faults
from geohazard.spatial.grid import Grid
from geohazard.spatial.kriging.base import KrigingEstimator
from geohazard.spatial.kriging.held_out import hold_out
from geohazard.spatial.kriging.method import Method
from geohazard.spatial.kriging.tiles import map_tiles, solve_at
from geohazard.spatial.samples import names_or_numbers, numbers, observe
from geohazard.spatial.validation import verdict
from geohazard.spatial.variogram.model import Variogram
from geohazard.terms.progress import Progress, silent
from geohazard.terms.schemes import Scheme
from geohazard.terms.skill import beats_baseline
from geohazard.terms.text import _, listing

_LEAST_SHRINKAGE = 0.02
_PRIOR_POINTS = 2.0


@dataclass(frozen=True, eq=False)
class ClassSurface:
    """``probabilities`` is (classes, rows, columns), and NaN outside the boundary."""

    grid: Grid
    probabilities: np.ndarray
    std: np.ndarray
    """Of the cumulative indicators. Where it nears the root of the sill, the surface adds little."""


@dataclass(frozen=True)
class ClassValidation:
    """``score`` is the ranked probability score at held-out points: 0 is perfect. None where too few."""

    score: float | None
    baseline_score: float | None
    accuracy: float | None
    baseline_accuracy: float | None
    skilful: bool
    points: int

    @classmethod
    def of(cls, truth: np.ndarray, kriged: np.ndarray, shares: np.ndarray, groups: np.ndarray) -> Self:
        """From held-out probabilities, all (classes, points). Groups are numbered from 0."""
        losses = [((guess - truth).cumsum(axis=0)[:-1] ** 2).mean(axis=0) for guess in (kriged, shares)]
        score, baseline = (float(loss.mean()) for loss in losses)
        hits, guessed = (
            float(np.mean(guess.argmax(axis=0) == truth.argmax(axis=0))) for guess in (kriged, shares)
        )
        skilful = bool(np.ptp(truth, axis=1).any()) and beats_baseline(losses[0], losses[1], groups)
        return cls(score, baseline, hits, guessed, skilful, len(groups))

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        if self.score is None:
            return verdict(False)
        scores = _(
            "At {count} held-out points, the ranked probability score is {score:.3f}; "
            "the class shares give {baseline:.3f}."
        ).format(count=self.points, score=self.score, baseline=self.baseline_score)
        return f"{scores} {verdict(self.skilful)}"


class IndicatorKriging(KrigingEstimator):
    """Kriges the cumulative class probabilities with one variogram, so that all classes share one solve.

    The results are put in order and into 0..1, then pulled toward the class shares: by 2 % on a measured
    point and by more away from the points, so that no class is ever ruled out.
    """

    def __init__(
        self,
        variogram: Variogram | None = None,
        *,
        neighbors: int | None = None,
        faults: Any = None,
        engine: str = "native",
    ) -> None:
        self.variogram = variogram
        self.neighbors = neighbors
        self.faults = faults
        self.engine = engine

    def fit(self, xy: Any, probabilities: Any, error: Any = None, names: Any = None) -> Self:
        """A row of class probabilities per point: one-hot if measured, soft with an ``error`` if predicted.

        ``error`` is a standard deviation on the scale of probability. A row with NaN is skipped.
        """
        probabilities = numbers(probabilities)
        if probabilities.ndim != 2 or probabilities.shape[1] < 2:
            raise InputError(_("Give a row of probabilities for each point, with two classes or more."))
        names = names_or_numbers(names, len(probabilities))
        data = observe(xy, probabilities.cumsum(axis=1)[:, :-1], error, names)
        if (wrong := (probabilities < 0).any(axis=1) | (np.abs(probabilities.sum(axis=1) - 1) > 1e-4)).any():
            raise InputError(
                _("Class probabilities must add up to 1, and do not at: {names}.").format(
                    names=listing(names[wrong])
                )
            )
        data.warn()
        samples = data.samples
        self.shares_ = _shares(samples.values.mean(axis=0), len(samples))
        faults = None if self.faults is None else Faults.of(self.faults).without_throws()
        self._fit(
            data, Method.checked(samples.xy, self.variogram, self.neighbors, "none", self.engine, faults)
        )
        self.variogram_ = self._fitted.variogram
        return self

    def predict(self, xy: Any) -> np.ndarray:
        """Probabilities, (positions, classes)."""
        cumulative, std = solve_at(self.solver, xy)
        return self._probabilities(cumulative, std**2, self.shares_[:, None]).T

    def grid(
        self,
        grid: Grid,
        boundary: Any = None,
        progress: Progress = silent,
        *,
        executor: Executor | None = None,
    ) -> ClassSurface:
        self._check_fitted()
        probabilities, std = grid.full(math.nan, bands=len(self.shares_)), grid.full(math.nan)
        for (rows, columns), part in map_tiles(self.tile, grid, boundary, progress, executor):
            probabilities[:, rows, columns], std[rows, columns] = part.probabilities, part.std
        return ClassSurface(grid, probabilities, std)

    def tile(self, tile: Grid, inside: np.ndarray) -> ClassSurface:
        """One piece of a grid, on the calling thread. NaN where ``inside`` is false."""
        cumulative, variance = self.solver.on(tile, inside)
        probabilities = self._probabilities(cumulative, variance, self.shares_[:, None, None])
        return ClassSurface(tile, probabilities, np.sqrt(variance))

    def validate(self, score: Any = None, groups: Any = None, progress: Progress = silent) -> ClassValidation:
        """As ``Kriging.validate``, against guessing from the class shares of the other scored rows."""
        self._check_fitted()
        held = hold_out(self.data_, self._method, self._fitted, score, groups, progress)
        if not np.isfinite(held.variance).any():
            return ClassValidation(None, None, None, None, False, len(held.rows))
        shares = _shares(held.mean.T, len(held.rows) - 1)
        kriged = self._probabilities(held.kriged.T, held.variance, shares)
        return ClassValidation.of(_differences(held.observed.T), kriged, shares, held.groups)

    def _probabilities(self, cumulative: np.ndarray, variance: np.ndarray, shares: np.ndarray) -> np.ndarray:
        cumulative = np.clip(cumulative, 0, 1)
        rising = np.maximum.accumulate(cumulative, axis=0)
        rising += np.minimum.accumulate(cumulative[::-1], axis=0)[::-1]
        # Kriging that leans on few points is as unsure as a share counted from few points.
        unknown = np.minimum(variance / self.variogram_.sill, 1) if self.variogram_.sill else 1.0
        shrinkage = _LEAST_SHRINKAGE + unknown * _PRIOR_POINTS / (len(self.data_.samples) + 2 * _PRIOR_POINTS)
        return (1 - shrinkage) * _differences(rising / 2) + shrinkage * shares


def one_hot(values: Any, breaks: Any) -> np.ndarray:
    """Class probabilities of measured values. A class includes its upper bound; a missing value gives NaN."""
    scheme = Scheme("", tuple(numbers(breaks).tolist()))
    return np.vstack([np.full(len(scheme), math.nan), np.eye(len(scheme))])[scheme.classify(numbers(values))]


def _differences(cumulative: np.ndarray) -> np.ndarray:
    return np.diff(cumulative, axis=0, prepend=0.0, append=1.0)


def _shares(cumulative: np.ndarray, count: int) -> np.ndarray:
    """With half a point added to each class, so that a class not yet seen is not ruled out."""
    return (_differences(cumulative) * count + 0.5) / (count + 0.5 * (len(cumulative) + 1))
