"""The markers, lines, fills and labels that vector layers are drawn with."""

from __future__ import annotations

from typing import Any

from qgis import core
from qgis.PyQt.QtGui import QColor

Look = dict[str, Any]
"""A ``Layer`` of the core's result, and the ``language`` of its labels."""

INK = "#222222"
UNKNOWN = "#c4c4c4"
_HOLLOW_SIZE = 1.3


def symbol_for(layer: core.QgsVectorLayer, look: Look, colour: str) -> core.QgsSymbol:
    shapes = core.QgsWkbTypes.GeometryType
    if layer.geometryType() == shapes.LineGeometry:
        return core.QgsLineSymbol.createSimple({"line_color": colour, "line_width": "0.5"})
    if layer.geometryType() == shapes.PolygonGeometry:
        return _fill(look, colour)
    marker = _disc(colour)
    if look["hollow_field"]:
        field = core.QgsExpression.quotedColumnRef(look["hollow_field"])
        size = core.QgsProperty.fromExpression(f"if({field} = 'measured', 0, {_HOLLOW_SIZE})")
        centre = _hollow(0)
        centre.setDataDefinedProperty(core.QgsSymbolLayer.Property.PropertySize, size)
        marker.appendSymbolLayer(centre)
    return marker


def outline_renderer(layer: core.QgsVectorLayer) -> core.QgsFeatureRenderer:
    """Shapes in plain ink, with no classes and no fill."""
    look = {"hatched": False, "outline": True, "hollow_field": None}
    is_points = layer.geometryType() == core.QgsWkbTypes.GeometryType.PointGeometry
    return core.QgsSingleSymbolRenderer(symbol_for(layer, look, "white" if is_points else INK))


def hollow_key() -> core.QgsSymbol:
    """What stands for the hollow points in a legend."""
    key = _disc(UNKNOWN)
    key.appendSymbolLayer(_hollow(_HOLLOW_SIZE))
    return key


def _fill(look: Look, colour: str) -> core.QgsSymbol:
    fill = core.QgsFillSymbol.createSimple
    if look["hatched"]:
        # White lines under the dark ones keep the hatching visible on the darkest class.
        hatched = core.QgsFillSymbol()
        hatched.changeSymbolLayer(0, _hatching("#90ffffff", 0.45))
        hatched.appendSymbolLayer(_hatching("#606060", 0.15))
        return hatched
    if not look["outline"]:
        return fill({"color": colour, "outline_color": "#555555", "outline_width": "0.1"})
    if colour == INK:
        return fill({"style": "no", "outline_color": INK, "outline_width": "0.4"})
    # A white casing, edged in ink, keeps the outline visible on a zone of its own colour.
    cased = fill({"style": "no", "outline_color": INK, "outline_width": "1.3"})
    cased.appendSymbolLayer(core.QgsSimpleLineSymbolLayer(QColor("white"), 1))
    cased.appendSymbolLayer(core.QgsSimpleLineSymbolLayer(QColor(colour), 0.6))
    return cased


def _hatching(colour: str, width: float) -> core.QgsSymbolLayer:
    lines = core.QgsLinePatternFillSymbolLayer()
    lines.setLineAngle(45)
    lines.setDistance(2)
    lines.setColor(QColor(colour))
    lines.setLineWidth(width)
    return lines


def _disc(colour: str) -> core.QgsSymbol:
    return core.QgsMarkerSymbol.createSimple(
        {"color": colour, "size": "2.6", "outline_color": INK, "outline_width": "0.25"}
    )


def _hollow(size: float) -> core.QgsSymbolLayer:
    return core.QgsSimpleMarkerSymbolLayer.create(
        {"color": "white", "outline_style": "no", "size": str(size)}
    )


def add_labels(layer: core.QgsVectorLayer, field: str) -> None:
    halo = core.QgsTextBufferSettings()
    halo.setEnabled(True)
    halo.setSize(0.6)
    text = core.QgsTextFormat()
    text.setSize(7)
    text.setBuffer(halo)
    settings = core.QgsPalLayerSettings()
    settings.fieldName = field
    settings.dist = 1.3
    settings.setFormat(text)
    layer.setLabeling(core.QgsVectorLayerSimpleLabeling(settings))
    layer.setLabelsEnabled(True)
