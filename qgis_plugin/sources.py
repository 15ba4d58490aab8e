"""Hands a vector layer to the core: as its own file where that is the same data, else as a copy."""

from __future__ import annotations

import locale
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsFeature,
    QgsFeatureRequest,
    QgsField,
    QgsFields,
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeatureSource,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProcessingParameterDefinition,
    QgsProcessingParameters,
    QgsProviderRegistry,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

from .bundle import _
from .process import stop_if_cancelled

_CORE_READS = {".gpkg", ".shp", ".geojson", ".fgb", ".csv", ".tsv", ".txt", ".xls", ".xlsx", ".ods", ".dxf"}
_SEVERAL_LAYERS = (".gpkg", ".xls", ".xlsx", ".ods")
_ANY_ENCODING = (".shp", ".dxf", ".csv", ".tsv", ".txt")
_CORE_SETTINGS = re.compile(r"\|(encoding|crs|decimal)=|\.dxf\|layername=(?!entities\b)", re.IGNORECASE)
_FEATURES_BETWEEN_LOOKS = 2000


def is_data_file(value: Any) -> bool:
    """Whether this is a file that the core can read, though QGIS may not. Settings may follow a bar."""
    path = Path(value.partition("|")[0]) if isinstance(value, str) else Path()
    return path.suffix.lower() in _CORE_READS and path.is_file()


def file_of(layer: QgsMapLayer) -> Path | None:
    path = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source()).get("path")
    return Path(path).absolute() if path and Path(path).is_file() else None


def layer_within(source: str) -> str:
    return source.partition("|layername=")[2].partition("|")[0]


def is_drawing(source: str) -> bool:
    return source.partition("|")[0].lower().endswith(".dxf")


def with_layer(source: str, name: str) -> str:
    path, *settings = source.split("|")
    kept = [setting for setting in settings if not setting.startswith("layername=")]
    return "|".join([path, *([f"layername={name}"] if name else []), *kept])


def source_on_disk(layer: QgsVectorLayer) -> str | None:
    """What the core should open to see this layer, or None where QGIS shows something else than the file.

    The core reads a user's own files better than QGIS does: title rows, hole names like 007, CAD blocks.
    """
    file, provider = file_of(layer), layer.dataProvider()
    if layer.providerType() != "ogr" or file is None or (ending := file.suffix.lower()) not in _CORE_READS:
        return None
    # QGIS splits every drawing by the kind of geometry.
    harmless = ("layername=", "geometrytype=") if ending == ".dxf" else ("layername=",)
    if (
        not all(setting.startswith(harmless) for setting in layer.source().split("|")[1:])
        or layer.subsetString()
        or layer.isModified()
        or layer.fields().names() != provider.fields().names()
        or (layer.crs() != provider.crs() and ending != ".dxf")
    ):
        return None
    source = with_layer(str(file), layer_within(layer.source()) if ending in _SEVERAL_LAYERS else "")
    if ending == ".dxf" and layer.crs().authid().startswith("EPSG:"):
        source += f"|crs={layer.crs().authid()}"
    if ending in _ANY_ENCODING:
        untouched = QgsVectorLayer(layer.source(), "", "ogr", QgsVectorLayer.LayerOptions(False))
        if (encoding := provider.encoding()) != untouched.dataProvider().encoding():
            source += f"|encoding={locale.getpreferredencoding(False) if encoding == 'System' else encoding}"
    return source


