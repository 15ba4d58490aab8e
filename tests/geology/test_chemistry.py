import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geohazard.geology.chemistry import hardness, ion_balance, ion_shares, major_ions, water_types
from geohazard.geology.mixing import Mixtures
from geohazard.report.water_diagrams import piper_points

# Standard seawater, in mg/kg.
SEA = {
    "sodium": 10784,
    "potassium": 399,
    "calcium": 412,
    "magnesium": 1284,
    "chloride": 19353,
    "sulphate": 2712,
    "bicarbonate": 105,
    "carbonate": 14,
}
waters = st.lists(st.floats(0.01, 1000), min_size=6, max_size=6).map(lambda meq: np.array([meq]))


def sheet(**values):
    return {key: np.array([value], float) for key, value in values.items()}


def test_seawater_balances_and_is_sodium_chloride():
    assert ion_balance(sheet(**SEA))[0] == pytest.approx(0, abs=0.2)
    assert water_types(major_ions(sheet(**SEA))) == ["Cl-Na"]
    assert hardness(sheet(**SEA))[0] == pytest.approx(2.497 * 412 + 4.118 * 1284, rel=1e-3)


def test_balance_of_six_against_four_milliequivalents():
    ions = sheet(
        sodium_potassium=22.99, calcium=80.16, magnesium=12.15, bicarbonate=122, sulphate=48, chloride=35.45
    )
    assert ion_balance(ions)[0] == pytest.approx(20, abs=0.02)
    assert ion_balance(ions | sheet(nitrate=124))[0] == pytest.approx(0, abs=0.02)


def test_a_missing_ion_is_not_zero():
    lacking = sheet(**SEA | {"sulphate": np.nan})
    assert np.isnan(ion_balance(lacking)[0])
    assert water_types(major_ions(lacking)) == [""]


def test_type_names_ions_from_a_quarter_up_largest_first():
    assert water_types(np.array([[1, 3, 0, 1.4, 2, 0.6]])) == ["SO4·HCO3-Ca·Na"]


@given(waters, st.floats(0.01, 100))
def test_dilution_changes_no_share(meq, dilution):
    assert ion_shares(meq * dilution) == pytest.approx(ion_shares(meq))
    assert ion_shares(meq).reshape(2, 3).sum(axis=1) == pytest.approx([1, 1])


@given(waters)
def test_piper_diamond_lies_where_the_two_projections_cross(meq):
    cations, anions, diamond = piper_points(meq)[:, 0]
    for start, slope in ((cations, np.sqrt(3)), (anions, -np.sqrt(3))):
        across, up = diamond - start
        assert up == pytest.approx(slope * across, abs=1e-9)


def test_piper_corners():
    lime, soda, gypsum, salt = piper_points(
        np.array([[0, 1, 0, 1, 0, 0], [1, 0, 0, 1, 0, 0], [0, 1, 0, 0, 1, 0], [1, 0, 0, 0, 0, 1.0]])
    )[2]
    assert lime[0] < soda[0] == pytest.approx(gypsum[0])
    assert gypsum[0] < salt[0]
    assert soda[1] < lime[1] == pytest.approx(salt[1])
    assert salt[1] < gypsum[1]


@pytest.mark.parametrize("recipe", [(1, 0, 0), (0.7, 0.3, 0), (0.2, 0.5, 0.3)])
def test_tight_end_members_give_the_recipe_back(recipe):
    ends = np.array([[10, 90, 20, 300, 30, 10], [400, 10, 5, 700, 60, 150], [90, 300, 80, 100, 1000, 40.0]])
    sources = np.repeat(range(3), 15)
    known = ends[sources] * np.random.default_rng(0).lognormal(0, 0.02, (45, 6))
    found = Mixtures(known, sources).shares(np.array([recipe @ ends, 10 * ends[0]]), np.full(6, True))
    assert found.mean[0] == pytest.approx(recipe, abs=0.03)
    assert ((found.low[0] - 0.02 <= recipe) & (recipe <= found.high[0] + 0.02)).all()
    assert (found.high[0] - found.low[0]).max() < 0.15
    assert found.fits.tolist() == [True, False]
