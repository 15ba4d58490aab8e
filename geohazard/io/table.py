"""The one reader of tables: any supported file in, named columns with checked numbers out."""

import copy
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from geohazard.errors import InputError
from geohazard.io.body import REPEAT_SUFFIX, UNNAMED
from geohazard.io.cells import cell_text, is_missing
from geohazard.io.columns import Columns
from geohazard.io.delimited import read_delimited
from geohazard.io.frames import read_frame
from geohazard.io.numbers import ColumnReader, share_of_numbers, to_standard
from geohazard.io.source import Data, PathName, Sheet, Source, open_source
from geohazard.terms.notes import merged_notes, note
from geohazard.terms.questions import ask, asking
from geohazard.terms.text import _, listing
from geohazard.terms.vocabulary import Heading, Vocabulary, fold, load_vocabulary, recognise

LAYER_SUFFIXES = (".gpkg", ".shp", ".geojson", ".json", ".fgb", ".kml", ".dxf", ".dwg", ".bln", ".grd")
_TRUE = ("true", "1", "yes", "y", "t", "是")
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Table(Columns):
    """A table as found, with the meaning of its columns.

    Each entry of `notes` is also raised once as a :class:`DataWarning`.
    """

    def __init__(
        self, sheet: Sheet, vocabulary: Vocabulary, columns: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(sheet.source, sheet.frame, vocabulary)
        self.sheet = sheet
        self.path: Path = sheet.source.path
        self.rows: np.ndarray = sheet.rows
        self.notes: list[str] = []
        for message in sheet.notes:
            self.note(message)
        for key, name in (columns or {}).items():
            self.assign(key, name)

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def synthetic(self) -> bool:
        """Whether a column `synthetic` marks any row as made up."""
        return bool(self.sheet.frame.attrs.get("synthetic")) or any(
            fold(cell_text(cell)) in _TRUE
            for header in self.frame
            if fold(header) == "synthetic"
            for cell in self.frame[header].unique().tolist()
        )

    def take(self, positions: np.ndarray) -> "Table":
        """The same table with these rows only. Messages still give the file's row numbers."""
        part, shapes = copy.copy(self), self.sheet.geometry
        part.frame, part.rows = self.frame.iloc[positions].reset_index(drop=True), self.rows[positions]
        shapes = None if shapes is None else shapes[positions]
        part.sheet = replace(self.sheet, frame=part.frame, rows=part.rows, geometry=shapes)
        return part

    def having(self, frame: pd.DataFrame) -> "Table":
        """A table like this one with other cells, whose columns can be given other meanings."""
        table = copy.copy(self)
        table._chosen, table._readings = dict(self._chosen), dict(self._readings)
        table.frame, table.sheet = frame, replace(self.sheet, frame=frame)
        return table

    def only(self, frame: pd.DataFrame) -> "Table":
        """Other columns for the same rows, recognised afresh."""
        return Table(replace(self.sheet, frame=frame, notes=[]), self.vocabulary)

    def without(self, key: str) -> "Table":
        """The same table, in which no column holds this term."""
        table = self.having(self.frame)
        table.assign(key, "")
        return table

    def with_labels(self, name: str, labels: np.ndarray) -> "Table":
        """The same table with other text in a column."""
        return self.having(self.frame.assign(**{self.column(name): labels}))

    def with_numbers(self, name: str, values: np.ndarray) -> "Table":
        """The same table with other values, in the standard unit, for a column or a term that it lacks."""
        if name in self.vocabulary.terms and not self.find(name):
            header = self.vocabulary.terms[name].column
            header += "_used" * (header in self.frame)
            table = self.having(self.frame.assign(**{header: values}))
            table._chosen[name], table._readings[header] = header, [Heading(self.vocabulary.terms[name])]
            return table
        heading = self.heading(name)
        written = to_standard(values, 1 / heading.scale) if heading else values
        return self.having(self.frame.assign(**{self.column(name): written}))

    def note(self, message: str, where: str = "") -> None:
        text = f"{where or self.source}: {message}"
        if text not in self.notes:
            self.notes.append(text)
            note(where or str(self.source), message)

    def ask(
        self,
        topic: tuple[object, ...],
        cause: str,
        choices: Mapping[str, str],
        rows: np.ndarray | None = None,
        column: str | None = None,
        typed: str = "",
        optional: bool = False,
    ) -> str:
        """Ask about the rows in a mask, or the whole table. See :func:`geohazard.terms.questions.ask`."""
        place = self.where(np.arange(len(self)) if rows is None else rows, column)
        numbers = () if rows is None else self.rows[rows]
        about: dict[str, Any] = {"source": self.source, "rows": numbers, "column": column or ""}
        return ask(topic, f"{place}: {cause}", choices, typed=typed, optional=optional, **about)

    def where(self, index: int | np.ndarray, column: str | None = None) -> str:
        """The file, row and column, for a message. `index` is a position in `frame`, or a mask."""
        rows = np.atleast_1d(self.rows[index])
        if len(rows) == len(self) > 1:
            place = str(self.source)
        else:
            place = _("{source}, row {rows}").format(source=self.source, rows=listing(np.unique(rows)))
        return place if column is None else _("{place}, column '{column}'").format(place=place, column=column)

    def numbers(self, name: str) -> np.ndarray:
        """Float64 values, in the standard unit if the column is recognised. NaN is missing."""
        heading = self.heading(name)
        return to_standard(self.as_written(name), heading.scale if heading else 1.0)

    def values(self, key: str) -> np.ndarray:
        """The `numbers` of a term, all NaN where no column holds it."""
        return self.numbers(key) if self.find(key) else np.full(len(self), np.nan)

    def as_written(self, name: str) -> np.ndarray:
        """As `numbers`, but in the unit that the header states."""
        header = self.column(name)
        reader = ColumnReader(
            header,
            self.heading(name),
            self.vocabulary,
            self.sheet.decimal_marks,
            note=lambda rows, message: self.note(message, self.where(rows, header)),
            refuse=partial(self.refuse, column=header),
        )
        return reader.read(self.frame[header])

    def refuse(self, rows: np.ndarray, message: str, column: str) -> NoReturn:
        """Raise an error that names the rows in a mask, and quotes the first of their cells."""
        first = cell_text(self.frame[column].iloc[int(np.argmax(rows))])
        place = self.where(rows if not rows.all() else 0, column)
        raise InputError(f"{place}: '{first[:60]}'. {message}")

    def labels(self, name: str) -> np.ndarray:
        """An object array of text, with None where the cell is missing."""
        codes, distinct = pd.factorize(self.frame[self.column(name)])
        texts = [cell_text(cell) for cell in distinct.tolist()]
        return np.array([*(None if is_missing(text) else text for text in texts), None], dtype=object)[codes]

    def cells(self, header: str) -> pd.Series:
        """A column as found, in which every spelling of a missing cell is NA."""
        column = self.frame[header]
        return (
            column
            if pd.api.types.is_numeric_dtype(column)
            else column.where(self.labels(header).astype(bool))
        )

    def sorted(self) -> "Table":
        """The rows in an order of their own, so that folds and seeds do not depend on the file's."""
        return self.take(np.argsort(self.contents(), kind="stable"))

    def contents(self) -> np.ndarray:
        """Each row as one text, by which rows can be sorted whatever order they came in."""
        return np.array(["\t".join(map(str, row)) for row in self.frame.to_numpy(object).tolist()], object)

    def names(self, key: str = "borehole") -> np.ndarray:
        """Hole, face or fault names as text. The row number stands in where there is none."""
        header = self.find(key)
        cells = self.frame[header].to_numpy(dtype=object, na_value=None) if header else [None] * len(self)
        names = [cell_text(cell) or str(row) for cell, row in zip(cells, self.rows.tolist(), strict=True)]
        return np.array(names, dtype=object)

    @merged_notes()
    def factors(self, names: Iterable[str]) -> pd.DataFrame:
        """Floats for a model, under headers from which `recognise` gets the right term and unit."""
        columns = {}
        for name in names:
            header, heading = self.column(name), self.heading(name)
            built_in = recognise(header)
            if heading is None or (
                built_in and (built_in.term.key, built_in.scale) == (heading.term.key, heading.scale)
            ):
                columns[header] = self.as_written(name)
            elif REPEAT_SUFFIX.search(header) and len(self.candidates(heading.term.key)) > 1:
                columns[header] = self.numbers(name)
            else:
                columns[heading.term.column] = self.numbers(name)
        factors = pd.DataFrame(columns, index=self.frame.index)
        factors.attrs["synthetic"] = self.synthetic
        return factors

    @merged_notes()
    def cleaned(self) -> pd.DataFrame:
        """Every column, with measurements as numbers in the unit of their header."""
        frame = self.frame.copy(deep=False)
        for header in self.numeric_columns():
            if self.heading(header) is not None:
                frame[header] = self.as_written(header)
            elif not pd.api.types.is_numeric_dtype(frame[header]):
                try:
                    frame[header] = self.as_written(header)
                except InputError:
                    self.note(
                        _("Column '{header}' stays text, as not all its cells are numbers.").format(
                            header=header
                        )
                    )
        return frame

    def numeric_columns(self) -> list[str]:
        """The headers that could be factors: mostly numbers, and not names, classes or coordinates."""
        return [
            header
            for header in self.frame
            if ((heading := self.heading(header)) is None or heading.term.role == "measure")
            and not UNNAMED.fullmatch(header)
            and fold(header) != "synthetic"
            and share_of_numbers(self.frame[header]) > 0.5
        ]


def read_table(
    path: Data,
    *,
    layer: str | None = None,
    columns: Mapping[str, str] | None = None,
    vocabulary: PathName | None = None,
    kind: str = "table",
    answers: Mapping[str, str] | None = None,
) -> Table:
    """Read a table, and recognise its columns and their units.

    Parameters
    ----------
    path : path, DataFrame, GeoDataFrame, GeoSeries or shapely shapes
        A CSV or other delimited file, a workbook or a GIS layer, or the same in memory, which is never
        changed. Messages give a file's row numbers and a frame's index.
    layer : str, optional
        The sheet or layer, where the file has several. ``"file.gpkg|layername=NAME"`` does the same.
    columns : mapping of str to str, optional
        The header of each term that is not recognised, as in ``{"water_pressure": "P1"}``.
    vocabulary : path, optional
        A TOML file of further column names.
    kind : {"table", "points", "lines", "polygons"}
        Picks among the layers of a file.
    answers : mapping of str to str, optional
        Answers to the questions with which an earlier call stopped, by their ids.

    Returns
    -------
    Table
        ``frame`` holds the cells as found, ``mapping`` the term of each header, and ``numbers(term)``
        the values in the standard unit.

    Examples
    --------
    >>> import pandas as pd
    >>> from geohazard import read_table
    >>> table = read_table(pd.DataFrame({"孔号": ["K1", "K2"], "水压/kPa": [4200, 3100]}))
    >>> table.mapping
    {'孔号': 'borehole', '水压/kPa': 'water_pressure'}
    >>> table.numbers("water_pressure").tolist()
    [4.2, 3.1]
    """
    if answers:
        with asking(answers):
            return read_table(path, layer=layer, columns=columns, vocabulary=vocabulary, kind=kind)
    words = load_vocabulary(vocabulary)
    if not isinstance(path, str | PathLike):
        return Table(read_frame(path), words, columns)
    source = open_source(path, layer)
    if source.path.suffix.lower() in LAYER_SUFFIXES:
        from geohazard.io.layers import read_layer

        sheet = read_layer(source, kind)
    elif _is_workbook(source):
        from geohazard.io.workbook import read_sheet

        sheet = read_sheet(source, words, _name_headers(columns, words))
    else:
        sheet = read_delimited(source, words, _name_headers(columns, words))
    return _shown(Table(sheet, words, columns))


def read_tables(
    path: Data, *, columns: Mapping[str, str] | None = None, vocabulary: PathName | None = None
) -> list[Table]:
    """Every sheet of a workbook, or the one table of any other file."""
    if not isinstance(path, str | PathLike) or not _is_workbook(source := open_source(path)):
        return [read_table(path, columns=columns, vocabulary=vocabulary)]
    from geohazard.io.workbook import read_sheets

    words = load_vocabulary(vocabulary)
    return [
        _shown(Table(sheet, words, columns))
        for sheet in read_sheets(source, words, _name_headers(columns, words))
    ]


def _shown(table: Table) -> Table:
    """Rows are hidden both to withdraw them and by a filter that was left on."""
    if not (hidden := np.isin(table.rows, table.sheet.hidden)).any():
        return table
    choices = {"use": _("Use them like the other rows"), "skip": _("Leave them out")}
    cause = _("These rows are hidden in the spreadsheet. Do they count?")
    answer = table.ask(("hidden_rows", table.source), cause, choices, hidden)
    return table if answer == "use" else table.take(np.flatnonzero(~hidden))


def _is_workbook(source: Source) -> bool:
    with source.path.open("rb") as file:
        return file.read(4) in _WORKBOOK_SIGNATURES


def _name_headers(columns: Mapping[str, str] | None, vocabulary: Vocabulary) -> Collection[str]:
    return [header for key, header in (columns or {}).items() if vocabulary.term(key).role == "name"]
