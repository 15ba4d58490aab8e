import base64
import re
from pathlib import Path

import geopandas as gpd
import numpy as np
import openpyxl
import pandas as pd
import pytest
import rasterio
import shapely

import geohazard
from geohazard.errors import Cancelled, InputError
from geohazard.geology.synthetic.mine import SyntheticMine
from geohazard.io.raster.surface import read_surface
from geohazard.io.raster.zoning import read_zoning
from geohazard.study.file import read_study
from tests.tasks.mines import beside_truth, interval_holds, write_study

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.errors.GeohazardWarning")
SAMPLE = Path(__file__).parents[2] / "sample_layers" / "synthetic_mine"
MINE = SyntheticMine()
MEASURED_ONLY = "[water_bearing]\npredicted_holes = 'never'\nfeatures = ['weathering']\n"


def run(folder, **settings):
    return geohazard.run_study(folder / "study.toml", output=folder / "out", **settings)


def test_the_sample_study(tmp_path):
    stages = set()
    result = geohazard.run_study(
        SAMPLE / "study.toml", output=tmp_path, progress=lambda stage, *_steps: stages.add(stage)
    )
    assert {"Validating the model", "Kriging", "Drawing the maps", "Writing the report"} <= stages
    assert all(path.exists() for path in result.files.values())

    grids = set()
    for path in tmp_path.rglob("*.tif"):
        with rasterio.open(path) as raster:
            grids.add((raster.transform, raster.shape, raster.crs.to_epsg()))
            assert raster.nodata != 0
    assert len(grids) == 1
    with rasterio.open(tmp_path / "water_bearing_zones.tif") as raster:
        assert raster.colormap(1)[4] == (0x24, 0x47, 0x8F, 255)
        assert raster.tags(1)["CLASS_1"].startswith("weak")

    areas = pd.read_csv(result["areas"])
    for key in ("water_bearing", "inrush", "floor", "roof", "combined"):
        polygons = gpd.read_file(result[f"{key}_polygons"])
        assert polygons.union_all().symmetric_difference(MINE.boundary).area < 1
        own = areas[areas.zoning == key]
        assert own.area_m2.sum() == pytest.approx(MINE.boundary.area)
        assert own.name.iloc[-1] == "not assessed"

    for key, field in (("water_bearing", "unit_inflow"), ("inrush", "inrush_probability")):
        truth = getattr(MINE.ground, field)
        figures = beside_truth(result[f"{key}_zoning"], truth)
        assert figures["worse"] < 0.2
        assert figures["likely_right"] > 0.65
        assert interval_holds(read_surface(result[field]).surface, truth) > 0.75

    holes = gpd.read_file(result["boreholes"])
    assert holes.borehole.tolist() == MINE.names
    assert holes.water_class_basis.value_counts().to_dict() == {"predicted": 31, "measured": 49}
    faces = result.faces.set_index("face")
    assert faces.index[~faces.at_risk].tolist() == ["5301", "5302"]
    assert faces.structures_met["5101"] == "fault F1"
    np.testing.assert_allclose(holes[[f"probability_{code}" for code in range(1, 5)]].sum(axis=1), 1)
    np.testing.assert_allclose(
        holes.aquiclude_thickness_m, MINE.ground.aquiclude_thickness(MINE.xy), atol=0.02
    )
    assert np.corrcoef(holes.assessed_inrush_probability, MINE.ground.inrush_probability(MINE.xy))[0, 1] > 0.9

    page = result["report"].read_text(encoding="utf-8")
    headings = re.findall(r"<h[23]>(.*?)</h[23]>", page)
    appendix = headings.index("Appendix: Data")
    assert headings[0] == "Conclusions"
    assert "How far the result can be trusted" in headings[:appendix]
    assert {"Method", "Validation", "Explanation", "Appendix: Record"} <= set(headings[appendix:]) - set(
        headings[:appendix]
    )
    start = (tmp_path / "00_open_first.html").read_text(encoding="utf-8")
    linked = [tmp_path / link for link in re.findall(r'href="\./([^"]*)"', start)]
    assert all(path.is_file() for path in linked)
    assert {path.parent.name for path in linked} >= {
        "cad",
        "columns",
        "contours",
        "faces",
        "maps",
        "sections",
    }
    sources = re.findall(r'(?:src|href)="([^#"][^"]*)"', page)
    assert all(source.startswith("data:image/png;base64,") for source in sources)
    assert base64.b64decode(sources[0].partition(",")[2]) == result["map"].read_bytes()
    assert str(SAMPLE) not in page
    assert openpyxl.load_workbook(result["workbook"])["Boreholes"].max_row == 81


