"""The points that stand for a working face, in cross-cuts along its length."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import shapely

SMALLEST_PATCH_M = 20.0
"""The ground is judged in patches of this side. On rough ground, smaller ones hold ever worse extremes."""
_POINTS = 180
_MOST_STEPS = 240


@dataclass(frozen=True, eq=False)
class Lattice:
    """Points in the order of their chainage. They do not depend on any map's cells."""

    xy: np.ndarray
    areas: np.ndarray
    """The square metres that each point stands for."""
    starts: np.ndarray
    """The first point of each cross-cut."""
    spans: np.ndarray
    """(cross-cuts, 2): the chainages between which each stands for the face."""
    ends: np.ndarray
    """(2, 2): the ends of the face's axis, the western one first."""
    spacing: float

    @classmethod
    def of(cls, face: Any) -> Self:
        corners = shapely.get_coordinates(shapely.oriented_envelope(face))
        across, along = sorted(np.diff(corners[:3], axis=0), key=lambda side: round(np.hypot(*side), 3))
        along, across = (side if tuple(side.round(3)) > (0, 0) else -side for side in (along, across))
        centre, length, width = corners[:4].mean(axis=0), np.hypot(*along), np.hypot(*across)
        spacing = max(SMALLEST_PATCH_M, math.sqrt(face.area / _POINTS), length / _MOST_STEPS)
        (chainage, edges), (offset, sides) = _steps(length, spacing), _steps(width, spacing)
        xy = (
            centre
            + (chainage / length - 0.5)[:, None, None] * along
            + (offset / width - 0.5)[:, None] * across
        )
        inside = shapely.intersects_xy(face, xy[..., 0], xy[..., 1])
        if not inside.any():
            within = shapely.get_coordinates(face.point_on_surface())[0]
            nearest = np.unravel_index(((xy - within) ** 2).sum(axis=2).argmin(), inside.shape)
            xy[nearest], inside[nearest] = within, True
        areas = np.outer(np.diff(edges), np.diff(sides))[inside]
        cuts, starts = np.unique(np.nonzero(inside)[0], return_index=True)
        spans, ends = np.column_stack([edges[cuts], edges[cuts + 1]]), centre + np.outer([-0.5, 0.5], along)
        return cls(xy[inside], areas * face.area / areas.sum(), starts, spans, ends, spacing)


def _steps(length: float, spacing: float) -> tuple[np.ndarray, np.ndarray]:
    """Positions along a side, and the edges of their shares. Extremes like the rim, so it has points too."""
    inset = min(SMALLEST_PATCH_M, length) / 2
    steps = np.linspace(inset, length - inset, math.ceil((length - 2 * inset) / spacing - 0.2) + 1)
    return steps, np.r_[0, (steps[1:] + steps[:-1]) / 2, length]
