import warnings

import pytest

from geohazard.errors import DataWarning


@pytest.fixture(autouse=True)
def _notes_are_read_from_the_table():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DataWarning)
        yield


@pytest.fixture
def save(tmp_path):
    def write(text, name="holes.csv", encoding="utf-8"):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.fixture
def save_book(tmp_path):
    def write(sheets, name="book.xlsx", merge=()):
        import openpyxl

        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
            for cells in merge:
                sheet.merge_cells(cells)
        book.save(tmp_path / name)
        return tmp_path / name

    return write
