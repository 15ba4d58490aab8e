"""Frames and shapes in memory read as their files do."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

from geohazard import InputError, read_boreholes, read_table
from geohazard.io.points import read_points
from geohazard.io.shapes import read_lines, read_polygons

EAST, NORTH = 37432000, 4321000
SQUARE = shapely.box(EAST, NORTH, EAST + 900, NORTH + 900)


def holes():
    columns = {"孔号": ["007", "K2", "K3"], "X": NORTH + np.array([0, 400, 800])}
    columns |= {"Y": EAST + np.array([0, 700, 100]), "水压/kPa": ["4200", "—", 3100]}
    return pd.DataFrame(columns, index=[10, 20, 30])


@pytest.mark.filterwarnings("ignore::geohazard.errors.DataWarning")
@pytest.mark.parametrize(
    "form",
    [
        lambda f: f,
        lambda f: f.set_index("孔号"),
        lambda f: f.convert_dtypes(),
        lambda f: f.astype("category"),
    ],
)
def test_a_frame_reads_as_its_file_and_is_not_changed(tmp_path, form):
    holes().to_csv(tmp_path / "holes.csv", index=False)
    frame = form(holes())
    file, memory = (read_boreholes(d, crs=4525, boundary=SQUARE) for d in (tmp_path / "holes.csv", frame))
    assert memory["孔号"].tolist() == ["007", "K2", "K3"]
    np.testing.assert_array_equal(memory["水压/kPa"], [4200, np.nan, 3100])
    assert memory.geometry.equals(file.geometry)
    pd.testing.assert_frame_equal(frame, form(holes()))


def test_a_geoframe_keeps_its_system_and_its_mark():
    layer = gpd.GeoDataFrame({"q": [1.0, 2]}, geometry=shapely.points([EAST, EAST + 9], NORTH, 5), crs=4525)
    layer.attrs["synthetic"] = True
    points = read_points(layer.rename_geometry("where"))
    assert points.crs.to_epsg() == 4525 and points.table.take(np.arange(1)).synthetic
    assert points.xy.tolist() == [[EAST, NORTH], [EAST + 9, NORTH]]


def test_shapes_come_alone_in_a_list_or_in_a_series():
    assert read_polygons(SQUARE).union().area == 810_000
    assert len(read_lines([SQUARE.exterior, shapely.LineString(SQUARE.exterior.coords[:2])])) == 2
    named = read_polygons(gpd.GeoSeries([SQUARE], index=["5101"], crs=4525))
    assert (named.names.tolist(), named.crs.to_epsg()) == (["5101"], 4525)


def test_messages_name_the_frame_and_its_index():
    with pytest.raises(InputError, match="DataFrame, row 20, column 'q'"):
        read_table(holes().assign(q=[1, "wet", 2])).numbers("q")
    with pytest.raises(InputError, match="not this dict"):
        read_table({"q": [1]})
