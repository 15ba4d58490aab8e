"""Draws a section: horizons with their intervals, the logs nearby, faults, faces and the zones along it."""

import math
from itertools import groupby

import numpy as np
import shapely

from geohazard.hazards.horizons import Horizon
from geohazard.report.drawing.labels import Labels
from geohazard.report.drawing.layout import Layout
from geohazard.report.drawing.lettering import shortened, width_of
from geohazard.report.drawing.model import Drawing, Fill, Pen, View
from geohazard.report.drawing.sheet import KeyEntry, fitted_sheet, round_scale, round_step, scale_text
from geohazard.report.maps.features import FAULT
from geohazard.report.maps.zones import UNKNOWN_GROUND
from geohazard.report.sections.looks import HORIZONS, ROCKS, draw_strata, horizon_label
from geohazard.report.sections.model import Section
from geohazard.terms.notices import Caption
from geohazard.terms.schemes import NOT_ASSESSED
from geohazard.terms.text import _

_HEADROOM, _STRIPS, _MARGIN = 10.0, 11.0, 3.0
_LOG_WIDTH, _LOG_SPACING = 2.6, 11.0
_BAND_OPACITY = 0.16


def section_drawing(layout: Layout, section: Section, caption: Caption) -> Drawing:
    length = section.line.length
    sheet, scale = fitted_sheet(caption, layout, lambda room: 1000 * length / room[0], (2 * _MARGIN, 0))
    drawing, (left, bottom, right, top) = sheet.drawing, sheet.frame
    across = scale / 1000 * drawing.zoom
    logs = _spaced_logs(section, _LOG_SPACING * across)
    heights = np.concatenate(
        [edge for each in section.horizons for edge in (each.low, each.high, each.base) if edge is not None]
        + [[np.nan]]
        + [[log.collar, log.collar - log.strata[-1].bottom] for log, _along, _off in logs]
    )
    lowest, highest = (np.nanmin(heights), np.nanmax(heights)) if np.isfinite(heights).any() else (0, 100)
    room = top - bottom - _HEADROOM - _STRIPS
    upright = round_scale(1000 * max(highest - lowest, 20) / room / drawing.zoom)
    up = upright / 1000 * drawing.zoom
    sheet.shrink_to((highest - lowest) / up + _HEADROOM + _STRIPS)
    bottom = sheet.frame[1]
    spare = top - bottom - _HEADROOM - _STRIPS - (highest - lowest) / up
    origin = ((length - (right - left) * across) / 2, lowest - (_STRIPS + spare / 2) * up)
    view = drawing.view = View(sheet.frame, np.array(origin), np.array([across, up]))
    labels = Labels(drawing, view.frame)

    _draw_axes(drawing, view, section)
    sheet.key += _draw_horizons(drawing, view, section)
    sheet.key += _draw_logs(drawing, view, labels, logs)
    sheet.key += _draw_strips(drawing, view, labels, section)
    sheet.key += _draw_faults(drawing, view, labels, section)
    _name_beds(view, labels, section)
    sheet.key = list(dict.fromkeys(sheet.key))
    sheet.notes.append(_("Elevations and distances in metres. Pale bands are 90 % intervals."))
    if logs:
        sheet.notes.append(_("Boreholes are projected; under each name is its distance from the line."))
    if section.faults:
        sheet.notes.append(_("Faults are drawn upright, where their traces cross the line."))
    if any(np.isnan(each.middle).any() for each in section.horizons):
        sheet.notes.append(_("Blank stretches are not assessed."))
    scales = _("H {horizontal}, V {vertical}")
    return sheet.finish(scales.format(horizontal=scale_text(scale), vertical=scale_text(upright)))


def _spaced_logs(section: Section, spacing: float) -> list[tuple]:
    """(log, distance along, distance off) of the nearest logs that leave each other room."""
    kept: list[tuple] = []
    for log, point in sorted(section.logs, key=lambda each: section.line.distance(each[1])):
        along = section.line.project(point)
        if (
            log.strata
            and math.isfinite(log.collar)
            and all(abs(along - other[1]) >= spacing for other in kept)
        ):
            kept.append((log, along, section.line.distance(point)))
    return kept


