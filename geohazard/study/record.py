"""What it takes to make a study again: versions, inputs and settings."""

import hashlib
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from geohazard import __version__
from geohazard.io.table import Table
from geohazard.report.chapter import Listing
from geohazard.study.file import top_options
from geohazard.study.plan import Study
from geohazard.terms.text import _

_LIBRARIES = (
    "numpy",
    "scipy",
    "pandas",
    "scikit-learn",
    "shap",
    "shapely",
    "pyproj",
    "rasterio",
    "matplotlib",
)


def record_listings(study: Study, files: list[Path]) -> list[Listing]:
    versions = [
        ("GeoHazard", __version__),
        ("Python", platform.python_version()),
        *((name, version(name)) for name in _LIBRARIES),
    ]
    inputs = [
        (path.name, path.stat().st_size, _digest(path)) for path in dict.fromkeys(files) if path.is_file()
    ]
    settings = [
        ("", key, _shown(getattr(study.mine, declared.name, None))) for key, declared in top_options().items()
    ]
    for entry in study.entries:
        own = vars(entry.scope) | vars(entry.section)
        own |= {f"fields.{key}": vars(fixed) for key, fixed in entry.fields.items()}
        settings += [(entry.key, key, _shown(value)) for key, value in own.items()]
    return [
        _listing(
            _("Input files"), inputs, file=_("File"), size=_("Bytes"), sha256=_("SHA-256, first 16 digits")
        ),
        _listing(
            _("Settings"),
            [row for row in settings if row[2]],
            section=_("Section"),
            setting=_("Setting"),
            value=_("Value"),
        ),
        _listing(_("Versions"), versions, program=_("Program"), version=_("Version")),
    ]


def column_listing(table: Table) -> Listing:
    rows = [
        (header, _(heading.term.label), heading.term.unit if heading.scale == 1 else heading.unit)
        for header in table.frame
        if (heading := table.heading(header))
    ]
    return _listing(
        _("How the borehole file's columns were read"),
        rows,
        column=_("Column"),
        meaning=_("Meaning"),
        unit=_("Unit"),
    )


def _listing(title: str, rows: list[Any], **labels: str) -> Listing:
    return Listing(title, pd.DataFrame(rows, columns=list(labels)), labels, whole=True)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _shown(value: Any) -> str:
    """Files by name alone: a report is passed on, and should not carry its author's folders."""
    match value:
        case None:
            return ""
        case Path():
            return value.name
        case dict():
            return ", ".join(f"{key}={item}" for key, item in value.items() if item is not None)
        case tuple():
            return ", ".join(map(_shown, value))
        case bool():
            return str(value).lower()
        case float():
            return f"{value:.12g}"
        case _:
            return str(value)[:200] if isinstance(value, str | int) else type(value).__name__
