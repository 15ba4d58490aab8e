import datetime
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyogrio
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from geohazard.errors import DataWarning, InputError
from geohazard.io.table import read_table

NAMES, PRESSURES, THICKNESSES = ["007", "3-1", "Ⅲ上"], [4.2, 0.5, 1.25], [55.6, 40.0, 61.5]
BODY = "007,4.2,55.6\n3-1,0.5,40\nⅢ上,1.25,61.5\n"
CLEAN = f"borehole,water_pressure_mpa,aquiclude_thickness_m\n{BODY}"
CHINESE = f"孔号,水压/MPa,隔水层厚度（m）\n{BODY}"
ROWS = [list(row) for row in zip(NAMES, PRESSURES, THICKNESSES, strict=True)]

VARIANTS = {
    "chinese": CHINESE,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "full-width commas": CHINESE.replace(",", "，"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "old mac lines": CLEAN.replace("\n", "\r"),
    "title": f"某矿钻孔一览表\n单位：m\n\n{CHINESE.replace('/MPa', '')}",
    "counts above": f"3,2,flow\n{CLEAN}",
    "separator line": f"sep=;\n{CLEAN.replace(',', ';')}",
    "two header rows": f"孔号,底板,\n,水压/MPa,隔水层厚度/m\n{BODY}",
    "unit row": f"hole,water pressure,aquiclude thickness\n,MPa,m\n{BODY}",
    "unit given twice": CLEAN.replace("_m\n", "_m\n,MPa,m\n"),
    "dashes for units": CLEAN.replace("_m\n", "_m\n,-,-\n"),
    "footers": f"{CHINESE}合计,5.95,157.1\n平均,1.98,52.4\n备注：水压为实测值\n",
    "unlabelled total": f"{CLEAN},5.95,157.1\n",
    "empty rows": CLEAN.replace("\n3-1", "\n\n,,\n   \n3-1") + ",,\n\n",
    "page header": CHINESE.replace("3-1", "孔号,水压/MPa,隔水层厚度（m）\n3-1"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "other units": "hole,水压(kPa),隔水层厚度[cm]\n007,4200,5560\n3-1,500,4000\nⅢ上,1250,6150\n",
    "unit in the title": "钻孔一览表（单位：kPa）\nhole,水压,隔水层厚度\n"
    "007,4200,55.6\n3-1,500,40\nⅢ上,1250,61.5\n",
    "units in cells": CLEAN.replace("4.2,55.6", "4200 kPa,55.6m"),
    "code fence": f"```csv\n{CLEAN}```\n",
}


def assert_is_the_clean_table(table):
    assert list(table.names()) == NAMES
    assert table.numbers("water_pressure").tolist() == PRESSURES
    assert table.numbers("aquiclude_thickness").tolist() == THICKNESSES


@pytest.mark.parametrize("variant", VARIANTS)
def test_layouts_give_the_clean_result(save, variant):
    assert_is_the_clean_table(read_table(save(VARIANTS[variant])))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk", "gb18030"])
@pytest.mark.parametrize("text", [CLEAN, CHINESE], ids=["one chinese name", "chinese headers"])
def test_encodings(save, text, encoding):
    assert_is_the_clean_table(read_table(save(text, encoding=encoding)))


@pytest.mark.parametrize(("name", "encoding"), [("Müller", "cp1252"), ("Rië Nôsâ-Boçlérî", "utf-8")])
def test_european_names(save, name, encoding):
    assert read_table(save(CLEAN.replace("Ⅲ上", name), encoding=encoding)).names()[2] == name


def test_an_encoding_can_be_stated(save):
    path = save(CLEAN.replace("Ⅲ上", "Łódź"), encoding="cp1250")
    assert "encoding=" in read_table(path).notes[0]
    assert read_table(f"{path}|encoding=cp1250").names()[2] == "Łódź"


@pytest.mark.parametrize("name", ["book.xlsx", "misnamed.xls", "misnamed.csv"])
def test_workbook_with_a_title_and_merged_header(save_book, name):
    rows = [
        ["钻孔一览表"],
        ["孔号", "底板"],
        [None, "水压/MPa", "隔水层厚度/m"],
        *ROWS,
        ["合计", 5.95, 157.1],
    ]
    table = read_table(save_book({"孔": rows, "空": []}, name, merge=["A1:C1", "A2:A3", "B2:C2"]))
    assert_is_the_clean_table(table)
    assert table.rows.tolist() == [4, 5, 6]


@pytest.mark.parametrize("suffix", ["ods", "gpkg"])
def test_tables_written_by_gdal(tmp_path, suffix):
    path = tmp_path / f"holes.{suffix}"
    pyogrio.write_dataframe(pd.DataFrame(ROWS, columns=["孔号", "水压", "隔水层厚度"]), path)
    assert_is_the_clean_table(read_table(path))


def test_text_named_as_a_workbook(save):
    assert_is_the_clean_table(read_table(save(VARIANTS["tabs"], "holes.xls")))


def test_several_sheets_are_asked_about(save_book):
    path = save_book({name: [["孔号", "水压", "隔水层厚度"], *ROWS] for name in ("north", "south")})
    with pytest.raises(InputError, match="north, south"):
        read_table(path)
    assert_is_the_clean_table(read_table(f"{path}|layername=south"))


def test_a_name_turned_into_a_date_is_pointed_out(save_book):
    table = read_table(save_book({"a": [["孔号", "水压"], ["1-1", 1], [datetime.date(2024, 3, 1), 2]]}))
    assert "row 3 is a date" in table.notes[0]


def test_what_is_set_aside_is_warned_of(save):
    with pytest.warns(DataWarning, match=r"row 5 \(合计\), 6 \(平均\), 7"):
        read_table(save(VARIANTS["footers"]))


def test_a_last_hole_without_values_is_kept(save):
    assert list(read_table(save(f"{CLEAN}ZK9,,\n")).names()) == [*NAMES, "ZK9"]


def test_missing_below_detection_and_zero_differ(save):
    values = read_table(save("sample,Ca\na,0\nb,<0.02\nc,未测\nd,ND\ne,3\n")).numbers("calcium")
    np.testing.assert_array_equal(values, [0, 0.01, np.nan, 0.01, 3])


@pytest.mark.parametrize(
    "text",
    ["采取率\n0.85\n0.6", "采取率\n85%\n0.6", "采取率(%)\n85\n60", "采取率\n85\n60", "采取率/%\n0.85\n0.6"],
)
def test_shares(save, text):
    assert read_table(save(text)).numbers("core_recovery").tolist() == pytest.approx([0.85, 0.6])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.5", "3200", r"holes.csv, row 3, column 'water_pressure_mpa': '3200'.*between 0 and 30 MPa"),
        ("61.5", "-61.5", r"row 4, column 'aquiclude_thickness_m': '-61.5'"),
        ("0.5", "high", r"row 3.*'high'. This is not a number"),
        ("0.5", "0,5", "Row 3 has more cells"),
        ("3-1", '"3-1', "quotation mark in row 3"),
        (BODY, "", "no rows of data"),
        (CLEAN, "", "empty"),
        (CLEAN, "1,2\n3,4\n", "No row of column names"),
        (CLEAN, "<html><table>", "web page"),
    ],
)
def test_faults_are_named(save, old, new, message):
    with pytest.raises(InputError, match=message):
        read_table(save(CLEAN.replace(old, new))).cleaned()


