"""Slips in a mine's files that would otherwise give a map safer than the ground."""

import numpy as np
import pandas as pd
import pytest
import shapely

import geohazard
from geohazard import InputError
from geohazard.io.raster.zoning import read_zoning
from geohazard.io.shapes import read_lines, read_polygons
from tests.tasks.plots import ORIGIN, X, holes_of, remarks_of, run, write_layer, zones_at

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.GeohazardWarning")
FLOOR = {"aquiclude_thickness": 50, "water_pressure": 4.0}


def test_a_named_column_keeps_its_unit(tmp_path):
    result = run(
        geohazard.water_bearing_zoning,
        tmp_path,
        {"test 1 (m3/min·m)": 0.1 + X / 1e5},
        inflow="test 1 (m3/min·m)",
    )
    assert set(holes_of(result).assessed_water_class) == {3}


@pytest.mark.parametrize(
    ("task", "setting", "header"),
    [
        (geohazard.water_bearing_zoning, "inflow", "q (gal/h/ft)"),
        (geohazard.floor, "water_pressure", "水压(×10MPa)"),
    ],
)
def test_a_named_column_in_an_unknown_unit_is_refused(tmp_path, task, setting, header):
    with pytest.raises(InputError, match="Convert the column to"):
        run(task, tmp_path, {"aquiclude_thickness": 50, header: 0.3}, **{setting: header})


def test_a_remark_in_brackets_is_no_unit(tmp_path):
    result = run(
        geohazard.floor, tmp_path, {"M (drilled)": 50, "water_pressure": 4}, aquiclude_thickness="M (drilled)"
    )
    assert set(holes_of(result).assessed_inrush_coefficient) == {0.08}


def test_a_seam_above_its_collar_is_refused(tmp_path):
    seam = np.where(np.arange(25) == 3, 300, -300)
    columns = {
        "collar_elevation": 95,
        "seam_floor_elevation": seam,
        "water_level": 30,
        "aquiclude_thickness": 50,
    }
    with pytest.raises(InputError, match=r"row 5.*minus sign"):
        run(geohazard.floor, tmp_path, columns)


def test_a_water_level_that_may_be_a_depth_is_asked_about(tmp_path):
    columns = {"孔口标高": 1195, "煤层底板标高": 880, "隔水层厚度": 50, "水位(m)": 65}
    with pytest.raises(InputError, match=r"water_depth=水位\(m\)"):
        run(geohazard.floor, tmp_path, columns)
    as_depth = holes_of(run(geohazard.floor, tmp_path, columns, columns="water_depth=水位(m)"))
    assert as_depth.assessed_pressure_mpa.to_numpy() == pytest.approx(0.00981 * (1130 - 830))
    assert not holes_of(
        run(geohazard.floor, tmp_path, columns, columns="water_level=水位(m)")
    ).under_pressure.any()


def test_two_aquifers_at_one_hole_are_not_averaged(tmp_path):
    run(geohazard.floor, tmp_path, FLOOR | {"含水层": "奥灰"})
    one = pd.read_csv(tmp_path / "holes.csv")
    pd.concat([one, one.assign(含水层="太灰", water_pressure=1)]).to_csv(tmp_path / "two.csv", index=False)
    settings = {"output": tmp_path / "two", "maps": "none", "report": False, "cell_size": 50}
    with pytest.raises(InputError, match="含水层=奥灰"):
        geohazard.floor(tmp_path / "two.csv", **settings)
    picked = holes_of(geohazard.floor(tmp_path / "two.csv", only="含水层=奥灰", **settings))
    assert picked.assessed_inrush_coefficient.tolist() == [0.08] * 25


def test_a_map_of_holes_in_different_aquifers_says_so(tmp_path):
    result = run(geohazard.floor, tmp_path, FLOOR | {"aquifer": np.where(X < 500, "upper", "lower")})
    assert "SEVERAL AQUIFERS" in read_zoning(result["zoning"]).caption.alerts[0]


def test_a_fault_off_the_map_is_named_and_the_legend_gives_the_stricter_limit(tmp_path):
    lines = [shapely.LineString([(500, y), (500, y + 1000)]) for y in (0, 100_000)]
    result = run(
        geohazard.floor,
        tmp_path,
        FLOOR,
        faults=write_layer(tmp_path / "faults.geojson", lines, fault=["F1", "F2"]),
    )
    assert "Check their coordinates: F2" in remarks_of(result)
    assert zones_at(result, (520, 500)) == [4]
    assert "> 0.06 on a damaged floor" in read_zoning(result["zoning"]).zoning.scheme.label(4)


def test_shapes_in_a_table_of_corners_are_never_joined_by_accident(tmp_path):
    path = tmp_path / "corners.csv"
    path.write_text("fault,east,north\nF1,0,0\nF1,0,900\nF2,500,0\nF2,600,900\nF3,800,100\n")
    with pytest.raises(InputError, match="row 6"):
        read_lines(path)
    corners = [
        (name, west + x, y)
        for name, west in (("A", 0), ("B", 500))
        for x, y in ((0, 0), (200, 0), (200, 900), (0, 900))
    ]
    pd.DataFrame(corners, columns=["stope", "east", "north"]).to_csv(path, index=False)
    faces = read_polygons(path)
    assert (faces.names.tolist(), shapely.area(faces.geometries).tolist()) == (["A", "B"], [180_000] * 2)


def test_the_usual_breaks_follow_the_unit_of_a_surface(tmp_path):
    header = "单位涌水量(m3/s·m)"
    run(geohazard.water_bearing_zoning, tmp_path, {header: 0.002 + X / 1e7})
    geohazard.krige(tmp_path / "holes.csv", field=header, cell_size=50, output=tmp_path / "q.tif")
    geohazard.zone(tmp_path / "q.tif", output=tmp_path / "zones.tif")
    zoning = read_zoning(tmp_path / "zones.tif").zoning
    assert zoning.scheme.name(zoning.at(ORIGIN[None] + 400)[0]) == "strong"
