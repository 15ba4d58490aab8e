"""Kriging of a field that is measured at some holes and predicted by a model at others."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from geohazard.spatial.grid import Grid
from geohazard.spatial.kriging import Kriging, grid_together
from geohazard.spatial.surface import Surface
from geohazard.spatial.validation import SurfaceValidation
from geohazard.terms.progress import Progress, silent

_LEAST_RESIDUALS = 8
_STEEPEST_CALIBRATION = 1.5


@dataclass(frozen=True, eq=False)
class Values:
    """A value and its standard deviation for each hole, on the transformed scale. NaN where there is none."""

    mean: np.ndarray
    error: np.ndarray

    @property
    def known(self) -> np.ndarray:
        return ~np.isnan(self.mean)

    def without(self, rows: np.ndarray) -> "Values":
        return Values(np.where(rows, np.nan, self.mean), self.error)

    @classmethod
    def exact(cls, mean: np.ndarray) -> "Values":
        return cls(mean, np.zeros(len(mean)))


class GuidedKriging:
    """A model's errors are alike at neighbouring holes, so many predictions must not pass for a measurement.

    Where enough holes have both a measurement and a held-out prediction, this is regression kriging: the
    predictions are kriged from all holes, their residuals from the measured ones, and means and variances
    add. Otherwise measurements and predictions are kriged as one field, and the model's usual error is
    added to the variance, in full at a predicted hole and not at all at a measured one. Either way, what a
    hole's error has beyond the usual one lowers its weight.

    ``parts`` are the fitted krigings whose sum is the field, and ``variance`` is that of the whole mine.
    """

    def __init__(
        self,
        xy: np.ndarray,
        names: np.ndarray,
        measured: Values,
        predicted: Values | None = None,
        transform: str | None = None,
    ) -> None:
        def krige(values: Values) -> Kriging:
            rows = values.known
            return Kriging().fit(xy[rows], values.mean[rows], values.error[rows], names[rows])

        self.transform = transform
        self._measured = measured
        self._carried: tuple[Kriging, float] | None = None
        if predicted is None or not (only_predicted := predicted.known & ~measured.known).any():
            self.parts = [krige(measured)]
            self.variance = float(np.nanvar(measured.mean, ddof=1))
            return
        usual = float(np.median(predicted.error[only_predicted]))
        excess = np.where(only_predicted, np.sqrt(np.maximum(predicted.error**2 - usual**2, 0)), 0)
        both = predicted.known & measured.known
        if both.sum() >= _LEAST_RESIDUALS and np.ptp(predicted.mean[both]) > 0:
            (spread, shared), _other = np.cov(predicted.mean[both], measured.mean[both])
            slope = float(np.clip(shared / spread, 0, _STEEPEST_CALIBRATION))
            guide = krige(Values(slope * predicted.mean, slope * excess))
            at_holes = np.where(predicted.known, slope * predicted.mean, guide.predict_gaussian(xy)[0])
            self.parts = [guide, krige(Values(measured.mean - at_holes, measured.error))]
            self.variance = float(np.nanvar(measured.mean, ddof=1))
            return
        merged = Values(
            np.where(measured.known, measured.mean, predicted.mean),
            np.where(measured.known, measured.error, excess),
        )
        self.parts = [krige(merged)]
        self.variance = float(np.nanvar(merged.mean, ddof=1) + usual**2 * only_predicted[merged.known].mean())
        rows = merged.known
        share = Kriging(self.parts[0].variogram_, trend="none")
        self._carried = share.fit(xy[rows], only_predicted[rows], names=names[rows]), usual

    def predict_gaussian(self, xy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._sum([kriging.predict_gaussian(xy) for kriging in self._krigings])

    def grid(self, grid: Grid, boundary: Any = None, progress: Progress = silent) -> Surface:
        surfaces = grid_together(self._krigings, grid, boundary, progress)
        moments = [(surface.gaussian_mean, surface.gaussian_std) for surface in surfaces]
        return Surface(grid, *self._sum(moments), self.transform)

    def validate_measured(self, score: np.ndarray, progress: Progress = silent) -> SurfaceValidation:
        """For a field without predictions. With them, the model must be refitted in each fold."""
        (kriging,) = self.parts
        return replace(
            kriging.validate(score[self._measured.known], progress=progress), transform=self.transform
        )

    @property
    def _krigings(self) -> list[Kriging]:
        return [*self.parts, self._carried[0]] if self._carried else self.parts

    def _sum(self, moments: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
        means, stds = np.array(moments[: len(self.parts)]).swapaxes(0, 1)
        variance = (stds**2).sum(axis=0)
        if self._carried:
            variance += moments[-1][0].clip(0, 1) * self._carried[1] ** 2
        return means.sum(axis=0), np.sqrt(variance)
