"""Turns what a user gave for an option, typed or as text, into a checked value."""

import math
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from geohazard.declarations.kinds import INPUT_KINDS, OUTPUT_KINDS, Kind, Option
from geohazard.errors import InputError
from geohazard.terms.places import at_fault
from geohazard.terms.text import _, listing, suggestion


def checked_values(options: Mapping[str, Option], values: Mapping[str, Any]) -> dict[str, Any]:
    """The values that were given, checked. None counts as not given."""
    for name in values:
        if name not in options:
            unknown = _("There is no setting '{name}'.").format(name=name)
            raise InputError(f"{unknown} {suggestion(name, options)}")
    checked = {}
    for name, declared in options.items():
        if values.get(name) is not None:
            with at_fault(name):
                checked[name] = _checked(declared, values[name])
        elif declared.needed:
            missing = _("'{name}' is missing: {label}.").format(name=name, label=_(declared.label))
            raise InputError(f"{missing} {_(declared.help)}".strip())
    return checked


def _checked(declared: Option, value: Any) -> Any:
    match declared.kind:
        case kind if kind in OUTPUT_KINDS:
            return _path(declared, value)
        case kind if kind in INPUT_KINDS:
            return _input(declared, value)
        case Kind.FILES:
            items = [value] if hasattr(value, "attrs") else _items(value, separators=";")
            return tuple(_input(declared, item) for item in items)
        case Kind.NUMBER | Kind.INTEGER:
            return _number(declared, value)
        case Kind.NUMBERS:
            return tuple(_number(declared, item) for item in _items(value))
        case Kind.TEXTS if declared.choices:
            return tuple(_choice(declared, item) for item in _items(value))
        case Kind.FIELDS | Kind.TEXTS:
            return tuple(_text(item) for item in _items(value))
        case Kind.PAIRS:
            return _pairs(value)
        case Kind.FLAG:
            if not isinstance(value, bool):
                raise InputError(_("{value!r} should be true or false, without quotes.").format(value=value))
            return value
        case Kind.CHOICE:
            return _choice(declared, value)
        case Kind.CRS if hasattr(value, "to_wkt"):
            return value.to_wkt()
        case Kind.CRS if _text(value).isdigit():
            return f"EPSG:{_text(value)}"
        case _:
            return _text(value)


def _choice(declared: Option, value: Any) -> str:
    word = _text(value)
    if chosen := [choice for choice in declared.choices if choice.lower() == word.lower()]:
        return chosen[0]
    refused = _("{value!r} is not one of the choices.").format(value=value)
    raise InputError(f"{refused} {suggestion(word, declared.choices)}")


def _text(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise InputError(_("{value!r} should be one piece of text.").format(value=value))
    return str(value).strip()


def _items(value: Any, separators: str = ",，") -> list[Any]:
    if isinstance(value, str):
        # An item in double quotes may hold a separator, as in a CSV file.
        found = re.findall(rf'\s*"((?:[^"]|"")*)"\s*(?=[{separators}]|$)|([^{separators}]+)', value)
        items = [quoted.replace('""', '"') or bare for quoted, bare in found]
        return [item for item in items if item.strip()]
    return list(value) if isinstance(value, Iterable) else [value]


def _pairs(value: Any) -> dict[str, str]:
    pairs = value.items() if isinstance(value, Mapping) else [_text(i).split("=", 1) for i in _items(value)]
    if any(len(pair) != 2 for pair in pairs):
        raise InputError(_("{value!r} should read NAME=VALUE,NAME=VALUE.").format(value=value))
    return {_text(key): _text(item) for key, item in pairs}


def _number(declared: Option, value: Any) -> float:
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(_("{value!r} is not a number. Write it like 12.5.").format(value=value))
    if declared.minimum is not None and number < declared.minimum:
        raise InputError(
            _("{value:g} is below the least allowed, {limit:g}.").format(value=number, limit=declared.minimum)
        )
    if declared.maximum is not None and number > declared.maximum:
        raise InputError(
            _("{value:g} is above the most allowed, {limit:g}.").format(value=number, limit=declared.maximum)
        )
    if declared.kind != Kind.INTEGER:
        return number
    if not number.is_integer():
        raise InputError(_("{value:g} should be a whole number.").format(value=number))
    return int(number)


def _input(declared: Option, value: Any) -> Any:
    """A path, or what a script holds in its place, which is checked as it is read."""
    if hasattr(type(value), "input_for"):
        value = value.input_for(declared)
    is_model = declared.is_model and hasattr(type(value), "prediction_table")
    if isinstance(value, str | os.PathLike | int | float) or (declared.kind == Kind.FILE and not is_model):
        return _path(declared, value)
    if hasattr(value, "attrs") and declared.name != "input":
        # Messages then say which of several frames they mean.
        value = value.copy(deep=False)
        value.attrs = {"source": declared.name} | value.attrs
    return value


def _path(declared: Option, value: Any) -> Path:
    if not isinstance(value, str | os.PathLike) or not str(value).strip():
        raise InputError(_("Give the path of a file, not {what}.").format(what=type(value).__name__))
    path = Path(value).expanduser()
    if declared.kind in OUTPUT_KINDS and declared.suffixes and path.suffix.lower() not in declared.suffixes:
        raise InputError(
            _("{path} should end in one of: {endings}.").format(path=path, endings=listing(declared.suffixes))
        )
    return path
