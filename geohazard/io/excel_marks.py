"""What an Excel sheet holds beside its values: errors, formulas without a result, and hidden rows."""

import io
import re
import zipfile
from html import unescape

_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row\b(?=[^>]*\bhidden="(?:1|true)")[^>]*\br="(\d+)"')
_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"([^>/]*)>(.*?)</(?:\w+:)?c>', re.DOTALL)
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/][^<]*")
_VALUE = re.compile(rb"<(?:\w+:)?v>([^<]+)")


def column_number(letters: bytes) -> int:
    """1 for A, 27 for AA."""
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))


def excel_marks(data: bytes, sheet: str) -> tuple[dict[tuple[int, int], str], list[int]]:
    """The text of each cell without a result, by (row, column) from 0, and the hidden rows from 1."""
    if data.startswith(b"\xd0\xcf"):
        return _marks_of_xls(data, sheet)
    xml = _sheet_xml(data, sheet)
    broken: dict[tuple[int, int], str] = {}
    zeros, calculated = dict(broken), False
    for letters, row, kind, cell in _CELL.findall(xml) if b't="e"' in xml or _FORMULA.search(xml) else ():
        place = (int(row) - 1, column_number(letters) - 1)
        value = _VALUE.search(cell)
        formula = _FORMULA.search(cell)
        if value and b't="e"' in kind:
            broken[place] = value[1].decode()
        elif formula and (value or b't="str"' not in kind):
            text = "=" + (unescape(formula[0].partition(b">")[2].decode()) or "…")
            calculated |= bool(value and value[1] != b"0")
            (zeros if value else broken)[place] = text
    # A program that cannot calculate stores 0 for every formula, and asks the spreadsheet to do it.
    if (
        zeros
        and not calculated
        and b'fullCalcOnLoad="1"' in zipfile.ZipFile(io.BytesIO(data)).read("xl/workbook.xml")
    ):
        broken |= zeros
    return broken, [int(row) for row in _HIDDEN_ROW.findall(xml)] if b"hidden=" in xml else []


def _marks_of_xls(data: bytes, sheet: str) -> tuple[dict[tuple[int, int], str], list[int]]:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=data,
        formatting_info=True,
        on_demand=True,
        logfile=io.StringIO(),
        ignore_workbook_corruption=True,
    )
    page = book.sheet_by_name(sheet)
    broken = {
        (row, column): xlrd.error_text_from_code.get(page.cell_value(row, column), "#VALUE!")
        for row in range(page.nrows)
        for column, kind in enumerate(page.row_types(row))
        if kind == xlrd.XL_CELL_ERROR
    }
    return broken, [row + 1 for row, about in page.rowinfo_map.items() if about.hidden]


def _sheet_xml(data: bytes, sheet: str) -> bytes:
    """Empty for a workbook of another format."""
    if (
        not data.startswith(b"PK")
        or "xl/workbook.xml" not in (archive := zipfile.ZipFile(io.BytesIO(data))).namelist()
    ):
        return b""
    sheets = _attributes(archive.read("xl/workbook.xml"), "sheet")
    links = _attributes(archive.read("xl/_rels/workbook.xml.rels"), "Relationship")
    keys = [each["id"] for each in sheets if each["name"] == sheet]
    names = [link["Target"].removeprefix("/").removeprefix("xl/") for link in links if link["Id"] in keys]
    return b"".join(archive.read(name) for name in archive.namelist() if name.removeprefix("xl/") in names)


def _attributes(xml: bytes, tag: str) -> list[dict[str, str]]:
    elements = re.findall(rf"""<(?:\w+:)?{tag}((?:\s+[\w:]+=(?:"[^"]*"|'[^']*'))+)""", xml.decode())
    pairs = (re.findall(r"""(\w+)=(["'])(.*?)\2""", element) for element in elements)
    return [{name: unescape(value) for name, _quote, value in each} for each in pairs]
