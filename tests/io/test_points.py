import subprocess
import sys

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely
from pyproj import Geod, Transformer

from geohazard import InputError, read_boreholes
from geohazard.io.points import read_points

XY = np.array(
    [[37432100.5, 4310200.0], [37434900.0, 4310900.25], [37433000.0, 4311800.0], [37433500, 4310500]]
)
BARE, LOCAL = XY - np.array([37e6, 0]), XY - np.array([37425000, 4309000])
DEGREES = np.column_stack(Transformer.from_crs(4525, 4490, always_xy=True).transform(*XY.T))


def table(xy, headers="x,y"):
    return f"hole,{headers}\n" + "".join(f"K{n},{x!r},{y!r}\n" for n, (x, y) in enumerate(xy.tolist()))


def around(xy):
    return shapely.box(*xy.min(axis=0) - 100, *xy.max(axis=0) + 100)


def corners(shape, headers="x,y"):
    return f"{headers}\n" + "".join(f"{x!r},{y!r}\n" for x, y in shape.exterior.coords)


def layer(path, shapes, crs=None):
    geopandas.GeoDataFrame({"name": list("ABCD")[: len(shapes)]}, geometry=list(shapes), crs=crs).to_file(
        path
    )
    return path


pytestmark = pytest.mark.filterwarnings("ignore:'crs' was not provided")


@pytest.mark.parametrize("crs", [None, "EPSG:4525"])
@pytest.mark.parametrize(
    "headers", ["x,y", "X坐标,Y坐标", "east,north", "X（2000坐标）,Y（2000坐标）", "纵坐标,横坐标"]
)
@pytest.mark.parametrize("step", [1, -1], ids=["easting first", "northing first"])
def test_the_digits_settle_the_axes(save, headers, step, crs):
    points = read_points(save(table(XY[:, ::step], headers)), crs=crs)
    np.testing.assert_array_equal(points.xy, XY)
    assert points.crs == crs
    assert any("holds northings" in note for note in points.table.notes) == (
        headers[0] == ("e" if step < 0 else "纵")
    )


def test_six_digits_beside_seven_unless_the_user_says(save):
    path = save(table(BARE[:, ::-1]))
    np.testing.assert_array_equal(read_points(path).xy, BARE)
    np.testing.assert_array_equal(read_points(path, x="x", y="y").xy, BARE[:, ::-1])


def test_a_polish_grid_is_asked_about_until_its_system_is_known(save):
    xy = LOCAL + np.array([6_560_000, 5_560_000])
    path = save(table(xy[:, ::-1]))
    with pytest.raises(InputError, match="do not show whether 'x' or 'y' is the easting"):
        read_points(path)
    np.testing.assert_array_equal(read_points(path, crs=2177).xy, xy)
    np.testing.assert_array_equal(read_points(path, x="y", y="x").xy, xy)


def test_a_local_grid(save, tmp_path):
    points = read_points(save(table(LOCAL)))
    np.testing.assert_array_equal(points.xy, LOCAL)
    assert points.crs is None
    path = save(table(LOCAL[:, ::-1], "X坐标,Y坐标"))
    with pytest.raises(InputError, match="do not show"):
        read_points(path)
    boundary = layer(tmp_path / "mine.gpkg", [around(LOCAL)])
    np.testing.assert_array_equal(read_points(path, boundary=boundary).xy, LOCAL)


def test_corners_follow_the_holes(save):
    boundary = save(corners(around(LOCAL[:, ::-1]), "X坐标,Y坐标"), "mine.csv")
    assert read_points(save(table(LOCAL, "easting,northing")), boundary=boundary).boundary.equals(
        around(LOCAL)
    )


@pytest.mark.parametrize(("given", "crs", "expected"), [(BARE, 4525, XY), (XY, 4546, BARE)])
def test_the_zone_prefix_follows_the_system(save, given, crs, expected):
    np.testing.assert_array_equal(read_points(save(table(given)), crs=crs).xy, expected)


def test_rows_and_boundary_without_the_prefix(save):
    points = read_points(
        save(table(np.vstack([XY[:3], BARE[3:]]))), boundary=save(corners(around(BARE)), "b.csv")
    )
    np.testing.assert_array_equal(points.xy, XY)
    assert points.boundary.equals(around(XY))
    assert points.crs is None


@pytest.mark.parametrize("crs", [None, 4490, 4326, 4525])
def test_degrees_become_true_metres(save, crs):
    points = read_points(save(table(DEGREES[:, ::-1], "纬度,经度")), crs=crs)
    distance = Geod(ellps="GRS80").inv(*DEGREES[0], *DEGREES[1])[2]
    assert np.hypot(*(points.xy[0] - points.xy[1])) == pytest.approx(distance, rel=1e-3)
    assert ("unknown" in points.crs.datum.name.lower()) == (crs is None)


@pytest.mark.parametrize(
    ("crs", "place"), [(2263, (-74, 40.7)), (3857, (110, 39))], ids=["feet", "web mercator"]
)
def test_other_units_become_true_metres(save, crs, place):
    ends = [place, Geod(ellps="GRS80").fwd(*place, 60, 1000)[:2]]
    xy = np.column_stack(Transformer.from_crs(4326, crs, always_xy=True).transform(*np.transpose(ends)))
    points = read_points(save(table(xy)), crs=crs)
    assert np.hypot(*(points.xy[0] - points.xy[1])) == pytest.approx(1000, rel=1e-3)


