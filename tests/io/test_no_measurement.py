"""Cells, rows and files that must not pass for measurements."""

import numpy as np
import openpyxl
import pytest
import xlsxwriter
import xlwt

from geohazard.errors import InputError, OpenQuestions
from geohazard.geology.water_classes import classes_from_labels, with_levels
from geohazard.io.table import read_table
from geohazard.terms.text import _, use_language
from geohazard.terms.vocabulary import load_vocabulary, recognise


@pytest.mark.parametrize(
    "cell", ["-999", "-9999.0", "-999.25", "-32768", "1.70141e38", "-3.4e38", "ND", "未检出"]
)
def test_codes_are_missing(save, cell):
    table = read_table(save(f"hole,water level\nA,380\nB,{cell}\n"))
    np.testing.assert_array_equal(table.numbers("water_level"), [380, np.nan])


def test_a_deep_seam_may_lie_at_minus_999(save):
    table = read_table(save("hole,煤层底板标高\nA,-985\nB,-999\nC,-9999\n"))
    np.testing.assert_array_equal(table.numbers("seam_floor_elevation"), [-985, -999, np.nan])


@pytest.mark.parametrize("cell", ["#REF!", "#DIV/0!", "=B2*2"])
@pytest.mark.parametrize("header", ["q", "unit_inflow"])
def test_a_cell_without_a_result_is_refused(save_book, cell, header):
    table = read_table(save_book({"孔": [["hole", header], ["A", 0.5], ["B", cell], ["C", cell]]}))
    with pytest.raises(InputError, match=r"row 3, 4.*no result"):
        table.numbers("unit_inflow")


def test_a_stored_result_counts_and_a_placeholder_does_not(tmp_path):
    for name, result in (("done.xlsx", 1.5), ("not.xlsx", 0)):
        with xlsxwriter.Workbook(tmp_path / name) as book:
            sheet = book.add_worksheet()
            sheet.write_column(0, 0, ["hole", "A", "B"])
            sheet.write_column(0, 1, ["q", 0.5])
            sheet.write_formula(2, 1, "=B2*3", None, result)
    assert read_table(tmp_path / "done.xlsx").numbers("q").tolist() == [0.5, 1.5]
    with pytest.raises(InputError, match=r"=B2\*3"):
        read_table(tmp_path / "not.xlsx").numbers("q")


def test_hidden_rows_are_asked_about(save_book):
    book = openpyxl.load_workbook(path := save_book({"S": [["hole", "q"], ["A", 1], ["B", 2], ["C", 3]]}))
    book["S"].row_dimensions[3].hidden = True
    book.save(path)
    with pytest.raises(OpenQuestions) as stop:
        read_table(path)
    (question,) = stop.value.questions
    assert question.rows == (3,)
    assert [list(read_table(path, **c.setting).names()) for c in question.choices] == [
        ["A", "B", "C"],
        ["A", "C"],
    ]


def test_an_old_workbook_shows_its_errors_and_hidden_rows(tmp_path):
    sheet = (book := xlwt.Workbook()).add_sheet("钻孔")
    for row, cells in enumerate([("hole", "q"), ("A", 1), ("B", 2), ("C",)]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    sheet.row(2).hidden = True
    sheet.row(3).set_cell_error(1, "#REF!")
    book.save(tmp_path / "old.xls")
    table = read_table(tmp_path / "old.xls", answers={"hidden_rows": "skip"})
    assert table.names().tolist() == ["A", "C"]
    with pytest.raises(InputError, match=r"row 4.*#REF!"):
        table.numbers("q")


def test_a_table_without_a_header_loses_no_row(save):
    path = save("".join(f"K{n},,50017{n}.25,420014{n}.5,120{n}.3\n" for n in range(5)), "cass.dat")
    with pytest.raises(OpenQuestions, match="No row of column names"):
        read_table(path)
    assert read_table(path, answers={"no_header": "numbered"}).labels("column_1")[[0, -1]].tolist() == [
        "K0",
        "K4",
    ]


def test_statistics_are_not_holes(save):
    rows = "".join(f"{word},0.2\n" for word in ("A", "B", "最大值", "Median", "Std", "Std. Dev.", "变异系数"))
    assert read_table(save("孔号,单位涌水量\n" + rows)).names().tolist() == ["A", "B"]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Seam data\n3\nX\nY\nThickness\n10 20 3.1\n", "GSLIB"),
        ('"GROUP","LOCA"\n"HEADING","LOCA_ID","LOCA_NATE"\n', "AGS"),
        ("# a log\n~Version\nVERS. 2.0\n", "LAS"),
        ("%PDF-1.7\n", "PDF"),
    ],
)
def test_other_formats_are_named(save, text, name):
    with pytest.raises(InputError, match=f"{name} files"):
        read_table(save(text, "data.dat"))


def test_a_table_written_by_r_keeps_its_columns(save):
    table = read_table(save('"Site" "Na"\n"1" 11 3.5\n"2" 12 6.5\n"3" 13 1\n', "r.txt"))
    assert table.numbers("sodium").tolist() == [3.5, 6.5, 1]


@pytest.mark.parametrize(
    ("header", "key", "scale"),
    [
        ("钻孔名", "borehole", 1),
        ("LocationID", "borehole", 1),
        ("XCOLLAR", "x", 1),
        ("GroundLevel", "collar_elevation", 1),
        ("Water level (mbgl)", "water_depth", 1),
        ("Sulfate as SO4", "sulphate", 1),
        ("Calcium, dissolved (mg/L)", "calcium", 1),
        ("Bicarbonate Alkalinity as CaCO3", "bicarbonate", 61.017 / 50.04),
        ("Specific capacity (gpm/ft)", "unit_inflow", 3.785411784 / 60 / 0.3048),
    ],
)
def test_headers_of_other_programs(header, key, scale):
    assert (recognise(header).term.key, recognise(header).scale) == (key, pytest.approx(scale, 1e-3))


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_label_that_is_written_is_read(language):
    words = load_vocabulary()
    with use_language(language):
        headers = {
            t.key: f"{_(t.label)} ({t.unit})".removesuffix(" ()")
            for t in words.terms.values()
            if t.role != "log"
        }
    unread = {
        key: h
        for key, h in headers.items()
        if (key, 1) not in [(r.term.key, r.scale) for r in words.readings(h)]
    }
    assert not unread


@pytest.mark.parametrize(
    "words",
    [
        ("medium", "strong", "very strong"),
        ("中", "强", "极强"),
        ("moderate", "high", "very high"),
        ("中等", "较强", "极强"),
    ],
)
def test_class_words_keep_their_hazard_without_the_driest_class(words):
    codes, scheme = classes_from_labels(words, None)
    assert [with_levels(scheme, None).levels[code - 1] for code in codes] == [2, 3, 4]
