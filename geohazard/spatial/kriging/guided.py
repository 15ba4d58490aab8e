"""Kriging of a field that is measured at some holes and predicted by a model at others."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from geohazard.spatial.grid import Grid
from geohazard.spatial.kriging.cokriging import Cokriging, Moments
from geohazard.spatial.kriging.estimator import Kriging
from geohazard.spatial.simulation.map_error import unconditioned
from geohazard.spatial.surface import Surface
from geohazard.spatial.validation import SurfaceValidation
from geohazard.terms.progress import Progress, silent

_LEAST_RESIDUALS = 8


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

    Where enough holes have both a measurement and a held-out prediction, the prediction is a covariate.

    Otherwise measurements and predictions are kriged as one field, and the model's usual error is added to
    the variance, in full at a predicted hole and not at all at a measured one. What a hole's error has
    beyond the usual one lowers its weight.

    ``parts`` are the krigings fitted to the holes, and ``variance`` is that of the whole mine.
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
        settings: dict[str, Any] = (template or Kriging()).get_params() | {"transform": None, "limits": None}
        predicted = predicted or Values.exact(np.full(len(xy), np.nan))
        self.transform, self._rows = transform, measured.known | predicted.known
        self._carried: tuple[Kriging, float] | None = None
        values, covariate, unseen = measured, predicted.mean, 0.0
        only_predicted = predicted.known & ~measured.known
        if only_predicted.any() and (predicted.known & measured.known).sum() < _LEAST_RESIDUALS:
            unseen = float(np.median(predicted.error[only_predicted]))
            excess = np.sqrt(np.maximum(predicted.error**2 - unseen**2, 0))
            pairs = (predicted.mean, measured.mean), (excess, measured.error)
            values = Values(*(np.where(only_predicted, *pair) for pair in pairs))
            covariate = np.nan * covariate
        xy, rows = xy[self._rows], self._rows
        self._kriging = kriging = Cokriging(**settings).fit(
            xy, values.mean[rows], values.error[rows], names[rows], covariates=covariate[rows]
        )
        self.parts, self.tails_ = [part for part, _weight in kriging.parts_], kriging.tails_
        self.variance = float(np.nanvar(values.mean, ddof=1) + unseen**2 * only_predicted[rows].mean())
        if unseen:
            self._carried = Kriging(kriging.variogram_, trend="none").fit(xy, only_predicted[rows]), unseen

    @property
    def parts_(self) -> list[tuple[Kriging, float]]:
        """The independent errors that add up to this one's. The model's varies in space as the field does."""
        variogram = self._kriging.variogram_
        if not self._carried:
            return self._kriging.parts_
        unseen = unconditioned(replace(variogram, psill=1, nugget=0), self._kriging.data_.samples.xy[0])
        return [(self._kriging, 1.0), (unseen, self._carried[1])]

    def predict_gaussian(self, xy: np.ndarray) -> Moments:
        mean, std = self._kriging.predict_gaussian(xy)
        return mean, self._widened(std, self._carried and self._carried[0].predict_gaussian(xy)[0])

    def tile(self, tile: Grid, inside: np.ndarray) -> Surface:
        surface = self._kriging.tile(tile, inside)
        std = self._widened(
            surface.gaussian_std, self._carried and self._carried[0].tile(tile, inside).estimate
        )
        return replace(surface, gaussian_std=std, transform=self.transform)

    def validate_measured(self, score: np.ndarray, progress: Progress = silent) -> SurfaceValidation:
        """For a field without predictions. With them, the model must be refitted in each fold."""
        return replace(self._kriging.validate(score[self._rows], progress=progress), transform=self.transform)

    def _widened(self, std: np.ndarray, predicted_share: Any) -> np.ndarray:
        return np.sqrt(std**2 + predicted_share.clip(0, 1) * self._carried[1] ** 2) if self._carried else std
