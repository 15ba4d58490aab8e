"""Arrays over a grid that is too large for memory: kept in a temporary file, and computed on by the strip."""

import math
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

Window = tuple[slice, slice]
CELLS_IN_MEMORY = 2_000_000
_CELLS_IN_A_STRIP = 500_000


class LazyArray:
    """Stands for an array of shape (..., rows, columns). Indexing it by cells gives a real array."""

    __slots__ = ("__weakref__", "dtype", "read", "shape")

    def __init__(self, cells: tuple[int, ...], read: Callable[[tuple[Any, ...]], np.ndarray]) -> None:
        corner = read((slice(1), slice(1)))
        self.read, self.shape, self.dtype = read, (*corner.shape[:-2], *cells), corner.dtype

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, key: Any) -> Any:
        bands = len(self.shape) - 2
        if not isinstance(key, tuple):
            return cellwise(lambda values: values[key], self) if bands else self.read((key, slice(None)))
        return self.read(key[-2:])[key[:-2]]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        whole = np.empty(self.shape, dtype or self.dtype)
        for window in strips(self.shape):
            whole[(..., *window)] = self.read(window)
        return whole


def strips(shape: tuple[int, ...]) -> Iterator[Window]:
    """Whole rows of cells, as many at a time as memory takes lightly."""
    rows, columns = shape[-2:]
    step = max(_CELLS_IN_A_STRIP // columns, 1)
    return ((slice(top, min(top + step, rows)), slice(0, columns)) for top in range(0, rows, step))


def thinned(array: Any) -> np.ndarray:
    """The array itself or, of one too large for memory, an even sample of its cells."""
    step = slice(None, None, math.ceil(math.sqrt(math.prod(array.shape[-2:]) / CELLS_IN_MEMORY)))
    return array[..., step, step]


def cellwise(formula: Callable[..., np.ndarray], *arrays: Any) -> Any:
    """``formula(*arrays)``, for a formula that takes each cell alone. It is lazy if any of the arrays is."""
    if not any(isinstance(array, LazyArray) for array in arrays):
        return formula(*arrays)
    return LazyArray(arrays[0].shape[-2:], lambda cells: formula(*(each[(..., *cells)] for each in arrays)))


def cells_above(bands: Any, limit: float) -> np.ndarray:
    """A mask, in memory, of the cells whose first band is above the limit."""
    return np.asarray(cellwise(lambda each: each[0] > limit, bands))


def gather(shape: tuple[int, int], tiles: Iterable[tuple[Window, dict[str, np.ndarray]]]) -> dict[str, Any]:
    """Whole arrays from tiles of them, by name. Cells of no tile are NaN, or false in a mask."""
    stores: dict[str, Any] = {}
    for window, arrays in tiles:
        for name, tile in arrays.items():
            if name not in stores:
                stores[name] = _blank((*tile.shape[:-2], *shape), tile.dtype)
            stores[name]()[(..., *window)] = tile
    return {name: _readable(store) for name, store in stores.items()}


def _blank(shape: tuple[int, ...], dtype: np.dtype) -> Callable[[], np.ndarray]:
    """Gives the array at each call. A file is mapped anew each time, so that its pages leave memory."""
    if dtype.kind != "f" or math.prod(shape[-2:]) <= CELLS_IN_MEMORY:
        array = np.full(shape, np.nan if dtype.kind == "f" else 0, dtype)
        return lambda: array
    file = tempfile.TemporaryFile()  # noqa: SIM115  (it lives as long as the array)
    for _row in range(math.prod(shape[:-1])):
        file.write(np.full(shape[-1], np.nan, dtype).tobytes())
    file.flush()

    def mapped() -> np.ndarray:
        return np.memmap(file, dtype, "r+", shape=shape)

    weakref.finalize(mapped, file.close)
    return mapped


def _readable(store: Callable[[], np.ndarray]) -> Any:
    if not isinstance(array := store(), np.memmap):
        return array
    return LazyArray(array.shape[-2:], lambda cells: np.array(store()[(..., *cells)]))
