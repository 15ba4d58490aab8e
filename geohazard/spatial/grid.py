"""A north-up raster of square cells, and its tiles."""

import math
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from affine import Affine

from geohazard.errors import InputError, LimitError
from geohazard.spatial.samples import positions
from geohazard.terms.text import _

MAX_CELLS = 1_000_000_000
"""For a surface that streams to a file."""
MAX_CELLS_IN_MEMORY = 120_000_000

_CELLS_ACROSS = 500
_MARGIN = 0.02
_LARGEST_TILE = 512
_SMALLEST_TILE = 64
_TILES_TO_SHARE = 12
# Neither a prepared geometry nor rasterize, which changes the warning filters, is safe among threads.
_ONE_MASK_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Grid:
    """A north-up raster of square cells. Values belong to cell centres, and the first row is northmost.

    ``from_bounds`` and ``around`` are the usual ways to make one.

    Parameters
    ----------
    west, north : float
        The outer corner of the first cell, in metres.
    cell_size : float
        In metres.
    shape : (int, int)
        Rows and columns.
    crs : pyproj.CRS, str or int, optional
        The coordinate system. It is kept as a ``pyproj.CRS``.

    Examples
    --------
    >>> from geohazard import Grid
    >>> grid = Grid.from_bounds((0, 0, 3000, 2000), cell_size=10, crs="EPSG:4525")
    >>> grid.shape, grid.crs.to_epsg()
    ((200, 300), 4525)
    """

    west: float
    north: float
    cell_size: float
    shape: tuple[int, int]
    crs: Any = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        if self.crs is not None:
            import pyproj

            try:
                object.__setattr__(self, "crs", pyproj.CRS.from_user_input(self.crs))
            except pyproj.exceptions.CRSError as error:
                raise InputError(
                    _("'{crs}' is not a coordinate system. Give one such as EPSG:4525.").format(crs=self.crs)
                ) from error

    @classmethod
    def from_bounds(cls, bounds: Any, cell_size: float | None = None, crs: Any = None) -> Self:
        """Cover (west, south, east, north), or a GeoDataFrame, starting at its north-west corner.

        The default cell size is a round number that puts 500 to 1,000 cells along the longer side.
        """
        crs = _first_crs(crs, bounds)
        west, south, east, north = (float(edge) for edge in getattr(bounds, "total_bounds", bounds))
        sides = (north - south, east - west)
        if not (all(0 <= side < math.inf for side in sides) and max(sides) > 0):
            raise InputError(
                _("The extent {bounds} is empty. Give it as west, south, east, north.").format(
                    bounds=(west, south, east, north)
                )
            )
        usual = _round_down(max(sides) / _CELLS_ACROSS)
        size = usual if cell_size is None else float(cell_size)
        if not 0 < size < math.inf:
            raise InputError(_("The cell size must be above zero, not {size:g}.").format(size=size))
        if math.prod(max(side / size, 1) for side in sides) > MAX_CELLS:
            raise LimitError(
                _(
                    "Cells of {size:g} m over {width:,.0f} by {height:,.0f} m are past the limit of "
                    "{limit:,} cells. The cell size is in metres: try {usual:g}."
                ).format(size=size, width=sides[1], height=sides[0], limit=MAX_CELLS, usual=usual)
            )
        # Rounding in the division must not add a row.
        rows, columns = (max(math.ceil(side / size - 1e-6), 1) for side in sides)
        return cls(west, north, size, (rows, columns), crs)

    @classmethod
    def around(cls, xy: Any, boundary: Any = None, cell_size: float | None = None, crs: Any = None) -> Self:
        """Cover a shapely geometry, or else the points and a margin. Edges fall on whole cells.

        Either may be a GeoDataFrame, whose coordinate system the grid then takes.
        """
        crs = _first_crs(crs, xy, boundary)
        if boundary is not None:
            low, high = np.reshape(_geometry(boundary, crs).bounds, (2, 2))
        else:
            xy = positions(xy)
            low, high = np.nanmin(xy, axis=0), np.nanmax(xy, axis=0)
            margin = _MARGIN * (high - low).max() or 100.0
            low, high = low - margin, high + margin
        size = cls.from_bounds([*low, *high], cell_size).cell_size
        west, north = math.floor(low[0] / size + 1e-6) * size, math.ceil(high[1] / size - 1e-6) * size
        return cls.from_bounds((west, low[1], high[0], north), size, crs)

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        height, width = (count * self.cell_size for count in self.shape)
        return self.west, self.north - height, self.west + width, self.north

    @property
    def size(self) -> int:
        return self.shape[0] * self.shape[1]

    @property
    def transform(self) -> Affine:
        return Affine(self.cell_size, 0, self.west, 0, -self.cell_size, self.north)

    @property
    def x(self) -> np.ndarray:
        """Eastings of the column centres."""
        return self.west + (np.arange(self.shape[1]) + 0.5) * self.cell_size

    @property
    def y(self) -> np.ndarray:
        """Northings of the row centres, from north to south."""
        return self.north - (np.arange(self.shape[0]) + 0.5) * self.cell_size

    def centres(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """(easting, northing) of the given cells, along a last axis."""
        x, y = self.west + (columns + 0.5) * self.cell_size, self.north - (rows + 0.5) * self.cell_size
        return np.stack([x, y], axis=-1)

    def part(self, window: tuple[slice, slice]) -> "Grid":
        rows, columns = window
        return Grid(
            self.west + columns.start * self.cell_size,
            self.north - rows.start * self.cell_size,
            self.cell_size,
            (rows.stop - rows.start, columns.stop - columns.start),
            self.crs,
        )

    def windows(self) -> list[tuple[slice, slice]]:
        """Tiles as (rows, columns): large, for little overhead, yet enough to share among threads."""
        side = _LARGEST_TILE
        while side > _SMALLEST_TILE and self.size < _TILES_TO_SHARE * side**2:
            side //= 2
        rows, columns = self.shape
        return [
            (slice(top, min(top + side, rows)), slice(left, min(left + side, columns)))
            for top in range(0, rows, side)
            for left in range(0, columns, side)
        ]

    def full(self, value: float, dtype: Any = np.float64, bands: int | None = None) -> np.ndarray:
        """An array with a value for every cell, unless the grid is too large to hold in memory."""
        if self.size > MAX_CELLS_IN_MEMORY:
            raise LimitError(
                _(
                    "{cells:,} cells are past the limit of {limit:,} that are held in memory. "
                    "Use larger cells than {size:g} m."
                ).format(cells=self.size, limit=MAX_CELLS_IN_MEMORY, size=self.cell_size)
            )
        return np.full(self.shape if bands is None else (bands, *self.shape), value, dtype)

    def mask(self, geometry: Any, all_touched: bool = False) -> np.ndarray:
        """True for cells whose centre is in a shapely geometry, or for all that touch it."""
        inside = self.full(False, bool)
        for window, part in self.masked_windows(geometry, all_touched):
            inside[window] = part
        return inside

    def masked_windows(
        self, geometry: Any, all_touched: bool = False
    ) -> Iterator[tuple[tuple[slice, slice], np.ndarray]]:
        """Each tile that has cells in the geometry, with its mask. No geometry means everywhere."""
        if geometry is None:
            yield from ((window, self.part(window).full(True, bool)) for window in self.windows())
            return
        import shapely
        from rasterio.features import rasterize

        geometry = _geometry(geometry, self.crs)
        outline = geometry.__geo_interface__
        for window in self.windows():
            tile = self.part(window)
            box, place = shapely.box(*tile.bounds), {"transform": tile.transform, "all_touched": all_touched}
            with _ONE_MASK_AT_A_TIME:
                shapely.prepare(geometry)
                inside = tile.full(geometry.contains(box), bool)
                if not inside[0, 0] and geometry.intersects(box):
                    inside = rasterize([outline], tile.shape, dtype="uint8", **place).view(bool)
            if inside.any():
                yield window, inside


def nearest_cells(grid: Grid, xy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The row and the column of each position, or of the nearest cell where it is off the grid."""
    across = np.floor((xy - (grid.west, grid.north))[:, ::-1] * (-1, 1) / grid.cell_size)
    rows, columns = across.clip(0, np.array(grid.shape) - 1).astype(int).T
    return rows, columns


def _first_crs(crs: Any, *layers: Any) -> Any:
    stated = [crs, *(getattr(layer, "crs", None) for layer in layers)]
    return next((found for found in stated if found is not None), None)


def _geometry(shape: Any, crs: Any) -> Any:
    """A shapely geometry as it is, or a GeoDataFrame as one geometry in the grid's coordinates."""
    if not hasattr(shape, "union_all"):
        return shape
    if crs is None or shape.crs is None:
        return shape.union_all()
    moved = shape.to_crs(crs)
    if moved.crs.datum != shape.crs.datum:
        raise InputError(_("The boundary is on another datum than the grid. Transform it first."))
    return moved.union_all()


def _round_down(length: float) -> float:
    power = 10.0 ** math.floor(math.log10(length))
    return max((step for step in (2, 2.5, 5) if step * power <= length * (1 + 1e-9)), default=1) * power
