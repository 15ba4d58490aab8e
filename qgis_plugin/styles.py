"""Draws a layer as the core describes it."""

from __future__ import annotations

import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from qgis import core
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtXml import QDomDocument

from .bundle import _
from .geopackage import layer_names, source_in, store_style
from .symbols import INK, UNKNOWN, Look, add_labels, hollow_key, symbol_for

# Light to dark, so that the order survives colour blindness and a grey print.
_RAMP = ("#fde725", "#5ec962", "#21918c", "#3b528b", "#440154")
_STOPS = 9
_MARK = "geohazard/styled"
RUN = "geohazard/run"
_DESCRIBES = "geohazard/describes"
_PATH = "geohazard/path"
_CONTENT = "geohazard/content"
RANK = "geohazard/rank"
_CELLS_SAMPLED = 250_000


def looks_of(result: dict[str, Any], run: Path, spoken: str) -> list[Look]:
    """``run`` is the main output, by which a rerun is known."""
    paths = [str(Path(layer["path"]).absolute()) for layer in result["layers"]]
    shared = {"language": spoken, "run": str(run), "paths": paths}
    return [
        layer | shared | {"path": paths[rank], "rank": rank} for rank, layer in enumerate(result["layers"])
    ]


def is_raster(look: Look) -> bool:
    return Path(look["path"]).suffix.lower() in (".tif", ".tiff")


def source_of(look: Look) -> str:
    return source_in(look["path"], look["name"])


def apply_style(layer: core.QgsMapLayer, look: Look) -> None:
    if isinstance(layer, core.QgsRasterLayer):
        layer.setRenderer(_palette(layer, look) if look["classes"] else _colour_scale(layer, look))
        if look["classes"] and hasattr(core, "QgsRasterAttributeTable"):  # Since QGIS 3.30.
            # Identify then names the class beside its number.
            names, _band = core.QgsRasterAttributeTable.createFromRaster(layer)
            names.setDirty(False)
            layer.dataProvider().setAttributeTable(1, names)
    elif layer.isSpatial():
        layer.setRenderer(_vector_renderer(layer, look))
        if look["label_field"]:
            add_labels(layer, look["label_field"])
    metadata = layer.metadata()
    metadata.setTitle(look["title"])
    # A print layout takes its notes from here.
    metadata.setAbstract("\n".join(look["notes"]))
    layer.setMetadata(metadata)
    layer.setCustomProperty(_MARK, look["language"])
    layer.setCustomProperty(RUN, look["run"])
    layer.setCustomProperty(RANK, look["rank"])
    layer.setCustomProperty(_DESCRIBES, str(Path(look["describes"]).absolute()) if look["describes"] else "")
    layer.setCustomProperty(_PATH, look["path"])
    if is_raster(look) and look["classes"]:
        layer.setCustomProperty(_CONTENT, _checksum(layer))
    layer.triggerRepaint()


def styled_language(layer: core.QgsMapLayer) -> str:
    """The language of the legend, or nothing if the style is not GeoHazard's."""
    return layer.customProperty(_MARK) or ""


def run_of(layer: core.QgsMapLayer) -> str:
    return layer.customProperty(RUN) or ""


def described_by(layer: core.QgsMapLayer) -> str:
    """Where the zoning was written whose classes, verdicts or hatching the layer shows, if any."""
    return layer.customProperty(_DESCRIBES) or ""


def written_as(layer: core.QgsMapLayer) -> str:
    return layer.customProperty(_PATH) or ""


def is_outdated(layer: core.QgsMapLayer) -> bool:
    """Whether a zoning's file has been replaced since its legend and notes were made."""
    content = layer.customProperty(_CONTENT) or ""
    return bool(content) and Path(layer.source()).is_file() and content != _checksum(layer)


def _checksum(layer: core.QgsMapLayer) -> str:
    return str(zlib.crc32(Path(layer.source()).read_bytes()))


def is_hatching(layer: core.QgsMapLayer) -> bool:
    return bool(described_by(layer)) and _symbol_kinds(layer) == {"LinePatternFill"}


def is_see_through(layer: core.QgsMapLayer) -> bool:
    """Whether a zoning beneath it would still show: it has points, lines or outlines only."""
    return isinstance(layer, core.QgsVectorLayer) and "SimpleFill" not in _symbol_kinds(layer)


def repeats(layer: core.QgsMapLayer, other: core.QgsMapLayer) -> bool:
    """Whether two layers seem to hold the same shapes, as a run's boreholes and its input do."""
    if not all(isinstance(each, core.QgsVectorLayer) and each.isSpatial() for each in (layer, other)):
        return False
    first, second = (
        (each.geometryType(), each.featureCount(), each.extent().toString(0)) for each in (layer, other)
    )
    return first == second


def _symbol_kinds(layer: core.QgsVectorLayer) -> set[str]:
    symbols = layer.renderer().symbols(core.QgsRenderContext()) if layer.renderer() else []
    parts = [part for symbol in symbols for part in symbol.symbolLayers()]
    return {part.layerType() for part in parts if part.properties().get("style") != "no"}


