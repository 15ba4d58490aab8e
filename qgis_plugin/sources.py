"""Hands a vector layer to the core: as its own file where that is the same data, else as a copy."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsFeature,
    QgsFeatureRequest,
    QgsField,
    QgsFields,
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
_FEATURES_BETWEEN_LOOKS = 2000


def is_data_file(value: Any) -> bool:
    """Whether this is the path of a file that the core can read, though QGIS may not."""
    return isinstance(value, str) and Path(value).suffix.lower() in _CORE_READS and Path(value).is_file()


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
        if self._source is None and is_data_file(value):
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
        folder.mkdir()
        path = folder / f"{name}.gpkg"
        self._write(path, self._kept_fields(named_fields), context, feedback)
        return str(path)

    def _examine(self, layer: QgsVectorLayer, narrowed: bool) -> None:
        parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
        if parts.get("path") and Path(parts["path"]).is_file():
            self.file = Path(parts["path"])
        if layer.providerType() != "ogr" or self.file is None:
            return
        self._key_columns |= {layer.fields()[index].name().lower() for index in layer.primaryKeyAttributes()}
        provider = layer.dataProvider()
        plain = f"{parts['path']}|layername={parts['layerName']}" if parts.get("layerName") else parts["path"]
        as_on_disk = (
            layer.source() == plain
            and not (narrowed or layer.subsetString() or layer.isModified())
            and layer.fields().names() == provider.fields().names()
            and layer.crs() == provider.crs()
        )
        # The core reads a user's own tables better than QGIS does: title rows, GBK, hole names like 007.
        if as_on_disk and self.file.suffix.lower() in _CORE_READS:
            several_layers = self.file.suffix.lower() in (".gpkg", ".xls", ".xlsx", ".ods")
            self._whole = plain if several_layers else parts["path"]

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
