"""What straight slopes miss: holes whose covariates are alike have alike residuals, nearby holes most of all.

This is a Gaussian process over position and covariates together, averaged over a few strengths of each part.
"""

from itertools import product

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.spatial.distance import cdist

from geohazard.spatial.variogram.importance import normalised
from geohazard.spatial.variogram.model import Variogram, correlate

_LEAST_HOLES, _MOST_HOLES, _MOST_PAIRS = 20, 500, 1_000_000
"""With fewer measured holes there is nothing to gain, and with more it is slow."""
_WIDTH = 2.0
_LOCAL_SHARES = (0.0, 0.6, 1.0)
_CURVATURES = (0.0, 1.0)
# Factors on the range and the nugget: what likeness explains had passed for noise.
_RESCALINGS = ((1.0, 1.0), (1.0, 0.3), (2.5, 0.7), (2.5, 0.2))


def likeness_gain(
    variogram: Variogram, xy: np.ndarray, covariates: np.ndarray, residuals: np.ndarray, error: np.ndarray
) -> np.ndarray:
    """What likeness adds to the kriged residual at each hole whose own is NaN, and 0 at the others."""
    known, gain = ~np.isnan(residuals), np.zeros(len(xy))
    count, values = known.sum(), residuals[known] - residuals[known].mean()
    if not (
        _LEAST_HOLES <= count <= _MOST_HOLES and count**2 < count * len(xy) <= _MOST_PAIRS and values.any()
    ):
        return gain
    scores, places = (covariates - covariates.mean(axis=0)) / covariates.std(axis=0), xy @ variogram.axes
    alike = np.exp(-cdist(scores, scores[known], "sqeuclidean") / (_WIDTH * scores.shape[1]))
    squared = cdist(places, places[known], "sqeuclidean")
    estimates, log_likelihoods = [], []
    for longer, quieter in _RESCALINGS:
        near = variogram.psill * correlate(squared / longer**2, variogram.model, variogram.smoothness)
        noise = np.diag(quieter * variogram.nugget + error[known] ** 2 + 1e-6 * variogram.sill)
        for share, curvature in product(_LOCAL_SHARES, _CURVATURES):
            covariance = near * (1 - share + share * alike) + values.var() * (1 + curvature * alike)
            factor = cho_factor(covariance[known] + noise, check_finite=False)
            weights = cho_solve(factor, values, check_finite=False)
            estimates.append(covariance[~known] @ weights)
            log_likelihoods.append(-count / 2 * np.log(values @ weights) - np.log(factor[0].diagonal()).sum())
    gain[~known] = normalised(np.array(log_likelihoods)) @ np.array(estimates) - estimates[0]
    return gain
