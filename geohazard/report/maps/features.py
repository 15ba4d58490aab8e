"""What lies over a map's colours: the workings plan, structures, faces and boreholes, with their names."""

from dataclasses import replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import shapely

from geohazard.report.drawing.labels import Labels
from geohazard.report.drawing.lettering import CAPITAL_HEIGHT, shortened, width_of
from geohazard.report.drawing.model import Drawing, Fill, Pen, Ruling, Symbol, View, parts_of, star
from geohazard.report.drawing.sheet import KeyEntry
from geohazard.report.maps.overlays import Features, Overlays
from geohazard.spatial.zoning.rule import Holes
from geohazard.terms.text import N_, _

FAULT = Pen("#b00000", 0.5, (2.6, 0.8), halo=True)
_CIRCLE = star(8)
_CROSS = tuple(
    corner
    for x, y in ((1, 0), (0, 1), (-1, 0), (0, -1))
    for corner in ((x + y / 3, y - x / 3), (x - y / 3, y + x / 3), ((x - y) / 3, (x + y) / 3))
)
_POSTED = "#0b3d91"
_CROWD = 200
_MANY_FACES = 40
_SMALLEST_LETTERING, _LARGEST_LETTERING = 0.9, 3.0


class _Look(NamedTuple):
    """A feature is drawn with whichever of these suit its geometry."""

    label: str
    pen: Pen = Pen()
    fill: Fill | None = None
    symbol: Symbol = Symbol(_CIRCLE, 2, "#ffffff")
    named: bool = True


def _ruled(colour: str, *rulings: Ruling) -> Fill:
    return Fill(None, rulings, Pen(colour, 0.15, halo=True))


# By field of Overlays, from the bottom up.
_LOOKS = {
    "surface_water": _Look(N_("Surface water"), Pen("#0070c0", 0.4, halo=True), Fill("#9fd0f5", opacity=0.7)),
    "pillars": _Look(
        N_("Barrier pillar"),
        Pen("#303030", 0.18),
        Fill(None, (Ruling(135, 0.9),), Pen("#303030", 0.1)),
        named=False,
    ),
    "old_workings": _Look(
        N_("Old workings"), Pen("#0050a0", 0.4, halo=True), _ruled("#0050a0", Ruling(0, 1.5), Ruling(90, 1.5))
    ),
    "collapse_columns": _Look(
        N_("Collapse column"),
        Pen("#5b2a86", 0.4, halo=True),
        Fill("#c9a7e8"),
        Symbol(_CIRCLE, 3, "#c9a7e8", "#5b2a86"),
    ),
    "warning_lines": _Look(N_("Warning line"), Pen("#007a4d", 0.3, (3, 0.8, 0.5, 0.8), True), named=False),
    "probe_lines": _Look(N_("Probe line"), Pen("#0050a0", 0.3, (1.5, 0.8), True), named=False),
    "faces": _Look(N_("Working face"), Pen("#222222", 0.28, halo=True)),
    "own_face": _Look(N_("This face"), Pen("#0030c0", 0.6, halo=True), named=False),
    "faults": _Look(N_("Fault"), FAULT),
    "section_lines": _Look(
        N_("Line of section"), Pen("#000000", 0.35, (4, 0.8, 0.6, 0.8), True), named=False
    ),
    "unsealed_holes": _Look(N_("Poorly sealed borehole"), symbol=Symbol(star(3, 0.5), 3.4, "#ff66c4")),
    "inrush_points": _Look(N_("Known inrush"), symbol=Symbol(star(5, 0.42), 4.2, "#00e0ff")),
    "proposed_holes": _Look(N_("Proposed borehole"), symbol=Symbol(_CROSS, 3.6, "#5dff7a")),
}


def draw_features(
    drawing: Drawing,
    view: View,
    labels: Labels,
    boundary: Any,
    holes: Holes,
    overlays: Overlays,
    pumped: bool = False,
) -> list[KeyEntry]:
    """Draw and name the features, and draw the holes. Returns a legend entry for each kind in view."""
    key = _draw_plan(drawing, view, overlays.plan) if overlays.plan else []
    if boundary is not None and len(outline := parts_of(view.shapes(boundary.boundary))):
        drawing.lines(_("Boundary"), outline, Pen(width=0.5))
        labels.avoid(outline)
        key.append(KeyEntry(Pen(width=0.5), _("Boundary")))
    for kind, look in _LOOKS.items():
        key += _draw_kind(drawing, view, labels, getattr(overlays, kind), look)
    holes = holes[view.shows(holes.xy)]
    size = float(np.clip(2.0 * np.sqrt(_CROWD / max(_crowding(view, len(holes)), 1)), 0.6, 2.0))
    predicted = _("Predicted borehole, untested") if pumped else _("Predicted borehole")
    for part, label, symbol in (
        (holes[~holes.measured], predicted, Symbol(_CIRCLE, 0.8 * size, "#ffffff")),
        (holes[holes.measured], _("Measured borehole"), Symbol(_CIRCLE, size, "#000000", "#ffffff")),
    ):
        key += _draw_points(drawing, labels, view.points(part.xy), label, symbol)
    for kind, look in reversed(_LOOKS.items()):
        if look.named:
            _name_features(view, labels, getattr(overlays, kind), look)
    return key[::-1]


