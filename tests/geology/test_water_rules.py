"""The formulas of the 2018 rules, against worked examples and the geometry of their figures."""

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.special import ndtri

from geohazard.geology import floor, inflow, pillars, pumping
from geohazard.geology.mine_type import types_by_row
from geohazard.geology.roof import STRENGTHS, calibrated

HA = 2 / 0.06 + 10


@pytest.mark.parametrize(
    ("found", "printed"),
    [
        (pillars.coal_width(2, 3, 4, 0.5), 20.78),
        (pillars.coal_width(0.75, 5, 5, 0.46), 27.65),
        (pillars.safe_rock(2, 0.06), 43.33),
        (pillars.beside_high_aquifer(HA, 40, 60, 70), 87.69),
        (pillars.beside_low_aquifer(HA, 10, 60, 70), 55.53),
        (pillars.above_conducting_fault(HA, 60), 50.04),
        (pillars.at_mine_boundary(340, 40, 90), 30),
        (floor.roadway_safe_thickness(3, 5, 0.025, 1), 5.969),
        (floor.roadway_safe_pressure(5.969, 5, 0.025, 1), 3),
        (pumping.in_standard_hole(5, 200, 100), 4.488),
        (inflow.by_analogy(3100, 1, 325.2 / 285.2, (0.5, 1)) / 100, 35.35),
        (STRENGTHS["weak"].height(1.46), 19.33),
        (STRENGTHS["weak"].height(1.69), 20.51),
        (STRENGTHS["very weak"].height(2.2), 14.58),
        (STRENGTHS["medium"].caved_height(2), 200 / 28.4 + 2.2),
        (STRENGTHS["hard"].caved_height(8), 40),
    ],
)
def test_worked_examples(found, printed):
    assert found == pytest.approx(printed, abs=0.006)


@given(st.floats(20, 90), st.floats(1, 19), st.floats(30, 85), st.floats(50, 85))
def test_the_pillars_keep_the_distances_of_the_figures(rock, height, dip, caving):
    """In a section with the fault at the origin, which leans over the workings or runs under them."""
    up, across = np.tan(np.radians([dip, caving]))

    def fractures(width, top):
        return shapely.LineString([(width, 0), (width - top / across, top)])

    over, under = (shapely.LineString([(0, 0), (1e4 / up, side * 1e4)]) for side in (1, -1))
    assert fractures(pillars.beside_high_aquifer(rock, 60, dip, caving), 60).distance(over) == pytest.approx(
        rock
    )
    width = pillars.beside_low_aquifer(rock, height, dip, caving)
    assert fractures(width, 500).distance(shapely.Point(height / up, height)) == pytest.approx(rock)
    assert shapely.Point(pillars.above_conducting_fault(rock, dip), 0).distance(under) == pytest.approx(rock)
    width = pillars.above_tight_fault(rock, height, dip)
    assert np.hypot(width - height / up, height) == pytest.approx(rock)


def test_probing_and_drainage_tables():
    found = [pillars.probe_lead_and_casing(p) for p in (0.99, 1, 2, 3, 9)]
    assert found == [(10, 5), (15, 10), (20, 15), (25, 20), (25, 20)]
    assert inflow.pump_capacities(500, 600) == pytest.approx((600, 420))
    assert inflow.pump_capacities(500, 1500) == pytest.approx((600, 1200))
    assert (inflow.sump_volume(1000), inflow.sump_volume(1500)) == (8000, 9000)


@pytest.mark.parametrize(("head", "reach"), [(90, 10 * 90 * 0.5**0.5), (20, 2 * 20 * 10**0.5)])
def test_the_big_well_is_darcys_law_integrated(head, reach):
    radius = np.sqrt(2e5 / np.pi)
    potential = quad(lambda level: min(level, 30), 0, head, points=[min(head, 30)])[0]
    expected = 2 * np.pi * 0.5 * potential / np.log((radius + reach) / radius) / 24
    assert inflow.big_well(0.5, 30, head, 2e5) == pytest.approx(expected)


def test_the_conductivity_gives_back_the_test_by_the_textbook_formula():
    found = inflow.conductivity_of(0.4, 25)
    assert 2.73 * found * 25 / np.log10(100 * found**0.5 / 0.0455) / 86.4 == pytest.approx(0.4, rel=2e-3)


@pytest.mark.parametrize(
    "true",
    [("linear", 0.4), ("parabolic", 1.5, 0.2), ("power", 1.2, 0.6), ("logarithmic", -1.0, 5.0)],
)
def test_the_form_of_a_curve_is_recovered(true):
    curve, drawdowns = pumping.Curve(*true), np.array([4.0, 8, 15, 22])
    found = pumping.fit_curve(curve.rate(drawdowns), drawdowns)
    assert (found.form, found.rate(10)) == (curve.form, pytest.approx(curve.rate(10)))


@given(st.lists(st.tuples(st.floats(0, 200), st.floats(0.05, 200)), min_size=1, max_size=5))
def test_any_steps_give_a_rate(steps):
    rate = pumping.fit_curve(*np.array(steps).T).rate(10)
    assert np.isfinite(rate) and rate >= 0


def test_a_type_includes_its_upper_bound():
    at_bounds = {"unit_inflow": 0.1, "normal_inflow": 600, "greatest_inflow": 3000, "inrush_flow": 1801}
    found = types_by_row(at_bounds | {"old_water": "partly-known"})
    assert list(found.values()) == [1, 2, 3, 4, 0, 3, 0, 0]


@pytest.mark.parametrize("count", [1, 3, 12])
def test_a_calibrated_height_is_exceeded_no_more_often_than_the_risk(count):
    rng = np.random.default_rng(count)
    ratios = rng.normal(1, 0.2, (3000, 1)) * rng.normal(1, 0.15, (3000, count + 1))
    factor, error = np.array([calibrated(each[1:]) for each in ratios]).T
    assert 0.14 < np.mean(ratios[:, 0] > factor * (1 + ndtri(0.8) * error)) < 0.215


def test_one_low_measurement_counts_in_part_and_a_high_one_in_full():
    assert 0.6 < calibrated(np.array([0.5]))[0] < 1
    assert calibrated(np.array([1.5]))[0] == 1.5
