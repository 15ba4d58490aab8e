"""Read the editable TOML tables: the built-in one, overlaid with a user's own."""

import tomllib
from pathlib import Path
from typing import Any

from geohazard.errors import InputError
from geohazard.terms.decoding import decode
from geohazard.terms.text import _


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(decode(path.read_bytes())[0])
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise InputError(
            _("{path} cannot be read as a TOML file: {error}").format(path=path, error=error)
        ) from error


def overlay(base: dict[str, Any], extra: dict[str, Any]) -> dict[str, Any]:
    """Merge tables, extend lists and replace single values."""
    merged = dict(base)
    for key, value in extra.items():
        old = merged.get(key)
        if isinstance(old, dict) and isinstance(value, dict):
            merged[key] = overlay(old, value)
        elif isinstance(old, list) and isinstance(value, list):
            merged[key] = old + value
        else:
            merged[key] = value
    return merged


def check_entry(entry: object, kinds: dict[str, type], where: str) -> None:
    """Refuse an entry with an unknown key or a value of the wrong kind. Lists hold text."""
    if not isinstance(entry, dict):
        raise InputError(_("{where} must be a table of settings.").format(where=where))
    for key, value in entry.items():
        if key not in kinds:
            raise InputError(
                _("{where} has the unknown key '{key}'. Use one of: {keys}.").format(
                    where=where, key=key, keys=", ".join(kinds)
                )
            )
        fits = isinstance(value, (int, float) if kinds[key] is float else kinds[key])
        if not fits or (isinstance(value, list) and not all(isinstance(v, str) for v in value)):
            wanted = {
                float: _("a number"),
                str: _("text in quotes"),
                list: _("a list of texts in square brackets"),
                dict: _("a table of settings"),
            }
            raise InputError(
                _("{where}: '{key}' must be {kind}.").format(where=where, key=key, kind=wanted[kinds[key]])
            )
