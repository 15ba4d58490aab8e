"""No route through GeoHazard's own outputs loses a rule, reverses the danger, or leaves a stale file."""

import shutil

import numpy as np
import pandas as pd
import pytest
import shapely

import geohazard
from geohazard.errors import InputError, OpenQuestions
from geohazard.io.raster.surface import read_surface
from geohazard.spatial.zoning.rule import levels_of
from tests.tasks.mines import QUICK, write_study

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.errors.GeohazardWarning")

EAST, NORTH = np.mgrid[0:2001:500, 0:1501:500].reshape(2, -1) + np.random.default_rng(0).normal(
    0, 30, (2, 20)
)
HOLES = pd.DataFrame({"borehole": [f"K{n}" for n in range(20)], "easting": EAST, "northing": NORTH})
WEST_AND_EAST = np.array([[100.0, 750], [1900, 750]])


def test_thin_ground_is_never_the_safe_ground():
    holes = HOLES.assign(aquiclude_thickness_m=30 + EAST / 50, 自定指标=30 + EAST / 50)
    known, unknown = (geohazard.krige(holes, field=name, cell_size=100) for name in holes.columns[-2:])
    assert geohazard.zone(known, breaks=[40, 50, 60]).zoning.at(WEST_AND_EAST).tolist() == [4, 1]
    with pytest.raises(OpenQuestions, match="danger:自定指标=low"):
        geohazard.zone(unknown, breaks=[40, 50, 60])
    for answer in ({"danger": "low"}, {"answers": {"danger": "low"}}):
        assert geohazard.zone(unknown, breaks=[40, 50, 60], **answer).zoning.at(WEST_AND_EAST).tolist() == [
            4,
            1,
        ]
    assert "reverses" in str(geohazard.zone(known, breaks=[40, 50, 60], danger="high"))


def test_the_chances_of_a_zoning_are_no_surface(tmp_path):
    kriged = geohazard.krige(
        HOLES.assign(unit_inflow=0.05 + (EAST + 100) / 1000), field="unit_inflow", cell_size=100
    )
    chances = geohazard.zone(kriged, output=tmp_path / "zones.tif")["probability"]
    with pytest.raises(InputError, match="classes or their chances"):
        geohazard.zone(chances, breaks=[0.5], danger="high")


def test_a_rerun_retires_its_own_files_and_no_others(tmp_path):
    from geohazard.results.job import Job
    from geohazard.results.result import Result

    def run(command, *names):
        with Job() as job:
            for name in names:
                job.write(Result(), f"by {command}", tmp_path / name)
            job.supersede(tmp_path, command)

    run("explain", "hole_1.png", "hole_2.png", "hole_3.png")
    run("krige", "variogram.png")
    (tmp_path / "hole_3.png").write_text("with my own remarks")
    (tmp_path / "mine.png").write_text("my own")
    run("explain", "hole_1.png")
    assert sorted(path.stem for path in tmp_path.glob("*.png")) == ["hole_1", "hole_3", "mine", "variogram"]


FACE = shapely.box(100, 600, 400, 900)


@pytest.fixture(scope="module")
def thin_floor(tmp_path_factory):
    """T is low everywhere, and in the west the floor's damage of 17 m passes through the aquiclude."""
    holes = HOLES.assign(water_pressure=0.6, aquiclude_thickness=12 + EAST / 100, mining_depth=400)
    folder = tmp_path_factory.mktemp("floor")
    return geohazard.floor(holes, constants="seam_dip=5,face_width=160", output=folder, **QUICK), folder


@pytest.mark.parametrize("settings", [{}, {"breaks": [0.04, 0.07]}, {"risk": 0.5}], ids=str)
def test_zoning_the_coefficient_keeps_the_damage(thin_floor, settings):
    floor, folder = thin_floor
    for surface in (folder / "surfaces" / "inrush_coefficient.tif", floor.surfaces["inrush_coefficient"]):
        zoned = geohazard.zone(surface, **settings)
        assert zoned.zoning.at(WEST_AND_EAST).tolist() == [3, 1]
        assert geohazard.faces(zoned, faces=FACE)["faces_at_risk"] == 1
        if "risk" not in settings:
            assert (levels_of(zoned.zoning) >= levels_of(floor.zonings["floor"])).all()


def test_a_surface_parted_from_its_check_is_asked_about(thin_floor, tmp_path):
    moved = shutil.copy(thin_floor[1] / "surfaces" / "inrush_coefficient.tif", tmp_path)
    with pytest.raises(OpenQuestions, match="other_rules=ignore"):
        geohazard.zone(moved)
    assert "follow the value alone" in str(geohazard.zone(moved, answers={"other_rules": "ignore"}))
    anew = geohazard.krige(thin_floor[0].holes, field="assessed_inrush_coefficient", cell_size=100)
    with pytest.raises(OpenQuestions, match="other_rules=ignore"):
        geohazard.zone(anew, breaks=[0.06, 0.1])


def test_every_surface_of_a_study_knows_its_dangerous_side(tmp_path):
    write_study(
        tmp_path,
        3,
        '[water_bearing]\n[roof]\n[floor]\n[index]\nfactors = ["water_pressure", "aquiclude_thickness"]',
    )
    result = geohazard.run_study(tmp_path / "study.toml", output=tmp_path / "out")
    sides = {name: read_surface(result[name]).record.dangerous_side for name in result.surfaces}
    assert all(sides.values()), sides
    assert (sides["roof_clearance"], sides["fracture_height"]) == ("low", "high")
    clearance = result.surfaces["roof_clearance"]
    assert (
        geohazard.zone(result["roof_clearance"], breaks=[0]).zoning.zones[clearance.estimate < 0] == 2
    ).all()


def test_a_fault_zone_is_damaged_inside_and_damaged_ground_must_be_on_the_map():
    holes = HOLES.assign(water_pressure=3.2 + EAST / 1e4, aquiclude_thickness=40)
    zone = shapely.box(-100, 200, 800, 1300)
    assert geohazard.floor(holes, faults=zone, **QUICK).zonings["floor"].at(WEST_AND_EAST).tolist() == [4, 3]
    with pytest.raises(InputError, match="None of this ground lies on the map"):
        geohazard.floor(holes, damaged_ground=shapely.box(3000, 0, 3500, 500), **QUICK)


def test_known_water_is_not_lost_on_the_way_to_a_face(tmp_path):
    holes = HOLES.assign(water_pressure=2 + EAST / 1e4, aquiclude_thickness=45)
    fault = shapely.LineString([(250, 0), (250, 1500)])
    floor = geohazard.floor(holes, faults=fault, output=tmp_path, **QUICK)
    for surface in (floor["inrush_coefficient"], floor.surfaces["inrush_coefficient"]):
        assert geohazard.faces(geohazard.zone(surface), faces=FACE)["faces_at_risk"] == 1
    for zoning in (floor, tmp_path / "floor_zones.tif"):
        verdicts = geohazard.faces(zoning, faces=[FACE, shapely.box(1200, 500, 1400, 700)])
        assert verdicts.faces["at_risk"].tolist() == [True, False]
        assert "use 'worst_zones.tif'" in str(verdicts)
    assert "KNOWN WATER IS NOT" not in str(geohazard.faces(tmp_path / "worst_zones.tif", faces=FACE))
