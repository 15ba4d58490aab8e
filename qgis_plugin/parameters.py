"""Turns a task's declared options and outputs into Processing's standard parameters and outputs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from qgis import core
from qgis.core import QgsProcessing

from .bundle import _

Option = dict[str, Any]

_TYPES = QgsProcessing.SourceType
SOURCE_TYPES = {
    "table": [_TYPES.TypeVector],
    # A table with coordinate columns will do for points.
    "points": [_TYPES.TypeVector],
    "lines": [_TYPES.TypeVectorLine, _TYPES.TypeVectorPolygon],
    "polygons": [_TYPES.TypeVectorPolygon, _TYPES.TypeVectorLine],
}
DRAWN = ("lines", "polygons")
"""The kinds of input that a DXF drawing can give."""
_OUTPUT_CLASSES = {
    "number": core.QgsProcessingOutputNumber,
    "integer": core.QgsProcessingOutputNumber,
    "flag": core.QgsProcessingOutputBoolean,
    "raster": core.QgsProcessingOutputRasterLayer,
    "vector": core.QgsProcessingOutputVectorLayer,
    "file": core.QgsProcessingOutputFile,
    "folder": core.QgsProcessingOutputFolder,
} | dict.fromkeys(SOURCE_TYPES, core.QgsProcessingOutputVectorLayer)


def is_destination(option: Option) -> bool:
    return option["kind"].startswith("out_")


def in_dialog_order(options: Sequence[Option]) -> list[Option]:
    """Each layer or file with its columns under it, then the settings, then the outputs."""
    data = [
        option["name"] for option in options if option["kind"] in (*SOURCE_TYPES, "raster", "file", "files")
    ]

    def place(option: Option) -> tuple[bool, int, int]:
        depth = {"field": 1, "fields": 2}.get(option["kind"], 0)
        under = option["of"] if depth else option["name"]
        return is_destination(option), data.index(under) if under in data else len(data), depth

    return sorted(options, key=place)


def parameter_for(option: Option) -> core.QgsProcessingParameterDefinition:
    kind, default = option["kind"], option["default"]
    named = option["name"].upper(), option["label"]
    if is_destination(option):
        return _destination(option)
    # The dialog need not call an option with a default optional. An advanced one is, all the same: a saved
    # model counts as broken when a later version adds a parameter that is not.
    optional = not option["required"] and (option["advanced"] or default in (None, "", [], {}))
    common = {"defaultValue": default, "optional": optional}
    if kind in SOURCE_TYPES:
        return core.QgsProcessingParameterFeatureSource(*named, SOURCE_TYPES[kind], **common)
    if kind == "raster":
        return core.QgsProcessingParameterRasterLayer(*named, **common)
    if kind == "file":
        return core.QgsProcessingParameterFile(*named, fileFilter=_file_filter(option), **common)
    if kind == "files":
        return core.QgsProcessingParameterMultipleLayers(*named, _TYPES.TypeFile, **common)
    if kind in ("field", "fields"):
        return core.QgsProcessingParameterField(
            *named, parentLayerParameterName=option["of"].upper(), allowMultiple=kind == "fields", **common
        )
    if kind in ("number", "integer"):
        types = core.QgsProcessingParameterNumber.Type
        limits = {"minValue": option["minimum"], "maxValue": option["maximum"]}
        common |= {name: limit for name, limit in limits.items() if limit is not None}
        return core.QgsProcessingParameterNumber(
            *named, types.Double if kind == "number" else types.Integer, **common
        )
    if kind == "flag":
        return core.QgsProcessingParameterBoolean(*named, bool(default), optional)
    if kind == "choice":
        # By word and not by number, so that scripts and saved models survive a new choice.
        return core.QgsProcessingParameterEnum(*named, option["choices"], usesStaticStrings=True, **common)
    if kind == "crs":
        return core.QgsProcessingParameterCrs(*named, **common)
    return core.QgsProcessingParameterString(*named, **common | {"defaultValue": _as_typed(default)})


def help_for(option: Option) -> str:
    """Processing shows a choice by the word that models store, so the help gives its translation."""
    meanings = [
        f"{word}: {label}" for word, label in zip(option["choices"], option["choice_labels"]) if word != label
    ]
    return " ".join([option["help"], *([f"({'; '.join(meanings)})"] if meanings else [])]).strip()


def cad_layer_parameter(option: Option) -> core.QgsProcessingParameterDefinition:
    label = _("{label}: CAD layer").format(label=option["label"])
    return core.QgsProcessingParameterString(cad_layer_name(option), label, optional=True)


def cad_layer_name(option: Option) -> str:
    return f"{option['name'].upper()}_CAD_LAYER"


def output_for(output: Option) -> core.QgsProcessingOutputDefinition:
    kind = output["kind"].removeprefix("out_")
    return _OUTPUT_CLASSES.get(kind, core.QgsProcessingOutputString)(output["name"].upper(), output["label"])


def _destination(option: Option) -> core.QgsProcessingDestinationParameter:
    named = option["name"].upper(), option["label"]
    common = {"optional": not option["required"], "createByDefault": not option["advanced"]}
    if option["kind"] == "out_raster":
        return core.QgsProcessingParameterRasterDestination(*named, **common)
    if option["kind"] == "out_vector" and ".gpkg" in option["suffixes"]:
        return core.QgsProcessingParameterVectorDestination(*named, **common)
    if option["kind"] == "out_folder":
        return core.QgsProcessingParameterFolderDestination(*named, **common)
    return core.QgsProcessingParameterFileDestination(*named, _file_filter(option), **common)


def _file_filter(option: Option) -> str:
    filters = [f"{suffix[1:].upper()} (*{suffix})" for suffix in option["suffixes"]]
    return ";;".join(filters) or _("All files") + " (*.*)"


def _as_typed(default: Any) -> str | None:
    if isinstance(default, dict):
        default = [f"{key}={value}" for key, value in default.items()]
    return ",".join(map(str, default)) if isinstance(default, list) else default
