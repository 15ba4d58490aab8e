"""What a mine hands in, on ground whose every surface is a known plane."""

import json
import re
import zipfile

import docx
import geopandas as gpd
import numpy as np
import openpyxl
import pandas as pd
import pyogrio
import pytest
import shapely

import geohazard
from geohazard.errors import DataWarning, InputError
from geohazard.report.workings import face_sentences
from geohazard.study.deliverables import Deliverables
from tests.report.test_drawings import assert_legible
from tests.tasks.plots import ORIGIN, SQUARE, X, Y, write_layer

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.errors.GeohazardWarning")
NAMES = [f"H{number}" for number in range(len(X))]
COLLAR, SEAM, AQUICLUDE, COAL = 500.0, 200 - 0.04 * X, 50 - 0.01 * Y, 3.0
LEVEL = 380 + 0.1 * X
HOSTILE = "<w:b/>&{0}/..\\东"
FACES = {"West": shapely.box(50, 100, 250, 700), HOSTILE: shapely.box(800, 300, 950, 900)}
STUDY = """
boreholes = "holes.csv"
crs = "EPSG:4525"
boundary = "boundary.geojson"
faces = "faces.geojson"
cell_size = 20
maps = "none"
sheet_date = "2026-05-01"
{top}
[constants]
seam_dip = 2
[logs]
logs = "logs.csv"
seam = "5煤"
aquifer = "奥灰"
roof_aquifer = "砾岩"
[floor]
[roof]
"""


def write_mine(folder, top="", level=LEVEL):
    folder.mkdir(exist_ok=True)
    holes = {
        "borehole": NAMES,
        "easting": X + ORIGIN[0],
        "northing": Y + ORIGIN[1],
        "collar_elevation": COLLAR,
    }
    pd.DataFrame(holes | {"water_level_elevation": level}).to_csv(folder / "holes.csv", index=False)
    rocks = ["黄土", "砾岩", "泥岩", "3煤", "细砂岩", "5煤", "泥岩", "奥灰"]
    rows = []
    for name, floor, thickness, y in zip(NAMES, COLLAR - SEAM, AQUICLUDE, Y, strict=True):
        bases = [
            30,
            60 + 0.02 * y,
            floor - 41,
            floor - 40,
            floor - COAL,
            floor,
            floor + thickness,
            floor + 90,
        ]
        rows += zip([name] * 8, [0, *bases], bases, rocks, strict=False)
    pd.DataFrame(rows, columns=["borehole", "top_depth_m", "bottom_depth_m", "rock"]).to_csv(
        folder / "logs.csv", index=False
    )
    write_layer(folder / "boundary.geojson", [SQUARE])
    write_layer(folder / "faces.geojson", list(FACES.values()), name=list(FACES))
    (folder / "study.toml").write_text(STUDY.format(top=top), encoding="utf-8")
    return folder / "study.toml"


def coefficient(x, y):
    return 0.00981 * (380 + 0.1 * x - (200 - 0.04 * x) + 50 - 0.01 * y) / (50 - 0.01 * y)


def text_of(path):
    document = docx.Document(path)
    cells = (cell.text for table in document.tables for row in table.rows for cell in row.cells)
    return "\n".join([*(paragraph.text for paragraph in document.paragraphs), *cells]).replace("\u00a0", " ")


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return write_mine(tmp_path_factory.mktemp("mine"))


@pytest.fixture(scope="module")
def made(study):
    return Deliverables(geohazard.run_study(study).study)


def test_a_section_puts_each_horizon_at_its_true_elevation(made):
    x = np.linspace(100, 900, 9)
    found = made.seams[0].horizons.along(np.column_stack([x, np.full(9, 400)]) + ORIGIN)
    levels, seam = {each.name or each.kind: each for each in found}, 200 - 0.04 * x
    truth = {
        "ground": COLLAR,
        "cover": COLLAR - 30,
        "roof_aquifer": COLLAR - 68,
        "3煤": seam + 41,
        "seam": seam,
        "aquifer": seam - 46,
        "water": 380 + 0.1 * x,
    }
    for name, elevation in truth.items():
        np.testing.assert_allclose(levels[name].middle, elevation, atol=0.3, err_msg=name)
    assert all(((each.low <= each.middle) & (each.middle <= each.high)).all() for each in found)
    np.testing.assert_allclose(levels["fractured"].base, seam + COAL, atol=0.3)


