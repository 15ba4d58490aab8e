"""Whale, particle swarm, dung beetle and random search."""

from collections.abc import Iterator

import numpy as np

from geohazard.learning.search.arena import Arena, keep_better


def random_search(arena: Arena) -> Iterator[None]:
    """The control: a fresh uniform population at every iteration."""
    for _ in range(arena.iterations + 1):
        arena.score(arena.scatter())
        yield


def whale(arena: Arena) -> Iterator[None]:
    """Mirjalili and Lewis, "The Whale Optimization Algorithm".

    Half the whales spiral round the best position. The others move to x' - A |C x' - x|, with
    A = 2 a r1 - a, C = 2 r2 and a falling from 2 to 0; x' is the best position if |A| < 1 and
    a random whale if not.
    """
    rng, count = arena.rng, arena.population
    whales, _ = arena.score(arena.scatter())
    yield
    for step in range(arena.iterations):
        reach = 2 * (1 - step / arena.iterations)
        r1, r2, choice = rng.random((3, count, 1))
        turn = rng.uniform(-1, 1, (count, 1))
        stride = reach * (2 * r1 - 1)
        guide = np.where(np.abs(stride) < 1, arena.best, whales[rng.integers(count, size=count)])
        encircled = guide - stride * np.abs(2 * r2 * guide - whales)
        spiral = np.abs(arena.best - whales) * np.exp(turn) * np.cos(2 * np.pi * turn)
        whales, _ = arena.score(np.where(choice < 0.5, encircled, arena.best + spiral))
        yield


def particle_swarm(arena: Arena) -> Iterator[None]:
    """Kennedy and Eberhart, "Particle Swarm Optimization", with constriction coefficients."""
    inertia, attraction = 0.7298, 1.4962
    top_speed = 0.2 * (arena.high - arena.low)
    particles, losses = arena.score(arena.scatter())
    memory, velocity = particles, np.zeros_like(particles)
    yield
    for _ in range(arena.iterations):
        own, social = arena.rng.random((2, *particles.shape))
        pull = own * (memory - particles) + social * (arena.best - particles)
        velocity = np.clip(inertia * velocity + attraction * pull, -top_speed, top_speed)
        particles, moved_losses = arena.score(particles + velocity)
        memory, losses = keep_better(memory, losses, particles, moved_losses)
        yield


def dung_beetle(arena: Arena) -> Iterator[None]:
    """Xue and Shen, "Dung beetle optimizer: a new meta-heuristic algorithm for global optimization".

    The population splits 6 : 6 : 7 : 11 into rollers, brood balls, foragers and thieves.
    """
    rng = arena.rng
    role = np.searchsorted([6, 12, 19], 30 * np.arange(arena.population) / arena.population, "right")
    memory, losses = arena.score(arena.scatter())
    beetles, latest, earlier = memory, losses, memory
    yield
    for step in range(arena.iterations):
        shrink = 1 - (step + 1) / arena.iterations
        local, worst = beetles[latest.argmin()], beetles[latest.argmax()]
        first, second = rng.random((2, *memory.shape))

        nest_low, nest_high = _region(arena, local, shrink)
        brood = local + first * (memory - nest_low) + second * (memory - nest_high)
        food_low, food_high = _region(arena, arena.best, shrink)
        wander = rng.normal(size=(len(memory), 1))
        spread = np.abs(memory - local) + np.abs(memory - arena.best)
        moves = [
            _roll(rng, memory, earlier, worst),
            np.clip(brood, nest_low, nest_high),
            memory + wander * (memory - food_low) + second * (memory - food_high),
            arena.best + 0.5 * rng.normal(size=memory.shape) * spread,
        ]
        beetles, latest = arena.score(np.choose(role[:, None], moves))
        earlier = memory
        memory, losses = keep_better(memory, losses, beetles, latest)
        yield


def _roll(rng: np.random.Generator, now: np.ndarray, earlier: np.ndarray, worst: np.ndarray) -> np.ndarray:
    obstacle, deflected, angle = rng.random((3, len(now), 1))
    rolled = now + np.where(deflected < 0.1, -0.1, 0.1) * earlier + 0.3 * np.abs(now - worst)
    danced = now + np.tan(np.pi * angle) * np.abs(now - earlier)
    return np.where(obstacle < 0.1, danced, rolled)


def _region(arena: Arena, centre: np.ndarray, shrink: float) -> tuple[np.ndarray, np.ndarray]:
    half = np.abs(centre) * shrink
    return np.maximum(centre - half, arena.low), np.minimum(centre + half, arena.high)
