"""Inverse distance weighting: the baseline that kriging is set beside."""

from typing import Any

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from geohazard.spatial.kriging.neighbourhood import nearest, nearest_outside_group
from geohazard.spatial.samples import ON_POINT, Samples, names_or_numbers, numbers, observe, positions

_ALL_POINTS_UP_TO = 2_000
_NEIGHBORS = 32
_PAIRS_AT_ONCE = 100_000


class InverseDistance:
    """Weights all samples, or the nearest 32 of more than 2,000, by a power of their distance."""

    def __init__(self, samples: Samples, power: float = 2.0) -> None:
        self.samples, self.power = samples, power
        self.tree = cKDTree(samples.xy) if len(samples) > _ALL_POINTS_UP_TO else None

    def at(self, targets: np.ndarray) -> np.ndarray:
        """Estimates, (targets, fields). NaN for a target without a position."""
        xy, values = self.samples.xy, self.samples.values
        estimates = np.full((len(targets), values.shape[1]), np.nan)
        known = np.flatnonzero(np.isfinite(targets).all(axis=1))
        step = _PAIRS_AT_ONCE // (_NEIGHBORS if self.tree else len(xy))
        for start in range(0, len(known), step):
            part = known[start : start + step]
            if self.tree is None:
                estimates[part] = self._weights(cdist(targets[part], xy, "sqeuclidean")) @ values
            else:
                estimates[part] = self._from(targets[part], nearest(self.tree, targets[part], _NEIGHBORS)[1])
        return estimates

    def held_out(self, rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """Estimates (rows, fields) at the given samples, each without its whole group."""
        xy = self.samples.xy
        if self.tree is not None:
            return self._from(xy[rows], nearest_outside_group(self.tree, rows, groups, _NEIGHBORS))
        squared = cdist(xy[rows], xy, "sqeuclidean")
        squared[groups[rows, None] == groups] = np.inf
        return self._weights(squared) @ self.samples.values

    def _from(self, targets: np.ndarray, index: np.ndarray) -> np.ndarray:
        x, y = (self.samples.xy[index, axis] - targets[:, axis, None] for axis in (0, 1))
        return np.einsum("tn,tnf->tf", self._weights(x * x + y * y), self.samples.values[index])

    def _weights(self, squared: np.ndarray) -> np.ndarray:
        np.maximum(squared, ON_POINT**2, out=squared)
        weights = np.divide(squared.min(axis=1, keepdims=True), squared, out=squared)
        weights **= self.power / 2
        weights /= weights.sum(axis=1, keepdims=True)
        return weights


def idw(xy: Any, values: Any, targets: Any, power: float = 2.0) -> np.ndarray:
    """Estimates at the targets. Empty values are skipped, and coincident points averaged."""
    column = numbers(values).reshape(-1, 1)
    samples = observe(xy, column, None, names_or_numbers(None, len(column))).samples
    return InverseDistance(samples, power).at(positions(targets))[:, 0]
