"""Classifiers that describe each class by its spread: one shared Gaussian, or mixtures with heavy tails."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import softmax

_DEGREES_OF_FREEDOM = 4  # of Student's t: one stray analysis must not drag a component
_ROWS_PER_COMPONENT = 6
_MAX_COMPONENTS = 12
_PRIOR_ROWS = 6.0
_RESTARTS = 21
_EM_STEPS = 6
_MAX_FACTORS = 8
_MAX_DEVIATIONS = 1e6  # standard deviations; no density underflows within them
_TEMPERING = 0.6  # densities fitted in several dimensions are overconfident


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


def squared_distances(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    squares = rows @ (-2 * others.T)
    squares += (rows**2).sum(axis=1)[:, None]
    squares += (others**2).sum(axis=1)
    return np.maximum(squares, 0, out=squares)


@dataclass(frozen=True)
class LinearDiscriminant:
    """Fisher's discriminant, shrunk only where the rows are too few for the factors."""

    means: np.ndarray
    whiten: np.ndarray
    counts: np.ndarray

    @classmethod
    def fit(cls, rows: np.ndarray, classes: np.ndarray, rng: np.random.Generator) -> Self:
        covariance = within_covariance(
            rows, classes, shrinkage=min(2 * (rows.shape[1] / len(rows)) ** 4, 0.5)
        )
        return cls(class_means(rows, classes), whitening(covariance), np.bincount(classes))

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        squares = squared_distances(rows @ self.whiten, self.means @ self.whiten)
        return softmax(np.log(self.counts) - squares / 2, axis=1)


@dataclass(frozen=True)
class MixtureDiscriminant:
    """A mixture of Student's t per class, averaged over restarts: one aquifer can hold several waters.

    After Hastie and Tibshirani, "Discriminant analysis by Gaussian mixtures". Each restart sees its own
    ``factors``. Arrays run over (restart, component, ...), and ``owner`` gives each component's class.
    """

    factors: np.ndarray
    means: np.ndarray
    precisions: np.ndarray
    """The upper triangle of each inverse covariance."""
    log_weights: np.ndarray
    owner: np.ndarray
    counts: np.ndarray

    @classmethod
    def fit(cls, rows: np.ndarray, classes: np.ndarray, rng: np.random.Generator) -> Self:
        counts, width = np.bincount(classes), rows.shape[1]
        kept = min(width - (width > 4), _MAX_FACTORS)
        # Taking the factors in turn gives each the same say.
        factors = rng.permutation(width)[np.arange(_RESTARTS * kept).reshape(_RESTARTS, kept) % width]
        pooled = within_covariance(rows, classes, shrinkage=0.1)[factors[:, :, None], factors[:, None]]
        seen = rows[:, factors].swapaxes(0, 1)
        parts = [_fit_mixtures(seen[:, classes == code], pooled, rng) for code in range(len(counts))]
        arrays = (np.concatenate(arrays, axis=1).round(5) for arrays in zip(*parts, strict=True))
        means, precisions, log_weights = arrays
        owner = np.repeat(np.arange(len(counts)), [part[0].shape[1] for part in parts])
        return cls(factors, means, precisions[(..., *np.triu_indices(kept))], log_weights, owner, counts)

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        columns = rows.T.clip(-_MAX_DEVIATIONS, _MAX_DEVIATIONS)[self.factors]
        kernel = _student_kernel(self._coefficients @ _monomials(columns), self.factors.shape[1])
        scores = (self._class_weights @ kernel) ** _TEMPERING
        return (scores / scores.sum(axis=1, keepdims=True)).mean(axis=0).T

    @cached_property
    def _class_weights(self) -> np.ndarray:
        owned = self.owner == np.arange(len(self.counts))[:, None]
        return owned * self.counts[:, None] * np.exp(self.log_weights)[:, None]

    @cached_property
    def _coefficients(self) -> np.ndarray:
        first, second = np.triu_indices(self.factors.shape[1])
        full = np.empty((*self.means.shape, self.means.shape[-1]))
        full[..., first, second] = full[..., second, first] = self.precisions
        return _quadratic(self.means, full)


def _fit_mixtures(
    rows: np.ndarray, pooled: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Expectation-maximisation for all restarts at once, each on its own random weighting of the rows."""
    restarts, count, width = rows.shape
    components = int(np.clip(count // _ROWS_PER_COMPONENT, 1, _MAX_COMPONENTS))
    centred = rows - rows.mean(axis=1, keepdims=True)
    spread = (centred.swapaxes(1, 2) @ centred + _PRIOR_ROWS * pooled) / (count - 1 + _PRIOR_ROWS)
    prior = 0.5 * _PRIOR_ROWS * spread[:, None]
    monomials = _monomials(rows.swapaxes(1, 2))
    products = (rows[..., None] * rows[:, :, None]).reshape(restarts, count, -1)
    seeds = np.take_along_axis(rows, rng.random((restarts, count)).argsort(axis=1)[:, :components, None], 1)
    nearest = (_quadratic(seeds, np.tile(np.eye(width), (*seeds.shape[:2], 1, 1))) @ monomials).argmin(axis=1)
    membership = (nearest[:, None] == np.arange(components)[:, None]) + 1e-3
    bootstrap, robustness = rng.gamma(5, 1 / 5, (restarts, 1, count)), np.ones(1)
    for _step in range(_EM_STEPS):
        sizes = (membership * bootstrap).sum(axis=2) + 1e-9
        weights = membership * bootstrap * robustness + 1e-12
        sums = weights @ rows
        means = sums / weights.sum(axis=2, keepdims=True)
        scatter = (weights @ products).reshape(*means.shape, width) - sums[..., None] * means[:, :, None]
        precisions = np.linalg.inv((scatter + prior) / (sizes + _PRIOR_ROWS)[..., None, None])
        log_weights = np.log(sizes / sizes.sum(axis=1, keepdims=True)) + np.linalg.slogdet(precisions)[1] / 2
        squares = _quadratic(means, precisions) @ monomials
        robustness = (_DEGREES_OF_FREEDOM + width) / (_DEGREES_OF_FREEDOM + squares)
        membership = np.exp(log_weights)[..., None] * _student_kernel(squares, width)
        membership /= membership.sum(axis=1, keepdims=True)
    return means, precisions, log_weights


def _monomials(columns: np.ndarray) -> np.ndarray:
    """Products of pairs, the factors and 1, so that all squared distances are one matrix product."""
    first, second = np.triu_indices(columns.shape[1])
    ones = np.ones_like(columns[:, :1])
    return np.concatenate([columns[:, first] * columns[:, second], columns, ones], axis=1)


def _quadratic(means: np.ndarray, precisions: np.ndarray) -> np.ndarray:
    """What ``_monomials`` are multiplied by to give squared Mahalanobis distances."""
    first, second = np.triu_indices(means.shape[-1])
    pulled = (precisions @ means[..., None])[..., 0]
    pairs = precisions[..., first, second] * np.where(first == second, 1, 2)
    return np.concatenate([pairs, -2 * pulled, (pulled * means).sum(axis=-1, keepdims=True)], axis=-1)


def _student_kernel(squares: np.ndarray, width: int) -> np.ndarray:
    """Student's density, up to a constant. It overwrites ``squares``, and multiplies: powers are slow."""
    squares += _DEGREES_OF_FREEDOM
    base = np.reciprocal(squares, out=squares)
    whole, half = divmod(_DEGREES_OF_FREEDOM + width, 2)
    kernel = base * (np.sqrt(base) * base if half else base)
    for _power in range(whole - 2):
        kernel *= base
    return kernel
