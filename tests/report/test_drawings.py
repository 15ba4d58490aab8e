"""Sheets are true to scale, contours true to the surface, and DXF is read back by GDAL."""

import re
import struct
import unicodedata
import xml.etree.ElementTree as ET
from io import BytesIO

import geopandas as gpd
import numpy as np
import pyogrio
import pytest
import shapely
from matplotlib.figure import Figure
from PIL import Image

import geohazard
from geohazard.errors import InputError
from geohazard.io.plan import Label, Plan
from geohazard.io.raster.surface import SurfacePoints, SurfaceRecord, write_surface
from geohazard.report.drawing.layout import PAPERS, Layout
from geohazard.report.drawing.lettering import width_of
from geohazard.report.maps.on_axes import plot_surface, plot_zoning
from geohazard.report.maps.overlays import Features, Overlays
from geohazard.report.maps.plots import surface_sheet, zonings_sheet
from geohazard.spatial.contours import Contouring, Contours
from geohazard.spatial.grid import Grid
from geohazard.spatial.surface import Surface
from geohazard.spatial.zoning.rule import Holes, Rules, class_probabilities, zone
from geohazard.terms.notices import Caption
from geohazard.terms.schemes import Scheme
from geohazard.terms.text import use_language

CENTRE = np.array([37_433_000.0, 4_311_000.0])
GRID = Grid.from_bounds([*CENTRE - 1000, *CENTRE + 1000], 20)
BOUNDARY = shapely.box(*GRID.bounds)
RADIUS = np.hypot(*np.meshgrid(GRID.x - CENTRE[0], GRID.y - CENTRE[1]))
CONE = Surface(GRID, RADIUS, np.ones(GRID.shape))
SCHEME = Scheme("rings", (400, 800), ("inner", "middle", "outer"))
NOWHERE = np.empty((0, 2))
HOSTILE = ["<script>&$x^2$", "%%d %<a>%", "\\U+4E2D^J", "a\nb\x00c", "补勘7号"]


def holes(count, names=()):
    xy = CENTRE + np.random.default_rng(0).uniform(-950, 950, (count, 2))
    names = np.array([*names, *(f"ZK{number}" for number in range(len(names), count))], object)
    return Holes(xy, names, np.ones(count, bool), np.zeros(count, int))


def rings(count=15, names=()):
    return zone(
        GRID, BOUNDARY, SCHEME, class_probabilities(CONE, SCHEME), holes(count, names), Rules(reach=np.inf)
    )


def read_back(sheet, tmp_path):
    (tmp_path / "sheet.dxf").write_bytes(sheet.render("dxf"))
    return pyogrio.read_dataframe(tmp_path / "sheet.dxf", force_2d=True)


def text_boxes(drawing):
    boxes = []
    for text in drawing.texts:
        width = width_of(text.text, text.size)
        box = shapely.box(0, -0.1 * text.size, width, 0.75 * text.size)
        box = shapely.affinity.rotate(
            shapely.affinity.translate(box, -text.align * width), text.angle, (0, 0)
        )
        boxes.append(shapely.affinity.translate(box, text.x, text.y))
    return np.array(boxes)


def assert_legible(drawing):
    boxes = text_boxes(drawing)
    first, second = shapely.STRtree(boxes).query(boxes, "intersects")
    assert [
        (drawing.texts[a].text, drawing.texts[b].text) for a, b in zip(first, second, strict=True) if a < b
    ] == []
    assert shapely.within(boxes, shapely.box(*drawing.bounds)).all()


def test_the_contours_of_a_cone_are_circles_at_round_levels():
    contours = Contours(CONE, BOUNDARY, NOWHERE, Contouring())
    found = contours.lines()
    assert contours.interval == 100
    xy, line = shapely.get_coordinates(found.lines, return_index=True)
    inner = found.level[line] < 950
    np.testing.assert_allclose(np.hypot(*(xy - CENTRE).T)[inner], found.level[line][inner], atol=1)
    areas = [shapely.area(band).sum() for band in contours.bands()]
    assert areas[4] == pytest.approx(np.pi * (500**2 - 400**2), rel=0.005)
    assert sum(areas) == pytest.approx(BOUNDARY.area)


def test_contours_break_at_a_fault_and_run_on_past_its_end():
    fault = shapely.LineString(CENTRE + np.array([(3, 0), (450, 310)]))
    found = Contours(CONE, BOUNDARY, NOWHERE, Contouring()).lines([fault])
    assert not shapely.intersects(found.lines, fault).any()
    assert shapely.length(found.lines[found.level == 300]).sum() > 2 * np.pi * 300 - 90
    assert shapely.is_closed(found.lines[found.level == 700]).tolist() == [True]


