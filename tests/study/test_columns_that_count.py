"""What the borehole file says beside its numbers is not passed over."""

import numpy as np
import pandas as pd
import pytest
import shapely
from geopandas import GeoDataFrame

import geohazard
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
