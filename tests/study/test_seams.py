"""Several seams and aquifers in one study, and settings that are a section's own."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

import geohazard
from geohazard import InputError, Kriging, Variogram
from tests.tasks.plots import SQUARE, X, Y

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.GeohazardWarning")
LOW, HIGH, VERY_HIGH = 1, 3, 4
WEST, EAST = np.array([[100.0, 400]]), np.array([[900.0, 400]])
HOLES = pd.DataFrame({"孔号": [f"H{n}" for n in range(25)], "easting": X, "northing": Y})
# T is 0.08 in the west for one aquifer, and 0.12 in the east for the other.
TWO = HOLES.assign(
    **{
        "太灰水压/MPa": 3.6 - 0.004 * X * 0.8,
        "太灰隔水层厚度/m": 40.0,
        "奥灰水压/MPa": 0.008 * X,
        "奥灰隔水层厚度/m": 60.0,
    }
)
FLOORS = [
    {"name": name, "water_pressure": f"{name}水压/MPa", "aquiclude_thickness": f"{name}隔水层厚度/m"}
    for name in ("太灰", "奥灰")
]
FACES = gpd.GeoDataFrame(
    {"face": ["west", "east"]}, geometry=[shapely.box(50, 300, 150, 500), shapely.box(850, 300, 950, 500)]
)


def study(holes, output=None, **content):
    top = {"boreholes": holes, "boundary": SQUARE, "cell_size": 50, "maps": "none", "report": False}
    return geohazard.run_study(top | content, output=output)


def test_the_worst_aquifer_governs_and_is_named(tmp_path):
    result = study(TWO, tmp_path, floor=FLOORS, faces=FACES, report=True)
    assert result.zoning.at(np.vstack([WEST, EAST])).tolist() == [HIGH, VERY_HIGH]
    assert [name[-3:-1] for name in result.faces["governed_by"]] == ["太灰", "奥灰"]
    governing = gpd.read_file(tmp_path / "governing.gpkg").set_index("component").geometry
    assert governing["floor_太灰"].contains(shapely.Point(WEST))
    assert governing["floor_奥灰"].contains(shapely.Point(EAST))
    assert result.holes["assessed_inrush_coefficient_奥灰"].to_numpy() == pytest.approx(0.008 * X / 60)
    assert (tmp_path / "surfaces/inrush_coefficient_太灰.tif").exists()
    assert (tmp_path / "combined_zones.tif").exists()


def test_aquifers_named_in_the_headers_need_no_settings():
    named, found = study(TWO, floor=FLOORS), geohazard.floor(TWO, boundary=SQUARE, cell_size=50)
    np.testing.assert_array_equal(found.zoning.zones, named.zoning.zones)
    assert set(found.zonings) == {"floor_太灰", "floor_奥灰", "worst"}


def test_one_aquifers_column_is_not_recognised_for_another():
    """The recognised pressure is the gentle aquifer's. The other has levels."""
    holes = HOLES.assign(water_pressure=0.5, aquiclude_thickness=50.0, deep=950.0, seam_floor_elevation=400.0)
    floors = [{"name": "a", "water_pressure": "water_pressure"}, {"name": "b", "water_level": "deep"}]
    floors[1]["aquiclude_thickness"] = floors[0]["aquiclude_thickness"] = "aquiclude_thickness"
    found = study(holes, floor=floors).holes
    assert found["assessed_pressure_mpa_b"].to_numpy() == pytest.approx(0.00981 * 600)


def test_aquifers_as_rows_of_one_table():
    rows = pd.concat(
        [
            HOLES.assign(含水层=name, water_pressure=p, aquiclude_thickness=50.0)
            for name, p in (("太灰", 1), ("奥灰", 4))
        ]
    )
    result = study(rows, floor=[{"name": name, "only": {"含水层": name}} for name in ("太灰", "奥灰")])
    assert result.zoning.at(WEST) == HIGH
    np.testing.assert_array_equal(result.holes["assessed_pressure_mpa_奥灰"], np.repeat([np.nan, 4], 25))


