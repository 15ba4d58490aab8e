"""DXF drawings, as ezdxf and GDAL write them."""

import contextlib
import math

import ezdxf
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from geohazard.errors import InputError, LimitError
from geohazard.io.drawing import CadLayer, cad_layers
from geohazard.io.outlines import close_lines
from geohazard.io.plan import read_plan
from geohazard.io.points import read_points
from geohazard.io.shapes import load_shapes, read_lines, read_polygons

MINE = shapely.box(499_900, 4_199_900, 503_100, 4_202_100)
FACES = [shapely.box(500_200, 4_200_200 + 200 * n, 501_700, 4_200_400 + 200 * n) for n in range(3)]
HOLES = [(500_000 + 250.0 * n, 4_200_000 + 130.0 * (n % 5)) for n in range(12)]


class Sketch:
    def __init__(self, folder, version="R2010"):
        self.drawing, self.path = ezdxf.new(version), folder / "mine.dxf"
        self.space = self.drawing.modelspace()

    def outline(self, polygon, layer="B", space=None):
        space = self.space if space is None else space
        return space.add_lwpolyline(polygon.exterior.coords[:-1], close=True, dxfattribs={"layer": layer})

    def text(self, words, place, layer="B", height=2.5):
        self.space.add_text(words, height=height, dxfattribs={"layer": layer, "insert": place})

    def saved(self, layer=None, **options):
        self.drawing.saveas(self.path, **options)
        return f"{self.path}|layername={layer}" if layer else self.path


@pytest.fixture
def sketch(tmp_path):
    return Sketch(tmp_path)


def area_of(path):
    return load_shapes(path, "polygons", one_area=True).geometries[0].area


def test_layers_inside_blocks_are_found_and_paper_space_is_not(sketch):
    inner, outer = sketch.drawing.blocks.new("inner"), sketch.drawing.blocks.new("outer")
    sketch.outline(MINE, "B", inner)
    inner.add_line((500_000, 4_200_000), (500_300, 4_200_400))
    outer.add_blockref("inner", (0, 0), dxfattribs={"layer": "faults"})
    sketch.space.add_blockref("outer", (0, 0))
    sketch.space.add_line((500_000, 4_200_000), (500_000, 4_201_000), dxfattribs={"layer": "faults"})
    sketch.outline(shapely.box(0, 0, 420, 297), "B", sketch.drawing.paperspace())
    assert area_of(sketch.saved("b")) == 7.04e6
    assert shapely.length(read_lines(sketch.saved("faults")).geometries).tolist() == [500, 1000]
    assert cad_layers(sketch.path) == [CadLayer("B", 0, 0, 1, 0), CadLayer("faults", 0, 2, 0, 0)]
    assert len(read_lines(sketch.saved("faults,B"))) == 3


@settings(max_examples=8, deadline=None)
@given(st.floats(0, 360), st.sampled_from([1, -1, 2.5]), st.sampled_from([1, -1]), st.floats(-1, 1))
def test_placed_blocks_and_arcs_agree_with_gdal(tmp_path_factory, rotation, scale, side, bulge):
    import pyogrio

    sketch = Sketch(tmp_path_factory.mktemp("drawing"))
    block = sketch.drawing.blocks.new("fault", base_point=(100, 50))
    block.add_lwpolyline([(0, 0, round(bulge, 2)), (400, 100, 0), (900, -50, 0)], format="xyb")
    placing = {"rotation": rotation, "xscale": scale, "extrusion": (0, 0, side)}
    sketch.space.add_blockref("fault", (5000, 7000), dxfattribs=placing)
    ours = read_lines(sketch.saved()).union()
    theirs = shapely.union_all(pyogrio.read_dataframe(sketch.path).geometry.force_2d())
    assert shapely.hausdorff_distance(ours, theirs) < 2  # GDAL draws an arc in steps of 4°


def test_a_circle_and_a_rounded_end_have_their_areas(sketch):
    sketch.space.add_circle((0, 0), 300, dxfattribs={"layer": "round"})
    corners = [(0, 0, 0), (1000, 0, 1), (1000, 200, 0), (0, 200, 0)]
    sketch.space.add_lwpolyline(corners, format="xyb", close=True, dxfattribs={"layer": "face"})
    assert area_of(sketch.saved("round")) == pytest.approx(math.pi * 300**2, rel=1e-3)
    assert area_of(sketch.saved("face")) == pytest.approx(2e5 + math.pi * 100**2 / 2, rel=1e-4)


