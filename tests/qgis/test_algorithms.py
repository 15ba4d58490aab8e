"""Every task is an algorithm, and gives through `processing.run` what it gives in Python."""

from pathlib import Path

import pytest

from geohazard.declarations.options import Kind
from geohazard.tasks.registry import all_tasks, task_functions
from geohazard.terms.plain import plain
from tests.qgis.cases import as_parameters, keywords
from tests.qgis.compare import assert_same_folder

TASKS = {task.algorithm_id(): task for task in all_tasks()}
pytestmark = pytest.mark.filterwarnings("ignore::geohazard.errors.GeohazardWarning")


def run_and_load(algorithm, parameters):
    from inside import run
    from qgis.core import QgsExpressionContextUtils, QgsProject, QgsRenderContext

    results = run(algorithm, load=True, **parameters)
    layers, undrawn = QgsProject.instance().mapLayers().values(), set()
    for layer in (layer for layer in layers if layer.providerType() == "ogr" and layer.isSpatial()):
        renderer, context = layer.renderer().clone(), QgsRenderContext()
        context.expressionContext().appendScope(QgsExpressionContextUtils.layerScope(layer))
        renderer.startRender(context, layer.fields())
        for feature in layer.getFeatures():
            context.expressionContext().setFeature(feature)
            if not renderer.willRenderFeature(feature, context):
                undrawn.add(layer.name())
        renderer.stopRender(context)
    return results | {"titles": [layer.name() for layer in layers], "undrawn": list(undrawn)}


@pytest.mark.parametrize("name", TASKS)
def test_an_algorithm_gives_what_python_gives(qgis, mine, made, tmp_path, name):
    task, ours, theirs = TASKS[name], tmp_path / "QGIS 结果", tmp_path / "python"
    parameters = as_parameters(task, keywords(task, ours, mine, made))
    qgis.send(run_and_load, name, parameters)
    try:
        expected = task_functions()[task.function_name()](**keywords(task, theirs, mine=mine, made=made))
    finally:
        results = qgis.receive()

    assert_same_folder(ours, theirs)
    for output in task.outputs:
        found = results[output.name.upper()]
        if output.name in expected.files:
            assert Path(found).relative_to(ours) == expected.files[output.name].relative_to(theirs)
        else:
            assert found == plain(expected.values.get(output.name))
    assert len(results["titles"]) == len(expected.layers)
    assert results["undrawn"] == []
    assert "<h1>" in Path(results["SUMMARY"]).read_text(encoding="utf-8")


def describe_provider():
    from qgis.core import QgsApplication

    provider = QgsApplication.processingRegistry().providerById("minewater")
    return {
        algorithm.name(): {
            "group": algorithm.group(),
            "title": algorithm.displayName(),
            "help": algorithm.shortHelpString(),
            "parameters": [parameter.name() for parameter in algorithm.parameterDefinitions()],
            "outputs": [output.name() for output in algorithm.outputDefinitions()],
        }
        for algorithm in provider.algorithms()
    }


def test_the_toolbox_has_every_option_and_output(qgis):
    found = qgis(describe_provider)
    assert found.keys() == {*TASKS, "setup", "check", "printlayout"}
    for name, task in TASKS.items():
        assert {option.upper() for option in task.options()} < set(found[name]["parameters"])
        assert {output.name.upper() for output in task.outputs} < set(found[name]["outputs"])
        columns = (option for option in task.options().values() if option.kind in (Kind.FIELD, Kind.FIELDS))
        assert all(option.of in task.options() for option in columns), name
    assert {"INPUT", "FIELD", "CELL_SIZE", "BOUNDARY", "OUTPUT"} < set(found["krige"]["parameters"])
    in_order = ["setup", "samplemine", "traininrush", "predict", "krige", "zone", "runstudy"]
    assert sorted(in_order, key=lambda name: found[name]["group"]) == in_order


def modules_loaded():
    import sys

    return list(sys.modules)


def test_the_core_stays_out_of_qgis(qgis, made, tmp_path):
    qgis.run("zone", INPUT=made / "inflow.tif", OUTPUT=tmp_path / "zones.tif")
    assert not {"geohazard", "rasterio", "pandas", "sklearn"} & set(qgis(modules_loaded))
