"""Contour plans of surfaces."""

from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from geohazard.report.drawing.labels import Labels
from geohazard.report.drawing.layout import Layout
from geohazard.report.drawing.lettering import width_of
from geohazard.report.drawing.model import Drawing, Fill, Pen, View, parts_of
from geohazard.report.drawing.sheet import KeyEntry, Ramp, scale_text
from geohazard.report.maps.features import draw_features, is_crowded, letter_plan, name_holes
from geohazard.report.maps.frame import draw_frame, extent_with_holes, map_sheet
from geohazard.report.maps.overlays import Overlays
from geohazard.report.maps.zones import UNKNOWN_GROUND
from geohazard.report.wording import system_note
from geohazard.spatial.contours import Contouring, Contours
from geohazard.spatial.surface import Surface
from geohazard.spatial.zoning.rule import Holes
from geohazard.terms.notices import Caption
from geohazard.terms.text import _, listing

# Pale enough at the dark end for black lines and figures.
_RAMP = np.array([(255, 255, 224), (222, 242, 190), (166, 220, 192), (116, 190, 214), (110, 146, 208)])
_LINE, _INDEX, _LIMIT = Pen("#4a3520", 0.16), Pen("#4a3520", 0.32), Pen("#c4007a", 0.7)
_DOUBT = (1.4, 0.9)
_LABEL_SIZE, _LABEL_SPACING = 2.2, 70
_MOST_CELLS_ACROSS = 1500


