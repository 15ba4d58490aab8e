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


class OnTile:
    """The terms that reach a tile, each with its values in a window: top, left, bottom, right."""

    def __init__(self, found: list[tuple[int, tuple[int, int, int, int], np.ndarray]]) -> None:
        self.terms = np.array([term for term, _window, _values in found], np.intp)
        self._windows = np.array([window for _term, window, _values in found], np.intp).reshape(-1, 4)
        self._values = [values for _term, _window, values in found]

    def __len__(self) -> int:
        return len(self.terms)

    def within(self, top: int, left: int, height: int, width: int) -> tuple[np.ndarray, np.ndarray]:
        """Which of ``terms`` reach these cells, and their values there: (terms, cells)."""
        start = np.maximum(self._windows[:, :2], (top, left))
        stop = np.minimum(self._windows[:, 2:], (top + height, left + width))
        felt = np.flatnonzero((start < stop).all(axis=1))
        shared = np.hstack([start, stop])[felt]
        sources, targets = shared - self._windows[felt][:, [0, 1, 0, 1]], shared - (top, left, top, left)
        values = np.zeros((len(felt), height, width))
        for layer, term, source, target in zip(values, felt, sources.tolist(), targets.tolist(), strict=True):
            layer[_slices(*target)] = self._values[term][_slices(*source)]
        return felt, values.reshape(-1, height * width)


def _slices(top: int, left: int, bottom: int, right: int) -> tuple[slice, slice]:
    return slice(top, bottom), slice(left, right)


class Patches:
    """Evaluates only the terms that reach the positions asked for, and says which those are."""

    def __init__(self, patches: Sequence[Patch]) -> None:
        self.patches = list(patches)
        self.bounds = np.array([patch.bounds for patch in patches]).reshape(-1, 4)
        self.first_terms = np.cumsum([0, *map(len, patches)])

    def at(self, xy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The terms' numbers, and their values: (terms, positions). Neither may be changed."""
        return _remembered(self, xy.tobytes()) if len(xy) <= _REMEMBERED_UP_TO else self._at(xy)

    def on(self, tile: Grid) -> "OnTile":
        x, y = tile.x, tile.y
        found = []
        for first, patch, (west, south, east, north) in self._reaching(x, y):
            top, bottom = np.searchsorted(-y, (-north, -south)).tolist()
            left, right = np.searchsorted(x, (west, east)).tolist()
            if top < bottom and left < right:
                parts = enumerate(patch(x[None, left:right], y[top:bottom, None]), first)
                found += [(term, (top, left, bottom, right), part) for term, part in parts if part.any()]
        return OnTile(found)

    def _at(self, xy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        x, y = np.ascontiguousarray(xy.T)
        terms: list[int] = []
        values = []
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
