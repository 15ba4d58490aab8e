"""Shapley values of any function of a table, by Kernel SHAP, and pairwise interactions.

Lundberg and Lee, "A Unified Approach to Interpreting Model Predictions". A factor is switched off by
giving it the value of a background row.
"""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag
from scipy.special import comb

from geohazard.learning.arrays import Floats, in_blocks
from geohazard.terms.progress import Progress, silent
from geohazard.terms.text import _

Function = Callable[[Floats], Floats]
"""From (rows, factors) to (rows, outputs)."""

EXACT_FACTORS = 7
"""Up to here every coalition of factors is tried."""
_BACKGROUND_PARTS = 8
_ROWS_AT_ONCE = 64
_HYBRIDS_AT_ONCE = 20_000


class Additive(NamedTuple):
    """A function as a constant plus terms, each a function of a few of the rescaled factors.

    Shapley values add up over terms, and a term of few factors has few coalitions.
    """

    terms: list[tuple[list[int], Function]]
    rescale: Function = np.asarray
    """Works on each factor by itself, and keeps gaps."""


def shapley_values(
    function: Function,
    rows: Floats,
    background: Floats,
    random_state: int = 0,
    progress: Progress = silent,
    additive: Additive | None = None,
) -> Floats:
    """Shaped (rows, factors, outputs). They add up to the function less its mean on the background.

    ``additive`` is the same function, split into terms. Where coalitions are sampled, each part of the
    background gets its own, and their errors average out. A row's missing factors share what the others
    leave unexplained.
    """
    gains, missing = function(rows) - function(background).mean(axis=0), np.isnan(rows)
    terms, rescale = additive or Additive([(list(range(rows.shape[1])), function)])
    rows, background, rng = rescale(rows), rescale(background), np.random.default_rng(random_state)
    games = []
    for factors, term in terms:
        count = 1 if len(factors) <= EXACT_FACTORS else min(_BACKGROUND_PARTS, len(background))
        for part in (background[start::count, factors] for start in range(count)):
            games.append((factors, term, part, term(part).mean(axis=0), *_regression(len(factors), rng)))
    values = np.zeros((*rows.shape, gains.shape[1]))
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        block = slice(start, start + _ROWS_AT_ONCE)
        for factors, term, part, base, coalitions, solution in games:
            progress(_("Explaining"), start, len(rows))
            worth = _mean_outputs(term, rows[block, factors], part, coalitions[:, None]) - base
            values[block, factors] += np.einsum("fc,cro->rfo", solution * len(part) / len(background), worth)
    values[missing] = 0
    sharing = missing | ~missing.any(axis=1, keepdims=True)  # in a whole row, only rounding is left
    unexplained = (gains - values.sum(axis=1)) / sharing.sum(axis=1, keepdims=True)
    return values + sharing[:, :, None] * unexplained[:, None]


def pair_interactions(
    function: Function,
    rows: Floats,
    background: Floats,
    pairs: Sequence[tuple[int, int]],
    random_state: int = 0,
) -> Floats:
    """Shapley's interaction index, shaped (rows, pairs, outputs): what two factors add beyond each alone.

    It is twice what shap puts in each of a pair's two cells. Each background row draws one coalition of
    the other factors, and the coalitions' sizes are spread evenly.
    """
    rng = np.random.default_rng(random_state)
    fullness = (rng.permutation(len(background)) + 0.5) / len(background)
    others = rng.random(background.shape) < fullness[:, None]
    indices = []
    for pair in pairs:
        masks = np.repeat(others[None], 4, axis=0)
        masks[:, :, pair] = np.array([(1, 1), (0, 0), (1, 0), (0, 1)], bool)[:, None]
        both, neither, first, second = _mean_outputs(function, rows, background, masks)
        indices.append(both + neither - first - second)
    return np.stack(indices, axis=1)


def _regression(count: int, rng: np.random.Generator) -> tuple[np.ndarray, Floats]:
    """Coalitions as masks, the last one full, and the matrix that turns their worths into Shapley values.

    It solves least squares weighted by the Shapley kernel, with the values bound to add up.
    """
    if count <= EXACT_FACTORS:
        masks = np.array(list(product((False, True), repeat=count)))[1:-1]
        sizes = masks.sum(axis=1)
        weights = 1 / (comb(count, sizes) * sizes * (count - sizes))
    else:
        # Every factor alone, then sizes spread evenly over the kernel's mass; each with its complement.
        drawn, sizes = max(32 - count, count + 2), np.arange(2, count - 1)
        mass = np.cumsum(1 / (sizes * (count - sizes)))
        sizes = sizes[np.searchsorted(mass, mass[-1] * (np.arange(drawn) + rng.random()) / drawn)]
        half = np.vstack([np.eye(count, dtype=bool), rng.permuted(np.arange(count) < sizes[:, None], axis=1)])
        masks = np.vstack([half, ~half])
        weights = np.tile(np.repeat([1 / (count * (count - 1)), mass[-1] / (2 * drawn)], [count, drawn]), 2)
    weighted, ones = masks.T * weights, np.ones((1, count))
    system = np.block([[weighted @ masks, ones.T], [ones, 0]])
    return np.vstack([masks, ones > 0]), np.linalg.solve(system, block_diag(weighted, 1))[:-1]


def _mean_outputs(function: Function, rows: Floats, background: Floats, masks: np.ndarray) -> Floats:
    """Shaped (masks, rows, outputs): the mean over the background, with the masked factors the row's own."""

    def of_block(block: np.ndarray) -> Floats:
        hybrids = np.where(block[:, None] & ~np.isnan(rows)[:, None], rows[:, None], background)
        outputs = function(hybrids.reshape(-1, rows.shape[1]))
        return outputs.reshape(*hybrids.shape[:3], -1).mean(axis=2)

    return in_blocks(of_block, masks, max(_HYBRIDS_AT_ONCE // (len(rows) * len(background)), 1))
