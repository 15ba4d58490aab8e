"""Running a solver over a grid, tile by tile, on threads or on any executor."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any, TypeVar

import numpy as np

from geohazard.errors import InputError
from geohazard.spatial.grid import Grid
from geohazard.spatial.kriging.system import Solver
from geohazard.spatial.samples import positions
from geohazard.terms.progress import Progress
from geohazard.terms.text import _
from geohazard.terms.threads import cores, one_blas_thread

Window = tuple[slice, slice]
T = TypeVar("T")

_MOST_THREADS = 16
_AHEAD_ON_ANY_EXECUTOR = 32


def solve_at(solver: Solver, xy: Any) -> tuple[np.ndarray, np.ndarray]:
    """Means by field, and the standard deviation. NaN for a target without a position."""
    xy = positions(np.atleast_2d(xy))
    known = np.isfinite(xy).all(axis=1)
    mean, variance = np.full((solver.values.shape[1], len(xy)), np.nan), np.full(len(xy), np.nan)
    mean[:, known], variance[known] = solver.at(xy[known])
    return mean, np.sqrt(variance)


def solve_grid(
    solver: Solver, grid: Grid, boundary: Any, progress: Progress, executor: Executor | None
) -> tuple[np.ndarray, np.ndarray]:
    """Means by field, and the standard deviation. NaN outside the boundary."""
    mean, std = solver.blank(grid)
    for (rows, columns), (means, variance) in map_tiles(solver.on, grid, boundary, progress, executor):
        mean[:, rows, columns] = means
        np.sqrt(variance, out=std[rows, columns])
    return mean, std


def map_tiles(
    work: Callable[[Grid, np.ndarray], T],
    grid: Grid,
    boundary: Any,
    progress: Progress,
    executor: Executor | None,
) -> Iterator[tuple[Window, T]]:
    """Yield ``work(tile, inside)`` for each tile that touches the boundary, in order.

    Only a few tiles are in hand at a time. When the caller stops, or ``progress`` raises, the rest are
    never started.
    """
    position = {(rows.start, columns.start): done for done, (rows, columns) in enumerate(grid.windows())}
    stage, total = _("Kriging"), len(position)
    running: deque[tuple[Window, Future[T]]] = deque()

    def finish_oldest() -> tuple[Window, T]:
        window, future = running.popleft()
        progress(stage, position[window[0].start, window[1].start], total)
        return window, future.result()

    with ExitStack() as stack:
        stack.enter_context(one_blas_thread())
        ahead = _AHEAD_ON_ANY_EXECUTOR
        if executor is None:
            threads = min(cores(), _MOST_THREADS)
            executor, ahead = stack.enter_context(ThreadPoolExecutor(threads)), 2 * threads
        stack.callback(lambda: [future.cancel() for _window, future in running])
        for window, inside in grid.masked_windows(boundary, all_touched=True):
            running.append((window, executor.submit(work, grid.part(window), inside)))
            if len(running) > ahead:
                yield finish_oldest()
        if not running:
            raise InputError(
                _("The boundary lies outside the grid. Check that both use the same coordinates.")
            )
        while running:
            yield finish_oldest()
    progress(stage, total, total)
