"""Weights and breaks of a weighted index."""

from dataclasses import dataclass

import numpy as np

CONSISTENT_BELOW = 0.1
# For 3 to 10 factors. Larger matrices are held to the last, which is the stricter reading.
_RANDOM_INDEX = (0.58, 0.90, 1.12, 1.24, 1.32, 1.41, 1.45, 1.49)
_QUANTILES = 2000


@dataclass(frozen=True, eq=False)
class Priorities:
    weights: np.ndarray
    consistency_ratio: float
    least_consistent: tuple[int, int]
    """The row and column of the comparison that the weights contradict most."""


def ahp_weights(comparisons: np.ndarray) -> Priorities:
    """The principal eigenvector of a reciprocal matrix, as in Saaty's "The Analytic Hierarchy Process"."""
    count = len(comparisons)
    spectrum, vectors = np.linalg.eig(comparisons)
    principal = spectrum.real.argmax()
    weights = vectors[:, principal].real / vectors[:, principal].real.sum()
    excess = max(spectrum[principal].real - count, 0)
    ratio = excess / ((count - 1) * _RANDOM_INDEX[min(count, 10) - 3]) if count > 2 else 0.0
    misfit = np.triu(np.abs(np.log(comparisons * weights / weights[:, None])))
    row, column = divmod(int(misfit.argmax()), count)
    return Priorities(weights, float(ratio), (row, column))


def entropy_weights(scaled: np.ndarray) -> np.ndarray:
    """From (places, factors) of values that are not negative. The more uneven a factor, the more weight."""
    totals = scaled.sum(axis=0)
    shares = np.divide(scaled, totals, out=np.full(scaled.shape, 1 / len(scaled)), where=totals > 0)
    entropy = -(shares * np.log(np.where(shares > 0, shares, 1))).sum(axis=0) / np.log(len(scaled))
    spread = np.maximum(1 - entropy, 1e-12)
    return spread / spread.sum()


def combined_weights(judged: np.ndarray, entropy: np.ndarray) -> np.ndarray:
    """The geometric mean: the weights of least relative entropy to the two."""
    mean = np.sqrt(judged * entropy)
    return mean / mean.sum()


def natural_breaks(values: np.ndarray, classes: int) -> tuple[float, ...]:
    """Jenks's optimal breaks, each midway between two classes. Fewer where the values are too alike.

    Evenly spaced quantiles stand in for many values, where a random sample would differ from run to run.
    """
    if len(values) > _QUANTILES:
        values = np.sort(values)[((np.arange(_QUANTILES) + 0.5) * len(values) / _QUANTILES).astype(int)]
    distinct, counts = np.unique(values, return_counts=True)
    if (classes := min(classes, len(distinct))) < 2:
        return ()
    starts = _optimal_starts(distinct, counts, classes)
    return tuple(np.unique(((distinct[starts - 1] + distinct[starts]) / 2).round(4)).tolist())


def _optimal_starts(values: np.ndarray, counts: np.ndarray, classes: int) -> np.ndarray:
    """Where each class but the first begins, for the least sum of squares within the classes.

    This is the recursion of Fisher's "On Grouping for Maximum Homogeneity". The best start of the last class
    never falls as its end rises, so each end is searched only between the starts of two solved ends.
    """
    size = len(values)
    weight = np.r_[0, counts.cumsum()]
    total = np.r_[0, (counts * (values - values.mean())).cumsum()]
    # The squares of the values add up to the same for any breaks, and are left out of the cost.
    cost = np.r_[np.inf, -(total[1:] ** 2) / weight[1:]]
    choices = []
    for _class in range(1, classes):
        earlier, cost = cost, np.full(size + 1, np.inf)
        start = np.r_[np.zeros(size + 1, int), size - 1]
        for step in 2 ** np.arange(size.bit_length())[::-1]:
            ends = np.arange(step, size + 1, 2 * step)
            first = start[ends - step]
            lengths = np.minimum(start[np.minimum(ends + step, size + 1)], ends - 1) - first + 1
            offsets = lengths.cumsum() - lengths
            end, tried = ends.repeat(lengths), np.arange(lengths.sum()) + (first - offsets).repeat(lengths)
            costs = earlier[tried] - (total[end] - total[tried]) ** 2 / (weight[end] - weight[tried])
            cost[ends] = np.minimum.reduceat(costs, offsets)
            start[ends] = np.minimum.reduceat(np.where(costs == cost[end], tried, size), offsets)
        choices.append(start)
    starts = [size]
    for start in reversed(choices):
        starts.append(start[starts[-1]])
    return np.array(starts[:0:-1])
