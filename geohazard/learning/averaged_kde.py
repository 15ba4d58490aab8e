"""KDE-Bayes for ordered classes, averaged over the choices that few rows cannot settle.

Each member of the average gives

    P(c | x)  ∝  share(c) · [ (Σᵢ K(x, xᵢ) order(yᵢ, c) + pull · share(c)) / share(c) ] ^ sharpness

where K is a Gaussian kernel on the normal scores of some of the factors, or on one weighted sum of them,
and ``order`` lets a row speak a little for the classes next to its own. Members are weighted by a prior
that favours few factors, times the probability that they gave each training row's class with that row and
its twins left out. The class shares alone are a member too, so where the factors say little they prevail.
"""

from dataclasses import dataclass, field
from itertools import product
from math import comb
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import ndtri, softmax

from geohazard.learning.validation import Floats, Integers, class_shares

_BANDWIDTHS = np.array([0.12, 0.2, 0.33, 0.55, 0.9, 1.5])
_LEAKS = (0.02, 0.25)
_PULLS = (0.05, 0.3, 1.5)
_SHARPNESSES = (1.0, 1.6, 2.5)
_RIDGE = 3.0
_PRIOR_OF_SHARES = 0.5
# Held-out scores of the same rows are not independent evidence, so they count at a discount.
_TEMPER = 0.7
_BEAM = 4
_MOST_SUBSET = 6
_MOST_MEMBERS = 100
_MOST_JUDGES = 500
_PAIRS_AT_ONCE = 100_000


