import geopandas
import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from geohazard.errors import InputError, LimitError
from geohazard.io.outlines import close_lines
from geohazard.io.shapes import load_shapes, read_lines, read_polygons

pytestmark = pytest.mark.filterwarnings("ignore:'crs' was not provided")

SQUARE = [(0, 0), (1000, 0), (1000, 1000), (0, 1000)]
INNER = [(400, 400), (600, 400), (600, 600), (400, 600)]


def drawing(*polylines):
    """DXF text of (layer, corners, closed) polylines."""
    codes = [0, "SECTION", 2, "ENTITIES"]
    for layer, corners, closed in polylines:
        codes += [0, "LWPOLYLINE", 8, layer, 90, len(corners), 70, int(closed)]
        codes += [code for x, y in corners for code in (10, x, 20, y)]
    return "\n".join(map(str, [*codes, 0, "ENDSEC", 0, "EOF", ""]))


def area_of(path):
    return load_shapes(path, "polygons", one_area=True).geometries[0].area


def rows(corners, name=""):
    return "".join(f"{name}{x},{y}\n" for x, y in corners)


@pytest.mark.parametrize(
    ("polylines", "area"),
    [
        ([("0", SQUARE, True)], 1e6),
        ([("0", [*SQUARE, (0, 3)], False)], 1e6),
        ([("0", SQUARE[:3], False), ("0", [(0, 2), (0, 1000), (998, 1000)], False)], 1e6),
        ([("0", SQUARE, True), ("0", INNER, True)], 96e4),
        ([("0", SQUARE, True), ("0", SQUARE, True)], 1e6),
        ([("0", SQUARE, True), ("0", [(x + 2000, y) for x, y in INNER], True)], 104e4),
    ],
    ids=["closed", "almost closed", "two pieces", "hole", "drawn twice", "two parts"],
)
def test_drawn_boundaries(save, polylines, area):
    assert area_of(save(drawing(*polylines), "mine.dxf")) == pytest.approx(area)


def test_a_hatched_area_with_a_hole(tmp_path):
    geopandas.GeoSeries([shapely.Polygon(SQUARE, [INNER])]).to_file(tmp_path / "mine.dxf")
    assert area_of(tmp_path / "mine.dxf") == 96e4


def test_an_open_outline_is_refused(save):
    with pytest.raises(InputError, match="enclose no area"):
        read_polygons(save(drawing(("0", SQUARE, False)), "mine.dxf"))


def test_the_layers_of_a_drawing_are_asked_about(save):
    path = save(drawing(("mine", SQUARE, True), ("faults", SQUARE[:2], False)), "mine.dxf")
    with pytest.raises(InputError, match="mine, faults"):
        read_polygons(path)
    assert area_of(f"{path}|layername=mine") == 1e6
    assert read_lines(f"{path}|layername=faults").geometries[0].length == 1000


@pytest.mark.parametrize(
    ("text", "area"),
    [
        (f"x,y\n{rows(SQUARE)}", 1e6),
        (f"x,y\n{rows([*SQUARE, SQUARE[0]])}", 1e6),
        (f"x,y\n{rows([*SQUARE, SQUARE[0], *INNER])}", 96e4),
        (f"ring,x,y\n{rows(SQUARE, 'a,')}{rows(INNER, 'b,')}", 96e4),
        ("name,x,y\n" + "".join(rows([corner], f"P{n},") for n, corner in enumerate(SQUARE)), 1e6),
        (f"x,y\n{rows([SQUARE[n] for n in (0, 1, 3, 2)])}", 1e6),
        (f'name,wkt\nmine,"{shapely.Polygon(SQUARE, [INNER])}"\n', 96e4),
    ],
    ids=["open", "closed", "hole", "named rings", "named corners", "out of order", "well-known text"],
)
def test_tables_of_corners(save, text, area):
    assert area_of(save(text)) == area


