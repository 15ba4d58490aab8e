"""Kriging of one field: fit, predict, grid and validate."""

import math
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any, Self

import numpy as np

from geohazard.errors import DataWarning, InputError
from geohazard.spatial import transforms
from geohazard.spatial.faulting.traces import Faults
from geohazard.spatial.grid import Grid
from geohazard.spatial.kriging.base import KrigingEstimator
from geohazard.spatial.kriging.held_out import hold_out
from geohazard.spatial.kriging.method import Method
from geohazard.spatial.kriging.system import Solver
from geohazard.spatial.kriging.tiles import Window, map_tiles, solve_at, solve_grid
from geohazard.spatial.samples import Samples, names_or_numbers, numbers, observe, positions
from geohazard.spatial.simulation.grids import simulate
from geohazard.spatial.surface import Surface
from geohazard.spatial.tails import Tails
from geohazard.spatial.validation import SurfaceValidation
from geohazard.spatial.variogram.model import Variogram
from geohazard.terms.progress import Progress, silent
from geohazard.terms.text import _, listing


class Kriging(KrigingEstimator):
    """Ordinary or universal kriging of one field.

    Parameters
    ----------
    variogram : Variogram, optional
        Whatever it leaves out is fitted. By default everything is.
    neighbors : int, optional
        How many of the nearest points each estimate uses. By default all of up to 2,000 points, else 32.
    trend : {"auto", "linear", "none"}
        "auto" takes a linear trend where the fit supports one.
    transform : {None, "log", "logit"}
        The scale on which the field is kriged. The variogram and the errors are on that scale.
    faults : Faults, GeoDataFrame or list of lines, optional
        Traces across which the field may jump: by a fault's throw where one is given, and otherwise by
        as much as the points show.
    limits : (float, float), optional
        The least and the greatest value that the quantity can take, as (0, 1) for a share. Either may be
        None. Estimates and intervals stay within them.
    engine : {"native", "pykrige"}
        PyKrige is the slower reference.

    Attributes
    ----------
    variogram_ : Variogram
        The variogram in use.
    trend_ : {"linear", "none"}
        The trend in use.
    neighbors_ : int or None
        None where every estimate uses all points.
    tails_ : Tails
        The distribution of the errors: as heavy as the points show, or normal under a given variogram.
    wild_ : dict
        The points left out of the variogram, by name, and how far each lies above what the others suggest.
    skipped_, merged_ : list
        The names of the points without a value or a position, and of those that share a position.

    Examples
    --------
    >>> from geohazard import Kriging, Variogram
    >>> holes = [(0, 0), (1000, 0), (0, 1000), (1000, 1000)]
    >>> kriging = Kriging(Variogram("spherical", range=2000, psill=25, nugget=0))
    >>> estimate, std = kriging.fit(holes, [40, 44, 46, 50]).predict([(500, 500)])
    >>> print(estimate.round(1), std.round(1))
    [45.] [3.4]
    """

    def __init__(
        self,
        variogram: Variogram | None = None,
        *,
        neighbors: int | None = None,
        trend: str | None = "auto",
        transform: str | None = None,
        faults: Any = None,
        limits: tuple[float | None, float | None] | None = None,
        engine: str = "native",
    ) -> None:
        self.variogram = variogram
        self.neighbors = neighbors
        self.trend = trend
        self.transform = transform
        self.faults = faults
        self.limits = limits
        self.engine = engine

    def fit(self, xy: Any, values: Any, error: Any = None, names: Any = None) -> Self:
        """Fit the variogram, and set up the kriging system.

        Parameters
        ----------
        xy : array of shape (n, 2), or GeoDataFrame of points
            Eastings and northings, in metres.
        values : array of shape (n,)
            The measurements. NaN is skipped.
        error : float or array of shape (n,), optional
            Each measurement's standard deviation.
        names : array of shape (n,), optional
            What messages call the points.
        """
        values = numbers(values).reshape(-1)
        names = names_or_numbers(names, len(values))
        data = observe(xy, self._transformed(values, names)[:, None], error, names)
        data.warn()
        limits = self._limits(data.samples.values)
        faults = None if self.faults is None else Faults.of(self.faults)
        if faults and self.transform:
            faults = faults.without_throws()
        method = Method.checked(
            data.samples.xy, self.variogram, self.neighbors, self.trend, self.engine, faults
        )
        self._fit(data, replace(method, heavy_tails=not method.variogram.complete))
        self.wild_ = {
            str(name): excess
            for sample, excess in self._fitted.wild
            for name in names[data.sample_of_row == sample]
        }
        self.skipped_, self.merged_ = data.skipped, data.merged
        self.variogram_, self.neighbors_ = self._fitted.variogram, self._fitted.neighbors
        self.trend_ = "linear" if self._fitted.trend else "none"
        self.tails_ = Tails(self._fitted.freedom, *limits)
        return self

    def predict(self, xy: Any) -> tuple[np.ndarray, np.ndarray]:
        """The estimate and the standard deviation of a new measurement, in the field's units."""
        return transforms.moments(*self.predict_gaussian(xy), self.transform)

    def predict_gaussian(self, xy: Any) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the standard deviation on the transformed scale."""
        mean, std = solve_at(self.solver, xy)
        return self.tails_.clip(mean[0]), std

    def exceedance(self, xy: Any, threshold: float) -> np.ndarray:
        """The chance of a value above the threshold, which is in the field's units."""
        return transforms.exceedance(*self.predict_gaussian(xy), threshold, self.transform, self.tails_)

    def quantile(self, xy: Any, probability: float) -> np.ndarray:
        """The value that is not exceeded with this probability, in the field's units."""
        return transforms.quantile(*self.predict_gaussian(xy), probability, self.transform, self.tails_)

    def grid(
        self,
        grid: Grid,
        boundary: Any = None,
        progress: Progress = silent,
        *,
        executor: Executor | None = None,
    ) -> Surface:
        """Estimate every cell that touches the boundary, a shapely geometry, or all cells without one."""
        mean, std = solve_grid(self.solver, grid, boundary, progress, executor)
        return self._surface(grid, mean[0], std)

    def tiles(
        self,
        grid: Grid,
        boundary: Any = None,
        progress: Progress = silent,
        *,
        executor: Executor | None = None,
    ) -> Iterator[tuple[Window, Surface]]:
        """The same as ((rows, columns), surface) pieces, for a grid too large to hold."""
        self._check_fitted()
        return map_tiles(self.tile, grid, boundary, progress, executor)

    def tile(self, tile: Grid, inside: np.ndarray) -> Surface:
        """One piece of a grid, on the calling thread. NaN where ``inside`` is false."""
        mean, variance = self.solver.on(tile, inside)
        return self._surface(tile, mean[0], np.sqrt(variance, out=variance))

    def validate(
        self, score: Any = None, groups: Any = None, progress: Progress = silent
    ) -> SurfaceValidation:
        """Predict each row without itself, its twins and its group, refitting the variogram on small sets.

        ``score`` marks the rows that count as measured; the others only help to predict.
        """
        self._check_fitted()
        held = hold_out(self.data_, self._method, self._fitted, score, groups, progress)
        return SurfaceValidation.of(held, self.transform)

    def simulate(
        self,
        grid: Grid,
        n: int = 100,
        boundary: Any = None,
        *,
        random_state: int | np.random.Generator | None = None,
        progress: Progress = silent,
    ) -> np.ndarray:
        """Possible grounds that all honour the points, as (n, rows, columns) in the field's units.

        Each cell has its kriged distribution. A ``random_state`` gives the same grounds on any grid.
        """
        self._check_fitted()
        return simulate(self, grid, n, boundary, random_state, progress)

    def effects(self, xy: Any) -> np.ndarray:
        """(positions, effects): faults and wild holes add ``result @ standard normals`` to the field."""
        return self.solver.effects_at(positions(xy))[1] * self.variogram_.sill**0.5

    def solver_for(self, values: np.ndarray) -> Solver:
        """Kriges other values, (samples, fields), with the same weights. Known throws are not added."""
        error_variance, effects = self.solver.error * self.variogram_.sill, self._fitted.effects
        linear = replace(self._fitted, effects=effects and effects.centred())
        return linear.solver(Samples(self.data_.samples.xy, values, error_variance))

    def _surface(self, grid: Grid, mean: np.ndarray, std: np.ndarray) -> Surface:
        return Surface(grid, self.tails_.clip(mean), std, self.transform, self.tails_)

    def _limits(self, values: np.ndarray) -> tuple[float, float]:
        """On the transformed scale. A limit that a measurement breaks is not one of this field."""
        low, high = self.limits or (None, None)
        stated = [-math.inf if low is None else low, math.inf if high is None else high]
        if not stated[0] < stated[1]:
            raise InputError(_("limits: give the least value, then the greatest, as in (0, 1)."))
        low, high = transforms.forward_threshold(stated, self.transform).tolist()
        return low if values.min() >= low else -math.inf, high if values.max() <= high else math.inf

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
        key = (kriging._fitted, kriging.data_.samples.xy.tobytes(), kriging.solver.error.tobytes())
        batches.setdefault(key, []).append(number)
    surfaces = {}
    for members in batches.values():
        first = krigings[members[0]]
        values = np.hstack([krigings[number].data_.samples.values for number in members])
        error_variance = first.solver.error * first.variogram_.sill
        solver = first._fitted.solver(Samples(first.data_.samples.xy, values, error_variance))
        means, std = solve_grid(solver, grid, boundary, progress, executor)
        for number, mean in zip(members, means, strict=True):
            surfaces[number] = krigings[number]._surface(grid, mean, std)
    return [surfaces[number] for number in range(len(krigings))]