class Candidate(NamedTuple):
    """The members that share a kernel's factors."""

    factors: tuple[int, ...]
    summed: bool
    """Whether the kernel works on one weighted sum of the factors."""
    support: Floats
    """The log odds against the class shares, by bandwidth and by (leak, pull, sharpness)."""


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
        self._settings = np.array(list(product(_LEAKS if self.ordered else (0.0,), _PULLS, _SHARPNESSES)))

    def fit(self, groups: Integers) -> Self:
        """Weigh the members. Subsets of factors grow one factor at a time from the best smaller ones."""
        # Beyond some hundreds of held-out rows the weights no longer change, only the time.
        judges = np.unique(np.linspace(0, len(self.classes) - 1, _MOST_JUDGES).astype(int))
        others = groups[:, None] != groups[judges]
        counts = self._one_hot @ others + 0.5
        shares = counts / counts.sum(axis=0)
        vote = 1 / (groups[judges, None] == groups[judges]).sum(axis=1)
        truth = self.classes[judges], np.arange(len(judges))
        of_shares = np.log(shares[truth]) @ vote

        def evidence(factors: tuple[int, ...], summed: bool) -> Floats:
            distances = self._distances(self._scores[judges][:, factors], factors, summed, others)
            sums = self._one_hot @ (_kernels(distances, _BANDWIDTHS) * others)
            probabilities = _posterior(sums[:, None], shares, self._settings)
            return np.log(probabilities[:, :, *truth]) @ vote - of_shares

        usable = [index for index, column in enumerate(self._scores.T) if np.nansum(np.abs(column)) > 0]
        tried: dict[tuple[tuple[int, ...], bool], Floats] = {}
        for summed in (False, True) if self.ordered else (False,):
            beam: list[tuple[int, ...]] = [()]
            for size in range(1, min(len(usable), _MOST_SUBSET) + 1):
                grown = sorted(
                    {tuple(sorted((*base, new))) for base in beam for new in usable if new not in base}
                )
                if size == len(usable) or size == _MOST_SUBSET:
                    grown = sorted({*grown, tuple(usable)})
                for factors in grown:
                    key = (factors, summed and size > 1)
                    if key not in tried:
                        log_prior = -np.log(comb(len(usable), len(factors)) * min(len(usable), _MOST_SUBSET))
                        tried[key] = _TEMPER * evidence(*key) + log_prior - np.log(2) * (size > 1)
                beam = sorted(grown, key=lambda f: -tried[f, summed and size > 1].max())[:_BEAM]
        self.candidates = [Candidate(*key, support.round(4)) for key, support in tried.items()]
        return self

    def predict_proba(self, queries: Floats) -> Floats:
        """A query that lacks a factor is answered by the members that do without it."""
        scores = self._normal_scores(queries)
        answer = np.empty((len(queries), self.count))
        patterns = _kinds(np.isnan(scores).T.astype(int))[1]
        for pattern in range(patterns.max(initial=-1) + 1):
            rows = np.flatnonzero(patterns == pattern)
            answer[rows] = self._average(scores[rows], self._weighted(np.isnan(scores[rows[0]]))).T
        return answer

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
        marks = (np.arange(_MOST_MEMBERS) + 0.5) / _MOST_MEMBERS * exact.sum()
        draws = np.bincount(np.searchsorted(np.cumsum(exact), marks), minlength=len(exact))
        weights = (draws * exact.sum() / _MOST_MEMBERS).reshape(support.shape)
        return [(candidate, each) for candidate, each in zip(usable, weights, strict=True) if each.any()]

    def _average(self, scores: Floats, weighted: list[tuple[Candidate, Floats]]) -> Floats:
        """Probabilities as (classes, queries). Explanations repeat values a lot: each is answered once."""
        left = max(0.0, 1 - sum(weights.sum() for _candidate, weights in weighted))
        answer = np.tile(self._shares[:, None] * left, len(scores))
        codes = np.array([pd.factorize(column, use_na_sentinel=False)[0] for column in scores.T])
        for candidate, weights in weighted:
            distinct, kind = _kinds(codes[list(candidate.factors)])
            asked = scores[distinct][:, candidate.factors]
            blocks = np.array_split(asked, 1 + len(asked) * len(self.classes) // _PAIRS_AT_ONCE)
            answer += np.hstack([self._of_members(block, candidate, weights) for block in blocks]).take(
                kind, axis=1
            )
        return answer / answer.sum(axis=0)

    def _of_members(self, asked: Floats, candidate: Candidate, weights: Floats) -> Floats:
        width, setting = np.nonzero(weights)
        widths, of_member = np.unique(width, return_inverse=True)
        sums = self._one_hot @ _kernels(
            self._distances(asked, candidate.factors, candidate.summed), _BANDWIDTHS[widths]
        )
        members = _posterior(sums[of_member], self._shares[:, None], self._settings[setting])
        return np.tensordot(weights[width, setting].astype(np.float32), members, 1)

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

    def _distances(
        self, asked: Floats, factors: tuple[int, ...], summed: bool, others: np.ndarray | None = None
    ) -> Floats:
        """Squared distances as (rows, queries). A query's missing factor is left out; a row's is average.

        ``others`` marks the rows that each query may use. Without it, the queries have all the factors.
        """
        rows = self._scores[:, factors]
        known, filled, placed = ~np.isnan(asked), np.nan_to_num(rows), np.nan_to_num(asked)
        if not summed:
            expected_square = np.where(np.isnan(rows), 1.0, rows**2)
            return (placed**2).sum(axis=1) + np.hstack([-2 * filled, expected_square]) @ np.hstack(
                [placed, known]
            ).T
        # The weights: a ridge regression of the class on the factors that the query has, less held-out rows.
        used, known = (
            (np.ones((1, len(rows))), known[:1]) if others is None else (others.T.astype(float), known)
        )
        target = self.classes - (used @ self.classes / np.maximum(used.sum(axis=1), 1))[:, None]
        products = (filled[:, :, None] * filled[:, None, :]).reshape(len(rows), -1)
        gram = (
            (used @ products).reshape(-1, len(factors), len(factors)) * known[:, :, None] * known[:, None, :]
        )
        moments = ((used * target) @ filled) * known
        weights = np.linalg.solve(gram + _RIDGE * np.eye(len(factors)), moments[..., None])[..., 0]
        along = filled @ weights.T
        spread = np.sqrt(np.maximum(along.var(axis=0), 1e-12))
        return np.square(
            np.einsum("qf,qf->q", *np.broadcast_arrays(weights, placed)) / spread - along / spread
        )


def _kinds(codes: Integers) -> tuple[Integers, Integers]:
    """For columns of small whole numbers: one column of each kind, and each column's kind."""
    kind, count = np.zeros(codes.shape[1], np.int64), 1
    for row in codes:
        kind, distinct = pd.factorize(kind + count * row)
        count = len(distinct)
    example = np.empty(count if len(kind) else 0, np.int64)
    example[kind] = np.arange(len(kind))
    return example, kind


def _kernels(distances: Floats, bandwidths: Floats) -> np.ndarray:
    """Single precision is ample for a kernel's weight, and several times faster."""
    exponents = distances.astype(np.float32) * (-0.5 / bandwidths**2).astype(np.float32)[:, None, None]
    return np.exp(np.maximum(exponents, -60, out=exponents), out=exponents)


def _posterior(sums: Floats, shares: Floats, settings: Floats) -> Floats:
    """The formula at the top, for each (leak, pull, sharpness), from kernel sums as (classes, queries)."""
    leak, pull, sharpness = settings.T[:, :, None, None].astype(np.float32)
    steps, shares = np.arange(len(shares), dtype=np.float32), shares.astype(np.float32)
    order = leak ** np.abs(steps[:, None] - steps)
    # Each class's density is a blend of its own and its neighbours'.
    density = (order / order.sum(axis=-1, keepdims=True)) @ (sums / shares)
    joint = shares * (density + pull) ** sharpness
    return joint / joint.sum(axis=-2, keepdims=True)
