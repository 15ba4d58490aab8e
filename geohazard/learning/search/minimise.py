"""Running a search by name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from geohazard.errors import InputError
from geohazard.learning.search.arena import Arena, Objective, Search
from geohazard.learning.search.sparrow import Sparrow
from geohazard.learning.search.swarms import dung_beetle, particle_swarm, random_search, whale
from geohazard.terms.progress import Progress, silent
from geohazard.terms.text import _

METHODS: dict[str, Search] = {
    "woa": whale,
    "pso": particle_swarm,
    "dbo": dung_beetle,
    "ssa": Sparrow(),
    "cssa": Sparrow(tent=True),
    "lssa": Sparrow(levy=True),
    "clssa": Sparrow(tent=True, levy=True),
    "random": random_search,
}


@dataclass(frozen=True)
class SearchResult:
    """The best position found. ``curve`` is the best loss at the start and after each iteration."""

    position: np.ndarray
    loss: float
    curve: np.ndarray
    evaluations: int


def minimise(
    objective: Objective,
    bounds: Sequence[tuple[float, float]],
    method: str = "woa",
    *,
    population: int = 20,
    iterations: int = 100,
    random_state: int | None = 0,
    progress: Progress = silent,
) -> SearchResult:
    """Minimise ``objective`` over a box, given as one (low, high) pair per dimension.

    The objective gets a whole population at once; ``each`` adapts a function of one position.
    ``progress`` is called after every iteration, and cancels the search by raising.
    """
    if method not in METHODS:
        message = _("Unknown search {method!r}. Choose one of: {names}.")
        raise InputError(message.format(method=method, names=", ".join(METHODS)))
    if population < 2 or iterations < 1:
        raise InputError(_("A search needs a population of 2 or more and at least 1 iteration."))
    low, high = np.asarray(bounds, dtype=float).T
    if not (np.isfinite(high - low).all() and (low <= high).all()):
        raise InputError(_("Search bounds must be finite (low, high) pairs."))

    arena = Arena(objective, low, high, population, iterations, np.random.default_rng(random_state))
    curve = []
    for done, _step in enumerate(METHODS[method](arena)):
        curve.append(arena.best_loss)
        progress(_("Searching"), done, iterations)
    return SearchResult(arena.best, arena.best_loss, np.array(curve), arena.evaluations)


def each(loss: Callable[[np.ndarray], float]) -> Objective:
    """An objective from a function of one position."""
    return lambda positions: np.fromiter(map(loss, positions), float, len(positions))
