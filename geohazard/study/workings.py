"""Reads what is drawn over a map and checked against it: faces, structures, inrushes, drainage holes."""

import re
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely

from geohazard.declarations.options import Options
from geohazard.hazards.workings import Workings
from geohazard.io.plan import read_plan
from geohazard.io.points import Points, read_points
from geohazard.io.shapes import read_lines, read_polygons
from geohazard.terms.text import _, listing

COLUMN_RADIUS_M = 100.0
"""For a collapse column that is marked only by a point. A convention, meant to be on the large side."""
_SHAPES: dict[str, Any] = {
    "faults": read_lines,
    "faces": read_polygons,
    "collapse_columns": partial(read_polygons, radius=COLUMN_RADIUS_M),
    "old_workings": read_polygons,
    "surface_water": read_lines,
}
_SEALING = re.compile("封孔|封闭|(?<![a-z])seal", re.IGNORECASE)
_POORLY = re.compile("不合格|不良|未封|不详|不清|差|poor|unsealed|not sealed|failed|open", re.IGNORECASE)


def poorly_sealed(holes: Points) -> Points | None:
    """The holes that a column of the borehole file, such as 封孔质量, marks as poorly sealed."""
    table, marked = holes.table, np.zeros(len(holes), bool)
    for header in filter(_SEALING.search, table.frame):
        marked |= [bool(_POORLY.search(label or "")) for label in table.labels(header)]
    marked &= ~np.isnan(holes.xy[:, 0])
    if not marked.any():
        return None
    found = holes.take(np.flatnonzero(marked)[~pd.DataFrame(holes.xy[marked]).duplicated()])
    message = _("These holes are marked as poorly sealed, and count as known water: {holes}.")
    table.note(message.format(holes=listing(found.table.names())))
    return found.having(found.table.only(pd.DataFrame({"borehole": found.table.names()})))


def read_workings(options: Options, crs: Any, bounds: tuple[float, ...]) -> Workings:
    """Whichever of them the options name, in the system of a map with these bounds."""
    near = shapely.get_coordinates(shapely.box(*bounds))

    def given(name: str) -> Path | None:
        return getattr(options, name, None)

    def points(name: str) -> Points | None:
        if (path := given(name)) is None:
            return None
        found = read_points(path, target_crs=crs)
        if not shapely.intersects_xy(shapely.box(*bounds), *found.xy.T).any():
            raise found.table.source.error(
                _("None of these points lies on the map. Check their coordinates and their system.")
            )
        return found

    layers: dict[str, Any] = {
        name: read(path, target_crs=crs, near=near)
        for name, read in _SHAPES.items()
        if (path := given(name)) is not None
    }
    for shapes in layers.values():
        if (away := ~shapely.intersects(shapes.geometries, shapely.box(*bounds))).any():
            message = _("These lie off the map. Check their coordinates: {names}.")
            shapes.table.note(message.format(names=listing(shapes.names[away])))
    drainage = points("drainage_holes")
    flows = (
        drainage.table.numbers(getattr(options, "drainage_flow", None) or "drainage_flow")
        if drainage
        else None
    )
    plan = read_plan(path, target_crs=crs, near=near) if (path := given("plan")) is not None else None
    layers |= {name: points(name) for name in ("inrush_points", "unsealed_holes")}
    return Workings(drainage_holes=drainage, drainage_flows=flows, plan=plan, **layers)
