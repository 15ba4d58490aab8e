"""ISOMAP, and the choice of its dimensions and neighbours by reconstruction error.

Tenenbaum, de Silva and Langford, "A Global Geometric Framework for Nonlinear Dimensionality Reduction".
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import minimum_spanning_tree, shortest_path
from scipy.spatial.distance import cdist

from geohazard.learning.arrays import Floats, in_blocks, spaced

SIZES = range(2, 11)
"""The dimensions, and the numbers of neighbours, that are tried."""
MAX_LANDMARKS = 400
_TINY = 1e-12


@dataclass(frozen=True)
class Isomap:
    """An embedding of ``landmarks``; any row is placed by its geodesic distances to them."""

    landmarks: Floats
    neighbors: int
    projection: Floats
    origin: Floats

    @classmethod
    def fit(cls, rows: Floats, dimensions: int, neighbors: int) -> Self:
        landmarks = rows[spaced(len(rows), MAX_LANDMARKS)]
        count = len(landmarks)
        neighbors = min(neighbors, count - 1)
        kernel = -0.5 * _geodesics(landmarks, neighbors) ** 2
        means = kernel.mean(axis=0)
        centred = kernel - means - means[:, None] + means.mean()
        values, vectors = np.linalg.eigh(centred)
        values, vectors = values[::-1][:dimensions], vectors[:, ::-1][:, :dimensions]
        vectors = vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(len(values))])
        real = values > 1e-9 * max(values[0], _TINY)  # the other axes have no extent
        projection = np.ascontiguousarray(vectors * real / np.sqrt(np.where(real, values, 1)))
        return cls(landmarks, neighbors, projection, means @ projection)

    def __call__(self, rows: Floats) -> Floats:
        return in_blocks(self._place, rows, 256)

    @cached_property
    def _between(self) -> Floats:
        return _geodesics(self.landmarks, self.neighbors)

    def _place(self, rows: Floats) -> Floats:
        direct = cdist(rows, self.landmarks)
        geodesic, every = np.full_like(direct, np.inf), np.arange(len(rows))
        for near in _nearest(direct, self.neighbors).T:
            np.minimum(geodesic, self._between[near] + direct[every, near][:, None], out=geodesic)
        return -0.5 * geodesic**2 @ self.projection - self.origin


def reconstruction_error(rows: Floats, embedded: Floats, neighbors: int) -> float:
    """The mean distance from a row to the inverse-distance mean of its neighbours in the embedding."""
    distance = cdist(embedded, embedded)
    np.fill_diagonal(distance, np.inf)
    near = _nearest(distance, min(neighbors, len(rows) - 1))
    weights = 1 / (np.take_along_axis(distance, near, axis=1) + _TINY)
    rebuilt = (weights[:, :, None] * rows[near]).sum(axis=1) / weights.sum(axis=1, keepdims=True)
    return float(np.linalg.norm(rows - rebuilt, axis=1).mean())


def reconstruction_table(
    rows: Floats, dimensions: int | None = None, neighbors: int | None = None
) -> pd.DataFrame:
    """The error for each number of neighbours (index) and of dimensions (columns), or just those given."""
    rows = rows[spaced(len(rows), MAX_LANDMARKS)]
    sizes = [dimensions] if dimensions else sorted({min(size, rows.shape[1]) for size in SIZES})
    errors = {}
    for count in [neighbors] if neighbors else sorted({min(size, len(rows) - 1) for size in SIZES}):
        embedded = Isomap.fit(rows, max(sizes), count)(rows)  # fewer dimensions are its first columns
        errors[count] = [reconstruction_error(rows, embedded[:, :size], count) for size in sizes]
    return pd.DataFrame.from_dict(errors, "index", columns=sizes).rename_axis("neighbors")


def best_size(table: pd.DataFrame) -> tuple[int, int]:
    """The dimensions and neighbours of least error in a ``reconstruction_table``."""
    row, column = np.unravel_index(table.to_numpy().argmin(), table.shape)
    return int(table.columns[column]), int(table.index[row])


def _nearest(distance: Floats, count: int) -> np.ndarray:
    return np.argpartition(distance, count - 1, axis=1)[:, :count]


def _geodesics(points: Floats, neighbors: int) -> Floats:
    """Shortest paths through the neighbour graph. The shortest possible links join its separate parts."""
    distance = cdist(points, points) + 1e-7  # to SciPy, a length below 1e-8 is no edge
    np.fill_diagonal(distance, np.inf)
    linked = np.zeros(distance.shape, bool)
    np.put_along_axis(linked, _nearest(distance, neighbors), True, axis=1)
    # With the existing links nearly free, a spanning tree adds an edge only between separate parts.
    linked |= minimum_spanning_tree(np.where(linked | linked.T, 5e-8, distance)).toarray() > 0
    return shortest_path(np.where(linked, distance, 0), method="D", directed=False)
