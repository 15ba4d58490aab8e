"""Mine water hazard zoning from boreholes.

Every task of the command line is a function here too: ``geohazard.krige(holes, field="q").surface``.
Names are imported on first use, so that importing the package costs nothing. Type checkers read
``__init__.pyi``, which ``python -m tools.reference`` writes.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "GeohazardError": "errors",
    "GeohazardWarning": "errors",
    "InputError": "errors",
    "OpenQuestions": "errors",
    "Cancelled": "errors",
    "Result": "results.result",
    "Grid": "spatial.grid",
    "Kriging": "spatial.kriging.estimator",
    "Cokriging": "spatial.kriging.cokriging",
    "Faults": "spatial.faulting.traces",
    "Variogram": "spatial.variogram.model",
    "InrushModel": "models.inrush.model",
    "WaterClassModel": "models.water_class",
    "SourceModel": "models.source.model",
    "explain_model": "models.explanation",
    "remedies": "models.inrush.remedies",
    "compare_methods": "models.inrush.comparison",
    "load_model": "models.loading",
    "read_boreholes": "io.points",
    "read_table": "io.table",
    "use_language": "terms.text",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    if not name.startswith("_") and name in (functions := _task_functions()):
        return functions[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*_HOMES, *_task_functions()])


def _task_functions() -> dict[str, Any]:
    return dict(import_module(f"{__name__}.tasks.registry").task_functions())
