"""Draws a borehole's column, in as many strips side by side as its depth needs."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely

from geohazard.geology.logs.strata import Log, Stratum
from geohazard.hazards.horizons import Horizon
from geohazard.report.drawing.layout import Layout
from geohazard.report.drawing.lettering import shortened
from geohazard.report.drawing.model import Box, Drawing, Fill, Pen, View
from geohazard.report.drawing.sheet import KeyEntry, fitted_sheet, scale_text
from geohazard.report.sections.looks import HORIZONS, draw_strata, horizon_label, rock_name
from geohazard.terms.notices import Caption
from geohazard.terms.text import _

USUAL_SCALE = 500
_STRIP, _GAP, _HEAD = 88.0, 4.0, 7.0
_SIZE, _ROW = 2.2, 2.9
# From a strip's left edge: the zones, the rock, the leaders, and the right edges of the three figures.
_ROCK, _LEADERS, _TABLE = 6.0, 20.0, 24.0
_FIGURES = (35.0, 45.0, 57.0)
_DEEPEST_AT_USUAL_SCALE = 1500


def column_drawing(layout: Layout, log: Log, horizons: Sequence[Horizon], caption: Caption) -> Drawing:
    """``horizons`` have one station: the hole. Where its collar is unknown, they take that as zero."""
    depth = max(stratum.bottom for stratum in log.strata)
    if not (layout.scale or layout.paper or layout.figure_height) and depth <= _DEEPEST_AT_USUAL_SCALE:
        layout = replace(layout, scale=USUAL_SCALE)

    def strips(width: float) -> int:
        return max(int((width + _GAP) / (_STRIP + _GAP)), 1)

    sheet, scale = fitted_sheet(
        caption, layout, lambda room: 1000 * depth / (room[1] * strips(room[0] / room[2])), (0, _HEAD + 1)
    )
    drawing, (left, bottom, right, top) = sheet.drawing, sheet.frame
    metres = scale / 1000 * drawing.zoom
    drawing.view = View(sheet.frame, np.zeros(2), np.full(2, metres))
    per_strip = (top - bottom - _HEAD - 1) * metres
    count = math.ceil(depth / per_strip - 1e-9)
    width = min((right - left + _GAP) / count - _GAP, 1.4 * _STRIP)
    boxes: list[tuple] = []
    rules, unnamed = [], 0
    for strip in range(count):
        start, end = strip * per_strip, min((strip + 1) * per_strip, depth)
        x = left + strip * (width + _GAP)
        view = View(
            (x, bottom, x + width, top - _HEAD),
            np.array([0, -start - (top - _HEAD - bottom) * metres]),
            np.full(2, metres),
        )
        strata = [each for each in log.strata if each.bottom > start and each.top < end]
        edges = _heights(
            view, np.clip([(each.bottom, each.top) for each in strata], start, end).reshape(-1, 2)
        )
        boxes += zip(strata, shapely.box(x + _ROCK, edges[:, 0], x + _LEADERS, edges[:, 1]), strict=True)
        rules += _heading(drawing, (x, top - _HEAD, x + width, top))
        lines, left_out = _table(drawing, view, log, strata, edges)
        rules, unnamed = rules + lines, unnamed + left_out
        sheet.key += _draw_horizons(drawing, view, log, horizons, (start, end))
    sheet.key = [*draw_strata(drawing, boxes), *dict.fromkeys(sheet.key)]
    drawing.lines(_("Boreholes"), [*rules, *(box for _stratum, box in boxes)], Pen(width=0.13))
    if math.isfinite(log.collar):
        sheet.notes.append(_("Collar elevation {collar:.2f} m.").format(collar=log.collar))
    sheet.notes.append(_("Depths and elevations are those of each layer's base, in metres."))
    if any(each.low[0] < each.high[0] for each in horizons):
        sheet.notes.append(_("Pale bands are 90 % intervals."))
    if unnamed:
        note = _("{count} thin layers have no room for a label. A larger scale shows them.")
        sheet.notes.append(note.format(count=unnamed))
    return sheet.finish(scale_text(scale))


def _heights(view: View, depths: np.ndarray) -> np.ndarray:
    return view.frame[1] + (-np.asarray(depths) - view.origin[1]) / view.metres_per_mm[1]


def _heading(drawing: Drawing, box: Box) -> list:
    left, bottom, right, _top = box
    titles = (_("Column"), _("Depth"), _("Thickness"), _("Elevation"))
    for title, start, end in zip(titles, (_ROCK, _TABLE, *_FIGURES), (_LEADERS, *_FIGURES), strict=False):
        drawing.text(_("Legend"), left + (start + end) / 2 + 0.6, bottom + 2.6, title, 1.9, align=0.5)
    drawing.text(_("Legend"), left + _FIGURES[-1] + 2, bottom + 2.6, _("Rock"), 1.9)
    return [shapely.box(left, bottom, right, box[3])]


def _table(
    drawing: Drawing, view: View, log: Log, strata: list[Stratum], edges: np.ndarray
) -> tuple[list, int]:
    """A row for each layer, moved apart where layers are thin. Returns the rules, and the number left out."""
    left, bottom, right, top = view.frame
    most = int((top - bottom) / _ROW)
    weight = [math.inf if each.group == "coal" or each.units else each.thickness for each in strata]
    kept = np.sort(np.argsort(weight, kind="stable")[::-1][:most])
    steps = _ROW * np.arange(1, len(kept) + 1)
    floors = np.minimum.accumulate(np.minimum(edges[kept, 0] + steps, top)) - steps
    floors = np.maximum(floors, bottom + steps[::-1] - _ROW)
    rules = []
    for row, floor, ceiling in zip(kept, floors, [top, *floors], strict=False):
        stratum, y = strata[row], (floor + ceiling) / 2 - 0.36 * _SIZE
        corners = [(left + _LEADERS, edges[row, 0]), (left + _TABLE, floor), (right, floor)]
        rules.append(shapely.LineString(corners))
        for end, figure in zip(
            _FIGURES, (stratum.bottom, stratum.thickness, log.collar - stratum.bottom), strict=True
        ):
            if math.isfinite(figure):
                drawing.text(_("Borehole values"), left + end, y, f"{figure:.2f}", _SIZE, align=1)
        name = _(", ").join(filter(None, dict.fromkeys([*stratum.units, rock_name(stratum.description)])))
        start = left + _FIGURES[-1] + 2
        drawing.text(_("Rock"), start, y, shortened(name, _SIZE, right - start), _SIZE)
    return rules, len(strata) - len(kept)


def _draw_horizons(
    drawing: Drawing, view: View, log: Log, horizons: Sequence[Horizon], span: tuple[float, float]
) -> list[KeyEntry]:
    left, collar, key = view.frame[0], np.nan_to_num(log.collar), []

    def bar(one: float, other: float) -> list:
        upper, lower = np.clip(sorted([collar - one, collar - other]), *span)
        low, high = _heights(view, np.array([lower, upper]))
        return [shapely.box(left, low, left + _ROCK, high)] if upper < lower else []

    for horizon in horizons:
        (pen, fill), level = HORIZONS[horizon.kind], horizon.middle[0]
        if not math.isfinite(collar - level):
            continue
        if fill and horizon.base is not None:
            drawing.areas(horizon_label(horizon), bar(level, horizon.base[0]), fill)
        drawing.areas(
            _("90 % intervals"), bar(horizon.low[0], horizon.high[0]), Fill(pen.colour, opacity=0.16)
        )
        if span[0] <= collar - level <= span[1]:
            y = float(_heights(view, collar - level))
            drawing.lines(horizon_label(horizon), shapely.LineString([(left, y), (left + _ROCK, y)]), pen)
        label = _("{what}, at a depth of {depth:.1f} m").format(
            what=horizon_label(horizon), depth=collar - level
        )
        key.append(KeyEntry(fill if fill and horizon.base is not None else pen, label))
    return key
