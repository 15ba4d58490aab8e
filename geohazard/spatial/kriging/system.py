"""What every kriging solver starts from: the samples in the variogram's own space."""

from abc import ABC, abstractmethod

import numpy as np
from scipy.spatial import cKDTree

from geohazard.spatial.grid import Grid
from geohazard.spatial.kriging.effects import Effects
from geohazard.spatial.samples import Samples, trend_axes, twin_distance
from geohazard.spatial.variogram.model import Variogram, correlate

STABILISER = 1e-8
"""Added to the diagonal, as a share of the sill, where a system is too near singular to solve."""

Estimates = tuple[np.ndarray, np.ndarray]
"""Means, with a first axis for the field, and the variance that the fields share."""


class Solver(ABC):
    """Kriges one or several fields that share positions and a variogram. It can be pickled.

    Inside, lengths are in ranges, covariances are shares of the sill, and values are centred.
    """

    def __init__(
        self, samples: Samples, variogram: Variogram, trend: bool, effects: Effects | None = None
    ) -> None:
        self.samples, self.variogram, self.trend, self.effects = samples, variogram, trend, effects
        self.origin = samples.xy.mean(axis=0)
        self.points = self.place(samples.xy)
        expected, self.loadings = self.effects_at(samples.xy)
        self.level = np.median(samples.values - expected[:, None], axis=0)
        self.values = samples.values - expected[:, None] - self.level
        # A constant field has no sill, and any weights that sum to one will do for it.
        sill = variogram.sill or 1.0
        self.structure = variogram.psill / sill
        self.tree = cKDTree(self.points)
        self.error = np.maximum(samples.error_variance / sill, self._twin_error() / sill)
        self.slopes = trend_axes(self.points) if trend else np.empty((2, 0))

    @abstractmethod
    def at(self, xy: np.ndarray) -> Estimates:
        """At any positions."""

    def on(self, tile: Grid, inside: np.ndarray) -> Estimates:
        """At the centres of a tile's cells. NaN where ``inside`` is false."""
        mean, variance = self.blank(tile)
        mean[:, inside], variance[inside] = self.at(tile.centres(*np.nonzero(inside)))
        return mean, variance

    def effects_at(self, xy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The expected effects, and loadings whose products are covariances as shares of the sill."""
        if self.effects is None:
            return np.zeros(len(xy)), np.zeros((len(xy), 0))
        expected, loadings = self.effects.at(xy)
        return expected, loadings / self.variogram.sill**0.5

    def place(self, xy: np.ndarray) -> np.ndarray:
        return (xy - self.origin) @ self.variogram.axes

    def drift(self, points: np.ndarray) -> np.ndarray:
        """The terms of the mean, along a last axis: a constant, and the slopes of a trend."""
        return np.concatenate([np.ones((*points.shape[:-1], 1)), points @ self.slopes], axis=-1)

    def correlate(self, squared: np.ndarray) -> np.ndarray:
        return correlate(squared, self.variogram.model, self.variogram.smoothness)

    def blank(self, tile: Grid) -> Estimates:
        return tile.full(np.nan, bands=self.values.shape[1]), tile.full(np.nan)

    def in_units(self, mean: np.ndarray, variance: np.ndarray) -> Estimates:
        """From centred means and shares of the sill. It overwrites both."""
        mean += self.level.reshape(-1, *[1] * variance.ndim)
        np.maximum(variance, 0, out=variance)
        variance *= self.variogram.sill
        return mean, variance

    def _twin_error(self) -> np.ndarray:
        """The disagreement of twins, where a smooth model would read it as a slope and overshoot."""
        if not self.variogram.smooth or len(self.points) < 3:
            return np.zeros(len(self.points))
        distance, nearest = (found[:, 1] for found in self.tree.query(self.points, k=2))
        semivariance = 1 - self.structure * self.correlate(distance**2)
        # A smooth model's steepest fall is about 1.5 per range, which bounds the pull of a close pair.
        overshoots = 1.5 * distance * self.structure > semivariance
        xy = self.samples.xy
        if self.effects is not None:
            overshoots &= ((self.loadings - self.loadings[nearest]) ** 2).sum(axis=1) < 1
        twins = np.hypot(*(xy - xy[nearest]).T) < twin_distance(xy)
        return (twins & overshoots) * ((self.values - self.values[nearest]) ** 2).mean(axis=1) / 2


class InvertedSystem(Solver):
    """With c the covariances to the samples and f the drift terms at a target,

    mean = c·weights + f·coefficients, and variance / sill = 1 - (c·A·c + 2 c·B·f + f·C·f),

    where A, B and C, the blocks of the inverse kriging matrix, are ``precision``, ``cross`` and ``corner``.
    """

    precision: np.ndarray
    cross: np.ndarray
    corner: np.ndarray
    weights: np.ndarray
    coefficients: np.ndarray

    def patch_terms(
        self, effects: Effects, terms: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """With p these terms of the effects' patches at a target, its covariances gain K·p.

        So the mean gains p·sizes, and the variance p·(doubt·p + k), where k is -2 K kriged as if its columns
        were fields. The result is the weights and the coefficients of k, then ``sizes`` and ``doubt``.
        """
        loadings = effects.loadings[terms] / self.variogram.sill**0.5
        felt = loadings.any(axis=0)
        loadings = loadings[:, felt]
        to_samples = self.loadings[:, felt] @ loadings.T
        weights = self.precision @ to_samples
        sizes = to_samples.T @ self.weights + effects.mean[terms, None]
        return (
            -2 * weights,
            -2 * self.cross.T @ to_samples,
            sizes,
            loadings @ loadings.T - to_samples.T @ weights,
        )
