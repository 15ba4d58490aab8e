"""Turns the values of an algorithm's parameters into the core's command line."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsMapLayer,
    QgsProcessing,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameters,
    QgsProperty,
)
from qgis.PyQt.QtCore import QVariant

from .bundle import _
from .parameters import SOURCE_TYPES, Option, cad_layer_name, is_destination
from .sources import VectorInput


class Request:
    """Reads the inputs on the thread that owns the layers. Its methods may then run on any."""

    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        task: dict[str, Any],
        parameters: dict[str, Any],
        context: QgsProcessingContext,
    ) -> None:
        self._task = task
        self._values: dict[str, Any] = {}
        self._outputs: list[tuple[Option, Any, Any]] = []
        for option in task["options"]:
            definition = algorithm.parameterDefinition(option["name"].upper())
            value = parameters.get(definition.name())
            if isinstance(value, QgsProperty):
                value = value.value(context.expressionContext())[0]
            if is_destination(option):
                self._outputs.append((option, definition, value))
            elif not _is_empty(value) and not _is_empty(found := _value(option, definition, value, context)):
                self._values[option["name"]] = found
                if cad_layer := algorithm.parameterDefinition(cad_layer_name(option)):
                    found.take_cad_layer(
                        QgsProcessingParameters.parameterAsString(cad_layer, parameters, context)
                    )
            elif option["required"]:
                raise QgsProcessingException(_("Give a value for '{label}'.").format(label=option["label"]))

    def place_outputs(self, context: QgsProcessingContext, plots: bool) -> dict[str, str]:
        """The path of each output that was asked for, by parameter name. ``plots`` are made unasked.

        This also notes in ``context`` which to open afterwards, so it must be that of ``processAlgorithm``.
        """
        paths = {
            option["name"]: _destination(option, definition, value, context)
            for option, definition, value in self._outputs
            if option["required"] or not _is_empty(value) or (plots and option["name"] == "plots")
        }
        self._values |= {name: path for name, path in paths.items() if path}
        return {name.upper(): path for name, path in paths.items() if path}

    def arguments(
        self, scratch: Path, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> tuple[list[str], list[str]]:
        """The flags and the positional arguments. Layers that need copying are written to ``scratch``."""
        flags: list[str] = []
        positional: list[str] = []
        for option, value in self._given():
            name, kind = option["name"], option["kind"]
            if isinstance(value, VectorInput):
                flags += [f"--keep={value.file}"] if value.file else []
                value = value.hand_over(scratch / name, self._fields_of(name), context, feedback)
            elif kind in ("field", "fields"):
                value = self._columns(option, value)
            flag = name.replace("_", "-")
            if option["positional"]:
                positional += value if kind == "files" else [value]
            elif kind == "files":
                flags += [f"--{flag}", *value]
            elif kind != "flag":
                flags.append(f"--{flag}={value}")
            elif value != bool(option["default"]):
                flags.append(f"--{flag}" if value else f"--no-{flag}")
        return flags, positional

    def _given(self) -> list[tuple[Option, Any]]:
        """Fields come last, because copying a layer can rename them."""
        options = sorted(self._task["options"], key=lambda option: option["kind"] in ("field", "fields"))
        return [
            (option, self._values[option["name"]]) for option in options if option["name"] in self._values
        ]

    def _fields_of(self, name: str) -> list[str]:
        return [
            field
            for option, value in self._given()
            if option["kind"] in ("field", "fields") and option["of"] == name
            for field in value
        ]

    def _columns(self, option: Option, names: list[str]) -> str:
        renamed = getattr(self._values.get(option["of"]), "renamed", {})
        names = [renamed.get(name, name) for name in names]
        if option["kind"] == "field":
            return names[0]
        return ",".join('"{}"'.format(name.replace('"', '""')) for name in names)


def _is_empty(value: Any) -> bool:
    if isinstance(value, QVariant):
        return value.isNull()
    return value is None or (isinstance(value, (str, list)) and not value)


def _value(option: Option, definition: Any, value: Any, context: QgsProcessingContext) -> Any:
    kind, read = option["kind"], QgsProcessingParameters
    if kind in SOURCE_TYPES:
        return VectorInput(definition, value, context)
    if kind == "raster":
        return _file_of(read.parameterAsRasterLayer(definition, value, context) or value)
    if kind == "files":
        items = value if isinstance(value, list) else _file_of(value).split(";")
        return [_file_of(item) for item in items]
    if kind in ("field", "fields"):
        if not isinstance(value, list):
            # Processing joins fields with semicolons wherever it stores them as text.
            value = str(value).split(";") if kind == "fields" else [value]
        return [str(name) for name in value if not _is_empty(name)]
    if kind == "flag":
        return read.parameterAsBoolean(definition, value, context)
    if kind == "crs":
        return _crs_text(read.parameterAsCrs(definition, value, context), value)
    return read.parameterAsString(definition, value, context)


def _destination(option: Option, definition: Any, value: Any, context: QgsProcessingContext) -> str:
    if _is_empty(value) or value == "memory:":
        value = QgsProcessing.TEMPORARY_OUTPUT
    if option["kind"] == "out_folder" or isinstance(definition, QgsProcessingParameterFileDestination):
        return QgsProcessingParameters.parameterAsFileOutput(definition, value, context)
    return QgsProcessingParameters.parameterAsOutputLayer(definition, value, context)


def _file_of(layer: Any) -> str:
    return layer.source() if isinstance(layer, QgsMapLayer) else str(layer)


def _crs_text(crs: QgsCoordinateReferenceSystem, given: Any) -> str:
    if not crs.isValid():
        return given if isinstance(given, str) else ""
    return crs.authid() if crs.authid().startswith("EPSG:") else crs.toWkt(crs.WktVariant.WKT_PREFERRED)
