"""Where an input comes from, how large it may be, and what every file format is read into."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely

from geohazard.errors import InputError, LimitError
from geohazard.io.staging import file_of
from geohazard.terms.text import _, suggestion

MOST_BYTES = 500_000_000
MOST_ROWS = 2_000_000
MOST_COLUMNS = 2_000
MOST_CELLS = 50_000_000

PathName = str | PathLike[str]
Data = PathName | pd.DataFrame | pd.Series | shapely.Geometry | Sequence[shapely.Geometry]
"""A file, or what a script holds in its place. GeoDataFrames and GeoSeries are among these."""

_SETTINGS = {"layername": "layer", "crs": "crs", "encoding": "encoding", "decimal": "decimal"}


@dataclass(frozen=True)
class Source:
    """A file, and the settings written after its name: ``mine.gpkg|layername=faults``."""

    path: Path
    layer: str | None = None
    crs: str | None = None
    encoding: str | None = None
    decimal: str | None = None

    def __str__(self) -> str:
        return self.path.name if self.layer is None else f"{self.path.name} [{self.layer}]"

    def error(self, message: str) -> InputError:
        return InputError(f"{self}: {message}")

    def check_bytes(self, size: int, limit: int | None = None) -> None:
        self._check(size, limit or MOST_BYTES, _("bytes"))

    def check_shape(self, rows: int, columns: int) -> None:
        self._check(rows, MOST_ROWS, _("rows"))
        self._check(columns, MOST_COLUMNS, _("columns"))
        self.check_cells(rows * columns)

    def check_cells(self, cells: int) -> None:
        self._check(cells, MOST_CELLS, _("cells"))

    def _check(self, count: int, limit: int, what: str) -> None:
        if count > limit:
            raise LimitError(
                _(
                    "{source} has {count:,} {what}; the limit is {limit:,}. "
                    "Copy the part that you need into a new file."
                ).format(source=self, count=count, what=what, limit=limit)
            )

    def choose_layer(self, likely: list[str], present: list[str]) -> "Source":
        """The sheet or layer that was named, or else the only likely one."""
        if self.layer is not None:
            wanted = self.layer.strip().casefold()
            matches = [name for name in present if name.strip().casefold() == wanted]
            if not matches:
                missing = _("There is no such sheet or layer.")
                raise self.error(f"{missing} {suggestion(self.layer, present)}")
            return replace(self, layer=matches[0])
        if len(likely) > 1:
            raise self.error(
                _(
                    "Several sheets or layers could be meant: {layers}. "
                    "Name one after the file, as in '{file}|layername={first}'."
                ).format(layers=", ".join(likely), file=self.path.name, first=likely[0])
            )
        return replace(self, layer=likely[0])


@dataclass
class Sheet:
    """The rows of one table or layer, before any column is given a meaning."""

    source: Source
    frame: pd.DataFrame
    rows: np.ndarray
    notes: list[str] = field(default_factory=list)
    decimal_marks: frozenset[str] = frozenset()
    """The decimal marks for which the file shows clear evidence."""
    title: list[list[str]] = field(default_factory=list)
    """The filled cells of each row above the header."""
    form: str = ""
    """A sentence on the encoding and separator of a text file."""
    hidden: list[int] = field(default_factory=list)
    """Those of `rows` that the spreadsheet does not show."""
    merged: dict[str, np.ndarray] = field(default_factory=dict)
    """By header, those of `rows` whose cell only repeats a merged cell above."""
    geometry: np.ndarray | None = None
    crs: Any = None


def open_source(path: PathName, layer: str | None = None) -> Source:
    file = file_of(Path(path))
    settings: dict[str, str] = {}
    for part in str(path).split("|")[1:]:
        key, _equals, value = part.partition("=")
        if key not in _SETTINGS or not value:
            unknown = _("'|{part}' after the file name is not understood.").format(part=part)
            raise InputError(f"{file.name}: {unknown} {suggestion(key, _SETTINGS)}")
        settings[_SETTINGS[key]] = value
    if layer is not None:
        settings["layer"] = layer
    if "decimal" in settings:
        marks = {"point": ".", "comma": ","}
        if settings["decimal"] not in marks:
            raise InputError(_("Write '|decimal=point' or '|decimal=comma' after the file name."))
        settings["decimal"] = marks[settings["decimal"]]
    if not file.is_file():
        raise InputError(_("There is no file {path}.").format(path=file))
    return Source(file, **settings)
