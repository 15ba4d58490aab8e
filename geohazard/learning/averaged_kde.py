"""KDE-Bayes for ordered classes, averaged over the choices that few rows cannot settle.

Each member of the average gives

    P(c | x)  ∝  prior(c) · [ Σᵢ K(x, xᵢ) smoothing^|yᵢ - c| / prior(yᵢ) + pseudocount ] ^ exponent

where K is a Gaussian kernel on the normal scores of some of the factors, or on one weighted sum of them,
and the ordinal smoothing lets a row count a little for the classes next to its own. Members are weighted by
a prior that favours few factors, times their likelihood with each group of rows left out in turn. The class
shares alone are a member too, so where the factors say little they prevail.
"""

from dataclasses import dataclass, field
from itertools import product
from math import comb
from typing import Self

import numpy as np
from scipy.special import ndtri, softmax

from geohazard.learning.arrays import Floats, Integers, in_blocks, patterns
from geohazard.learning.shapley import Additive, Function
from geohazard.learning.validation import class_shares

_BANDWIDTHS = np.array([0.12, 0.2, 0.33, 0.55, 0.9, 1.5])
_ORDINAL_SMOOTHINGS = (0.02, 0.25)
_PSEUDOCOUNTS = (0.05, 0.3, 1.5)
_EXPONENTS = (1.0, 1.6, 2.5)
_RIDGE = 3.0
_PRIOR_OF_SHARES = 0.5
# Held-out scores of the same rows are not independent evidence, so they count at a discount.
_TEMPERING = 0.7
_BEAM_WIDTH = 4
_MAX_SUBSET = 6
_MAX_MEMBERS = 100
_MAX_HELD_OUT = 500
_PAIRS_AT_ONCE = 100_000
_ROWS_AT_ONCE = 4000


@dataclass(frozen=True)
class Candidate:
    """The members that share a kernel's factors."""

    factors: tuple[int, ...]
    summed: bool
    """Whether the kernel works on one weighted sum of the factors."""
    support: Floats
    """The log odds against the class shares, by bandwidth and by (smoothing, pseudocount, exponent)."""