def contour_drawing(
    layout: Layout,
    surface: Surface,
    boundary: Any,
    holes: Holes,
    caption: Caption,
    crs: Any,
    overlays: Overlays,
    falling: bool,
    contouring: Contouring,
) -> Drawing:
    sheet, (view,), scale = map_sheet(caption, layout, extent_with_holes(surface.grid.bounds, holes.xy))
    drawing, labels = sheet.drawing, Labels(sheet.drawing, view.frame)
    contours = Contours(shown := _thinned(surface), boundary, holes.xy, contouring)
    sheet.ramp, gaps = draw_bands(drawing, view, contours, falling)
    draw_frame(drawing, view, labels)
    under_features = len(drawing.items)
    features = draw_features(drawing, view, labels, boundary, holes, overlays)
    # The holes' values have first claim on the room, unless they would leave none for the contours' labels.
    holes_last = is_crowded(view, holes)
    crowded = [] if holes_last else name_holes(view, labels, holes, contouring.values)
    with drawing.inserting(under_features):
        sheet.key = [*draw_contours(drawing, view, labels, contours, contouring, overlays), *gaps, *features]
    crowded += name_holes(view, labels, holes, contouring.values) if holes_last else []
    letter_plan(view, labels, overlays.plan)
    if contours.span[0] == contours.span[1]:
        sheet.notes.append(_("The value is {value:.6g} everywhere.").format(value=contours.span[0]))
    if contouring.values is not None:
        sheet.notes.append(_("The blue figure at a borehole is its value."))
    if (spread := shown.std[shown.std > 0]).size:
        note = _("Between the boreholes the standard error is about {error}.")
        sheet.notes.append(note.format(error=_figure(np.median(spread[:: 1 + spread.size // 9999]), 2)))
    sheet.notes += [*crowded, system_note(crs, surface.grid)]
    return sheet.finish(scale_text(scale))


def draw_bands(
    drawing: Drawing, view: View, contours: Contours, falling: bool
) -> tuple[Ramp, list[KeyEntry]]:
    """Where danger is ``falling``, the low values are dark. Gaps are dotted, or would pass for the palest."""
    bands, gaps = contours.bands(), contours.gaps()
    drawing.areas(_("Not assessed"), view.shapes(gaps), UNKNOWN_GROUND)
    places = np.linspace(0, len(_RAMP) - 1, len(bands))[:: -1 if falling else 1]
    mixed = np.column_stack([np.interp(places, range(len(_RAMP)), channel) for channel in _RAMP.T])
    colours = ["#" + bytes(row).hex() for row in mixed.round().astype(int).tolist()]
    for band, colour in zip(bands, colours, strict=True):
        drawing.areas(_("Contour colours"), view.shapes(band), Fill(colour))
    ramp = Ramp(colours, [_figure(level) for level in contours.levels])
    return ramp, [KeyEntry(UNKNOWN_GROUND, _("Not assessed"))] * bool(len(gaps))


def draw_contours(
    drawing: Drawing,
    view: View,
    labels: Labels,
    contours: Contours,
    contouring: Contouring,
    overlays: Overlays,
) -> list[KeyEntry]:
    """Every fifth line is heavier, and a limit heavier still."""
    found = contours.lines(overlays.faults.shapes)
    limits = [level for level in contours.levels if level in contouring.limits]
    for level in [*limits, *(level for level in contours.levels if level not in limits)]:
        fifth = contours.interval and round(level / contours.interval) % 5 == 0
        pen = _LIMIT if level in limits else _INDEX if fifth else _LINE
        spots: list[np.ndarray] = []
        for trusted in (True, False):
            lines = parts_of(view.shapes(found.lines[(found.level == level) & (found.trusted == trusted)]))
            lines = shapely.simplify(lines[np.argsort(-shapely.length(lines))], 0.01)
            lines = np.array(
                [_labelled(labels, line, _figure(level), pen.colour, spots) for line in lines], object
            )
            layer = _("Limit") if level in limits else _("Contours") if trusted else _("Contours in doubt")
            drawing.lines(layer, lines, pen if trusted else replace(pen, dashes=_DOUBT), level)
    every = _("Contour, every {interval}").format(interval=_figure(contours.interval or 0))
    key = [KeyEntry(_LINE, every if contours.interval else _("Contour"))] * bool(found.trusted.any())
    if not found.trusted.all():
        doubt = _("Contour in doubt: the error exceeds the interval, or the boreholes tell little")
        key.append(KeyEntry(replace(_LINE, dashes=_DOUBT), doubt))
    if limits:
        key.append(KeyEntry(_LIMIT, _("Limit: {values}").format(values=listing(map(_figure, limits)))))
    return key


def _labelled(labels: Labels, line: Any, text: str, colour: str, spots: list[np.ndarray]) -> Any:
    """The line with a gap at each label: on straight, free stretches, far from the level's ``spots``."""
    width = width_of(text, _LABEL_SIZE) + 1
    if line.length < 2 * width:
        return line
    middles = np.arange(width, line.length - width + 1e-9, 4)
    middles = np.roll(middles, -min(len(middles) // 2, 6))
    starts, ends = (
        shapely.get_coordinates(shapely.line_interpolate_point(line, middles + side * width / 2))
        for side in (-1, 1)
    )
    possible = np.hypot(*(ends - starts).T) > 0.96 * width
    for spot in spots:
        possible &= np.hypot(*(starts - spot).T) > _LABEL_SPACING / 2
    for place in range(len(middles)):
        if possible[place] and labels.along(
            _("Contour labels"), starts[place], ends[place], text, _LABEL_SIZE, colour
        ):
            spots.append(starts[place])
            line = line.difference(
                shapely.LineString([starts[place], ends[place]]).buffer(1, cap_style="flat")
            )
            possible &= np.hypot(*(starts - starts[place]).T) > _LABEL_SPACING
    return line


def _figure(level: float, digits: int = 10) -> str:
    return np.format_float_positional(level, digits, fractional=False, trim="-")


def _thinned(surface: Surface) -> Surface:
    """No finer than paper can show."""
    grid, step = surface.grid, 1 + max(surface.grid.shape) // _MOST_CELLS_ACROSS
    mean, std = surface.gaussian_mean[::step, ::step], surface.gaussian_std[::step, ::step]
    shift = (step - 1) * grid.cell_size / 2
    coarse = replace(
        grid,
        west=grid.west - shift,
        north=grid.north + shift,
        cell_size=step * grid.cell_size,
        shape=mean.shape,
    )
    return replace(surface, grid=coarse, gaussian_mean=mean, gaussian_std=std)