def test_the_shipped_sample_is_what_its_seed_gives(tmp_path):
    result = geohazard.sample_mine(tmp_path)
    for shipped in SAMPLE.glob("*.csv"):
        pd.testing.assert_frame_equal(pd.read_csv(tmp_path / shipped.name), pd.read_csv(shipped))
    assert result["study"].read_text() == (SAMPLE / "study.toml").read_text()
    holes = gpd.read_file(result["boreholes"])
    np.testing.assert_allclose(
        holes.weathered_thickness_m, MINE.ground.weathered_thickness(MINE.xy), atol=0.02
    )


def test_the_sample_does_not_replace_a_users_files(tmp_path):
    (tmp_path / "boreholes.csv").write_text("mine")
    with pytest.raises(InputError, match=r"boreholes\.csv"):
        geohazard.sample_mine(tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("boreholes.csv", "mine")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cel_size = 5\n[water_bearing]", "no setting 'cel_size'. Did you mean 'cell_size'"),
        ("[water_baring]", "no setting 'water_baring'. Did you mean 'water_bearing'"),
        (
            "[water_bearing]\nshceme = 'paper'",
            r"\[water_bearing\]: There is no setting 'shceme'. Did you mean 'scheme'",
        ),
        ("[water_bearing]\nscheme = 'papr'", "scheme: .* Did you mean 'paper'"),
        ("[water_bearing]\nrisk = 0.1", "belongs at the top"),
        ("scheme = 'paper'\n[water_bearing]", r"belongs in \[water_bearing\]"),
        ("risk = 20\n[water_bearing]", "risk: 20 is above"),
        ("inrush = true", "'inrush' is a section"),
        ("faults = 'none.shp'\n[water_bearing]", r"faults: there is no file .*none\.shp"),
        ("[water_bearing]\ninflow = 'unit_inflw'", "Did you mean 'unit_inflow'"),
        ("[water_bearing]\nlevels = [1, 2]", "give 4 entries"),
        ("[inrush]", "Name it in 'target'"),
        ("", "asks for no assessment"),
        ("[water_bearing", "line"),
    ],
)
def test_a_mistake_in_the_study_file_is_named(tmp_path, text, message):
    write_study(tmp_path, 0, text + "\n")
    with pytest.raises(InputError, match=message):
        run(tmp_path)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_study_file_as_notepad_saves_it(tmp_path, encoding):
    (tmp_path / "钻孔.csv").touch()
    text = 'Title = "北翼五号煤层"\r\nBoreholes = "钻孔.csv"\r\n'
    text += 'cell-size = "25"\r\n[Water-Bearing]\r\nscheme = "Paper"'
    (tmp_path / "study.toml").write_bytes(text.encode(encoding))
    study = read_study(tmp_path / "study.toml")
    (section,) = study.sections.values()
    assert (study.mine.map_title, study.mine.cell_size, section.scheme) == ("北翼五号煤层", 25, "paper")


def test_a_saved_model_gives_the_map_that_training_gave(tmp_path):
    write_study(tmp_path, 0, "[water_bearing]\n[inrush]\ncases = 'inrush_cases.csv'")
    trained = run(tmp_path)
    write_study(
        tmp_path,
        0,
        "[water_bearing]\nmodel = 'out/water_bearing_model.json'\n[inrush]\nmodel = 'out/inrush_model.json'",
    )
    loaded = geohazard.run_study(tmp_path / "study.toml", output=tmp_path / "again")
    for key in ("water_bearing", "inrush", "combined"):
        before, after = (read_zoning(result[f"{key}_zoning"]).zoning for result in (trained, loaded))
        np.testing.assert_allclose(after.probabilities, before.probabilities, atol=1e-5)
    assert loaded["water_bearing"]["surface_score"] == pytest.approx(
        trained["water_bearing"]["surface_score"]
    )


