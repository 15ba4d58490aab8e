"""A study file for an editor: which settings it may have, its content with whole paths, and writing it."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from geohazard.declarations.kinds import INPUT_KINDS, Kind, Option
from geohazard.declarations.mine import FieldOptions, Scope, Section
from geohazard.declarations.values import checked_values
from geohazard.errors import InputError
from geohazard.study.file import parsed, top_options

Content = dict[str, Any]
"""The top settings, and a list of tables for each section."""

_TYPED_KINDS = (Kind.NUMBER, Kind.INTEGER, Kind.NUMBERS, Kind.TEXTS, Kind.FIELDS, Kind.PAIRS)


def section_options(kind: type[Section]) -> dict[str, Option]:
    return kind.options() | {
        name: each for name, each in Scope.options().items() if name not in kind.options()
    }


def content_of(path: Path) -> Content:
    """Keys in their usual spelling, and paths that do not depend on the file's folder."""
    content = _respelled(parsed(path))
    for name in content.keys() & Section.kinds().keys():
        tables = content[name] if isinstance(content[name], list) else [content[name]]
        if all(isinstance(table, dict) for table in tables):
            content[name] = [_respelled(table) for table in tables]
    return _converted(content, lambda file: os.path.normpath(path.parent / Path(file).expanduser()))


def study_text(content: Content, folder: Path) -> str:
    """The TOML of a file in ``folder``."""
    content = _converted(content, lambda file: _relative(file, folder))
    return "\n".join(_lines(content, "")).strip() + "\n"


def _respelled(table: Mapping[str, Any]) -> Content:
    return {key.lower().replace("-", "_"): value for key, value in table.items()}


def _converted(content: Content, move: Callable[[str], str]) -> Content:
    """With each file moved, and with what was typed as text in its proper type."""

    def converted(option: Option | None, value: Any) -> Any:
        if option is None:
            return value
        if option.kind in INPUT_KINDS | {Kind.FILES} and isinstance(value, list):
            return [converted(option, each) for each in value]
        if option.kind in INPUT_KINDS | {Kind.FILES} and isinstance(value, str):
            file, bar, settings = value.partition("|")
            return move(file) + bar + settings
        with suppress(InputError):  # Reading the study says what is wrong, and where.
            if option.kind in _TYPED_KINDS and isinstance(value, str):
                return checked_values({option.name: option}, {option.name: value})[option.name]
        return value

    def table_of(options: Mapping[str, Option], table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        return {key: converted(options.get(key), value) for key, value in table.items()}

    result = table_of(top_options(), content)
    for name, kind in Section.kinds().items():
        if isinstance(content.get(name), list):
            result[name] = [table_of(section_options(kind), table) for table in result.pop(name)]
    if isinstance(fields := content.get("fields"), dict):
        result["fields"] = {key: table_of(FieldOptions.options(), table) for key, table in fields.items()}
    return result


def _relative(file: str, folder: Path) -> str:
    """A file near the study moves with it. One that is far, or on another drive, keeps its whole path."""
    with suppress(ValueError):
        if len((near := Path(os.path.relpath(file, folder))).parts) <= 4 and near.parts.count("..") <= 1:
            return near.as_posix()
    return Path(file).as_posix()


def _lines(table: Mapping[str, Any], prefix: str) -> Iterator[str]:
    def is_table(value: Any) -> bool:
        return isinstance(value, dict) or (
            isinstance(value, list) and any(isinstance(v, dict) for v in value)
        )

    yield from (f"{_key(key)} = {_value(value)}" for key, value in table.items() if not is_table(value))
    for key, value in table.items():
        tables, name = value if isinstance(value, list) else [value], prefix + _key(key)
        for each in tables if is_table(value) else ():
            if not each or not all(map(is_table, each.values())) or isinstance(value, list):
                yield f"\n[[{name}]]" if len(tables) > 1 else f"\n[{name}]"
            yield from _lines(each, f"{name}.")


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _value(key)


def _value(value: Any) -> str:
    """JSON writes text, numbers, flags and lists as TOML does, but leaves the delete character bare."""
    return json.dumps(value, ensure_ascii=False, default=str).replace("\x7f", "\\u007f")
