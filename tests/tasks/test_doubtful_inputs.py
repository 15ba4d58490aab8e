"""From file to map: an input that is ignored, averaged or invented must not make the ground look safer."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

import geohazard
from tests.benchmarks import slips
from tests.tasks.plots import ORIGIN, SQUARE, X, Y

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.errors.GeohazardWarning")

BOUNDARY = shapely.transform(SQUARE, lambda xy: xy + ORIGIN)
PLACE = {"crs": "EPSG:4525", "boundary": BOUNDARY, "cell_size": 100}
FACE = shapely.box(*(ORIGIN + 300), *(ORIGIN + 700))
WAVE = np.sin(X / 300) + np.cos(Y / 400)


def holes(**columns):
    names = [f"H{n}" for n in range(len(X))]
    return pd.DataFrame({"borehole": names, "easting": X + ORIGIN[0], "northing": Y + ORIGIN[1], **columns})


FLOOR = holes(collar_elevation=100, seam_floor_elevation=-300 + 5 * WAVE, aquiclude_thickness=44 + 3 * WAVE)
LEVEL = (-90 + X / 20).round(1)


def zones(task, table, **settings):
    return task(table, **PLACE, **settings).zoning.zones


def questions(task, table, **settings):
    with pytest.raises(geohazard.OpenQuestions) as stop:
        task(table, **PLACE, **settings)
    return stop.value.questions


def test_monthly_levels_count_by_the_highest_and_as_holes():
    months = [
        FLOOR.assign(水位标高=LEVEL - 12 * abs(n - 8), 观测日期=f"2024-{n:02}-15") for n in range(1, 13)
    ]
    right = zones(geohazard.floor, FLOOR.assign(水位标高=LEVEL))
    assert len(np.unique(right)) > 1
    result = geohazard.floor(pd.concat(months)[::-1], **PLACE)
    np.testing.assert_array_equal(result.zoning.zones, right)
    assert result.holes["borehole"].tolist() == FLOOR["borehole"].tolist()[::-1]
    assert (result.holes["水位标高"].tolist(), set(result.holes["观测日期"])) == (
        list(LEVEL[::-1]),
        {"2024-08-15"},
    )
    ledger = pd.concat(months)[["borehole", "观测日期", "水位标高"]]
    np.testing.assert_array_equal(zones(geohazard.floor, FLOOR, ledger=ledger), right)
    # A pressure that was gauged in a dry month does not hide the ledger.
    np.testing.assert_array_equal(
        zones(geohazard.floor, FLOOR.assign(water_pressure=1.5), ledger=ledger), right
    )


def test_each_aquifer_takes_its_own_readings_from_the_ledger():
    table = FLOOR.assign(deep=FLOOR["aquiclude_thickness"] + 30)
    ledger = pd.concat(
        holes(aquifer=name, water_level=level) for name, level in (("太灰", -200), ("奥陶系灰岩", 20))
    )
    floors = [{"name": "太灰"}, {"name": "奥灰", "aquiclude_thickness": "deep"}]
    result = geohazard.run_study({"boreholes": table, "ledger": ledger, "floor": floors, **PLACE})
    levels = {
        key: set(each.mine.numbers("water_level"))
        for key, each in result.assessments.items()
        if "floor" in key
    }
    assert levels == {"floor_太灰": {-200}, "floor_奥灰": {20}}


def test_all_questions_come_at_once_and_a_study_file_answers_them(tmp_path):
    table = FLOOR.assign(
        静水位=100 - LEVEL, 底板破坏深度_实测=12.0, unit_inflow=np.where(X > 400, 0, 0.5 + Y / 1000)
    )
    table["collar_elevation"], table["静水位"] = 400, 30 + WAVE
    table.to_csv(tmp_path / "holes.csv", index=False)
    text = 'boreholes = "holes.csv"\ncell_size = 200\n[floor]\n[water_bearing]\n'
    (study := tmp_path / "study.toml").write_text(text, "utf-8")
    with pytest.raises(geohazard.OpenQuestions) as stop:
        geohazard.run_study(study, output=tmp_path / "out")
    found = stop.value.questions
    assert sorted(each.id.split(":")[0] for each in found) == ["level_or_depth", "resembles", "zero"]
    assert not (tmp_path / "out").exists()
    assert {each["id"] for each in geohazard.inspect(tmp_path / "holes.csv")["questions"]} == {
        q.id for q in found
    }
    lines = [
        f'"{key}" = "{answer}"' for q in found for key, answer in q.choices[0].setting["answers"].items()
    ]
    study.write_text("\n".join([text, "[answers]", *lines]), "utf-8")
    mine = geohazard.run_study(study).assessments["floor"].mine
    assert (set(mine.numbers("floor_damage_depth")), mine.numbers("water_depth").max() < 33) == ({12}, True)


def test_levels_that_exceed_the_pressures_are_asked_about():
    table = FLOOR.assign(water_level=LEVEL, water_pressure=1.5)
    (question,) = questions(geohazard.floor, table)
    same, other = (zones(geohazard.floor, table, **choice.setting) for choice in question.choices)
    np.testing.assert_array_equal(same, zones(geohazard.floor, FLOOR.assign(water_level=LEVEL)))
    np.testing.assert_array_equal(other, zones(geohazard.floor, FLOOR.assign(water_pressure=1.5)))


def test_the_mining_height_of_a_face_is_never_dropped(tmp_path):
    table, settings = (
        holes(roof_thickness=95 + WAVE),
        {"constants": {"mining_height": 2.5}, "strength": "medium"},
    )

    def at_risk(faces, **more):
        return geohazard.roof(table, faces=faces, **PLACE, **settings, **more).faces["at_risk"].item()

    def layer(**columns):
        return gpd.GeoDataFrame({"face": ["5101"], **columns}, geometry=[FACE], crs=4525)

    corners = pd.DataFrame(FACE.exterior.coords[:4], columns=["easting", "northing"])
    assert not at_risk(layer())
    assert at_risk(layer(设计采高=6.0)) and at_risk(
        corners.assign(face="5101", mining_height=[None, 6, 2, None])
    )
    assert at_risk(layer(采高=2.8, 放煤高度=3.2)) and at_risk(layer(煤厚=6), answers={"resembles": "煤厚"})
    layer(mining_hei=6.0).to_file(tmp_path / "faces.shp")
    (question,) = questions(geohazard.roof, table, faces=tmp_path / "faces.shp", **settings)
    assert at_risk(tmp_path / "faces.shp", **question.choices[0].setting)
    settings["constants"] = {"mining_height": 6}
    assert at_risk(layer(mining_height=0))


def test_a_constant_never_outranks_the_measurements():
    table = holes(water_pressure=2.6, aquiclude_thickness=np.where(X < 600, 42 + WAVE, np.nan))
    plain = zones(geohazard.floor, table)
    np.testing.assert_array_equal(zones(geohazard.floor, table, constants={"aquiclude_thickness": 60}), plain)
    table["aquiclude_thickness"] = np.where(X + Y == 0, 30, np.nan)
    result = geohazard.floor(table, constants={"aquiclude_thickness": 60}, **PLACE)
    assert set(result.holes["assessed_aquiclude_m"]) == {30}
    assert result.holes["floor_basis"].value_counts().to_dict() == {"assumed": 24, "measured": 1}
    assert "ASSUMED VALUES" in str(result)


def test_a_named_column_of_unknown_meaning_is_not_averaged():
    table = pd.concat(holes(F=np.exp(WAVE) * times, season=name) for name, times in (("dry", 1), ("wet", 9)))
    settings = {"inflow": "F", "breaks": [2, 8]}
    (question,) = questions(geohazard.water_bearing_zoning, table, **settings)
    found = zones(geohazard.water_bearing_zoning, table, **settings, **question.choices[0].setting)
    np.testing.assert_array_equal(found, zones(geohazard.water_bearing_zoning, table[25:], **settings))


@pytest.mark.parametrize("sections", [{"floor": {}}, {}], ids=["from the floor check", "kriged"])
def test_a_hole_without_a_pressure_gets_the_kriged_one_and_its_error(sections):
    rng = np.random.default_rng(0)
    cases = pd.DataFrame(
        {"water_pressure": rng.uniform(1, 5, 60), "aquiclude_thickness": rng.uniform(30, 60, 60)}
    )
    cases["inrush_probability"] = 1 / (
        1 + np.exp(4 - 60 * cases["water_pressure"] / cases["aquiclude_thickness"])
    )
    table = holes(water_pressure=4.2 + WAVE / 5, aquiclude_thickness=44 + WAVE)
    gaps = table.assign(water_pressure=table["water_pressure"].where(table.index % 4 == 0))
    whole, filled = (
        geohazard.run_study({"boreholes": each, **sections, "inrush": {"cases": cases}, **PLACE})
        for each in (table, gaps)
    )
    name = "assessed_inrush_probability"
    np.testing.assert_allclose(filled.holes[name], whole.holes[name], atol=0.1)
    inrush = filled.assessments["inrush"]
    ((low, high),) = inrush.known.shifts
    spread = (high - low)["water_pressure"].to_numpy()
    np.testing.assert_array_equal(spread > 0, inrush.mine.quantity("water_pressure").basis == "predicted")


def test_the_order_of_the_rows_changes_no_learned_map():
    rng = np.random.default_rng(0)
    inflow = np.exp(1.5 * WAVE - 2 + rng.normal(0, 0.3, 25))
    table = holes(unit_inflow=np.where(X + Y != 1000, inflow, np.nan), weathered_thickness=30 + 9 * WAVE)
    first, second = (
        geohazard.water_bearing_zoning(t, **PLACE) for t in (table, table.sample(frac=1, random_state=1))
    )
    np.testing.assert_array_equal(first.zoning.probabilities, second.zoning.probabilities)
    assert first["model_score"] == second["model_score"]


def test_no_slip_gives_a_safer_map_without_a_question():
    known = {}
    found = {
        name: slips.outcome(seed, name, known) for name, seed in zip(slips.SLIPS, [0, 1] * 99, strict=False)
    }
    assert "SAFER" not in found.values(), found
    assert {"asked", "same"} <= set(found.values())


def test_clean_mines_are_not_questioned():
    assert [slips.doubts(seed)[0] for seed in range(15)] == [0] * 15
