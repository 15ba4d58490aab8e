"""What the QGIS plugin costs: per algorithm, for a layer that must be copied, and at QGIS's start.

    python -m tests.benchmarks.qgis_overhead [--holes 800] [ALGORITHM ...]

QGIS is found as the tests find it. Each task runs its test case (tests/qgis/cases.py: 100 m cells, no report)
on the synthetic mine, once each way: as a warm Python call, as a command, and through
`processing.runAndLoadResults` with the same Python as the worker. Two runs of one task can differ by more
than the plugin costs, so the last column is taken within the QGIS run: its time less that of the worker
process. That is reading the parameters, saving the styles, writing the results page, and opening and styling
the layers. The last rows are the whole sample study, and layers that must be copied for the worker.
"""

import argparse
import compileall
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

import geohazard
from geohazard.geology.synthetic.records import inrush_cases, water_samples
from geohazard.tasks.registry import all_tasks, task_functions
from qgis_plugin.package import build
from tests.qgis.cases import as_parameters, keywords, make_inputs
from tests.qgis.host import NOT_FOUND, Profile, Session, find_prefix


def in_qgis(algorithm, parameters, points=0):
    """Seconds in all, and outside the worker. `points` makes the input a memory layer of that many."""
    import time
    from unittest.mock import patch

    from geohazard_mine_water.worker import Worker
    from inside import run
    from qgis.core import QgsFeature, QgsGeometry, QgsPointXY, QgsVectorLayer

    if points:
        layer = parameters["INPUT"] = QgsVectorLayer("Point?crs=EPSG:4525&field=q:double", "holes", "memory")
        features = [QgsFeature(layer.fields()) for _point in range(points)]
        for number, feature in enumerate(features):
            feature.setGeometry(
                QgsGeometry.fromPointXY(QgsPointXY(37432000 + number % 300, 4310000 + number // 300))
            )
            feature.setAttributes([number / points])
        layer.dataProvider().addFeatures(features)
    marks, run_in_worker = [], Worker.run

    def watched(*arguments):
        marks.append(time.perf_counter())
        result = run_in_worker(*arguments)
        marks.append(time.perf_counter())
        return result

    with patch.object(Worker, "run", watched):
        started = time.perf_counter()
        run(algorithm, load=True, **parameters)
        seconds = time.perf_counter() - started
    return seconds, seconds - (marks[1] - marks[0])


def start_up():
    from qgis.core import Qgis, QgsApplication

    return Qgis.version(), QgsApplication.instance().property("seconds to load the plugin")


def command_line(task, values):
    words = [sys.executable, "-I", "-m", "geohazard", *task.command.split()]
    for name, option in task.options().items():
        if (value := as_parameters(task, values).get(name.upper())) is None:
            continue
        text, flag = ",".join(value) if isinstance(value, list) else value, name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        else:
            words.append(text if option.positional else f"--{flag}={text}")
    return words


def timed(function, *arguments, **named):
    started = time.perf_counter()
    function(*arguments, **named)
    return time.perf_counter() - started


def scale_records(mine, times):
    """Inrush cases and water samples in step with the holes."""
    rng = np.random.default_rng(0)
    inrush_cases(rng, round(60 * times)).to_csv(mine / "inrush_cases.csv", index=False)
    water_samples(rng, round(18 * times)).to_csv(mine / "water_samples.csv", index=False)


def row(qgis, title, task, python, command, plugin):
    times = [
        timed(task_functions()[task.function_name()], **python),
        timed(subprocess.run, command_line(task, command), capture_output=True, check=True),
        *qgis(in_qgis, task.algorithm_id(), as_parameters(task, plugin)),
    ]
    print(f"| {title} |", " | ".join(f"{seconds:.2f}" for seconds in times), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("algorithms", nargs="*", default=[task.algorithm_id() for task in all_tasks()])
    parser.add_argument("--holes", type=int, default=80)
    settings = parser.parse_args()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        profile = Profile(find_prefix() or sys.exit(NOT_FOUND), build(folder), folder / "profile")
        compileall.compile_dir(profile.plugins, quiet=1)
        geohazard.sample_mine(folder / "mine", holes=settings.holes)
        scale_records(folder / "mine", settings.holes / 80)
        inputs = {"mine": folder / "mine", "made": make_inputs(folder / "mine", folder / "made")}
        with Session(profile) as qgis:
            qgis(start_up)  # Leaves compiled code, as the first start after installing does.
        started = time.perf_counter()
        with Session(profile) as qgis:
            version, loading = qgis(start_up)
            starting = time.perf_counter() - started
            print(f"QGIS {version}, {settings.holes} holes. Times in seconds.\n")
            print("| algorithm | Python | command | QGIS | QGIS outside the worker |\n|---|---|---|---|---|")
            for task in (task for task in all_tasks() if task.algorithm_id() in settings.algorithms):
                name = task.algorithm_id()
                row(qgis, name, task, *(keywords(task, folder / name / way, **inputs) for way in "abc"))
            (study,) = (task for task in all_tasks() if task.algorithm_id() == "runstudy")
            whole = [{"input": str(folder / "mine/study.toml"), "output": str(folder / way)} for way in "abc"]
            row(qgis, "the whole sample study", study, *whole)
            for points in (10_000, 100_000):
                seconds, outside = qgis(in_qgis, "inspect", {}, points)
                print(f"| inspect, a memory layer of {points:,} points | | | {seconds:.2f} | {outside:.2f} |")
            print(f"\nThe plugin takes {loading:.3f} s of QGIS's {starting:.2f} s start without a window.")
    asking = timed(
        subprocess.run, [sys.executable, "-m", "geohazard", "--help"], capture_output=True, check=True
    )
    print(f"`geohazard --help` takes {asking:.2f} s.")


if __name__ == "__main__":
    main()
