"""Chooses the new boreholes that leave the least ground wrongly zoned, before their results are known.

A hole at one place would explain a share r² of the kriging variance at another, whatever it finds. The
zone then shown there and the true class follow from two normal variables with correlation r, so the chance
that they differ is known in advance. This is the preposterior analysis of decision theory.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import ndtri

from geohazard.spatial.normal import both_below
from geohazard.spatial.simulation.errors import independent_parts
from geohazard.terms.progress import Progress, silent
from geohazard.terms.text import _
from geohazard.terms.threads import cores

_STEPS = 16
_EXCHANGES = 2
_NEGLIGIBLE = 1e-3
_FAR = 8.0
_BLOCK = 128
"""Candidates at a time: their arrays then stay in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Belief:
    """What one map knows at the targets.

    ``exceeded`` is (breaks, targets): the chance of being above each break. The zoned quantity is a sum of
    kriged fields, given as (fitted kriging, slope). Ground that is not ``assessed`` counts as wrong until
    a hole is within ``reach``.
    """

    exceeded: np.ndarray
    evidence: Sequence[tuple[Any, float]]
    assessed: np.ndarray
    reach: float


@dataclass(frozen=True, eq=False)
class Plan:
    """Candidates in the order to drill. The shares are (maps, holes + 1): now, and after each hole."""

    chosen: list[int]
    wrong: np.ndarray
    too_safe: np.ndarray


def zoning_errors(exceeded: np.ndarray, explained: float, risk: float) -> tuple[np.ndarray, np.ndarray]:
    """The chances of a zone too safe, and of one too cautious, once a share of the variance is known."""
    root = np.sqrt(np.clip(explained, 1e-12, 1 - 1e-12))
    breaks = -ndtri(exceeded.astype(float)).clip(-_FAR, _FAR)
    shown_from = (breaks + ndtri(risk) * np.sqrt(1 - root**2)) / root
    far = np.full((1, exceeded.shape[1]), np.inf)
    low, high = np.vstack([-far, shown_from]), np.vstack([shown_from, far])

    def shown_and_below(truth: np.ndarray) -> np.ndarray:
        return (both_below(truth, high, root) - both_below(truth, low, root)).sum(axis=0)

    return 1 - shown_and_below(np.vstack([breaks, far])), shown_and_below(np.vstack([-far, breaks]))


def plan_holes(
    beliefs: Sequence[Belief],
    targets: np.ndarray,
    candidates: np.ndarray,
    count: int,
    *,
    risk: float,
    spacing: float,
    miss_cost: float = 1.0,
    progress: Progress = silent,
) -> Plan:
    """Adds the best hole in turn, then moves each to its best place given the others.

    The ``targets`` stand for equal areas. There are fewer holes where ``spacing`` leaves no room.
    """
    outlooks = _each(lambda belief: _Outlook(belief, targets, candidates, risk, miss_cost), beliefs)
    crowded = cdist(candidates, candidates) < spacing

    def best(others: list[int], among: np.ndarray) -> int | None:
        if not len(among := among[~crowded[others][:, among].any(axis=0)]):
            return None
        losses = np.sum(_each(lambda outlook: outlook.loss_with_each(others, among), outlooks), axis=0)
        return int(among[losses.argmin()])

    chosen: list[int] = []
    everywhere, steps = np.arange(len(candidates)), count * (1 + _EXCHANGES)
    while len(chosen) < count and (found := best(chosen, everywhere)) is not None:
        chosen.append(found)
        progress(_("Siting boreholes"), len(chosen), steps)
    unmoved = 0
    for step in range(_EXCHANGES * len(chosen) if len(chosen) > 1 else 0):
        progress(_("Siting boreholes"), count + step, steps)
        old = chosen.pop(0)
        chosen.append(old if (found := best(chosen, everywhere)) is None else found)
        if (unmoved := unmoved + 1 if found == old else 0) >= len(chosen):
            break
    ordered: list[int] = []
    while (found := best(ordered, np.array(chosen, int))) is not None:
        ordered.append(found)
    shares = np.array([[each.shares(ordered[:n]) for n in range(len(ordered) + 1)] for each in outlooks])
    return Plan(ordered, shares[..., 0], shares[..., 1])


def _each(work: Callable[[Any], Any], maps: Sequence[Any]) -> list[Any]:
    with ThreadPoolExecutor(cores()) as threads:
        return list(threads.map(work, maps))


