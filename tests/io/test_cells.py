import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geohazard.io.cells import Kind, decimal_marks, parse_cell, shield_formula, unshield_formula

FULL_WIDTH = str.maketrans("0123456789.-<", "０１２３４５６７８９．－＜")
POINT, COMMA = frozenset("."), frozenset(",")


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("85%", 85, "%"),
        ("−3.5", -3.5, ""),
        ("1.2×10⁻³", 0.0012, ""),
        ("1,234.5", 1234.5, ""),
        ("1.234,5", 1234.5, ""),
        ("1 234,5", 1234.5, ""),
        ("4.2 MPa", 4.2, "MPa"),
        ("12米", 12, "米"),
        ("113:30:36", 113.51, "°"),
        ("39°15′00″S", -39.25, "°"),
        ("0", 0, ""),
    ],
)
def test_spellings_of_numbers(text, value, unit):
    assert parse_cell(text) == (Kind.NUMBER, pytest.approx(value), unit)


@pytest.mark.parametrize("text", ["", " ", "-", "—", "/", "未测", "N/A"])
def test_missing_is_not_zero(text):
    cell = parse_cell(text)
    assert cell.kind is Kind.MISSING
    assert math.isnan(cell.value)


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("<0.01", 0.01),
        ("＜0.01", 0.01),
        ("0.01L", 0.01),
        ("ND", math.nan),
        ("n.d.", math.nan),
        ("未检出", math.nan),
    ],
)
def test_below_detection(text, limit):
    assert parse_cell(text)[:2] == (Kind.BELOW_DETECTION, pytest.approx(limit, nan_ok=True))


@pytest.mark.parametrize("text", ["3-1", "1.2.3", "about 5", ">100", "#DIV/0!", "1e999", "5~8", "1,23,4"])
def test_other_text_is_no_number(text):
    assert parse_cell(text).kind is Kind.TEXT


def test_the_file_settles_a_lone_comma():
    assert parse_cell("1,234").kind is Kind.AMBIGUOUS
    assert parse_cell("1,234", decimal_marks(["0,5"])).value == 1.234
    assert parse_cell("1,234", decimal_marks(["0.5"])).value == 1234


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_any_float_reads_back(number):
    assert parse_cell(repr(number)).value == number
    assert parse_cell(repr(number).translate(FULL_WIDTH)).value == number
    assert parse_cell(repr(number).replace(".", ","), COMMA).value == number


@given(st.integers(-(10**12), 10**12), st.sampled_from([",.", ".,", " ,", "\xa0,", "'."]))
def test_any_grouping_of_thousands_reads_back(cents, marks):
    text = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert parse_cell(text).value == cents / 100


@given(st.text() | st.text("0123456789.,-+eE<%°:'×^ L٣"), st.sampled_from([frozenset(), POINT, COMMA]))
def test_any_text_has_a_reading(text, marks):
    cell = parse_cell(text, marks)
    assert math.isfinite(cell.value) == (cell.kind is Kind.NUMBER) or cell.kind is Kind.BELOW_DETECTION


@given(st.text("=+-@'1a \t"))
def test_shielding_disarms_and_is_undone(text):
    shielded = shield_formula(text)
    assert unshield_formula(shielded) == text
    assert not (shielded.lstrip().startswith(("=", "@")) and len(shielded.strip()) > 1)
