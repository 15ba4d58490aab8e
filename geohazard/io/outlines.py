"""Make areas of lines, however they were drawn."""

import numpy as np
import shapely

from geohazard.errors import LimitError
from geohazard.terms.text import _

MOST_GAP = 0.02
"""The widest gap in an outline that is closed, as a share of its length."""
MOST_PIECES = 500


def valid_area(shape: shapely.Geometry) -> shapely.Geometry:
    """The ground that a polygon covers, however its rings cross or overlap."""
    return shapely.make_valid(shape, method="structure", keep_collapsed=False)


def close_lines(lines: np.ndarray) -> tuple[list[shapely.Polygon], list[shapely.LineString], float]:
    """The areas that lines enclose, the lines that enclose none, and the widest gap that was bridged.

    One line may bound two areas. A closed line is an area as it stands, unless other lines end on it.
    """
    parts = shapely.get_parts(lines)
    parts = parts[shapely.length(parts) > 0]
    closed = shapely.is_closed(parts)
    rings = parts[closed & (shapely.get_num_points(parts) > 3)]
    pieces = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(parts[~closed])))
    if len(pieces) > MOST_PIECES:
        raise LimitError(
            _(
                "The outline is in {count:,} loose pieces; the limit is {limit:,}. "
                "Put it on a layer of its own."
            ).format(count=len(pieces), limit=MOST_PIECES)
        )
    if not len(pieces):
        return [shapely.Polygon(ring.coords) for ring in rings], [], 0.0
    ends = np.concatenate([shapely.get_point(pieces, 0), shapely.get_point(pieces, -1)])
    near = MOST_GAP * np.tile(shapely.length(pieces), 2)
    joined = np.isin(np.arange(len(rings)), shapely.STRtree(rings).query(ends, "dwithin", near)[1])
    network = np.concatenate([pieces, rings[joined]])
    # Rounding to a fine grid makes a junction of a line that ends on another.
    grid = 1e-7 * 10 ** np.floor(np.log10(shapely.length(network).sum()))
    cells, widest = _cells(network, _bridges(pieces, network, grid), grid)
    edges = shapely.STRtree([cell.exterior for cell in cells])
    middles = shapely.line_interpolate_point(pieces, 0.5, normalized=True)
    still_open = np.delete(pieces, edges.query(middles, "dwithin", 2 * grid)[0])
    return [shapely.Polygon(ring.coords) for ring in rings[~joined]] + cells, list(still_open), widest


def _bridges(pieces: np.ndarray, network: np.ndarray, grid: float) -> np.ndarray:
    """From each loose end, the shortest line to another piece or to the piece's other end."""
    tree, reach, bridges = shapely.STRtree(network), MOST_GAP * shapely.length(network).sum(), []
    for row, piece in enumerate(pieces):
        ends = shapely.get_point(piece, [0, -1])
        for end, other in (ends, ends[::-1]):
            targets = [*network[np.setdiff1d(tree.query(end, "dwithin", reach), row)], other]
            bridges.append(min(shapely.shortest_line(end, targets), key=lambda line: line.length))
    return np.array([bridge for bridge in bridges if grid / 10 < bridge.length <= reach], object)


def _cells(network: np.ndarray, bridges: np.ndarray, grid: float) -> tuple[list[shapely.Polygon], float]:
    """The cells of the network, with those bridges that are short beside the cells that they close."""
    while True:
        noded = shapely.union_all([*network, *bridges], grid_size=grid)
        outlines = shapely.get_exterior_ring(shapely.get_parts(shapely.polygonize([noded])))
        # Two lines that nearly coincide enclose no ground.
        outlines = outlines[shapely.area(shapely.polygons(outlines)) > 10 * grid * shapely.length(outlines)]
        middles = shapely.line_interpolate_point(bridges, 0.5, normalized=True)
        bridge, cell = shapely.STRtree(outlines).query(middles, "dwithin", 2 * grid)
        gaps = shapely.length(bridges[bridge])
        too_wide = np.flatnonzero(gaps > MOST_GAP * shapely.length(outlines[cell]))
        if not len(too_wide):
            return list(shapely.polygons(outlines)), float(gaps.max(initial=0))
        widest = {cell[pair]: bridge[pair] for pair in too_wide[np.argsort(gaps[too_wide])]}
        bridges = np.delete(bridges, list(widest.values()))


def nest_rings(rings: np.ndarray) -> shapely.Geometry:
    """One area from loose rings: a ring inside another is a hole, and one inside a hole an island."""
    rings = np.array(list({shapely.normalize(ring).wkb: ring for ring in rings}.values()))
    inner, _outer = shapely.STRtree(rings).query(rings, predicate="within")
    depth = np.bincount(inner, minlength=len(rings)) - 1
    area = shapely.Polygon()
    for level in np.unique(depth[depth >= 0]):
        step = shapely.union_all(rings[depth == level])
        area = area.difference(step) if level % 2 else area.union(step)
    return area
