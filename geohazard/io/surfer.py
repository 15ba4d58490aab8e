"""Surfer's files: blanking files and grids in, and grids out."""

import re

import numpy as np
import pandas as pd
import shapely
from rasterio.io import MemoryFile

from geohazard.io.delimited import decode
from geohazard.io.raster.geotiff import read_raster
from geohazard.io.source import Sheet, Source
from geohazard.spatial.surface import Surface
from geohazard.terms.text import _

_BLANK = 1.701410009187828e38
_SEPARATORS = re.compile(r"[\s,;，]+")


def read_blanking(source: Source) -> Sheet:
    """Each shape is a line with its count of corners, a flag and perhaps a name, and then a line a corner.

    The flag says which side Surfer blanks. Both sides are in use for a mine's outline, so it is ignored.
    """
    source.check_bytes(source.path.stat().st_size)
    text = decode(source, source.path.read_bytes())[0]
    lines = [(row, line) for row, raw in enumerate(text.splitlines(), 1) if (line := raw.strip(" \t,;\x1a"))]
    source.check_shape(len(lines), 2)
    rows, names, shapes, at = [], [], [], 0
    while at < len(lines):
        row, head = lines[at]
        header = re.fullmatch(
            r"([1-9]\d*)(?:[\s,;，]+[01](?![^\s,;，\"]))?[\s,;，]*(\D.*|(?<=[\s,])\d+)?", head
        )
        corners = lines[at + 1 : at + 1 + int(header[1])] if header else []
        try:
            xy = np.array([_SEPARATORS.split(line)[:2] for _row, line in corners], float).reshape(-1, 2)
        except ValueError:
            xy = np.empty((0, 2))
        if header is None or len(xy) != int(header[1]) or not np.isfinite(xy).all():
            raise source.error(
                _(
                    "Line {row}, '{text}', should give the number of corners of a shape, and so many lines "
                    "of coordinates should follow it."
                ).format(row=row, text=head[:60])
            )
        rows.append(row)
        names.append((header[2] or "").strip('"').partition('"')[0] or None)
        shapes.append(shapely.LineString(xy) if len(xy) > 1 else shapely.Point(xy[0]))
        at += 1 + len(xy)
    if not shapes:
        raise source.error(_("The layer has no features."))
    frame = pd.DataFrame({"name": names if any(names) else np.arange(len(names)) + 1}, dtype=object)
    return Sheet(source, frame, np.array(rows), geometry=np.array(shapes))


def read_nodes(source: Source) -> Sheet:
    """One row for each node of a grid that is not blanked."""
    raster = read_raster(source.path, most_bands=1)
    rows, columns = np.nonzero(np.isfinite(raster.bands[0]))
    source.check_shape(len(rows), 3)
    easting, northing = raster.grid.centres(rows, columns).T
    frame = pd.DataFrame({"easting": easting, "northing": northing, "value": raster.bands[0][rows, columns]})
    return Sheet(source, frame, np.arange(len(frame)) + 1, crs=raster.crs)


def surfer_grid(surface: Surface) -> bytes:
    """The estimate, with a node at the centre of each cell."""
    (rows, columns), values = surface.grid.shape, np.asarray(surface.estimate, float)
    shape = {"width": columns, "height": rows, "count": 1, "dtype": "float64"}
    with MemoryFile(ext=".grd") as memory:
        with memory.open(driver="GS7BG", transform=surface.grid.transform, nodata=_BLANK, **shape) as grid:
            grid.write(np.where(np.isfinite(values), values, _BLANK), 1)
        return memory.read()
