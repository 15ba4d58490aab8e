"""Classifiers that describe each class by its spread: one shared Gaussian, or mixtures with heavy tails."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

_FREEDOM = 4.0  # of Student's t: one stray analysis must not drag a component
_ROWS_PER_COMPONENT = 12
_MOST_COMPONENTS = 6
_PRIOR_ROWS = 6.0
_RESTARTS = 12
_STEPS = 8
_TEMPER = 0.55  # densities fitted in several dimensions are overconfident


def within_covariance(rows: np.ndarray, classes: np.ndarray, shrinkage: float) -> np.ndarray:
    """The covariance about the class means of standardised rows, pulled towards its diagonal."""
    centred = rows - class_means(rows, classes)[classes]
    covariance = centred.T @ centred / max(len(rows) - classes.max() - 1, 1)
    return (1 - shrinkage) * covariance + np.diag(shrinkage * np.diag(covariance) + 1e-4)


def class_means(rows: np.ndarray, classes: np.ndarray) -> np.ndarray:
    return np.array([rows[classes == code].mean(axis=0) for code in range(classes.max() + 1)])


def whitening(covariance: np.ndarray) -> np.ndarray:
    """The matrix W for which the length of ``offset @ W`` is the Mahalanobis distance."""
    return np.linalg.cholesky(np.linalg.inv(covariance))


@dataclass(frozen=True)
class LinearDiscriminant:
    """Fisher's discriminant. The posterior is Student's, so that few rows give modest probabilities."""

    means: np.ndarray
    whiten: np.ndarray
    counts: np.ndarray

    @classmethod
    def fit(cls, rows: np.ndarray, classes: np.ndarray, rng: np.random.Generator) -> Self:
        covariance = within_covariance(rows, classes, shrinkage=min(0.1 * rows.shape[1] / len(rows), 0.5))
        return cls(class_means(rows, classes), whitening(covariance), np.bincount(classes))

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        total = self.counts.sum()
        squares = (((rows @ self.whiten)[:, None] - self.means @ self.whiten) ** 2).sum(axis=2)
        return softmax(np.log(self.counts) - (total + 1) / 2 * np.log1p(squares / total), axis=1)


@dataclass(frozen=True)
class MixtureDiscriminant:
    """A mixture of Student's t per class, averaged over restarts: one aquifer can hold several kinds of water.

    After Hastie and Tibshirani, "Discriminant analysis by Gaussian mixtures". Arrays run over
    (restart, component, ...), and ``owner`` gives each component's class.
    """

    means: np.ndarray
    whiten: np.ndarray
    log_weights: np.ndarray
    owner: np.ndarray
    counts: np.ndarray

    @classmethod
    def fit(cls, rows: np.ndarray, classes: np.ndarray, rng: np.random.Generator) -> Self:
        counts = np.bincount(classes)
        pooled = within_covariance(rows, classes, shrinkage=0.1)
        parts = [_fit_mixtures(rows[classes == code], pooled, rng) for code in range(len(counts))]
        means, whiten, log_weights = (np.concatenate(arrays, axis=1) for arrays in zip(*parts, strict=True))
        owner = np.repeat(np.arange(len(counts)), [part[0].shape[1] for part in parts])
        return cls(means, whiten, log_weights, owner, counts)

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        logs = self.log_weights[..., None] + _log_kernel(_squares(rows, self.means, self.whiten), rows)
        relative = np.exp(logs - logs.max(axis=1, keepdims=True))
        by_class = (self.owner == np.arange(len(self.counts))[:, None]) @ relative
        scores = (by_class * self.counts[:, None]) ** _TEMPER
        return (scores / scores.sum(axis=1, keepdims=True)).mean(axis=0).T


def _fit_mixtures(
    rows: np.ndarray, pooled: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Expectation-maximisation for all restarts at once, each on its own random weighting of the rows."""
    count, width = rows.shape
    components = int(np.clip(count // _ROWS_PER_COMPONENT, 1, _MOST_COMPONENTS))
    centred = rows - rows.mean(axis=0)
    prior = 0.5 * (centred.T @ centred + _PRIOR_ROWS * pooled) / (count - 1 + _PRIOR_ROWS)
    seeds = rows[rng.random((_RESTARTS, count)).argsort(axis=1)[:, :components]]
    nearest = _squares(rows, seeds, np.eye(width)).argmin(axis=1)
    membership = (nearest[:, None] == np.arange(components)[:, None]) + 1e-3
    emphasis, pull = rng.gamma(5, 1 / 5, (_RESTARTS, 1, count)), np.ones(1)
    for _step in range(_STEPS):
        sizes = (membership * emphasis).sum(axis=2) + 1e-9
        weights = membership * emphasis * pull + 1e-12
        means = weights @ rows / weights.sum(axis=2, keepdims=True)
        offsets = rows - means[:, :, None]
        scatter = (offsets * weights[..., None]).swapaxes(2, 3) @ offsets
        whiten = whitening((scatter + _PRIOR_ROWS * prior) / (sizes + _PRIOR_ROWS)[..., None, None])
        volumes = np.log(np.diagonal(whiten, axis1=2, axis2=3)).sum(axis=2)
        log_weights = np.log(sizes / sizes.sum(axis=1, keepdims=True)) + volumes
        squares = _squares(rows, means, whiten)
        membership = softmax(log_weights[..., None] + _log_kernel(squares, rows), axis=1)
        pull = (_FREEDOM + width) / (_FREEDOM + squares)
    return means, whiten, log_weights


def _squares(rows: np.ndarray, means: np.ndarray, whiten: np.ndarray) -> np.ndarray:
    """Squared distances, shaped (restarts, components, rows)."""
    offsets = (rows - means[:, :, None]) @ whiten
    return np.einsum("...i,...i", offsets, offsets)


def _log_kernel(squares: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return -(_FREEDOM + rows.shape[1]) / 2 * np.log1p(squares / _FREEDOM)
