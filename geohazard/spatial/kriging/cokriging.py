"""Kriging of a field that few holes measured, with the help of covariates that more holes have."""

import copy
import warnings
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any, Self

import numpy as np
from scipy.spatial import cKDTree

from geohazard.errors import DataWarning, GeohazardWarning, InputError
from geohazard.spatial import transforms
from geohazard.spatial.faulting.traces import Faults
from geohazard.spatial.grid import Grid
from geohazard.spatial.kriging.covariates import Covariates
from geohazard.spatial.kriging.estimator import Kriging
from geohazard.spatial.kriging.held_out import hold_out_idw
from geohazard.spatial.kriging.likeness import likeness_gain
from geohazard.spatial.kriging.regression import regress
from geohazard.spatial.kriging.system import STABILISER
from geohazard.spatial.samples import (
    COINCIDENT,
    clusters,
    names_or_numbers,
    numbers,
    observe,
    positions,
    twin_distance,
)
from geohazard.spatial.surface import Surface
from geohazard.spatial.tails import Z_90
from geohazard.spatial.validation import SurfaceValidation
from geohazard.spatial.variogram.fit import QUICK
from geohazard.terms.folds import deal_folds, group_rows, out_of_fold
from geohazard.terms.progress import Progress, silent
from geohazard.terms.text import _, listing
from geohazard.terms.threads import one_blas_thread

Moments = tuple[np.ndarray, np.ndarray]

_SUPPORTED = 0.8
"""The chance that the covariates matter, from which they are used."""
_NEARLY_PARALLEL = 0.25
_LARGEST_NUMBER = 1e100
_FOLDS = 5
_LEND_UP_TO = 100
"""So many held-out holes still help to predict each other. More would be slow, and add little."""


