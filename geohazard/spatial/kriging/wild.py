"""Holes far from all that their neighbours suggest: a slip of the pen, or a pocket in the ground.

Such a hole is left out of the variogram, but not out of the map. The surface passes through it, its excess
dies out toward the next holes, and the ground between is as unsure as the excess is large.
"""

from dataclasses import dataclass

import numpy as np

from geohazard.spatial.kriging.effects import Effects
from geohazard.spatial.patches import Patches

WILD_SCORE = 7.0
"""How many standard deviations a wild hole lies from its estimate, under a variogram fitted without it."""

_MOST_WILD = 3
_HOLES_FOR_EACH = 12
_SUSPECT_SCORE = 4.5
_SUSPECT_SHARE = 0.3
_NEIGHBOURS = 5
_DOUBT = 2.0


def most_wild(count: int) -> int:
    return min(count // _HOLES_FOR_EACH, _MOST_WILD)


def suspect(scores: np.ndarray) -> int | None:
    """The held-out score that stands out from the others so far that it may have bent the variogram."""
    worst = int(np.abs(scores).argmax())
    others = np.delete(scores, worst) ** 2
    return (
        worst
        if scores[worst] ** 2 > max(_SUSPECT_SCORE**2 * others.mean(), _SUSPECT_SHARE * others.sum())
        else None
    )


@dataclass(frozen=True, eq=False)
class Pocket:
    """Two terms: one at the hole and zero at its neighbours, and the doubt between, which is zero at both."""

    centre: np.ndarray
    neighbours: np.ndarray
    radius: float

    def __len__(self) -> int:
        return 2

    @property
    def bounds(self) -> np.ndarray:
        return np.r_[self.centre - self.radius, self.centre + self.radius]

    def __call__(self, x: np.ndarray, y: np.ndarray) -> list[np.ndarray]:
        own, *others = ((x - east) ** 2 + (y - north) ** 2 for east, north in (self.centre, *self.neighbours))
        share = np.maximum(1 - own / self.radius**2, 0) ** 2 / (
            1 + sum(own / (each + 1e-12) for each in others)
        )
        return [share, _DOUBT * share * (1 - share)]


def pockets(xy: np.ndarray, wild: list[int], excesses: list[float]) -> Effects:
    patches = []
    for row in wild:
        distance = np.hypot(*(xy - xy[row]).T)
        near = np.argsort(distance, kind="stable")[1 : _NEIGHBOURS + 1]
        patches.append(Pocket(xy[row], xy[near[:-1]], float(distance[near[-1]])))
    sizes = np.repeat(np.abs(excesses), 2)
    return Effects(Patches(patches), np.zeros(len(sizes)), np.diag(sizes))
