"""The manual's page on the public names, from their docstrings."""

import inspect
import re
from textwrap import dedent
from typing import Any

import geohazard
from geohazard.declarations.options import Task
from geohazard.study.outputs import StudyResult
from geohazard.tasks.docstring import example_lines
from geohazard.tasks.registry import all_tasks

_HEAD = """<!-- Written by `python -m tools.reference` from the docstrings. -->

# Python reference

Every name here is imported from `geohazard`. [Scripting](scripting.md) shows how they fit together.
The examples run in the folder that `geohazard.sample_mine` writes, after `import geohazard`.

## Tasks

Each returns a [`Result`](#result). Follow a link for the parameters, or ask `help(geohazard.krige)`.
"""


def python_reference() -> str:
    parts = [_HEAD, *map(_task, all_tasks()), "## Classes and functions\n"]
    parts += [_public(name, getattr(geohazard, name)) for name in geohazard._HOMES]
    return "\n".join([*parts, _public("StudyResult", StudyResult)])


def _task(task: type[Task]) -> str:
    link = f"[`{task.function_name()}`](commands.md#{task.command.replace(' ', '-')})"
    return f"{link}: {task.title}.\n\n{_code([f'>>> {line}' for line in example_lines(task)])}"


def _public(name: str, thing: Any) -> str:
    summary, *sections = re.split(r"^(\w[\w ]*)\n-{3,}\n", inspect.getdoc(thing) or "", flags=re.MULTILINE)
    parts = [f"### {name}\n", f"{_prose(summary)}\n"]
    for heading, body in zip(sections[::2], sections[1::2], strict=True):
        if heading == "Examples":
            parts.append(_code(body.strip().splitlines()))
        elif heading in ("Parameters", "Attributes", "Returns"):
            parts.append(_table(heading, re.findall(r"^(\S.*)\n?((?: +.*\n?)*)", body, flags=re.MULTILINE)))
        else:
            parts.append(f"{_prose(body)}\n")
    if inspect.isclass(thing) and (methods := _methods(thing)):
        parts.append(_table("Methods", methods))
    return "\n".join(parts)


def _methods(kind: type) -> list[tuple[str, str]]:
    """Those that the class's docstring names, or that every user of it calls."""
    usual = {"fit", "predict", "predict_proba", "prediction_table", "validate", "grid", "save", "plot"}
    named = usual | set(re.findall(r"``(\w+)``", kind.__doc__ or ""))
    found = [(name, getattr(kind, name)) for name in sorted(named) if _is_method(kind, name)]
    return [(_call(name, method), (inspect.getdoc(method) or "").split("\n\n")[0]) for name, method in found]


def _is_method(kind: type, name: str) -> bool:
    member = inspect.getattr_static(kind, name, None)
    return inspect.isfunction(getattr(member, "__func__", member))


def _call(name: str, method: Any) -> str:
    return f"{name}({', '.join(each for each in inspect.signature(method).parameters if each != 'self')})"


def _table(heading: str, entries: list[tuple[str, str]]) -> str:
    rows = []
    for head, meaning in entries:
        name, _colon, takes = head.partition(" : ")
        text = " ".join(
            _prose(f"*{takes}*. {meaning}" if takes and meaning else takes or meaning).split()
        ).replace("|", r"\|")
        rows.append(f"| `{name}` | {text} |")
    return "\n".join([f"| {heading} | |", "|---|---|", *rows, ""])


def _prose(text: str) -> str:
    return re.sub(r":\w+:`~?(?:\w+\.)*", "`", dedent(text)).replace("``", "`").strip()


def _code(lines: list[str]) -> str:
    return "\n".join(["```", *lines, "```\n"])
