"""Lays out a map sheet from ordinary layout items, so that every part can be edited in QGIS."""

from __future__ import annotations

import math
import textwrap
from base64 import b64encode
from collections.abc import Sequence
from unicodedata import east_asian_width

from qgis import core
from qgis.PyQt.QtCore import QRectF, Qt
from qgis.PyQt.QtGui import QColor

from .bundle import ROOT, _
from .styles import styled_language

PAPERS = {"A4": (297, 210), "A3": (420, 297)}
"""Width and height in mm, like every length on the sheet."""

_MARGIN = 10
_TITLE_HEIGHT = 11
_NOTE_POINTS = 7
_GRID_NUMBERS = 6
_SIDE_WIDTH = 66
_LEGEND_LETTERS = 36
_ROUND_SCALES = (1, 1.25, 1.5, 2, 2.5, 3, 3.5, 4, 5, 6, 7, 8, 10)


def lay_out(layout: core.QgsPrintLayout, paper: str, title: str, layers: Sequence[core.QgsMapLayer]) -> None:
    """``layers`` run from the top down. The last is the zoning, which sets the extent and the notes."""
    width, height = PAPERS[paper]
    layout.initializeDefaults()
    layout.pageCollection().page(0).setPageSize(core.QgsLayoutSize(width, height))
    top, left, right = _MARGIN + _TITLE_HEIGHT, _MARGIN + _GRID_NUMBERS, width - _MARGIN
    _text(layout, "title", title, 16, QRectF(left, _MARGIN, right - left, _TITLE_HEIGHT - 2))
    notes = _notes(layers[-1])
    depth = _depth(notes, right - left)
    bottom = height - _MARGIN - depth
    _text(layout, "notes", "\n".join(notes), _NOTE_POINTS, QRectF(left, bottom, right - left, depth))
    side = right - _SIDE_WIDTH
    frame = QRectF(left, top, side - left - _GRID_NUMBERS, bottom - top - _GRID_NUMBERS)
    view = _map(layout, frame, layers)
    _grid(view)
    _north_arrow(layout, view, QRectF(side + 2, frame.bottom() - 26, 7, 15))
    _scale_bar(layout, view, side, frame.bottom() - 8)
    _legend(layout, view, layers, QRectF(side, top, _SIDE_WIDTH, frame.height() - 28))


def _notes(zoning: core.QgsMapLayer) -> list[str]:
    spoken = styled_language(zoning)
    system = zoning.crs().description() or zoning.crs().authid() or _("local grid", spoken)
    return [
        *zoning.metadata().abstract().splitlines(),
        _("Coordinates: {system}.", spoken).format(system=system),
    ]


def _depth(notes: Sequence[str], width: float) -> float:
    """Generous, because a label cuts off what does not fit."""
    em = _NOTE_POINTS * 25.4 / 72
    lengths = [sum(em if _is_wide(sign) else 0.6 * em for sign in note) for note in notes]
    return 1.45 * em * sum(math.ceil(length / width) for length in lengths)


def _is_wide(sign: str) -> bool:
    return east_asian_width(sign) in "WF"


def _place(layout: core.QgsPrintLayout, item: core.QgsLayoutItem, name: str, box: QRectF) -> None:
    item.setId(name)
    layout.addLayoutItem(item)
    item.attemptSetSceneRect(box)


def _lettering(points: float) -> core.QgsTextFormat:
    lettering = core.QgsTextFormat()
    lettering.setSize(points)
    return lettering


def _text(layout: core.QgsPrintLayout, name: str, text: str, points: float, box: QRectF) -> None:
    label = core.QgsLayoutItemLabel(layout)
    label.setHAlign(Qt.AlignmentFlag.AlignLeft)
    # A label would evaluate [% ... %] as an expression.
    label.setText(text.replace("[%", "[\u200b%"))
    if hasattr(label, "setTextFormat"):  # Since QGIS 3.24.
        label.setTextFormat(_lettering(points))
    else:
        label.setFont(_lettering(points).toQFont())
    _place(layout, label, name, box)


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
    grid.setAnnotationTextFormat(_lettering(7))
    grid.setAnnotationDirection(grid.AnnotationDirection.Vertical, grid.BorderSide.Left)
    for side in (grid.BorderSide.Top, grid.BorderSide.Right):
        grid.setAnnotationDisplay(grid.DisplayMode.HideAll, side)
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
    bar.setTextFormat(_lettering(8))
    _place(layout, bar, "scale bar", QRectF(left, top, 50, 8))


def _legend(
    layout: core.QgsPrintLayout,
    view: core.QgsLayoutItemMap,
    layers: Sequence[core.QgsMapLayer],
    room: QRectF,
) -> None:
    legend = core.QgsLayoutItemLegend(layout)
    legend.setLinkedMap(view)
    legend.setAutoUpdateModel(False)
    legend.setBoxSpace(0)
    legend.setSymbolHeight(3.2)
    tree = legend.model().rootGroup()
    tree.clear()
    for layer in (layers[-1], *layers[:-1]):
        node = tree.addLayer(layer)
        letters = _LEGEND_LETTERS // 2 if any(map(_is_wide, layer.name())) else _LEGEND_LETTERS
        node.setCustomProperty("legend/title-label", textwrap.fill(layer.name(), letters))
        entries = legend.model().layerLegendNodes(node)
        # QGIS heads a raster's classes with the name of its band.
        if isinstance(layer, core.QgsRasterLayer) and isinstance(entries[0], core.QgsSimpleLegendNode):
            core.QgsMapLayerLegendUtils.setLegendNodeOrder(node, list(range(1, len(entries))))
        legend.model().refreshLayerLegend(node)
    styles = core.QgsLegendStyle.Style
    for style, points in ((styles.Subgroup, 9), (styles.SymbolLabel, 8)):
        if hasattr(legend.rstyle(style), "setTextFormat"):  # Since QGIS 3.30.
            legend.rstyle(style).setTextFormat(_lettering(points))
        else:
            legend.setStyleFont(style, _lettering(points).toQFont())
    legend.rstyle(styles.Symbol).setMargin(core.QgsLegendStyle.Side.Top, 1.2)
    _place(layout, legend, "legend", room)


def _round_up(length: float, steps: Sequence[float] = (1, 2, 5, 10)) -> float:
    decade = 10 ** math.floor(math.log10(length))
    return next(step * decade for step in steps if step * decade >= length)
