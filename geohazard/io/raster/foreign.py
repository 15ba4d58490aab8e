"""Bring another program's raster to our conventions: NaN for no data, and square north-up cells in metres."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from affine import Affine

from geohazard.errors import InputError
from geohazard.io.crs import crs_label, parse_crs, transform, working_crs
from geohazard.spatial.grid import Grid
from geohazard.terms.notes import note
from geohazard.terms.text import _

_CODES = (-999, -9999, -99999, -32767, -32768)
_HUGE = 1e30


def without_codes(band: np.ndarray, path: Path | str) -> None:
    """Blank the cells that hold a usual code for no data, which the file does not declare."""
    coded = np.isin(band, _CODES) | (np.abs(band) > _HUGE)
    # A seam may well lie at -999 m, but then it has neighbours.
    if coded.any() and (np.abs(band + 999) < 50)[~coded].any():
        coded &= band != -999
    if coded.any():
        note(Path(path).name, _("Cells of {code:g} are taken to hold no data.").format(code=band[coded][0]))
        band[coded] = np.nan


def matrix_of(cells: Any) -> np.ndarray:
    """The 3 by 3 matrix of an affine transform, from (column, row) to the map."""
    return np.array([cells[:3], cells[3:6], (0, 0, 1)], float)


def on_square_metres(bands: np.ndarray, cells: Affine, crs: Any, path: Path | str) -> tuple[Grid, np.ndarray]:
    """The grid, and the bands on it. Where the cells must change, each takes the value at its centre."""
    rows, columns = bands.shape[1:]
    to_map, crs = matrix_of(cells), parse_crs(crs)
    centre = to_map[:2] @ (columns / 2, rows / 2, 1)
    extent = max(abs(cells.a) * columns, abs(cells.e) * rows)
    if (
        cells.is_identity
        or cells.is_degenerate
        or (crs is None and extent < 2 and np.abs(centre).max() <= 180)
    ):
        raise InputError(
            _("{path} has no position, or is in degrees and records no system. Assign one in QGIS.").format(
                path=path
            )
        )
    metric = working_crs(crs, centre)
    if metric == crs and not (cells.b or cells.d) and math.isclose(cells.a, abs(cells.e), rel_tol=1e-6):
        north = max(cells.f, cells.f + cells.e * rows)
        return Grid(cells.c, north, cells.a, (rows, columns), crs), bands[:, ::-1] if cells.e > 0 else bands
    across, down = np.meshgrid(np.linspace(0, columns, 9), np.linspace(0, rows, 9))
    mesh = transform(np.column_stack([across.ravel(), down.ravel(), np.ones(81)]) @ to_map[:2].T, crs, metric)
    size = min(math.dist(mesh[0], mesh[8]) / columns, math.dist(mesh[0], mesh[-9]) / rows)
    grid = Grid.from_bounds([*mesh.min(axis=0), *mesh.max(axis=0)], float(f"{size:.3g}"), metric)
    resampled = grid.full(np.nan, bands=len(bands))
    for window in grid.windows():
        tile = grid.part(window)
        xy = transform(tile.centres(*np.indices(tile.shape)).reshape(-1, 2), metric, crs)
        column, row = (
            np.floor(np.linalg.solve(to_map[:2, :2], (xy - to_map[:2, 2]).T))
            .astype(int)
            .reshape(2, *tile.shape)
        )
        inside = (column >= 0) & (column < columns) & (row >= 0) & (row < rows)
        resampled[:, *window][:, inside] = bands[:, row[inside], column[inside]]
    message = _("The cells are not square metres. They are resampled to {size:g} m in {crs}.")
    note(Path(path).name, message.format(size=grid.cell_size, crs=crs_label(metric)))
    return grid, resampled
