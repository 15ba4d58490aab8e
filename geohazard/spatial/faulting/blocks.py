"""The blocks into which faults part the ground."""

from dataclasses import dataclass

import numpy as np
import shapely

_ON_EDGE = 1e-4
_FOREIGN_EDGE = 1e-3


@dataclass(frozen=True, eq=False)
class Block:
    """One inside the block, and zero elsewhere."""

    outline: shapely.Polygon
    edges: np.ndarray
    """(edges, ends, 2)."""

    def __len__(self) -> int:
        return 1

    @property
    def bounds(self) -> np.ndarray:
        return np.array(self.outline.bounds)

    def __call__(self, x: np.ndarray, y: np.ndarray) -> list[np.ndarray]:
        if x.ndim == 1:
            # A copy, since shapely prepares it, and a prepared geometry must not be shared among threads.
            return [shapely.contains_xy(shapely.from_wkb(self.outline.wkb), x, y)]
        # On a grid, a row passes in or out at each edge that it crosses.
        (x1, y1), (x2, y2) = self.edges.transpose(1, 2, 0)
        row, edge = np.nonzero((y1 > y) != (y2 > y))
        crossing = x1[edge] + (y[row, 0] - y1[edge]) * (x2 - x1)[edge] / (y2 - y1)[edge]
        flips = np.zeros((y.size, x.size + 1), bool)
        np.logical_xor.at(flips, (row, np.searchsorted(x[0], crossing)), True)
        return [np.logical_xor.accumulate(flips[:, :-1], axis=1)]


@dataclass(frozen=True)
class Partition:
    """``offsets`` is (blocks, faults): how far each block moves for a jump of one across each fault."""

    blocks: list[Block]
    offsets: np.ndarray
    borders: np.ndarray
    """(blocks, faults): whether the fault bounds the block."""
    parting: np.ndarray
    """The faults that lie between blocks for nearly all of their length."""


def partition(lines: np.ndarray, prolonged: np.ndarray, frame: shapely.Polygon) -> Partition:
    """Cut the frame along the prolonged lines. Where faults meet, their jumps are met by least squares."""
    faces = shapely.get_parts(shapely.polygonize([shapely.union_all([*prolonged, frame.exterior])]))
    faces = faces[shapely.contains(frame, shapely.point_on_surface(faces))]
    count = len(lines)
    if len(faces) < 2:
        return Partition([], np.zeros((0, count)), np.zeros((0, count), bool), np.zeros(count, bool))
    edges, face_of_edge = _edges(faces)
    left, right, middle, step = _shared_edges(edges, face_of_edge)
    edge, fault = shapely.STRtree(prolonged).query_nearest(shapely.points(middle), all_matches=False)
    left, right, middle, step = left[edge], right[edge], middle[edge], step[edge]
    length = np.hypot(*step.T)
    ahead, behind = (
        shapely.line_locate_point(prolonged[fault], shapely.points(middle + way * step / 4))
        for way in (1, -1)
    )
    mapped = shapely.dwithin(lines[fault], shapely.points(middle), _ON_EDGE)
    lengths = shapely.length(lines)
    parting = np.bincount(fault, length * mapped, count) > 0.8 * lengths
    parting |= np.bincount(fault, length, count) > 0.98 * shapely.length(
        shapely.intersection(prolonged, frame)
    )

    # The shorter fault has its way: a long one changes its throw where a short one meets it.
    weight = length / lengths[fault] ** 3 * np.where(parting[fault], 1, _FOREIGN_EDGE)
    weight = np.maximum(weight / weight.max(), 1e-8)
    normal, pull = np.zeros((len(faces), len(faces))), np.zeros((len(faces), count))
    borders = np.zeros(pull.shape, bool)
    for own, other, sign in ((left, right, 1), (right, left, -1)):
        np.add.at(normal, (own, own), weight)
        np.add.at(normal, (own, other), -weight)
        np.add.at(pull, (own, fault), sign * weight * np.sign(ahead - behind) * parting[fault])
        borders[own, fault] = True
    # The largest block stands still, and so needs no term of its own.
    moving = np.arange(len(faces)) != shapely.area(faces).argmax()
    offsets = np.linalg.solve(normal[np.ix_(moving, moving)] + 1e-14 * np.eye(moving.sum()), pull[moving])
    blocks = [Block(faces[face], edges[face_of_edge == face]) for face in np.flatnonzero(moving)]
    return Partition(blocks, offsets, borders[moving], parting)


def _edges(faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ends of each straight edge, and the face on its right."""
    rings, face = shapely.get_rings(shapely.normalize(faces), return_index=True)
    corners, ring = shapely.get_coordinates(rings, return_index=True)
    joined = np.diff(ring) == 0
    return np.stack([corners[:-1], corners[1:]], axis=1)[joined], face[ring[:-1][joined]]


def _shared_edges(edges: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, ...]:
    """Of each edge between two faces: the left face, the right face, its middle and its step."""
    start, end = edges[:, 0], edges[:, 1]
    middle = (start + end) / 2
    order = np.lexsort(middle.T)
    twice = np.flatnonzero((middle[order[1:]] == middle[order[:-1]]).all(axis=1))
    one, other = order[twice], order[twice + 1]
    return right[other], right[one], middle[one], (end - start)[one]
