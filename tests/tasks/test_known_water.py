"""Structures on a square kilometre whose floor is safe by its holes: 2 MPa under 45 m."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from shapely import LineString, Point, box

import geohazard
from geohazard import InputError
from tests.tasks.plots import ORIGIN, SQUARE, X, Y

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.GeohazardWarning")
FLOOR = {"water_pressure": 2, "aquiclude_thickness": 45, "mining_depth": 300, "seam_thickness": 3}
ACROSS, HA = LineString([(500, 0), (500, 1000)]), 2 / 0.06 + 10


def layer(*shapes, **columns):
    return gpd.GeoDataFrame(columns, geometry=[*shapely.transform(shapes, lambda xy: xy + ORIGIN)], crs=4525)


FACES = layer(box(300, 400, 700, 560), box(20, 20, 200, 180), face=["A", "B"])


def assess(task=geohazard.floor, holes=FLOOR, **settings):
    usual = {"boundary": layer(SQUARE), "faces": FACES, "cell_size": 10}
    return task(layer(*shapely.points(X, Y), **pd.DataFrame(holes, range(25))), **usual | settings)


def pillar(result):
    return result.kept["pillars"].iloc[0]


def zones(result, *places, key=None):
    return (result.zonings[key] if key else result.zoning).at(np.array(places) + ORIGIN).tolist()


def test_a_fault_and_an_inrush_put_a_face_at_risk_as_a_chinese_survey_writes_them(tmp_path):
    files = {
        "faults": "断层,X坐标,Y坐标,落差/m,导水性\nF1,4310000,37432400,60,导水\nF1,4311000,37432400,60,导水",
        "inrush_points": "编号,X坐标,Y坐标,突水量/(m3/h)\nT1,4310480,37432650,900",
    }
    for name, text in files.items():
        (tmp_path / f"{name}.csv").write_text(text, encoding="gbk")
    result = assess(**{name: tmp_path / f"{name}.csv" for name in files})
    crossed, clear = result["faces"]
    assert (crossed["at_risk"], crossed["verdict_name"], clear["at_risk"]) == (True, "very high", False)
    assert crossed["structures_met"] == "fault F1, recorded inrush T1"
    assert clear["structure_distances"] == "fault F1 200 m, recorded inrush T1 541 m"
    # The floor's own map stays what the inrushes are checked against.
    assert zones(result, (650, 480)) == [2] and zones(result, (650, 480), key="worst") == [4]
    assert "stating the dip could take the pillar" in str(result)


@pytest.mark.parametrize(
    ("stated", "at_risk"),
    [
        ({}, True),
        ({"throw": [20]}, True),
        ({"throw": [3]}, False),
        ({"throw": ["0~3"]}, False),
        ({"throw": ["0~30"]}, True),
        ({"throw": [0]}, True),
        ({"throw": [3], "conducts": ["弱导水"]}, True),
        ({"throw": [8], "conducts": ["不导水"]}, False),
        ({"throw": [8], "conducts": [False]}, False),
        ({"throw": [8], "conducts": ["probably not"]}, True),
        ({"throw": [3], "导水性": ["可能导水"]}, True),
        ({"throw": [3], "备注": ["导水断层"]}, True),
        ({"throw": [3], "备注": ["不导水"]}, False),
        ({"throw": [20], "conducts": ["no"]}, True),
        ({"conducts": ["no"]}, True),
    ],
)
def test_only_a_fault_that_may_bring_water_puts_a_face_at_risk(stated, at_risk):
    assert [face["at_risk"] for face in assess(faults=layer(ACROSS, **stated))["faces"]] == [at_risk, False]


def test_a_fault_in_dry_ground_needs_no_pillar():
    result = assess(holes=FLOOR | {"water_pressure": 0.3}, faults=layer(ACROSS, conducts=["yes"]))
    assert not result["faces_at_risk"] and result["faces"][0]["structures_met"]
    assert result.kept["pillars"]["kind"].tolist() == ["mine boundary"]


@pytest.mark.parametrize(
    ("stated", "formula", "width"),
    [
        ({"throw": [10], "倾角": [60], "conducts": ["yes"]}, "formula 6-7", 50.04),
        ({"throw": [10], "conducts": ["yes"]}, "formula 6-7", HA * 2**0.5),
        ({"throw": [55], "dip": [60], "conducts": ["yes"]}, "formula 6-5", 55.53),
        ({"throw": [25], "dip": [45], "conducts": ["no"]}, "figure 6-6", 20 + (HA**2 - 400) ** 0.5),
        ({"throw": [6], "dip": [90], "conducts": ["no"]}, "the least, 20 m", 20),
    ],
)
def test_the_widest_formula_governs(stated, formula, width):
    found = pillar(assess(geohazard.known_water, faults=layer(ACROSS, **stated), caving_angle=70))
    assert (found["formula"], found["width_m"]) == (formula, pytest.approx(width, abs=0.06))
    assert found.geometry.area == pytest.approx(2000 * width, rel=1e-3)
    assert found["coal_t"] == pytest.approx(2000 * width * 3 * 1.4, rel=1e-3)


def test_a_pillar_widens_with_the_pressure_along_it():
    fault = layer(ACROSS, throw=[10], dip=[90], conducts=["yes"])
    shape = pillar(assess(holes=FLOOR | {"water_pressure": 1.5 + Y / 1000}, faults=fault)).geometry
    for north in (250, 750):
        cut = shape & layer(LineString([(0, north), (1000, north)])).geometry[0]
        assert cut.length / 2 == pytest.approx((1.5 + north / 1000) / 0.06 + 10, abs=0.5)


@pytest.mark.parametrize("flooded", [{}, {"积水情况": ["积水"]}])
def test_old_workings_have_a_pillar_a_probe_line_and_a_warning_line(flooded):
    workings = layer(box(300, 650, 700, 900), water_pressure=[2], **flooded)
    result = assess(geohazard.known_water, old_workings=workings, safety_factor=4, coal_strength=0.5)
    assert pillar(result)["width_m"] == pytest.approx(20.78, abs=0.05)
    assert zones(result, *((500, y) for y in (700, 635, 605, 555, 500))) == [4, 4, 3, 2, 1]
    gaps = result.kept["water_lines"].distance(workings.geometry[0])
    assert gaps.tolist() == pytest.approx([60, 110], abs=0.3)
    measures = result.study.chapters["known_water"].listings["measures"].frame
    assert measures[["face", "article"]].to_numpy().tolist() == [["A", "38, 42, 48"]]


@pytest.mark.parametrize(
    ("name", "given", "zone"),
    [
        ("old_workings", layer(box(450, 450, 550, 500), flooded=["dry"]), 1),
        ("old_workings", layer(box(450, 450, 550, 500), height_above_seam=[40]), 4),
        ("old_workings", layer(box(450, 450, 550, 500), height_above_seam=[200]), 2),
        ("old_workings", layer(box(450, 450, 550, 500), flooded=["dry"], 积水量=[5e4]), 4),
        ("collapse_columns", layer(Point(500, 480).buffer(30)), 4),
        ("collapse_columns", layer(Point(500, 480).buffer(30), conducts=["no"]), 2),
        ("unsealed_holes", layer(Point(500, 480)), 4),
        ("unsealed_holes", layer(Point(500, 480), treated=["已封堵"]), 2),
        ("inrush_points", layer(Point(500, 480), treated=["yes"]), 2),
        ("surface_water", layer(ACROSS), 2),
        ("surface_water", layer(ACROSS, height_above_seam=[50]), 4),
    ],
)
def test_each_kind_of_structure(name, given, zone):
    result = assess(**{name: given})
    assert zones(result, (500, 480), key="known_water") == [zone]
    assert result["faces"][0]["at_risk"] == (zone == 4) and result["faces"][0]["structures_met"]


def test_a_task_without_a_floor_takes_the_water_at_the_surface():
    holes = {"unit_inflow": 0.01 + X / 1e5, "mining_depth": 400}
    result = assess(geohazard.water_bearing_zoning, holes, faults=layer(ACROSS, throw=[10], dip=[90]))
    assert pillar(result)["pressure_mpa"] == pytest.approx(3.924)
    assert [face["at_risk"] for face in result["faces"]] == [True, False]


def test_a_relative_map_cannot_clear_a_face_of_known_water():
    holes = FLOOR | {"water_pressure": 3 - Y / 1e3 - X / 1e3 + 0.1, "aquiclude_thickness": 40 + X / 100}
    settings = {"factors": ["water_pressure", "aquiclude_thickness"], "faces": layer(box(850, 850, 990, 990))}
    assert not assess(geohazard.index, holes, **settings)["faces_at_risk"]
    assert assess(geohazard.index, holes, inrush_points=layer(Point(900, 900)), **settings)["faces_at_risk"]


def test_the_worst_of_two_aquifers_sizes_the_pillar():
    holes = {"太灰水压": 1, "太灰隔水层厚度": 45, "奥灰水压": 4, "奥灰隔水层厚度": 90}
    result = assess(holes=holes, faults=layer(ACROSS, throw=[10], dip=[90]), constants={"mining_height": 2})
    assert pillar(result)["width_m"] == pytest.approx(4 / 0.06 + 10, abs=0.05)


def test_faces_judged_on_any_zoning_are_at_risk_at_an_inrush():
    verdicts = geohazard.faces(assess(), faces=FACES, inrush_points=layer(Point(500, 480), name=["T1"]))[
        "faces"
    ]
    assert [(each["at_risk"], each["structures_met"]) for each in verdicts] == [(True, "T1"), (False, "")]


@pytest.mark.parametrize(("level", "head"), [(800, 100), (40, 300)])
def test_a_level_below_flooded_workings_does_not_narrow_their_pillar(level, head):
    workings = layer(box(300, 650, 700, 900), water_level=[level])
    result = assess(holes=FLOOR | {"seam_floor_elevation": 700}, old_workings=workings)
    assert pillar(result)["pressure_mpa"] == pytest.approx(0.00981 * head)


def test_known_water_needs_a_structure():
    with pytest.raises(InputError, match="at least one of these layers"):
        assess(geohazard.known_water)


RISING = FLOOR | {"water_pressure": 45 * (0.04 + 0.08 * X / 1000)}


def test_the_three_zones_follow_the_thresholds_and_carry_their_reasons():
    workings = layer(box(40, 800, 120, 900), box(40, 300, 120, 400), flooded=["yes", None])
    result = assess(geohazard.three_zones, RISING, old_workings=workings)
    assert zones(result, (150, 620), (400, 620), (900, 620), (80, 850), (80, 350), (5, 620)) == [
        1,
        2,
        3,
        3,
        2,
        3,
    ]
    pieces = result.kept["zone_reasons"]
    assert pieces.area.sum() == pytest.approx(1e6) and pieces["reason"].all()
    assert pieces["remedy"].astype(bool).tolist() == (pieces["zone"] > 1).tolist()
    assert (
        pieces[pieces.contains(Point(ORIGIN + np.array([900, 620])))]["reason"].item()
        == "T is over 0.1 MPa/m"
    )
    assert "DRAFT for the chief engineer" in str(result) and "ROOF NOT CHECKED" in str(result)
    stricter = assess(geohazard.three_zones, RISING, minable_coefficient=0.045, forbidden_coefficient=0.07)
    assert zones(stricter, (150, 620), (420, 620)) == [2, 3]


def test_a_thick_floor_is_minable_unless_it_is_damaged():
    holes = FLOOR | {"water_pressure": 7.2, "aquiclude_thickness": 90}
    result = assess(geohazard.three_zones, holes, damaged_ground=layer(box(400, 0, 600, 1000)))
    assert zones(result, (150, 620), (410, 620)) == [1, 2]


def test_the_roof_zones_by_its_aquifer():
    holes = {
        "roof_thickness": 20 + Y / 10 + np.sin(X),
        "seam_thickness": 2,
        "unit_inflow": 10 ** (X / 330 - 2),
    }
    result = assess(geohazard.three_zones, holes, strength="medium")
    assert zones(result, (100, 130), (500, 130), (900, 130), (900, 870)) == [1, 2, 3, 1]


def test_a_tasks_own_map_says_that_it_leaves_known_water_out():
    holes = pd.DataFrame({"easting": X, "northing": Y, "aquiclude_thickness": 50.0, "water_pressure": 1.0})
    result = geohazard.floor(holes, faults=shapely.LineString([(500, 0), (500, 1000)]), cell_size=100)
    assert any("KNOWN WATER" in alert for alert in result.zoning.caption.alerts)
    assert not any("KNOWN WATER" in alert for alert in result.zonings["worst"].caption.alerts)
