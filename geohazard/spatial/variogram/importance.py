"""Weighted draws from a posterior in a few dimensions, with no randomness.

The method is that of Cornuet and others, "Adaptive multiple importance sampling": each round draws from a
normal distribution fitted to the rounds before, and all draws are weighed against the mixture of them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import ndtri

_MOST_ROUNDS = 8
_ENOUGH_DRAWS = 24.0
_WIDENING = 1.3


@dataclass(frozen=True)
class Draws:
    points: np.ndarray
    log_weights: np.ndarray
    """(draws, alternatives). The weights add up to the evidence."""
    results: np.ndarray


def sample(
    evaluate: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]],
    mean: np.ndarray,
    covariance: np.ndarray,
    per_round: int,
    enough: float = _ENOUGH_DRAWS,
) -> Draws:
    """Sample under a standard normal prior, starting from the given normal distribution.

    ``evaluate(points)`` gives log likelihoods, with a column for each alternative, and results to keep.
    """
    proposals, points, likelihoods, results = [], [], [], []
    for done in range(_MOST_ROUNDS):
        root = np.linalg.cholesky(covariance)
        proposals.append((mean, np.linalg.inv(root), np.log(root.diagonal()).sum()))
        points.append(mean + _even_normal(done, per_round, len(mean)) @ root.T)
        likelihood, result = evaluate(points[-1])
        likelihoods.append(likelihood)
        results.append(result)
        drawn = np.vstack(points)
        densities = [-(((drawn - m) @ whiten.T) ** 2).sum(axis=1) / 2 - size for m, whiten, size in proposals]
        log_ratio = -(drawn**2).sum(axis=1) / 2 - np.logaddexp.reduce(densities) - np.log(per_round)
        log_weights = np.vstack(likelihoods) + log_ratio[:, None]
        combined = np.logaddexp.reduce(log_weights, axis=1)
        if done and _effective(normalised(combined)) >= enough:
            break
        mean, covariance = fitted_normal(drawn, combined)
    return Draws(drawn, log_weights, np.vstack(results))


def fitted_normal(points: np.ndarray, log_weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A normal distribution a little wider than the draws. Weights are flattened until enough count."""
    weights = normalised(log_weights)
    while _effective(weights) < min(_ENOUGH_DRAWS, len(points) / 4):
        log_weights = 0.7 * log_weights
        weights = normalised(log_weights)
    mean = weights @ points
    covariance = (points - mean).T * weights @ (points - mean)
    # Few draws overstate correlations.
    return mean, _WIDENING * (0.9 * covariance + np.diag(0.1 * covariance.diagonal() + 1e-6))


def normalised(log_weights: np.ndarray) -> np.ndarray:
    weights = np.exp(log_weights - log_weights.max())
    return weights / weights.sum()


def even_uniform(start: int, count: int, dimensions: int) -> np.ndarray:
    """Points that fill the unit cube more evenly than random ones: Halton's sequence."""
    points = np.zeros((count, dimensions))
    for axis, base in enumerate((2, 3, 5, 7, 11, 13, 17, 19, 23)[:dimensions]):
        remaining, place = np.arange(start + 1, start + count + 1), 1.0
        while remaining.any():
            place /= base
            remaining, digit = np.divmod(remaining, base)
            points[:, axis] += digit * place
    return points


@cache
def _even_normal(round_number: int, count: int, dimensions: int) -> np.ndarray:
    return ndtri(even_uniform(20 + round_number * count, count, dimensions))


def _effective(weights: np.ndarray) -> float:
    return float(1 / (weights @ weights))
