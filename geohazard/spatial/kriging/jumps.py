"""How far a field jumps at each fault, once the variogram and the usual size of the jumps are known.

A jump's prior is a mixture: nil, usual or large, or the stated throw up or down. Each mixture is replaced by
the normal distribution with the same effect given all else, as in Minka's "Expectation propagation for
approximate Bayesian inference".
"""

import numpy as np
import shapely

from geohazard.spatial.faulting.network import Network
from geohazard.spatial.kriging.effects import Effects
from geohazard.spatial.kriging.global_solver import GlobalSolver
from geohazard.spatial.samples import Samples
from geohazard.spatial.variogram.fit import Fit

_MOST_SAMPLES = 400
_NEGLIGIBLE = 1e-5
_SWEEPS = 5
_DAMPING = 0.7
# Without a throw: weights, and standard deviations beside the usual jump.
_WEIGHTS, _SIZES = np.array([0.3, 0.55, 0.15]), np.array([0.15, 1.0, 2.0])
_THROW_ERRORS = 0.15, 0.35
"""Of a fault that parts blocks, and of one that ends inside, whose displacement is less well known."""
_WRONG_THROW = 0.01
_OWN_SHARE_WITH_THROW = 0.3
"""Stated throws add up better around a block than the levels of compartments do."""


def fault_effects(network: Network, samples: Samples, fit: Fit) -> Effects | None:
    """None where the field shows no sign of the faults, and no throw is stated."""
    count = len(network.parting)
    usual = np.sqrt(np.where(network.parting, *fit.jumps[:2])) * network.relative
    mean, variance, squared = np.zeros(count), usual**2, usual**2
    thrown = np.isfinite(network.throws)
    if not thrown.any() and usual.max() ** 2 < _NEGLIGIBLE * fit.variogram.sill:
        return None

    def spreads() -> np.ndarray:
        of_others = np.where(
            network.varying,
            fit.jumps[2] * (network.owners @ squared),
            network.owners @ (squared * np.where(thrown, _OWN_SHARE_WITH_THROW**2, 1)),
        )
        return np.sqrt(np.r_[variance, of_others[count:]])

    if samples.values.shape[1] == 1:
        solver = GlobalSolver(_beside_faults(samples, network), fit.variogram, fit.trend)
        modes, precision = network.at(solver.samples.xy), solver.precision / fit.variogram.sill
        mixture, jumps = _mixture(network, usual), modes[:, :count]
        for sweep in range(_SWEEPS):
            scaled = modes * spreads()
            solved = np.linalg.solve(np.eye(len(modes)) + precision @ (scaled @ scaled.T), precision @ jumps)
            seen = np.maximum(np.einsum("nf,nf->f", jumps, solved), 0)
            pull = solved.T @ (solver.values[:, 0] - jumps @ mean) + seen * mean
            # What the holes say of each jump, without its own prior.
            freed = 1 / np.maximum(1 - variance * seen, 1e-9)
            new_mean, new_variance, squared = _matched(*mixture, seen * freed, pull * freed)
            step = _DAMPING if sweep and count > 1 else 1
            mean, variance = mean + step * (new_mean - mean), variance + step * (new_variance - variance)
    return Effects(network.patches, network.modes[:, :count] @ mean, network.modes * spreads())


def _beside_faults(samples: Samples, network: Network) -> Samples:
    if len(samples) <= _MOST_SAMPLES:
        return samples
    from scipy.spatial import cKDTree

    stations = max(4 * _MOST_SAMPLES // len(network.lines), 2)
    along = shapely.line_interpolate_point(
        np.array(network.lines)[:, None], np.linspace(0, 1, stations), normalized=True
    )
    distance = cKDTree(shapely.get_coordinates(along)).query(samples.xy)[0]
    return samples[np.argsort(distance, kind="stable")[:_MOST_SAMPLES]]


def _mixture(network: Network, usual: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The weights, means and variances of each jump's prior: all (faults, 3)."""
    throws, thrown = network.throws[:, None], np.isfinite(network.throws)[:, None]
    up = (1 + network.sides[:, None]) / 2
    weights = np.hstack([up, 1 - up, np.full_like(up, _WRONG_THROW)])
    least = 1e-3 * usual[:, None]
    stated = np.hstack(
        [np.where(network.parting, *_THROW_ERRORS)[:, None] * throws + least] * 2
        + [np.maximum(throws, usual[:, None])]
    )
    return (
        np.where(thrown, weights, _WEIGHTS),
        np.where(thrown, throws * [1, -1, 0], 0),
        np.where(thrown, stated, usual[:, None] * _SIZES) ** 2,
    )


def _matched(
    weights: np.ndarray, means: np.ndarray, variances: np.ndarray, precision: np.ndarray, pull: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The normal prior that gives the mixture's posterior mean and variance, and the mean squared jump."""
    seen, pulled = precision[:, None], pull[:, None]
    shrunk = 1 + seen * variances
    evidence = ((pulled**2 * variances + 2 * pulled * means - seen * means**2) / shrunk - np.log(shrunk)) / 2
    evidence += np.log(np.maximum(weights, 1e-300))
    chances = np.exp(evidence - evidence.max(axis=1, keepdims=True))
    chances /= chances.sum(axis=1, keepdims=True)
    centres = (means + pulled * variances) / shrunk
    mean = (chances * centres).sum(axis=1)
    variance = (chances * (variances / shrunk + (centres - mean[:, None]) ** 2)).sum(axis=1)
    prior = 1 / np.maximum(1 / variance - precision, 1 / (means**2 + variances).max(axis=1))
    return mean + prior * (mean * precision - pull), prior, mean**2 + variance
