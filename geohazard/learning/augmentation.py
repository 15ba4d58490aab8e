"""More rows like the given ones, drawn from a Gaussian mixture."""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy.special import rel_entr

from geohazard.learning.arrays import Floats, safe_std

_RIDGE = 0.01  # on standardised columns: keeps collinear columns and small clusters invertible
_MAX_COMPONENTS = 4
_MAX_LEVELS = 5


def generate_rows(
    rows: Floats, count: int, *, shares: Sequence[int] = (), random_state: int | None = 0
) -> Floats:
    """``count`` new rows. Put the target among the columns, so that it is drawn with its factors.

    The mixture is chosen by BIC. Its components share one covariance unless there are rows enough for
    each to have its own. Values stay within each column's range; a column of a few levels keeps to
    them; and the ``shares`` columns add up to no more than one, or to one if they do in ``rows``.
    """
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    centre, scale = rows.mean(axis=0), safe_std(rows)
    standard = (rows - centre) / scale
    most = int(np.clip(len(rows) // 8, 1, _MAX_COMPONENTS))
    shapes = [(size, "tied") for size in range(1, most + 1)]
    shapes += [(size, "full") for size in range(2, most + 1) if len(rows) >= 4 * size * rows.shape[1]]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # a poor fit loses on BIC anyway
        mixtures = [
            GaussianMixture(size, covariance_type=shape, reg_covar=_RIDGE, random_state=random_state).fit(
                standard
            )
            for size, shape in shapes
        ]
    mixture = min(mixtures, key=lambda fitted: fitted.bic(standard))
    return _possible(centre + scale * mixture.sample(count)[0], rows, list(shares))


def _possible(drawn: Floats, rows: Floats, shares: list[int]) -> Floats:
    drawn = drawn.clip(rows.min(axis=0), rows.max(axis=0))
    for index, column in enumerate(rows.T):
        if len(levels := np.unique(column)) <= _MAX_LEVELS:
            drawn[:, index] = levels[np.abs(drawn[:, [index]] - levels).argmin(axis=1)]
    if shares:
        total = drawn[:, shares].sum(axis=1, keepdims=True)
        whole = np.allclose(rows[:, shares].sum(axis=1), 1, atol=0.02)
        drawn[:, shares] /= np.where((total > 1) | (whole & (total > 0)), total, 1)
    return drawn


def kl_divergence(original: Floats, generated: Floats, bins: int = 5) -> Floats:
    """KL(original ‖ generated) of each column, in nats, over bins that hold equal shares of the original."""
    divergences = []
    for real, made in zip(original.T, generated.T, strict=True):
        edges = np.unique(np.quantile(real, np.arange(1, bins) / bins))
        counts = [
            np.bincount(np.searchsorted(edges, part), minlength=len(edges) + 1) for part in (real, made)
        ]
        used = counts[0] + counts[1] > 0
        smoothed = [count[used] + 0.5 for count in counts]
        divergences.append(rel_entr(*(count / count.sum() for count in smoothed)).sum())
    return np.array(divergences)
