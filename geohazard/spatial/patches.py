"""Functions of position that are zero outside a box: fault blocks, slips along faults, and wild holes."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from geohazard.spatial.grid import Grid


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

    def __len__(self) -> int:
        return int(self.first_terms[-1])

    def at(self, xy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The terms' numbers, and their values: (terms, positions)."""
        x, y = np.ascontiguousarray(xy.T)
        found = []
        for first, patch, (west, south, east, north) in self._reaching(x, y):
            if len(rows := np.flatnonzero((x >= west) & (x <= east) & (y >= south) & (y <= north))):
                found += [(term, (rows,), part) for term, part in enumerate(patch(x[rows], y[rows]), first)]
        return _gathered(found, x.shape)

    def on(self, tile: Grid) -> tuple[np.ndarray, np.ndarray]:
        """The same at the centres of a tile's cells: (terms, rows, columns)."""
        x, y = tile.x, tile.y
        found = []
        for first, patch, (west, south, east, north) in self._reaching(x, y):
            rows, columns = (
                slice(*np.searchsorted(-y, (-north, -south))),
                slice(*np.searchsorted(x, (west, east))),
            )
            if len(y[rows]) and len(x[columns]):
                parts = patch(x[None, columns], y[rows, None])
                found += [(term, (rows, columns), part) for term, part in enumerate(parts, first)]
        return _gathered(found, tile.shape)

    def _reaching(self, x: np.ndarray, y: np.ndarray) -> Iterator[tuple[int, Patch, np.ndarray]]:
        if len(x):
            west, south, east, north = self.bounds.T
            for number in np.flatnonzero(
                (west <= x.max()) & (east >= x.min()) & (south <= y.max()) & (north >= y.min())
            ):
                yield self.first_terms[number], self.patches[number], self.bounds[number]


def _gathered(found: list, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    found = [entry for entry in found if entry[2].any()]
    values = np.zeros((len(found), *shape))
    for layer, (_term, where, part) in zip(values, found, strict=True):
        layer[where] = part
    return np.array([term for term, _where, _part in found], np.intp), values
