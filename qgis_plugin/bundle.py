"""What packaging puts beside the plugin's code: the core, its task declarations and the translations."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path
from typing import Any

from qgis.core import QgsApplication

ROOT = Path(__file__).parent
ICON = ROOT / "icon.svg"
LANGUAGES = ("en", "zh")


@cache
def language() -> str:
    """That of QGIS's menus, where there is a translation."""
    spoken = QgsApplication.locale()[:2]
    return spoken if spoken in LANGUAGES else "en"


def tasks() -> list[dict[str, Any]]:
    return _export(language())["tasks"]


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
