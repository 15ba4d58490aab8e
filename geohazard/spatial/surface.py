"""A kriged surface: a predictive distribution for every cell."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from geohazard.spatial import transforms
from geohazard.spatial.grid import Grid
from geohazard.spatial.tails import NORMAL, Tails


@dataclass(frozen=True, eq=False)
class Surface:
    """Each cell has a mean and a spread on the transformed scale, and ``tails`` gives their distribution.

    The first row is northmost; NaN is no data.
    """

    grid: Grid
    gaussian_mean: np.ndarray
    gaussian_std: np.ndarray
    transform: str | None = None
    tails: Tails = NORMAL

    @property
    def crs(self) -> Any:
        """The grid's coordinate system, if it has one."""
        return self.grid.crs

    @property
    def estimate(self) -> np.ndarray:
        """The mean, in the field's units."""
        return self._moments[0]

    @property
    def std(self) -> np.ndarray:
        """The standard deviation of a new measurement, in the field's units."""
        return self._moments[1]

    def exceedance(self, threshold: float) -> np.ndarray:
        """The chance of a value above the threshold, which is in the field's units."""
        return transforms.exceedance(
            self.gaussian_mean, self.gaussian_std, threshold, self.transform, self.tails
        )

    def quantile(self, probability: float) -> np.ndarray:
        """The value that is not exceeded with this probability, in the field's units."""
        mean, std = self.gaussian_mean, self.gaussian_std
        return transforms.quantile(mean, std, probability, self.transform, self.tails)

    def part(self, window: tuple[slice, slice]) -> "Surface":
        mean, std = self.gaussian_mean[window], self.gaussian_std[window]
        return Surface(self.grid.part(window), mean, std, self.transform, self.tails)

    @cached_property
    def _moments(self) -> tuple[np.ndarray, np.ndarray]:
        return transforms.moments(self.gaussian_mean, self.gaussian_std, self.transform)
