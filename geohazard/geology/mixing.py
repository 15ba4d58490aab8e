"""The shares of known waters in a mixed one, with the uncertainty that their own scatter leaves.

Ions are taken to mix in proportion, without reacting. Each source is log-normal. For each of a fixed set
of recipes, simulated mixtures give the mean and covariance of the log concentrations; Bayes' rule then
weighs the recipes by how well they explain the sample.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import chdtri, softmax

from geohazard.geology.chemistry import Floats

INTERVAL = 0.9
_STEPS = 40
_RANDOM_RECIPES, _SIMULATIONS = 1500, 64
_PRIOR = (0.2, 0.45, 0.35)  # one source, two, more
_PRIOR_ROWS = 4.0
_LAB_ERROR = 0.03
_FREEDOM = 5.0
_TEMPER = 0.8  # real sources are not log-normal
_BLOCK_CELLS = 200_000


@dataclass(frozen=True)
class Shares:
    """Arrays of (samples, sources). ``fits`` says for each sample whether any recipe comes close to it."""

    mean: Floats
    low: Floats
    high: Floats
    fits: np.ndarray


class Mixtures:
    def __init__(self, waters: Floats, sources: np.ndarray) -> None:
        """``waters`` holds concentrations without gaps; ``sources`` numbers their sources from 0."""
        rng = np.random.default_rng(0)
        self._offset = 0.1 * np.median(waters, axis=0) + 0.01 * waters.mean(axis=0) + 1e-9
        members = np.exp(_simulate(np.log(waters + self._offset), sources, rng)) - self._offset
        self._recipes, self._log_prior = _recipes(len(members), rng)
        logs = np.log(np.tensordot(self._recipes, np.maximum(members, 0), 1) + self._offset)
        self._means = logs.mean(axis=1)
        logs -= self._means[:, None]
        self._covariances = logs.swapaxes(1, 2) @ logs / _SIMULATIONS + _LAB_ERROR**2 * np.eye(logs.shape[2])

    def shares(self, samples: Floats, measured: np.ndarray) -> Shares:
        """Shares for samples that all have the ions in the mask ``measured``."""
        whiten = np.linalg.cholesky(np.linalg.inv(self._covariances[:, measured][:, :, measured]))
        volumes = np.log(np.diagonal(whiten, axis1=1, axis2=2)).sum(axis=1)
        logs, width = np.log(samples + self._offset)[:, measured], measured.sum()
        levels = np.arange(_STEPS + 1) / _STEPS
        at_most = self._recipes[:, :, None] <= levels + 0.5 / _STEPS
        at_most = at_most.reshape(len(whiten), -1).astype(np.float32)
        parts = []
        for block in np.array_split(logs, 1 + len(logs) * len(whiten) // _BLOCK_CELLS):
            offsets = (block - self._means[:, None, measured]) @ whiten
            squares = np.einsum("...i,...i", offsets, offsets).T
            likelihood = volumes - (_FREEDOM + width) / 2 * np.log1p(squares / _FREEDOM)
            weights = softmax(self._log_prior + _TEMPER * likelihood, axis=1)
            below = (weights.astype(np.float32) @ at_most).reshape(
                len(block), len(self._recipes.T), len(levels)
            )
            low, high = (
                levels[(below >= end).argmax(axis=2)] for end in (0.5 - INTERVAL / 2, 0.5 + INTERVAL / 2)
            )
            mean = weights @ self._recipes
            fits = squares.min(axis=1) < chdtri(width, 0.05)
            parts.append((mean, np.minimum(low, mean), np.maximum(high, mean), fits))
        return Shares(*map(np.concatenate, zip(*parts, strict=True)))


def _simulate(logs: Floats, sources: np.ndarray, rng: np.random.Generator) -> Floats:
    """Log concentrations, shaped (sources, simulations, ions). A rare source borrows the others' scatter."""
    groups = [logs[sources == code] for code in range(sources.max() + 1)]
    scatters = [(group - group.mean(axis=0)).T @ (group - group.mean(axis=0)) for group in groups]
    pooled = np.sum(scatters, axis=0) / max(len(logs) - len(groups), 1)
    pooled = 0.8 * pooled + np.diag(0.2 * np.diag(pooled) + 1e-8)
    simulated = []
    for group, scatter in zip(groups, scatters, strict=True):
        covariance = (scatter + _PRIOR_ROWS * pooled) / (len(group) - 1 + _PRIOR_ROWS) * (1 + 1 / len(group))
        # Draws with exactly zero mean and unit covariance carry no sampling error of their own.
        normal = rng.normal(size=(_SIMULATIONS, logs.shape[1]))
        normal = np.linalg.qr(normal - normal.mean(axis=0))[0] * np.sqrt(_SIMULATIONS)
        simulated.append(group.mean(axis=0) + normal @ np.linalg.cholesky(covariance).T)
    return np.array(simulated)


def _recipes(count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Pure waters, all pairs in even steps, and random blends of more; with the log prior of each."""
    pure = np.eye(count)
    steps = np.arange(1, _STEPS)[:, None] / _STEPS
    kinds = [pure, np.vstack([steps * one + (1 - steps) * other for one, other in combinations(pure, 2)])]
    if count > 2:
        sizes = rng.choice([3, 3, count], (_RANDOM_RECIPES, 1))
        parts = rng.exponential(size=(_RANDOM_RECIPES, count))
        parts *= rng.random(parts.shape).argsort(axis=1) < sizes
        kinds.append(parts / parts.sum(axis=1, keepdims=True))
    priors = [np.full(len(kind), mass / len(kind)) for kind, mass in zip(kinds, _PRIOR, strict=False)]
    return np.vstack(kinds), np.log(np.concatenate(priors))
