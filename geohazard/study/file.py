"""Reads a study file: the mine's settings at the top, and a table for each section."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from geohazard.declarations.mine import MineOptions, Section
from geohazard.declarations.options import INPUT_KINDS, Kind, Option
from geohazard.declarations.values import checked_values
from geohazard.errors import InputError
from geohazard.io.delimited import decode
from geohazard.io.source import open_source
from geohazard.io.staging import file_of
from geohazard.tasks.registry import all_tasks
from geohazard.terms.text import LANGUAGES, N_, _, listing, suggestion

_KEY_OF_OPTION = {"input": "boreholes", "map_title": "title"}
_LANGUAGE = Option(
    name="language",
    kind=Kind.CHOICE,
    label=N_("Language"),
    help=N_("The language of labels, maps and reports."),
    default=None,
    choices=LANGUAGES,
)


@dataclass(frozen=True)
class Study:
    mine: MineOptions
    sections: dict[type[Section], Section]
    """In the order in which they run."""
    language: str | None = None


def top_options() -> dict[str, Option]:
    """The keys at the top of a study file."""
    return {_KEY_OF_OPTION.get(name, name): declared for name, declared in MineOptions.options().items()} | {
        "language": _LANGUAGE
    }


def section_kinds() -> dict[str, type[Section]]:
    all_tasks()  # imports every declaration
    return Section.kinds()


def read_study(path: Path) -> Study:
    content, kinds, top = _keyed(_parsed(path)), section_kinds(), top_options()
    places = {"": top} | {name: kind.options() for name, kind in kinds.items()}

    def checked(table: str, given: Mapping[str, Any]) -> dict[str, Any]:
        try:
            if unknown := [key for key in given if key not in places[table]]:
                raise InputError(_unknown_key(unknown[0], table, places))
            values = checked_values(places[table], given)
            return {
                key: _located(key, places[table][key], value, path.parent) for key, value in values.items()
            }
        except InputError as error:
            raise InputError(f"{path}{f', [{table}]' if table else ''}: {error}") from None

    sections = {}
    values = checked(
        "", {key: value for key, value in content.items() if key not in kinds or not isinstance(value, dict)}
    )
    for name, kind in kinds.items():
        if name in content:
            sections[kind] = kind(**checked(name, _keyed(content[name])))
    if not any(kind.step for kind in sections):
        choices = listing(f"[{name}]" for name, kind in kinds.items() if kind.step)
        raise InputError(
            _("{path} asks for no assessment. Add one of: {sections}.").format(path=path, sections=choices)
        )
    language = values.pop("language", None)
    return Study(MineOptions(**{top[key].name: value for key, value in values.items()}), sections, language)


def _parsed(path: Path) -> dict[str, Any]:
    source = open_source(path)
    source.check_bytes(path.stat().st_size)
    try:
        return tomllib.loads(decode(source, path.read_bytes())[0])
    except tomllib.TOMLDecodeError as error:
        advice = _(
            'Write each setting as key = "text" or key = 12, with straight quotes, '
            "and paths with / in place of a backslash."
        )
        raise source.error(f"{error}. {advice}") from None


def _keyed(table: dict[str, Any]) -> dict[str, Any]:
    """Keys in any case, and with hyphens as on the command line."""
    keys = [key.lower().replace("-", "_") for key in table]
    if repeated := [key for key in keys if keys.count(key) > 1]:
        raise InputError(_("The study file gives '{key}' twice. Remove one.").format(key=repeated[0]))
    return dict(zip(keys, table.values(), strict=True))


def _unknown_key(key: str, table: str, places: Mapping[str, Mapping[str, Option]]) -> str:
    if key in places and key:
        return _("'{key}' is a section. Write [{key}] on a line of its own, with its settings below.").format(
            key=key
        )
    unknown = _("There is no setting '{name}'.").format(name=key)
    if key in places[""]:
        return unknown + " " + _("It belongs at the top of the file, above the first section.")
    homes = [f"[{name}]" for name, options in places.items() if key in options]
    hint = suggestion(key, [*places[table], *(name for name in places if name and not table)])
    return f"{unknown} {hint} " + (
        _("A setting of that name belongs in {sections}.").format(sections=listing(homes)) if homes else ""
    )


def _located(key: str, declared: Option, value: Any, folder: Path) -> Any:
    """Paths are relative to the study file."""
    if declared.kind == Kind.FILES:
        return tuple(_located(key, replace(declared, kind=Kind.FILE), each, folder) for each in value)
    if declared.kind not in INPUT_KINDS:
        return value
    if not file_of(folder / value).exists():
        raise InputError(_("{name}: there is no file {path}.").format(name=key, path=file_of(folder / value)))
    return folder / value
