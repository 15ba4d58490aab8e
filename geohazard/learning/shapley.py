"""Shapley values of any function of a table, by shap's kernel method, and pairwise interactions.

Lundberg and Lee, "A Unified Approach to Interpreting Model Predictions". A factor is switched off by
giving it the value of a background row.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import numpy as np

from geohazard.learning.arrays import in_blocks
from geohazard.learning.validation import Floats
from geohazard.terms.progress import Progress, silent
from geohazard.terms.text import _

Function = Callable[[Floats], Floats]
"""From (rows, factors) to (rows, outputs)."""

EXACT_FACTORS = 7
"""Up to here every coalition of factors is tried."""
_PARTS = 8
_ROWS_AT_ONCE = 128
_HYBRIDS_AT_ONCE = 20_000


def shapley_values(
    function: Function, rows: Floats, background: Floats, random_state: int = 0, progress: Progress = silent
) -> Floats:
    """Shaped (rows, factors, outputs). They add up to the function less its mean on the background.

    shap is handed one game whose outputs are all the rows, so that the function is called on large
    batches. Each part of the background gets its own few coalitions, and their errors average out.
    A row's missing factors share what the others leave unexplained.
    """
    import shap

    count = rows.shape[1]
    exact = count <= EXACT_FACTORS
    parts = [background[start::_PARTS] for start in range(min(_PARTS, len(background)))]
    parts = [background] if exact else parts
    coalitions = 2**count if exact else max(64, 4 * count + 4)
    gains = function(rows) - function(background).mean(axis=0)
    values = np.zeros((len(rows), count, gains.shape[1]))
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        block = slice(start, start + _ROWS_AT_ONCE)
        # Seeded afresh, so that a row's values do not depend on which other rows come with it.
        with seeded(random_state):
            for done, part in enumerate(parts):
                progress(
                    _("Explaining"), start * len(parts) + done * len(rows[block]), len(rows) * len(parts)
                )
                game = shap.KernelExplainer(
                    partial(_worth, function, rows[block], part), np.zeros((1, count))
                )
                found = game.shap_values(np.ones(count), nsamples=coalitions, l1_reg=False, silent=True)
                share = len(part) / len(background)
                values[block] += share * found.reshape(count, -1, gains.shape[1]).swapaxes(0, 1)
    missing = np.isnan(rows)[:, :, None]
    left = gains - np.where(missing, 0, values).sum(axis=1)
    return np.where(missing, (left / np.maximum(missing.sum(axis=1), 1))[:, None], values)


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


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """shap draws from NumPy's global generator: seed it, and hand it back as it was."""
    state = np.random.get_state()  # noqa: NPY002
    np.random.seed(seed)  # noqa: NPY002
    try:
        yield
    finally:
        np.random.set_state(state)  # noqa: NPY002


def _worth(function: Function, rows: Floats, background: Floats, coalitions: Floats) -> Floats:
    worth = _mean_outputs(function, rows, background, coalitions[:, None, :] > 0)
    return worth.reshape(len(coalitions), -1)


def _mean_outputs(function: Function, rows: Floats, background: Floats, masks: np.ndarray) -> Floats:
    """Shaped (masks, rows, outputs): the mean over the background, with the masked factors the row's own."""

    def of_block(block: np.ndarray) -> Floats:
        hybrids = np.where(block[:, None] & ~np.isnan(rows)[:, None], rows[:, None], background)
        outputs = function(hybrids.reshape(-1, rows.shape[1]))
        return outputs.reshape(*hybrids.shape[:3], -1).mean(axis=2)

    return in_blocks(of_block, masks, max(_HYBRIDS_AT_ONCE // (len(rows) * len(background)), 1))
