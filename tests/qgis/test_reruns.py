"""A second run into the same files, and the sheets and layer tree that it leaves."""

from pathlib import Path

import pytest
import rasterio

import geohazard

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.errors.GeohazardWarning")


def zone_twice(surface, output, second):
    """Makes a sheet after the first run, and notes which outputs are open while the second works."""
    import os
    from pathlib import Path
    from unittest.mock import patch

    from geohazard_mine_water.worker import Worker
    from inside import run
    from qgis.core import QgsProcessingException, QgsProject

    project, held, work = QgsProject.instance(), [], Worker.run
    parameters = {"INPUT": surface, "OUTPUT": output, "POLYGONS": output.replace(".tif", ".gpkg")}
    run("zone", load=True, RISK=0.05, **parameters)
    before = set(project.mapLayers())
    (zoning,) = (layer for layer in project.mapLayers().values() if layer.source() == output)
    sheet = project.layoutManager().layoutByName(run("printlayout", INPUT=zoning)["LAYOUT"])

    def watched(*arguments):
        files = [os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()]
        held.extend(file for file in files if file.startswith(str(Path(output).parent)))
        return work(*arguments)

    with patch.object(Worker, "run", watched):
        try:
            run("zone", load=True, **parameters | second)
        except QgsProcessingException:
            held.append("failed")
    legend = sheet.itemById("legend").model()
    return {
        "held": held,
        "same layers": before == set(project.mapLayers()),
        "sources": [layer.source() for layer in project.mapLayers().values() if layer.isValid()],
        "groups": [len(group.children()) for group in project.layerTreeRoot().findGroups()],
        "notes": sheet.itemById("notes").currentText(),
        "legend": [entry.data(0) for entry in legend.layerLegendNodes(legend.rootGroup().findLayers()[0])],
    }


def test_a_rerun_lets_go_of_its_files_and_replaces_layers_and_notes_in_place(qgis, made, tmp_path):
    found = qgis(zone_twice, made / "inflow.tif", tmp_path / "z.tif", {"RISK": 0.5, "BREAKS": "1"})
    assert (found["held"], found["same layers"]) == ([], True)
    assert {Path(source).parent for source in found["sources"]} == {tmp_path}
    assert found["groups"] == [len(found["sources"])]
    assert ("at most 50 %" in found["notes"], "at most 5 %" in found["notes"]) == (True, False)
    assert len(found["legend"]) == 3


def test_a_rerun_that_fails_leaves_the_layers_on_their_files(qgis, made, tmp_path):
    found = qgis(zone_twice, made / "inflow.tif", tmp_path / "z.tif", {"BREAKS": "many"})
    assert (found["held"], found["same layers"]) == (["failed"], True)
    assert {Path(source).parent for source in found["sources"]} == {tmp_path}
    assert "at most 5 %" in found["notes"]


def save_project_with_sheet(surface, output, path):
    from inside import run
    from qgis.core import QgsProject

    run("zone", INPUT=surface, RISK=0.05, OUTPUT=output)
    run("printlayout", INPUT=output)
    QgsProject.instance().write(path)


def notes_in(path):
    from qgis.core import QgsProject

    QgsProject.instance().read(path)
    return QgsProject.instance().layoutManager().printLayouts()[0].itemById("notes").currentText()


def test_a_saved_sheet_follows_a_zoning_that_a_script_replaced(qgis, made, tmp_path):
    qgis(save_project_with_sheet, made / "inflow.tif", tmp_path / "z.tif", tmp_path / "mine.qgs")
    geohazard.zone(made / "inflow.tif", risk=0.5, output=tmp_path / "z.tif")
    assert "at most 50 %" in qgis(notes_in, tmp_path / "mine.qgs")


def sheet_among_other_runs(study, folder, name, picture=None):
    from pathlib import Path

    from inside import run
    from qgis.core import QgsProject

    project = QgsProject.instance()
    run("samplemine", load=True, OUTPUT=f"{folder}/sample")
    for output in ("first", "second"):
        run("runstudy", load=True, INPUT=study, OUTPUT=f"{folder}/{output}")
    named = {
        layer: Path(layer.source()).relative_to(folder).as_posix() for layer in project.mapLayers().values()
    }
    (zoning,) = (layer for layer in named if named[layer] == name)
    sheet = project.layoutManager().layoutByName(run("printlayout", INPUT=zoning, OUTPUT=picture)["LAYOUT"])
    view, tree = sheet.itemById("map"), project.layerTreeRoot()
    legend, arrow = (sheet.itemById(item).sceneBoundingRect() for item in ("legend", "north arrow"))
    return {
        "canvas": [named[layer] for layer in tree.layerOrder() if layer in tree.checkedLayers()],
        "sheet": [named[layer] for layer in view.layers()],
        "plain": [named[project.mapLayer(identifier)] for identifier in view.layerStyleOverrides()],
        "fits": legend.bottom() < arrow.top() and legend.right() < 297 - 9,
    }


def test_a_sheet_shows_its_own_run_and_zoning_and_the_faults_stay_in_view(qgis, mine, tmp_path):
    study = tmp_path / "study.toml"
    study.write_text(
        f"boreholes = '{mine}/boreholes_with_factors.gpkg'\nboundary = '{mine}/boundary.geojson'\n"
        f"faces = '{mine}/faces.geojson'\ncell_size = 100\nreport = false\nmaps = 'none'\n"
        "[constants]\nface_width = 160\nseam_dip = 5\n[floor]\n[water_bearing]\n",
        encoding="utf-8",
    )
    found = qgis(sheet_among_other_runs, study, tmp_path, "first/floor_zones.tif")
    assert found["canvas"].index("sample/faults.geojson") < found["canvas"].index("second/combined_zones.tif")
    assert [name for name in found["sheet"] if not name.startswith("first/")] == [
        "sample/faults.geojson",
        "sample/boundary.geojson",
    ]
    assert "first/face_verdicts.gpkg" in found["plain"]
    assert found["fits"]


def ramp_of(holes, output, transform):
    from inside import run
    from qgis.core import QgsProject

    run(
        "krige",
        load=True,
        INPUT=holes,
        FIELD="unit_inflow",
        CELL_SIZE=200,
        TRANSFORM=transform,
        OUTPUT=output,
    )
    (layer,) = QgsProject.instance().mapLayers().values()
    return [item.value for item in layer.renderer().shader().rasterShaderFunction().colorRampItemList()]


@pytest.mark.parametrize("transform", ["log", "none"])
def test_the_middle_colour_of_a_log_kriged_surface_is_the_geometric_middle(qgis, mine, tmp_path, transform):
    stops = qgis(ramp_of, mine / "boreholes_with_factors.gpkg", tmp_path / "q.tif", transform)
    with rasterio.open(tmp_path / "q.tif") as raster:
        values = raster.read(1, masked=True)
    low, high = values.min(), values.max()
    middle = (low * high) ** 0.5 if transform == "log" else (low + high) / 2
    assert stops[len(stops) // 2] == pytest.approx(middle, rel=1e-5)
