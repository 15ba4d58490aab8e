"""Progress, cancel and failure of the worker process."""

import os
from pathlib import Path

import pytest

from tests.qgis.host import QgisError


def interrupt_kriging(holes, output, how):
    """Runs as the toolbox does, on a background thread, and interferes once the raster is being written."""
    import os
    import signal
    import time
    from pathlib import Path

    from inside import Log
    from qgis.core import QgsApplication, QgsProcessingAlgRunnerTask, QgsProcessingContext

    algorithm = QgsApplication.processingRegistry().algorithmById("minewater:krige")
    parameters = {"INPUT": holes, "FIELD": "unit_inflow", "CELL_SIZE": 0.5, "OUTPUT": output}
    context, log, outcome = QgsProcessingContext(), Log(), []
    task = QgsProcessingAlgRunnerTask(algorithm, parameters, context, log)
    task.executed.connect(lambda succeeded, _results: outcome.append(succeeded))
    QgsApplication.taskManager().addTask(task)

    def wait_for(condition):
        while not condition() and not outcome:
            QgsApplication.processEvents()
            time.sleep(0.005)

    wait_for(lambda: any(Path(output).parent.glob(".geohazard-*/*.tif")))
    worker = int(next(Path(output).parent.glob(".geohazard-*")).name.split("-")[1])
    steps = len(log.told["progress"])
    wait_for(lambda: len(log.told["progress"]) > steps + 2)
    if how != "cancel":
        os.kill(worker, signal.SIGKILL if how == "kill" else signal.SIGSTOP)
    started = time.monotonic()
    if how != "kill":
        task.cancel()
    wait_for(lambda: outcome)
    return {"succeeded": outcome[0], "seconds": time.monotonic() - started, "worker": worker, **log.told}


@pytest.mark.parametrize("how", ["cancel", "cancel one that is stuck", "kill"])
def test_an_interrupted_worker_is_gone_and_leaves_the_earlier_output(qgis, mine, tmp_path, how):
    output = tmp_path / "inflow.tif"
    output.write_bytes(b"earlier")
    seen = qgis(interrupt_kriging, mine / "boreholes_with_factors.gpkg", output, how)

    assert not seen["succeeded"]
    assert 0 < seen["progress"][-1] < 100
    assert ("ended from outside" if how == "kill" else "Stopped") in seen["errors"][0]
    assert "Traceback" not in seen["errors"][0]
    assert list(tmp_path.iterdir()) == [output]
    assert output.read_bytes() == b"earlier"
    with pytest.raises(ProcessLookupError):
        os.kill(seen["worker"], 0)


def zone_with(variables, surface):
    import os
    from unittest.mock import patch

    from inside import run

    with patch.dict(os.environ, variables):
        return run("zone", INPUT=surface, OUTPUT="TEMPORARY_OUTPUT")


def test_what_qgis_sets_for_its_own_libraries_does_not_reach_the_worker(qgis, made, tmp_path):
    (tmp_path / "numpy.py").write_text("raise ImportError('the wrong numpy')")
    names = ("PYTHONHOME", "PYTHONPATH", "PYTHONEXECUTABLE", "PROJ_LIB", "PROJ_DATA", "GDAL_DATA")
    results = qgis(zone_with, dict.fromkeys(names, tmp_path), made / "inflow.tif")
    assert Path(results["OUTPUT"]).exists()
    assert any("SYNTHETIC" in line for line in results["log"]["info"])


@pytest.mark.parametrize(
    ("program", "cause"),
    [("/no/such/python", "There is no file"), ("/bin/false", "did not answer as a Python")],
)
def test_a_wrong_choice_of_python_is_named(qgis, made, program, cause):
    with pytest.raises(QgisError, match=f"{cause}.*GEOHAZARD_PYTHON"):
        qgis(zone_with, {"GEOHAZARD_PYTHON": program}, made / "inflow.tif")


def stop_workers():
    from geohazard_mine_water.pool import stop_workers

    stop_workers()


def test_a_bug_in_the_core_gives_one_plain_message(qgis, made):
    body = qgis.profile.plugins / "geohazard_mine_water/lib/geohazard/tasks/zone.py"
    source = body.read_bytes()
    body.write_text("1 / 0")
    qgis(stop_workers)
    try:
        with pytest.raises(
            QgisError, match=r"^The computation failed unexpectedly: ZeroDivisionError[^\n]*$"
        ):
            qgis(zone_with, {}, made / "inflow.tif")
    finally:
        body.write_bytes(source)
