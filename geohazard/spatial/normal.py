"""Sums of kriged fields whose errors are correlated, and the chances that follow from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtr, owens_t

from geohazard.spatial.tails import NORMAL, Tails

_SURE = 6.0
"""A standard score beyond which an event is as good as certain."""
_SURE_WITH_HEAVY_TAILS = 3.3
"""They keep every score moderate. Beyond this one, correlation changes a chance by under 0.0005."""
_LEAST_SHARED = 8
_SHRINKING_HOLES = 3
_TINY = 1e-12


@dataclass(eq=False)
class Errors:
    """Each field's standard deviation and tails, by name. Fields without a correlation are independent."""

    stds: dict[str, Any] = field(default_factory=dict)
    correlations: dict[tuple[str, str], float] = field(default_factory=dict)
    tails: dict[str, Tails] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Normal:
    """A quantity at many places: ``mean``, plus each field's error times its slope.

    It can be added to its like, and to numbers or arrays, and multiplied by those. Its spread is that
    of a sum of normal errors, and its tails are those of the heaviest among them.
    """

    mean: Any
    slopes: Mapping[str, Any]
    errors: Errors

    __array_ufunc__ = None  # so that array * normal comes here

    def __add__(self, other: Any) -> "Normal":
        if not isinstance(other, Normal):
            return Normal(self.mean + other, self.slopes, self.errors)
        names = {**self.slopes, **other.slopes}
        slopes = {name: self.slopes.get(name, 0) + other.slopes.get(name, 0) for name in names}
        return Normal(self.mean + other.mean, slopes, self.errors)

    def __mul__(self, factor: Any) -> "Normal":
        slopes = {name: slope * factor for name, slope in self.slopes.items()}
        return Normal(self.mean * factor, slopes, self.errors)

    def __sub__(self, other: Any) -> "Normal":
        return self + other * -1

    __radd__, __rmul__ = __add__, __mul__

    def at_least(self, least: float) -> "Normal":
        """The mean raised to a bound. The spread is kept."""
        return Normal(np.maximum(self.mean, least), self.slopes, self.errors)

    def replaced(self, exact: np.ndarray) -> "Normal":
        """Known without error wherever ``exact`` is not NaN."""
        if (kept := np.isnan(exact)).all():
            return self
        slopes = {name: np.where(kept, slope, 0) for name, slope in self.slopes.items()}
        return Normal(np.where(kept, self.mean, exact), slopes, self.errors)

    def covariance(self, other: "Normal") -> np.ndarray:
        total, stds = np.zeros(np.shape(self.mean)), self.errors.stds
        for one, slope in self.slopes.items():
            for two, other_slope in other.slopes.items():
                if alike := 1 if one == two else self.errors.correlations.get((one, two), 0):
                    total += alike * slope * other_slope * stds[one] * stds[two]
        return total

    @cached_property
    def std(self) -> np.ndarray:
        return np.sqrt(np.maximum(self.covariance(self), 0))

    @property
    def score(self) -> np.ndarray:
        """How many standard deviations the mean lies below zero."""
        return -self.mean / np.maximum(self.std, _TINY)

    @property
    def tails(self) -> Tails:
        of_fields = (self.errors.tails.get(name, NORMAL).freedom for name in self.slopes)
        freedom = min(of_fields, default=NORMAL.freedom)
        # An error that is no field's, such as a formula's, was measured as normal and must not be narrowed.
        mixed = any(name not in self.errors.tails and np.any(slope) for name, slope in self.slopes.items())
        return Tails(freedom, normal_middle=mixed and freedom < NORMAL.freedom)

    def quantile(self, probability: float) -> np.ndarray:
        """The value that is not exceeded with this probability."""
        return self.mean + self.tails.quantile(probability) * self.std

    def chance_positive(self) -> np.ndarray:
        return self.tails.cdf(-self.score)

    def chance_either_positive(self, other: "Normal") -> np.ndarray:
        alike = self.covariance(other) / np.maximum(self.std * other.std, _TINY)
        scores = self.tails.to_normal(self.score), other.tails.to_normal(other.score)
        sure = _SURE if self.tails == other.tails == NORMAL else _SURE_WITH_HEAVY_TAILS
        return 1 - both_below(*scores, alike, sure)


def error_correlations(residuals: Mapping[str, np.ndarray]) -> dict[tuple[str, str], float]:
    """Of each two fields, from standardised held-out residuals, hole for hole, NaN where a hole has none."""
    matrix = np.eye(len(residuals))
    for row, one in enumerate(residuals.values()):
        for column, other in enumerate(list(residuals.values())[:row]):
            shared = np.isfinite(one + other)
            if (count := shared.sum()) >= _LEAST_SHARED and np.ptp(one[shared]) * np.ptp(other[shared]):
                found = np.corrcoef(one[shared], other[shared])[0, 1]
                matrix[row, column] = matrix[column, row] = found * count / (count + _SHRINKING_HOLES)
    # Pairs that rest on different holes can contradict each other, and give a negative variance.
    spectrum, vectors = np.linalg.eigh(matrix)
    matrix = (vectors * spectrum.clip(0.01)) @ vectors.T
    matrix /= np.sqrt(np.outer(matrix.diagonal(), matrix.diagonal()))
    return {
        (one, other): float(matrix[row, column].round(9))
        for row, one in enumerate(residuals)
        for column, other in enumerate(residuals)
    }


def both_below(one: Any, other: Any, correlation: Any, sure: float = _SURE) -> np.ndarray:
    """The standard bivariate normal distribution function. A score beyond ``sure`` counts as independent.

    The formula is Owen's, "Tables for computing bivariate normal probabilities".
    """
    one, other, correlation = np.broadcast_arrays(one, other, correlation)
    chance = np.asarray(ndtr(one) * ndtr(other))
    unsure = np.maximum(np.abs(one), np.abs(other)) < sure
    h, k = (np.where(np.abs(bound[unsure]) < _TINY, _TINY, bound[unsure]) for bound in (one, other))
    rho = correlation[unsure].clip(_TINY - 1, 1 - _TINY)
    root = np.sqrt(1 - rho**2)
    halves = (ndtr(h) + ndtr(k) - (h * k < 0)) / 2
    chance[unsure] = halves - owens_t(h, (k / h - rho) / root) - owens_t(k, (h / k - rho) / root)
    return chance.clip(0, 1)


def class_chances(exceeded: Any) -> np.ndarray:
    """Each class's probability, from the chance of exceeding each break, along the first axis."""
    falling = np.minimum.accumulate(np.asarray(exceeded, np.float32), axis=0)
    return -np.diff(falling, axis=0, prepend=np.float32(1), append=np.float32(0)) + 0
