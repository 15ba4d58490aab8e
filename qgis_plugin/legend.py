"""A sheet's legend, with its entries wrapped and its lettering as large as the room allows."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from unicodedata import east_asian_width

from qgis import core
from qgis.PyQt.QtCore import QSizeF, Qt

from .bundle import _
from .styles import styled_language

_SIZES = (8, 7, 6, 5, 4)
"""Of the entries, in points."""
_MM_FOR_SYMBOL = 10
_RAMP_MM = (7, 30)
# A wide character, or a word with the spaces after it.
_PIECE = re.compile(r"[^\s\u2e80-\uffef]{1,20}\s*|.")


def fill_legend(
    legend: core.QgsLayoutItemLegend,
    layers: Sequence[core.QgsMapLayer],
    plain: Collection[str],
    room: Sequence[float],
) -> None:
    """``plain`` are the ids of layers that the map draws without their classes. ``room`` is in mm."""
    width, height = map(float, room)
    legend.setAutoUpdateModel(False)
    legend.setBoxSpace(0)
    styles, model = core.QgsLegendStyle.Style, legend.model()
    for points in _SIZES:
        letters = (width - _MM_FOR_SYMBOL) / (0.56 * points * 25.4 / 72)
        model.rootGroup().clear()
        for layer in layers:
            _add(model, layer, letters, layer.id() in plain)
        for style, letter in ((styles.Subgroup, points + 1), (styles.SymbolLabel, points)):
            if hasattr(legend.rstyle(style), "setTextFormat"):  # Since QGIS 3.30.
                legend.rstyle(style).setTextFormat(lettering(letter))
            else:
                legend.setStyleFont(style, lettering(letter).toQFont())
        legend.setSymbolHeight(0.4 * points)
        legend.rstyle(styles.Symbol).setMargin(core.QgsLegendStyle.Side.Top, 0.15 * points)
        context = core.QgsLayoutUtils.createRenderContextForLayout(legend.layout(), None)
        size = core.QgsLegendRenderer(model, legend.legendSettings()).minimumSize(context)
        if size.width() <= width and size.height() <= height:
            break
    legend.attemptResize(core.QgsLayoutSize(size.width(), size.height()))


def _add(model: core.QgsLegendModel, layer: core.QgsMapLayer, letters: float, is_plain: bool) -> None:
    node = model.rootGroup().addLayer(layer)
    name = layer.name()
    if is_plain:
        is_points = layer.geometryType() == core.QgsWkbTypes.GeometryType.PointGeometry
        spoken = styled_language(layer)
        name = _("Boreholes", spoken) if is_points else _("Working faces", spoken)
    node.setCustomProperty("legend/title-label", wrapped(name, letters))
    entries = [] if is_plain else model.layerLegendNodes(node)
    for number, entry in enumerate(entries):
        if isinstance(entry, core.QgsColorRampLegendNode):
            core.QgsMapLayerLegendUtils.setLegendNodeSymbolSize(node, number, QSizeF(*_RAMP_MM))
        if columns(label := entry.data(Qt.ItemDataRole.DisplayRole) or "") > letters:
            core.QgsMapLayerLegendUtils.setLegendNodeUserLabel(node, number, wrapped(label, letters))
    # QGIS heads a raster's classes with the name of its band.
    if (
        isinstance(layer, core.QgsRasterLayer)
        and entries
        and isinstance(entries[0], core.QgsSimpleLegendNode)
    ):
        core.QgsMapLayerLegendUtils.setLegendNodeOrder(node, list(range(1, len(entries))))
    model.refreshLayerLegend(node)


def lettering(points: float) -> core.QgsTextFormat:
    text = core.QgsTextFormat()
    text.setSize(points)
    return text


def columns(text: str) -> int:
    """The length in Latin letters, of which a Chinese character takes two."""
    return sum(2 if east_asian_width(sign) in "WF" else 1 for sign in text)


def wrapped(text: str, letters: float) -> str:
    lines = [""]
    for piece in _PIECE.findall(text):
        if lines[-1] and columns(lines[-1] + piece.rstrip()) > letters:
            lines.append("")
        lines[-1] += piece
    return "\n".join(line.strip() for line in lines)