def test_each_seam_gets_its_combined_map_from_its_own_beds_in_the_logs(tmp_path):
    def log(number, hole):
        upper = "6煤" if number % 2 else "6-1煤"
        rocks = [("泥岩", 300), (upper, 2), ("砂岩", 28), ("9煤", 2), ("泥岩", 30), ("灰岩", 20)]
        return [(hole, rock, thickness) for rock, thickness in rocks]

    logs = pd.DataFrame(
        [row for each in enumerate(HOLES["孔号"]) for row in log(*each)], columns=["孔号", "岩性", "厚度"]
    )
    result = study(
        HOLES.assign(water_pressure=3.3),
        tmp_path,
        faces=FACES.assign(seam=["6-1煤", "9煤"]),
        logs={"logs": logs, "aquifer": "灰岩", "order": "top-down", "seam": ["6煤", "6-1煤"]},
        floor=[{"name": "灰岩", "seam": ["6煤", "6-1煤"]}, {"name": "灰岩", "seam": "9煤"}],
    )
    assert result.holes["assessed_aquiclude_m_6煤_灰岩"].tolist() == [60] * 25
    assert [result.zonings[f"combined_{seam}"].at(WEST) for seam in ("6煤", "9煤")] == [LOW, VERY_HIGH]
    verdicts = gpd.read_file(tmp_path / "face_verdicts_9煤.gpkg")
    assert (verdicts["face"].tolist(), verdicts["at_risk"].tolist()) == (["east"], [True])


def test_a_section_without_a_name_is_made_for_each_aquifer():
    result = study(TWO, floor=FLOORS, index={"weighting": "equal", "factors": ["water_pressure", "easting"]})
    assert {"index_太灰", "index_奥灰"} < set(result.zonings)
    assert result.assessments["index_奥灰"].fields["water_pressure"].values[5:] == pytest.approx(
        np.sort(0.008 * X)[5:]
    )


def test_two_sections_of_a_kind_need_names():
    with pytest.raises(InputError, match=r"each \[\[floor\]\] a 'name'"):
        study(TWO, floor=[{}, {}])


@pytest.mark.parametrize("key", ["levels", "floor_levels"])
def test_each_section_has_its_own_levels(key):
    holes = HOLES.assign(water_pressure=4.0, aquiclude_thickness=50.0, unit_inflow=0.05 + X / 1e5)
    result = study(holes, floor={key: [1, 1, 2, 4]}, water_bearing={"levels": [1, 3, 3, 4]})
    assert result.zonings["floor"].scheme.levels == (1, 1, 2, 4)
    assert result.zoning.at(WEST) == 2


@pytest.mark.parametrize("key", ["aquiclude_thickness", "unit_inflow"])
def test_a_fixed_variogram_trend_and_transform_reach_the_map(key):
    values = 40 + np.random.default_rng(0).lognormal(2, 0.5, 25)
    fixed = {"model": "spherical", "range": 600, "psill": 0.04, "nugget": 0.001}
    result = study(
        HOLES.assign(water_pressure=2.0, **{key: values}),
        fields={key: fixed | {"trend": "linear", "transform": "log"}},
        **{"floor" if key == "aquiclude_thickness" else "water_bearing": {}},
    )
    expected = Kriging(Variogram(**fixed), trend="linear", transform="log").fit(np.c_[X, Y], values)
    (estimate,), _std = expected.predict([[375, 625]])
    assert result.surface.estimate[7, 7] == pytest.approx(
        estimate if key == "unit_inflow" else 2 / estimate, 1e-5
    )


def test_a_misspelt_field_is_refused():
    with pytest.raises(InputError, match="Did you mean 'water_pressure'"):
        study(TWO, floor=FLOORS, fields={"water_presure": {"trend": "none"}})


