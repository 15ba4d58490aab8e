import numpy as np
import pytest
import shapely
from scipy.stats import norm
from scipy.stats import t as student

import geohazard
from geohazard import InputError, Kriging
from geohazard.io.raster.surface import read_surface
from geohazard.io.raster.zoning import read_zoning
from geohazard.terms.schemes import NOT_ASSESSED
from tests.tasks.mines import beside_truth, write_study
from tests.tasks.plots import (
    CENTRE,
    ORIGIN,
    X,
    Y,
    holes_of,
    only,
    remarks_of,
    run,
    value_at,
    write_layer,
    zones_at,
)

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.GeohazardWarning")
DRY, LOW, HIGH, WORST = 1, 2, 3, 4
EVEN = {"aquiclude_thickness": 50, "water_pressure": 4.0}


def floor(folder, columns, **settings):
    return run(geohazard.floor, folder, columns, **settings)


def fault_at(folder, x):
    return write_layer(folder / "faults.geojson", [shapely.LineString([(x, -50), (x, 1050)])])


def test_the_limit_is_stricter_near_a_fault(tmp_path):
    result = floor(tmp_path, EVEN, faults=fault_at(tmp_path, 500))
    assert zones_at(result, (595, 130), (650, 130)) == [WORST, HIGH]
    assert [value_at(result["floor_exceedance"], x, 130) for x in (595, 650)] == [1, 0]
    assert value_at(result["floor_drawdown"], 595, 130) == pytest.approx((4 - 0.06 * 50) / 0.00981)
    holes = holes_of(result)
    assert holes["coefficient_limit"].tolist() == np.where(X == 500, 0.06, 0.1).tolist()
    assert holes["drawdown_needed_m"].to_numpy() == pytest.approx((X == 500) / 0.00981)
    assert result["holes_over_limit"] == 5


def test_a_guard_that_reaches_damaged_ground_takes_the_stricter_limit(tmp_path):
    pressure = np.where(np.arange(25) == CENTRE, 3.1, 1.0)
    result = floor(tmp_path, EVEN | {"water_pressure": pressure}, faults=fault_at(tmp_path, 630), risk=0.5)
    assert zones_at(result, (470, 500), (545, 500), (630, 130)) == [HIGH, WORST, LOW]


def test_other_damaged_ground(tmp_path):
    column = write_layer(tmp_path / "column.geojson", [shapely.box(300, 300, 400, 400)])
    assert zones_at(floor(tmp_path, EVEN, damaged_ground=column), (350, 350), (650, 350)) == [WORST, HIGH]


def test_a_limit_belongs_to_its_class(tmp_path):
    result = floor(
        tmp_path, {"aquiclude_thickness": 70, "water_pressure": 4.2}, faults=fault_at(tmp_path, 500)
    )
    assert zones_at(result, (500, 130), (500, 500)) == [LOW, LOW]
    assert result["drawdown_m"] == 0


def test_levels_and_thicknesses_of_different_holes_are_combined(tmp_path):
    even, odd = np.arange(0, 25, 2), np.arange(1, 25, 2)
    level, thickness, seam = 900 + 0.02 * X, 40 + 0.02 * Y, 600 - 0.05 * X
    columns = {"水位标高": only(even, level), "隔水层厚度/m": only(odd, thickness), "煤层底板标高": seam}
    result = floor(tmp_path, columns)
    holes = holes_of(result)
    expected = 0.00981 * (level - seam + thickness) / thickness
    assert holes["assessed_inrush_coefficient"].to_numpy() == pytest.approx(expected, rel=0.02)
    assert set(holes["floor_basis"]) == {"predicted"}
    assert "one input alone" in " ".join(read_zoning(result["zoning"]).caption.notes)


def test_pressures_and_levels_of_different_holes_are_all_used(tmp_path):
    columns = {
        "water_pressure": only([0, 4], 0.00981 * 450),
        "water_level": only([20, 24], 900),
        "aquiclude_thickness": only(np.arange(5, 25), 50),
        "seam_floor_elevation": 600,
    }
    pressures = holes_of(floor(tmp_path, columns))["assessed_pressure_mpa"]
    assert pressures[[0, 20]].tolist() == pytest.approx([0.00981 * 450, 0.00981 * 350])


