"""A task function's docstring, written from its declaration."""

import json
from textwrap import fill, indent

from geohazard.declarations.kinds import OUTPUT_KINDS, Kind, Option
from geohazard.declarations.options import Task

_WIDTH = 100
_TAKES = {
    Kind.TABLE: "path, DataFrame or Result",
    Kind.POINTS: "path, DataFrame, GeoDataFrame or Result",
    Kind.LINES: "path, GeoDataFrame or shapely lines",
    Kind.POLYGONS: "path, GeoDataFrame, shapely polygons or Result",
    Kind.RASTER: "path, Surface, Zoning or Result",
    Kind.FILES: "path or DataFrame, or a list of them",
    Kind.FIELDS: "list of str",
    Kind.TEXTS: "list of str",
    Kind.NUMBER: "float",
    Kind.NUMBERS: "list of float",
    Kind.INTEGER: "int",
    Kind.FLAG: "bool",
    Kind.CRS: "str, int or pyproj.CRS",
    Kind.PAIRS: "dict",
} | dict.fromkeys([Kind.FILE, *OUTPUT_KINDS], "path")


def docstring(task: type[Task]) -> str:
    parameters = [line for declared in task.options().values() for line in _parameter(declared)]
    parameters += ["progress : callable, optional", "    Called with (stage, done, total)."]
    example = [f">>> {line}" for line in ["import geohazard", *example_lines(task)]]
    returns = ["Result", "    Nothing is written unless an output is given."]
    lines = [f"{task.title}.", "", fill(task.help, _WIDTH)]
    for heading, body in (("Parameters", parameters), ("Returns", returns), ("Examples", example)):
        lines += ["", heading, "-" * len(heading), *body]
    return "\n".join(lines)


def example_lines(task: type[Task], result: str = "result") -> list[str]:
    """The task's example as Python, after those whose results it takes."""
    earlier, arguments = [], []
    for name, value in task.example.items():
        if isinstance(value, type) and issubclass(value, Task):
            text = f"{value.function_name()}_result"
            earlier += example_lines(value, text)
        else:
            text = repr(value) if isinstance(value, bool) else json.dumps(value, ensure_ascii=False)
        arguments.append(text if task.options()[name].positional else f"{name}={text}")
    return [*earlier, f"{result} = geohazard.{task.function_name()}({', '.join(arguments)})"]


def _parameter(declared: Option) -> list[str]:
    takes = "path, fitted model or Result" if declared.is_model else _TAKES.get(declared.kind, "str")
    if declared.choices:
        takes = takes.replace("str", "{" + ", ".join(map(json.dumps, declared.choices)) + "}")
    if not declared.needed:
        takes += ", optional" if declared.usual is None else f", default {declared.usual!r}"
    meaning = fill(f"{declared.label}. {declared.help}", _WIDTH)
    return [f"{declared.name} : {takes}", indent(meaning, "    ")]
