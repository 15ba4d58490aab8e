"""Bayes classifiers on per-class densities: the published KDE-Bayes, its mixed form, and Gaussian Bayes.

Method: "Prediction of the Water-Bearing Properties of Weathered Bedrock Aquifers Based on Kernel Density
Estimator-Bayes Discriminant", equations 3 to 5, with the standard Gaussian kernel. With few rows these
classifiers are far surer than they are right; :mod:`geohazard.learning.averaged_kde` is the remedy.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from scipy.stats import shapiro

from geohazard.learning.arrays import Floats, Integers, in_blocks
from geohazard.terms.skill import SIGNIFICANCE

_PAIRS_AT_ONCE = 100_000


def silverman_bandwidth(spread: Floats, count: int | Integers) -> Floats:
    return 1.06 * spread * np.asarray(count, dtype=float) ** -0.2


def shapiro_wilk(matrix: Floats) -> Floats:
    """(W, p) for each column; NaN for one that is constant or has under three values."""
    columns = [column[~np.isnan(column)][:5000] for column in matrix.T]
    return np.array([shapiro(c) if len(c) >= 3 and np.ptp(c) > 0 else (np.nan, np.nan) for c in columns])


def fails_normality(matrix: Floats) -> NDArray[np.bool_]:
    return shapiro_wilk(matrix)[:, 1] < SIGNIFICANCE


def class_spread(members: Floats, everyone: Floats) -> Floats:
    """Each factor's standard deviation in a class; over all rows where the class shows none.

    A class of one hole, or a factor constant within a class, would otherwise get a bandwidth of zero.
    """
    own, overall = _spread(members), _spread(everyone)
    return np.where(own > 1e-9 * overall, own, np.where(overall > 0, overall, 1.0))


def bayes_probabilities(
    matrix: Floats, classes: Integers, count: int, queries: Floats, by_kernel: NDArray[np.bool_]
) -> Floats:
    """P(class | factors), with the class shares as priors.

    The factors marked ``by_kernel`` share a product-kernel density; the others get a normal density each.
    A factor that a query lacks is integrated out, and a training row that lacks one stands in with its
    class's normal density.
    """
    varying = _spread(matrix) > 0
    matrix, queries, by_kernel = matrix[:, varying], queries[:, varying], by_kernel[varying]
    log_joint = np.full((len(queries), count), -np.inf)
    for code in np.unique(classes):
        members = matrix[classes == code]
        present = (~np.isnan(members)).sum(axis=0)
        spread = class_spread(members, matrix)
        centre = np.where(
            present > 0, np.nansum(members, axis=0) / np.maximum(present, 1), np.nanmean(matrix, 0)
        )
        use_row = by_kernel & ~np.isnan(members)
        widths = np.where(use_row, silverman_bandwidth(spread, np.maximum(present, 1)), spread)
        centres = np.where(use_row, members - centre, 0)
        # The class's share cancels the 1/n of its density, which leaves the plain sum.
        log_joint[:, code] = _log_kernel_sums(queries - centre, centres, widths)
    return softmax(log_joint, axis=1)


def _log_kernel_sums(queries: Floats, centres: Floats, widths: Floats) -> Floats:
    """For each query, the log of the sum over rows of a product of normal kernels, bar a constant.

    The exponent is a quadratic in the query, so all pairs take one matrix product.
    """
    kernels = np.hstack(
        [-0.5 / widths**2, centres / widths**2, -0.5 * (centres / widths) ** 2 - np.log(widths)]
    )
    kernels, repeats = np.unique(kernels, axis=0, return_counts=True)

    def of_block(block: Floats) -> Floats:
        filled = np.nan_to_num(block)
        exponents = kernels @ np.hstack([filled**2, filled, ~np.isnan(block)]).T
        largest = exponents.max(axis=0)
        exponents -= largest
        # Smaller terms add nothing, and are slow to underflow.
        return largest + np.log(repeats @ np.exp(np.maximum(exponents, -60, out=exponents), out=exponents))

    return in_blocks(of_block, queries, max(1, _PAIRS_AT_ONCE // len(kernels)))


def _spread(matrix: Floats) -> Floats:
    columns = [column[~np.isnan(column)] for column in matrix.T]
    return np.array([column.std(ddof=1) if len(column) and np.ptp(column) > 0 else 0.0 for column in columns])
