"""Read a mine's own plan of its workings, to draw under a map."""

from dataclasses import dataclass
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import shapely

from geohazard.io.crs import parse_crs
from geohazard.io.geometry import stored_crs
from geohazard.io.shapes import Shapes, placed, read_lines
from geohazard.io.source import Data, Sheet, open_source
from geohazard.io.table import Table
from geohazard.terms.text import _
from geohazard.terms.vocabulary import load_vocabulary


class Label(NamedTuple):
    """A text of the plan. `height` is in metres, and `rotation` in degrees anticlockwise from east."""

    x: float
    y: float
    text: str
    height: float
    rotation: float


@dataclass(frozen=True, eq=False)
class Plan:
    """Shapely `lines`, the CAD layer of each, and the texts."""

    lines: np.ndarray
    layers: np.ndarray
    labels: list[Label]


def read_plan(path: Data, *, target_crs: Any = None, near: np.ndarray | None = None) -> Plan:
    """Every layer of a drawing that is switched on, those named after the file, or any layer of shapes.

    The plan is brought into `target_crs`, and refused if it lies far from the positions `near`.
    """
    if not isinstance(path, str | PathLike) or (source := open_source(path)).path.suffix.lower() != ".dxf":
        lines = shapely.get_parts(read_lines(path, target_crs=target_crs, near=near).traces)
        return Plan(lines, np.full(len(lines), "", object), [])
    from geohazard.io.drawing import marks_on, shapes_of

    marks = [mark for mark in marks_on(source) if mark.kind in ("line", "area", "text")]
    if not marks:
        raise source.error(_("The drawing holds no shapes of the kind needed here."))
    # A text moves as its baseline does.
    drawn = shapes_of([mark._replace(kind="line") if mark.kind == "text" else mark for mark in marks])
    frame = pd.DataFrame({"Layer": [mark.layer for mark in marks]})
    table = Table(Sheet(source, frame, np.arange(len(marks)) + 1, geometry=drawn), load_vocabulary(None))
    target = parse_crs(target_crs)
    crs = stored_crs(table, shapely.get_coordinates(drawn), target)
    moved = placed(Shapes(drawn, frame["Layer"].to_numpy(object), table, crs), target, near)
    is_text = np.array([mark.kind == "text" for mark in marks])
    starts, ends = shapely.get_coordinates(moved.geometries[is_text]).reshape(-1, 2, 2).transpose(1, 0, 2)
    east, north = (ends - starts).T
    words = [mark.text for mark in marks if mark.kind == "text"]
    labels = map(Label, *starts.T.tolist(), words, np.hypot(east, north), np.degrees(np.arctan2(north, east)))
    lines, rows = shapely.get_parts(moved.traces[~is_text], return_index=True)
    return Plan(lines, moved.names[~is_text][rows], list(labels))
