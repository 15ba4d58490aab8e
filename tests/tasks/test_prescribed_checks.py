"""Pumping tests, roadways, grouting, the fracture formula's error and range, inflow and the mine's type."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr, ndtri
from shapely import Point, box

import geohazard
from geohazard import InputError
from geohazard.terms.schemes import NOT_ASSESSED
from tests.tasks.plots import X, Y
from tests.tasks.test_known_water import FACES, FLOOR, assess, layer, zones

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.GeohazardWarning")
ROOF = {"roof_thickness": 150, "seam_thickness": 4}


def roof(holes=ROOF, **settings):
    return assess(geohazard.roof, holes, strength="medium", cell_size=50, **settings)


def study(holes, **sections):
    points = layer(*map(Point, X, Y), borehole=[f"H{n}" for n in range(25)], **pd.DataFrame(holes, range(25)))
    return geohazard.run_study({"boreholes": points, "faces": FACES, "cell_size": 50, **sections})


def test_pumping_tests_are_converted_and_a_given_q_is_marked(tmp_path):
    rates = np.array([2.0, 4, 7])
    rows = {
        "孔号": ["K1", None, None, "K2", "K3", "K4"],
        "涌水量(L/s)": [*rates, 2.5, None, 1],
        "降深/m": [*(1.5 * rates + 0.1 * rates**2), 5, None, 10],
        "孔径": [0.2, None, None, 91, None, None],
        "单位涌水量": [None] * 4 + [0.3, None],
    }
    result = geohazard.pumping_tests(pd.DataFrame(rows), output=tmp_path)
    table = pd.read_csv(result["unit_inflows"])
    assert table["unit_inflow"].tolist() == pytest.approx([0.4488, 0.5, 0.3, 0.1], abs=1e-4)
    assert table["conversion"].tolist() == ["converted", "converted", "unconverted", "drawdown only"]
    assert table["curve"][0] == "S = 1.5 Q + 0.1 Q²" and table["extrapolated"].tolist() == [0, 1, 0, 0]
    assert (tmp_path / "curves.png").exists()


def test_the_last_reading_of_each_step_counts():
    readings = {"step": [1, 1, 2, 2], "Q_m3_d": [432, 432, 864, 864], "drawdown_m": [2, 5, 7, 10]}
    assert geohazard.pumping_tests(pd.DataFrame(readings), diameter=91).table["unit_inflow"][
        0
    ] == pytest.approx(1)


def test_a_converted_q_takes_the_place_of_the_given_one_in_a_study():
    tests = pd.DataFrame(
        {"borehole": ["h12"], "pumping rate (L/s)": [60], "drawdown": [10], "diameter": [91]}
    )
    result = study({"unit_inflow": 0.01 + X / 1e5}, pumping_tests={"tests": tests}, water_bearing={})
    assert zones(result, (500, 500), (0, 0)) == [4, 1]
    assert result.holes["conversion"].value_counts().to_dict() == {"unconverted": 24, "converted": 1}


def test_the_drawdown_is_given_for_each_limit_and_the_floor_of_a_roadway():
    result = assess(holes=FLOOR | {"water_pressure": 3.6, "aquiclude_thickness": 40}, aquiclude_strength=1)
    face = result.study.outcomes["floor"].tables["extremes"].iloc[0]
    assert face["drawdown_to_strict_limit_m"] == pytest.approx(1.2 / 0.00981, abs=0.1)
    assert face["drawdown_needed_m"] == face["drawdown_to_intact_limit_m"] == 0
    thickness = face["roadway_safe_thickness_m"]
    assert 2 * thickness**2 / 25 + 0.025 * thickness == pytest.approx(3.6, abs=1e-3)
    assert result.holes["roadway_safe_pressure_mpa"][0] == pytest.approx(129)


def test_the_drawdown_to_a_limit_is_the_one_needed_where_that_limit_holds():
    rng = np.random.default_rng(0)
    holes = {
        "water_level": rng.normal(990, 25, 25),
        "seam_floor_elevation": 640,
        "aquiclude_thickness": rng.normal(34, 4, 25),
    }
    faces = assess(holes=holes, cell_size=50).study.outcomes["floor"].tables["extremes"]
    assert faces["drawdown_needed_m"].min() > 5
    assert faces["drawdown_to_intact_limit_m"].tolist() == pytest.approx(faces["drawdown_needed_m"], abs=0.02)


def test_grouted_ground_has_the_higher_limit_and_its_own_thickness():
    grouted = layer(box(0, 0, 300, 1000), box(700, 0, 1000, 1000), grouted_thickness=[None, 30])
    holes, damaged = FLOOR | {"water_pressure": 3.6}, layer(box(0, 0, 1000, 1000))
    result = assess(holes=holes, damaged_ground=damaged, grouted_ground=grouted)
    assert zones(result, (120, 620), (500, 620), (880, 620)) == [3, 4, 2]
    assert result.holes["assessed_inrush_coefficient"][8] == pytest.approx((3.6 + 0.2943) / 75)


def test_the_damage_formula_clears_nothing_beyond_its_depths():
    deep, constants = FLOOR | {"mining_depth": 1200}, {"seam_dip": 5, "face_width": 100}
    assert zones(assess(holes=deep, constants=constants), (620, 620)) == [NOT_ASSESSED]
    assert zones(assess(holes=deep | {"floor_damage_depth": 20}, constants=constants), (620, 620)) == [2]


def test_the_formulas_error_is_in_the_chance_and_the_height():
    result = roof(ROOF | {"roof_thickness": 120})
    assert result.holes["chance_reached"][0] == pytest.approx(ndtr(-14 / 22.5))
    assert result.holes["fracture_height_at_risk_m"][0] == pytest.approx(90 + 22.5 * ndtri(0.8), rel=0.01)
    assert result["faces_at_risk"] == 2
    assert not roof(ROOF | {"roof_thickness": 120}, height_error=0)["faces_at_risk"]


def test_measured_heights_calibrate_the_formula():
    measured = pd.DataFrame({"采高": [4, 5], "实测导水裂隙带高度": [135, 165]})
    at_hole = ROOF | {"measured_fracture_height": np.where(X + Y == 0, 135, np.nan)}
    for result in (roof(measured_heights=measured), roof(at_hole)):
        assert result.holes["fracture_height_m"][5] == pytest.approx(135)
        assert result["faces_at_risk"] == 2


def test_a_measured_height_that_reaches_the_aquifer_outranks_the_others():
    heights = np.where((X == 500) & (Y == 500), 140, 45)
    assert zones(roof(ROOF | {"measured_fracture_height": heights}), (500, 500), (120, 870)) == [4, 1]


@pytest.mark.parametrize(
    "beyond",
    [
        {"煤层倾角": 65},
        {"seam_floor_elevation": -2 * X},
        {"seam_thickness": 16, "roof_thickness": 900},
        {"mining_depth": 1100},
    ],
)
def test_no_fracture_formula_clears_ground_outside_its_range(beyond):
    result = roof(ROOF | beyond)
    assert set(result.zoning.zones[5:-5, 5:-5].ravel()) == {NOT_ASSESSED} and "BEYOND THE FORMULA" in str(
        result
    )
    assert zones(roof(ROOF | beyond | {"roof_thickness": 30}), (620, 620)) == [4]
    assert zones(roof(ROOF | beyond, height_ratio=12), (620, 620)) == [1]


def test_fractures_that_reach_the_surface_are_said_to():
    result = roof({"roof_thickness": 40, "seam_thickness": 4, "mining_depth": 60 + X / 5})
    assert "FRACTURES REACH THE SURFACE" in str(result)
    assert result.holes["chance_to_surface"][[0, 4]].round().tolist() == [1, 0]
    assert "SURFACE" not in str(roof(ROOF | {"mining_depth": 400}))


AQUIFER = {"渗透系数": 0.5, "含水层厚度": 30, "roof_water_level": 1190, "seam_floor_elevation": 946} | ROOF


def test_inflow_by_both_methods(tmp_path):
    records = pd.DataFrame({"开采面积/m2": [16000], "降深/m": [45], "正常涌水量": [50], "最大涌水量": [80]})
    result = assess(geohazard.face_inflow, AQUIFER, inflow_records=records, cell_size=50, output=tmp_path)
    well, analogy = result.table.to_dict("records")[:2]
    radius = (64000 / np.pi) ** 0.5
    textbook = 1.366 * 0.5 * (2 * 90 * 30 - 900) / np.log10((radius + 900 * 0.5**0.5) / radius) / 24
    assert (well["face"], well["normal"]) == ("A", pytest.approx(textbook, rel=3e-3))
    assert (analogy["normal"], analogy["greatest"]) == pytest.approx((200, 320))
    assert len(pd.read_csv(result["face_inflow_inflow"])) == 4


def test_the_range_of_inflow_follows_the_kriged_error_and_needs_no_roof_check():
    def spread(scatter):
        noise = np.random.default_rng(0).lognormal(0, scatter, 25)
        holes = {"unit_inflow": 0.2 * noise, "aquifer_thickness": 30, "aquifer_head": 90}
        face = assess(geohazard.face_inflow, holes).table.iloc[0]
        assert face["normal_low"] < face["normal"] < face["normal_high"] < face["greatest_high"]
        return np.log(face["normal_high"] / face["normal_low"])

    assert spread(0.8) > 3 * spread(0.2)


def test_the_floors_water_level_is_not_taken_for_the_roofs():
    holes = AQUIFER | {
        "roof_water_level": None,
        "water_level": 1000,
        "aquiclude_thickness": 40,
        "mining_depth": 300,
    }
    assert "taken to stand at the surface" in str(assess(geohazard.face_inflow, holes, cell_size=50))


def test_the_worst_row_gives_the_mines_type():
    result = geohazard.mine_type(input=pd.DataFrame({"q": [0.05, 0.8]}), normal_inflow=700, old_water="known")
    assert (result["mine_type_name"], result["governing_rows"]) == ("complex", ["normal_inflow"])
    assert "recharge" in result["rows_not_given"] and "5,600 m³" in str(result)
    with pytest.raises(InputError, match="at least one row"):
        geohazard.mine_type()


def test_a_study_takes_the_types_rows_from_its_layers():
    inrushes = layer(Point(5, 5), Point(9, 9), date=["2015-03-01", "2024年5月"], 突水量=[2500, 100])
    result = study(FLOOR, floor={}, mine_type={}, inrush_points=inrushes)
    assert (result["mine_type"]["mine_type"], result["mine_type"]["governing_rows"]) == (2, ["inrush_flow"])
    result = study(FLOOR, floor={}, mine_type={}, old_workings=layer(box(0, 0, 50, 50)))
    assert result["mine_type"]["mine_type_name"] == "complex"