def test_faces_keep_names_and_attributes(save):
    text = "工作面,X,Y,工作面斜长\n"
    for name, west, width in (("5101", 37432000, 160), ("05-2", 37433000, 200)):
        for n, (x, y) in enumerate([(0, 0), (width, 0), (width, 900), (0, 900)]):
            text += f"{'' if n else name},{4310000 + y},{west + x},{'' if n else width}\n"
    faces = read_polygons(save(text, encoding="gbk"), target_crs=4525, near=np.array([[37432050.0, 4310050]]))
    assert list(faces.names) == ["5101", "05-2"]
    assert faces.table.numbers("face_width").tolist() == [160, 200]
    assert faces.geometries[1].equals(shapely.box(37433000, 4310000, 37433200, 4310900))


def test_chinese_layer_names_in_a_drawing(save):
    header = "0 SECTION 2 HEADER 9 $DWGCODEPAGE 3 ANSI_936 0 ENDSEC ".replace(" ", "\n")
    path = save(header + drawing(("井田边界", SQUARE, True), ("采区", INNER, True)), "mine.dxf", "gbk")
    assert area_of(f"{path}|layername=井田边界") == 1e6


def test_a_column_of_parts_names_the_faces(save):
    assert list(read_polygons(save(f"polygon,x,y\n{rows(SQUARE, 'a,')}{rows(INNER, 'b,')}")).names) == [
        "a",
        "b",
    ]


def test_faults_from_a_table(save):
    faults = read_lines(save("fault,east,north\nF1,0,0\nF1,30,40\nF2,0,0\nF2,0,10\nF2,10,10\n"))
    assert (list(faults.names), shapely.length(faults.geometries).tolist()) == (["F1", "F2"], [50, 20])


def test_a_layer_with_a_hole_two_parts_and_a_crossed_ring(tmp_path):
    bow_tie = shapely.Polygon([(2000, 0), (2100, 100), (2100, 0), (2000, 100)])
    parts = shapely.MultiPolygon([shapely.Polygon(SQUARE, [INNER]), shapely.box(3000, 0, 3010, 10)])
    geopandas.GeoSeries([parts, bow_tie, None]).to_file(tmp_path / "mine.gpkg")
    shapes = read_polygons(tmp_path / "mine.gpkg")
    assert shapely.area(shapes.geometries).tolist() == [960_100, 5000]
    assert [note.split(":")[0] for note in shapes.table.notes] == ["mine.gpkg, row 3", "mine.gpkg, row 2"]


def test_each_input_finds_its_layer(tmp_path):
    path = tmp_path / "mine.gpkg"
    geopandas.GeoSeries([shapely.Polygon(SQUARE)]).to_file(path, layer="outline")
    geopandas.GeoSeries([shapely.LineString(SQUARE)]).to_file(path, layer="faults")
    assert (read_polygons(path).geometries[0].area, read_lines(path).geometries[0].length) == (1e6, 3000)


def test_faces_far_from_the_holes_are_refused(save):
    with pytest.raises(InputError, match="far from the boreholes"):
        read_polygons(save(f"x,y\n{rows(SQUARE)}"), near=np.array([[5e4, 5e4], [5.1e4, 5e4]]))


def test_a_whole_plan_is_not_searched_for_an_outline():
    with pytest.raises(LimitError, match="loose pieces"):
        close_lines(np.array([shapely.LineString([(n, 0), (n, 1)]) for n in range(501)]))


@given(st.permutations(range(6)), st.lists(st.sampled_from([1, -1]), min_size=6, max_size=6), st.floats(0, 2))
def test_pieces_in_any_order_and_direction_close(order, directions, gap):
    angles = np.linspace(0, 2 * np.pi, 7)
    corners = 1000 * np.column_stack([np.cos(angles), np.sin(angles)])
    pieces = [shapely.LineString([corners[n], corners[n + 1] + gap][:: directions[n]]) for n in order]
    rings, still_open, _widest = close_lines(np.array(pieces))
    assert (len(rings), still_open) == (1, [])
    assert rings[0].area == pytest.approx(1.5 * 3**0.5 * 1e6, rel=0.01)
