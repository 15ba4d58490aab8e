"""Cells as polygons that tile the boundary."""

from typing import Any

import numpy as np
import shapely
from rasterio.features import shapes

from geohazard.spatial.grid import Grid
from geohazard.terms.schemes import OUTSIDE


def outlines(grid: Grid, codes: np.ndarray, boundary: Any, ignored: int = OUTSIDE) -> dict[int, Any]:
    """A multipolygon for each code: its cells, cut at the boundary."""
    found = list(shapes(codes.view(np.uint8), mask=codes != ignored, transform=grid.transform))
    pieces = np.array([shapely.geometry.shape(outline) for outline, _code in found], object)
    of_piece = np.array([code for _outline, code in found], int)
    if boundary is not None:
        shapely.prepare(boundary)
        crossing = ~shapely.contains(boundary, pieces)
        pieces[crossing] = shapely.intersection(pieces[crossing], boundary)
    parts, piece = shapely.get_parts(pieces, return_index=True)
    # Cutting leaves lines and points where a piece only touches the boundary.
    solid = shapely.area(parts) > 0
    parts, of_part = parts[solid], of_piece[piece[solid]]
    return {int(code): shapely.multipolygons(parts[of_part == code]) for code in np.unique(of_part)}


def marked_ground(grid: Grid, marked: np.ndarray, boundary: Any) -> Any:
    """The cells of a mask as one multipolygon, which may be empty."""
    return outlines(grid, marked, boundary, ignored=0).get(1, shapely.MultiPolygon())