def test_a_section_in_cad_is_measured_from_its_own_axes(study, tmp_path):
    through = (np.array([(0, 500), (1000, 500)]) + ORIGIN).ravel().tolist()
    geohazard.section(study, through=through, scale=10000, output=tmp_path / "cut.dxf")
    drawn = pyogrio.read_dataframe(tmp_path / "cut.dxf", force_2d=True)
    upright = int(re.search(r"V 1:(\d+)", " ".join(drawn.Text.dropna()))[1])
    ends = shapely.get_coordinates(drawn.geometry[drawn.Layer == "Water level"].iloc[0])[[0, -1]]
    assert ends[:, 0] == pytest.approx([0, 1000], abs=0.01)
    assert np.diff(ends[:, 1]) * upright / 10000 == pytest.approx(100, abs=0.5)
    assert set(NAMES[10:15]) <= set(drawn.Text)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "Give one of"),
        ({"face": "Wset"}, "Did you mean 'West'"),
        ({"through": [0, 0, 9]}, "two or more points"),
        ({"through": [0, 0, 9, 9]}, "does not cross the mine"),
    ],
)
def test_a_section_that_cannot_be_drawn_says_why(study, settings, message):
    with pytest.raises(InputError, match=message):
        geohazard.section(study, **settings)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_sections_and_columns_are_legible(made, language):
    with geohazard.use_language(language):
        column = made.columns(["H24"])["hole_H24"]
        for sheet in (column, *made.face_sections().values()):
            assert_legible(sheet.drawing)
    texts = [text.text for text in column.drawing.texts]
    assert {"1:500 (A2)", "340.00", "3.00", "160.00", "5煤"} <= set(texts)


