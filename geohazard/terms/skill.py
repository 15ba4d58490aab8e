"""The one test of whether a model or a surface beats guessing beyond sampling noise."""

import numpy as np
from scipy.special import stdtrit

SIGNIFICANCE = 0.05
_LEAST_GROUPS = 5
_LEAST_GAIN = 0.01
"""A share of the baseline's loss. Enough rows make any gain significant, however useless."""


def beats_baseline(loss: np.ndarray, baseline_loss: np.ndarray, groups: np.ndarray) -> bool:
    """A one-sided paired t test on the rows' losses. Groups are numbered from 0, and each counts once."""
    gain = np.bincount(groups, baseline_loss - loss) / np.bincount(groups)
    if len(gain) < _LEAST_GROUPS:
        return False
    noise = stdtrit(len(gain) - 1, 1 - SIGNIFICANCE) * gain.std(ddof=1) / np.sqrt(len(gain))
    return bool(gain.mean() > max(noise, _LEAST_GAIN * baseline_loss.mean()))
