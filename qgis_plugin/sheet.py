"""Lays out a map sheet from ordinary layout items, so that every part can be edited in QGIS."""

from __future__ import annotations

import math
from base64 import b64encode
from collections.abc import Sequence

from qgis import core
from qgis.PyQt.QtCore import QRectF, Qt
from qgis.PyQt.QtGui import QColor

from .bundle import ROOT, _
from .legend import columns, fill_legend, lettering
from .styles import described_by, is_hatching, run_of, styled_language, written_as
from .symbols import outline_renderer

PAPERS = {"A4": (297, 210), "A3": (420, 297)}
"""Width and height in mm, like every length on the sheet."""

_MARGIN = 10
_TITLE_HEIGHT = 11
_NOTE_SIZES = (7, 6.5, 6, 5.5, 5, 4.5, 4)
_GRID_NUMBERS = 6
_SIDE_WIDTH = 66
_ZONING, _STATE, _ROOM = "geohazard/zoning", "geohazard/state", "geohazard/legend_room"
_ROUND_SCALES = (1, 1.25, 1.5, 2, 2.5, 3, 3.5, 4, 5, 6, 7, 8, 10)


def lay_out(layout: core.QgsPrintLayout, paper: str, title: str, layers: Sequence[core.QgsMapLayer]) -> None:
    """``layers`` run from the top down. The last is the zoning, which sets the extent and the notes.

    :func:`refresh_sheets` fills the legend, once the layout is in the project.
    """
    width, height = PAPERS[paper]
    layout.initializeDefaults()
    layout.pageCollection().page(0).setPageSize(core.QgsLayoutSize(width, height))
    top, left, right = _MARGIN + _TITLE_HEIGHT, _MARGIN + _GRID_NUMBERS, width - _MARGIN
    _text(layout, "title", _inert(title), 16, QRectF(left, _MARGIN, right - left, _TITLE_HEIGHT - 2))
    zoning = layers[-1]
    depth = _depth(_notes(zoning, zoning.metadata().abstract()), right - left, _NOTE_SIZES[0])
    bottom = height - _MARGIN - depth
    # By an expression, so that the notes are those of the layer as it is when the sheet is drawn.
    following = f"[% layer_property({core.QgsExpression.quotedString(zoning.id())}, 'abstract') %]"
    notes = "\n".join(_notes(zoning, following))
    _text(layout, "notes", notes, _NOTE_SIZES[0], QRectF(left, bottom, right - left, depth))
    side = right - _SIDE_WIDTH
    frame = QRectF(left, top, side - left - _GRID_NUMBERS, bottom - top - _GRID_NUMBERS)
    view = _map(layout, frame, layers)
    _grid(view)
    _north_arrow(layout, view, QRectF(side + 2, frame.bottom() - 26, 7, 15))
    _scale_bar(layout, view, side, frame.bottom() - 8)
    legend = core.QgsLayoutItemLegend(layout)
    legend.setLinkedMap(view)
    _place(layout, legend, "legend", QRectF(side, top, _SIDE_WIDTH, frame.height() - 28))
    layout.setCustomProperty(_ZONING, zoning.id())
    layout.setCustomProperty(_ROOM, [_SIDE_WIDTH, frame.height() - 28])


def refresh_sheets(project: core.QgsProject) -> None:
    """Bring the hatching, legend and notes of every sheet into line with its zoning, if that changed."""
    for layout in project.layoutManager().printLayouts():
        zoning = project.mapLayer(layout.customProperty(_ZONING, ""))
        view, legend, notes = (layout.itemById(name) for name in ("map", "legend", "notes"))
        if zoning is None or view is None or zoning not in view.layers():
            continue
        name = written_as(zoning)
        kin = [layer for layer in project.mapLayers().values() if run_of(layer) == run_of(zoning)]
        hatching = [layer for layer in kin if described_by(layer) == name and is_hatching(layer)]
        layers = [layer for layer in view.layers() if layer not in hatching]
        at = layers.index(zoning)
        layers[at:at] = hatching
        classes = [label for label, _colour in zoning.renderer().legendSymbologyItems()]
        state = str([zoning.metadata().abstract(), classes, *(layer.id() for layer in layers)])
        if state == layout.customProperty(_STATE):
            continue
        layout.setCustomProperty(_STATE, state)
        view.setLayers(layers)
        plain = {layer.id(): _plain_style(layer) for layer in layers if described_by(layer) not in ("", name)}
        view.setKeepLayerStyles(bool(plain))
        view.setLayerStyleOverrides(plain)
        if legend is not None:
            fill_legend(
                legend,
                [zoning, *(each for each in layers if each != zoning)],
                plain,
                layout.customProperty(_ROOM),
            )
        if notes is not None:
            lines = _notes(zoning, zoning.metadata().abstract())
            fitting = (
                size
                for size in _NOTE_SIZES
                if _depth(lines, notes.rect().width(), size) <= notes.rect().height()
            )
            _set_lettering(notes, next(fitting, _NOTE_SIZES[-1]))


def _plain_style(layer: core.QgsVectorLayer) -> str:
    """Holes and faces without the classes and verdicts of another zoning."""
    copy, style = layer.clone(), core.QgsMapLayerStyle()
    copy.setRenderer(outline_renderer(copy))
    style.readFromLayer(copy)
    return style.xmlData()


