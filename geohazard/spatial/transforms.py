"""Scales on which a skewed or bounded field is closer to Gaussian: natural log and logit."""

from typing import Any

import numpy as np

from geohazard.errors import InputError
from geohazard.spatial.tails import NORMAL, Tails
from geohazard.terms.text import _, suggestion

TRANSFORMS = ("log", "logit")

_LARGEST_STAND_IN = 0.01
# The trapezoid rule follows a steep logistic curve better than Gauss-Hermite does with as many nodes.
_NODES = np.linspace(-6, 6, 41)
_WEIGHTS = np.exp(-(_NODES**2) / 2) / np.exp(-(_NODES**2) / 2).sum()


def outside_domain(values: np.ndarray, transform: str | None) -> np.ndarray:
    """True for values that the transform cannot take."""
    if transform is None:
        return np.zeros(values.shape, bool)
    if transform not in TRANSFORMS:
        raise InputError(
            _("There is no transform '{name}'. {hint}").format(
                name=transform, hint=suggestion(str(transform), TRANSFORMS)
            )
        )
    return (values < 0) | (values > (1 if transform == "logit" else np.inf))


def off_the_ends(values: np.ndarray, transform: str | None) -> np.ndarray:
    """Move zeros, and ones under logit, halfway to the nearest other value: their transform is infinite.

    Under logit they move by at most 0.01. Other values stay as they are.
    """
    if transform is None:
        return values
    if transform == "log":
        positive = values[values > 0]
        return np.where(
            values == 0, positive.min() / 2 if positive.size else np.finfo(np.float32).tiny, values
        )
    between = values[(values > 0) & (values < 1)]
    low = between.min(initial=2 * _LARGEST_STAND_IN) / 2
    high = max((1 - between).min(initial=2 * _LARGEST_STAND_IN) / 2, np.finfo(float).epsneg)
    return np.where(values == 0, low, np.where(values == 1, 1 - high, values))


def forward(values: Any, transform: str | None) -> np.ndarray:
    """Measurements on the transformed scale, all finite. Pass a whole field at once: see ``off_the_ends``."""
    return forward_threshold(off_the_ends(np.asarray(values, float), transform), transform)


def forward_threshold(thresholds: Any, transform: str | None) -> np.ndarray:
    """Thresholds on the transformed scale: infinite at and past the ends of the domain."""
    thresholds = np.asarray(thresholds, float)
    if transform is None:
        return thresholds
    with np.errstate(divide="ignore"):
        logarithm = np.log(np.maximum(thresholds, 0))
        return logarithm if transform == "log" else logarithm - np.log1p(-np.minimum(thresholds, 1))


def inverse(gaussian: Any, transform: str | None) -> np.ndarray:
    """Back to the field's units. Applied to a kriged mean, this gives the median."""
    gaussian = np.asarray(gaussian)
    if transform is None:
        return gaussian
    with np.errstate(over="ignore"):
        return np.exp(gaussian) if transform == "log" else 1 / (1 + np.exp(-gaussian))


def moments(mean: np.ndarray, std: np.ndarray, transform: str | None) -> tuple[np.ndarray, np.ndarray]:
    """Mean and standard deviation, in the field's units, of what is normal on the transformed scale."""
    if transform is None:
        return mean, std
    if transform == "log":
        with np.errstate(over="ignore"):
            estimate = np.exp(mean + std**2 / 2)
            return estimate, estimate * np.sqrt(np.expm1(std**2))
    median = inverse(mean, transform)
    first, second = np.zeros_like(median), np.zeros_like(median)
    for node, weight in zip(_NODES, _WEIGHTS, strict=True):
        # Moments about the median keep their precision where the spread is small.
        offset = inverse(mean + node * std, transform) - median
        first += weight * offset
        second += weight * offset**2
    return np.clip(median + first, 0, 1), np.sqrt(np.maximum(second - first**2, 0))


def exceedance(
    mean: np.ndarray, std: np.ndarray, threshold: float, transform: str | None, tails: Tails = NORMAL
) -> np.ndarray:
    """The chance of a value above the threshold, which is in the field's units."""
    level = forward_threshold(threshold, transform)
    # A value known exactly, and equal to the threshold but for rounding, does not exceed it.
    above = ~np.isclose(mean, level, rtol=1e-7, atol=1e-12) & (mean > level)
    with np.errstate(divide="ignore", invalid="ignore"):
        chance = np.where(std == 0, above, tails.cdf((mean - level) / std))
    if (beyond := (level < tails.low) | (level >= tails.high)).any():
        return np.where(beyond & ~np.isnan(mean), level < tails.low, chance)
    return chance


def quantile(
    mean: np.ndarray, std: np.ndarray, probability: float, transform: str | None, tails: Tails = NORMAL
) -> np.ndarray:
    """The value that is not exceeded with this probability, in the field's units."""
    return inverse(tails.clip(mean + tails.quantile(probability) * std), transform)
