"""A kriged surface: a predictive distribution for every cell."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from geohazard.spatial import transforms
from geohazard.spatial.grid import Grid


@dataclass(frozen=True, eq=False)
class Surface:
    """Each cell is normal on the transformed scale. The first row is northmost; NaN is no data."""

    grid: Grid
    gaussian_mean: np.ndarray
    gaussian_std: np.ndarray
    transform: str | None = None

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
        return transforms.exceedance(self.gaussian_mean, self.gaussian_std, threshold, self.transform)

    def quantile(self, probability: float) -> np.ndarray:
        """The value that is not exceeded with this probability, in the field's units."""
        from scipy.special import ndtri

        return transforms.inverse(self.gaussian_mean + ndtri(probability) * self.gaussian_std, self.transform)

    def part(self, window: tuple[slice, slice]) -> "Surface":
        return Surface(
            self.grid.part(window), self.gaussian_mean[window], self.gaussian_std[window], self.transform
        )

    @cached_property
    def _moments(self) -> tuple[np.ndarray, np.ndarray]:
        return transforms.moments(self.gaussian_mean, self.gaussian_std, self.transform)
