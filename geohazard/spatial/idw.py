"""Inverse distance weighting: the baseline that kriging is set beside."""

from typing import Any

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from geohazard.spatial.neighbourhood import nearest, nearest_outside_group
from geohazard.spatial.samples import ON_POINT, Samples, names_or_numbers, numbers, observe, positions

_ALL_POINTS_UP_TO = 2_000
_NEIGHBORS = 32
_TARGETS_AT_ONCE = 1_000


def idw(xy: Any, values: Any, targets: Any, power: float = 2.0) -> np.ndarray:
    """Estimates at the targets: from all points, or from the nearest 32 of more than 2,000."""
    column = numbers(values).reshape(-1, 1)
    samples = observe(xy, column, None, names_or_numbers(None, len(column))).samples
    targets, tree = positions(targets), cKDTree(samples.xy)
    estimates = np.empty(len(targets))
    for start in range(0, len(targets), _TARGETS_AT_ONCE):
        part = slice(start, start + _TARGETS_AT_ONCE)
        if len(samples) <= _ALL_POINTS_UP_TO:
            distance, around = cdist(targets[part], samples.xy), samples.values[None]
        else:
            distance, index = nearest(tree, targets[part], _NEIGHBORS)
            around = samples.values[index]
        estimates[part] = _weighted(distance, around, power)[:, 0]
    return estimates


def idw_held_out(samples: Samples, rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Estimates (rows, fields) at the given samples, each without its whole group."""
    if len(samples) <= _ALL_POINTS_UP_TO:
        distance = cdist(samples.xy[rows], samples.xy)
        distance[groups[rows, None] == groups] = np.inf
        return _weighted(distance, samples.values[None], 2.0)
    index = nearest_outside_group(cKDTree(samples.xy), rows, groups, _NEIGHBORS)
    distance = np.linalg.norm(samples.xy[index] - samples.xy[rows, None], axis=2)
    return _weighted(distance, samples.values[index], 2.0)


def _weighted(distance: np.ndarray, values: np.ndarray, power: float) -> np.ndarray:
    distance = np.maximum(distance, ON_POINT)
    weights = (distance.min(axis=1, keepdims=True) / distance) ** power
    return (weights[:, None] @ values)[:, 0] / weights.sum(axis=1, keepdims=True)
