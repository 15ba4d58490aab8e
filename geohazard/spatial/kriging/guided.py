"""Kriging of a field that is measured at some holes and predicted by a model at others."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from geohazard.spatial.grid import Grid
from geohazard.spatial.kriging.estimator import Kriging
from geohazard.spatial.surface import Surface
from geohazard.spatial.validation import SurfaceValidation
from geohazard.terms.progress import Progress, silent

Moments = tuple[np.ndarray, np.ndarray]

_LEAST_RESIDUALS = 8
_STEEPEST_CALIBRATION = 2.5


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

    Where enough holes have both a measurement and a held-out prediction, this is regression kriging. The
    predictions of all holes are kriged into a smooth guide, the measurements are regressed on it, and their
    residuals are kriged. The variance is the residuals', plus what the guide's gains away from the holes.

    Otherwise measurements and predictions are kriged as one field, and the model's usual error is added to
    the variance, in full at a predicted hole and not at all at a measured one.

    Either way, what a hole's error has beyond the usual one lowers its weight. ``parts`` are the fitted
    krigings, and ``variance`` is that of the whole mine.
    """

    def __init__(
        self,
        xy: np.ndarray,
        names: np.ndarray,
        measured: Values,
        predicted: Values | None = None,
        transform: str | None = None,
        template: Kriging | None = None,
    ) -> None:
        self._template: dict[str, Any] = (template or Kriging()).get_params(deep=False) | {"transform": None}
        self._xy, self._names, self._measured, self.transform = xy, names, measured, transform
        self._guide: tuple[Kriging, float, float] | None = None
        self._carried: tuple[Kriging, float] | None = None
        if predicted is None or not (only_predicted := predicted.known & ~measured.known).any():
            self.parts = [self._kriged(measured)]
            self.variance = float(np.nanvar(measured.mean, ddof=1))
            return
        usual = float(np.median(predicted.error[only_predicted]))
        excess = np.where(only_predicted, np.sqrt(np.maximum(predicted.error**2 - usual**2, 0)), 0)
        if (predicted.known & measured.known).sum() >= _LEAST_RESIDUALS:
            self._regress(Values(predicted.mean, excess))
        else:
            self._merge(Values(predicted.mean, excess), usual)

    def predict_gaussian(self, xy: np.ndarray) -> Moments:
        return self._combined([kriging.predict_gaussian(xy) for kriging in self._krigings])

    def tile(self, tile: Grid, inside: np.ndarray) -> Surface:
        surfaces = [kriging.tile(tile, inside) for kriging in self._krigings]
        moments = [(surface.gaussian_mean, surface.gaussian_std) for surface in surfaces]
        return Surface(tile, *self._combined(moments), self.transform)

    def validate_measured(self, score: np.ndarray, progress: Progress = silent) -> SurfaceValidation:
        """For a field without predictions. With them, the model must be refitted in each fold."""
        (kriging,) = self.parts
        validation = kriging.validate(score[self._measured.known], progress=progress)
        return replace(validation, transform=self.transform)

    def _regress(self, predicted: Values) -> None:
        measured, rough = self._measured, self._kriged(predicted, Kriging())
        noise = Values(predicted.mean, np.sqrt(predicted.error**2 + rough.variogram_.nugget))
        smooth = self._kriged(noise, Kriging(replace(rough.variogram_, nugget=0), trend=rough.trend_))
        at_holes, doubt = smooth.predict_gaussian(self._xy)
        (spread, shared), (_shared, self.variance) = np.cov(
            at_holes[measured.known], measured.mean[measured.known]
        )
        slope = float(np.clip(shared / spread, 0, _STEEPEST_CALIBRATION)) if spread > 0 else 0.0
        self.parts = [self._kriged(Values(measured.mean - slope * at_holes, measured.error)), rough]
        self._guide = smooth, slope, float(np.mean(doubt[measured.known] ** 2))

    def _merge(self, predicted: Values, usual: float) -> None:
        measured = self._measured
        merged = Values(
            np.where(measured.known, measured.mean, predicted.mean),
            np.where(measured.known, measured.error, predicted.error),
        )
        self.parts = [self._kriged(merged)]
        is_predicted = Values.exact(1.0 - measured.known).without(~merged.known)
        self.variance = float(np.nanvar(merged.mean, ddof=1) + usual**2 * np.nanmean(is_predicted.mean))
        self._carried = self._kriged(is_predicted, Kriging(self.parts[0].variogram_, trend="none")), usual

    def _kriged(self, values: Values, kriging: Kriging | None = None) -> Kriging:
        rows = values.known
        return (kriging or Kriging(**self._template)).fit(
            self._xy[rows], values.mean[rows], values.error[rows], self._names[rows]
        )

    @property
    def _krigings(self) -> list[Kriging]:
        return [self.parts[0], *(added[0] for added in (self._guide, self._carried) if added)]

    def _combined(self, moments: list[Moments]) -> Moments:
        (mean, std), (other, other_std) = moments[0], moments[-1]
        if self._guide:
            _kriging, slope, at_holes = self._guide
            return mean + slope * other, np.sqrt(std**2 + slope**2 * np.maximum(other_std**2 - at_holes, 0))
        if self._carried:
            return mean, np.sqrt(std**2 + other.clip(0, 1) * self._carried[1] ** 2)
        return mean, std
