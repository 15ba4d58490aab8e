"""Draws a layer as the core describes it. ``look`` is a ``Layer`` of the core's result, as a dict."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

from qgis import core
from qgis.PyQt.QtGui import QColor

from .bundle import _

Look = dict[str, Any]

# Light to dark, so that the order survives colour blindness and a grey print.
_RAMP = ("#fde725", "#5ec962", "#21918c", "#3b528b", "#440154")
_INK = "#222222"
_HOLLOW_SIZE = 1.3
_CELLS_SAMPLED = 250_000


def is_raster(look: Look) -> bool:
    return Path(look["path"]).suffix.lower() in (".tif", ".tiff")


def source_of(look: Look) -> str:
    return f"{look['path']}|layername={look['name']}" if look["name"] else look["path"]


def apply_style(layer: core.QgsMapLayer, look: Look) -> None:
    if isinstance(layer, core.QgsRasterLayer):
        layer.setRenderer(_palette(layer, look) if look["classes"] else _colour_scale(layer))
    elif layer.isSpatial():
        layer.setRenderer(_vector_renderer(layer, look))
        if look["label_field"]:
            _label(layer, look["label_field"])
    metadata = layer.metadata()
    metadata.setTitle(look["title"])
    # A print layout takes its notes from here.
    metadata.setAbstract("\n".join(look["notes"]))
    layer.setMetadata(metadata)


def is_styled(layer: core.QgsMapLayer) -> bool:
    return bool(layer.metadata().title() and layer.metadata().abstract())


def save_styles(looks: Iterable[Look]) -> None:
    """Keep each style with its file, for when that is opened another day."""
    for look in looks:
        if is_raster(look):
            layer = core.QgsRasterLayer(look["path"], "", "gdal", core.QgsRasterLayer.LayerOptions(False))
            apply_style(layer, look)
            layer.saveNamedStyle(str(Path(look["path"]).with_suffix(".qml")))
        elif Path(look["path"]).suffix.lower() == ".gpkg":
            layer = core.QgsVectorLayer(source_of(look), "", "ogr", core.QgsVectorLayer.LayerOptions(False))
            if layer.isSpatial():
                apply_style(layer, look)
                # One file can hold several layers, so a .qml beside it would not do.
                save = getattr(layer, "saveStyleToDatabaseV2", layer.saveStyleToDatabase)  # Since QGIS 3.44.
                # A name that is taken would replace a user's style, and QGIS 3.22 would open a question box.
                save(f"GeoHazard {datetime.now():%y%m%d-%H%M%S.%f}", look["title"], True, "")


def _palette(layer: core.QgsRasterLayer, look: Look) -> core.QgsRasterRenderer:
    renderer = core.QgsPalettedRasterRenderer
    classes = [renderer.Class(value, QColor(colour), label) for value, label, colour in look["classes"]]
    return renderer(layer.dataProvider(), 1, classes)


def _colour_scale(layer: core.QgsRasterLayer) -> core.QgsRasterRenderer:
    found = layer.dataProvider().bandStatistics(1, sampleSize=_CELLS_SAMPLED)
    low, high = sorted((found.minimumValue, found.maximumValue))
    scale = core.QgsColorRampShader(low, high, _ramp())
    values = [low + (high - low) * step / (len(_RAMP) - 1) for step in range(len(_RAMP))]
    scale.setColorRampItemList(
        [scale.ColorRampItem(value, QColor(colour), f"{value:.3g}") for value, colour in zip(values, _RAMP)]
    )
    digits = core.QgsBasicNumericFormat()
    digits.setRoundingType(digits.RoundingType.SignificantFigures)
    digits.setNumberDecimalPlaces(4)
    legend = core.QgsColorRampLegendNodeSettings()
    legend.setNumericFormat(digits)
    scale.setLegendSettings(legend)
    shader = core.QgsRasterShader(low, high)
    shader.setRasterShaderFunction(scale)
    renderer = core.QgsSingleBandPseudoColorRenderer(layer.dataProvider(), 1, shader)
    renderer.setClassificationMin(low)
    renderer.setClassificationMax(high)
    return renderer


def _ramp() -> core.QgsGradientColorRamp:
    stops = [
        core.QgsGradientStop(step / (len(_RAMP) - 1), QColor(_RAMP[step]))
        for step in range(1, len(_RAMP) - 1)
    ]
    return core.QgsGradientColorRamp(QColor(_RAMP[0]), QColor(_RAMP[-1]), False, stops)


def _vector_renderer(layer: core.QgsVectorLayer, look: Look) -> core.QgsFeatureRenderer:
    index = layer.fields().indexOf(look["field"] or "")
    if index < 0:
        return core.QgsSingleSymbolRenderer(_symbol(layer, look, _INK))
    classes = look["classes"]
    if not classes and layer.fields()[index].isNumeric():
        renderer = core.QgsGraduatedSymbolRenderer(look["field"])
        renderer.setSourceSymbol(_symbol(layer, look, _INK))
        renderer.setSourceColorRamp(_ramp())
        renderer.setClassificationMethod(core.QgsClassificationPrettyBreaks())
        renderer.updateClasses(layer, len(_RAMP))
        return renderer
    if not classes:
        names = sorted(str(value) for value in layer.uniqueValues(index) if value)
        classes = [
            (name, name, _ramp().color(at / max(len(names) - 1, 1)).name()) for at, name in enumerate(names)
        ]
    categories = [
        core.QgsRendererCategory(value, _symbol(layer, look, colour), label)
        for value, label, colour in classes
    ]
    if look["hollow_field"]:
        key = _disc("#999999")
        key.appendSymbolLayer(_hollow(_HOLLOW_SIZE))
        # No feature has this value: the category is there for the legend.
        categories.append(core.QgsRendererCategory(-1, key, _("hollow: not measured")))
    return core.QgsCategorizedSymbolRenderer(look["field"], categories)


def _symbol(layer: core.QgsVectorLayer, look: Look, colour: str) -> core.QgsSymbol:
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


def _fill(look: Look, colour: str) -> core.QgsSymbol:
    fill = core.QgsFillSymbol.createSimple
    if look["hatched"]:
        # White lines under the dark ones keep the hatching visible on the darkest class.
        return core.QgsFillSymbol([_hatching("#90ffffff", 0.45), _hatching("#606060", 0.15)])
    if not look["outline"]:
        return fill({"color": colour, "outline_color": "#555555", "outline_width": "0.1"})
    if colour == _INK:
        return fill({"style": "no", "outline_color": _INK, "outline_width": "0.4"})
    # A dark casing keeps the outline visible on a zone of its own colour.
    cased = fill({"style": "no", "outline_color": _INK, "outline_width": "1"})
    cased.appendSymbolLayer(core.QgsSimpleLineSymbolLayer(QColor(colour), 0.6))
    return cased


def _hatching(colour: str, width: float) -> core.QgsSymbolLayer:
    lines = core.QgsLinePatternFillSymbolLayer()
    lines.setLineAngle(45)
    lines.setDistance(2)
    lines.setSubSymbol(core.QgsLineSymbol([core.QgsSimpleLineSymbolLayer(QColor(colour), width)]))
    return lines


def _disc(colour: str) -> core.QgsSymbol:
    return core.QgsMarkerSymbol.createSimple(
        {"color": colour, "size": "2.6", "outline_color": _INK, "outline_width": "0.25"}
    )


def _hollow(size: float) -> core.QgsSymbolLayer:
    return core.QgsSimpleMarkerSymbolLayer.create(
        {"color": "white", "outline_style": "no", "size": str(size)}
    )


def _label(layer: core.QgsVectorLayer, field: str) -> None:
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
