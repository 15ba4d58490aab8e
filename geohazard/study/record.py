"""What it takes to make a study again: versions, inputs and settings."""

import hashlib
import platform
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from geohazard import __version__
from geohazard.declarations.kinds import Option
from geohazard.declarations.zoning import SheetOptions
from geohazard.hazards.assessment import MappedSurface
from geohazard.hazards.mine import Mine
from geohazard.io.raster.surface import SurfacePoints, SurfaceRecord
from geohazard.io.table import Table
from geohazard.report.chapter import Listing
from geohazard.study.file import top_options
from geohazard.study.plan import Study
from geohazard.terms.text import _, choice_label, listing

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
        (section, _(declared.label), key, shown)
        for section, key, declared, value in _settings(study)
        if (shown := _for_reader(value, declared))
    ]
    return [
        _listing(
            _("Input files"), inputs, file=_("File"), size=_("Bytes"), sha256=_("SHA-256, first 16 digits")
        ),
        _listing(
            _("Settings"),
            settings,
            section=_("Section"),
            label=_("Meaning"),
            setting=_("Setting"),
            value=_("Value"),
        ),
        _listing(_("Versions"), versions, program=_("Program"), version=_("Version")),
    ]


def inputs_of(study: Study, files: Iterable[Path]) -> dict[str, str]:
    """Every setting that bears on the results, and each file's digest, by name."""
    outward = {*SheetOptions.options(), "deliver", "maps", "report", "language", "contour_intervals"}
    settings = {
        ".".join(filter(None, [section, key])): shown
        for section, key, _declared, value in _settings(study)
        if (section or key not in outward) and (shown := _shown(value))
    }
    return settings | {
        f"file|{path.name}": _digest(path)
        for path in files
        if path.is_file() and path.suffix != ".toml" and path.name != "last_run.json"
    }


def surface_record(title: str, mapped: MappedSurface, mine: Mine, assessment: Any) -> SurfaceRecord:
    rows = ~pd.isna(mapped.at_holes) & mine.placed
    return SurfaceRecord(
        field=title,
        unit=mapped.unit,
        term=mapped.term,
        danger=mapped.danger,
        points=SurfacePoints(
            mine.xy[rows], mapped.at_holes[rows], list(mine.names[rows]), mapped.measured[rows]
        ),
        boundary=mine.boundary,
        validation=mapped.validation.to_dict()
        if mapped.validation
        else {"skilful": getattr(assessment, "skilful", False)},
        synthetic=assessment.synthetic,
    )


def _settings(study: Study) -> Iterator[tuple[str, str, Option, Any]]:
    """The section, key, declaration and value of each."""
    for key, declared in top_options().items():
        yield "", key, declared, getattr(study.mine, declared.name, None)
    for entry in study.entries:
        declarations = entry.scope.options() | entry.section.options()
        for key, value in (vars(entry.scope) | vars(entry.section)).items():
            yield entry.key, key, declarations[key], value
        for name, fixed in entry.fields.items():
            for key, declared in fixed.options().items():
                yield entry.key, f"fields.{name}.{key}", declared, getattr(fixed, key)


def _for_reader(value: Any, declared: Option) -> str:
    if isinstance(value, bool):
        return _("yes") if value else _("no")
    if declared.choices and value:
        return listing(map(choice_label, [value] if isinstance(value, str) else value))
    return _shown(value)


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