def test_contours_are_in_doubt_where_the_error_exceeds_the_interval_or_there_is_no_skill():
    unsure_east = Surface(GRID, RADIUS, np.where(GRID.x > CENTRE[0], 150, 50) * np.ones(GRID.shape))
    found = Contours(unsure_east, BOUNDARY, NOWHERE, Contouring()).lines()
    east = shapely.get_x(shapely.centroid(found.lines)) > CENTRE[0]
    long = shapely.length(found.lines) > 50
    assert (found.trusted != east)[long].all()
    assert not Contours(CONE, BOUNDARY, NOWHERE, Contouring(skilful=False)).lines().trusted.any()


def test_no_colour_is_carried_into_ground_that_is_not_assessed():
    holed = Surface(GRID, np.where(RADIUS < 300, np.nan, RADIUS), CONE.gaussian_std)
    bands = np.concatenate(Contours(holed, BOUNDARY, NOWHERE, Contouring()).bands())
    assert not shapely.intersects(bands, shapely.Point(CENTRE).buffer(285)).any()


@pytest.mark.parametrize(("layout", "paper"), [(Layout(scale=20000), "A4"), (Layout(scale=5000), "A1")])
def test_a_sheet_is_true_to_scale_on_the_smallest_paper_that_holds_it(layout, paper):
    sheet = zonings_sheet({"": rings()}, Caption("Rings"), None, Overlays()).on(layout)
    picture = np.asarray(Image.open(BytesIO(sheet.render("png"))).convert("RGB"))
    mm = 25.4 / 150
    assert np.array(picture.shape[1::-1]) * mm == pytest.approx(PAPERS[paper][:2], abs=0.3)
    outer = (picture == list(bytes.fromhex(SCHEME.legend()[2][2][1:]))).all(axis=2)
    assert np.ptp(np.flatnonzero(outer.sum(axis=1) > 100)) * mm == pytest.approx(
        2e6 / layout.scale, rel=0.008
    )
    assert f"1:{layout.scale} ({paper})" in [text.text for text in sheet.drawing.texts]


def test_a_scale_too_large_for_the_paper_names_both_remedies():
    sheet = zonings_sheet({"": rings()}, Caption("Rings"), None, Overlays()).on(
        Layout(paper="A4", scale=5000)
    )
    with pytest.raises(InputError, match=r"'scale' of 15000 .* 'paper' A1"):
        sheet.render("png")


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("count", [15, 800])
def test_no_text_overlaps_another_or_leaves_the_sheet(language, count):
    caption = Caption("A long title " * 20, "某矿" * 60, ["A note. " * 30] * 3, ["A warning. " * 30], True)
    drilled = holes(count)
    with use_language(language):
        contouring = Contouring(limits=[650], values=np.hypot(*(drilled.xy - CENTRE).T))
        for sheet in (
            zonings_sheet({"": rings(count)}, caption, None, Overlays()),
            surface_sheet(CONE, BOUNDARY, drilled, caption, None, Overlays(), contouring=contouring),
        ):
            assert_legible(sheet.drawing)
            assert_legible(sheet.as_figure().drawing)
            named = [text.text for text in sheet.drawing.texts + sheet.drawing.crowded_out]
            assert set(drilled.names) <= set(named)


def test_gdal_finds_the_zones_holes_and_faces_at_their_own_coordinates(tmp_path):
    zoning, face = rings(names=["补勘7号"]), shapely.box(*CENTRE, *CENTRE + np.array([700, 160]))
    overlays = Overlays(faces=Features(np.array([face]), np.array(["5101工作面"])))
    found = read_back(zonings_sheet({"": zoning}, Caption("富水性分区"), None, overlays), tmp_path)
    layers = {name: rows.geometry for name, rows in found.groupby("Layer")}
    for code, name in enumerate(SCHEME.names, 1):
        assert layers[f"Zone - {name}"].union_all().symmetric_difference(zoning.polygons[code]).area < 1
    assert layers["Working face"].iloc[0].hausdorff_distance(face.boundary) < 1e-3
    centres = shapely.get_coordinates(layers["Measured borehole"].envelope.centroid)
    np.testing.assert_allclose(centres, zoning.holes.xy, atol=1e-3)
    assert {"补勘7号", "5101工作面", "富水性分区"} <= set(found["Text"])