def test_the_chance_agrees_with_simulation(tmp_path):
    """Each kriged field is drawn, and the formulas are applied to the draws. The fields share few holes."""
    rng = np.random.default_rng(0)
    fields = {
        "water_level": only([0, 4, 7, 12, 17, 20, 24], rng.normal(950, 25, 25)),
        "seam_floor_elevation": only([1, 3, 10, 12, 14, 21, 23], rng.normal(640, 20, 25)),
        "aquiclude_thickness": rng.normal(34, 6, 25),
    }
    result = floor(tmp_path, fields, constants={"floor_damage_depth": 25}, risk=0.05)
    zoning, place = read_zoning(result["zoning"]).zoning, np.array([[370.0, 630.0]])
    fits = [Kriging().fit(np.c_[X, Y] + ORIGIN, values) for values in fields.values()]
    freedom = min(fit.tails_.freedom for fit in fits)
    stretch = np.sqrt(freedom / rng.chisquare(freedom, 400_000)) * norm.ppf(0.95) / student.ppf(0.95, freedom)
    level, seam, thickness = (
        rng.normal(mean, std * stretch) for mean, std in (fit.predict(place + ORIGIN) for fit in fits)
    )
    thickness = thickness.clip(1e-9)
    head = level - seam
    coefficient = 0.00981 * (head + thickness) / thickness
    classes = np.select([(thickness <= 25) | (coefficient > 0.1), coefficient > 0.06, head > 0], [4, 3, 2], 1)
    assert 0.1 < np.mean(coefficient > 0.1) < 0.9
    assert value_at(result["floor_exceedance"], *place[0]) == pytest.approx(
        np.mean(coefficient > 0.1), abs=0.004
    )
    assert zoning.probabilities[:, 18, 18] == pytest.approx(
        np.bincount(classes, minlength=5)[1:] / 400_000, abs=0.004
    )
    lowered = coefficient - 0.00981 * value_at(result["floor_drawdown"], *place[0]) / thickness
    assert np.mean(lowered > 0.1) == pytest.approx(0.05, abs=0.004)


def test_the_chances_hold_on_synthetic_mines(tmp_path):
    found, held = [], []
    for seed in range(4):
        ground = write_study(tmp_path, seed, "[floor]").ground
        result = geohazard.run_study(tmp_path / "study.toml", output=tmp_path / "out")
        found.append(beside_truth(result["zoning"], ground.inrush_coefficient))
        surface = read_surface(result["inrush_coefficient"]).surface
        cells = np.isfinite(surface.estimate)
        error = ground.inrush_coefficient(surface.grid.centres(*np.nonzero(cells))) - surface.estimate[cells]
        held.append(np.mean(np.abs(error) <= 1.645 * surface.std[cells]))
    worse, expected, right = (
        np.mean([each[key] for each in found]) for key in ("worse", "expected_worse", "right")
    )
    assert worse == pytest.approx(expected, abs=0.01)
    assert right > 0.85
    assert 0.85 < np.mean(held) < 0.97


def test_water_below_the_seam_is_not_under_pressure(tmp_path):
    result = floor(
        tmp_path, {"aquiclude_thickness": 50, "water_level": 500 + X / 5, "seam_floor_elevation": 620}
    )
    assert zones_at(result, (130, 500), (870, 500)) == [DRY, LOW]
    holes = holes_of(result)
    assert holes["under_pressure"].tolist() == (X > 600).tolist()
    assert holes["assessed_pressure_mpa"].min() == 0


def test_a_wide_face_breaks_through_the_aquiclude(tmp_path):
    shapes = [shapely.box(60, 60, 190, 190), shapely.box(560, 560, 690, 690)]
    faces = write_layer(tmp_path / "faces.geojson", shapes, face_width=[150, 300])
    columns = {"aquiclude_thickness": 25, "water_pressure": 1, "mining_depth": 500, "seam_dip": 12}
    result = floor(tmp_path, columns, faces=faces)
    assert value_at(result["floor_damage"], 125, 125) == pytest.approx(18.08, abs=0.005)
    assert zones_at(result, (125, 125), (625, 625)) == [LOW, WORST]


def test_a_measured_damage_depth_overrides_and_equality_is_through(tmp_path):
    columns = {"aquiclude_thickness": 25, "water_pressure": 1, "floor_damage_depth": only([CENTRE], 25)}
    result = floor(tmp_path, columns, constants="mining_depth=500,seam_dip=12,face_width=150")
    assert holes_of(result)["floor_damage_through"][CENTRE]
    assert zones_at(result, (500, 500)) == [WORST]


