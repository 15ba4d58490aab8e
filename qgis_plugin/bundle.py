"""What packaging puts beside the plugin's code: the core, its task declarations and the translations."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent
ICON = ROOT / "icon.svg"
PROJECT_SCOPE = "geohazard_mine_water"
"""Under which a project keeps the panel's study."""
LANGUAGES = ("en", "zh")

_language = "en"


def speak(locale: str) -> None:
    """Take the language of QGIS's menus, where there is a translation."""
    global _language
    _language = locale[:2] if locale[:2] in LANGUAGES else "en"


def language() -> str:
    return _language


def tasks() -> list[dict[str, Any]]:
    return _export(language())["tasks"]


def study_settings() -> dict[str, Any]:
    """The options at the ``top`` of a study file, and its ``sections`` with theirs."""
    return _export(language())["study"]


def version() -> str:
    return _export(language())["version"]


def _(message: str, spoken: str = "") -> str:
    """Translate now, by default into QGIS's language. Fill placeholders afterwards, with ``str.format``."""
    return _export(spoken or language())["messages"].get(message, message)


def N_(message: str) -> str:
    """Mark a constant for translation."""
    return message


@cache
def _export(spoken: str) -> dict[str, Any]:
    return json.loads((ROOT / "exports" / f"{spoken}.json").read_text(encoding="utf-8"))
