"""Finds the declared tasks, and presents them as Python functions and as JSON."""

import dataclasses
import inspect
import pkgutil
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from geohazard import declarations
from geohazard.declarations.options import Group, Option, Task
from geohazard.results.result import Result
from geohazard.tasks.docstring import docstring
from geohazard.tasks.job import run_task
from geohazard.terms.progress import Progress, silent
from geohazard.terms.text import N_, _, choice_label

GROUP_TITLES = {
    Group.PREPARE: N_("Prepare"),
    Group.TRAIN: N_("Train"),
    Group.PREDICT: N_("Predict and explain"),
    Group.INTERPOLATE: N_("Interpolate"),
    Group.ZONE: N_("Zone"),
    Group.ASSESS: N_("Assess"),
    Group.DELIVER: N_("Draw and report"),
}


@cache
def all_tasks() -> tuple[type[Task], ...]:
    """In the order of the work."""
    modules = [
        import_module(f"{declarations.__name__}.{found.name}")
        for found in pkgutil.iter_modules(declarations.__path__)
    ]
    declared = {
        member
        for module in modules
        for member in vars(module).values()
        if isinstance(member, type) and issubclass(member, Task) and "command" in vars(member)
    }
    return tuple(sorted(declared, key=lambda task: (list(Group).index(task.group), task.command)))


@cache
def task_functions() -> dict[str, Callable[..., Result]]:
    return {task.function_name(): _as_function(task) for task in all_tasks()}


def describe_tasks() -> list[dict[str, Any]]:
    """Every declaration, in the current language, in types that JSON can hold."""
    return [
        {
            "id": task.algorithm_id(),
            "command": task.command,
            "function": task.function_name(),
            "group": task.group,
            "group_title": _(GROUP_TITLES[task.group]),
            "title": _(task.title),
            "help": _(task.help),
            "options": [describe_option(declared) for declared in task.options().values()],
            "outputs": [{"name": out.name, "kind": out.kind, "label": _(out.label)} for out in task.outputs],
        }
        for task in all_tasks()
    ]


def describe_option(declared: Option) -> dict[str, Any]:
    plain = dataclasses.replace(
        declared,
        label=_(declared.label),
        help=_(declared.help),
        default=declared.usual,
    )
    return dataclasses.asdict(plain) | {
        "required": declared.required,
        "choice_labels": [choice_label(word) for word in declared.choices],
    }


def _as_function(task: type[Task]) -> Callable[..., Result]:
    options = task.options().values()
    positional = [declared.name for declared in options if declared.positional]

    def call(*arguments: Any, progress: Progress = silent, **values: Any) -> Result:
        given = dict(zip(positional, arguments, strict=False))
        if len(given) < len(arguments) or given.keys() & values.keys():
            raise TypeError(f"{call.__name__}() takes {positional} by position, once each, the rest by name")
        return run_task(task.from_values(given | values), progress)

    parameter = inspect.Parameter
    parameters = [
        parameter(
            declared.name,
            parameter.POSITIONAL_OR_KEYWORD if declared.positional else parameter.KEYWORD_ONLY,
            default=parameter.empty if declared.needed else declared.usual,
        )
        for declared in options
    ]
    parameters.append(parameter("progress", parameter.KEYWORD_ONLY, default=silent))
    vars(call)["__signature__"] = inspect.Signature(parameters, return_annotation=Result)
    call.__name__ = call.__qualname__ = task.function_name()
    call.__module__ = "geohazard"
    call.__doc__ = docstring(task)
    return call