def _notes(zoning: core.QgsMapLayer, abstract: str) -> list[str]:
    spoken = styled_language(zoning)
    system = zoning.crs().description() or zoning.crs().authid() or _("local grid", spoken)
    return [*abstract.splitlines(), _inert(_("Coordinates: {system}.", spoken).format(system=system))]


def _inert(text: str) -> str:
    """A label would evaluate [% ... %] as an expression."""
    return text.replace("[%", "[\u200b%")


def _depth(notes: Sequence[str], width: float, points: float) -> float:
    """Generous, because a label cuts off what does not fit."""
    em = points * 25.4 / 72
    return 1.45 * em * sum(math.ceil(0.55 * em * columns(note) / width) for note in notes)


def _place(layout: core.QgsPrintLayout, item: core.QgsLayoutItem, name: str, box: QRectF) -> None:
    item.setId(name)
    layout.addLayoutItem(item)
    item.attemptSetSceneRect(box)


def _text(layout: core.QgsPrintLayout, name: str, text: str, points: float, box: QRectF) -> None:
    label = core.QgsLayoutItemLabel(layout)
    label.setHAlign(Qt.AlignmentFlag.AlignLeft)
    label.setText(text)
    _set_lettering(label, points)
    _place(layout, label, name, box)


def _set_lettering(label: core.QgsLayoutItemLabel, points: float) -> None:
    if hasattr(label, "setTextFormat"):  # Since QGIS 3.24.
        label.setTextFormat(lettering(points))
    else:
        label.setFont(lettering(points).toQFont())


def _map(
    layout: core.QgsPrintLayout, frame: QRectF, layers: Sequence[core.QgsMapLayer]
) -> core.QgsLayoutItemMap:
    view = core.QgsLayoutItemMap(layout)
    _place(layout, view, "map", frame)
    view.setFrameEnabled(True)
    view.setCrs(layers[-1].crs())
    view.setLayers(list(layers))
    view.setKeepLayerSet(True)
    ground = layers[-1].extent()
    fitting = 1.04 * 1000 * max(ground.width() / frame.width(), ground.height() / frame.height())
    metres_per_mm = _round_up(fitting, _ROUND_SCALES) / 1000
    size = frame.width() * metres_per_mm, frame.height() * metres_per_mm
    view.zoomToExtent(core.QgsRectangle.fromCenterAndSize(ground.center(), *size))
    layout.setReferenceMap(view)
    return view


def _grid(view: core.QgsLayoutItemMap) -> None:
    grid = view.grid()
    grid.setEnabled(True)
    step = _round_up(view.extent().width() / 8)
    grid.setIntervalX(step)
    grid.setIntervalY(step)
    grid.setGridLineColor(QColor(0, 0, 0, 70))
    grid.setGridLineWidth(0.1)
    grid.setAnnotationEnabled(True)
    grid.setAnnotationPrecision(0)
    grid.setAnnotationTextFormat(lettering(7))
    if hasattr(core.Qgis, "MapGridBorderSide"):  # Since QGIS 4.
        sides, directions = core.Qgis.MapGridBorderSide, core.Qgis.MapGridAnnotationDirection
        hidden = core.Qgis.MapGridComponentVisibility.HideAll
    else:
        sides, directions, hidden = grid.BorderSide, grid.AnnotationDirection, grid.DisplayMode.HideAll
    grid.setAnnotationDirection(directions.Vertical, sides.Left)
    for side in (sides.Top, sides.Right):
        grid.setAnnotationDisplay(hidden, side)
    view.updateBoundingRect()


def _north_arrow(layout: core.QgsPrintLayout, view: core.QgsLayoutItemMap, box: QRectF) -> None:
    arrow = core.QgsLayoutItemPicture(layout)
    _place(layout, arrow, "north arrow", box)
    # Embedded, so that the project opens where the plugin is not installed.
    drawing = b64encode((ROOT / "north_arrow.svg").read_bytes()).decode()
    arrow.setPicturePath(f"base64:{drawing}", arrow.Format.FormatSVG)
    arrow.setLinkedMap(view)


def _scale_bar(layout: core.QgsPrintLayout, view: core.QgsLayoutItemMap, left: float, top: float) -> None:
    bar = core.QgsLayoutItemScaleBar(layout)
    bar.setLinkedMap(view)
    # Map units are metres in every zoning, also in a local grid, of which QGIS knows nothing.
    bar.setUnits(core.QgsUnitTypes.DistanceUnit.DistanceUnknownUnit)
    bar.setUnitLabel("m")
    bar.setNumberOfSegmentsLeft(0)
    bar.setNumberOfSegments(2)
    bar.setUnitsPerSegment(_round_up(11 * view.extent().width() / view.rect().width()))
    bar.setHeight(1.8)
    bar.setLabelBarSpace(1.2)
    bar.setTextFormat(lettering(8))
    _place(layout, bar, "scale bar", QRectF(left, top, 50, 8))


def _round_up(length: float, steps: Sequence[float] = (1, 2, 5, 10)) -> float:
    decade = 10 ** math.floor(math.log10(length))
    return next(step * decade for step in steps if step * decade >= length)
