"""Functions of position that are zero outside a box: fault blocks, slips along faults, and wild holes."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Protocol

import numpy as np

from geohazard.spatial.grid import Grid

_REMEMBERED_UP_TO = 300


class Patch(Protocol):
    """One or several terms, which share ``bounds``: west, south, east, north."""

    @property
    def bounds(self) -> np.ndarray: ...

    def __len__(self) -> int: ...

    def __call__(self, x: np.ndarray, y: np.ndarray) -> list[np.ndarray]:
        """Each term, at eastings and northings that broadcast together."""


class Patches:
    """Evaluates only the terms that reach the positions asked for, and says which those are."""

    def __init__(self, patches: Sequence[Patch]) -> None:
        self.patches = list(patches)
        self.bounds = np.array([patch.bounds for patch in patches]).reshape(-1, 4)
        self.first_terms = np.cumsum([0, *map(len, patches)])

    def at(self, xy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The terms' numbers, and their values: (terms, positions). Neither may be changed."""
        return _remembered(self, xy.tobytes()) if len(xy) <= _REMEMBERED_UP_TO else self._at(xy)

    def on(self, tile: Grid) -> list[tuple[int, tuple[int, int], np.ndarray]]:
        """Each term's number, a row and a column, and the term's values over the cells from there on."""
        x, y = tile.x, tile.y
        found = []
        for first, patch, (west, south, east, north) in self._reaching(x, y):
            top, bottom = np.searchsorted(-y, (-north, -south)).tolist()
            left, right = np.searchsorted(x, (west, east)).tolist()
            if top < bottom and left < right:
                parts = enumerate(patch(x[None, left:right], y[top:bottom, None]), first)
                found += [(term, (top, left), part) for term, part in parts if part.any()]
        return found

    def _at(self, xy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        x, y = np.ascontiguousarray(xy.T)
        terms, values = [], []
        for first, patch, (west, south, east, north) in self._reaching(x, y):
            if (rows := (x >= west) & (x <= east) & (y >= south) & (y <= north)).any():
                values.append(np.zeros((len(patch), len(x))))
                values[-1][:, rows] = patch(x[rows], y[rows])
                terms += range(first, first + len(patch))
        return np.array(terms, np.intp), np.vstack([np.empty((0, len(x))), *values])

    def _reaching(self, x: np.ndarray, y: np.ndarray) -> Iterator[tuple[int, Patch, np.ndarray]]:
        if len(x):
            west, south, east, north = self.bounds.T
            for number in np.flatnonzero(
                (west <= x.max()) & (east >= x.min()) & (south <= y.max()) & (north >= y.min())
            ):
                yield self.first_terms[number], self.patches[number], self.bounds[number]


@lru_cache(maxsize=8)
def _remembered(patches: Patches, packed: bytes) -> tuple[np.ndarray, np.ndarray]:
    """A fit asks for the same holes many times."""
    return patches._at(np.frombuffer(packed).reshape(-1, 2))
