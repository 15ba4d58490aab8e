"""The type stub of the public names, which are imported lazily and so are hidden from a type checker."""

import json
from importlib import import_module
from textwrap import fill

import geohazard
from geohazard.declarations.kinds import OUTPUT_KINDS, Kind, Option
from geohazard.declarations.options import Task
from geohazard.tasks.registry import all_tasks

_HEAD = """# Written by `python -m tools.reference` from the task declarations.
# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Literal

from numpy import ndarray
from pyproj import CRS

from geohazard.io.source import Data, PathName
from geohazard.models.base import FactorModel
from geohazard.spatial.surface import Surface
from geohazard.spatial.zoning.rule import Zoning
from geohazard.study.outputs import StudyResult
from geohazard.terms.progress import Progress
"""
_TYPES = {
    **dict.fromkeys([Kind.TABLE, Kind.POINTS, Kind.LINES, Kind.POLYGONS], "Data | Result"),
    **dict.fromkeys([Kind.FIELD, Kind.TEXT], "str"),
    **dict.fromkeys([Kind.FIELDS, Kind.TEXTS], "Sequence[str]"),
    **dict.fromkeys(OUTPUT_KINDS, "PathName"),
    Kind.RASTER: "PathName | Surface | Zoning | Result",
    Kind.FILE: "PathName | Result",
    Kind.FILES: "Data | Sequence[Data]",
    Kind.NUMBER: "float",
    Kind.NUMBERS: "Sequence[float] | ndarray | float | str",
    Kind.INTEGER: "int",
    Kind.FLAG: "bool",
    Kind.CRS: "str | int | CRS",
    Kind.PAIRS: "Mapping[str, str | float] | str",
}


def stub() -> str:
    names = [f"from geohazard.{home} import {name} as {name}" for name, home in geohazard._HOMES.items()]
    return "\n".join([_HEAD, *names, "", "__version__: str", *map(_function, all_tasks())]) + "\n"


def _function(task: type[Task]) -> str:
    options = task.options().values()
    by_position = [_parameter(declared) for declared in options if declared.positional]
    by_name = [_parameter(declared) for declared in options if not declared.positional]
    parameters = [f"    {each}," for each in (*by_position, "*", *by_name, "progress: Progress = ...")]
    text = fill(task.help, 110, initial_indent="    ", subsequent_indent="    ")
    module, body = task.body.split(":")
    result = getattr(import_module(f"geohazard.{module}"), body).__annotations__["return"].__name__
    head = f"def {task.function_name()}("
    return "\n".join(["", head, *parameters, f") -> {result}:", f'    """{task.title}.', "", text, '    """'])


def _parameter(declared: Option) -> str:
    if declared.kind == Kind.CHOICE:
        takes = f"Literal[{', '.join(map(json.dumps, declared.choices))}]"
    else:
        takes = _TYPES[declared.kind] + " | FactorModel" * declared.is_model
    return f"{declared.name}: {takes}" + ("" if declared.needed else f" | None = {declared.usual!r}")