def test_the_mines_own_plan_is_drawn_beneath_and_gives_way_to_the_boreholes():
    zoning, roadway = rings(), shapely.LineString(CENTRE + np.array([(-5e3, 0), (5e3, 0)]))
    texts = [Label(*CENTRE + np.array([0, 20]), "运输巷", 25, 0), Label(*CENTRE, "tiny", 1, 0)]
    texts += [Label(*xy + np.array([15, 15]), "in the way", 25, 0) for xy in zoning.holes.xy]
    plan = Plan(np.array([roadway]), np.array(["0"]), texts)
    drawing = zonings_sheet({"": zoning}, Caption("Rings"), None, Overlays(plan=plan)).drawing
    assert_legible(drawing)
    shown = {text.text for text in drawing.texts}
    assert {"运输巷", *zoning.holes.names} <= shown
    assert "tiny" not in shown
    (line,) = next(item.shapes for item in drawing.items if item.layer == "Workings plan")
    assert line.bounds[::2] == pytest.approx(drawing.view.frame[::2])


def test_users_text_stays_text_and_the_same_sheet_gives_the_same_file(tmp_path):
    def sheet():
        return zonings_sheet({"": rings(names=HOSTILE)}, Caption("--><b>"), None, Overlays())

    texts = {unicodedata.normalize("NFKC", text) for text in read_back(sheet(), tmp_path)["Text"].dropna()}
    assert {*HOSTILE[:3], "a bc", "km2"} <= texts
    tags = {element.tag.split("}")[1] for element in ET.fromstring(sheet().render("svg")).iter()}
    assert not tags & {"script", "b"}
    assert all(sheet().render(format) == sheet().render(format) for format in ("dxf", "pdf", "png"))


def test_the_contours_task_writes_a_drawing_lines_and_a_surfer_grid(tmp_path):
    drilled, tilted = holes(60), (RADIUS + GRID.y[:, None] - CENTRE[1]) / 1e4
    tilted[0, 0] = np.nan
    points = SurfacePoints(drilled.xy, np.linspace(0.011, 0.2, 60), list(drilled.names), drilled.measured)
    record = SurfaceRecord(field="T", term="inrush_coefficient", points=points, boundary=BOUNDARY)
    write_surface(tmp_path / "t.tif", Surface(GRID, tilted, tilted * 0 + 1e-3), "EPSG:4525", record)
    files = {"output": tmp_path / "t.dxf", "lines": tmp_path / "t.gpkg", "grid": tmp_path / "t.grd"}
    assert geohazard.contours(tmp_path / "t.tif", interval=0.02, **files)["trusted_share"] > 0.9
    lines, drawn = gpd.read_file(files["lines"]), pyogrio.read_dataframe(files["output"])
    assert lines.crs == "EPSG:4525"
    assert set(lines.level[lines.limit]) == {0.06, 0.1}
    limits = drawn.geometry[drawn.Layer == "Limit"]
    assert limits.length.sum() == pytest.approx(
        0.93 * lines[lines.limit].length.sum(), rel=0.06
    )  # labels' gaps
    assert lines[lines.limit].buffer(0.5).union_all().covers(limits.union_all())
    assert set(shapely.get_coordinates(limits, include_z=True)[:, 2]) == {0.06, 0.1}
    assert "0.011" in set(drawn.Text[drawn.Layer.str.startswith("Borehole values")])
    assert all(re.fullmatch(r"0\.\d\d?", text) for text in drawn.Text[drawn.Layer == "Contour labels"])

    # Golden Software's layout: a header, the grid's description, then rows from the south.
    content = files["grid"].read_bytes()
    rows, columns, west, south, size, _, low, high, _, blank = struct.unpack_from("<2i8d", content, 20)
    assert (content[:4], rows, columns, west, south, size) == (b"DSRB", 100, 100, GRID.x[0], GRID.y[-1], 20)
    nodes = np.frombuffer(content, "<f8", offset=100).reshape(100, 100)[::-1]
    np.testing.assert_allclose(np.where(nodes >= blank, np.nan, nodes), tilted, atol=1e-7)
    assert (low, high) == pytest.approx((np.nanmin(tilted), np.nanmax(tilted)), abs=1e-7)
    with pytest.raises(InputError, match=r"limit of 200 contours\. Try 0\.02"):
        geohazard.contours(tmp_path / "t.tif", interval=1e-9, **files)


def test_on_a_users_axes_the_ground_keeps_its_coordinates():
    figure = Figure(figsize=(9, 4))
    left, right = figure.subplots(1, 2)
    plot_zoning(left, rings())
    plot_surface(right, CONE, BOUNDARY, holes(15))
    with BytesIO() as file:
        figure.savefig(file, format="png")
        picture = Image.open(file).convert("RGB")
    x, y = left.transData.transform(CENTRE + np.array([0, 100]))
    assert "#" + bytes(picture.getpixel((x, picture.height - y))).hex() == SCHEME.legend()[0][2]
    assert "Contour, every 100" in [text.get_text() for text in right.get_legend().texts]
