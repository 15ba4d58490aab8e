"""Builds the argument parser from the task declarations."""

import argparse
import re
from pathlib import Path
from typing import Any, NoReturn

from geohazard import __version__
from geohazard.cli.system import system_language
from geohazard.declarations.options import Kind, Option, Task
from geohazard.errors import InputError
from geohazard.tasks.registry import all_tasks
from geohazard.terms.text import LANGUAGES, _, suggestion

_PLACEHOLDERS = {
    Kind.FIELD: "COL",
    Kind.FIELDS: "A,B,C",
    Kind.TEXTS: "A,B,C",
    Kind.NUMBERS: "A,B,C",
    Kind.NUMBER: "N",
    Kind.INTEGER: "N",
    Kind.TEXT: "TEXT",
    Kind.CRS: "CRS",
    Kind.PAIRS: "KEY=VALUE,...",
    Kind.OUT_FOLDER: "DIR",
}


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings, allow_abbrev=False)
        # So that "--breaks -5,0,5" is a value and not an unknown flag.
        self._negative_number_matcher = re.compile(r"-\.?\d")

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. " + _("See '{program} --help'.").format(program=self.prog))


def parse(arguments: list[str]) -> argparse.Namespace:
    """The chosen ``task``, the values given for it, and how to show the result."""
    parsed, unknown = _parser().parse_known_args(arguments)
    if unknown:
        flags = [flag(declared) for declared in parsed.task.options().values() if not declared.positional]
        refused = _("'{word}' is not an option of this command.").format(word=unknown[0])
        raise InputError(f"{refused} {suggestion(unknown[0], flags)}")
    return parsed


def chosen_language(arguments: list[str]) -> str:
    """Read ahead of the rest, because the help is written in it."""
    parser = _Parser(prog="geohazard", add_help=False)
    parser.add_argument("--language", choices=LANGUAGES, default=system_language())
    return str(parser.parse_known_args(arguments)[0].language)


def flag(declared: Option) -> str:
    return "--" + declared.name.replace("_", "-")


def _parser() -> _Parser:
    parser = _Parser(prog="geohazard", description=_("Mine water hazard zoning from boreholes."))
    parser.add_argument("--version", action="version", version=f"geohazard {__version__}")
    _add_language(parser)
    branches = {"": parser.add_subparsers(metavar="COMMAND", required=True)}
    for task in all_tasks():
        branch, _space, word = task.command.rpartition(" ")
        if branch not in branches:
            words = [
                other.command.split()[-1] for other in all_tasks() if other.command.startswith(f"{branch} ")
            ]
            trunk = branches[""].add_parser(branch, help=" | ".join(words))
            branches[branch] = trunk.add_subparsers(metavar="KIND", required=True)
        _add_task(branches[branch].add_parser(word, help=_(task.title), description=_(task.help)), task)
    return parser


def _add_language(parser: Any) -> None:
    parser.add_argument("--language", choices=LANGUAGES, help=_("The language of labels, maps and reports."))


def _add_task(parser: argparse.ArgumentParser, task: type[Task]) -> None:
    parser.set_defaults(task=task)
    advanced = parser.add_argument_group(_("advanced options"))
    usage = ["%(prog)s"]
    for declared in task.options().values():
        text = f"{_(declared.label)}. {_(declared.help)}".strip()
        if not declared.required and declared.default not in (None, False):
            shown = (
                ",".join(map(str, declared.default))
                if isinstance(declared.default, tuple)
                else declared.default
            )
            text += " " + _("Default: {value}.").format(value=shown)
        settings: dict[str, Any] = {"help": text.replace("%", "%%"), "default": None}
        if declared.positional:
            name = declared.kind.upper() if declared.kind != Kind.FILE else declared.name.upper()
            parser.add_argument(declared.name, metavar=name, **settings, **_count(declared))
            usage.append(name if declared.required else f"[{name}]")
            continue
        if declared.kind == Kind.FLAG:
            settings["action"] = argparse.BooleanOptionalAction if declared.default else "store_true"
        else:
            settings["metavar"] = _placeholder(declared)
        names = ["-o", "--output"] if declared.name == "output" else [flag(declared)]
        group = advanced if declared.advanced else parser
        group.add_argument(*names, required=declared.required, **settings, **_count(declared))
        if declared.required:
            usage.append(f"{names[0]} {settings['metavar']}")
    parser.usage = " ".join([*usage, "[options]"])
    parser.add_argument("--keep", type=Path, action="append", default=[], help=argparse.SUPPRESS)
    shown_as = parser.add_argument_group(_("how the result is shown"))
    _add_language(shown_as)
    shown_as.add_argument("--json", action="store_true", help=_("Print the result as JSON."))
    shown_as.add_argument(
        "--events", action="store_true", help=_("Print progress, warnings and the result as lines of JSON.")
    )


def _placeholder(declared: Option) -> str:
    return (
        "|".join(declared.choices)
        if declared.kind == Kind.CHOICE
        else _PLACEHOLDERS.get(declared.kind, "FILE")
    )


def _count(declared: Option) -> dict[str, Any]:
    if declared.kind == Kind.FILES:
        return {"nargs": "+"}
    return {"nargs": "?"} if declared.positional and not declared.required else {}
