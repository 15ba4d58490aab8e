"""No route through GeoHazard's own outputs loses a rule, reverses the danger, or leaves a stale file."""

import numpy as np
import pandas as pd
import pytest

import geohazard
from geohazard.errors import InputError, OpenQuestions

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
