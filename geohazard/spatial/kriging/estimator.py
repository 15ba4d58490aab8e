"""Kriging of one field: fit, predict, grid and validate."""

import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from typing import Any, Self

import numpy as np

from geohazard.errors import DataWarning, InputError
from geohazard.spatial import transforms
from geohazard.spatial.grid import Grid
from geohazard.spatial.kriging.held_out import hold_out
from geohazard.spatial.kriging.method import Method
from geohazard.spatial.kriging.tiles import Window, map_tiles, solve_at, solve_grid
from geohazard.spatial.samples import Observations, Samples, names_or_numbers, numbers, observe
from geohazard.spatial.surface import Surface
from geohazard.spatial.validation import SurfaceValidation
from geohazard.spatial.variogram.model import Variogram
from geohazard.terms.progress import Progress, silent
from geohazard.terms.text import _, listing


class Kriging:
    """Ordinary or universal kriging.

    variogram: whatever it leaves out is fitted; None fits everything.
    neighbors: how many of the nearest points each estimate uses. None is all of up to 2,000 points, else 32.
    trend: "linear", "none", or "auto", which takes a trend where the fit supports one.
    transform: None, "log" or "logit". The variogram and the errors are on that scale.
    engine: "native", or "pykrige", the slower reference.

    Fitting sets ``variogram_``, ``trend_``, ``neighbors_`` (None is global), ``skipped_`` and ``merged_``.
    """

    def __init__(
        self,
        variogram: Variogram | None = None,
        *,
        neighbors: int | None = None,
        trend: str | None = "auto",
        transform: str | None = None,
        engine: str = "native",
    ) -> None:
        self.variogram = variogram
        self.neighbors = neighbors
        self.trend = trend
        self.transform = transform
        self.engine = engine

    def fit(self, xy: Any, values: Any, error: Any = None, names: Any = None) -> Self:
        """``error`` is each measurement's standard deviation; ``names`` are used in messages."""
        values = numbers(values).reshape(-1)
        names = names_or_numbers(names, len(values))
        self.data_: Observations = observe(xy, self._transformed(values, names)[:, None], error, names)
        self.data_.warn()
        self.skipped_, self.merged_ = self.data_.skipped, self.data_.merged
        samples = self.data_.samples
        self._method = Method.checked(len(samples), self.variogram, self.neighbors, self.trend, self.engine)
        self._fitted = self._method.fitted(samples)
        self.variogram_, self.neighbors_ = self._fitted.variogram, self._fitted.neighbors
        self.trend_ = "linear" if self._fitted.trend else "none"
        self._solver = self._fitted.solver(samples)
        return self

    def predict(self, xy: Any) -> tuple[np.ndarray, np.ndarray]:
        """The estimate and the standard deviation of a new measurement, in the field's units."""
        return transforms.moments(*self.predict_gaussian(xy), self.transform)

    def predict_gaussian(self, xy: Any) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the standard deviation on the transformed scale."""
        mean, std = solve_at(self._solver, xy)
        return mean[0], std

    def exceedance(self, xy: Any, threshold: float) -> np.ndarray:
        """The chance of a value above the threshold, which is in the field's units."""
        return transforms.exceedance(*self.predict_gaussian(xy), threshold, self.transform)

    def grid(
        self,
        grid: Grid,
        boundary: Any = None,
        progress: Progress = silent,
        *,
        executor: Executor | None = None,
    ) -> Surface:
        """Estimate every cell that touches the boundary, a shapely geometry, or all cells without one."""
        mean, std = solve_grid(self._solver, grid, boundary, progress, executor)
        return Surface(grid, mean[0], std, self.transform)

    def tiles(
        self,
        grid: Grid,
        boundary: Any = None,
        progress: Progress = silent,
        *,
        executor: Executor | None = None,
    ) -> Iterator[tuple[Window, Surface]]:
        """The same as ((rows, columns), surface) pieces, for a grid too large to hold."""
        return map_tiles(self.tile, grid, boundary, progress, executor)

    def tile(self, tile: Grid, inside: np.ndarray) -> Surface:
        """One piece of a grid, on the calling thread. NaN where ``inside`` is false."""
        mean, variance = self._solver.on(tile, inside)
        return Surface(tile, mean[0], np.sqrt(variance, out=variance), self.transform)

    def validate(
        self, score: Any = None, groups: Any = None, progress: Progress = silent
    ) -> SurfaceValidation:
        """Predict each row without itself, its twins and its group, refitting the variogram on small sets.

        ``score`` marks the rows that count as measured; the others only help to predict.
        """
        held = hold_out(self.data_, self._method, self._fitted, score, groups, progress)
        return SurfaceValidation.of(held, self.transform)

    def _transformed(self, values: np.ndarray, names: np.ndarray) -> np.ndarray:
        if len(names) != len(values):
            return values  # refused with the other lengths
        if (outside := transforms.outside_domain(values, self.transform)).any():
            raise InputError(
                _(
                    "The log transform takes no negative values, and logit only 0 to 1. Correct these "
                    "points, or choose another transform: {names}."
                ).format(names=listing(names[outside]))
            )
        moved = transforms.off_the_ends(values, self.transform)
        if (changed := (moved != values) & ~np.isnan(values)).any():
            message = _(
                "The {transform} transform cannot take {old}, so {new} stands in at: {names}."
            ).format(
                transform=self.transform,
                old=listing(f"{value:g}" for value in np.unique(values[changed])),
                new=listing(f"{value:.6g}" for value in np.unique(moved[changed])),
                names=listing(names[changed]),
            )
            warnings.warn(message, DataWarning, stacklevel=3)
        return transforms.forward_threshold(moved, self.transform)


def grid_together(
    krigings: Sequence[Kriging],
    grid: Grid,
    boundary: Any = None,
    progress: Progress = silent,
    *,
    executor: Executor | None = None,
) -> list[Surface]:
    """A surface for each fitted kriging. Fields that share points, errors and variogram share a solve."""
    batches: dict[tuple[Any, ...], list[int]] = {}
    for number, kriging in enumerate(krigings):
        key = (kriging._fitted, kriging.data_.samples.xy.tobytes(), kriging._solver.error.tobytes())
        batches.setdefault(key, []).append(number)
    surfaces = {}
    for members in batches.values():
        first = krigings[members[0]]
        values = np.hstack([krigings[number].data_.samples.values for number in members])
        error_variance = first._solver.error * first.variogram_.sill
        solver = first._fitted.solver(Samples(first.data_.samples.xy, values, error_variance))
        means, std = solve_grid(solver, grid, boundary, progress, executor)
        for number, mean in zip(members, means, strict=True):
            surfaces[number] = Surface(grid, mean, std, krigings[number].transform)
    return [surfaces[number] for number in range(len(krigings))]