def test_a_study_from_layers_runs_what_the_data_allow_or_what_its_file_asks(tmp_path):
    holes = HOLES.assign(water_pressure=4.0, aquiclude_thickness=50.0, unit_inflow=0.05 + X / 1e5)
    found = geohazard.assess(holes, boundary=SQUARE, cell_size=50)
    assert set(found.zonings) == {"floor", "water_bearing", "combined"}
    assert found.zoning.at(WEST) == HIGH
    (tmp_path / "s.toml").write_text(
        "boreholes = 'gone.csv'\ncell_size = 100\n[floor]\nlimits = [0.04, 0.07]"
    )
    strict = geohazard.assess(holes, boundary=SQUARE, study=tmp_path / "s.toml")
    assert (list(strict.zonings), strict.zoning.grid.cell_size) == (["floor"], 100)
    assert strict.zoning.at(WEST) == VERY_HIGH
    with pytest.raises(InputError, match="No hazard can be assessed"):
        geohazard.assess(HOLES)


def two_seam_logs():
    rocks = [("砂岩", 20), ("泥岩", 280), ("6煤", 2), ("泥岩", 28), ("9煤", 2), ("泥岩", 30), ("灰岩", 20)]
    rows = [(hole, *rock) for hole in HOLES["孔号"] for rock in rocks]
    table = pd.DataFrame(rows, columns=["孔号", "岩性", "厚度"])
    return {"logs": table, "aquifer": "灰岩", "roof_aquifer": "砂岩", "order": "top-down"}


def test_the_seams_may_be_named_in_the_sections_alone_and_in_any_spelling():
    result = study(
        HOLES.assign(water_pressure=3.3),
        logs=two_seam_logs(),
        floor=[{"seam": "6煤"}, {"seam": "9煤"}, {"name": "b", "seam": "6号煤层", "limits": [0.04, 0.07]}],
        roof={},
        faces=FACES.assign(seam=["6#", "9号煤"]),
    )
    assert [key for key in result.zonings if "combined" in key] == ["combined_6煤", "combined_9煤"]
    assert result.zonings["combined_6煤"].at(WEST) == HIGH
    roofs = [result.assessments[f"roof_{seam}"].mine.numbers("roof_thickness")[0] for seam in ("6煤", "9煤")]
    assert roofs == [280, 310]
    assert result.faces[["face", "verdict"]].to_numpy().tolist() == [["west", HIGH], ["east", VERY_HIGH]]
    assert result["faces_at_risk"] == 2


def test_a_face_of_another_seam_gets_no_verdict_unasked():
    holes, faces = (
        HOLES.assign(water_pressure=1.0, aquiclude_thickness=58.0),
        FACES.assign(煤层=["6煤", "9煤"]),
    )
    with pytest.raises(InputError, match="These faces are in 9煤"):
        study(holes, floor={"seam": "6煤"}, faces=faces)
    result = study(holes, floor={"seam": "6煤"}, faces=faces, answers={"faces_of": "no"})
    assert result.faces["face"].tolist() == ["west"]


def test_one_seams_column_does_not_outrank_the_logs_of_another():
    holes = HOLES.assign(water_pressure=3.3, aquiclude_thickness=58.0)
    content = {"logs": two_seam_logs(), "floor": [{"seam": "6煤"}, {"seam": "9煤"}]}
    with pytest.raises(InputError, match="Which does this column describe"):
        study(holes, **content)
    found = study(holes, **content, answers={"column_of": "6煤/灰岩"}).holes
    assert found[["assessed_aquiclude_m_6煤", "assessed_aquiclude_m_9煤"]].iloc[0].tolist() == [58, 30]


def test_a_section_takes_the_rows_that_carry_its_names():
    beds = [(["6煤", "6-1煤"] * 13)[:25], "太灰", 60.0], ["6煤", "奥陶系灰岩", 90.0], ["9号煤", "奥灰", 30.0]
    rows = pd.concat(
        HOLES.assign(煤层=seam, 含水层=aquifer, water_pressure=3.3, aquiclude_thickness=thickness)
        for seam, aquifer, thickness in beds
    )
    six = ["6煤", "6-1煤"]
    floors = [{"seam": six, "name": "太灰"}, {"seam": six, "name": "奥灰"}, {"seam": "9煤", "name": "奥灰"}]
    found = study(rows, floor=floors).assessments.values()
    assert [each.mine.numbers("aquiclude_thickness").tolist() for each in found if each.kind == "floor"] == [
        [thickness] * 25 for thickness in (60, 90, 30)
    ]
