"""A sum of a few simple effects, each chosen from a large dictionary by Bayesian averaging.

The fit follows Wang, Sarkar, Carbonetto and Stephens, "A simple new approach to variable selection in
regression, with application to genetic fine mapping". A term that holds a rising feature has a
half-normal prior, so its coefficient, and hence the sum, keeps its direction.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr, ndtr

from geohazard.learning.arrays import Floats, spaced

_KNOTS = np.array([-1.0, -0.5, 0.0, 0.5, 1.0])
_ANCHORS = np.array([0.0, 0.5, 1.0])
_MAX_PAIRED = 20
_MAX_ROWS = 2000
_PRIOR_LINES, _PRIOR_BENDS, _PRIOR_PAIRS = 0.6, 0.25, 0.15
_EFFECT_VARIANCES = np.array([0.01, 0.08, 0.6])[:, None]
_PRIOR_NO_EFFECT = 0.5
_MONOTONE_PRIOR_FACTOR = 2  # a feature with a known direction is likelier to matter


@dataclass(frozen=True)
class Effects:
    """level + shapes(x) · singles + sides(x)ᵀ pairs sides(x), the last over the ``paired`` features."""

    level: float
    singles: Floats
    paired: np.ndarray
    pairs: Floats

    def __call__(self, features: Floats) -> Floats:
        sides = _sides(features[:, self.paired])
        return self.level + _shapes(features) @ self.singles + ((sides @ self.pairs) * sides).sum(axis=1)


def fit_effects(features: Floats, response: Floats, rising: np.ndarray, noise: Floats | None) -> Effects:
    """Fit standardised features. ``noise`` is each row's variance, or None to estimate one."""
    every = spaced(len(features), _MAX_ROWS)
    features, response = features[every], response[every]
    weights = np.ones(len(features)) if noise is None else 1 / noise[every]
    count = features.shape[1]
    strength = np.abs((response - response.mean()) @ features)
    paired = np.sort(np.argsort(-strength, kind="stable")[:_MAX_PAIRED])
    first, second, pair_signs = _pair_terms(rising[paired])
    shapes, sides = _shapes(features), _sides(features[:, paired])
    terms = np.hstack([shapes, sides[:, first] * sides[:, second]])
    signs = np.r_[np.tile(rising, shapes.shape[1] // count), pair_signs]
    sizes = np.array([count, shapes.shape[1] - count, len(first)])
    prior = np.repeat(np.array([_PRIOR_LINES, _PRIOR_BENDS, _PRIOR_PAIRS]) / np.maximum(sizes, 1), sizes)
    prior[:count] *= np.where(rising, _MONOTONE_PRIOR_FACTOR, 1)

    centre, spread = np.average(terms, 0, weights), terms.std(axis=0)
    # A term that hardly varies among the rows could explain one of them away, and then run wild.
    spread = np.maximum(spread, np.repeat([0.3, 0.3, 0.08], sizes))
    level, root = np.average(response, weights=weights), np.sqrt(weights)
    design = (terms - centre) / spread * root[:, None]
    coefficients = _single_effects(design, (response - level) * root, signs, prior, noise is None) / spread
    pairs = np.zeros((sides.shape[1], sides.shape[1]))
    pairs[first, second] = coefficients[shapes.shape[1] :]
    return Effects(float(level - centre @ coefficients), coefficients[: shapes.shape[1]], paired, pairs)


def _shapes(features: Floats) -> Floats:
    """Each feature as a line, then as hinges and soft steps at every knot. All rise with it."""
    offsets = np.hstack([features - knot for knot in _KNOTS])
    return np.hstack([features, offsets.clip(0, None), offsets.clip(None, 0), (2 * offsets).clip(-1, 1)])


def _sides(features: Floats) -> Floats:
    """Each feature squashed into 0..1, less each anchor: never negative, centred, never positive."""
    squashed = ndtr(0.8 * features)
    return np.hstack([squashed - anchor for anchor in _ANCHORS])


def _pair_terms(rising: np.ndarray) -> tuple[np.ndarray, np.ndarray, Floats]:
    """The products of two sides that can keep their direction, and the sign that does so (0 for any)."""
    count = len(rising)
    first, second = np.nonzero(np.tile(np.triu(np.ones((count, count)), 1), (3, 3)))
    side_sign, side_rises = np.repeat([1, 0, -1], count), np.tile(rising, 3)
    # A product rises with one side where the other has the coefficient's sign.
    for_first, for_second = side_sign[second] * side_rises[first], side_sign[first] * side_rises[second]
    signs = np.sign(for_first + for_second)
    directed = (side_sign[first] != 0) & (side_sign[second] != 0) & (for_first * for_second >= 0)
    centred = (side_sign[first] == 0) & (side_sign[second] == 0) & ~side_rises[first] & ~side_rises[second]
    usable = directed | centred
    return first[usable], second[usable], signs[usable].astype(float)


def _single_effects(
    design: Floats, response: Floats, signs: Floats, prior: Floats, learn_noise: bool
) -> Floats:
    """The posterior mean coefficients, by refitting each effect in turn to what the others leave."""
    rows = len(design)
    count = int(np.clip(rows // 5, 4, 12))
    design = design * np.where(signs < 0, -1, 1)
    signed, energy = np.flatnonzero(signs), (design**2).sum(axis=0)
    log_prior = np.log(prior * (1 - _PRIOR_NO_EFFECT) / len(_EFFECT_VARIANCES) / _PRIOR_NO_EFFECT)
    means, fits, fit_variances = np.zeros((count, len(signs))), np.zeros((count, rows)), np.zeros(count)
    noise, residual = 0.3 if learn_noise else 1.0, response.copy()
    for _sweep in range(12):
        before = residual.copy()
        variance = 1 / (energy / noise + 1 / _EFFECT_VARIANCES)
        std, log_base = np.sqrt(variance), log_prior + 0.5 * np.log(variance / _EFFECT_VARIANCES)
        for effect in range(count):
            residual += fits[effect]
            score = std * (residual @ design / noise)
            log_odds = log_base + 0.5 * score**2
            mean = score.copy()
            log_tail = log_ndtr(score[:, signed])
            log_odds[:, signed] += np.log(2) + log_tail
            mean[:, signed] += np.exp(-0.5 * score[:, signed] ** 2 - log_tail) / np.sqrt(2 * np.pi)
            top = max(log_odds.max(), 0)
            chance = np.exp(log_odds - top)
            chance /= chance.sum() + np.exp(-top)
            means[effect] = (chance * mean * std).sum(axis=0)
            fits[effect] = design @ means[effect]
            square = (chance * variance * (1 + score * mean)).sum(axis=0)
            fit_variances[effect] = square @ energy - fits[effect] @ fits[effect]
            residual -= fits[effect]
        if learn_noise:
            noise = max((residual @ residual + fit_variances.sum()) / rows, 1e-4)
        if np.mean((residual - before) ** 2) < 1e-3 * noise:
            break
    return means.sum(axis=0) * np.where(signs < 0, -1, 1)