def name_holes(view: View, labels: Labels, holes: Holes, values: np.ndarray | None = None) -> list[str]:
    """Write each hole's name, and its value below that. Returns a note, if some found no room."""
    shown = np.flatnonzero(view.shows(holes.xy))
    # Among many holes, labels set farther apart leave the map in sight.
    margin = float(np.clip(3 * (_crowding(view, len(shown)) / _CROWD - 1), 0.2, 3))
    roomy = _crowding(view, len(shown)) <= _CROWD
    points, placed = view.points(holes.xy).tolist(), 0
    for hole in shown[np.argsort(~holes.measured[shown], kind="stable")]:
        lines = [(_("Borehole names"), holes.names[hole], "#000000")]
        if values is not None and np.isfinite(values[hole]):
            lines.append((_("Borehole values"), posted(values[hole]), _POSTED))
        placed += labels.beside(points[hole], lines, 2.05, gap=1.0, margin=margin, leader=roomy)
    note = _("{placed} of {count} boreholes have room for a label. A larger sheet shows more.")
    return [note.format(placed=placed, count=len(shown))] if placed < len(shown) else []


def posted(value: float) -> str:
    """Three significant figures, and from 10 up a decimal, as levels and thicknesses are booked."""
    return (
        f"{value:.1f}"
        if abs(value) >= 10
        else np.format_float_positional(value + 0, 3, fractional=False, trim="-")
    )


def is_crowded(view: View, holes: Holes) -> bool:
    """Whether there are too many holes to label them all."""
    return _crowding(view, len(holes)) > _CROWD


def _crowding(view: View, count: int) -> float:
    """The number of holes that would be as dense on an A4 map."""
    left, bottom, right, top = view.frame
    return count * 195 * 165 / ((right - left) * (top - bottom))


def letter_plan(view: View, labels: Labels, plan: Any) -> None:
    """The plan's own lettering, at its size and place, where that is legible and the room is still free."""
    texts = [
        each
        for each in (plan.labels if plan else ())
        if each.height >= _SMALLEST_LETTERING * view.metres_per_mm[0]
    ]
    for x, y, text, height, rotation in compress(
        texts, view.shows(np.reshape([each[:2] for each in texts], (-1, 2)))
    ):
        size = min(height / view.metres_per_mm[0] / CAPITAL_HEIGHT, _LARGEST_LETTERING)
        if text := shortened(text, size, 60):
            along = np.array([np.cos(np.radians(rotation)), np.sin(np.radians(rotation))])
            start = view.points((x, y)) + along[::-1] * (-1, 1) * CAPITAL_HEIGHT * size / 2
            labels.along(
                _("Workings plan"), start, start + along * width_of(text, size), text, size, "#505050"
            )


def _draw_plan(drawing: Drawing, view: View, plan: Any) -> list[KeyEntry]:
    pen, label = Pen("#505050b0", 0.12), _("Workings plan")
    shown, drawing.underlay = view.shapes(plan.lines), label
    drawing.lines(label, shown, pen)
    return [KeyEntry(pen, label)] if len(parts_of(shown)) else []


def _draw_kind(
    drawing: Drawing, view: View, labels: Labels, features: Features, look: _Look
) -> list[KeyEntry]:
    if not len(features.shapes):
        return []
    parts, label = parts_of(features.shapes), _(look.label)
    dimensions = shapely.get_dimensions(parts)
    xy = shapely.get_coordinates(parts[dimensions == 0])
    key = _draw_points(drawing, labels, view.points(xy[view.shows(xy)]), label, look.symbol)
    areas = parts_of(view.shapes(parts[dimensions == 2])) if look.fill else np.empty(0, object)
    traces = parts_of(view.shapes([*parts[dimensions == 1], *shapely.boundary(parts[dimensions == 2])]))
    if look.fill:
        drawing.areas(label, areas, look.fill)
    drawing.lines(label, traces, look.pen)
    if look.pen.width >= 0.5:
        labels.avoid(traces)
    if len(areas) or len(traces):
        return [KeyEntry(look.fill if len(areas) else look.pen, label)]
    return key


def _draw_points(
    drawing: Drawing, labels: Labels, xy: np.ndarray, label: str, symbol: Symbol
) -> list[KeyEntry]:
    drawing.marks(label, xy, symbol)
    labels.keep_symbols_clear(xy, symbol.size)
    return [KeyEntry(replace(symbol, size=max(symbol.size, 1.6)), f"{label} ({len(xy)})")] if len(xy) else []


def _name_features(view: View, labels: Labels, features: Features, look: _Look) -> None:
    layer = _("{layer} names").format(layer=_(look.label))
    shown = shapely.transform(shapely.clip_by_rect(features.shapes, *view.bounds), view.points)
    for shape, name in zip(shown, features.names, strict=False):
        if shape.is_empty or name is None:
            continue
        dimensions = shapely.get_dimensions(shape)
        spot = shape.interpolate(0.5, normalized=True) if dimensions == 1 else shape.point_on_surface()
        roomy = dimensions == 2 and (look.fill is None or shape.area > 100)
        # Among many small faces, names longer than the faces would hide the map.
        widest = shape.length / 2.5 if roomy and len(shown) > _MANY_FACES else np.inf
        gap = 0.9 if dimensions == 1 or roomy else 1.7
        labels.beside(
            (spot.x, spot.y), [(layer, name, look.pen.colour)], 2.6, gap, centred=roomy, widest=widest
        )