def test_unknown_damage_is_said_on_the_map_and_no_aquiclude_is_still_worst(tmp_path):
    columns = {"aquiclude_thickness": np.where(X + Y == 0, 0, 50), "water_pressure": 0}
    result = floor(tmp_path, columns, answers={"zero": "measured"})
    assert "FLOOR DAMAGE NOT CHECKED" in " ".join(read_zoning(result["zoning"]).caption.alerts)
    assert holes_of(result)["assessed_damage_depth_m"].isna().all()
    assert zones_at(result, (10, 10)) == [WORST]


def test_ground_far_from_any_pressure_is_not_assessed(tmp_path):
    result = floor(tmp_path, EVEN | {"water_pressure": np.where(X < 300, 1.0, np.nan)})
    assert zones_at(result, (130, 500), (990, 500)) == [LOW, NOT_ASSESSED]
    assert np.isnan(value_at(result["floor_exceedance"], 990, 500))
    assert holes_of(result)["floor_basis"][X == 1000].tolist() == ["unknown"] * 5


def test_the_level_of_another_aquifer_does_not_soften_the_pressures(tmp_path):
    columns = EVEN | {
        "water_pressure": only(np.arange(0, 25, 2), 4.0),
        "water_level": 650,
        "seam_floor_elevation": 600,
    }
    result = floor(tmp_path, columns)
    assert "another aquifer" in remarks_of(result)
    assert zones_at(result, (250, 0.5)) == [HIGH]
    assert zones_at(floor(tmp_path, columns, water_from="level"), (250, 0.5)) == [LOW]


def test_of_two_levels_the_higher_stands_for_the_mine(tmp_path):
    columns = {
        "aquiclude_thickness": 50,
        "water_level": only([0, 24], 700 + X / 4),
        "seam_floor_elevation": 600,
    }
    result = floor(tmp_path, columns)
    assert value_at(result["inrush_coefficient"], 370, 370) == pytest.approx(0.00981 * 400 / 50)
    assert "ONE WATER LEVEL" in str(result)


def test_named_columns_keep_their_units_and_a_hole_needs_no_position(tmp_path):
    columns = {
        "M": 50,
        "P (kPa)": 4000,
        "easting": np.where(X + Y == 0, np.nan, X + ORIGIN[0]),
        "northing": np.where(X + Y == 0, np.nan, Y + ORIGIN[1]),
    }
    holes = holes_of(floor(tmp_path, columns, aquiclude_thickness="M", water_pressure="P (kPa)"))
    assert holes["assessed_inrush_coefficient"].to_numpy() == pytest.approx(0.08)


@pytest.mark.parametrize(
    ("columns", "settings", "message"),
    [
        ({"water_pressure": 1}, {}, "name it in 'aquiclude_thickness'"),
        ({"aquiclude_thickness": 50, "water_level": 900}, {}, "seam_floor_elevation"),
        (EVEN | {"water_pressure": only([0, 1], 2)}, {}, "known at 2 holes"),
        (EVEN, {"limits": "0.1,0.06"}, "stricter limit"),
        (EVEN, {"damage_coefficients": "1,2"}, "four numbers"),
        (EVEN, {"water_pressure": "P"}, "no column 'P'"),
    ],
)
def test_refusals(tmp_path, columns, settings, message):
    with pytest.raises(InputError, match=message):
        floor(tmp_path, columns, **settings)
    assert not (tmp_path / "out").exists()


def test_errors_that_move_together_cancel_in_the_coefficient(tmp_path):
    """Where P is always 0.05 M, T is known far better than either."""
    rng = np.random.default_rng(0)
    thickness = 50 + 0.02 * X + rng.normal(0, 4, 25)
    pressure = 0.05 * thickness + rng.normal(0, 0.005, 25)
    result = floor(tmp_path, {"aquiclude_thickness": thickness, "water_pressure": pressure})
    surface, xy = read_surface(result["inrush_coefficient"]).surface, np.c_[X, Y]
    (m, m_std), (p, p_std) = (Kriging().fit(xy, each).predict([[370, 630]]) for each in (thickness, pressure))
    correlation = result.assessments["floor"].correlations["water_pressure", "aquiclude_thickness"]
    assert 0.8 < correlation <= 25 / 28  # a perfect one, shrunk for 25 holes
    expected = np.sqrt(p_std**2 + (p / m * m_std) ** 2 - 2 * correlation * p_std * p / m * m_std) / m
    assert surface.std[18, 18] == pytest.approx(expected[0], rel=0.05)
