"""The sheet around a drawing: title, warnings, legend, notes and title block; and the choice of its scale."""

import datetime
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely

from geohazard.errors import InputError
from geohazard.report.drawing.layout import PAPERS, TEXT_WIDTH, Layout
from geohazard.report.drawing.lettering import shortened, width_of, wrapped
from geohazard.report.drawing.model import Box, Drawing, Fill, Pen, Symbol
from geohazard.terms.notices import Caption
from geohazard.terms.text import _

_EDGE, _PADDING, _PANEL = 7.0, 3.0, 72.0
_TICK_LABELS = 5.5
_ROW = 6.5
_LEADING = 1.35
_ALERT = "#a00000"
_SCALES = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)


class KeyEntry(NamedTuple):
    look: Fill | Pen | Symbol | None
    """None makes a heading."""
    label: str
    amount: str = ""


class Ramp(NamedTuple):
    """Bands of colour, and a label for each border between two."""

    colours: Sequence[str]
    labels: Sequence[str]


def round_scale(least: float) -> float:
    """The next round denominator."""
    power = 10 ** math.floor(math.log10(max(least, 1)))
    return next(step * power for step in _SCALES if step * power >= least * (1 - 1e-9))


def round_step(least: float) -> float:
    """The next of 1, 2, 5, 10, 20 and so on."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= least * (1 - 1e-9))


def scale_text(scale: float) -> str:
    return f"1:{scale:.10g}"


def fitted_sheet(
    caption: Caption, layout: Layout, least_scale: Callable[[np.ndarray], float], spare: Sequence[float]
) -> tuple["Sheet", float]:
    """A sheet, and a scale at which the drawing fits.

    ``least_scale`` takes the frame's true width and height less the ``spare`` millimetres, and the zoom.
    """
    needed = {}
    for paper in PAPERS:
        sheet = Sheet(caption, layout, paper)
        room = (np.ptp(np.reshape(sheet.frame, (2, 2)), axis=0) - spare).clip(1)
        needed[paper] = float(least_scale(np.r_[room, 1] * sheet.drawing.zoom))
        if paper == (layout.paper or paper) and needed[paper] <= (layout.scale or math.inf):
            return sheet, layout.scale or round_scale(needed[paper])
    paper = layout.paper or "A0"
    message = _("At {scale} the drawing does not fit on {paper}. Give a 'scale' of {least:.10g} or more.")
    message = message.format(
        scale=scale_text(layout.scale or 1), paper=paper, least=round_scale(needed[paper])
    )
    if larger := [name for name, least in needed.items() if least <= (layout.scale or 1)]:
        message += " " + _("Or give the 'paper' {paper}.").format(paper=larger[0])
    raise InputError(message)


class Sheet:
    """Writes the heading at once. Draw within ``frame``, add to ``key`` and ``notes``, then ``finish``."""

    def __init__(self, caption: Caption, layout: Layout, paper: str) -> None:
        self.key: list[KeyEntry] = []
        self.ramp: Ramp | None = None
        self.notes = list(caption.notes)
        self._caption, self._layout, self._paper = caption, layout, paper
        width, height, zoom = (TEXT_WIDTH, 0, 1) if layout.figure_height else PAPERS[paper]
        self.drawing = Drawing((0, 0, width / zoom, height / zoom), zoom)
        margin = 0.3 if layout.figure_height else _EDGE + _PADDING
        self._left, self._right, self._top = margin, width / zoom - margin, height / zoom - margin
        self._heading()
        left, top = self._left + _TICK_LABELS, self._top - 1.5
        self.frame: Box = (
            (left, top - layout.figure_height, self._right, top)
            if layout.figure_height
            else (left, margin + _TICK_LABELS - 1, self._right - _PANEL - _PADDING, top)
        )

    def shrink_to(self, height: float) -> None:
        """A figure gives up the height that it does not need. A sheet keeps its size."""
        left, bottom, right, top = self.frame
        if self._layout.figure_height:
            self.frame = (left, max(bottom, top - height), right, top)

    def finish(self, scale: str) -> Drawing:
        if self._layout.figure_height:
            self._legend_below(scale)
        else:
            bottom = self._title_block(scale)
            items, texts = len(self.drawing.items), len(self.drawing.texts)
            for size in (2.8, 2.6, 2.4, 2.2, 2.0, 1.8, 1.6, 1.4, 1.1):
                del self.drawing.items[items:], self.drawing.texts[texts:]
                self._legend_beside(size)
                if self._top > bottom + 1:
                    break
            border = np.add(self.drawing.bounds, (_EDGE, _EDGE, -_EDGE, -_EDGE))
            self.drawing.lines(_("Sheet frame"), shapely.box(*border), Pen(width=0.5))
        return self.drawing

    def _heading(self) -> None:
        caption, left, across = self._caption, self._left, self._right - self._left
        if not self._layout.figure_height:
            title = shortened(caption.title, 5.2, across)
            self.drawing.text(_("Sheet frame"), left, self._top - 5, title, 5.2)
            if (room := across - width_of(title, 5.2) - 8) > 20:
                subtitle = shortened(caption.subtitle, 3.5, room)
                self.drawing.text(_("Sheet frame"), self._right, self._top - 5, subtitle, 3.5, align=1)
            self._top -= 8
        if caption.all_alerts:
            top, size = self._top, 2.5 if self._layout.figure_height else 3
            self._top -= 0.9
            for alert in caption.all_alerts:
                self._paragraph(left + 2, across - 4, alert, size, colour=_ALERT)
            self._top -= 0.5
            box = shapely.box(left, self._top, self._right, top)
            self.drawing.areas(_("Sheet frame"), box, Fill("#fff1f0"))
            self.drawing.lines(_("Sheet frame"), box, Pen(_ALERT))

    def _legend_beside(self, size: float) -> None:
        left, self._top = self._right - _PANEL, self.frame[3]
        self._draw_ramp(left, _PANEL)
        for entry in self.key:
            self._entry(entry, left, _PANEL, size)
        self._top -= size / 2
        for note in self.notes:
            self._paragraph(left, _PANEL, note, 0.88 * size, colour="#222222")
            self._top -= size / 3

    def _legend_below(self, scale: str) -> None:
        left, self._top = self.frame[0], self.frame[1] - _TICK_LABELS - 0.5
        across = self._right - left
        self._draw_ramp(left, across)
        entries = [entry._replace(amount="") for entry in self.key if entry.look]
        top, rows, bottom = self._top, max(math.ceil(len(entries) / 3), 1), self._top
        for number, entry in enumerate(entries):
            self._top = self._top if number % rows else top
            self._entry(entry, left + number // rows * across / 3, across / 3 - 2, 2.4)
            bottom = min(bottom, self._top)
        self._top = bottom
        notes = [_("Scale {scale}.").format(scale=scale), *self.notes]
        self._paragraph(left, across, " ".join(notes), 2.2, colour="#333333")
        self.drawing.bounds = (0, self._top - 1, TEXT_WIDTH, 0)

    def _entry(self, entry: KeyEntry, left: float, width: float, size: float) -> None:
        layer, drawing, middle = _("Legend"), self.drawing, self._top - 0.68 * size
        wide, half = 2.8 * size, 0.62 * size
        match entry.look:
            case Fill():
                swatch = shapely.box(left, middle - half, left + wide, middle + half)
                drawing.areas(layer, swatch, entry.look)
                drawing.lines(layer, swatch, Pen("#444444", 0.15))
            case Pen():
                drawing.lines(layer, shapely.LineString([(left, middle), (left + wide, middle)]), entry.look)
            case Symbol():
                drawing.marks(layer, [(left + wide / 2, middle)], entry.look)
        drawing.text(layer, left + width, self._top - size, entry.amount, size, align=1)
        indent = wide + 2 if entry.look else 0
        room = width - indent - width_of(entry.amount, size) - 2 * bool(entry.amount)
        self._paragraph(left + indent, room, entry.label[:120], size, layer=layer)
        self._top -= 0.3 * size

    def _draw_ramp(self, left: float, width: float) -> None:
        if self.ramp is None:
            return
        layer, (colours, labels) = _("Legend"), self.ramp
        edges, bottom = np.linspace(left, left + width, len(colours) + 1), self._top - 4
        for colour, start, end in zip(colours, edges, edges[1:], strict=False):
            self.drawing.areas(layer, shapely.box(start, bottom, end, self._top), Fill(colour))
        self.drawing.lines(layer, shapely.box(left, bottom, left + width, self._top), Pen(width=0.15))
        every = math.ceil(
            (max((width_of(label, 2.3) for label in labels), default=0) + 1.5) / (edges[1] - left)
        )
        for x, label in zip(edges[1::every], labels[::every], strict=False):
            half = width_of(label, 2.3) / 2
            if left - 1 <= x - half and x + half <= left + width + 1:
                self.drawing.lines(
                    layer, shapely.LineString([(x, bottom - 0.8), (x, self._top)]), Pen(width=0.15)
                )
                self.drawing.text(layer, x, bottom - 3.2, label, 2.3, align=0.5)
        self._top = bottom - 5.5

    def _title_block(self, scale: str) -> float:
        """In the lower right corner. Returns its top."""
        layout, layer = self._layout, _("Title block")
        rows: list[list[tuple[str, float]]] = [
            [(_("Mine"), 15), (layout.mine or self._caption.subtitle, 60)],
            [(_("Title"), 15), (self._caption.title, 60)],
            [(_("Drawn"), 15), ("", 19), (_("Seam"), 12), (layout.seam, 29)],
            [(_("Checked"), 15), ("", 19), (_("Scale"), 12), (f"{scale} ({self._paper})", 29)],
            [(_("Approved"), 15), ("", 19), (_("Date"), 12), (layout.date or str(datetime.date.today()), 29)],
        ]
        boxes, right = [], self._right + _PADDING
        for number, row in enumerate(reversed(rows)):
            bottom, left = _EDGE + number * _ROW, right - sum(width for _text, width in row)
            for text, width in row:
                boxes.append(shapely.box(left, bottom, left + width, bottom + _ROW))
                size = float(np.clip((width - 2.1) / (width_of(text[:200], 1) or 1), 1.9, 2.7))
                shown = shortened(text, size, width - 2)
                self.drawing.text(
                    layer, left + width / 2, bottom + _ROW / 2 - 0.36 * size, shown, size, align=0.5
                )
                left += width
        self.drawing.lines(layer, boxes, Pen(width=0.25))
        return _EDGE + len(rows) * _ROW

    def _paragraph(
        self, left: float, width: float, text: str, size: float, layer: str = "", **style: Any
    ) -> None:
        for line in wrapped(text, size, width):
            self.drawing.text(layer or _("Sheet frame"), left, self._top - size, line, size, **style)
            self._top -= _LEADING * size