@pytest.mark.parametrize(
    ("version", "stated", "options"),
    [
        ("R2018", "gbk", {}),
        ("R2018", "gbk", {"encoding": "gbk"}),
        ("R2018", "cp1252", {"fmt": "bin"}),
        ("R2000", "cp1252", {}),
        ("R2000", "cp1252", {"encoding": "gbk"}),
        ("R2000", "cp1252", {"encoding": "utf-8"}),
        ("R2000", "gbk", {}),
    ],
    ids=str,
)
def test_chinese_in_every_encoding(tmp_path, version, stated, options):
    sketch = Sketch(tmp_path, version)
    sketch.drawing.encoding = stated
    sketch.outline(MINE, "井田边界")
    sketch.outline(FACES[0], "工作面")
    sketch.space.add_mtext(r"{\fSimSun;一采区}\P走向", dxfattribs={"insert": (500_800, 4_200_300)})
    assert area_of(sketch.saved("井田边界", **options)) == 7.04e6
    assert list(read_polygons(f"{sketch.path}|layername=工作面").names) == ["一采区"]


def test_a_stated_code_page_is_believed(tmp_path):
    sketch = Sketch(tmp_path, "R2000")
    sketch.drawing.encoding = "cp1251"
    sketch.outline(MINE, "граница")
    assert area_of(sketch.saved("граница")) == 7.04e6


@pytest.mark.parametrize("layer", ["B", "notes"])
@pytest.mark.parametrize("form", ["adjoining", "hatched", "only hatched", "shared lines", "divided"])
def test_three_faces_however_they_are_drawn(sketch, form, layer):
    for number, face in enumerate(FACES, 5101):
        sketch.text(str(number), (500_800, face.centroid.y), layer)
        sketch.text("+1020.5", (500_900, face.centroid.y), layer, height=5)
        if form in ("adjoining", "hatched"):
            sketch.outline(face)
        if "hatched" in form:
            sketch.space.add_hatch(dxfattribs={"layer": "B"}).paths.add_polyline_path(face.exterior.coords)
    sides = [((500_200, y), (501_700, y)) for y in range(4_200_200, 4_200_801, 200)]
    if form == "divided":
        sketch.outline(shapely.union_all(FACES).envelope)
    ends = [((x, 4_200_200), (x, 4_200_800)) for x in (500_200, 501_700)]
    for line in {"shared lines": sides + ends, "divided": sides[1:3]}.get(form, []):
        sketch.space.add_line(*line, dxfattribs={"layer": "B"})
    faces = read_polygons(sketch.saved())
    assert sorted(faces.names) == ["5101", "5102", "5103"]
    assert shapely.equals(faces.geometries[np.argsort(faces.names)], FACES).all()


@settings(deadline=None)
@given(st.integers(0, 10**6), st.floats(0, 360), st.sampled_from([0, 0.01, 1.5]))
def test_lines_that_fall_short_or_overshoot_still_part_the_faces(seed, angle, slip):
    random = np.random.default_rng(seed)
    lines = [[(0, y), (1500, y)] for y in (0, 200, 400, 600)] + [[(x, 0), (x, 600)] for x in (0, 1500)]
    drawn = shapely.multilinestrings(random.permutation(lines + random.uniform(-slip, slip, (6, 2, 2))))
    drawn = shapely.affinity.translate(shapely.affinity.rotate(drawn, angle), 37_432_000, 4_310_000)
    rings, still_open, _widest = close_lines(shapely.get_parts(drawn))
    assert (shapely.area(rings).tolist(), still_open) == (pytest.approx([3e5] * 3, rel=0.02), [])


def test_unlabelled_faces_have_names_of_their_own_and_blocks_lend_attributes(sketch):
    sketch.outline(FACES[0])
    sketch.outline(FACES[1], "0", sketch.drawing.blocks.new("face"))
    insert = sketch.space.add_blockref("face", (0, 0), dxfattribs={"layer": "B"})
    insert.add_attrib("工作面", "5102")
    insert.add_attrib("采高", "6")
    faces = read_polygons(sketch.saved())
    assert list(faces.names) == ["1", "5102"]
    np.testing.assert_array_equal(faces.table.numbers("mining_height"), [np.nan, 6])


def test_faults_are_named_by_the_text_beside_them_and_a_closed_one_is_an_area(sketch):
    sketch.space.add_line((0, 0), (1000, 0), dxfattribs={"layer": "B"})
    sketch.outline(shapely.box(0, 500, 1000, 600))
    for words, place in (("F1", (500, 8)), ("F2", (300, 610)), ("legend", (3000, 3000))):
        sketch.text(words, place)
    faults = read_lines(sketch.saved())
    assert (list(faults.names), shapely.area(faults.geometries).tolist()) == (["F1", "F2"], [0, 1e5])


