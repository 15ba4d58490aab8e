"""The model designer, batch mode, `qgis_process` and the Chinese interface."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

import geohazard
from geohazard.declarations.options import OUTPUT_KINDS, Kind
from geohazard.declarations.values import checked_values
from geohazard.tasks.registry import all_tasks, describe_tasks
from geohazard.terms.text import _, use_language
from tests.qgis.compare import assert_same_file, read_layer
from tests.qgis.host import PLUGIN, Profile, QgisError, Session
from tests.qgis.test_algorithms import describe_provider

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.errors.GeohazardWarning")


def run_example_model(parameters):
    from geohazard_mine_water.plugin import EXAMPLE_MODEL
    from inside import run
    from qgis.core import QgsProcessingModelAlgorithm, QgsProject

    model = QgsProcessingModelAlgorithm()
    model.fromFile(str(EXAMPLE_MODEL))
    run(model, load=True, **parameters)
    layers = QgsProject.instance().mapLayers().values()
    return model.validate(), sorted(layer.renderer().type() for layer in layers)


def model_parameters(mine, cases, folder):
    return {
        "CASES": cases,
        "TARGET": "inrush_probability",
        "BOREHOLES": mine / "boreholes_with_factors.gpkg",
        "BOUNDARY": mine / "boundary.geojson",
        "RISK": 0.2,
        "predict:Predictions": folder / "predicted.gpkg",
        "zone:Zoning": folder / "zones.tif",
    }


def test_the_example_model_trains_predicts_kriges_and_zones(qgis, mine, tmp_path):
    cases, python = mine / "inrush_cases.csv", tmp_path / "python"
    valid, renderers = qgis(run_example_model, model_parameters(mine, cases, tmp_path))
    assert valid == [True, []]
    assert renderers == ["graduatedSymbol", "paletted"]

    geohazard.train_inrush(cases, target="inrush_probability", output=python / "model.json")
    geohazard.predict(python / "model.json", mine / "boreholes_with_factors.gpkg", output=python / "p.gpkg")
    holes = read_layer(python / "p.gpkg")
    lower, upper = (
        logit(holes[f"inrush_probability_{end}"].clip(0.001, 0.999)) for end in ("lower", "upper")
    )
    holes.assign(error=(upper - lower) / 3.29).to_file(python / "errors.gpkg")
    settings = {"error": "error", "transform": "logit", "boundary": mine / "boundary.geojson"}
    geohazard.krige(
        python / "errors.gpkg", field="predicted_inrush_probability", output=python / "p.tif", **settings
    )
    geohazard.zone(python / "p.tif", breaks="0.2,0.4,0.6,0.8", output=python / "zones.tif")
    assert_same_file(tmp_path / "zones.tif", python / "zones.tif")


def test_the_example_model_draws_no_map_without_skill(qgis, mine, tmp_path):
    cases = pd.read_csv(mine / "inrush_cases.csv")
    cases["inrush_probability"] = np.random.default_rng(0).permutation(cases["inrush_probability"])
    cases.to_csv(tmp_path / "shuffled.csv", index=False)
    with pytest.raises(QgisError, match="does not beat guessing"):
        qgis(run_example_model, model_parameters(mine, tmp_path / "shuffled.csv", tmp_path))
    assert not (tmp_path / "zones.tif").exists()


def through_the_batch_dialog(rows):
    import time

    from processing.gui.BatchAlgorithmDialog import BatchAlgorithmDialog
    from qgis.core import QgsApplication, QgsProcessingContext

    algorithm = QgsApplication.processingRegistry().createAlgorithmById("minewater:zone")
    dialog = BatchAlgorithmDialog(algorithm)
    panel = dialog.mainWidget()
    while panel.batchRowCount() < len(rows):
        panel.addRow()
    for number, row in enumerate(rows):
        for name, value in row.items():
            column = panel.parameter_to_column[name]
            if algorithm.parameterDefinition(name).isDestination():
                panel.tblParameters.cellWidget(number + 1, column).setValue(value)
            else:
                panel.wrappers[number][column].setParameterValue(value, QgsProcessingContext())
    dialog.runAlgorithm()
    # Later versions run the rows in the background.
    while not dialog.runButton().isEnabled():
        QgsApplication.processEvents()
        time.sleep(0.01)


def test_the_batch_dialog_runs_a_row_for_each_risk(qgis, made, tmp_path):
    surface, risks = made / "inflow.tif", (0.05, 0.5)
    qgis(
        through_the_batch_dialog,
        [{"INPUT": surface, "RISK": r, "OUTPUT": tmp_path / f"{r}.tif"} for r in risks],
    )
    for risk in risks:
        geohazard.zone(surface, risk=risk, output=tmp_path / "python.tif")
        assert_same_file(tmp_path / f"{risk}.tif", tmp_path / "python.tif")


def press_run(parameters):
    """The dialog runs an algorithm on another thread and with another context, unlike `processing.run`."""
    import time

    from processing.gui.AlgorithmDialog import AlgorithmDialog
    from qgis.core import QgsApplication, QgsProcessingOutputLayerDefinition, QgsProject

    dialog = AlgorithmDialog(QgsApplication.processingRegistry().createAlgorithmById("minewater:zone"))
    # A destination with a project is one whose box "Open output file" is ticked.
    ticked = QgsProcessingOutputLayerDefinition(parameters["OUTPUT"], QgsProject.instance())
    dialog.setParameters(parameters | {"OUTPUT": ticked})
    dialog.runAlgorithm()
    while not dialog.runButton().isEnabled():
        QgsApplication.processEvents()
        time.sleep(0.01)
    layers = QgsProject.instance().mapLayers().values()
    return {layer.name(): layer.renderer() and layer.renderer().type() for layer in layers}


@pytest.mark.parametrize("kept", [True, False])
def test_the_dialog_opens_its_results_named_and_styled(qgis, made, tmp_path, kept):
    output = tmp_path / "zones.tif" if kept else "TEMPORARY_OUTPUT"
    opened = qgis(press_run, {"INPUT": made / "inflow.tif", "OUTPUT": output})
    assert opened["Zones of Unit inflow (L/(s·m))"] == "paletted"
    assert opened["Zones of Unit inflow (L/(s·m)): polygons"] == "categorizedSymbol"
    assert "Area table" in opened


def untouched_dialogs(names, holes):
    """What each dialog holds when it opens, in a project that has a layer and a coordinate system."""
    from processing.gui.AlgorithmDialog import AlgorithmDialog
    from qgis.core import (
        QgsApplication,
        QgsProcessingContext,
        QgsProcessingParameters,
        QgsProject,
        QgsVectorLayer,
    )

    QgsProject.instance().setCrs(QgsProject.instance().addMapLayer(QgsVectorLayer(holes)).crs())
    held, context = {}, QgsProcessingContext()
    for name in names:
        algorithm = QgsApplication.processingRegistry().createAlgorithmById(f"minewater:{name}")
        dialog = AlgorithmDialog(algorithm)
        values = {key: wrapper.parameterValue() for key, wrapper in dialog.mainWidget().wrappers.items()}
        held[name] = {
            key: value.authid()
            if hasattr(value, "authid")
            else QgsProcessingParameters.parameterAsString(algorithm.parameterDefinition(key), value, context)
            for key, value in values.items()
            if value != []
        }
    return held


def test_an_untouched_dialog_holds_the_declared_defaults(qgis, mine):
    tasks = {task.algorithm_id(): task for task in all_tasks()}
    held = qgis(untouched_dialogs, list(tasks), mine / "boreholes_with_factors.gpkg")
    for name, task in tasks.items():
        for key, option in task.options().items():
            if not option.required and option.kind not in OUTPUT_KINDS:
                text = held[name].get(key.upper())
                value = text == "true" if option.kind == Kind.FLAG else text or None
                assert checked_values({key: option}, {key: value}).get(key) == option.default, (name, key)


def test_the_zip_works_under_qgis_process_in_a_fresh_profile(prefix, archive, mine, made, tmp_path):
    profile = Profile(prefix, archive, tmp_path / "新 profile")
    assert profile.qgis_process("plugins", "enable", PLUGIN).returncode == 0
    inputs = [f"INPUT={mine / 'boreholes_with_factors.gpkg'}", f"BOUNDARY={mine / 'boundary.geojson'}"]
    command = [
        "run",
        "minewater:krige",
        "--json",
        "--",
        *inputs,
        "CELL_SIZE=100",
        f"OUTPUT={tmp_path / 'q.tif'}",
    ]

    done = profile.qgis_process(*command, "FIELD=unit_inflow")
    assert done.returncode == 0, done.stderr
    results = json.loads(done.stdout)["results"]
    assert 0 < results["RMSE"] < results["MEAN_RMSE"]
    assert_same_file(tmp_path / "q.tif", made / "inflow.tif")
    assert profile.qgis_process(*command, "FIELD=nothing").returncode != 0


def test_a_chinese_qgis_gets_chinese_dialogs_and_legends(prefix, archive, made, tmp_path):
    with use_language("zh"):
        titles = {task["id"]: task["title"] for task in describe_tasks()} | {"setup": _("Set up GeoHazard")}
        geohazard.zone(made / "inflow.tif", output=tmp_path / "p.tif", polygons=tmp_path / "python.gpkg")
    with Session(Profile(prefix, archive, tmp_path / "profile"), locale="zh-Hans") as chinese:
        found = chinese(describe_provider)
        chinese.run(
            "zone", INPUT=made / "inflow.tif", OUTPUT=tmp_path / "q.tif", POLYGONS=tmp_path / "qgis.gpkg"
        )
    assert titles["setup"] != "Set up GeoHazard"
    assert {name: found[name]["title"] for name in titles} == titles
    assert_same_file(tmp_path / "qgis.gpkg", tmp_path / "python.gpkg")
