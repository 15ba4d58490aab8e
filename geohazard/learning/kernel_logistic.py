"""Multinomial logistic regression with a Matérn kernel."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import log_softmax, softmax

from geohazard.learning.discriminants import whitening, within_covariance

_MOST_CENTRES = 500
_PRIOR_VARIANCE = 10.0


def squared_distances(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    squares = (rows**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * rows @ others.T
    return np.maximum(squares, 0, out=squares)


@dataclass(frozen=True)
class KernelLogistic:
    """The mode of a Gaussian-process classifier. Distances count in units of the spread within classes."""

    whiten: np.ndarray
    centres: np.ndarray
    coefficients: np.ndarray
    intercepts: np.ndarray

    @classmethod
    def fit(cls, rows: np.ndarray, classes: np.ndarray, rng: np.random.Generator) -> Self:
        from scipy.optimize import minimize

        whiten = whitening(within_covariance(rows, classes, shrinkage=0.3))
        whiten /= np.sqrt(max((rows @ whiten).var(axis=0).sum(), 1e-12))
        points = rows @ whiten
        centres = points[np.sort(rng.permutation(len(rows))[:_MOST_CENTRES])]
        values, vectors = np.linalg.eigh(_matern(centres, centres))
        basis = vectors[:, values > 1e-6] / np.sqrt(values[values > 1e-6])
        design = np.column_stack([_matern(points, centres) @ basis, np.ones(len(rows))])
        truth = np.eye(classes.max() + 1)[classes]
        # Dividing by the curvature along each basis function cuts the steps several times over.
        step = 1 / np.sqrt(0.1 * (design**2).sum(axis=0) + 1 / _PRIOR_VARIANCE)[:, None]

        def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
            weights = flat.reshape(-1, truth.shape[1]) * step
            logs = log_softmax(design @ weights, axis=1)
            slope = design.T @ (np.exp(logs) - truth) + weights / _PRIOR_VARIANCE
            return (weights**2).sum() / (2 * _PRIOR_VARIANCE) - (truth * logs).sum(), (slope * step).ravel()

        start = np.zeros(design.shape[1] * truth.shape[1])
        weights = minimize(loss, start, jac=True, method="L-BFGS-B").x.reshape(-1, truth.shape[1]) * step
        return cls(whiten, centres, basis @ weights[:-1], weights[-1])

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        similarity = _matern(rows @ self.whiten, self.centres)
        return softmax(similarity @ self.coefficients + self.intercepts, axis=1)


def _matern(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    reach = np.sqrt(3 * squared_distances(rows, others))
    return (1 + reach) * np.exp(-reach)