def test_boreholes_as_blocks_keep_their_attributes(sketch):
    symbol = sketch.drawing.blocks.new("ZK")
    symbol.add_circle((0, 0), 10)
    symbol.add_point((0, 0))
    plan = sketch.drawing.blocks.new("plan")
    for number, place in enumerate(HOLES):
        insert = plan.add_blockref("ZK", place, dxfattribs={"layer": "B"})
        insert.add_attrib("NAME", f"00{number}")
        insert.add_attrib("q", str(number / 10))
    sketch.space.add_blockref("plan", (0, 0))
    holes = read_points(sketch.saved())
    np.testing.assert_array_equal(holes.xy, HOLES)
    assert (holes.table.names()[7], holes.table.numbers("q")[7]) == ("007", 0.7)


@pytest.mark.parametrize("as_circles", [False, True])
def test_boreholes_keep_their_elevations_and_labels(sketch, as_circles):
    for number, (x, y) in enumerate(HOLES):
        place = (x, y, 1200 + number if number else 0)
        if as_circles:
            sketch.space.add_circle(place, 4)
            sketch.space.add_circle(place, 8)
        else:
            sketch.space.add_point(place)
        sketch.text(f"K{number}", (x + 10, y + 5), "names")
        sketch.text("3.25", (x + 5, y - 5), "names")
    holes = read_points(sketch.saved()).table
    np.testing.assert_array_equal(holes.numbers("collar_elevation"), [np.nan, *range(1201, 1212)])
    assert list(holes.names()) == [f"K{number}" for number in range(12)]


def test_a_plan_has_what_is_switched_on(sketch):
    sketch.outline(MINE)
    sketch.outline(FACES[0], "old")
    sketch.drawing.layers.add("old").off()
    sketch.space.add_text("大巷", height=8, rotation=30, dxfattribs={"insert": (500_500, 4_200_500)})
    plan = read_plan(f"{sketch.saved()}|crs=EPSG:4546", target_crs=4525, near=np.add(HOLES, [37e6, 0]))
    assert (list(plan.layers), plan.lines[0].length) == (["B"], pytest.approx(MINE.length))
    assert plan.labels == [pytest.approx((37_500_500, 4_200_500, "大巷", 8, 30))]
    assert read_plan(FACES).lines[0].equals(FACES[0].exterior)


def test_what_cannot_be_read_is_named(sketch, tmp_path):
    sketch.outline(MINE)
    sketch.drawing.add_xref_def("faults.dwg", "faults")
    sketch.space.add_blockref("faults", (0, 0))
    assert "not read: faults" in read_polygons(sketch.saved()).table.notes[0]
    sketch.space.add_region(dxfattribs={"layer": "B"}).sat = ["400 0 1 0"]
    with pytest.raises(InputError, match="cannot be read: REGION"):
        read_polygons(sketch.saved())
    sketch.path.write_bytes(sketch.path.read_bytes()[:9000])
    with pytest.raises(InputError, match="cannot be read as a DXF"):
        read_polygons(sketch.path)
    with pytest.raises(InputError, match="Save it as DXF"):
        read_polygons(sketch.path.rename(tmp_path / "mine.dwg"))


def test_blocks_without_end_are_refused(sketch):
    sketch.drawing.blocks.new("0").add_line((0, 0), (500, 0))
    for level in range(1, 30):
        block = sketch.drawing.blocks.new(str(level))
        for _copy in range(2):
            block.add_blockref(str(level - 1), (0, level))
    sketch.space.add_blockref("29", (0, 0))
    with pytest.raises(LimitError):
        read_lines(sketch.saved())
    sketch.drawing.blocks["0"].add_blockref("29", (0, 0))
    with pytest.raises(InputError, match="cannot be read as a DXF"):
        read_lines(sketch.saved())


def test_a_damaged_drawing_is_read_or_refused(sketch):
    sketch.space.add_polyline2d(FACES[0].exterior.coords)
    sketch.space.add_arc((500_000, 4_200_000), 200, 0, 180)
    sketch.space.add_hatch().paths.add_polyline_path(FACES[2].exterior.coords)
    sketch.drawing.blocks.new("fault").add_line((0, 0), (400, 0))
    sketch.space.add_blockref("fault", HOLES[0])
    lines, random, read = sketch.saved().read_text().splitlines(), np.random.default_rng(0), 0
    for trial, at in enumerate(random.integers(lines.index("ENTITIES"), lines.index("OBJECTS"), 40) | 1):
        slip = [lines[at - 1], random.choice(["0", "nan", "abc"])] * (trial % 2)
        (path := sketch.path.with_stem(str(trial))).write_text(
            "\n".join(lines[: at - 1] + slip + lines[at + 1 :])
        )
        with contextlib.suppress(InputError):
            read += bool(np.isfinite(shapely.total_bounds(read_lines(path).geometries)).all())
    assert 10 < read < 40
