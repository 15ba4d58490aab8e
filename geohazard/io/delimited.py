"""Read CSV, TSV and other delimited text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from itertools import islice

import numpy as np
import pandas as pd

from geohazard.io.body import make_sheet, name_columns
from geohazard.io.cells import decimal_marks, unshield_formula
from geohazard.io.header import HEAD_ROWS, Header, find_header
from geohazard.io.source import Sheet, Source
from geohazard.terms import decoding
from geohazard.terms.text import _
from geohazard.terms.vocabulary import Vocabulary

_OTHER_FORMATS = {
    "AGS": rb'\s*"(?:GROUP","[A-Z]{4}"\s|\*\*[A-Z]{4}")',
    "GSLIB": rb"[^\n]*\n *\d+[ \d]*\r?\n(?: *[A-Za-z][^\n]*\n){2,}\s*[-.\deE]+[ \t]+[-.\d]",
    "LAS": rb"(?:#.*\n)*\s*~V|LASF",
    "MapGIS": rb"WMAP|GDMP",
    "Access": rb"(?s).{4}Standard (?:Jet|ACE)",
    "SPSS": rb"\$FL[23]",
    "MATLAB": rb"MATLAB \d",
    "PDF": rb"%PDF",
    "RAR": rb"Rar!",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
}
_SEPARATORS = "\t;|,，"
_HEAD_CHARACTERS = 1_000_000
_LEADING_ZERO = re.compile(r"\s*0\d")


def decode(source: Source, data: bytes) -> tuple[str, str]:
    """The text, and the encoding it was in."""
    try:
        return decoding.decode(data, source.encoding)
    except (UnicodeError, LookupError):
        raise source.error(
            _("This is not a table in a known format or text encoding. Save it as .xlsx or as CSV UTF-8.")
        ) from None


def read_delimited(source: Source, vocabulary: Vocabulary, text_headers: Collection[str]) -> Sheet:
    source.check_bytes(source.path.stat().st_size)
    data = source.path.read_bytes()
    line_count = data.count(b"\n") or data.count(b"\r")
    source.check_shape(line_count - 1, 1)
    _refuse_other_formats(source, data[:2000])
    text, encoding = decode(source, data)
    text = text.removeprefix("\ufeff")
    lines = list(islice(io.StringIO(text[:_HEAD_CHARACTERS], newline=""), 4 * HEAD_ROWS))
    try:
        separator = _separator(lines[:HEAD_ROWS])
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        records = [(row, reader.line_num) for row in islice(reader, HEAD_ROWS)]
    except csv.Error as error:
        raise _broken(source, error) from error
    head: list[list[object]] = [[unshield_formula(cell) for cell in row] for row, _line in records]
    width = max(map(len, head), default=0)
    source.check_shape(line_count - 1, width)
    # R writes no header over its row names.
    if (
        separator in " \t"
        and text[:1] == '"'
        and [len(row) for row in head if row][:3] == [width - 1, width, width]
    ):
        head[0].insert(0, "name")
    header = find_header(source, head, vocabulary)
    sample = [row for row, _line in records[header.end :]]
    marks = _marks(source, sample, separator)
    decimal = "," if marks == {","} else "."
    as_text = name_columns(header.names, vocabulary, text_headers)
    padded = {n for row in sample for n, cell in enumerate(row) if _LEADING_ZERO.match(cell)}
    above = records[header.end - 1][1] if header.end else 0
    rest = text[sum(map(len, lines[:above])) :]
    try:
        body = _parse(rest, separator, width, decimal, {*as_text, *padded})
    except pd.errors.ParserError as error:
        raise _broken(source, error, header.end) from error
    if len(body) < line_count - above:
        _refuse_swallowed_rows(source, body, header, separator)
    if "'" in rest or '="' in rest:
        for position in body.select_dtypes(exclude=["number", "bool"]):
            body[position] = body[position].map(_unshield, na_action="ignore")
    sheet = make_sheet(source, body, head, header, as_text, decimal)
    _refuse_shifted_rows(sheet, body, header, max(map(len, head[header.start : header.end]), default=width))
    sheet.decimal_marks = marks
    sheet.form = _("Encoding {encoding}, separator {separator!r}, decimal mark {decimal!r}.").format(
        encoding=encoding, separator=separator, decimal=decimal
    )
    if encoding.startswith("windows") and not source.encoding:
        sheet.notes.append(
            _(
                "The text was read as {encoding}. If names look garbled, save the file as CSV UTF-8, or "
                "write its encoding after the file name, as in '|encoding=cp1252'."
            ).format(encoding=encoding)
        )
    return sheet


def _refuse_other_formats(source: Source, start: bytes) -> None:
    start = start.removeprefix(b"\xef\xbb\xbf")
    if re.match(rb"(?i)\s*<(?:\?xml|!doctype|html|table|meta)", start):
        raise source.error(_("This is a web page or XML. Open it in a spreadsheet and save it as .xlsx."))
    for name, signature in _OTHER_FORMATS.items():
        if re.match(signature, start):
            refusal = _("{format} files are not read as tables. Export the table as CSV or .xlsx.")
            raise source.error(refusal.format(format=name))


def _unshield(cell: object) -> object:
    return unshield_formula(cell) if isinstance(cell, str) else cell


def _separator(lines: list[str]) -> str:
    """The one that cuts most lines into the same number of cells; spaces only as a last resort."""
    content = [line.strip("\r\n ") for line in lines if line.strip()]

    def agreement(separator: str) -> int:
        widths = Counter(len(row) for row in csv.reader(content, delimiter=separator, skipinitialspace=True))
        return max((count for width, count in widths.items() if width > 1), default=0)

    best = max(_SEPARATORS, key=agreement)
    if 2 * agreement(best) > len(content) and agreement(best) >= agreement(" ") - 1:
        return best
    if agreement(" ") > max(agreement(best), 0.7 * len(content)):
        return " "
    return best if agreement(best) else ","


def _marks(source: Source, sample: list[list[str]], separator: str) -> frozenset[str]:
    if source.decimal:
        return frozenset(source.decimal)
    cells = {cell for row in sample for cell in row if "," in cell or "." in cell}
    # A spreadsheet separates with semicolons because its decimal mark is the comma.
    commas_only = separator == ";" and cells and not any("." in cell for cell in cells)
    return decimal_marks(cells) or frozenset("," if commas_only else "")


def _parse(text: str, separator: str, width: int, decimal: str, as_text: set[int]) -> pd.DataFrame:
    if separator == "，":
        text, separator = text.replace("，", ","), ","
    return pd.read_csv(
        io.BytesIO(text.encode()),
        sep=r"\s+" if separator == " " else separator,
        header=None,
        names=range(width),
        index_col=False,
        dtype=dict.fromkeys(as_text, str),
        decimal=decimal,
        keep_default_na=False,
        na_values=[""],
        skip_blank_lines=False,
        skipinitialspace=True,
        low_memory=False,
    )


def _broken(source: Source, error: Exception, rows_above: int = 0) -> Exception:
    if found := re.search(r"fields in line (\d+)", str(error)):
        return _too_many_cells(source, int(found[1]) + rows_above)
    if found := re.search(r"starting at row (\d+)", str(error)):
        return _open_quote(source, int(found[1]) + rows_above + 1)
    return source.error(
        _("This cannot be read as a table ({error}). Look for a quotation mark that is never closed.").format(
            error=error
        )
    )


def _too_many_cells(source: Source, row: int) -> Exception:
    return source.error(
        _(
            "Row {row} has more cells than the header has names. Look for a comma inside a name or a "
            "number, and put that cell in quotation marks."
        ).format(row=row)
    )


def _open_quote(source: Source, row: int) -> Exception:
    return source.error(
        _("A quotation mark in row {row} is not closed in that row. Remove it.").format(row=row)
    )


def _refuse_swallowed_rows(source: Source, body: pd.DataFrame, header: Header, separator: str) -> None:
    """Two stray quotation marks turn the rows between them into one cell."""
    for position in body.select_dtypes(exclude=["number", "bool"]):
        for index, cell in body[position].dropna().items():
            if "\n" in str(cell) and str(cell).count(separator) >= max(body.shape[1] - 1, 2):
                raise _open_quote(source, index + header.end + 1)


def _refuse_shifted_rows(sheet: Sheet, body: pd.DataFrame, header: Header, header_width: int) -> None:
    """An extra separator moves every later value of its row into the wrong column."""
    beyond = body.iloc[sheet.rows - header.end - 1, header_width:].notna().to_numpy()
    if beyond.any():
        raise _too_many_cells(sheet.source, int(sheet.rows[np.argmax(beyond.any(axis=1))]))
