"""Write the rows of an input again, with columns added."""

from pathlib import Path
from typing import Any

import pandas as pd

from geohazard.io.crs import parse_crs
from geohazard.io.points import Points, geoframe, has_positions, locate
from geohazard.io.source import PathName
from geohazard.io.table import Table
from geohazard.io.write import write_table
from geohazard.terms.text import _


def write_rows(
    rows: Table | Points,
    added: pd.DataFrame,
    path: PathName,
    *,
    layer: str | None = None,
    x: str | None = None,
    y: str | None = None,
    crs: Any = None,
) -> bool:
    """Write every row and column as found, then `added`, as .gpkg, .csv or .xlsx.

    A GeoPackage gets the input's geometry, or points from its coordinates (`x`, `y` and `crs` as in
    `locate`), or else no geometry. Returns whether the output is a layer that can be drawn.
    """
    is_layer = Path(path).suffix.lower() == ".gpkg"
    frame = rows_frame(rows, added, x=x, y=y, crs=crs, located=is_layer)
    write_table(frame, path, layer)
    return is_layer and hasattr(frame, "active_geometry_name")


def rows_frame(
    rows: Table | Points,
    added: pd.DataFrame,
    *,
    x: str | None = None,
    y: str | None = None,
    crs: Any = None,
    located: bool = True,
) -> pd.DataFrame:
    """What `write_rows` writes. Columns of coordinates give points only if it is to be `located`."""
    table = rows.table if isinstance(rows, Points) else rows
    frame = with_columns(table, added)
    if isinstance(rows, Points):
        frame = rows.to_geoframe(frame) if located or not rows.headers else frame
    elif table.sheet.geometry is not None and not x:
        system = parse_crs(table.source.crs or table.sheet.crs) or parse_crs(crs)
        frame = geoframe(table, frame, table.sheet.geometry, system)
    elif located and has_positions(table, x, y):
        frame = locate(table, x=x, y=y, crs=crs, allow_missing=True).to_geoframe(frame)
    return frame


def with_columns(table: Table, added: pd.DataFrame) -> pd.DataFrame:
    """The table's frame and `added`, row for row. An input column of the same name gains '_input'."""
    added = added.set_axis(table.frame.index)
    repeated = [name for name in added if name in table.frame and added[name].equals(table.frame[name])]
    added = added.drop(columns=repeated)
    taken = {str(name).lower() for name in [*table.frame, *added]}
    new = {str(name).lower() for name in added}
    renamed = {}
    for header in (header for header in table.frame if header.lower() in new):
        name = header
        while name.lower() in taken:
            name += "_input"
        renamed[header] = name
        table.note(_("The column '{header}' is kept as '{name}'.").format(header=header, name=name))
    return pd.concat([table.frame.rename(columns=renamed), added], axis=1)
