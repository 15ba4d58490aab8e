"""How far from each borehole the ground counts as assessed."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial import cKDTree

from geohazard.spatial.samples import clusters, twin_distance

_SPACINGS_IN_REACH = 1.25
_CLUSTERED_WITHIN = 0.31
"""Holes closer than this share of the spacing count once."""
_LEAST_SITES = 5
_MOST_SITES = 400
_NEIGHBOURHOOD = 7
_STEP = 1.4
"""A hole's reach is the usual one times a power of this, so that an even pattern has one reach."""


@dataclass(frozen=True, eq=False)
class Reach:
    """The distance in metres that each hole reaches. None reaches less far than ``usual``."""

    xy: np.ndarray
    distances: np.ndarray
    usual: float

    @classmethod
    def of(cls, xy: np.ndarray, given: float | None = None, least: float = 0.0) -> Self:
        """A quarter more than the spacing: the distance to the second and third nearest holes.

        A cluster counts once and the mine's usual spacing holds for every hole, so infill drilling takes
        no ground away. A district that is drilled more thinly has its own spacing; a lone hole does not.
        """
        if given is not None or len(xy) < 2:
            return cls(xy, np.full(len(xy), max(given or 0.0, least)), given or 0.0)
        sites = _declustered(xy)
        spacings = _spacings(sites)
        usual, tree = _usual(spacings), cKDTree(sites)
        around = tree.query(sites, k=np.arange(min(_NEIGHBOURHOOD, len(sites))) + 1)[1]
        thinner = np.maximum(np.median(spacings[around], axis=1) / (usual or 1), 1)
        steps = np.floor(np.log(thinner) / np.log(_STEP)).astype(int)
        ladder = [float(f"{_SPACINGS_IN_REACH * usual * _STEP**step:.2g}") for step in range(steps.max() + 1)]
        return cls(xy, np.take(ladder, steps[tree.query(xy)[1]]).clip(least), ladder[0])

    def covers(self, xy: np.ndarray) -> np.ndarray:
        """Whether each position is within the reach of some hole."""
        covered, placed = np.zeros(len(xy), bool), np.isfinite(xy).all(axis=1)
        for distance in np.unique(self.distances):
            rows, bound = placed & ~covered, distance * (1 + 1e-9)
            gaps = cKDTree(self.xy[self.distances == distance]).query(xy[rows], distance_upper_bound=bound)[0]
            covered[rows] = np.isfinite(gaps)
        return covered


def _spacings(sites: np.ndarray) -> np.ndarray:
    return cKDTree(sites).query(sites, k=np.minimum([3, 4], len(sites)))[0].mean(axis=1)


def _usual(spacings: np.ndarray) -> float:
    """The mean by area: each hole stands for the square of its spacing. Stray holes are capped."""
    capped = np.minimum(spacings, np.quantile(spacings, 0.75, method="lower"))
    return float((capped**3).sum() / ((capped**2).sum() or 1))


def _declustered(xy: np.ndarray) -> np.ndarray:
    """The fewest holes that leave every other one close to one of them, by the measure of their own spacing.

    Holes are taken farthest first, which does not depend on the order of the rows.
    """
    xy = xy[np.lexsort(xy.T)]
    xy = xy[np.unique(clusters(xy, twin_distance(xy)), return_index=True)[1]]
    taken = [int(np.hypot(*(xy - xy.mean(axis=0)).T).argmax())]
    gaps, close = np.hypot(*(xy - xy[taken[0]]).T), np.inf
    while gaps.any() and len(taken) < _MOST_SITES:
        if len(taken) >= _LEAST_SITES and gaps.max() < close:
            close = _CLUSTERED_WITHIN * _usual(_spacings(xy[taken]))
            if gaps.max() < close:
                return xy[taken]
        taken.append(int(gaps.argmax()))
        np.minimum(gaps, np.hypot(*(xy - xy[taken[-1]]).T), out=gaps)
    return xy
