"""Shapefiles and Surfer's files, as older programs leave them."""

import geopandas
import numpy as np
import pytest
import shapely

from geohazard.errors import InputError
from geohazard.io.points import read_points
from geohazard.io.raster.surface import read_surface
from geohazard.io.shapes import read_lines, read_polygons

NAMES = ["补1", "补2", "水文孔3"]


@pytest.fixture
def shapefile(tmp_path):
    def write(encoding, cpg, field=b"level"):
        path = tmp_path / "holes.shp"
        points = shapely.points([(37_432_000 + 100 * n, 4_310_000) for n in range(3)])
        frame = geopandas.GeoDataFrame({"孔号": NAMES, "abcdefghij": [1.0, 2, 3]}, geometry=points, crs=4525)
        frame.to_file(path, encoding=encoding)
        table = path.with_suffix(".dbf")
        table.write_bytes(table.read_bytes().replace(b"abcdefghij", field[:10].ljust(10, b"\0")))
        path.with_suffix(".cpg").unlink()
        if cpg:
            path.with_suffix(".CPG").write_text(cpg)
        return path

    return write


@pytest.mark.parametrize("cpg", [None, "OEM", "ANSI 936", "936", "GB2312\r\n", "System", "UTF-8", "1252"])
@pytest.mark.parametrize("field", ["水位标高", "q单位涌水量"])
def test_gbk_whatever_the_code_page_file_says(shapefile, cpg, field):
    table = read_points(shapefile("gbk", cpg, field.encode("gbk"))).table
    assert (list(table.names()), list(table.frame)) == (NAMES, ["孔号", field[:5]])


@pytest.mark.parametrize("cpg", [None, "UTF-8", "65001"])
@pytest.mark.parametrize(("field", "kept"), [("单位涌水量", "单位涌"), ("K1单位涌", "K1单位")])
def test_a_field_name_cut_within_a_character(shapefile, cpg, field, kept):
    table = read_points(shapefile("utf-8", cpg, field.encode())).table
    assert (list(table.names()), list(table.frame)) == (NAMES, ["孔号", kept])


def test_a_deleted_record_is_gone(shapefile):
    path = shapefile("utf-8", "UTF-8")
    data = bytearray(path.with_suffix(".dbf").read_bytes())
    data[int.from_bytes(data[8:10], "little") + int.from_bytes(data[10:12], "little")] = ord("*")
    path.with_suffix(".dbf").write_bytes(data)
    holes = read_points(path)
    assert (list(holes.table.names()), holes.xy[:, 0].tolist()) == (NAMES[::2], [37_432_000, 37_432_200])


def test_a_fault_zone_keeps_its_inside():
    zone = shapely.box(0, 0, 900, 400)
    faults = read_lines([zone, shapely.LineString([(0, 500), (900, 500)])])
    assert faults.geometries[0].equals(zone)
    assert shapely.length(faults.traces).tolist() == [2600, 900]


def test_blanking_files(save):
    square = "0,0\r\n100,0\r\n100,100\r\n0,100\r\n0,0\r\n"
    assert read_polygons(save(f"5,1\r\n{square}", "mine.bln")).geometries[0].area == 1e4
    text = '2,0 "断层一"\n0 0 15\n30 40 12\n\n3,1,"F2","old"\n0\t0\n0\t10\n10\t10\n'
    faults = read_lines(save(text, "faults.bln", "gbk"))
    assert (list(faults.names), shapely.length(faults.geometries).tolist()) == (["断层一", "F2"], [50, 20])
    with pytest.raises(InputError, match="Line 1, '6,1'"):
        read_polygons(save(f"6,1\n{square}", "short.bln"))


def test_a_surfer_grid_has_nodes_for_centres_and_runs_from_the_south(save):
    path = save("DSAA\n3 2\n100 120\n200 210\n1 5\n1 2 3\n4 5 1.70141e+38\n", "seam.grd")
    surface = read_surface(path).surface
    assert surface.grid.bounds == (95, 195, 125, 215)
    np.testing.assert_array_equal(surface.estimate, [[4, 5, np.nan], [1, 2, 3]])
    nodes = read_points(path)
    assert nodes.xy[nodes.table.numbers("value") == 3].tolist() == [[120, 200]]
