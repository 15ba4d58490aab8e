"""Scales for probabilities, from the logit to a straight line."""

import numpy as np
from scipy.special import expit, logit

from geohazard.learning.arrays import Floats

STRAIGHT = 10.0
"""A padding at which the padded logit is as good as linear."""


def padded_logit(probability: Floats | float, padding: float) -> Floats:
    """log((p + padding) / (1 - p + padding)): finite at 0 and 1, and straighter the more padding."""
    return logit((probability + padding) / (1 + 2 * padding))


def padded_expit(score: Floats, padding: float) -> Floats:
    """The inverse of ``padded_logit``, kept within 0..1."""
    return np.clip(expit(score) * (1 + 2 * padding) - padding, 0, 1)


def rarity(target: Floats) -> float:
    """1 for a mean of one half, falling towards either end: the scale of what counts as near 0 or 1."""
    return float(max(2 * min(target.mean(), 1 - target.mean()), 1e-6))
