"""Simulated fields with known truth, made without the code under test."""

import numpy as np
from scipy.spatial.distance import cdist

SIDE = 10_000.0
KINDS = ("plain", "smooth", "nested", "skewed", "clustered", "trending", "anisotropic", "noisy", "stepped")

_CORRELATIONS = {
    "exponential": lambda h: np.exp(-3 * h),
    "spherical": lambda h: np.where(h < 1, 1 - 1.5 * h + 0.5 * h**3, 0),
    "matern": lambda h: (1 + 5.2 * h) * np.exp(-5.2 * h),
    "gaussian": lambda h: np.exp(-3 * h**2),
}


def gaussian_field(rng, xy, model="exponential", length=4000.0, nugget=0.0, azimuth=0.0, ratio=1.0):
    angle = np.radians(azimuth)
    along, across = xy @ [np.sin(angle), np.cos(angle)], xy @ [np.cos(angle), -np.sin(angle)]
    scaled = np.column_stack([along, across / ratio]) / length
    covariance = _CORRELATIONS[model](cdist(scaled, scaled)) + (nugget + 1e-8) * np.eye(len(xy))
    return np.linalg.cholesky(covariance) @ rng.standard_normal(len(xy))


def survey(kind, count, seed, checks=200):
    """Positions and values: ``count`` to fit on, then ``checks`` more, spread evenly, to score on."""
    rng = np.random.default_rng([seed, count, KINDS.index(kind)])
    xy = rng.uniform(0, SIDE, (count + checks, 2))
    if kind == "clustered":
        centres = rng.uniform(0, SIDE, (max(count // 10, 3), 2))
        xy[:count] = centres[rng.integers(len(centres), size=count)] + rng.normal(0, SIDE / 25, (count, 2))
    settings = {
        "model": rng.choice(["exponential", "spherical", "matern"]),
        "length": rng.uniform(0.2, 0.9) * SIDE,
        "nugget": rng.choice([0, 0.05, 0.2]),
    }
    settings |= {
        "smooth": {"model": "gaussian", "nugget": rng.choice([1e-4, 0.02])},
        "anisotropic": {"azimuth": rng.uniform(0, 180), "ratio": rng.uniform(0.2, 0.5)},
        "noisy": {"nugget": rng.uniform(0.7, 2)},
    }.get(kind, {})
    values = gaussian_field(rng, xy, **settings)
    if kind == "nested":
        values += 0.7 * gaussian_field(rng, xy, "spherical", SIDE / 10)
    elif kind == "skewed":
        values = np.exp(0.8 * values)
    elif kind == "trending":
        values += xy @ rng.normal(0, 6 / SIDE, 2)
    elif kind == "stepped":
        values += 2.0 * ((xy - SIDE / 2) @ rng.normal(size=2) > 0)
    return xy[:count], values[:count], xy[count:], values[count:]


def scattered(count, seed=0, clustered=False):
    """Positions, and values that are waves with some noise."""
    rng = np.random.default_rng(seed)
    xy = rng.uniform(0, SIDE, (count, 2))
    if clustered:
        xy = xy[rng.integers(min(count, 12), size=count)] + rng.normal(0, SIDE / 40, (count, 2))
    return xy, np.sin(xy[:, 0] / 900) + np.cos(xy[:, 1] / 700) + rng.normal(0, 0.2, count)


def by_the_equations(variogram, xy, values, targets, error=0.0, trend=False):
    """The textbook kriging system, solved whole: estimates and variances."""
    angle = np.radians(variogram.azimuth)
    along, across = np.array([np.sin(angle), np.cos(angle)]), np.array([np.cos(angle), -np.sin(angle)])
    axes = np.column_stack([along, across / variogram.ratio]) / variogram.range
    correlation = _CORRELATIONS | {
        "gaussian": lambda h: np.exp(-((h * 7 / 4) ** 2)),
        "matern": lambda h: (1 + 27**0.5 * h) * np.exp(-(27**0.5) * h),
    }

    def columns(others):
        distance = cdist(xy @ axes, others @ axes)
        covariance = variogram.psill * correlation[variogram.model](distance) + variogram.nugget * (
            distance == 0
        )
        return np.vstack([covariance, np.ones(len(others)), *(others.T / SIDE if trend else [])])

    known, right = columns(xy), columns(targets)
    matrix = np.zeros((len(known), len(known)))
    matrix[:, : len(xy)], matrix[: len(xy)] = known, known.T
    matrix[range(len(xy)), range(len(xy))] += np.square(error)
    weights = np.linalg.solve(matrix, right)
    return values @ weights[: len(xy)], variogram.sill - (weights * right).sum(axis=0)