@dataclass
class AveragedKde:
    matrix: Floats
    classes: Integers
    count: int
    ordered: bool = True
    candidates: list[Candidate] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._scores = self._normal_scores(self.matrix)
        self._one_hot = np.eye(self.count, dtype=np.float32)[:, self.classes]
        self._shares = class_shares(self.classes, self.count)
        smoothings = _ORDINAL_SMOOTHINGS if self.ordered else (0.0,)
        self._settings = np.array(list(product(smoothings, _PSEUDOCOUNTS, _EXPONENTS)))

    def fit(self, groups: Integers) -> Self:
        """Weigh the members. Subsets of factors grow one factor at a time from the best smaller ones."""
        # Beyond some hundreds of held-out rows the weights no longer change, only the time.
        held = np.unique(np.linspace(0, len(self.classes) - 1, _MAX_HELD_OUT).astype(int))
        others = groups[:, None] != groups[held]
        counts = self._one_hot @ others + 0.5
        shares = counts / counts.sum(axis=0)
        row_weights = 1 / (groups[held, None] == groups[held]).sum(axis=1)
        truth = self.classes[held], np.arange(len(held))
        of_shares = np.log(shares[truth]) @ row_weights

        scales = (-0.5 / _BANDWIDTHS**2).astype(np.float32)[:, None, None]

        def evidence(factors: tuple[int, ...], summed: bool) -> Floats:
            distances = self._held_out_distances(held, factors, summed, others)
            exponents = distances.astype(np.float32) * scales
            sums = self._one_hot @ (_kernels(exponents) * others)
            probabilities = _posterior(sums[:, None], shares, self._settings)
            return np.log(probabilities[:, :, *truth]) @ row_weights - of_shares

        usable = [index for index, column in enumerate(self._scores.T) if np.nansum(np.abs(column)) > 0]
        tried: dict[tuple[tuple[int, ...], bool], Floats] = {}
        for summed in (False, True) if self.ordered else (False,):
            beam: list[tuple[int, ...]] = [()]
            for size in range(1, min(len(usable), _MAX_SUBSET) + 1):
                grown = sorted(
                    {tuple(sorted((*base, new))) for base in beam for new in usable if new not in base}
                )
                if size == len(usable) or size == _MAX_SUBSET:
                    grown = sorted({*grown, tuple(usable)})
                for factors in grown:
                    key = (factors, summed and size > 1)
                    if key not in tried:
                        log_prior = -np.log(comb(len(usable), len(factors)) * min(len(usable), _MAX_SUBSET))
                        tried[key] = _TEMPERING * evidence(*key) + log_prior - np.log(2) * (size > 1)
                beam = sorted(grown, key=lambda f: -tried[f, summed and size > 1].max())[:_BEAM_WIDTH]
        self.candidates = [Candidate(*key, support.round(4)) for key, support in tried.items()]
        return self

    def predict_proba(self, queries: Floats) -> Floats:
        """Class probabilities. A query that lacks a factor is answered by the members that do without it."""
        scores, answer = self._normal_scores(queries), np.empty((len(queries), self.count))
        batch = max(_ROWS_AT_ONCE // len(self.classes), 1)
        for rows, filled in patterns(scores):
            weighted = self._weighted(~filled)
            answer[rows] = self._shares * max(0.0, 1 - sum(weights.sum() for _each, weights in weighted))
            for start in range(0, len(weighted), batch):
                factors, term = self._term(weighted[start : start + batch])
                answer[rows] += term(scores[rows][:, factors])
        return answer / answer.sum(axis=1, keepdims=True)

    def additive(self, classes: Integers) -> Additive:
        """``predict_proba`` of whole rows, with ``classes`` as its columns: a term for each candidate."""
        weighted = self._weighted(np.zeros(self.matrix.shape[1], bool))
        return Additive([self._term([each], classes) for each in weighted], self._normal_scores)

    def factor_weights(self) -> Floats:
        """The share of the average in which each factor takes part."""
        shares = np.zeros(self.matrix.shape[1])
        for candidate, weights in self._weighted(np.zeros(len(shares), dtype=bool)):
            shares[list(candidate.factors)] += weights.sum()
        return shares

    def _weighted(self, missing: np.ndarray) -> list[tuple[Candidate, Floats]]:
        """The members' weights. What they leave of 1 goes to the class shares."""
        usable = [candidate for candidate in self.candidates if not missing[list(candidate.factors)].any()]
        if not usable:
            return []
        support = np.stack([candidate.support for candidate in usable])
        for_shares = np.log(_PRIOR_OF_SHARES / (1 - _PRIOR_OF_SHARES) * support[0].size)
        exact = softmax(np.append(support, for_shares))[:-1]
        # Evenly spaced draws from the weights: a short list that is not biased toward the luckiest members.
        marks = (np.arange(_MAX_MEMBERS) + 0.5) / _MAX_MEMBERS * exact.sum()
        draws = np.bincount(np.searchsorted(np.cumsum(exact), marks), minlength=len(exact))
        weights = (draws * exact.sum() / _MAX_MEMBERS).reshape(support.shape)
        return [(usable[index], weights[index]) for index in np.flatnonzero(weights.any(axis=(1, 2)))]

    def _term(
        self, weighted: list[tuple[Candidate, Floats]], classes: Integers | slice = slice(None)
    ) -> tuple[list[int], Function]:
        """The factors that these candidates use, and their part of the average, from those normal scores."""
        candidates, weights = [each[0] for each in weighted], np.stack([each[1] for each in weighted])
        factors = sorted({factor for candidate in candidates for factor in candidate.factors})
        owner, width = np.nonzero(weights.any(axis=2))  # a kernel for each
        kernel, setting = np.nonzero(weights[owner, width])  # a member for each
        of_members = weights[owner, width][kernel, setting].astype(np.float32)
        uses = np.array([[factor in each.factors for factor in factors] for each in candidates])[owner]
        summed = np.array([candidate.summed for candidate in candidates])[owner, None]
        rows, scale = np.nan_to_num(self._scores[:, factors]), -0.5 / _BANDWIDTHS[width, None, None] ** 2
        axes = self._ridge_axes(rows, np.ones((1, len(rows))), uses)
        along = axes @ rows.T
        # With |x - q|² = -2 x·q + x² + q², all the exponents of a kernel are one matrix product.
        crossed = np.where(summed[:, None], along[:, :, None] * axes[:, None], rows * uses[:, None])
        own = np.where(summed, along**2, uses @ np.nan_to_num(self._scores[:, factors] ** 2, nan=1).T)
        coefficients = scale * np.dstack([-2 * crossed, own, np.ones_like(own)])

        def of_block(asked: Floats) -> Floats:
            queries = np.ones((len(owner), len(factors) + 2, len(asked)))
            queries[:, :-2] = asked.T
            queries[:, -1] = np.where(summed, (axes @ asked.T) ** 2, uses @ asked.T**2)
            sums = self._one_hot @ _kernels((coefficients @ queries).astype(np.float32))
            members = _posterior(sums[kernel], self._shares[:, None], self._settings[setting])
            return np.einsum("m,mcq->qc", of_members, members)[:, classes]

        return factors, lambda scores: in_blocks(of_block, scores, max(_PAIRS_AT_ONCE // own.size, 16))

    def _normal_scores(self, rows: Floats) -> Floats:
        """Ranks among the training values as normal quantiles: units, skew and outliers do not matter."""
        scores = np.full(rows.shape, np.nan)
        for index, column in enumerate(self.matrix.T):
            values, repeats = np.unique(column[~np.isnan(column)], return_counts=True)
            if len(values):
                quantiles = ndtri((np.cumsum(repeats) - repeats / 2) / repeats.sum())
                # Past the training range the score keeps growing, and the kernels fade to the shares.
                beyond = (rows[:, index] - rows[:, index].clip(values[0], values[-1])) / (
                    np.nanstd(column) or np.inf
                )
                scores[:, index] = np.interp(rows[:, index], values, quantiles) + beyond.clip(-1e3, 1e3)
        return np.where(np.isnan(rows), np.nan, scores)

    def _held_out_distances(
        self, held: Integers, factors: tuple[int, ...], summed: bool, others: np.ndarray
    ) -> Floats:
        """Squared distances as (rows, held rows), over the factors that each held row has.

        ``others`` marks the rows that each may use. A gap in one of those counts as average.
        """
        scores = self._scores[:, factors]
        known, rows = ~np.isnan(scores[held]), np.nan_to_num(scores)
        if not summed:
            own = np.nan_to_num(scores**2, nan=1) @ known.T
            return (rows[held] ** 2).sum(axis=1) - 2 * rows @ rows[held].T + own
        along = rows @ self._ridge_axes(rows, others.T.astype(float), known).T
        return (along[held, np.arange(len(held))] - along) ** 2

    def _ridge_axes(self, rows: Floats, used: Floats, known: np.ndarray) -> Floats:
        """Ridge regressions of the class on the ``known`` factors of the ``used`` rows, of unit variance."""
        target = self.classes - (used @ self.classes / np.maximum(used.sum(axis=1), 1))[:, None]
        products = (rows[:, :, None] * rows[:, None, :]).reshape(len(rows), -1)
        gram = (used @ products).reshape(len(used), rows.shape[1], -1) * known[:, :, None] * known[:, None, :]
        moments = ((used * target) @ rows) * known
        weights = np.linalg.solve(gram + _RIDGE * np.eye(rows.shape[1]), moments[..., None])[..., 0]
        return weights / np.sqrt(np.maximum((rows @ weights.T).var(axis=0), 1e-12))[:, None]


def _kernels(exponents: np.ndarray) -> np.ndarray:
    """The exponential, in place. Single precision is ample for a weight, and several times faster."""
    return np.exp(np.maximum(exponents, -60, out=exponents), out=exponents)


def _posterior(sums: Floats, shares: Floats, settings: Floats) -> Floats:
    """The formula at the top, for each row of settings, from kernel sums as (classes, queries)."""
    smoothing, pseudocount, exponent = settings.T[:, :, None, None].astype(np.float32)
    steps, shares = np.arange(len(shares), dtype=np.float32), shares.astype(np.float32)
    order = smoothing ** np.abs(steps[:, None] - steps)
    # Each class's density is a blend of its own and its neighbours'.
    density = (order / order.sum(axis=-1, keepdims=True)) @ (sums / shares)
    joint = shares * (density + pseudocount) ** exponent
    return joint / joint.sum(axis=-2, keepdims=True)
