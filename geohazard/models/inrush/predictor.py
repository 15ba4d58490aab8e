"""One fitted inrush model of either method: gaps filled, the breach rule applied, and intervals."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, ndtri

from geohazard.learning.arrays import Floats, Integers, in_blocks
from geohazard.learning.gaps import Imputer
from geohazard.learning.intervals import Intervals
from geohazard.learning.link import padded_expit, padded_logit, rarity
from geohazard.learning.monotone.blend import Blend, fit_blend
from geohazard.models.inrush.physics import FloorFeatures, Keys, breached, directions
from geohazard.models.inrush.published import Pipeline, Recipe, fit_published
from geohazard.terms.folds import deal_folds
from geohazard.terms.progress import Progress, silent

HIGHEST = 0.999
"""The probability of a breached floor, which no other prediction exceeds."""


@dataclass(frozen=True)
class Predictor:
    features: FloorFeatures
    gaps: Imputer
    learner: Blend | Pipeline
    spread: Intervals
    lowest: float
    """No prediction is below this: the data cannot show that an inrush is impossible."""
    shift: float = 0.0
    """Added to the log odds, to move from the table's share of inrushes to the base rate."""

    def probability(self, matrix: Floats) -> Floats:
        """The inrush probability, averaged over imputations where factors are missing; NaN if all are."""
        return in_blocks(self._mean_and_variance, matrix)[:, 0]

    def estimate(self, matrix: Floats, level: float) -> tuple[Floats, Floats, Floats]:
        """The probability, and lower and upper bounds that hold it with chance ``level``."""
        probability, imputation_variance = in_blocks(self._mean_and_variance, matrix).T
        padding, filled = self.spread.padding, self.gaps.fill(matrix)
        # A small table may hide what an absent factor does, so each absent one widens the interval.
        variance = self.spread.half_width(filled, level) ** 2 * (1 + np.isnan(matrix).mean(axis=1))
        half_width = np.sqrt(variance + imputation_variance * ndtri(0.5 + level / 2) ** 2)
        # A breach is a rule and no finding, so its interval reaches down to what the cases suggest.
        through, learned = breached(matrix, self.features.keys), probability.copy()
        learned[through] = self._learned(filled[through])
        lower = padded_expit(padded_logit(learned, padding) - half_width, padding)
        upper = padded_expit(padded_logit(probability, padding) + half_width, padding)
        return probability, np.minimum(lower, probability), np.maximum(upper, probability)

    def _mean_and_variance(self, matrix: Floats) -> Floats:
        """Two columns: the probability, and the variance that gaps add on the scale of the intervals."""
        missing = np.isnan(matrix)
        whole, partial = ~missing.any(axis=1), missing.any(axis=1) & ~missing.all(axis=1)
        mean, imputation_variance = np.full(len(matrix), np.nan), np.zeros(len(matrix))
        mean[whole] = self._with_breach_rule(matrix[whole])
        if partial.any():
            draws = self.gaps.draws(matrix[partial])
            drawn = self._with_breach_rule(draws.reshape(-1, draws.shape[2])).reshape(draws.shape[:2])
            mean[partial] = drawn.mean(axis=1)
            imputation_variance[partial] = padded_logit(drawn, self.spread.padding).var(axis=1)
        return np.column_stack([mean.clip(self.lowest, HIGHEST), imputation_variance])

    def _with_breach_rule(self, matrix: Floats) -> Floats:
        return np.where(breached(matrix, self.features.keys), HIGHEST, self._learned(matrix))

    def _learned(self, matrix: Floats) -> Floats:
        inputs = self.features(matrix) if isinstance(self.learner, Blend) else matrix
        probability = in_blocks(self.learner, inputs).clip(self.lowest, HIGHEST)
        return expit(logit(probability) + self.shift) if self.shift else probability


def inner_folds(target: Floats, groups: Integers, random_state: int | None) -> Integers:
    """The folds on which a fit tunes itself. With too few groups for that, rows are dealt singly."""
    sizes = np.unique(groups, return_counts=True)[1]
    if len(sizes) < 3 or len(groups) - sizes.max() < 4:
        groups = np.arange(len(groups))
    return deal_folds(groups, target, 5 if len(target) <= 200 else 3, random_state)


def lowest_probability(target: Floats) -> float:
    return (1 - HIGHEST) * rarity(target)


def fit_imputer(matrix: Floats, keys: Keys) -> Imputer:
    # If pressure steered the guess at another factor, risk could fall through it as pressure rose.
    return Imputer.fit(matrix, informs=directions(keys) == 0)


def fit_predictor(
    matrix: Floats,
    target: Floats,
    groups: Integers,
    keys: Keys,
    recipe: Recipe | None,
    binary: bool,
    random_state: int | None,
    progress: Progress = silent,
) -> Predictor:
    """Fit the published ``recipe``, or the default blend if there is none."""
    gaps = fit_imputer(matrix, keys)
    filled = gaps.fill(matrix)
    features = FloorFeatures.fit(filled, keys)
    folds = inner_folds(target, groups, random_state)
    learner: Blend | Pipeline
    if recipe:
        learner, held_out = fit_published(filled, target, keys, recipe, folds, progress)
    else:
        learner, held_out = fit_blend(
            features(filled), target, features.rising(), folds, binary, random_state, progress
        )
    spread = (
        Intervals.of_outcomes(filled, held_out) if binary else Intervals.of_errors(filled, target, held_out)
    )
    return Predictor(features, gaps, learner, spread, lowest_probability(target))
