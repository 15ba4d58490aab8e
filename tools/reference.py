"""Writes the reference pages and the type stub: ``python -m tools.reference``."""

from pathlib import Path

from geohazard.cli.parser import flag
from geohazard.declarations.common import PointOptions
from geohazard.declarations.mine import FieldOptions, MineOptions, MineTask, Scope, Section
from geohazard.declarations.options import Kind, Option, Task
from geohazard.study.file import top_options
from geohazard.tasks.registry import GROUP_TITLES, all_tasks
from tools.python_reference import python_reference
from tools.stub import stub

DOCS = Path(__file__).parents[1] / "docs"
_GENERATED = "<!-- Written by `python -m tools.reference` from the task declarations. -->\n"
_COMMANDS = """# Commands, functions and algorithms

Each task is a subcommand, a function of `geohazard` and a QGIS algorithm, with the same options.
`--cell-size` is `cell_size` in Python and `CELL_SIZE` in QGIS. Lists are typed with commas; an item in
double quotes stays whole.

| Every command | |
|---|---|
| `--language zh` | Simplified Chinese throughout. In Python: `with geohazard.use_language("zh"):`. |
| `--json` | The result as JSON on stdout. Progress and warnings always go to stderr. |
| `--events` | Progress, warnings and the result as lines of JSON. |
| Exit code | 0 on success, 2 for a mistake in the input, 130 when stopped, 1 for a bug. |

A function also takes `progress`, and [objects in place of files](scripting.md). It needs no `output`, and
returns a [result](reference.md#result) in which `result["name"]` is a score or a file.
"""
_SETTINGS = """# Settings of a study file

[Studies](study.md) explains the file. Paths are relative to it.
"""


def pages() -> dict[Path, str]:
    return {
        DOCS / "commands.md": _commands(),
        DOCS / "study-settings.md": _settings(),
        DOCS / "reference.md": python_reference(),
        DOCS.parent / "geohazard" / "__init__.pyi": stub(),
    }


def _commands() -> str:
    tasks = all_tasks()
    lines = [_GENERATED, _COMMANDS, "| Group | Command | Python | QGIS |", "|---|---|---|---|"]
    for task in tasks:
        link = f"[`{task.command}`](#{task.command.replace(' ', '-')})"
        names = f"`{task.function_name()}` | `minewater:{task.algorithm_id()}`"
        lines.append(f"| {GROUP_TITLES[task.group]} | {link} | {names} |")
    lines += ["", "## Reading options", "", "Every task that reads a table takes the first four.", ""]
    lines.append(_table({flag(each): each for each in PointOptions.options().values()}))
    for task in tasks:
        lines += ["", f"## {task.command}", "", f"{task.title}. {task.help}", "", *_task(task)]
    return "\n".join(lines) + "\n"


def _task(task: type[Task]) -> list[str]:
    shared, lines = set(PointOptions.options()), []
    if issubclass(task, MineTask):
        sections = [kind for kind in Section.kinds().values() if issubclass(task, kind)]
        shared |= {name for options in (MineOptions, *sections) for name in options.options()} - {"input"}
        names = ", ".join(f"[`[{kind.section}]`](study-settings.md#{kind.section})" for kind in sections)
        top = "[top](study-settings.md#top-of-the-file)"
        lines = [f"Its other options are a study's {top} (`title` is `--map-title`) and {names}.", ""]
    own = {
        (each.name if each.positional else flag(each)): each
        for name, each in task.options().items()
        if name not in shared
    }
    lines.append(_table(own))
    if task.outputs:
        lines += ["", "Results: " + ", ".join(f"`{output.name}`" for output in task.outputs) + "."]
    return lines


def _settings() -> str:
    lines = [_GENERATED, _SETTINGS, "## Top of the file", "", _table(top_options())]
    lines += [
        "",
        "## In any section",
        "",
        "Each may also hold its own `fields`.",
        "",
        _table(Scope.options()),
    ]
    lines += ["", "## [fields.KEY]", "", _table(FieldOptions.options())]
    for name, kind in Section.kinds().items():
        lines += ["", f"## [{name}]", "", _table(kind.options())]
    return "\n".join(lines) + "\n"


def _table(options: dict[str, Option]) -> str:
    rows = []
    for name, each in options.items():
        meaning = f"{each.label}. {each.help}".strip().replace("|", r"\|")
        rows.append(f"| `{name}` | {_takes(each)} | {_default(each)} | {meaning} |")
    return "\n".join(["| Name | Takes | Default | Meaning |", "|---|---|---|---|", *rows])


def _takes(declared: Option) -> str:
    words = {
        Kind.FLAG: "true or false",
        Kind.PAIRS: "key=value pairs",
        Kind.FIELD: "column",
        Kind.FIELDS: "columns",
    }
    return ", ".join(declared.choices or declared.suffixes) or words.get(
        declared.kind, declared.kind.removeprefix("out_")
    )


def _default(declared: Option) -> str:
    if declared.required:
        return "required"
    values = declared.default if isinstance(declared.default, tuple) else [declared.default]
    return ", ".join(
        f"{value:g}" if isinstance(value, float) else str(value).lower()
        for value in values
        if value is not None
    )


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