def test_a_faces_report_gives_the_true_ranges_in_real_styles(study, tmp_path):
    result = geohazard.face_report(study, output=tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["face_West.docx", "face_w_b_0_东.docx"]
    document = docx.Document(result["report"])
    styles = {paragraph.style.name for paragraph in document.paragraphs}
    assert {"Title", "Heading 1", "Caption", "Verdict"} <= styles
    assert len(document.inline_shapes) == 2
    rows = {row.cells[0].text: row.cells[1].text for table in document.tables for row in table.rows}
    least, greatest = map(float, rows["Inrush coefficient T (MPa/m)"].split(" – "))
    assert (least, greatest) == pytest.approx((coefficient(50, 100), coefficient(250, 700)), rel=0.015)
    assert "Chief engineer" in rows
    assert "600 m long and 200 m wide" in text_of(result["report"])
    hostile = tmp_path / "face_w_b_0_东.docx"
    assert f"Face {HOSTILE} is at risk" in text_of(hostile)
    assert b"<w:b/>" not in zipfile.ZipFile(hostile).read("word/document.xml")
    again = geohazard.face_report(study, face="West", output=tmp_path / "again")
    assert again["report"].read_bytes() == result["report"].read_bytes()


@pytest.mark.parametrize("ending", ["docx", "html"])
def test_the_mines_report_opens_with_its_conclusions_and_measures(study, tmp_path, ending):
    path = geohazard.mine_report(study, output=tmp_path / f"report.{ending}")["output"]
    if ending == "docx":
        headings = [each.text for each in docx.Document(path).paragraphs if each.style.name == "Heading 1"]
    else:
        headings = re.findall("<h2>(.*)</h2>", page := path.read_text(encoding="utf-8"))
        assert "<w:b/>" not in page
    assert headings[:3] == ["Conclusions", "Measures", "Combined hazard"]
    assert headings[-1] == "Appendix: Record"


def test_no_table_of_the_mines_report_repeats_a_measure_or_has_an_empty_column(study, tmp_path):
    document = docx.Document(geohazard.mine_report(study, output=tmp_path / "report.docx")["output"])
    columns = [[cell.text for cell in column.cells] for table in document.tables for column in table.columns]
    measures = [cells for cells in columns if cells[0] == "Measure"]
    assert len(measures) > 1
    assert all(len(set(cells)) == len(cells) for cells in measures)
    assert [header for header, *cells in columns if set(cells) <= {"", "–"}] == ["Signature", "Date"]


def test_measures_follow_a_verdict_that_is_worse_than_the_mapped_zones(study):
    floor = geohazard.run_study(study).study.chapters["floor"]
    floor.outcome.tables["faces"][["verdict", "worst_zone"]] = [(4, 2), (2, 2)]
    floor.outcome.tables["extremes"]["drawdown_needed_m"] = 0
    assert [face for face, text, *_rest in floor._measures() if text.startswith("Grout")] == ["West"]


def test_the_worst_verdicts_are_named_first_and_explained():
    faces = pd.DataFrame(
        {
            "face": ["A", "B"],
            "verdict": [3, 4],
            "verdict_name": ["high", "very high"],
            "worst_share": [1, 0.5],
        }
    ).assign(at_risk=True, worst_zone=3, worst_zone_name="high", confidence=0.7, not_assessed_m2=0)
    verdicts, reason = face_sentences(faces)
    assert verdicts.endswith("B (very high), A (high).")
    assert reason.endswith("as a whole: B.")


def test_a_drawn_surface_of_many_holes_honours_them_all_and_keeps_its_interval(tmp_path):
    def collar(xy):
        return 500 + 20 * np.sin(xy[:, 0] / 170) * np.cos(xy[:, 1] / 230)

    xy, probes = np.random.default_rng(1).uniform(0, 1000, (2, 260, 2))
    holes = pd.DataFrame(xy + ORIGIN, columns=["easting", "northing"]).assign(
        collar_elevation=collar(xy), mining_depth=300, aquiclude_thickness=50, water_pressure=2
    )
    holes.rename_axis("borehole").to_csv(tmp_path / "holes.csv")
    (tmp_path / "study.toml").write_text(
        'boreholes = "holes.csv"\ncrs = "EPSG:4525"\ncell_size = 50\n[floor]'
    )
    horizons = Deliverables(geohazard.run_study(tmp_path / "study.toml").study).seams[0].horizons
    np.testing.assert_allclose(horizons.along(xy + ORIGIN)[-1].middle, collar(xy), atol=0.1)
    ground = horizons.along(probes + ORIGIN)[-1]
    assert np.mean((ground.low <= collar(probes)) & (collar(probes) <= ground.high)) > 0.85


def test_a_report_that_was_edited_is_never_lost(study, tmp_path):
    path = geohazard.face_report(study, face="West", output=tmp_path)["report"]
    document = docx.Document(path)
    document.add_paragraph("Our own remark")
    document.save(path)
    with pytest.warns(DataWarning, match="kept as face_West_edited_1.docx"):
        geohazard.face_report(study, face="West", output=tmp_path)
    geohazard.face_report(study, face=[HOSTILE], output=tmp_path)
    assert "Our own remark" in text_of(tmp_path / "face_West_edited_1.docx")
    assert "Our own remark" not in text_of(path)


def test_the_ledger_gives_hydrographs_and_the_new_readings(tmp_path):
    study, out = (
        write_mine(tmp_path, 'deliver = ["changes"]\nreport = false\nledger = "ledger.csv"'),
        tmp_path / "out",
    )
    for months in (3, 4):
        rows = [("H6", f"2025-0{month}-15", 400 + 5 * month) for month in range(1, months + 1)]
        pd.DataFrame(rows, columns=["孔号", "观测日期", "水位标高/m"]).to_csv(
            tmp_path / "ledger.csv", index=False
        )
        geohazard.run_study(study, output=out)
    text = text_of(out / "changes.docx")
    assert "2025-04-15\n415.0\n420.0\n+5" in text
    assert "Values in use changed at: H6." in text
    assert "Hydrographs: Water level (m)" in text


def test_a_study_makes_only_what_it_is_asked_for_and_retires_the_rest(tmp_path):
    top = 'deliver = ["contours", "cad"]\nreport = false\nplan = "boundary.geojson"'
    top += "\ncontour_intervals = {water_level = 20}"
    geohazard.run_study(write_mine(tmp_path, top), output=tmp_path / "out")
    assert not list(tmp_path.glob("out/**/*.docx"))
    lines = gpd.read_file(tmp_path / "out/contours/water_level.gpkg")
    xy, line = shapely.get_coordinates(lines.geometry, return_index=True)
    assert set(lines.level) >= {400, 420, 440, 460}
    np.testing.assert_allclose(380 + 0.1 * (xy[:, 0] - ORIGIN[0]), lines.level[line], atol=0.5)
    drawn = pyogrio.read_dataframe(tmp_path / "out/cad/contours_seam_floor_elevation.dxf")
    assert {"160.0", "200.0", "5煤", "2026-05-01"} <= set(drawn.Text)
    assert "Workings plan" in set(drawn.Text) - set(drawn.Layer)
    geohazard.run_study(write_mine(tmp_path, "report = false"), output=tmp_path / "out")
    assert not [path for path in (tmp_path / "out").rglob("*") if path.suffix in (".dxf", ".grd", ".html")]


def test_the_monthly_report_names_what_got_worse_and_why(tmp_path):
    top, out = 'deliver = ["changes"]\nreport = false', tmp_path / "out"
    geohazard.run_study(write_mine(tmp_path, top), output=out)
    assert "no earlier run" in text_of(out / "changes.docx")
    risen = np.where((X <= 250) & (Y == 500), LEVEL + 260, LEVEL)
    for _twice in range(2):
        geohazard.run_study(write_mine(tmp_path, top, risen), output=out)
        text = text_of(out / "changes.docx")
        assert "Faces that are worse: West" in text
        assert re.search(r"New data nearby at: H11, H10\.", text)
        assert "640.0\n+260" in text
    back = geohazard.changes(write_mine(tmp_path / "back"), earlier=out / "last_run.json")
    assert (back["faces_worse"], back.table["face"].iloc[0]) == (0, "West")
    assert (
        geohazard.changes(tmp_path / "study.toml", earlier=tmp_path / "back/study.toml")["faces_worse"] >= 1
    )

    stored = json.loads((out / "last_run.json").read_text())
    stored["runs"][0]["state"]["zonings"]["floor"]["zones"] = "AAAA"
    (out / "last_run.json").write_text(json.dumps(stored))
    with pytest.warns(DataWarning, match="last_run.json is damaged"):
        geohazard.run_study(tmp_path / "study.toml", output=out)


def test_a_one_step_task_without_a_seam_still_reports_on_its_faces(tmp_path):
    holes = pd.DataFrame({"easting": X, "northing": Y, "unit_inflow": np.exp(X / 300 - 2)})
    faces = gpd.GeoDataFrame(
        {"name": ["A", "a"]}, geometry=[FACES["West"], shapely.box(5e3, 5e3, 6e3, 5.2e3)]
    )
    geohazard.water_bearing_zoning(
        holes, faces=faces, deliver="faces", output=tmp_path, cell_size=50, maps="none", report=False
    )
    assert "Unit inflow q" in text_of(tmp_path / "faces/face_A.docx")
    assert "Face a cannot be cleared: 100 % of it is not assessed" in text_of(
        tmp_path / "faces/face_a_2.docx"
    )


def test_chinese_reports_hold_no_english(tmp_path):
    study = write_mine(tmp_path, 'language = "zh"\ndeliver = ["word", "faces"]')
    geohazard.run_study(study, output=tmp_path / "out")
    body = text_of(tmp_path / "out/faces/face_West.docx")
    report = docx.Document(tmp_path / "out/report.docx")
    body += " ".join(paragraph.text for paragraph in report.paragraphs)
    sheets = openpyxl.load_workbook(tmp_path / "out/report.xlsx").worksheets
    body += " ".join(
        str(cell.value) for sheet in sheets for cell in sheet[1] if cell.value != "water_level_elevation"
    )
    assert set(re.findall(r"[A-Za-z][a-z]{3,}", body)) - {"West", "holes"} == set()
    assert report.styles["Normal"].element.xpath(".//w:rFonts/@w:eastAsia") == ["SimSun"]
