import pytest

from geohazard.terms.vocabulary import recognise

HEADERS = {
    "sodium_potassium": ["K+Na", "Na+K", "NaK", "K++Na+", "Na⁺ + K⁺", "Na_K", "钾钠", "K++Na+/(mg·L-1)"],
    "sodium": ["Na", "NA", "Na+", "Sodium", "钠离子"],
    "potassium": ["K", "K⁺", "钾"],
    "calcium": ["Ca", "Ca2+", "Ca²⁺", "Ca++", "Ca+2", "Ca（mg/L）", "ρ(Ca2+)/(mg·L-1)", "钙", "Calcium (Ca)"],
    "magnesium": ["Mg", "mg", "Mg2+ mg/L", "镁"],
    "bicarbonate": ["HCO3", "HCO3-", "HCO₃⁻", "HCO₃^-", "重碳酸根"],
    "carbonate": ["CO3", "CO32-", "碳酸根"],
    "sulphate": ["SO4", "SO42-", "SO₄²⁻", "SO4^2-", "SO4 2-", "SO4--", "Sulfate", "硫酸根"],
    "chloride": ["Cl", "CL-", "Cl⁻", "氯化物"],
    "hardness": ["Hardness", "Total hardness", "总硬度"],
    "tds": ["TDS", "矿化度"],
    "ph": ["pH", "PH", "pH值", "pH (25 °C)"],
}


@pytest.mark.parametrize(
    ("key", "header"), [(key, each) for key, headers in HEADERS.items() for each in headers]
)
def test_headers_as_laboratories_write_them(key, header):
    heading = recognise(header)
    assert (heading.term.key, heading.scale) == (key, 1)


@pytest.mark.parametrize(
    ("header", "mg_per_unit"),
    [
        ("Ca (meq/L)", 20.04),
        ("Ca2+ mmol/L", 40.08),
        ("SO4/(meq·L-1)", 48.03),
        ("SO4_mmol_l", 96.06),
        ("Cl (g/L)", 1000),
        ("Mg (µg/L)", 0.001),
        ("HCO3 (mg/L as CaCO3)", 1.219),
        ("总硬度(德国度)", 17.85),
        ("Hardness (mmol/L)", 100.09),
    ],
)
def test_units_match_the_handbook_factors(header, mg_per_unit):
    assert recognise(header).scale == pytest.approx(mg_per_unit, rel=1e-3)


@pytest.mark.parametrize(
    "header", ["Ca/Mg", "Na/Cl", "Na/K", "Ca+Mg", "Ca (%)", "Ca meq%", "K (m/d)", "CaCO3"]
)
def test_ratios_and_shares_are_not_concentrations(header):
    assert recognise(header) is None
