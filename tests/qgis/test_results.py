"""Outputs open named, styled and in order, and a zoning becomes a print layout."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import rasterio

import geohazard
from geohazard.errors import NoSkillWarning
from geohazard.terms.schemes import WATER_SCHEMES
from tests.qgis.compare import read_layer
from tests.qgis.host import QgisError
from tests.qgis.test_algorithms import run_and_load

LEGEND = WATER_SCHEMES["regulation"].legend()
LABELS = [label for _code, label, _colour in LEGEND]


def load_and_describe(algorithm, parameters, again=None):
    import gc

    from inside import run
    from qgis.core import QgsLayerTreeModel, QgsProject

    run(algorithm, load=True, **parameters)
    if again:
        run(algorithm, load=True, **parameters | again)
    gc.collect()
    tree = QgsProject.instance().layerTreeRoot()
    model = QgsLayerTreeModel(tree)
    return [
        {
            "name": node.name(),
            "source": node.layer().source(),
            "group": node.parent().name(),
            "shown": node.isVisible(),
            "renderer": node.layer().renderer() and node.layer().renderer().type(),
            "legend": [entry.data(0) for entry in model.layerLegendNodes(node)],
            "width": node.layer().width() if node.layer().providerType() == "gdal" else None,
        }
        for node in tree.findLayers()
    ]


def test_a_folder_of_results_opens_as_a_group_with_the_boreholes_on_top(qgis, made, tmp_path):
    layers = qgis(load_and_describe, "runstudy", {"INPUT": made / "study.toml", "OUTPUT": tmp_path})
    assert {layer["group"] for layer in layers} == {"Run a study"}
    assert layers[0]["name"] == "Assessed boreholes"
    assert layers[0]["legend"] == [*LABELS[:-1], "hollow: not measured"]
    (zoning,) = (layer for layer in layers if layer["shown"] and layer["source"].endswith(".tif"))
    assert zoning["renderer"] == "paletted"
    assert zoning["legend"][-len(LABELS) :] == LABELS
    assert (layers[-1]["renderer"], layers[-1]["shown"]) == ("singlebandpseudocolor", False)


def test_layers_stay_closed_when_the_box_is_unticked(qgis, tmp_path):
    assert qgis(load_and_describe, "samplemine", {"OUTPUT": tmp_path, "HOLES": 40, "LOAD": False}) == []


def test_a_second_run_to_the_same_file_shows_the_new_result(qgis, mine, tmp_path):
    output = tmp_path / "inflow.tif"
    first = {
        "INPUT": mine / "boreholes_with_factors.gpkg",
        "FIELD": "unit_inflow",
        "CELL_SIZE": 200,
        "OUTPUT": output,
    }
    layers = qgis(load_and_describe, "krige", first, {"CELL_SIZE": 100})
    with rasterio.open(output) as written:
        assert {layer["width"] for layer in layers} == {written.width}


def test_a_layer_added_to_a_geopackage_is_the_one_opened_and_can_be_written_again(qgis, mine, made, tmp_path):
    output = shutil.copy(mine / "boreholes_with_factors.gpkg", tmp_path / "mine.gpkg")
    parameters = {"INPUT": made / "inflow.tif", "OUTPUT": tmp_path / "zones.tif", "POLYGONS": output}
    assert qgis.run("zone", **parameters)["POLYGONS"] == f"{output}|layername=mine"
    opened = qgis(load_and_describe, "zone", parameters)
    assert [layer["legend"] for layer in opened if layer["source"] == f"{output}|layername=mine"] == [LABELS]
    assert len(read_layer(output)) == 80


def test_a_surface_without_skill_is_hatched(qgis, mine, tmp_path):
    holes = read_layer(mine / "boreholes_with_factors.gpkg")
    holes.assign(noise=np.random.default_rng(0).normal(size=len(holes))).to_file(tmp_path / "noise.gpkg")
    with pytest.warns(NoSkillWarning):
        geohazard.krige(tmp_path / "noise.gpkg", field="noise", cell_size=100, output=tmp_path / "noise.tif")
    outputs = {"OUTPUT": tmp_path / "zones.tif", "POLYGONS": tmp_path / "zones.gpkg"}
    layers = qgis(
        load_and_describe,
        "zone",
        {"INPUT": tmp_path / "noise.tif", "BREAKS": "0", "DANGER": "high"} | outputs,
    )
    assert layers[0]["source"].endswith("zones_hatched.gpkg")
    assert layers[0]["shown"]


def test_a_raster_replaced_outside_qgis_loses_its_old_legend(qgis, made, tmp_path):
    qgis.run("zone", INPUT=made / "inflow.tif", OUTPUT=tmp_path / "zones.tif")
    assert (tmp_path / "zones.qml").exists()
    geohazard.zone(made / "inflow.tif", breaks="2,3", output=tmp_path / "zones.tif")
    assert not (tmp_path / "zones.qml").exists()


def test_a_style_of_the_users_own_is_kept(qgis, made, tmp_path):
    (tmp_path / "zones.qml").write_text("<qgis/>")
    qgis.run("zone", INPUT=made / "inflow.tif", OUTPUT=tmp_path / "zones.tif")
    assert (tmp_path / "zones.qml").read_text() == "<qgis/>"


@pytest.mark.parametrize("model", ["water", "inrush"])
def test_a_hole_without_a_prediction_stays_on_the_map(qgis, mine, made, tmp_path, model):
    holes = read_layer(mine / "boreholes_with_factors.gpkg")
    holes.loc[0, holes.select_dtypes("float").columns] = None
    holes.to_file(tmp_path / "gap.gpkg")
    parameters = {
        "MODEL": made / f"{model}.json",
        "INPUT": tmp_path / "gap.gpkg",
        "OUTPUT": tmp_path / "out.gpkg",
    }
    (layer,) = qgis(load_and_describe, "predict", parameters)
    assert layer["legend"][-1] == "no value"
    assert qgis(run_and_load, "predict", parameters | {"OUTPUT": "TEMPORARY_OUTPUT"})["undrawn"] == []


def colours_on_opening(raster, polygons):
    from qgis.core import QgsRasterLayer, QgsVectorLayer

    cells, shapes = QgsRasterLayer(raster), QgsVectorLayer(polygons)
    return [
        [[each.value, each.label, each.color.name()] for each in cells.renderer().classes()],
        [
            [int(each.value()), each.label(), each.symbol().color().name()]
            for each in shapes.renderer().categories()
        ],
    ]


def test_files_keep_their_style_for_another_day(qgis, made, tmp_path):
    results = qgis.run(
        "zone", INPUT=made / "inflow.tif", OUTPUT=tmp_path / "z.tif", POLYGONS=tmp_path / "z.gpkg"
    )
    expected = [*map(list, LEGEND[:-1]), [254, "not assessed", "#c4c4c4"]]
    assert qgis(colours_on_opening, results["OUTPUT"], results["POLYGONS"]) == [expected] * 2


def test_the_results_page_shows_the_plots_and_keeps_text_as_text(qgis, mine, tmp_path):
    table = (mine / "boreholes.csv").read_text(encoding="utf-8").replace("unit_inflow", "<b>yield</b>")
    (tmp_path / "holes.csv").write_text(table, encoding="utf-8")
    results = qgis.run(
        "krige",
        INPUT=tmp_path / "holes.csv",
        FIELD="<b>yield</b>",
        CELL_SIZE=200,
        OUTPUT="TEMPORARY_OUTPUT",
    )
    page = Path(results["SUMMARY"]).read_text(encoding="utf-8")
    assert page.count("<img") == len(list(Path(results["PLOTS"]).glob("*.png"))) > 0
    assert "&lt;b&gt;yield" in page
    assert "<b>" not in page


def make_layouts(parameters):
    import gc

    from inside import run
    from qgis.core import QgsProject

    names = [run("printlayout", **parameters)["LAYOUT"] for _time in range(2)]
    gc.collect()
    layout = QgsProject.instance().layoutManager().layoutByName(names[0])
    view, legend = layout.itemById("map"), layout.itemById("legend").model()
    return {
        "names": names,
        "title": layout.itemById("title").currentText(),
        "notes": layout.itemById("notes").currentText(),
        "legend": [entry.data(0) for entry in legend.layerLegendNodes(legend.rootGroup().findLayers()[0])],
        "layers": len(view.layers()),
        "covered": view.extent().contains(view.layers()[-1].extent()),
        "grid": view.grid().enabled() and view.grid().annotationEnabled(),
        "linked": [layout.itemById(name).linkedMap() == view for name in ("scale bar", "north arrow")],
    }


def test_a_zoning_made_outside_qgis_becomes_an_editable_sheet_with_its_warnings(qgis, mine, made, tmp_path):
    for raster in made.glob("zones*.tif"):
        shutil.copy(raster, tmp_path)
    title, sheet = "5 煤 [% 1 + 1 %]", tmp_path / "图 sheet.pdf"
    parameters = {"INPUT": tmp_path / "zones.tif", "OVERLAYS": [mine / "faults.geojson"], "TITLE": title}
    found = qgis(make_layouts, parameters | {"OUTPUT": sheet})

    assert found["names"] == [title, f"{title} (2)"]
    assert found["title"].replace("\u200b", "") == title
    assert "SYNTHETIC" in found["notes"]
    assert "at most 20 %" in found["notes"]
    assert found["legend"] == LABELS
    assert (found["layers"], found["covered"], found["grid"], found["linked"]) == (
        2,
        True,
        True,
        [True, True],
    )
    assert sheet.read_bytes().startswith(b"%PDF")


def test_a_raster_that_is_no_zoning_is_refused(qgis, made):
    with pytest.raises(QgisError, match="is not a zoning"):
        qgis.run("printlayout", INPUT=made / "inflow.tif")
