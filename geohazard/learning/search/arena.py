"""What every search shares: the box, the random numbers and the best position so far."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

Objective = Callable[[np.ndarray], np.ndarray]
"""Positions, one a row, to their losses."""


@dataclass
class Arena:
    """The only way a search reaches its objective, so no search can leave the bounds."""

    objective: Objective
    low: np.ndarray
    high: np.ndarray
    population: int
    iterations: int
    rng: np.random.Generator
    best: np.ndarray = field(init=False)
    best_loss: float = np.inf
    evaluations: int = 0

    def scatter(self) -> np.ndarray:
        """A population spread uniformly over the box."""
        return self.rng.uniform(self.low, self.high, (self.population, len(self.low)))

    def score(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The positions moved inside the box, and their losses. A NaN loss ranks last."""
        positions = np.clip(positions, self.low, self.high)
        losses = np.asarray(self.objective(positions), dtype=float)
        losses = np.where(np.isnan(losses), np.inf, losses)
        winner = losses.argmin()
        if losses[winner] < self.best_loss or not self.evaluations:
            self.best, self.best_loss = positions[winner].copy(), float(losses[winner])
        self.evaluations += len(positions)
        return positions, losses


Search = Callable[[Arena], Iterator[None]]
"""Yields once its first population is scored, then after each iteration."""


def keep_better(
    positions: np.ndarray, losses: np.ndarray, moved: np.ndarray, moved_losses: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each member's better position of two, and its loss."""
    better = moved_losses < losses
    return np.where(better[:, None], moved, positions), np.minimum(losses, moved_losses)
