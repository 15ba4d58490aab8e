"""How far a predicted probability may be off."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtri

from geohazard.learning.arrays import Floats, safe_std
from geohazard.learning.link import STRAIGHT, padded_logit, rarity

_LEVELS = np.linspace(0, 1, 201)
_FITTED_PARAMETERS = 2  # weights and scale were chosen on the same errors, which flatters them
_SLOPE_VARIANCE = 0.5  # the prior of a standardised factor's effect on the log odds of an outcome
_MODEL_ERROR = 0.5  # in log odds: what a logistic model misses of the truth however many rows it has


@dataclass(frozen=True)
class Intervals:
    """Half-widths of intervals on a padded logit scale, growing with a row's leverage.

    For a probability target they are conformal: quantiles of held-out errors, on the scale on which
    those are most nearly normal. For outcomes, whose errors say little about the probability, they
    come from Laplace's approximation to a logistic regression.
    """

    padding: float
    centre: Floats
    scale: Floats
    covariance: Floats
    floor: float
    """The variance at no leverage."""
    quantiles: Floats

    @classmethod
    def of_errors(cls, matrix: Floats, target: Floats, held_out: Floats) -> Self:
        centre, scale = matrix.mean(axis=0), safe_std(matrix)
        design = _design(matrix, centre, scale)
        covariance = _covariance(design, np.ones(len(design)), precision=design.shape[1])
        own = _leverage(design, covariance)
        paddings = [*(rarity(target) * np.array([0.01, 0.03, 0.1, 0.3])), STRAIGHT]
        predicted = held_out.clip(0, 1)

        def errors(padding: float) -> Floats:
            # 1 / (1 - own) is one plus the leverage that the row has when it is left out.
            return np.abs(padded_logit(target, padding) - padded_logit(predicted, padding)) * np.sqrt(1 - own)

        def misfit(padding: float) -> float:
            stretch = (1 + 2 * padding) / ((target + padding) * (1 - target + padding))
            return 0.5 * np.log(np.mean(errors(padding) ** 2) + 1e-300) - np.log(stretch).mean()

        padding = float(min(paddings, key=misfit))
        # Weibull's positions leave a new error below the quantile with just the stated chance.
        quantiles = np.quantile(errors(padding), _LEVELS, method="weibull") * (
            1 + _FITTED_PARAMETERS / len(target)
        )
        return cls(padding, centre, scale, covariance, 1.0, quantiles)

    @classmethod
    def of_outcomes(cls, matrix: Floats, held_out: Floats) -> Self:
        centre, scale = matrix.mean(axis=0), safe_std(matrix)
        chance = held_out.clip(0.01, 0.99)
        precision = matrix.shape[1] ** 0.5 / _SLOPE_VARIANCE
        covariance = _covariance(_design(matrix, centre, scale), chance * (1 - chance), precision)
        quantiles = ndtri(0.5 + _LEVELS.clip(0, 0.999) / 2)
        return cls(1e-6, centre, scale, covariance, _MODEL_ERROR**2, quantiles)

    def half_width(self, matrix: Floats, level: float) -> Floats:
        leverage = _leverage(_design(matrix, self.centre, self.scale), self.covariance)
        return np.interp(level, _LEVELS, self.quantiles) * np.sqrt(self.floor + leverage)


def _design(matrix: Floats, centre: Floats, scale: Floats) -> Floats:
    return np.column_stack([np.ones(len(matrix)), (matrix - centre) / scale])


def _covariance(design: Floats, weights: Floats, precision: float) -> Floats:
    prior = np.r_[0.1, np.full(design.shape[1] - 1, precision)]
    return np.linalg.inv((design.T * weights) @ design + np.diag(prior))


def _leverage(design: Floats, covariance: Floats) -> Floats:
    return ((design @ covariance) * design).sum(axis=1)
