"""The chances of a whole face, from joint realisations of every map's error over it.

A map gives each point its class probabilities. A realisation of the map's error, as a score, picks one class
at each point: so every point keeps the map's chances, and neighbours go wrong together as they should.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce

import numpy as np
import shapely

from geohazard.spatial.simulation.errors import Surprise
from geohazard.spatial.simulation.lattice import Lattice
from geohazard.spatial.simulation.map_error import MapError

REALISATIONS = 1000
INTERVAL = (0.05, 0.95)
_CERTAIN = 1e-5


@dataclass(frozen=True, eq=False)
class Layer:
    """One map over a face. ``at_most`` is (classes - 1, points), and NaN where the map does not assess."""

    at_most: np.ndarray
    error: int
    """Its place in the list of errors."""


@dataclass(frozen=True, eq=False)
class Overlay:
    """Maps laid over each other. ``codes`` turn each one's classes, after 0 for none, into the result's."""

    parts: tuple["Layer | Overlay", ...]
    codes: tuple[tuple[int, ...], ...]
    worst_governs: bool


@dataclass(frozen=True, eq=False)
class FaceOutlook:
    """What the assessed ground of a face may hold. None of it depends on the accepted risk."""

    no_worse: np.ndarray
    """For each class, the chance that no part of the face is worse."""
    area: np.ndarray
    """The hazardous square metres: the mean, then the ends of the 90 % interval."""
    length: np.ndarray
    """The same for the metres along the face whose cross-cut holds hazardous ground."""
    chance_along: np.ndarray
    """The chance of that, for each cross-cut."""
    spans: np.ndarray
    ends: np.ndarray

    @property
    def axis(self) -> shapely.LineString:
        """Along the middle of the face. Chainage 0 is its western end."""
        return shapely.LineString(self.ends)

    def stretches(self, risk: float) -> list[tuple[float, float]]:
        """The chainages between which each cross-cut is hazardous with more than this chance."""
        found: list[tuple[float, float]] = []
        for start, end in self.spans[self.chance_along > risk].tolist():
            found.append((found.pop()[0] if found and found[-1][1] == start else start, end))
        return found


class FaceSimulation:
    """Joint realisations of some maps' errors over one face. The same face always gets the same ones."""

    def __init__(self, lattice: Lattice, errors: Sequence[MapError], correlation: np.ndarray) -> None:
        self.lattice, self.errors, self._mixing = lattice, errors, np.linalg.cholesky(correlation)
        self._scores: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def outlook(self, chances: Layer | Overlay, hazardous: np.ndarray) -> FaceOutlook:
        """``hazardous`` marks the classes that count toward the area and the length."""
        lattice, counts = self.lattice, np.r_[False, hazardous]
        at_points, around = self._classes(chances)
        worst = np.bincount(around.max(axis=0), minlength=len(counts)).cumsum()[1:] / REALISATIONS
        # Hazard rises with the class, so a comparison does the work of a look-up.
        least = counts.argmax() if counts.any() else len(counts)
        cuts = np.array([(cut >= least).any(axis=0) for cut in np.split(around, lattice.starts[1:])])
        area = lattice.areas.astype(np.float32) @ (at_points >= least)
        length = np.diff(lattice.spans)[:, 0] @ cuts
        sizes = np.array([area, length])
        area, length = np.column_stack([sizes.mean(axis=1), np.quantile(sizes, INTERVAL, axis=1).T])
        return FaceOutlook(worst, area, length, cuts.mean(axis=1), lattice.spans, lattice.ends)

    def _classes(self, chances: Layer | Overlay) -> np.ndarray:
        """(2, points, realisations): the class at each point, and the worst in the ground around it."""
        if isinstance(chances, Overlay):
            parts = (
                _recoded(self._classes(part), own)
                for part, own in zip(chances.parts, chances.codes, strict=True)
            )
            return reduce(np.maximum if chances.worst_governs else np.minimum, parts)
        at_most = chances.at_most
        unsure = (np.abs(at_most - 0.5) < 0.5 - _CERTAIN).any(axis=1)
        certain = np.isfinite(at_most).all(axis=0) + (at_most[~unsure] < 0.5).sum(axis=0)
        classes = np.tile(certain.astype(np.uint8)[:, None], (2, 1, REALISATIONS))
        if unsure.any():
            scores, rise = self._scores_of(chances.error)
            bounds = _surprise(self.errors[chances.error].freedom).quantile(at_most[unsure].clip(0, 1))
            for bound in np.stack([bounds, bounds - rise], axis=1).astype(np.float32):
                classes += (scores > bound[..., None]).view(np.uint8)
        return classes

    def _scores_of(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        if number not in self._scores:
            error, count = self.errors[number], len(self.lattice.xy)
            root, rise = error.on(self.lattice)
            weights = self._mixing[number, : number + 1].tolist()
            noise = sum(weight * _noise(stream, count) for stream, weight in enumerate(weights))
            half = root @ noise
            # Mirrored pairs halve the work, and steady the chances.
            scores = np.hstack([half, -half]) * _surprise(error.freedom).scales.astype(np.float32)
            self._scores[number] = scores, rise
        return self._scores[number]


def _recoded(classes: np.ndarray, codes: Sequence[int]) -> np.ndarray:
    """``codes[classes]``, by steps, which is several times quicker on so few codes."""
    recoded = np.full_like(classes, codes[0])
    for code, step in enumerate(np.diff(codes).astype(np.uint8)):
        if step:
            recoded += (classes > code).view(np.uint8) * step
    return recoded


@lru_cache(maxsize=16)
def _surprise(freedom: float) -> Surprise:
    return Surprise(freedom, REALISATIONS, np.random.default_rng(0))


def _noise(stream: int, count: int) -> np.ndarray:
    return _normals(stream, max(1 << (count - 1).bit_length(), 256))[:count]


@lru_cache(maxsize=32)
def _normals(stream: int, count: int) -> np.ndarray:
    return np.random.default_rng([1, stream]).standard_normal((count, REALISATIONS // 2), np.float32)
