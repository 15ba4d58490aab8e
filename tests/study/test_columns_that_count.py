"""What the borehole file says beside its numbers is not passed over."""

import numpy as np
import pandas as pd
import pytest
import shapely
from geopandas import GeoDataFrame

import geohazard
from geohazard.errors import OpenQuestions
from geohazard.io.table import read_table
from geohazard.study.holes.ledger import separate_readings
from tests.tasks.plots import SQUARE, X, Y

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.GeohazardWarning")
HOLES = pd.DataFrame({"孔号": [f"H{n}" for n in range(25)], "easting": X, "northing": Y, "水压": 1.0})


@pytest.mark.parametrize(("mark", "at_risk"), [("合格", False), ("不合格", True), ("封闭不良", True)])
def test_a_hole_marked_as_poorly_sealed_puts_its_face_at_risk(mark, at_risk):
    holes = HOLES.assign(隔水层厚度=60.0, 封孔质量=np.where(np.arange(25) == 12, mark, "合格"))
    face = shapely.box(X[12] - 50, Y[12] - 50, X[12] + 50, Y[12] + 50)
    assert geohazard.floor(holes, boundary=SQUARE, faces=face, cell_size=50)["faces_at_risk"] == at_risk


@pytest.mark.parametrize("unit", ["dm", "yd", "市尺"])
def test_an_unknown_unit_never_passes_for_the_standard_one(unit):
    header = f"隔水层厚度/{unit}"
    with pytest.raises(geohazard.InputError, match="is not a unit of it"):
        geohazard.floor(HOLES.assign(**{header: 600.0}), aquiclude_thickness=header)


@pytest.mark.parametrize(("water", "at_risk"), [("弱", False), ("强", True)])
def test_a_small_fault_that_holds_much_water_is_not_tight(water, at_risk):
    fault = GeoDataFrame(
        {"落差": [3], "富水性": [water]}, geometry=[shapely.LineString([(500, 0), (500, 1000)])]
    )
    given = {"boundary": SQUARE, "faces": shapely.box(200, 400, 800, 560), "faults": fault, "cell_size": 50}
    assert geohazard.floor(HOLES.assign(隔水层厚度=60.0), **given)["faces_at_risk"] == at_risk


def test_a_face_in_two_parts_is_as_wide_as_its_parts():
    face = shapely.box(0, 0, 500, 100) | shapely.box(400, 800, 900, 900)
    holes = HOLES.assign(隔水层厚度=60.0, mining_depth=400.0, seam_dip=0.0)
    result = geohazard.floor(holes, boundary=SQUARE, faces=GeoDataFrame(geometry=[face]), cell_size=50)
    damage = result.surfaces["floor_damage"].estimate
    assert np.nanmax(damage) == pytest.approx(0.0085 * 400 + 0.1079 * 100 - 4.3579, abs=0.01)


def asked(call, *arguments, **settings):
    with pytest.raises(OpenQuestions) as raised:
        call(*arguments, **settings)
    return raised.value.questions[0].id


@pytest.mark.parametrize(
    ("columns", "answer"),
    [
        ({"采放总厚": 9.0}, None),
        ({"煤厚": 9.0}, "煤厚"),
        ({"height": 9.0}, "height"),
        ({"采高": [np.nan, np.nan], "煤厚": 9.0}, "煤厚"),
        ({"采高": [0, 2.0], "煤厚": 9.0}, "煤厚"),
        ({"采高": 2.0, "采放总厚": 9.0}, "采放总厚"),
    ],
)
def test_a_faces_own_height_goes_before_a_constant(columns, answer):
    faces = GeoDataFrame(geometry=[shapely.box(200, y, 800, y + 150) for y in (200, 600)]).assign(**columns)
    holes = HOLES.assign(roof_thickness=120.0)
    given = {"boundary": SQUARE, "faces": faces, "cell_size": 50, "constants": {"mining_height": 2}}

    def highest(**changes):
        return np.nanmax(geohazard.roof(holes, **given | changes).surfaces["fracture_height"].estimate)

    answers = {asked(geohazard.roof, holes, **given): answer} if answer else {}
    assert highest(answers=answers) == highest(faces=faces[["geometry"]].assign(采高=9.0))
    assert highest(answers=answers) > highest(faces=faces[["geometry"]])


@pytest.mark.parametrize(("relief", "more"), [(20, {}), (0, {"终孔深度": 260.0})])
def test_depths_under_the_header_of_elevations_are_asked_about(relief, more):
    rng = np.random.default_rng(0)
    collar, seam = 1000 + relief * rng.normal(size=25), 800 + 0.02 * X + rng.normal(size=25)
    holes = HOLES.drop(columns="水压").assign(孔口标高=collar, 水位标高=900.0, 隔水层厚度=60.0, **more)
    given = {"boundary": SQUARE, "cell_size": 100}
    clean, slipped = holes.assign(煤层底板标高=seam), holes.assign(煤层底板标高=collar - seam)
    answers = {asked(geohazard.floor, slipped, **given): "depth"}
    mended = geohazard.floor(slipped, answers=answers, **given)
    assert mended["zone_areas"] == geohazard.floor(clean, **given)["zone_areas"]


@pytest.mark.parametrize(("sizes", "at_risk"), [({}, 1), ({"半径": 5.0}, 0), ({"长轴/m": 300.0}, 1)])
def test_a_collapse_column_may_be_a_point(sizes, at_risk):
    column = GeoDataFrame(geometry=[shapely.Point(500, 300)]).assign(**sizes)
    given = {"boundary": SQUARE, "faces": shapely.box(200, 400, 800, 560), "cell_size": 20}
    result = geohazard.floor(HOLES.assign(隔水层厚度=60.0), collapse_columns=column, **given)
    assert result["faces_at_risk"] == at_risk


def test_several_points_may_be_centres_or_corners():
    columns = GeoDataFrame(geometry=shapely.points([(100, 100), (900, 100), (500, 900)]))
    assert (
        asked(geohazard.floor, HOLES.assign(隔水层厚度=60.0), collapse_columns=columns)[:10] == "points_are"
    )


def test_a_ledger_of_one_limestone_has_no_readings_of_another():
    def ledger(*labels):
        return read_table(pd.DataFrame({"孔号": ["H1", "H2"], "含水层": labels, "水位标高": 30.0}))

    assert separate_readings(ledger("奥灰", "奥陶系灰岩"), read_table(HOLES), "太灰").empty
    assert asked(separate_readings, ledger("奥灰", "L8灰"), read_table(HOLES), "太灰") == "ledger_of:太灰"
