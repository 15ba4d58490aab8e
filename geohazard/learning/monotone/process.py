"""A Gaussian process with a linear trend, in which rising features enter the trend alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, lapack, solve_triangular
from scipy.optimize import lsq_linear, minimize
from scipy.spatial.distance import cdist

from geohazard.learning.arrays import Floats, spaced

_TUNING_ROWS = 150
_KERNEL_ROWS = 1200
_LEVEL_VARIANCE = 4.0
_MONOTONE_PRIOR_FACTOR = 2  # a feature with a known direction is likelier to matter
# Normal priors on the logarithms of: trend variance, curve variance, inverse squared length, noise.
_PRIOR_MEAN = np.array([-0.7, -1.0, -1.0, -1.5])
_PRIOR_STD = np.array([1.5, 2.0, 1.5, 2.5])


@dataclass(frozen=True)
class Process:
    """level + x · slopes + Σ dual_i exp(-|(x - centre_i) × stretch|² / 2)."""

    level: float
    slopes: Floats
    stretch: Floats
    centres: Floats
    dual: Floats

    def __call__(self, features: Floats) -> Floats:
        return (
            self.level
            + features @ self.slopes
            + _rbf_kernel(features, self.centres, self.stretch) @ self.dual
        )

    @classmethod
    def flat(cls, features: int) -> Self:
        """Zero everywhere."""
        return cls(0.0, np.zeros(features), np.zeros(features), np.zeros((1, features)), np.zeros(1))


def fit_process(
    features: Floats,
    response: Floats,
    rising: np.ndarray,
    noise: Floats | None,
    *,
    relevance_std: float,
    straight: bool = False,
) -> Process:
    """Fit standardised features, with the kernel at the peak of its posterior.

    ``noise`` is each row's variance, or None to estimate one for a standardised response.
    ``relevance_std`` is the prior spread of the features' log relevance: at 0 all count alike, as in
    ridge regression; at 2 a few may dominate. No ``rising`` feature gets a negative slope.
    If ``straight``, the trend is all there is.
    """
    tuning = spaced(len(features), _TUNING_ROWS)
    evidence = _Evidence(
        features[tuning],
        response[tuning],
        rising,
        ~rising & (not straight),
        None if noise is None else noise[tuning],
        relevance_std,
    )
    start = np.zeros(4 + (features.shape[1] if relevance_std else 0))
    best = minimize(
        evidence, start, jac=True, method="L-BFGS-B", bounds=[(-4, 4)] * len(start), options={"ftol": 1e-4}
    )
    slope_variance, curve_variance, stretch, estimated_noise = evidence.settings(best.x)

    kept = spaced(len(features), _KERNEL_ROWS)
    features, response = features[kept], response[kept]
    covariance = curve_variance * _rbf_kernel(features, features, stretch)
    covariance += np.diag(np.full(len(kept), estimated_noise) if noise is None else noise[kept])
    root = cholesky(covariance, lower=True)
    design = np.column_stack([np.ones(len(kept)), features])
    whitened = solve_triangular(root, np.column_stack([design, response]), lower=True)
    trend = lsq_linear(
        np.vstack([whitened[:, :-1], np.diag(np.r_[_LEVEL_VARIANCE, slope_variance] ** -0.5)]),
        np.r_[whitened[:, -1], np.zeros(design.shape[1])],
        bounds=(np.where(np.r_[False, rising], 0, -np.inf), np.inf),
        method="bvls",
    ).x
    dual = curve_variance * cho_solve((root, True), response - design @ trend)
    if not stretch.any():  # every kernel is then the same constant
        features, dual = features[:1], dual.sum(keepdims=True)
    return Process(float(trend[0]), np.where(rising, trend[1:].clip(0), trend[1:]), stretch, features, dual)


@dataclass(frozen=True)
class _Evidence:
    """The negative log posterior of the kernel's settings, each in units of its prior, and its gradient."""

    features: Floats
    response: Floats
    rising: np.ndarray
    curved: np.ndarray
    noise: Floats | None
    relevance_std: float

    def settings(self, point: Floats) -> tuple[Floats, float, Floats, float]:
        trend, curve, sharpness, noise = np.exp(_PRIOR_MEAN + _PRIOR_STD * point[:4])
        count = self.features.shape[1]
        relevance = (np.exp(self.relevance_std * point[4:]) if self.relevance_std else np.ones(count)) / count
        slope_variance = trend * relevance * np.where(self.rising, _MONOTONE_PRIOR_FACTOR, 1)
        return slope_variance, curve, np.sqrt(sharpness * relevance) * self.curved, noise

    def __call__(self, point: Floats) -> tuple[float, Floats]:
        x = self.features
        slope_variance, curve_variance, stretch, noise = self.settings(point)
        curve = curve_variance * _rbf_kernel(x, x, stretch)
        covariance = (x * slope_variance) @ x.T + curve + _LEVEL_VARIANCE
        covariance.flat[:: len(x) + 1] += noise if self.noise is None else self.noise
        root, _lower = cho_factor(covariance, lower=True, check_finite=False)
        inverse = lapack.dpotrs(root, np.eye(len(x)), lower=True)[0]
        dual = inverse @ self.response
        loss = 0.5 * self.response @ dual + np.log(root.diagonal()).sum() + 0.5 * point @ point

        by_covariance = 0.5 * (inverse - np.outer(dual, dual))
        by_slope = slope_variance * (x * (by_covariance @ x)).sum(axis=0)
        by_curve = by_covariance * curve
        by_stretch = stretch**2 * ((x * (by_curve @ x)).sum(axis=0) - by_curve.sum(axis=0) @ x**2)
        by_noise = noise * np.trace(by_covariance) if self.noise is None else 0.0
        gradient = _PRIOR_STD * [by_slope.sum(), by_curve.sum(), by_stretch.sum(), by_noise]
        if self.relevance_std:
            gradient = np.r_[gradient, self.relevance_std * (by_slope + by_stretch)]
        return loss, gradient + point


def _rbf_kernel(features: Floats, centres: Floats, stretch: Floats) -> Floats:
    return np.exp(-0.5 * cdist(features * stretch, centres * stretch, "sqeuclidean"))