class VectorInput:
    """Made on the thread that owns the layer. ``hand_over`` may then run on any."""

    def __init__(
        self, definition: QgsProcessingParameterDefinition, value: Any, context: QgsProcessingContext
    ) -> None:
        self.file: Path | None = None
        """The file behind the layer, which no output may replace."""
        self.renamed: dict[str, str] = {}
        self._whole: str | None = None
        self._source = QgsProcessingParameters.parameterAsSource(definition, value, context)
        if is_data_file(value) and (self._source is None or _CORE_SETTINGS.search(value)):
            self._whole = value
            return
        if self._source is None:
            raise QgsProcessingException(
                _("{label}: QGIS cannot open {source}.").format(label=definition.description(), source=value)
            )
        self._key_columns = {"fid"}
        narrowed = isinstance(value, QgsProcessingFeatureSourceDefinition) and _narrows(value)
        if isinstance(value, QgsProcessingFeatureSourceDefinition):
            value = value.source
        if layer := QgsProcessingParameters.parameterAsVectorLayer(definition, value, context):
            self._examine(layer, narrowed)

    def hand_over(
        self,
        folder: Path,
        named_fields: Collection[str],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> str:
        """The source for the command line. A copy is written into ``folder``."""
        if self._whole:
            return self._whole
        # Named after the layer, because the core's messages name the file.
        name = re.sub(r"[^\w -]+", "_", self._source.sourceName()).strip()[:60] or "layer"
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f"{name}.gpkg"
        self._write(path, self._kept_fields(named_fields), context, feedback)
        return str(path)

    def take_cad_layer(self, name: str) -> None:
        if name and not (self._whole and is_drawing(self._whole)):
            raise QgsProcessingException(
                _("'{name}' is given as a CAD layer, but the input is not a whole DXF drawing.").format(
                    name=name
                )
            )
        if name and self._whole:
            self._whole = with_layer(self._whole, name)

    def _examine(self, layer: QgsVectorLayer, narrowed: bool) -> None:
        self.file = file_of(layer)
        if layer.providerType() == "ogr":
            self._key_columns |= {layer.fields()[at].name().lower() for at in layer.primaryKeyAttributes()}
        self._whole = None if narrowed else source_on_disk(layer)

    def _kept_fields(self, named_fields: Collection[str]) -> dict[int, QgsField]:
        """Without the feature numbers, which a model would otherwise learn from as if they were a factor."""
        kept: dict[int, QgsField] = {}
        for index, field in enumerate(self._source.fields()):
            name = field.name()
            if name.lower() in self._key_columns and field.isNumeric() and name not in named_fields:
                continue
            # A GeoPackage cannot tell Q from q.
            if any(name.lower() == earlier.name().lower() for earlier in kept.values()):
                self.renamed[name] = f"{name} #{index + 1}"
            kept[index] = QgsField(field)
            kept[index].setName(self.renamed.get(name, name))
            kept[index].setLength(0)
        return kept

    def _write(
        self,
        path: Path,
        kept: dict[int, QgsField],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> None:
        fields, source = QgsFields(), self._source
        for field in kept.values():
            fields.append(field)
        options = QgsVectorFileWriter.SaveVectorOptions()
        options.driverName, options.layerName, options.fileEncoding = "GPKG", "features", "UTF-8"
        options.layerOptions = ["FID=geohazard_id", "GEOMETRY_NAME=geohazard_shape", "SPATIAL_INDEX=NO"]
        writer = QgsVectorFileWriter.create(
            str(path), fields, source.wkbType(), source.sourceCrs(), context.transformContext(), options
        )
        # The core repairs invalid rings, and says so.
        unchecked = QgsProcessingFeatureSource.Flag.FlagSkipGeometryValidityChecks
        try:
            copy = QgsFeature(fields)
            for count, feature in enumerate(source.getFeatures(QgsFeatureRequest(), unchecked)):
                if count % _FEATURES_BETWEEN_LOOKS == 0:
                    stop_if_cancelled(feedback)
                values = feature.attributes()
                copy.setAttributes([values[index] for index in kept])
                copy.setGeometry(feature.geometry())
                if writer.hasError() or not writer.addFeature(copy):
                    raise QgsProcessingException(
                        _("The layer {name} could not be copied for the computation: {reason}").format(
                            name=source.sourceName(), reason=writer.errorMessage()
                        )
                    )
        finally:
            del writer  # Closes the file.


def _narrows(definition: QgsProcessingFeatureSourceDefinition) -> bool:
    filtered = getattr(definition, "filterExpression", "")  # Since QGIS 3.32.
    return bool(definition.selectedFeaturesOnly or definition.featureLimit >= 0 or filtered)
