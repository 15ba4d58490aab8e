"""Several classifiers made one: a weighted product of their probabilities, which also calibrates them."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from geohazard.learning.arrays import Floats, Integers

_FLOOR = 0.002  # no member may veto a class
_OWN_SPREAD, _COMMON_SPREAD = 0.04, 0.3
_ENOUGH_ROWS = 200  # on far fewer, the best member by held-out loss is mostly the luckiest


def pool(members: Floats, weights: Floats) -> Floats:
    """The logarithmic pool of probabilities shaped (members, rows, classes)."""
    return np.exp(log_softmax(np.tensordot(weights, np.log(members + _FLOOR), 1), axis=1))


def pooling_weights(
    held_out: Floats, classes: Integers, expected: Floats, trade: Floats | float = 0
) -> Floats:
    """The weights of least held-out log loss, drawn to ``expected``, so that few rows move them little.

    Their sum, which sets how sure the pool is, moves more freely than their proportions. So does
    ``trade``, a shift of weight between members that are alternatives.
    """
    logs, truth = np.log(held_out + _FLOOR), np.eye(held_out.shape[2])[classes]
    own_spread = _OWN_SPREAD * np.clip(len(classes) / _ENOUGH_ROWS, 0.1, 1)
    covariance = own_spread**2 * np.eye(len(expected)) + _COMMON_SPREAD**2 * np.outer(expected, expected)
    precision = np.linalg.inv(covariance + np.outer(trade, trade))

    def loss(weights: Floats) -> tuple[float, Floats]:
        pooled = log_softmax(np.tensordot(weights, logs, 1), axis=1)
        penalty = precision @ (weights - expected)
        slope = np.tensordot(logs, np.exp(pooled) - truth, 2) + penalty
        return (weights - expected) @ penalty / 2 - (truth * pooled).sum(), slope

    return minimize(loss, expected, jac=True, method="L-BFGS-B", bounds=[(0, None)] * len(expected)).x
