"""How far a true value can lie from its estimate: heavier than normal tails, within the quantity's limits."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np

Z_90 = 1.6448536269514722
"""Half the width of a 90 % interval, in standard deviations."""

_NORMAL_SCORES = Z_90 * np.linspace(-5, 5, 1001)
# Degrees of freedom and their prior weights. Real ground is mostly near 3.
_FREEDOMS, _PRIOR = np.array([(2, 1), (2.5, 2), (3, 3), (4, 2), (6, 1), (10, 0.5), (30, 0.5)]).T
_LEAST_FREEDOM = 2.5
_SCALES = np.exp(np.linspace(-2, 0.4, 25))


@dataclass(frozen=True)
class Tails:
    """The distribution of a score, (value - mean) / std, and the limits at which values are cut off.

    It is Student's t, scaled to have the normal distribution's 90 % interval. Infinite ``freedom`` is
    the normal distribution itself. The limits are on the same scale as the mean.
    """

    freedom: float = math.inf
    low: float = -math.inf
    high: float = math.inf
    normal_middle: bool = False
    """Whether it is normal within the 90 % interval, where Student's t is narrower."""

    def __post_init__(self) -> None:
        if not (self.freedom >= 1 and self.low <= self.high):
            raise ValueError(self)

    def cdf(self, score: Any) -> np.ndarray:
        """The chance of a lower score."""
        from scipy.special import ndtr

        return ndtr(self.to_normal(score))

    def quantile(self, probability: Any) -> np.ndarray:
        """The score that is not exceeded with this probability."""
        from scipy.special import ndtri

        return self.from_normal(ndtri(probability))

    def to_normal(self, score: Any) -> np.ndarray:
        """The normal score that is exceeded as often."""
        if self.freedom == math.inf:
            return score
        return np.interp(
            score, _student_scores(self.freedom, self.normal_middle), _NORMAL_SCORES, -np.inf, np.inf
        )

    def from_normal(self, score: Any) -> np.ndarray:
        """The inverse of ``to_normal``."""
        if self.freedom == math.inf:
            return score
        return np.interp(
            score, _NORMAL_SCORES, _student_scores(self.freedom, self.normal_middle), -np.inf, np.inf
        )

    def clip(self, values: np.ndarray) -> np.ndarray:
        return values if (self.low, self.high) == (-math.inf, math.inf) else values.clip(self.low, self.high)

    def to_dict(self) -> dict[str, float]:
        """In types that JSON can hold. ``Tails(**result)`` gives the tails back."""
        return {
            name: value for name, value in vars(self).items() if value is not False and math.isfinite(value)
        }

    @classmethod
    def of_scores(cls, scores: np.ndarray) -> Self:
        """The tails that held-out scores show: the posterior mean of 1 / freedom, whatever their scale."""
        from scipy.special import gammaln

        freedom = _FREEDOMS[:, None]
        density = gammaln((freedom + 1) / 2) - gammaln(freedom / 2) - np.log(np.sqrt(freedom) * _SCALES)
        misfit = np.log1p((scores[:, None, None] / _SCALES) ** 2 / freedom).sum(axis=0)
        log_likelihood = len(scores) * density - (freedom + 1) / 2 * misfit
        weights = _PRIOR * np.exp(log_likelihood - log_likelihood.max()).sum(axis=1)
        return cls(max(round(float(weights.sum() / (weights @ (1 / _FREEDOMS))), 2), _LEAST_FREEDOM))


NORMAL = Tails()


@lru_cache(maxsize=64)
def _student_scores(freedom: float, normal_middle: bool) -> np.ndarray:
    """A table, since Student's distribution function is twenty times slower than a look-up."""
    from scipy.special import ndtr, stdtrit

    normal = _NORMAL_SCORES[_NORMAL_SCORES < -1e-9]
    lower = stdtrit(freedom, ndtr(normal)) * Z_90 / stdtrit(freedom, 0.95)
    lower = np.minimum(lower, normal) if normal_middle else lower
    return np.r_[lower, 0, -lower[::-1]]
