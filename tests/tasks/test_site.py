import geopandas as gpd
import numpy as np
import pytest
import shapely

import geohazard
from geohazard import InputError
from tests.tasks.campaigns import Campaign
from tests.tasks.mines import write_study
from tests.tasks.plots import ORIGIN, SQUARE, X, Y, run, write_layer

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.GeohazardWarning")
# The limit of 0.06 is crossed near x = 600.
FLOOR = {"aquiclude_thickness": 50, "water_pressure": 1.8 + X / 500 + 0.2 * np.sin(X / 170 + Y / 130)}


def site(folder, columns, face=SQUARE, **settings):
    faces = write_layer(folder / "faces.geojson", [face], face=["A"])
    return run(geohazard.site, folder, columns, faces=faces, **settings)


def test_holes_go_where_the_zone_is_in_doubt(tmp_path):
    result = site(tmp_path, FLOOR, count=3)
    holes = gpd.read_file(result["proposed_holes"])
    assert holes.crs == "EPSG:4525"
    assert np.abs(holes.geometry.x - ORIGIN[0] - 600).max() < 150
    assert holes["nearest_hole_m"].min() >= 50
    assert holes["gain_m2"].sum() == pytest.approx(result["gain_m2"], abs=3)
    assert 0 < result["gain_m2"] < result["wrong_m2"]
    assert site(tmp_path, FLOOR, count=3)["positions"] == result["positions"]


def test_barred_ground_is_not_drilled(tmp_path):
    village = shapely.box(500, -100, 700, 1100)
    result = site(tmp_path, FLOOR, no_drilling=write_layer(tmp_path / "village.geojson", [village]))
    assert not shapely.intersects_xy(village, *(result["positions"] - ORIGIN).T).any()


def test_a_face_that_is_not_assessed_comes_first(tmp_path):
    far = shapely.box(1500, 400, 1900, 600)
    boundary = write_layer(tmp_path / "wide.geojson", [shapely.box(0, 0, 2000, 1000)])
    result = site(tmp_path, FLOOR, far | shapely.box(500, 400, 700, 600), boundary=boundary, count=1)
    assert result["positions"][0][0] - ORIGIN[0] > 1400


def test_a_study_serves_its_hazard_maps(tmp_path):
    sections = "faces = 'faces.geojson'\nfloor = {}\nroof = {}\nindex = {}\nsite = {count = 2}"
    write_study(tmp_path, 0, sections)
    result = geohazard.run_study(tmp_path / "study.toml", output=tmp_path / "out")
    served = [line.split(":")[0].strip() for line in result.summary if "new holes" in line]
    assert served == ["Floor", "Roof"]
    assert len(gpd.read_file(result["proposed_holes"])) == 2


def test_sited_holes_remove_more_wrong_ground_than_random_or_even_ones(tmp_path):
    gains = []
    for seed in range(12):
        campaign = Campaign(seed, "water_bearing")
        plans = campaign.sited(tmp_path, 5)[0], campaign.at_random(5, campaign.faces), campaign.evenly(5)
        gains.append([campaign.gain(new)[0] for new in plans])
    sited, *others = np.mean(gains, axis=0)
    assert sited > max(others)


@pytest.mark.parametrize(
    ("columns", "settings", "message"),
    [
        ({"depth": X}, {}, "no map for new boreholes"),
        (FLOOR, {"serve": "floor,inrush"}, "no kriged map for: inrush"),
        (FLOOR, {"spacing": 900}, "free to drill"),
        (FLOOR, {"face": shapely.box(1100, 0, 1300, 200)}, "outside the mapped ground"),
    ],
)
def test_refusals(tmp_path, columns, settings, message):
    with pytest.raises(InputError, match=message):
        site(tmp_path, columns, **settings)