def test_two_columns_for_one_term_are_asked_about(save):
    path = save("孔号,奥灰水压,太灰水压(kPa)\nA,4,2000\n")
    with pytest.raises(InputError, match="奥灰水压, 太灰水压"):
        read_table(path).numbers("water_pressure")
    assert read_table(path, columns={"water_pressure": "太灰水压"}).numbers("water_pressure") == [2]


def test_an_assigned_column_reaches_models_under_the_standard_header(save):
    table = read_table(save("hole,P1 (kPa),synthetic\nA,4200,true\n"), columns={"water_pressure": "P1"})
    factors = table.factors(table.numeric_columns())
    assert factors.to_dict("list") == {"water_pressure_mpa": [4.2]}
    assert factors.attrs["synthetic"]


@settings(max_examples=60)
@given(
    values=st.lists(st.integers(1, 2999), min_size=2, max_size=8),
    separator=st.sampled_from(",;\t|"),
    above=st.sampled_from([[], ["Borehole list"], ["钻孔一览表", ""], ["Mine: North", "Date: 2024-01-02"]]),
    below=st.sampled_from([[], [""], ["Note: measured in May"], ["备注"]]),
    order=st.permutations(range(3)),
)
def test_any_layout_keeps_every_row(values, separator, above, below, order):
    mark = "," if separator == ";" else "."
    rows = [[f"{n:03}", f"{v / 100:.2f}".replace(".", mark), "泥岩"] for n, v in enumerate(values)]
    lines = [separator.join(row[n] for n in order) for row in [["孔号", "水压", "顶板"], *rows]]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "holes.csv").write_text("\n".join([*above, *lines, *below]), "utf-8")
        table = read_table(path)
    assert list(table.names()) == [row[0] for row in rows]
    assert table.numbers("water_pressure").tolist() == [value / 100 for value in values]
    assert table.rows[0] == len(above) + 2


@settings(max_examples=300)
@given(st.binary(max_size=60) | st.text('xy孔1.,;"\t \n\r\0-', max_size=40).map(str.encode))
def test_any_bytes_give_a_table_or_a_message(data):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "holes.csv").write_bytes(data)
        try:
            table = read_table(path)
            assert len(table.cleaned()) == len(table.rows) > 0
        except InputError as error:
            assert "holes.csv" in str(error)
