"""The shapes that a table carries, and the polygons and lines that can be made of them."""

from typing import TYPE_CHECKING, Any

import numpy as np
import shapely

from geohazard.errors import LimitError
from geohazard.io.axes import centre_of
from geohazard.io.crs import crs_label, lies_within, parse_crs
from geohazard.io.table import Table
from geohazard.terms.text import _

if TYPE_CHECKING:
    from pyproj import CRS

MOST_GAP = 0.02
"""The widest gap in an outline that is closed, as a share of its length."""
MOST_PIECES = 500


def stored_shapes(table: Table) -> np.ndarray | None:
    """A layer's geometry, or a column of well-known text; None if there is neither."""
    if table.sheet.geometry is not None:
        return table.sheet.geometry
    if (header := table.find("wkt")) is None:
        return None
    texts = table.labels(header)
    shapes = shapely.force_2d(shapely.from_wkt(texts, on_invalid="fix"))
    broken = shapely.is_missing(shapes) & texts.astype(bool)
    if broken.any() and not broken.all():
        table.refuse(broken, _("This is not a shape in well-known text. Correct it."), header)
    return None if broken.all() else shapes


def stored_crs(table: Table, xy: np.ndarray, stated: Any = None) -> "CRS | None":
    """The system written after the file name, else the file's own, else the one stated."""
    if table.source.crs:
        return parse_crs(table.source.crs)
    recorded = parse_crs(table.sheet.crs)
    # GeoJSON claims degrees whenever it says nothing.
    if recorded is not None and recorded.is_geographic and not lies_within(centre_of(xy), recorded):
        table.note(
            _("The file records {crs}, but its numbers are not degrees; the record is ignored.").format(
                crs=crs_label(recorded)
            )
        )
        recorded = None
    return recorded or parse_crs(stated)


def valid_area(shape: shapely.Geometry) -> shapely.Geometry:
    """The ground that a polygon covers, however its rings cross or overlap."""
    return shapely.make_valid(shape, method="structure", keep_collapsed=False)


def close_lines(lines: np.ndarray) -> tuple[list[shapely.Polygon], list[shapely.LineString], float]:
    """Join lines end to end. Returns the rings, the lines that stay open, and the widest gap bridged."""
    parts = shapely.get_parts(lines)
    closed = shapely.is_closed(parts)
    merged = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(parts[~closed])))
    pieces = [shapely.get_coordinates(line) for line in merged if not line.is_empty]
    if len(pieces) > MOST_PIECES:
        raise LimitError(
            _(
                "The outline is in {count:,} loose pieces; the limit is {limit:,}. "
                "Put it on a layer of its own."
            ).format(count=len(pieces), limit=MOST_PIECES)
        )
    reach = MOST_GAP * shapely.length(parts[~closed]).sum()
    whole = parts[closed & (shapely.get_num_points(parts) > 3)]
    rings, still_open, widest = [shapely.Polygon(line.coords) for line in whole], [], 0.0
    while pieces:
        chain, gap = _grow_chain(pieces, reach)
        line = shapely.LineString(chain)
        closing = float(np.hypot(*(chain[0] - chain[-1])))
        if len(chain) > 3 and closing <= MOST_GAP * line.length:
            rings.append(shapely.Polygon(chain))
            widest = max(widest, gap, closing)
        else:
            still_open.append(line)
    return rings, still_open, widest


def _grow_chain(pieces: list[np.ndarray], reach: float) -> tuple[np.ndarray, float]:
    """Take one piece from the list, and every piece that continues it at either end."""
    chain, widest = pieces.pop(0), 0.0
    for _end in range(2):
        while pieces and (closing := np.hypot(*(chain[0] - chain[-1]))) > 0:
            gaps = np.hypot(*(np.array([piece[[0, -1]] for piece in pieces]) - chain[-1]).T)
            end, nearest = np.unravel_index(np.argmin(gaps), gaps.shape)
            if gaps[end, nearest] > min(reach, closing):
                break
            widest = max(widest, float(gaps[end, nearest]))
            chain = np.vstack([chain, pieces.pop(nearest)[:: -1 if end else 1]])
        chain = chain[::-1]
    return chain, widest


def nest_rings(rings: np.ndarray) -> shapely.Geometry:
    """One area from loose rings: a ring inside another is a hole, and one inside a hole an island."""
    rings = np.array(list({shapely.normalize(ring).wkb: ring for ring in rings}.values()))
    inner, _outer = shapely.STRtree(rings).query(rings, predicate="within")
    depth = np.bincount(inner, minlength=len(rings)) - 1
    area = shapely.Polygon()
    for level in np.unique(depth):
        step = shapely.union_all(rings[depth == level])
        area = area.difference(step) if level % 2 else area.union(step)
    return area
