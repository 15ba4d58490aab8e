"""A map's frame, with its coordinate grid, scale bar and north arrow."""

from collections.abc import Sequence

import numpy as np
import shapely

from geohazard.report.drawing.labels import Labels
from geohazard.report.drawing.layout import Layout
from geohazard.report.drawing.lettering import width_of
from geohazard.report.drawing.model import Box, Drawing, Fill, Pen, View
from geohazard.report.drawing.sheet import Sheet, fitted_sheet, round_step
from geohazard.terms.notices import Caption
from geohazard.terms.text import _

_MARGIN, _SCALE_BAR, _BETWEEN = 4.0, 6.0, 9.0
_BACKING = Fill("#ffffff", opacity=0.8)
_FARTHEST_HOLE_SHOWN = 0.3


def extent_with_holes(bounds: Sequence[float], xy: np.ndarray) -> np.ndarray:
    """Bounds that also hold the holes just outside."""
    low, high = np.reshape(bounds, (2, 2))
    slack = _FARTHEST_HOLE_SHOWN * (high - low).max()
    shown = np.vstack([low, high, xy[((xy > low - slack) & (xy < high + slack)).all(axis=1)]])
    return np.r_[shown.min(axis=0), shown.max(axis=0)]


def map_sheet(
    caption: Caption, layout: Layout, bounds: np.ndarray, count: int = 1
) -> tuple[Sheet, list[View], float]:
    """A sheet with ``count`` views of the same ground side by side, and their scale."""
    low, high = np.reshape(bounds, (2, 2))
    headed = 5.0 * (count > 1)
    spare = (2 * _MARGIN * count + _BETWEEN * (count - 1), 2 * _MARGIN + _SCALE_BAR + headed)
    sheet, scale = fitted_sheet(
        caption, layout, lambda room: max(1000 * (high - low) * (count, 1) / room[:2]), spare
    )
    metres = np.full(2, scale / 1000 * sheet.drawing.zoom)
    sheet.shrink_to(max((high - low)[1] / metres[1] + spare[1], 45))
    left, bottom, right, top = sheet.frame
    size = np.array([(right - left + _BETWEEN) / count - _BETWEEN, top - headed - bottom])
    origin = (low + high - (size + np.array([0, _SCALE_BAR])) * metres) / 2
    starts = left + np.arange(count) * (size[0] + _BETWEEN)
    views = [
        View((start, bottom, start + size[0], top - headed), origin, metres) for start in starts.tolist()
    ]
    sheet.drawing.view = views[0]
    return sheet, views, scale


def draw_frame(drawing: Drawing, view: View, labels: Labels) -> None:
    left, bottom, right, top = view.frame
    layer, step = _("Coordinate grid"), round_step(24 * view.metres_per_mm[0])
    lines = []
    for axis in (0, 1):
        first, last = view.bounds[axis], view.bounds[axis + 2]
        for value in np.arange(np.ceil(first / step), last / step) * step:
            at, text = view.points((value, value))[axis], f"{value + 0:.12g}"
            lines.append([(left - 1, at), (right, at)] if axis else [(at, bottom - 1), (at, top)])
            half = width_of(text, 2.4) / 2
            if view.frame[axis] + half < at < view.frame[axis + 2] - half:
                x, y = (left - 1.7, at) if axis else (at, bottom - 3.6)
                drawing.text(layer, x, y, text, 2.4, align=0.5, angle=90 * axis)
    drawing.lines(layer, [shapely.LineString(line) for line in lines], Pen("#50505060", 0.13))
    drawing.lines(layer, shapely.box(*view.frame), Pen(width=0.3))
    labels.keep_clear(_scale_bar(drawing, view))
    labels.keep_clear(_north_arrow(drawing, right - 5, top - 6))


def _scale_bar(drawing: Drawing, view: View) -> Box:
    layer, metres = _("Sheet frame"), view.metres_per_mm[0]
    length = round_step(20 * metres)
    edges, bottom = view.frame[0] + 4 + np.linspace(0, length / metres, 5), view.frame[1] + 2
    quarters = shapely.box(edges[:-1], bottom, edges[1:], bottom + 1.3)
    room = edges[0] - 2, bottom - 1, edges[-1] + 9, bottom + 5
    drawing.areas(layer, shapely.box(*room), _BACKING)
    drawing.areas(layer, quarters[::2], Fill("#000000"))
    drawing.areas(layer, quarters[1::2], Fill("#ffffff"))
    drawing.lines(layer, quarters, Pen())
    for x, number, unit in zip(edges[::2], (0, length / 2, length), ("", "", " m"), strict=True):
        start = x - width_of(f"{number:.12g}", 2.4) / 2
        drawing.text(layer, start, bottom + 2.2, f"{number:.12g}{unit}", 2.4, halo=True)
    return room


def _north_arrow(drawing: Drawing, x: float, y: float) -> Box:
    room = x - 2.5, y - 8.5, x + 2.5, y + 4.5
    drawing.areas(_("Sheet frame"), shapely.box(*room), _BACKING)
    for side, colour in ((-1.8, "#000000"), (1.8, "#ffffff")):
        half = shapely.Polygon([(x, y), (x + side, y - 8), (x, y - 6.3)])
        drawing.areas(_("Sheet frame"), half, Fill(colour))
        drawing.lines(_("Sheet frame"), half, Pen())
    drawing.text(_("Sheet frame"), x, y + 1, "N", 3.4, align=0.5, halo=True)
    return room
