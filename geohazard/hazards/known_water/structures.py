"""The structures that may bring water, with what their layers state of each."""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from geohazard.hazards.workings import Workings
from geohazard.io.fault_traces import stated_numbers
from geohazard.io.numbers import share_of_numbers
from geohazard.io.points import Points
from geohazard.io.shapes import Shapes
from geohazard.io.table import Table
from geohazard.terms.text import _, listing
from geohazard.terms.vocabulary import fold

FAULT, COLUMN, WORKINGS = "fault", "collapse column", "old workings"
HOLE, SURFACE_WATER, INRUSH, BOUNDARY = "unsealed hole", "surface water", "inrush", "boundary"
_YES, _NO = "yes|y|true|t|1|是|有", "no|n|false|f|0|否"
_UNKNOWN = re.compile("unknown|uncertain|不明|不清|不详|未知|未查明|待查|不确定")
_CONDUCTS = re.compile("(?<![不非未无])导水(?!性)")
_WATER_BEARING = re.compile("(?<!不)[强中]|strong|moderate", re.IGNORECASE)
# For each term, the words that say there is water, and those that say there is none.
_STATES = {
    "conducts": (
        f"{_YES}|(water)?conduct(s|ing|ive)|open|(强|弱|局部|含|含水)?导水(断层)?|含水|充水",
        f"{_NO}|tight|sealed|dry|(non|not)conduct(ing|ive)|(不含水?)?不导水(断层)?|不导|隔水|阻水",
    ),
    "flooded": (
        f"{_YES}|flooded|wet|(有|已|局部)?积水|充水|有水",
        f"{_NO}|dry|drained|[无不]积水|无水|干|已疏干",
    ),
    "treated": (
        f"{_NO}|untreated|未治理|未封堵|未处理",
        f"{_YES}|treated|sealed|grouted|已治理|已封堵|已处理|已注浆",
    ),
}


@dataclass(frozen=True, eq=False)
class Structure:
    """``wet`` is whether it conducts, is flooded or is untreated. None and NaN are not stated."""

    kind: str
    name: str
    shape: Any
    wet: bool | None = None
    throw: float = math.nan
    dip: float = math.nan
    pressure: float = math.nan
    level: float = math.nan
    height: float = math.nan
    """Of its base above the seam."""
    flow: float = math.nan
    date: str | None = None


def structures_of(workings: Workings) -> list[Structure]:
    layers = (
        (FAULT, workings.faults, "conducts"),
        (COLUMN, workings.collapse_columns, "conducts"),
        (WORKINGS, workings.old_workings, "flooded"),
        (HOLE, workings.unsealed_holes, "treated"),
        (SURFACE_WATER, workings.surface_water, ""),
        (INRUSH, workings.inrush_points, "treated"),
    )
    return [each for kind, layer, state in layers if layer for each in _of_layer(kind, layer, state)]


def _of_layer(kind: str, layer: Shapes | Points, state: str) -> list[Structure]:
    table = layer.table
    stated: dict[str, Any] = {
        "wet": _states(table, state) if state else [True] * len(table),
        "pressure": stated_numbers(table, table.find("water_pressure"), max),
        "level": table.values("water_level"),
    }
    if kind == FAULT:
        # In a layer of faults, a plain "dip" is theirs.
        plain = (h for h in table.candidates("seam_dip") if table.readings(h)[0].loose)
        stated["dip"] = stated_numbers(table, table.find("fault_dip") or next(plain, None), min)
        stated["throw"] = stated_numbers(table, table.find("fault_throw"), max)
    elif kind == INRUSH:
        flows = (table.find(key) for key in ("inrush_flow", "greatest_inflow", "drainage_flow"))
        stated["flow"] = stated_numbers(table, next(filter(None, flows), None), max)
        stated["date"] = table.labels(header) if (header := table.find("date")) else [None] * len(table)
    elif kind in (WORKINGS, SURFACE_WATER):
        stated["height"] = stated_numbers(table, table.find("height_above_seam"), min)
    stated["wet"] = [
        True if shown else each for each, shown in zip(stated["wet"], _shows_water(table, kind), strict=True)
    ]
    shapes = layer.geometries if isinstance(layer, Shapes) else shapely.points(layer.xy)
    return [
        Structure(kind, name, _filled(shape), **{key: values[row] for key, values in stated.items()})
        for row, (name, shape) in enumerate(zip(names_of(layer), shapes, strict=True))
    ]


def _shows_water(table: Table, kind: str) -> np.ndarray:
    """A remark that a structure conducts, or water recorded in old workings, outranks any other word."""
    if kind == WORKINGS:
        recorded = table.values("stored_water") > 0, table.values("water_pressure") > 0
        return np.any([*recorded, np.nan_to_num(table.values("water_level")) != 0], axis=0)
    remarks = (
        table.labels(each) for each in table.frame if kind in (FAULT, COLUMN) and not table.readings(each)
    )
    classes = map(table.labels, table.candidates("water_class") if kind in (FAULT, COLUMN) else ())
    wet = [[bool(_WATER_BEARING.search(cell or "")) for cell in cells] for cells in classes]
    said = [[bool(_CONDUCTS.search(cell or "")) for cell in cells] for cells in remarks]
    return np.any([[False] * len(table), *said, *wet], axis=0)


def names_of(layer: Shapes | Points) -> np.ndarray:
    """Where no column is recognised as the name, one of unknown meaning that tells all rows apart."""
    table = layer.table
    names = layer.names if isinstance(layer, Shapes) else table.names()
    if any(table.find(key) for key in ("borehole", "face", "fault")) or table.path.suffix.lower() == ".dxf":
        return names
    for header in (each for each in table.frame if not table.readings(each) and fold(each) != "synthetic"):
        labels = table.labels(header)
        if len(set(labels) - {None}) == len(table) and share_of_numbers(table.frame[header]) < 0.5:
            return labels
    return names


def _filled(shape: Any) -> Any:
    """A closed line is the outline of a lake or a fault zone."""
    return shapely.Polygon(shape.coords) if shape.geom_type == "LineString" and shape.is_ring else shape


def _states(table: Table, key: str) -> list[bool | None]:
    """Only a word that plainly says so makes a structure dry."""
    if not (header := table.find(key)):
        return [None] * len(table)
    labels, (wet, dry) = table.labels(header), _STATES[key]
    words = [fold(label or "unknown") for label in labels]
    states = [True if re.fullmatch(wet, w) else False if re.fullmatch(dry, w) else None for w in words]
    unread = np.array(
        [each is None and not _UNKNOWN.search(w) for each, w in zip(states, words, strict=True)]
    )
    if unread.any():
        message = _("These words are not understood, and count as water: {words}. Write yes or no.")
        table.note(message.format(words=listing(dict.fromkeys(labels[unread]))), table.where(unread, header))
    return [True if doubt else each for each, doubt in zip(states, unread, strict=True)]