class _Outlook:
    """One map's expected errors, for any set of new holes. Targets that are beyond doubt are left out."""

    def __init__(
        self, belief: Belief, targets: np.ndarray, candidates: np.ndarray, risk: float, miss_cost: float
    ) -> None:
        doubt = np.minimum(belief.exceeded, 1 - belief.exceeded).max(axis=0)
        kept = (doubt > _NEGLIGIBLE) | ~belief.assessed
        self._share_of_each, self._unassessed = 1 / len(targets), np.flatnonzero(~belief.assessed[kept])
        self._in_reach = cdist(candidates, targets[kept][self._unassessed]) <= belief.reach
        tables = [zoning_errors(belief.exceeded[:, kept], r**2, risk) for r in np.linspace(0, 1, _STEPS + 1)]
        too_safe, too_cautious = np.array(tables, np.float32).transpose(1, 2, 0)
        self._too_safe, self._wrong = too_safe, too_safe + too_cautious
        self._loss = miss_cost * too_safe + too_cautious
        self._unassessed_loss = np.maximum(self._loss[self._unassessed].max(axis=1), 1)
        self._covariances, variance = [], np.full(kept.sum(), 1e-30)
        for kriging, slope in independent_parts(belief.evidence):
            if (scale := slope**2 * kriging.variogram_.sill) > 0:
                among, across, own = _error_covariances(kriging, candidates, targets[kept])
                self._covariances.append((among, across * np.sqrt(scale)))
                variance += own * scale
        self._covariances = [
            (among, (across / np.sqrt(variance)).astype(np.float32)) for among, across in self._covariances
        ]

    def loss_with_each(self, drilled: list[int], among: np.ndarray) -> np.ndarray:
        news = [_whitened(covariance, across, drilled) for covariance, across in self._covariances]
        parts = [
            (across, links, known, (known**2).sum(axis=0), covariance.diagonal() - (links**2).sum(axis=0))
            for (covariance, across), (links, known) in zip(self._covariances, news, strict=True)
        ]
        covered = self._in_reach[drilled].any(axis=0)

        def of_block(block: np.ndarray) -> np.ndarray:
            explained = np.zeros((len(block), len(self._loss)), np.float32)
            for across, links, known, already, left in parts:
                added = across[block] - links[:, block].T @ known
                added *= added
                added /= np.maximum(left[block, None], 1e-6).astype(np.float32)
                explained += added
                explained += already
            loss, far = _looked_up(self._loss, explained), self._unassessed
            loss[:, far] = np.where(self._in_reach[block] | covered, loss[:, far], self._unassessed_loss)
            return loss.sum(axis=1, dtype=float)

        return np.concatenate([of_block(among[at : at + _BLOCK]) for at in range(0, len(among), _BLOCK)])

    def shares(self, drilled: list[int]) -> tuple[float, float]:
        """Of the ground: wrongly zoned or not assessed, and zoned too safe."""
        explained = np.zeros(len(self._loss), np.float32)
        for covariance, across in self._covariances:
            explained += (_whitened(covariance, across, drilled)[1] ** 2).sum(axis=0)
        wrong, too_safe = _looked_up(self._wrong, explained), _looked_up(self._too_safe, explained)
        unreached = self._unassessed[~self._in_reach[drilled].any(axis=0)]
        wrong[unreached], too_safe[unreached] = 1, 0
        return float(wrong.sum()) * self._share_of_each, float(too_safe.sum()) * self._share_of_each


def _whitened(among: np.ndarray, across: np.ndarray, drilled: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """How the candidates and the targets depend on independent news from the drilled holes."""
    root = np.linalg.cholesky(among[np.ix_(drilled, drilled)] + 1e-6 * np.eye(len(drilled)))
    inverse = np.linalg.inv(root)
    return (inverse @ among[drilled]).astype(np.float32), (inverse @ across[drilled]).astype(np.float32)


def _looked_up(table: np.ndarray, explained: np.ndarray) -> np.ndarray:
    """Interpolates each target's row of a table over r. The targets are the last axis of ``explained``."""
    place = np.sqrt(np.minimum(explained, 1 - 1e-6)) * _STEPS
    step = place.astype(np.int32)
    place -= step
    step += np.arange(len(table), dtype=np.int32) * table.shape[1]
    flat = table.ravel()
    return flat.take(step) + place * np.diff(flat, append=flat[-1:]).take(step)


def _error_covariances(
    kriging: Any, candidates: np.ndarray, targets: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """As shares of the sill: among the candidates, from them to the targets, and each target's variance.

    The nugget belongs to each position alone, so a new hole does not explain it at any target.
    """
    sill, count = kriging.variogram_.sill, len(candidates)
    covariance = kriging.error_covariance(candidates, np.vstack([candidates, targets])) / sill
    among = covariance[:, :count] + kriging.variogram_.nugget / sill * np.eye(count)
    return among, covariance[:, count:], kriging.solver.at(targets)[1] / sill