def _draw_axes(drawing: Drawing, view: View, section: Section) -> None:
    layer, (left, bottom, right, top), lines = _("Coordinate grid"), view.frame, []
    step = round_step(12 * view.metres_per_mm[1])
    for level in (
        np.arange(math.ceil(view.ground((0, bottom + _STRIPS))[1] / step), view.bounds[3] / step) * step
    ):
        y, text = view.points((0, level))[1], f"{level + 0:.10g}"
        if y + width_of(text, 2.3) / 2 < top:
            lines.append([(left - 1, y), (right, y)])
            drawing.text(layer, left - 1.7, y, text, 2.3, align=0.5, angle=90)
    drawing.lines(layer, [shapely.LineString(line) for line in lines], Pen("#80808060", 0.13))
    step, lines = round_step(13 * view.metres_per_mm[0]), []
    for along in (
        np.arange(-(section.start // step), (section.line.length - section.start) / step + 1e-9) * step
    ):
        x, text = view.points((along + section.start, 0))[0], f"{along + 0:.10g}"
        if x + width_of(text, 2.3) / 2 < right:
            lines.append([(x, bottom), (x, bottom - 1)])
            drawing.text(layer, x, bottom - 3.6, text, 2.3, align=0.5)
    drawing.lines(layer, [shapely.box(*view.frame), *map(shapely.LineString, lines)], Pen(width=0.25))


def _draw_horizons(drawing: Drawing, view: View, section: Section) -> list[KeyEntry]:
    shown = [each for each in section.horizons if np.isfinite(each.middle).sum() > 1]
    key = []
    for horizon in shown:
        pen, fill = HORIZONS[horizon.kind]
        if fill and horizon.base is not None:
            drawing.areas(horizon_label(horizon), _between(view, section, horizon.middle, horizon.base), fill)
        key.append(KeyEntry(fill if fill and horizon.base is not None else pen, horizon_label(horizon)))
    for horizon in shown:
        pen = HORIZONS[horizon.kind].pen
        if horizon.kind not in ROCKS:
            band = _between(view, section, horizon.low, horizon.high)
            drawing.areas(_("90 % intervals"), band, Fill(pen.colour, opacity=_BAND_OPACITY))
        drawing.lines(horizon_label(horizon), _traces(view, section, horizon), pen)
    # Beds that look alike share an entry.
    alike: dict = {}
    for entry in key:
        alike.setdefault(entry.look, []).append(entry.label)
    return [KeyEntry(look, _(", ").join(dict.fromkeys(names))) for look, names in alike.items()]


def _name_beds(view: View, labels: Labels, section: Section) -> None:
    """Beds, aquifers and water levels that have a name of their own."""
    for bed in (each for each in section.horizons if each.name):
        points = view.points(np.column_stack([section.chainage, bed.middle + 1.3 * view.metres_per_mm[1]]))
        points = points[np.isfinite(bed.middle)]
        for start, end in zip(points[12::8], points[18::8], strict=False):
            if labels.along(bed.name, start, end, shortened(bed.name, 1.9, 20), 1.9, "#303030"):
                break


def _runs(known: np.ndarray) -> list[slice]:
    return [
        run for run in np.ma.clump_unmasked(np.ma.masked_array(known, ~known)) if run.stop - run.start > 1
    ]


def _traces(view: View, section: Section, horizon: Horizon) -> list:
    points = view.points(np.column_stack([section.chainage, horizon.middle]))
    return [shapely.LineString(points[run]) for run in _runs(np.isfinite(horizon.middle))]


def _between(view: View, section: Section, one: np.ndarray, other: np.ndarray) -> list:
    upper, lower = (view.points(np.column_stack([section.chainage, edge])) for edge in (one, other))
    areas = [shapely.Polygon([*upper[run], *lower[run][::-1]]) for run in _runs(np.isfinite(one + other))]
    return [area for area in areas if area.area > 1e-6]


def _draw_logs(drawing: Drawing, view: View, labels: Labels, logs: list[tuple]) -> list[KeyEntry]:
    boxes: list[tuple] = []
    outlines = []
    for log, along, off in logs:
        x, top = view.points((along, log.collar))
        depths = np.array([(each.bottom, each.top) for each in log.strata]) / view.metres_per_mm[1]
        left, right = x - _LOG_WIDTH / 2, x + _LOG_WIDTH / 2
        boxes += zip(
            log.strata, shapely.box(left, top - depths[:, 0], right, top - depths[:, 1]), strict=True
        )
        outlines.append(shapely.box(left, top - depths.max(), right, top))
        labels.keep_clear((left, top - depths.max(), right, top))
        name = shortened(log.hole, 2.1, _LOG_SPACING - 0.6)
        middle = np.clip(x, view.frame[0] + _LOG_SPACING / 2 - 1, view.frame[2] - _LOG_SPACING / 2 + 1)
        drawing.text(_("Borehole names"), middle, top + 3.4, name, 2.1, align=0.5, halo=True)
        drawing.text(
            _("Borehole names"), middle, top + 1, f"{off:.0f} m", 1.8, align=0.5, colour="#555555", halo=True
        )
        labels.keep_clear((middle - _LOG_SPACING / 2, top, middle + _LOG_SPACING / 2, top + 5.4))
    key = draw_strata(drawing, boxes)
    drawing.lines(_("Boreholes"), outlines, Pen(width=0.18))
    return key


def _draw_strips(drawing: Drawing, view: View, labels: Labels, section: Section) -> list[KeyEntry]:
    """Along the foot of the frame: the zones, and above them what the line passes through."""
    bottom, key = view.frame[1], []
    x = view.points(np.column_stack([section.chainage, section.chainage]))[:, 0]
    if zoning := section.zoning:
        codes = zoning.at(
            shapely.get_coordinates(shapely.line_interpolate_point(section.line, section.chainage))
        )
        codes, edges = np.minimum(codes, NOT_ASSESSED), np.r_[x[0], (x[1:] + x[:-1]) / 2, x[-1]]
        runs = [(code, list(stations)) for code, stations in groupby(range(len(x)), codes.__getitem__)]
        for code, label, colour in zoning.scheme.legend():
            boxes = [
                shapely.box(edges[at[0]], bottom, edges[at[-1] + 1], bottom + 3)
                for each, at in runs
                if each == code
            ]
            if boxes:
                fill = UNKNOWN_GROUND if code == NOT_ASSESSED else Fill(colour)
                drawing.areas(_("Zone - {name}").format(name=zoning.scheme.name(code)), boxes, fill)
                key.append(KeyEntry(fill, _("Zone - {name}").format(name=label)))
    labels.keep_clear((view.frame[0], bottom, view.frame[2], bottom + 3))
    for stretches, pen, label, y in (
        (section.faces, Pen(width=0.35), _("Working face"), bottom + 4.5),
        (section.structures, Pen("#0050a0", 0.6), _("Old workings or collapse column"), bottom + 8.5),
    ):
        for name, start, end in stretches:
            first, last = view.points([(start, 0), (end, 0)])[:, 0]
            drawing.lines(
                label, shapely.LineString([(first, y + 1), (first, y), (last, y), (last, y + 1)]), pen
            )
            labels.beside(((first + last) / 2, y + 1.7), [(label, name, pen.colour)], 2.3, centred=True)
        key += [KeyEntry(pen, label)] * bool(stretches)
    return key


def _draw_faults(drawing: Drawing, view: View, labels: Labels, section: Section) -> list[KeyEntry]:
    _left, bottom, _right, top = view.frame
    for name, along, _end in section.faults:
        x = view.points((along, 0))[0]
        drawing.lines(_("Fault"), shapely.LineString([(x, bottom + 3), (x, top - 4)]), FAULT)
        labels.beside((x, top - 2.2), [(_("Fault"), name, FAULT.colour)], 2.6, centred=True)
    return [KeyEntry(FAULT, _("Fault"))] * bool(section.faults)
