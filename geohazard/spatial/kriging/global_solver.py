"""Kriging from all samples at once: one inverse, shared by every target."""

from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any
from uuid import uuid4

import numpy as np
from scipy.linalg import blas, lapack
from scipy.spatial.distance import cdist

from geohazard.spatial.grid import Grid
from geohazard.spatial.kriging.effects import Effects
from geohazard.spatial.kriging.far_field import FarField
from geohazard.spatial.kriging.quadratic import QuadraticForm
from geohazard.spatial.kriging.system import STABILISER, Estimates, InvertedSystem
from geohazard.spatial.samples import ON_POINT, Samples
from geohazard.spatial.variogram.model import Variogram
from geohazard.terms.threads import one_blas_thread

_PAIRS_AT_ONCE = 500_000
_THREADS_PAY_FROM = 3_000
_BAND = 64


class GlobalSolver(InvertedSystem):
    def __init__(
        self, samples: Samples, variogram: Variogram, trend: bool, effects: Effects | None = None
    ) -> None:
        super().__init__(samples, variogram, trend, effects)
        self._identity = uuid4().int
        # BLAS threads stall on a busy machine, and once woken they spin on a core that the tiles need.
        with one_blas_thread() if len(samples) < _THREADS_PAY_FROM else nullcontext():
            inverse = self._inverse_covariance()
        with one_blas_thread():
            drift = self.drift(self.points)
            solved = inverse @ drift
            self.corner = -np.linalg.inv(drift.T @ solved)
            self.cross = -solved @ self.corner
            self.precision = blas.dgemm(-1.0, self.cross, solved.T, 1.0, inverse.T, overwrite_c=True).T
            self.coefficients = self.cross.T @ self.values
            self.weights = self.precision @ self.values

    def __reduce__(self) -> tuple[Any, ...]:
        """Only the samples travel to a worker, which inverts once for all of its tiles."""
        return _restored, (_Recipe(self._identity, (self.samples, self.variogram, self.trend, self.effects)),)

    def at(self, xy: np.ndarray) -> Estimates:
        targets = self.place(xy)
        mean, variance = np.empty((self.values.shape[1], len(xy))), np.empty(len(xy))
        explained = QuadraticForm(self.precision)
        step = max(_PAIRS_AT_ONCE // len(self.points), 256)
        for start in range(0, len(xy), step):
            part = slice(start, start + step)
            covariance, prior = self._to_samples(targets[part]), 1.0
            expected, loadings = self.effects_at(xy[part])
            if self.effects is not None:
                covariance += self.loadings @ loadings.T
                prior += (loadings**2).sum(axis=1)
            drift = self.drift(targets[part]).T
            mean[:, part] = self.weights.T @ covariance + self.coefficients.T @ drift + expected
            mixed = (2 * self.cross.T @ covariance + self.corner @ drift) * drift
            variance[part] = prior - explained(covariance) - mixed.sum(axis=0)
        distance, nearest = self.tree.query(targets, distance_upper_bound=ON_POINT / self.variogram.range)
        hit = np.isfinite(distance)
        mean[:, hit], variance[hit] = self._on_samples(nearest[hit])
        return self.in_units(mean, variance)

    def on(self, tile: Grid, inside: np.ndarray) -> Estimates:
        mean, variance = FarField(self, tile, inside).evaluate()
        cell = (self.samples.xy - (tile.west, tile.north)) / (tile.cell_size, -tile.cell_size) - 0.5
        whole = np.rint(cell)
        on_centre = (np.abs(cell - whole) * tile.cell_size <= ON_POINT) & (whole >= 0)
        hit = np.flatnonzero((on_centre & (whole < tile.shape[::-1])).all(axis=1))
        columns, rows = whole[hit].astype(int).T
        mean[:, rows, columns], variance[rows, columns] = self._on_samples(hit)
        if not inside.all():
            mean[:, ~inside] = variance[~inside] = np.nan
        return self.in_units(mean, variance)

    def error_covariance(self, xy: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Of the kriging errors at two sets of positions, without the nugget."""

        def terms(at: np.ndarray) -> tuple[np.ndarray, ...]:
            targets, loadings = self.place(at), self.effects_at(at)[1]
            return (
                targets,
                loadings,
                self._to_samples(targets) + self.loadings @ loadings.T,
                self.drift(targets).T,
            )

        targets, loadings, covariance, drift = first = terms(xy)
        other_targets, other_loadings, other_covariance, other_drift = (
            first if others is xy else terms(others)
        )
        shared = self.structure * self.correlate(cdist(targets, other_targets, "sqeuclidean"))
        shared += loadings @ other_loadings.T
        shared -= (self.precision @ covariance + self.cross @ drift).T @ other_covariance
        shared -= (self.cross.T @ covariance + self.corner @ drift).T @ other_drift
        return shared * self.variogram.sill

    def held_out(self, rows: np.ndarray, groups: np.ndarray) -> Estimates:
        """At the given samples, each without its whole group. The variance excludes the sample's error.

        The closed form is Dubrule's, "Cross validation of kriging in a unique neighborhood".
        """
        variance = 1 / np.maximum(self.precision.diagonal(), 1e-12)
        residual = self.weights * variance[:, None]
        for group in np.intersect1d(groups[rows], np.flatnonzero(np.bincount(groups) > 1)):
            members = np.flatnonzero(groups == group)
            covariance = np.linalg.pinv(self.precision[np.ix_(members, members)], hermitian=True)
            residual[members], variance[members] = covariance @ self.weights[members], covariance.diagonal()
        return self.in_units(
            (self.samples.values - self.level - residual)[rows].T, (variance - self.error)[rows]
        )

    def _to_samples(self, targets: np.ndarray) -> np.ndarray:
        covariance = self.correlate(cdist(self.points, targets, "sqeuclidean"))
        covariance *= self.structure
        return covariance

    def _on_samples(self, rows: np.ndarray) -> Estimates:
        """The nugget belongs to the position, so only a sample's own error is filtered out."""
        error = self.error[rows]
        mean = (self.samples.values[rows] - self.level).T - error * self.weights[rows].T
        return mean, error - error**2 * self.precision[rows, rows]

    def _inverse_covariance(self) -> np.ndarray:
        """Only one triangle is filled, a band at a time, and the matrix is never copied."""
        points, count, loadings = self.points, len(self.points), self.loadings
        matrix = np.empty((count, count))
        for stabiliser in (0.0, STABILISER):
            for start in range(0, count, _BAND):
                squared = cdist(points[start : start + _BAND], points[start:], "sqeuclidean")
                matrix[start : start + _BAND, start:] = self.structure * self.correlate(squared)
                if self.effects is not None:
                    matrix[start : start + _BAND, start:] += (
                        loadings[start : start + _BAND] @ loadings[start:].T
                    )
            np.fill_diagonal(matrix, 1 + self.error + stabiliser + (loadings**2).sum(axis=1))
            if not lapack.dpotrf(matrix.T, lower=True, clean=False, overwrite_a=True)[1]:
                lapack.dpotri(matrix.T, lower=True, overwrite_c=True)
                if matrix.diagonal().max() < 1 / STABILISER:
                    break
        for start in range(0, count, _BAND):
            band, end = slice(start, start + _BAND), start + _BAND
            matrix[end:, band] = matrix[band, end:].T
            matrix[band, band] = np.triu(matrix[band, band]) + np.triu(matrix[band, band], 1).T
        return matrix


@dataclass(frozen=True)
class _Recipe:
    identity: int
    arguments: tuple[Any, ...] = field(compare=False)


@lru_cache(maxsize=2)
def _restored(recipe: _Recipe) -> GlobalSolver:
    return GlobalSolver(*recipe.arguments)
