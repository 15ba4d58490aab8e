"""Reads a study file: the mine's settings at the top, and a table or several for each section."""

import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from geohazard.declarations.kinds import INPUT_KINDS, Kind, Option
from geohazard.declarations.mine import FieldOptions, MineOptions, Scope, Section
from geohazard.declarations.values import checked_values
from geohazard.errors import InputError
from geohazard.io.delimited import decode
from geohazard.io.source import open_source
from geohazard.io.staging import file_of
from geohazard.study.plan import Entry, Study
from geohazard.terms.places import at_fault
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


def top_options() -> dict[str, Option]:
    """The keys at the top of a study file."""
    return {_KEY_OF_OPTION.get(name, name): declared for name, declared in MineOptions.options().items()} | {
        "language": _LANGUAGE
    }


def read_study(source: Path | Mapping[str, Any], folder: Path = Path(), **given: Any) -> Study:
    """From a file, or from a dict whose paths are relative to ``folder``. ``given`` replaces top settings."""
    path, raw = (source, parsed(source)) if isinstance(source, Path) else (folder / _("the study"), source)
    content, kinds, top = _keyed(dict(raw)), Section.kinds(), top_options()
    places = {"": top} | {name: Scope.options() | kind.options() for name, kind in kinds.items()}

    def checked(table: str, settings: Mapping[str, Any]) -> dict[str, Any]:
        # As in a one-step task, a key may carry its section's name.
        keyed = {key if key in places[table] else key.removeprefix(f"{table}_"): key for key in settings}
        with at_fault(f"{path}, [{table}]" if table else path):
            if unknown := [key for name, key in keyed.items() if name not in places[table]]:
                raise InputError(_unknown_key(unknown[0], table, places))
            values = checked_values(places[table], {name: settings[key] for name, key in keyed.items()})
            return {key: _located(key, places[table][key], each, path.parent) for key, each in values.items()}

    fields, entries = _fields(content.pop("fields", {}), path), []
    sections = {key: tables for key, value in content.items() if key in kinds and (tables := _tables(value))}
    rest = {key: value for key, value in content.items() if key not in sections}
    values = checked("", rest | {key: v.absolute() if isinstance(v, Path) else v for key, v in given.items()})
    for name, tables in sections.items():
        for table in map(_keyed, tables):
            own_fields, kind = _fields(table.pop("fields", {}), path), kinds[name]
            settings = checked(name, table)
            section = kind(**{key: settings.pop(key) for key in kind.options() if key in settings})
            entries.append(Entry(section, Scope(**settings), fields | own_fields))
    if not sections.keys() - {"logs"}:
        choices = listing(f"[{name}]" for name in kinds if name != "logs")
        message = _("{path} asks for no assessment. Add one of: {sections}.")
        raise InputError(message.format(path=path, sections=choices))
    language = values.pop("language", None)
    return Study(MineOptions(**{top[key].name: value for key, value in values.items()}), entries, language)


def _tables(value: Any) -> list[dict[str, Any]]:
    """Those of ``[section]`` or ``[[section]]``, and none for any other value."""
    tables = value if isinstance(value, list) else [value]
    return tables if all(isinstance(table, dict) for table in tables) else []


def _fields(tables: Any, path: Path) -> dict[str, FieldOptions]:
    if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
        message = _("{path}: give each quantity a table of its own, as in [fields.water_level].")
        raise InputError(message.format(path=path))
    fields = {}
    for key, table in tables.items():
        with at_fault(f"{path}, [fields.{key}]"):
            fields[key] = FieldOptions.from_values(_keyed(table))
    return fields


def parsed(path: Path) -> dict[str, Any]:
    """The content of a study file, as yet unchecked."""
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
    keys = [str(key).lower().replace("-", "_") for key in table]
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
    if declared.kind not in INPUT_KINDS or not isinstance(value, Path):
        return value
    if not file_of(folder / value).exists():
        raise InputError(_("{name}: there is no file {path}.").format(name=key, path=file_of(folder / value)))
    return folder / value