@pytest.mark.parametrize("suffix", ["gpkg", "shp", "geojson"])
def test_layers_meet_a_boundary_in_another_system(tmp_path, suffix):
    holes = layer(tmp_path / f"holes.{suffix}", shapely.points(DEGREES), 4490)
    points = read_points(holes, boundary=layer(tmp_path / "mine.gpkg", [around(XY)], 4525))
    np.testing.assert_allclose(points.xy, XY, atol=1e-3, rtol=0)
    assert (points.crs, list(points.table.names())) == ("EPSG:4525", list("ABCD"))


def test_single_part_multipoints_with_heights(tmp_path):
    shapes = [shapely.MultiPoint([(*xy, 1200)]) for xy in XY]
    np.testing.assert_array_equal(read_points(layer(tmp_path / "holes.gpkg", shapes)).xy, XY)


def test_geojson_in_metres_is_not_taken_for_degrees(tmp_path):
    path = layer(tmp_path / "holes.geojson", shapely.points(XY))
    assert read_points(path).crs is None
    assert read_points(path, crs=4525).crs == "EPSG:4525"


@pytest.mark.parametrize(
    ("xy", "crs", "message"),
    [(XY[:, ::-1], None, "swapped"), (XY[:, ::-1], 4525, "swapped"), (DEGREES, None, "look like degrees")],
)
def test_a_layer_that_was_made_wrongly(tmp_path, xy, crs, message):
    with pytest.raises(InputError, match=message):
        read_points(layer(tmp_path / "holes.shp", shapely.points(xy), crs))


def test_a_mines_own_meridian_may_carry_the_zone_of_its_false_easting(tmp_path):
    crs = "+proj=tmerc +lon_0=110.5 +x_0=37500000 +ellps=krass +units=m"
    geopandas.GeoDataFrame(geometry=shapely.points(XY), crs=crs).to_file(tmp_path / "holes.gpkg")
    assert (read_points(tmp_path / "holes.gpkg").xy == XY).all()


def test_a_chinese_shapefile_without_its_code_page(tmp_path):
    frame = geopandas.GeoDataFrame({"孔号": ["补1", "补2", "水3", "Ⅲ上"]}, geometry=shapely.points(XY))
    frame.to_file(tmp_path / "holes.shp", encoding="gbk")
    (tmp_path / "holes.cpg").unlink()
    assert list(read_points(tmp_path / "holes.shp").table.names()) == list(frame["孔号"])


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        (table(XY), {"crs": 4526}, "zone 37, which is not the zone"),
        (table(XY), {"crs": 4326}, "not degrees"),
        (table(XY), {"crs": "EPSG:99999"}, "not a known coordinate system"),
        (table(LOCAL), {"crs": 4525}, "give no system for a local grid"),
        (table(DEGREES), {}, "look like degrees"),
        (table(DEGREES), {"crs": 4525}, "look like degrees"),
        (table(XY) + "K9,37433000,431180\n", {}, "row 6, column 'y'.*lost digit"),
        (table(XY) + "K9,0,0\n", {}, "row 6.*zero"),
        (table(XY) + "K9,38433000,4311800\n", {}, "row 6.*different zones"),
        (table(XY) + "K9,,4311800\n", {}, "row 6: The coordinates are missing"),
        ("hole,x,y,east,north\nA,1,2,3,4\n", {}, "Several columns hold coordinates"),
        (table(XY, "a,b"), {}, "No coordinates were found"),
        (table(XY), {"x": "x"}, "two different columns"),
    ],
)
def test_faults_are_named(save, text, settings, message):
    with pytest.raises(InputError, match=message):
        read_points(save(text), **settings)


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        (XY[:, ::-1], "swapped"),
        (XY + np.array([1e6, 0]), "different zones"),
        (XY * 1000, "different units"),
        (DEGREES, "degrees"),
        (XY + 50_000, "different coordinate systems"),
    ],
)
def test_a_missed_boundary_gets_its_cause(save, tmp_path, place, cause):
    boundary = layer(tmp_path / "mine.gpkg", [shapely.multipoints(place).convex_hull])
    with pytest.raises(InputError, match=f"No borehole lies in or near.*{cause}"):
        read_points(save(table(XY)), boundary=boundary)


def test_holes_outside_the_boundary_stay(save):
    points = read_points(save(table(XY)), boundary=save(corners(around(XY[[0, 2, 3]])), "mine.csv"))
    assert len(points) == 4
    assert points.table.notes == ["holes.csv: Outside the boundary, and used all the same: K1."]


def test_read_boreholes_keeps_every_row_and_column(save):
    path = save("孔号,X,Y,水压(kPa),备注\n007,4310200,37432100,<100,旧孔\n3-1,,,4200,\n")
    holes = read_boreholes(path, crs="EPSG:4525")
    assert list(holes.columns) == ["孔号", "X", "Y", "水压(kPa)", "备注", "geometry"]
    assert (list(holes["孔号"]), list(holes["水压(kPa)"])) == (["007", "3-1"], [100, 4200])
    assert holes.geometry[0] == shapely.Point(37432100, 4310200)
    assert pd.isna(holes.geometry[1])


def test_a_csv_needs_no_gis_library(save):
    script = "import sys, geohazard.io.points as p; p.read_points(sys.argv[1]); print(*sys.modules)"
    run = subprocess.run(
        [sys.executable, "-c", script, save(table(XY))], capture_output=True, text=True, check=True
    )
    assert not {"geopandas", "pyogrio", "pyproj"} & set(run.stdout.split())
