"""How a field follows its covariates, where what they leave unexplained is itself correlated in space.

The slopes are a Bayesian average over which covariates matter, how much, and how the residuals are
correlated. Two plain answers compete with the fitted slopes: no covariate matters, or the field runs
parallel to one of them, as a deep horizon does to a shallow one.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.spatial.distance import cdist

from geohazard.spatial.samples import extent
from geohazard.spatial.variogram.importance import normalised
from geohazard.spatial.variogram.model import correlate

LEAST_PAIRS = 6
"""Fewer holes with both the field and a covariate say nothing of how the two are related."""

_MOST_HOLES = 300
_ALL_SUBSETS_UP_TO = 6
_PRIOR_OF_NONE, _PRIOR_OF_PARALLEL = 0.45, 0.15
_SIGNAL_TO_NOISE = (0.4, 2.0, 10.0, 100.0)
# Matérn's smoothness, and the range as a share of the extent.
_STRUCTURES = ((0.5, 0.15), (0.5, 0.5), (0.5, 2.0), (1.5, 0.3), (1.5, 1.0))
_NUGGET_SHARES = (0.02, 0.2, 0.7)


@dataclass(frozen=True, eq=False)
class Regression:
    slopes: np.ndarray
    support: float
    """The chance that any covariate matters."""
    widening: float
    """The factor on the residuals' standard deviation that allows for the error of the slopes."""


def regress(
    xy: np.ndarray, values: np.ndarray, error_variance: np.ndarray, covariates: np.ndarray
) -> Regression:
    """Fit the slopes of the values on covariates (holes, columns), which have no gaps and all vary."""
    rows = np.lexsort(xy.T)[np.unique(np.linspace(0, len(xy) - 1, _MOST_HOLES).round().astype(int))]
    table = np.column_stack([covariates, values])
    spread = table.std(axis=0)
    table = ((table - table.mean(axis=0)) / spread)[rows]
    grams, log_determinants = _whitened(xy[rows], table, error_variance[rows] / spread[-1] ** 2)
    centres, roots, log_prior = _hypotheses(spread[:-1] / spread[-1])

    # Axes: the residuals' correlation, the hypothesis, the covariates.
    among, with_values = grams[:, None, :-1, :-1], grams[:, None, :-1, -1]
    unmet = with_values - (among @ centres[..., None])[..., 0]
    precision = roots[:, :, None] * among * roots[:, None] + np.eye(roots.shape[1])
    covariance = roots[:, :, None] * np.linalg.inv(precision) * roots[:, None]
    shift = (covariance @ unmet[..., None])[..., 0]
    misfit = grams[:, -1:, -1] - (centres * (with_values + unmet) + shift * unmet).sum(axis=-1)
    freedom, misfit = len(rows) - 1, np.maximum(misfit, 1e-12)
    penalty = log_determinants[:, None] + np.linalg.slogdet(precision)[1] + freedom * np.log(misfit)
    weights = normalised(log_prior - penalty / 2)

    slopes = np.einsum("ch,chk->k", weights, centres + shift)
    fitted_terms = float(np.sum(weights * (covariance * among).sum(axis=(2, 3))))
    widening = np.sqrt((freedom + fitted_terms) / max(freedom - fitted_terms, 1))
    return Regression(slopes * spread[-1] / spread[:-1], float(1 - weights[:, 0].sum()), float(widening))


def _whitened(xy: np.ndarray, table: np.ndarray, noise: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each correlation, the columns' products about their means, and its restricted log determinant."""
    squared = cdist(xy, xy, "sqeuclidean") / (extent(xy) or 1.0) ** 2
    columns, grams, log_determinants = np.column_stack([np.ones(len(xy)), table]), [], []
    for smoothness, length in _STRUCTURES:
        alike = correlate(squared / length**2, "matern", smoothness)
        alike /= max(1 - alike.mean(), 1e-3)  # unit variance within the area, however long the range
        for share in _NUGGET_SHARES:
            root = cholesky((1 - share) * alike + np.diag(share + noise), lower=True, check_finite=False)
            white = solve_triangular(root, columns, lower=True, check_finite=False)
            gram = white.T @ white
            grams.append(gram[1:, 1:] - np.outer(gram[0, 1:], gram[0, 1:]) / gram[0, 0])
            log_determinants.append(2 * np.log(root.diagonal()).sum() + np.log(gram[0, 0]))
    return np.array(grams), np.array(log_determinants)


def _hypotheses(parallel: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The slopes' prior means and standard deviations, and the log prior, with no slope at all first.

    ``parallel`` is a slope of one, in standard units.
    """
    count = len(parallel)
    if count <= _ALL_SUBSETS_UP_TO:
        subsets = np.array(list(product((0, 1), repeat=count))[1:])
    else:
        subsets = np.vstack([np.eye(count), 1 - np.eye(count), np.ones(count)])
    sizes = subsets.sum(axis=1).astype(int)
    roots = np.vstack([subsets * np.sqrt(ratio / sizes[:, None]) for ratio in _SIGNAL_TO_NOISE])
    # That all covariates matter is as likely as that some do, and every number of them as likely as another.
    shares = np.tile(1 / np.bincount(sizes)[sizes] + count * (sizes == count), len(_SIGNAL_TO_NOISE))
    fitted = (1 - _PRIOR_OF_NONE - _PRIOR_OF_PARALLEL) * shares / shares.sum()
    return (
        np.vstack([np.zeros(count), np.diag(parallel), 0 * roots]),
        np.vstack([np.zeros((1 + count, count)), roots]),
        np.log(np.r_[_PRIOR_OF_NONE, np.full(count, _PRIOR_OF_PARALLEL / count), fitted]),
    )
