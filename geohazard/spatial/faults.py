"""How near, and how dense, the faults are around each place."""

import numpy as np
import shapely
from scipy.spatial import cKDTree

from geohazard.spatial.faulting.traces import Faults

_TOLERANCE_IN_RADII = 1e-3


def fault_measures(lines: np.ndarray, xy: np.ndarray, radius: float) -> tuple[np.ndarray, np.ndarray]:
    """The distance to the nearest fault, up to ``radius``, and the km of trace per km² within that radius.

    The distance to a fault that is drawn as a polygon is to its edge, and zero inside it.
    """
    lines, placed = np.asarray(lines, object), np.flatnonzero(~np.isnan(xy[:, 0]))
    distance, length = np.full(len(xy), np.nan), np.full(len(xy), np.nan)
    distance[placed], length[placed] = radius, 0
    tree = cKDTree(xy[placed], balanced_tree=False, compact_nodes=False)
    for start, end in zip(*_segments(lines, radius), strict=True):
        span = float(np.hypot(*(end - start)))
        near = placed[np.array(tree.query_ball_point((start + end) / 2, radius + span / 2), int)]
        east, north = (end - start) / span
        along, across = ((xy[near] - start) @ np.array([[east, -north], [north, east]])).T
        half_chord = np.sqrt(np.maximum(radius**2 - across**2, 0))
        length[near] += (along + half_chord).clip(0, span) - (along - half_chord).clip(0, span)
        distance[near] = np.minimum(distance[near], np.hypot(along - along.clip(0, span), across))
    for polygon in lines[shapely.get_dimensions(lines) == 2]:
        near = placed[shapely.contains_xy(polygon.envelope.buffer(radius), *xy[placed].T)]
        distance[near] = np.minimum(distance[near], shapely.distance(polygon, shapely.points(xy[near])))
    return distance.round(6), 1000 * length / (np.pi * radius**2)


def _segments(lines: np.ndarray, radius: float) -> tuple[np.ndarray, np.ndarray]:
    """Starts and ends. The union counts a fault that was drawn twice once."""
    plain = shapely.simplify(shapely.union_all(Faults(lines).lines), _TOLERANCE_IN_RADII * radius)
    corners, line = shapely.get_coordinates(
        shapely.get_parts(shapely.segmentize(plain, 2 * radius)), return_index=True
    )
    joined = (np.diff(line) == 0) & np.diff(corners, axis=0).any(axis=1)
    return corners[:-1][joined], corners[1:][joined]