class Cokriging(Kriging):
    """Kriging with covariates: the factors of a log, another metal, or a shallower horizon.

    The field is a guide, which is a regression on the covariates, plus a residual. The guide is kriged from
    every hole that has covariates, and the residual from those that measured the field. Covariates that are
    not shown to matter are left out, and the result is then that of ``Kriging``.

    Parameters
    ----------
    variogram, neighbors, trend, transform, limits, faults, engine
        As for ``Kriging``. A variogram given here is that of the residuals.

    Attributes
    ----------
    slopes_ : array
        The slope on each covariate, on the field's transformed scale. All are 0 if they are not used.
    logged_ : array of bool
        Which slopes are on the covariate's natural logarithm.
    residuals_, guide_ : Kriging or None
        The two fitted parts, or None if the covariates are not used.

    Examples
    --------
    >>> import numpy as np
    >>> from geohazard import Cokriging
    >>> rng = np.random.default_rng(0)
    >>> holes, upper = rng.uniform(0, 4000, (60, 2)), rng.normal(900, 10, 60)
    >>> lower = np.where(np.arange(60) < 12, upper - 40 + rng.normal(0, 0.1, 60), np.nan)
    >>> cokriging = Cokriging().fit(holes, lower, covariates=upper)
    >>> print((upper[-2:] - cokriging.predict(holes[-2:])[0]).round())
    [40. 40.]
    """

    _sum: "_Split | None" = None

    def fit(
        self,
        xy: Any,
        values: Any,
        error: Any = None,
        names: Any = None,
        *,
        covariates: Any = None,
        bounds: Any = None,
    ) -> Self:
        """Fit the regression and the variograms.

        Parameters
        ----------
        xy, values, error, names
            As for ``Kriging.fit``, with a row for every hole. The value is NaN where it was not measured.
        covariates : array of shape (n,) or (n, k)
            Numbers, with NaN for a gap. Include the positions to be estimated, if their covariates are known.
        bounds : array of shape (n, 2), optional
            Between which values each unmeasured hole is said to lie, as by its class; NaN if not. Its
            estimate moves just so far that its 90 % interval meets them.
        """
        xy, values = positions(xy), numbers(values).reshape(-1)
        table = np.empty((len(xy), 0)) if covariates is None else numbers(covariates)
        table = table[:, None] if table.ndim == 1 else table
        error, names = numbers(0.0 if error is None else error), names_or_numbers(names, len(xy))
        error = np.full(len(xy), error) if error.ndim == 0 else error
        if table.ndim != 2 or {len(table), len(values), len(error), len(names)} != {len(xy)}:
            message = _("Values, covariates, errors and names must each match the {count} positions.")
            raise InputError(message.format(count=len(xy)))
        if (wild := (np.abs(table) > _LARGEST_NUMBER).any(axis=1)).any():
            message = _("Infinite or absurdly large numbers at: {names}. Correct them or leave them empty.")
            raise InputError(message.format(names=listing(names[wild])))
        placed = ~np.isnan(xy).any(axis=1)
        table = np.where(placed[:, None], table, np.nan)
        self._rows = rows = np.flatnonzero(~np.isnan(values) | np.isnan(table).all(axis=1))
        super().fit(xy[rows], values[rows], error[rows], names[rows])
        transformed = np.full(len(xy), np.nan)
        transformed[rows] = self.data_.rows.values[:, 0]
        self._holes = _Holes(xy, np.where(placed, transformed, np.nan), np.nan_to_num(error), table)
        if bounds is not None:
            bounds = transforms.forward_threshold(np.broadcast_to(bounds, (len(xy), 2)), self.transform)
        with one_blas_thread():
            self._sum = split = self._split(self._holes, np.zeros(len(xy), bool), bounds)
        self.residuals_ = split.residuals if split else None
        self.guide_ = split.guide if split else None
        self.slopes_ = split.slopes if split else np.zeros(table.shape[1])
        self.logged_ = split.logged if split else np.zeros(table.shape[1], bool)
        self.tails_ = replace(self.tails_, freedom=min(part.tails_.freedom for part, _weight in self.parts_))
        return self

    @property
    def parts_(self) -> list[tuple[Kriging, float]]:
        """The krigings whose independent errors add up to this one's, each with its weight."""
        split = self._sum
        return [(split.residuals, split.widening), (split.guide, 1.0)] if split else [(self, 1.0)]

    def predict_gaussian(self, xy: Any) -> Moments:
        if not self._sum:
            return super().predict_gaussian(xy)
        mean, std = self._sum.added(lambda part: part.predict_gaussian(xy))
        return self.tails_.clip(mean), std

    def tile(self, tile: Grid, inside: np.ndarray) -> Surface:
        if not self._sum:
            return super().tile(tile, inside)
        moments = attrgetter("gaussian_mean", "gaussian_std")
        return self._surface(tile, *self._sum.added(lambda part: moments(part.tile(tile, inside))))

    def grid(
        self,
        grid: Grid,
        boundary: Any = None,
        progress: Progress = silent,
        *,
        executor: Executor | None = None,
    ) -> Surface:
        mean, std = grid.full(np.nan), grid.full(np.nan)
        for window, part in self.tiles(grid, boundary, progress, executor=executor):
            mean[window], std[window] = part.gaussian_mean, part.gaussian_std
        return self._surface(grid, mean, std)

    def error_covariance(self, xy: Any, others: Any = None) -> np.ndarray:
        if not self._sum:
            return super().error_covariance(xy, others)
        return np.sum([weight**2 * part.error_covariance(xy, others) for part, weight in self.parts_], axis=0)

    def validate(
        self, score: Any = None, groups: Any = None, progress: Progress = silent
    ) -> SurfaceValidation:
        """Predict each measured hole as if it had not been drilled: without its covariates either.

        The regression and the variograms are fitted anew in each of five folds.
        """
        self._check_fitted()
        holes, rows = self._holes, self._rows
        scored = np.full(len(holes.xy), True) if score is None else np.asarray(score, bool)
        if not self._sum:
            plain = super().validate(
                scored[rows], groups if groups is None else np.take(groups, rows), progress
            )
            return replace(plain, rows=rows[plain.rows])
        placed = ~np.isnan(holes.xy).any(axis=1)
        twins = np.full(len(placed), -1)
        twins[placed] = clusters(holes.xy[placed], twin_distance(self.data_.samples.xy))
        together, rows = group_rows(twins, groups), np.flatnonzero(scored & ~np.isnan(holes.values))
        numbered, own = np.unique(together[rows], return_inverse=True)
        guessed = hold_out_idw(observe(holes.xy[rows], holes.values[rows, None], None, rows))
        if len(numbered) < _FOLDS:
            return SurfaceValidation.of(replace(guessed, rows=rows, kriged=guessed.kriged * np.nan), None)

        quick = copy.copy(self)
        quick._effort = QUICK

        def fold(_training: np.ndarray, held: np.ndarray) -> np.ndarray:
            withheld = np.isin(together, together[rows[held]])
            return quick._held_out(withheld, rows[held], own[held])

        with warnings.catch_warnings(action="ignore", category=GeohazardWarning), one_blas_thread():
            folds = deal_folds(own, holes.values[rows], _FOLDS, 0)
            kriged, variance = out_of_fold(fold, folds, progress, _("Validating the surface")).T
        held = replace(
            guessed, rows=rows, groups=own, kriged=kriged[:, None], variance=variance, refitted=True
        )
        return SurfaceValidation.of(held, self.transform)

    def _held_out(self, withheld: np.ndarray, rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """Means and variances at some rows, from a fit without the withheld ones."""
        holes = self._holes
        split = self._split(replace(holes, values=np.where(withheld, np.nan, holes.values)), withheld)
        xy, left, error = holes.xy[rows], holes.values[rows], holes.error[rows]
        moments, widening = np.outer(error**2, [0, 1]), 1.0
        if split:
            guide, residuals, widening = split.at_holes[rows], split.residuals, split.widening
            of_guide = _from_each_other(split.guide, xy, guide, 0 * error, groups)
            left, moments = left - np.where(np.isnan(guide), of_guide[:, 0], guide), moments + of_guide
        else:
            known = ~np.isnan(holes.values) & ~withheld
            residuals = self._part(holes.xy[known], holes.values[known], holes.error[known])
        return moments + _from_each_other(residuals, xy, left, error, groups) * [1, widening**2]

    def _split(self, holes: "_Holes", withheld: np.ndarray, bounds: Any = None) -> "_Split | None":
        """The regression and its two parts, or None if the covariates are not shown to matter."""
        xy, measured = holes.xy, ~np.isnan(holes.values)
        covariates = Covariates.of(xy, holes.table, measured, ~withheld, self.transform == "log")
        paired, known = measured & covariates.known, covariates.known & ~withheld
        if not paired.any() or not np.ptp(holes.values[paired]):
            return None
        fit = regress(xy[paired], holes.values[paired], holes.error[paired] ** 2, covariates.values[paired])
        if fit.support < _SUPPORTED:
            return None
        slopes = np.zeros(holes.table.shape[1])
        slopes[covariates.usable] = fit.slopes
        # Mapped throws go with the guide if the field runs parallel to it, and otherwise with the residuals.
        parallel = abs(slopes.sum() - 1) < _NEARLY_PARALLEL
        guide = covariates.values @ fit.slopes
        doubt = np.where(measured, 0, np.sqrt(covariates.variances @ fit.slopes**2))

        def kriged_guide(rows: np.ndarray) -> Kriging:
            return self._part(xy[rows], guide[rows], doubt[rows], throws=parallel, variogram=None)

        if (lacking := measured & ~covariates.known).any():
            guide[lacking] = kriged_guide(known).predict_gaussian(xy[lacking])[0]
        left = holes.values - guide
        residuals = self._part(xy[measured], left[measured], holes.error[measured], throws=not parallel)
        untested = known & ~measured
        untested[untested] = cKDTree(xy[measured]).query(xy[untested])[0] > COINCIDENT
        rows = paired | untested
        guide[rows] += likeness_gain(
            residuals.variogram_, xy[rows], covariates.values[rows], left[rows], holes.error[rows]
        )
        if bounds is not None:
            mean, std = residuals.predict_gaussian(xy[untested])
            slack, (low, high) = Z_90 * fit.widening * std, bounds[untested].T
            guide[untested] = np.fmin(np.fmax(guide[untested], low - slack - mean), high + slack - mean)
        return _Split(
            residuals, kriged_guide(measured | untested), guide, slopes, covariates.logged, fit.widening
        )

    def _part(
        self, xy: np.ndarray, values: np.ndarray, error: np.ndarray, throws: bool = True, **changes: Any
    ) -> Kriging:
        settings: dict[str, Any] = self.get_params() | {"transform": None, "limits": None} | changes
        if self.faults is not None and (self.transform or not throws):
            settings["faults"] = Faults.of(self.faults).without_throws()
        with warnings.catch_warnings(action="ignore", category=DataWarning):
            part = Kriging(**settings)
            part._effort = self._effort
            return part.fit(xy, values, error)


@dataclass(frozen=True, eq=False)
class _Holes:
    """A row for every hole, with the values on the transformed scale and the covariates as given."""

    xy: np.ndarray
    values: np.ndarray
    error: np.ndarray
    table: np.ndarray


@dataclass(frozen=True, eq=False)
class _Split:
    residuals: Kriging
    guide: Kriging
    at_holes: np.ndarray
    """The guide, NaN where a hole has none."""
    slopes: np.ndarray
    logged: np.ndarray
    widening: float

    def added(self, moments: Callable[[Kriging], Moments]) -> Moments:
        (mean, std), (guide, guide_std) = moments(self.residuals), moments(self.guide)
        return mean + guide, np.sqrt((self.widening * std) ** 2 + guide_std**2)


def _from_each_other(
    kriging: Kriging, xy: np.ndarray, values: np.ndarray, error: np.ndarray, groups: np.ndarray
) -> np.ndarray:
    """The mean and the variance at holes that the fit has not seen, each given the other groups' values."""
    mean, std = kriging.predict_gaussian(xy)
    moments = np.column_stack([mean, std**2])
    if len(xy) > _LEND_UP_TO or not kriging.variogram_.sill:
        return moments
    covariance = kriging.error_covariance(xy)
    noisy = covariance + np.diag(error**2 + kriging.variogram_.nugget + STABILISER * kriging.variogram_.sill)
    for row, group in enumerate(groups):
        others = (groups != group) & ~np.isnan(values)
        weights = np.linalg.solve(noisy[np.ix_(others, others)], covariance[others, row])
        moments[row] += weights @ (values - mean)[others], -weights @ covariance[others, row]
    return moments
