"""The shapes that a table carries, and their coordinate system."""

from typing import TYPE_CHECKING, Any

import numpy as np
import shapely

from geohazard.io.axes import centre_of
from geohazard.io.crs import crs_label, lies_within, parse_crs
from geohazard.io.table import Table
from geohazard.terms.text import _

if TYPE_CHECKING:
    from pyproj import CRS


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
