"""The sparrow search, with or without a tent-map start and Levy flights."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from geohazard.learning.search.arena import Arena, keep_better


@dataclass(frozen=True)
class Sparrow:
    """Xue and Shen, "A novel swarm intelligence optimization approach: sparrow search algorithm".

    ``tent`` starts from a chaotic sequence (CSSA). ``levy`` ends each iteration with a Levy flight
    of every sparrow, kept if it is better (LSSA). Both together make CLSSA. ``finders`` and
    ``scouts`` are shares of the population.
    """

    tent: bool = False
    levy: bool = False
    finders: float = 0.7
    scouts: float = 0.2
    alarm: float = 0.8

    def __call__(self, arena: Arena) -> Iterator[None]:
        shape = (arena.population, len(arena.low))
        if self.tent:
            start = arena.low + tent_sequence(arena.rng, shape) * (arena.high - arena.low)
        else:
            start = arena.scatter()
        flock, losses = arena.score(start)
        yield
        for _ in range(arena.iterations):
            ranking = losses.argsort(kind="stable")
            flock, losses = flock[ranking], losses[ranking]
            flock, losses = keep_better(flock, losses, *self._forage(arena, flock))
            self._scout(arena, flock, losses)
            if self.levy:
                flown = flock + levy_steps(arena.rng, shape) * (flock - arena.best)
                flock, losses = keep_better(flock, losses, *arena.score(flown))
            yield

    def _forage(self, arena: Arena, ranked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Finders move first; joiners follow the best of them or, if starving, fly off."""
        rng, count = arena.rng, len(ranked)
        split = min(max(round(self.finders * count), 1), count - 1)
        rank = np.arange(1.0, count + 1)[:, None]
        if rng.random() < self.alarm:
            patience = (1 - rng.random((split, 1))) * arena.iterations
            found = ranked[:split] * np.exp(-rank[:split] / patience)
        else:
            found = ranked[:split] + rng.normal(size=(split, 1))
        found, found_losses = arena.score(found)

        leader, joiners, rank = found[found_losses.argmin()], ranked[split:], rank[split:]
        signs = rng.choice([-1, 1], joiners.shape)
        follow = leader + (np.abs(joiners - leader) * signs).mean(axis=1, keepdims=True)
        hunger = np.minimum((ranked[-1] - joiners) / rank**2, 50)  # exp must not overflow
        starve = rng.normal(size=rank.shape) * np.exp(hunger)
        joined, joined_losses = arena.score(np.where(rank > count / 2, starve, follow))
        return np.vstack([found, joined]), np.concatenate([found_losses, joined_losses])

    def _scout(self, arena: Arena, flock: np.ndarray, losses: np.ndarray) -> None:
        """Scouts at the edge fly towards the best; one that holds it steps aside. In place."""
        rng = arena.rng
        chosen = rng.permutation(len(flock))[: max(round(self.scouts * len(flock)), 1)]
        scouts, own, worst = flock[chosen], losses[chosen], losses.argmax()
        inwards = arena.best + rng.normal(size=scouts.shape) * np.abs(scouts - arena.best)
        lead = np.nan_to_num(losses[worst]) - np.nan_to_num(own) + 1e-12
        aside = scouts + np.abs(scouts - flock[worst]) * (rng.uniform(-1, 1, len(own)) / lead)[:, None]
        moved = np.where((own > arena.best_loss)[:, None], inwards, aside)
        flock[chosen], losses[chosen] = keep_better(scouts, own, *arena.score(moved))


def tent_sequence(rng: np.random.Generator, shape: tuple[int, int], peak: float = 0.7) -> np.ndarray:
    """One orbit of the skew tent map per column. A peak of 0.5 would decay to 0 in binary."""
    orbit = np.empty(shape)
    orbit[0] = rng.random(shape[1])
    for row in range(1, shape[0]):
        last = orbit[row - 1]
        orbit[row] = np.where(last < peak, last / peak, (1 - last) / (1 - peak))
    return orbit


def levy_steps(rng: np.random.Generator, shape: tuple[int, ...], index: float = 1.5) -> np.ndarray:
    """Mantegna's steps u / |v|^(1 / index), whose tails fall as a power of ``index``."""
    above = math.gamma(1 + index) * math.sin(math.pi * index / 2)
    below = math.gamma((1 + index) / 2) * index * 2 ** ((index - 1) / 2)
    spread = (above / below) ** (1 / index)
    return rng.normal(0, spread, shape) / np.abs(rng.normal(size=shape)) ** (1 / index)
