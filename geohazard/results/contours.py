"""The contours of a recorded surface: which to draw, and as a layer."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from geohazard.io.raster.surface import SurfaceRecord
from geohazard.results.rasters import holes_of
from geohazard.spatial.contours import Contouring, Contours
from geohazard.spatial.surface import Surface
from geohazard.terms.schemes import USUAL_SCHEMES

_WITH_LIMITS = ("unit_inflow", "inrush_coefficient")


def contouring_of(
    record: SurfaceRecord,
    interval: float | None = None,
    levels: Sequence[float] | None = None,
    limits: Sequence[float] | None = None,
) -> Contouring:
    return Contouring(
        interval=interval,
        levels=levels or (),
        limits=limits or (USUAL_SCHEMES[record.term][0].breaks if record.term in _WITH_LIMITS else ()),
        values=record.points.values if record.points else None,
        skilful=record.validation is None or bool(record.validation.get("skilful")),
    )


def contour_layer(
    surface: Surface, record: SurfaceRecord, contouring: Contouring, faults: Any, crs: Any
) -> Any:
    """A GeoDataFrame with a row for each stretch of line."""
    import geopandas as gpd

    found = Contours(surface, record.boundary, holes_of(record).xy, contouring).lines(faults)
    columns = {
        "level": found.level,
        "limit": np.isin(found.level, contouring.limits),
        "trusted": found.trusted,
    }
    marked = {"synthetic": True} if record.synthetic else {}
    return gpd.GeoDataFrame(columns | marked, geometry=gpd.GeoSeries(found.lines), crs=crs)
