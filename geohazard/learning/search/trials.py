"""Test functions with a known minimum of zero, for comparing searches."""

from typing import Any

import numpy as np

from geohazard.learning.search.minimise import SearchResult, minimise


def step(positions: np.ndarray) -> np.ndarray:
    """The sum of floor(x + 0.5)²: a single basin made of flat terraces."""
    return (np.floor(positions + 0.5) ** 2).sum(axis=-1)


def ackley(positions: np.ndarray) -> np.ndarray:
    """Ackley's function: a funnel covered in local minima."""
    funnel = -20 * np.exp(-0.2 * np.sqrt((positions**2).mean(axis=-1)))
    return funnel - np.exp(np.cos(2 * np.pi * positions).mean(axis=-1)) + 20 + np.e


TRIALS = {"step": (step, 100.0), "ackley": (ackley, 32.0)}
"""Each function, and the half-width of its usual box."""


def run_trial(
    name: str,
    method: str,
    *,
    shifted: bool = False,
    dimensions: int = 30,
    random_state: int = 0,
    **budget: Any,
) -> SearchResult:
    """Search one test function. ``budget`` holds the ``population`` and ``iterations`` of ``minimise``.

    Whales, sparrows and beetles are drawn to the origin, where the plain functions have their
    minimum. ``shifted`` moves it to a random point, as in any real problem.
    """
    function, reach = TRIALS[name]
    centre = np.random.default_rng([random_state, 1]).uniform(-0.6, 0.6, dimensions) * reach
    bounds = [(-reach, reach)] * dimensions
    return minimise(
        lambda at: function(at - shifted * centre), bounds, method, random_state=random_state, **budget
    )
