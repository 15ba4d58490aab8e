"""Small array helpers that the learners share."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


def patterns(rows: Floats) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each pattern of missing values, masks of the rows that have it and of their filled columns."""
    filled = ~np.isnan(rows)
    for columns in filled[:1] if filled.all() else np.unique(filled, axis=0):
        yield (filled == columns).all(axis=1), columns


def in_blocks(function: Callable[[Floats], Floats], rows: Floats, size: int = 1024) -> Floats:
    """``function(rows)``, a block at a time, so that its temporary arrays stay small."""
    return np.concatenate([function(rows[at : at + size]) for at in range(0, max(len(rows), 1), size)])


def spaced(count: int, most: int) -> np.ndarray:
    """Up to ``most`` evenly spaced indices below ``count``."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def safe_std(matrix: Floats) -> Floats:
    """Each column's standard deviation, or 1 for a column that is constant up to rounding."""
    std = matrix.std(axis=0)
    return np.where(std > 1e-12 * np.abs(matrix).max(axis=0), std, 1.0)
