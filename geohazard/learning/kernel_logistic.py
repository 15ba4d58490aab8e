"""Multinomial logistic regression with a rational quadratic kernel."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from geohazard.learning.discriminants import squared_distances, whitening, within_covariance

_MAX_CENTRES = 500
_PRIOR_VARIANCE = 12.0
_SQUARED_LENGTH_SCALE = 0.3
_SHRINKAGE = 0.6


@dataclass(frozen=True)
class KernelLogistic:
    """The mode of a Gaussian-process classifier. Distances count in units of the spread within classes.

    The kernel mixes all length scales: it follows both a repeated sampling place and a regional trend.
    """

    whiten: np.ndarray
    centres: np.ndarray
    coefficients: np.ndarray
    intercepts: np.ndarray

    @classmethod
    def fit(cls, rows: np.ndarray, classes: np.ndarray, rng: np.random.Generator) -> Self:
        whiten = whitening(within_covariance(rows, classes, _SHRINKAGE))
        whiten /= np.sqrt(max((rows @ whiten).var(axis=0).sum(), 1e-12))
        points = rows @ whiten
        centres = points[np.sort(rng.permutation(len(rows))[:_MAX_CENTRES])]
        values, vectors = np.linalg.eigh(_kernel(centres, centres))
        basis = vectors[:, values > 1e-6] / np.sqrt(values[values > 1e-6])
        design = np.column_stack([_kernel(points, centres) @ basis, np.ones(len(rows))])
        truth = np.eye(classes.max() + 1)[classes]
        # Dividing by the curvature along each basis function cuts the steps several times over.
        step = 1 / np.sqrt(0.1 * (design**2).sum(axis=0) + 1 / _PRIOR_VARIANCE)[:, None]

        def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
            weights = flat.reshape(-1, truth.shape[1]) * step
            logs = log_softmax(design @ weights, axis=1)
            slope = design.T @ (np.exp(logs) - truth) + weights / _PRIOR_VARIANCE
            return (weights**2).sum() / (2 * _PRIOR_VARIANCE) - (truth * logs).sum(), (slope * step).ravel()

        start = np.zeros(design.shape[1] * truth.shape[1])
        found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-6})
        weights = found.x.reshape(-1, truth.shape[1]) * step
        return cls(whiten, centres, basis @ weights[:-1], weights[-1])

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        similarity = _kernel(rows @ self.whiten, self.centres)
        return softmax(similarity @ self.coefficients + self.intercepts, axis=1)


def _kernel(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    squares = squared_distances(rows, others)
    squares += _SQUARED_LENGTH_SCALE
    return np.sqrt(np.divide(_SQUARED_LENGTH_SCALE, squares, out=squares), out=squares)