def test_the_same_inputs_give_the_same_files(tmp_path):
    write_study(tmp_path, 1, MEASURED_ONLY)
    study = tmp_path / "study.toml"
    study.write_text(study.read_text().replace('maps = "none"', 'maps = ["png", "pdf", "svg"]'))
    first, second = (geohazard.run_study(study, output=tmp_path / name) for name in "ab")
    for name, path in first.files.items():
        if path.is_file() and path.suffix != ".gpkg":
            assert path.read_bytes() == second[name].read_bytes(), name


def test_a_cancelled_run_leaves_the_earlier_outputs(tmp_path):
    write_study(tmp_path, 1, MEASURED_ONLY)
    run(tmp_path)
    before = {path: path.read_bytes() for path in (tmp_path / "out").rglob("*.*")}
    write_study(tmp_path, 2, MEASURED_ONLY)
    study = tmp_path / "study.toml"
    study.write_text(study.read_text().replace('maps = "none"', ""))

    def cancel_late(stage, _done, _total):
        if stage == "Drawing the maps":
            raise Cancelled

    with pytest.raises(Cancelled):
        run(tmp_path, progress=cancel_late)
    assert {path: path.read_bytes() for path in (tmp_path / "out").rglob("*.*")} == before


def test_a_rerun_retires_what_the_earlier_run_wrote_and_nothing_else(tmp_path):
    write_study(tmp_path, 1, MEASURED_ONLY)
    run(tmp_path)
    write_study(tmp_path, 1, MEASURED_ONLY + "krige = 'classes'")
    (tmp_path / "out/surfaces/own.tif").write_text("a user's")
    run(tmp_path)
    assert [path.name for path in (tmp_path / "out/surfaces").iterdir()] == ["own.tif"]


def test_a_face_gives_its_width_to_its_holes_and_a_constant_to_the_rest(tmp_path):
    write_study(tmp_path, 0, "faces = 'wide.gpkg'\n" + MEASURED_ONLY)
    MINE.faces().assign(face_width_m=222).to_file(tmp_path / "wide.gpkg")
    holes = gpd.read_file(run(tmp_path)["boreholes"])
    in_a_face = shapely.intersects_xy(MINE.faces().union_all(), *MINE.xy.T)
    np.testing.assert_array_equal(holes.face_width_m, np.where(in_a_face, 222, 160))


def test_users_text_stays_text_and_chinese_has_its_glyphs(tmp_path, recwarn):
    names = ["=1+1", "<b>粗体</b>", "$x^$", "Ⅲ上", *MINE.names[4:]]
    write_study(tmp_path, 0, "")
    MINE.boreholes().assign(borehole=names, unit_inflow=MINE.ground.unit_inflow(MINE.xy)).to_csv(
        tmp_path / "boreholes.csv", index=False
    )
    (tmp_path / "study.toml").write_text(
        "title = '<script>alert(1)</script> 五煤'\nlanguage = 'zh'\nboreholes = 'boreholes.csv'\nfaces = "
        "'faces.geojson'\nboundary = 'boundary.geojson'\nmaps = 'svg'\ncell_size = 50\n[water_bearing]",
        encoding="utf-8",
    )
    result = run(tmp_path)
    page = result["report"].read_text(encoding="utf-8")
    assert "<script>" not in page
    assert "&lt;script&gt;alert(1)&lt;/script&gt; 五煤" in page
    assert "富水性分区" in page
    assert "$x^$" in result["map"].read_text(encoding="utf-8")
    assert not [warning for warning in recwarn if "missing from font" in str(warning.message)]
    first = openpyxl.load_workbook(result["workbook"]).worksheets[2]["A2"]
    assert (first.value, first.data_type) == ("=1+1", "s")