def save_styles(looks: Iterable[Look]) -> dict[str, core.QgsMapLayer]:
    """Keep each style with its file, for another day. Returns the rasters that were opened to do so."""
    rasters = {}
    for look in looks:
        path = Path(look["path"])
        sidecar = path.with_suffix(".qml")
        is_users_own = sidecar.exists() and _MARK.encode() not in sidecar.read_bytes()
        if is_raster(look) and not is_users_own:
            # Finding no style, QGIS would first measure every band for one of its own.
            sidecar.write_text(f"<qgis><!-- {_MARK} --><pipe/></qgis>", encoding="utf-8")
            layer = core.QgsRasterLayer(source_of(look), "", "gdal")
            apply_style(layer, look)
            layer.saveNamedStyle(str(sidecar))
            rasters[source_of(look)] = layer
        elif path.suffix.lower() == ".gpkg" and not path.is_relative_to(core.QgsProcessingUtils.tempFolder()):
            _save_within(look)
    return rasters


def _save_within(look: Look) -> None:
    """A GeoPackage can hold several layers, so a .qml beside it would not do."""
    layer = core.QgsVectorLayer(source_of(look), "", "ogr", core.QgsVectorLayer.LayerOptions(False))
    if layer.isSpatial():
        apply_style(layer, look)
        style, path = QDomDocument(), Path(look["path"])
        layer.exportNamedStyle(style)
        store_style(path, layer_names(path, look["name"])[0], style.toString())


def _palette(layer: core.QgsRasterLayer, look: Look) -> core.QgsRasterRenderer:
    renderer = core.QgsPalettedRasterRenderer
    classes = [renderer.Class(value, QColor(colour), label) for value, label, colour in _classes(look)]
    return renderer(layer.dataProvider(), 1, classes)


def _colour_scale(layer: core.QgsRasterLayer, look: Look) -> core.QgsRasterRenderer:
    found = layer.dataProvider().bandStatistics(1, sampleSize=_CELLS_SAMPLED)
    low, high = sorted((found.minimumValue, found.maximumValue))
    scale = core.QgsColorRampShader(low, high, _ramp())
    shares = [step / (_STOPS - 1) for step in range(_STOPS)]
    is_logarithmic = look["log_scale"] and low > 0
    values = [
        low * (high / low) ** share if is_logarithmic else low + (high - low) * share for share in shares
    ]
    scale.setColorRampItemList(
        [scale.ColorRampItem(value, _ramp().color(at), f"{value:.3g}") for value, at in zip(values, shares)]
    )
    digits = core.QgsBasicNumericFormat()
    digits.setRoundingType(digits.RoundingType.SignificantFigures)
    digits.setNumberDecimalPlaces(4)
    legend = core.QgsColorRampLegendNodeSettings()
    legend.setNumericFormat(digits)
    # The bar of a continuous legend is linear, and would squeeze the low values into its end.
    legend.setUseContinuousLegend(not is_logarithmic)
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
        return core.QgsSingleSymbolRenderer(symbol_for(layer, look, INK))
    if look["classes"] or not layer.fields()[index].isNumeric():
        return _by_class(layer, look)
    renderer = core.QgsGraduatedSymbolRenderer(look["field"])
    renderer.setSourceSymbol(symbol_for(layer, look, INK))
    renderer.setSourceColorRamp(_ramp())
    renderer.setClassificationMethod(core.QgsClassificationPrettyBreaks())
    renderer.updateClasses(layer, len(_RAMP))
    if not _has_gaps(layer, look["field"]):
        return renderer
    rules = core.QgsRuleBasedRenderer.convertFromRenderer(renderer)
    rules.rootRule().appendChild(
        rules.Rule(symbol_for(layer, look, UNKNOWN), 0, 0, "ELSE", _("no value", look["language"]))
    )
    return rules


def _by_class(layer: core.QgsVectorLayer, look: Look) -> core.QgsFeatureRenderer:
    classes = _classes(look)
    if not classes:
        names = sorted(
            str(value) for value in layer.uniqueValues(layer.fields().indexOf(look["field"])) if value
        )
        classes = [
            (name, name, _ramp().color(at / max(len(names) - 1, 1)).name()) for at, name in enumerate(names)
        ]
    if _has_gaps(layer, look["field"]):
        classes.append((None, _("no value", look["language"]), UNKNOWN))
    categories = [
        core.QgsRendererCategory(value, symbol_for(layer, look, colour), label)
        for value, label, colour in classes
    ]
    if look["hollow_field"]:
        # No feature has this value: the category is there for the legend.
        categories.append(
            core.QgsRendererCategory(-1, hollow_key(), _("hollow: not measured", look["language"]))
        )
    return core.QgsCategorizedSymbolRenderer(look["field"], categories)


def _classes(look: Look) -> list[tuple[Any, str, str]]:
    """Ground that is not assessed is white on paper. On QGIS's white canvas it would seem to lie outside."""
    return [
        (value, label, UNKNOWN if colour == "#ffffff" else colour) for value, label, colour in look["classes"]
    ]


def _has_gaps(layer: core.QgsVectorLayer, field: str) -> bool:
    """QGIS leaves out a feature whose value is NULL, unless the legend has an entry for it."""
    return any(True for _feature in layer.getFeatures(f"{core.QgsExpression.quotedColumnRef(field)} IS NULL"))
