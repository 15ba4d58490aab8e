"""The reference engine: the same kriging, done by PyKrige."""

from typing import Any

import numpy as np
from pykrige import OrdinaryKriging, UniversalKriging

from geohazard.errors import InputError
from geohazard.spatial.kriging.system import Estimates, Solver
from geohazard.spatial.samples import Samples
from geohazard.spatial.variogram.model import Variogram
from geohazard.terms.text import _

_PAIRS_AT_ONCE = 4_000_000


class PyKrigeSolver(Solver):
    def __init__(self, samples: Samples, variogram: Variogram, trend: bool, neighbors: int | None) -> None:
        super().__init__(samples, variogram, trend)
        if self.error.any() or (trend and neighbors) or not variogram.sill:
            raise InputError(
                _(
                    "PyKrige takes no measurement errors, no coincident points that disagree, no constant "
                    "field and no trend in a moving neighbourhood. Use the default engine."
                )
            )
        self.neighbors = neighbors
        self.models = [self._model(column) for column in samples.values.T]

    def at(self, xy: np.ndarray) -> Estimates:
        options = {"backend": "loop", "n_closest_points": self.neighbors} if self.neighbors else {}
        mean, variance = np.empty((len(self.models), len(xy))), np.empty(len(xy))
        step = max(_PAIRS_AT_ONCE // len(self.points), 1)
        for start in range(0, len(xy), step):
            part = slice(start, start + step)
            for field, model in enumerate(self.models):
                mean[field, part], variance[part] = model.execute(
                    "points", *(xy[part] - self.origin).T, **options
                )
        return mean, np.maximum(variance, 0)

    def _model(self, values: np.ndarray) -> Any:
        variogram = self.variogram
        options: dict[str, Any] = {
            "variogram_model": variogram.model,
            "variogram_parameters": {
                "range": variogram.range,
                "psill": variogram.psill,
                "nugget": variogram.nugget,
            },
            "anisotropy_scaling": 1 / variogram.ratio,
            "anisotropy_angle": 90 - variogram.azimuth,
        }
        if variogram.model == "matern":
            options |= {
                "variogram_model": "custom",
                "variogram_parameters": [],
                "variogram_function": self._matern,
            }
        x, y = (self.samples.xy - self.origin).T
        if self.trend:
            return UniversalKriging(x, y, values, drift_terms=["regional_linear"], **options)
        return OrdinaryKriging(x, y, values, **options)

    def _matern(self, _parameters: list[float], distance: np.ndarray) -> np.ndarray:
        return self.variogram(distance)
