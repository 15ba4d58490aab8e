"""Read Excel and OpenDocument workbooks, whatever their file name ends in."""

import io
import re
import zipfile
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from geohazard.errors import InputError
from geohazard.io.body import UNNAMED, make_sheet, name_columns
from geohazard.io.cells import cell_text, decimal_marks
from geohazard.io.excel_marks import column_number, excel_marks
from geohazard.io.header import HEAD_ROWS, find_header
from geohazard.io.source import Sheet, Source
from geohazard.terms.text import _, listing
from geohazard.terms.vocabulary import Vocabulary

_EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')


def read_sheet(source: Source, vocabulary: Vocabulary, text_headers: Collection[str]) -> Sheet:
    """The sheet that was named, or the only one that holds a table."""
    if source.layer is not None:
        return read_sheets(source, vocabulary, text_headers)[0]
    sheets = read_sheets(source, vocabulary, text_headers)
    tables = [sheet for sheet in sheets if _holds_numbers(sheet)] or sheets
    source.choose_layer([str(sheet.source.layer) for sheet in tables], [])
    if others := [sheet.source.layer for sheet in sheets if sheet is not tables[0]]:
        tables[0].notes.append(
            _("Sheets without a table of numbers were not read: {sheets}.").format(sheets=listing(others))
        )
    return tables[0]


def read_sheets(source: Source, vocabulary: Vocabulary, text_headers: Collection[str]) -> list[Sheet]:
    """The sheet that was named, or every visible one that has a header and rows."""
    source.check_bytes(source.path.stat().st_size)
    try:
        if zipfile.is_zipfile(source.path):
            _check_unpacked_size(source)
        data = source.path.read_bytes()
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if source.layer is not None:
            names = [str(source.choose_layer([], book.sheet_names).layer)]
        else:
            names = [
                about.name
                for about in book.sheets_metadata
                if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
            ]
        # Calamine does not give the merged cells of an OpenDocument file.
        is_excel = b"mimetype" not in data[:100]
        pages = [book.get_sheet_by_name(name, load_merged_cells=is_excel) for name in names]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise source.error(
            _(
                "This cannot be opened as a workbook ({error}). It may be damaged or have a password: "
                "open it in a spreadsheet and save it again as .xlsx."
            ).format(error=error)
        ) from error
    sheets, refusals = [], []
    for page in pages:
        try:
            if page.height:
                sheets.append(
                    _read_page(replace(source, layer=page.name), page, data, vocabulary, text_headers)
                )
        except InputError as refusal:
            refusals.append(refusal)
    if not sheets:
        raise refusals[0] if refusals else source.error(_("The table is empty."))
    sheets[0].notes += [_("Not read: {reason}").format(reason=refusal) for refusal in refusals]
    return sheets


def _holds_numbers(sheet: Sheet) -> bool:
    frame = sheet.frame
    return (
        frame.shape[1] > 1
        and frame.head(HEAD_ROWS).map(lambda c: cell_text(c)[-1:].isdigit()).mean().max() > 0.5
    )


def _check_unpacked_size(source: Source) -> None:
    """A sheet is held as a full rectangle, so one cell in the far corner would take all memory."""
    with zipfile.ZipFile(source.path) as archive:
        source.check_bytes(sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                with archive.open(name) as member:
                    extent = _EXTENT.search(member.read(4096))
                if extent:
                    # Formatting alone often reaches the last column, so only the area is judged here.
                    source.check_cells(int(extent[2]) * column_number(extent[1]))


def _merged_ranges(page: Any) -> list[Any]:
    try:
        return page.merged_cell_ranges or []
    except MergedCellsNotSupported:
        return []


def _read_page(
    source: Source, page: Any, data: bytes, vocabulary: Vocabulary, text_headers: Collection[str]
) -> Sheet:
    source.check_shape(page.height, page.width)
    cells = page.to_python(skip_empty_area=False)
    head = cells[:HEAD_ROWS]
    header = find_header(source, head, vocabulary)
    grid = np.array(cells, dtype=object)
    grid[grid == ""] = None
    broken, hidden = excel_marks(data, page.name)
    if broken:
        # Such cells in the last rows or columns lie beyond what was read.
        height, width = np.maximum(np.max(list(broken), axis=0) + 1, grid.shape)
        source.check_shape(height, width)
        grid, read = np.full((height, width), None), grid
        grid[: len(read), : read.shape[1]] = read
    for place, text in broken.items():
        grid[place] = text
    spread, copies = [], np.zeros(grid.shape, bool)
    for (top, left), (bottom, _right) in _merged_ranges(page):
        if (
            header.end <= top < min(bottom, len(grid))
            and left < grid.shape[1]
            and grid[top, left] is not None
        ):
            grid[top : bottom + 1, left] = grid[top, left]
            copies[top + 1 : bottom + 1, left] = True
            spread.append(f"{top + 1}-{bottom + 1}")
    as_text = name_columns(header.names, vocabulary, text_headers)
    sheet = make_sheet(source, pd.DataFrame(grid[header.end :], dtype=object), head, header, as_text)
    sheet.hidden = np.intersect1d(hidden, sheet.rows).astype(int).tolist()
    used = [n for n, name in enumerate(header.names) if name]
    named = [name for name in sheet.frame if not UNNAMED.fullmatch(name)]
    sheet.merged = {
        name: np.flatnonzero(copies[:, n]) + 1
        for name, n in zip(named, used, strict=False)
        if copies[:, n].any()
    }
    typed = {cell for row in head[header.end :] for cell in row if isinstance(cell, str)}
    sheet.decimal_marks = frozenset(source.decimal or "") or decimal_marks(typed)
    if spread:
        sheet.notes.append(
            _("A merged cell counts for each of its rows: {rows}.").format(
                rows=listing(dict.fromkeys(spread))
            )
        )
    dated = [row for row in sheet.rows for n in as_text if hasattr(grid[row - 1, n], "month")]
    if dated:
        sheet.notes.append(
            _(
                "The name in row {rows} is a date: the spreadsheet may have changed a name such as 3-1. "
                "Format the column as text and type it again."
            ).format(rows=listing(dated))
        )
    return sheet
