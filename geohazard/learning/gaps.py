"""Plausible values for missing factors, from the factors that are there."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtri

from geohazard.learning.arrays import Floats, patterns, safe_std

DRAWS = 32


@dataclass(frozen=True)
class Imputer:
    """A multivariate normal model of the training rows, with shrunk correlations.

    Only factors marked ``informs`` steer the guess at others. Draws stay within the training range.
    """

    mean: Floats
    std: Floats
    correlation: Floats
    low: Floats
    high: Floats
    informs: np.ndarray
    scores: Floats
    """Fixed standard normal draws, so that a row's answer depends on that row alone."""

    @classmethod
    def fit(cls, matrix: Floats, informs: np.ndarray) -> Self:
        rows, count = matrix.shape
        known = ~np.isnan(matrix)
        present = np.maximum(known.sum(axis=0), 1)
        mean = np.nansum(matrix, axis=0) / present
        filled = np.where(known, matrix, mean)
        std = safe_std(filled)
        standard = (filled - mean) / std
        shrinkage = 0.5 * count / (count + rows)
        correlation = (1 - shrinkage) * standard.T @ standard / rows
        np.fill_diagonal(correlation, 1)
        # A Latin hypercube in mirrored pairs gives the mean and spread closely with few draws.
        half = np.tile(ndtri((np.arange(DRAWS // 2) + 0.5) / DRAWS), (count, 1)).T
        rng = np.random.default_rng(0)
        half = rng.permuted(half, axis=0) * rng.choice([-1, 1], half.shape)
        ranges = filled.min(axis=0), filled.max(axis=0)
        return cls(
            mean, std * np.sqrt(rows / present), correlation, *ranges, informs, np.vstack([half, -half])
        )

    def fill(self, matrix: Floats) -> Floats:
        """Each gap at its conditional mean."""
        return self._complete(matrix, np.zeros((1, len(self.mean))))[:, 0]

    def draws(self, matrix: Floats) -> Floats:
        """Completions of each row, shaped (rows, draws, factors)."""
        return self._complete(matrix, self.scores)

    def _complete(self, matrix: Floats, scores: Floats) -> Floats:
        completed = np.repeat(matrix[:, None, :], len(scores), axis=1)
        for rows, filled in patterns(matrix):
            if filled.all():
                continue
            missing, given = ~filled, filled & self.informs
            across = self.correlation[np.ix_(given, missing)]
            gain = np.linalg.solve(self.correlation[np.ix_(given, given)], across)
            root = np.linalg.cholesky(self.correlation[np.ix_(missing, missing)] - across.T @ gain)
            expected = ((matrix[rows] - self.mean) / self.std)[:, given] @ gain
            standard = expected[:, None, :] + scores[:, missing] @ root.T
            values = self.mean[missing] + self.std[missing] * standard
            cells = np.ix_(rows, np.arange(len(scores)), missing)
            completed[cells] = values.clip(self.low[missing], self.high[missing])
        return completed
