"""What a classifier cannot rule out, and when a row belongs to none of its classes."""

import numpy as np

from geohazard.learning.arrays import Floats, Integers, in_blocks, patterns, safe_std, spaced
from geohazard.learning.discriminants import squared_distances, whitening, within_covariance
from geohazard.learning.validation import class_shares

CONFIDENCE = 0.95
_REFERENCE_ROWS = 1000
_BLOCK_CELLS = 500_000


def plausible_limits(classes: Integers, held_out: Floats) -> Floats:
    """For each class, the probability below which it is ruled out: conformal prediction.

    The limits keep the true class in ``CONFIDENCE`` of the held-out rows. They are lower for a rare class,
    which would otherwise bear most of the misses, and never above 1 - ``CONFIDENCE``.
    """
    count = held_out.shape[1]
    class_scale = np.sqrt(count * class_shares(classes, count))
    scores = np.sort((held_out / class_scale)[np.arange(len(classes)), classes])
    allowed_misses = int((1 - CONFIDENCE) * (len(scores) + 1))
    limit = scores[allowed_misses - 1] if allowed_misses else scores.min(initial=0.02) / 2
    return np.minimum(limit * class_scale, 1 - CONFIDENCE)


def plausible(probabilities: Floats, limits: Floats) -> np.ndarray:
    return (probabilities >= limits) | (probabilities == probabilities.max(axis=1, keepdims=True))


def class_distances(training: Floats, classes: Integers, groups: Integers, rows: Floats) -> Floats:
    """Each row's distance to the nearest training row of each class. 1 is the limit of the familiar.

    Distances count in units of the spread within classes, over the columns that the row has. The limit
    lies just past what 98 % of the training rows reach when their own group is left out.
    """
    scores = np.where(np.isnan(rows).all(axis=1), np.nan, 0)[:, None].repeat(len(np.unique(classes)), axis=1)
    varied = np.ptp(training, axis=0) > 0
    for chosen, filled in patterns(rows):
        if (columns := filled & varied).any():
            scores[chosen] = _distances(training[:, columns], classes, groups, rows[chosen][:, columns])
    return scores


def _distances(training: Floats, classes: Integers, groups: Integers, rows: Floats) -> Floats:
    centre, std = training.mean(axis=0), safe_std(training)
    codes = np.unique(classes, return_inverse=True)[1]
    crowding = training.shape[1] / len(training)
    whiten = whitening(within_covariance(training / std, codes, np.clip(2 * crowding, 0.3, 1))) / std[:, None]
    points, block = (training - centre) @ whiten, max(_BLOCK_CELLS // len(training), 1)

    def to_other_groups(indices: np.ndarray) -> Floats:
        squares = squared_distances(points[indices], points)
        return np.where(groups[indices, None] == groups, np.inf, squares).min(axis=1)

    reached = np.sqrt(in_blocks(to_other_groups, spaced(len(points), _REFERENCE_ROWS), block))
    # The bounds keep one mistyped row from widening the limit, and a small table from narrowing it.
    usual, rare = np.quantile(np.minimum(reached, 1e6), [0.9, 0.98])
    limit = max(np.clip(1.15 * rare, 1.4 * usual, 2 * usual) * (1 + crowding**2), 1.0)
    points, starts = points[np.argsort(codes)], np.searchsorted(np.sort(codes), np.unique(codes))

    def to_classes(part: Floats) -> Floats:
        return np.minimum.reduceat(squared_distances(part, points), starts, axis=1)

    return np.sqrt(in_blocks(to_classes, (rows - centre) @ whiten, block)) / limit
