import pytest
from hypothesis import given
from hypothesis import strategies as st

from geohazard.errors import InputError
from geohazard.terms.vocabulary import load_vocabulary, recognise

TERMS = [known for known in load_vocabulary().terms.values() if known.role != "log"]
BRACKETS = ["{} ({})", "{}（{}）", "{}[{}]", "{}/{}", "{}_{}", "{}\n({})", "{}【{}】"]
UNITS = {
    "length": {"m": 1, "cm": 0.01, "ft": 0.3048},
    "pressure": {"MPa": 1, "kPa": 0.001, "bar": 0.1},
    "fraction": {"%": 0.01},
}


@pytest.mark.parametrize(
    ("header", "key", "scale"),
    [
        ("水压P/kPa", "water_pressure", 0.001),
        ("单位涌水量 L/(s·m)", "unit_inflow", 1),
        ("Unit inflow (m2/d)", "unit_inflow", 1 / 86.4),
        ("岩芯采取率（%）", "core_recovery", 0.01),
        ("WaterPressure", "water_pressure", 1),
        ("seam_thickness_m (m)", "seam_thickness", 1),
        ("纵坐标", "northing", 1),
        ("SO42-", "sulphate", 1),
    ],
)
def test_headers(header, key, scale):
    heading = recognise(header)
    assert (heading.term.key, heading.scale) == (key, pytest.approx(scale))


@pytest.mark.parametrize(
    "header", ["water pressure (kg)", "seam_thickness_m (cm)", "water_pressure_std", "抗拉强度"]
)
def test_what_is_not_understood_is_not_guessed(header):
    assert recognise(header) is None


def test_every_name_means_its_own_term():
    for known in TERMS:
        for name in (known.column, *known.names):
            assert (recognise(name).term.key, recognise(name).scale) == (known.key, 1), name


@given(st.data(), st.sampled_from(BRACKETS), st.sampled_from([str, str.upper, str.title]))
def test_any_name_with_any_unit_in_any_brackets(data, brackets, case):
    known = data.draw(st.sampled_from([known for known in TERMS if known.quantity in UNITS]))
    unit, scale = data.draw(st.sampled_from(list(UNITS[known.quantity].items())))
    heading = recognise(brackets.format(case(data.draw(st.sampled_from(known.names))), unit))
    assert (heading.term.key, heading.scale) == (known.key, scale)


@given(st.text())
def test_any_header_has_a_positive_scale_or_no_meaning(header):
    assert all(heading.scale > 0 for heading in load_vocabulary().readings(header))


def test_a_users_own_names_are_added(tmp_path):
    (path := tmp_path / "words.toml").write_text('[terms.water_pressure]\nnames = ["ciśnienie"]', "utf-8")
    words = load_vocabulary(path)
    assert words.recognise("Ciśnienie [kPa]").scale == 0.001
    assert words.recognise("水压").term.key == "water_pressure"


def test_a_slip_in_a_users_file_is_named(tmp_path):
    (path := tmp_path / "words.toml").write_text('[terms.water_pressure]\nnmaes = ["p"]')
    with pytest.raises(InputError, match="nmaes"):
        load_vocabulary(path)
