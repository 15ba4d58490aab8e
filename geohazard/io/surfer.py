"""Writes a surface as a Surfer 7 grid."""

import numpy as np
from rasterio.io import MemoryFile

from geohazard.spatial.surface import Surface

_BLANK = 1.701410009187828e38


def surfer_grid(surface: Surface) -> bytes:
    """The estimate, with a node at the centre of each cell."""
    (rows, columns), values = surface.grid.shape, surface.estimate
    shape = {"width": columns, "height": rows, "count": 1, "dtype": "float64"}
    with MemoryFile(ext=".grd") as memory:
        with memory.open(driver="GS7BG", transform=surface.grid.transform, nodata=_BLANK, **shape) as grid:
            grid.write(np.where(np.isfinite(values), values.astype(float), _BLANK), 1)
        return memory.read()
