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

    def __len__(self) -> int:
        return 1

    @property
    def bounds(self) -> np.ndarray:
        return np.array(self.outline.bounds)

    def __call__(self, x: np.ndarray, y: np.ndarray) -> list[np.ndarray]:
        # A copy, since a prepared geometry must not be shared among threads.
        outline = shapely.from_wkb(self.outline.wkb)
        shapely.prepare(outline)
        box = shapely.box(x.min(), y.min(), x.max(), y.max())
        if x.size > 1 and ((whole := outline.contains(box)) or not outline.intersects(box.envelope)):
            return [np.full(np.broadcast_shapes(x.shape, y.shape), float(whole))]
        return [shapely.contains_xy(outline, x, y)]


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
    left, right, middle, step = _shared_edges(faces)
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
    return Partition([Block(face) for face in faces[moving]], offsets, borders[moving], parting)


def _shared_edges(faces: np.ndarray) -> tuple[np.ndarray, ...]:
    """Of each straight edge between two faces: the left face, the right face, its middle and its step."""
    rings, face = shapely.get_rings(shapely.normalize(faces), return_index=True)
    corners, ring = shapely.get_coordinates(rings, return_index=True)
    joined = np.diff(ring) == 0
    start, end, right = corners[:-1][joined], corners[1:][joined], face[ring[:-1][joined]]
    middle = (start + end) / 2
    order = np.lexsort(middle.T)
    twice = np.flatnonzero((middle[order[1:]] == middle[order[:-1]]).all(axis=1))
    one, other = order[twice], order[twice + 1]
    return right[other], right[one], middle[one], (end - start)[one]
