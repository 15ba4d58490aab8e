"""How quickly the study panel answers on the sample mine, and how many clicks lead to a face's report.

    python -m tests.benchmarks.qgis_panel

QGIS is found as the tests find it. Each edit is made three times, and timed from the edit until the layers
and verdicts are replaced. Run it on an idle machine. The processor's time is that of QGIS and the worker
together. The last column is the time over that of a fresh command that gives the same zones, and no maps.
"""

import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path
from statistics import median

import geohazard
from geohazard.study.editing import content_of, study_text
from qgis_plugin.package import build
from tests.qgis.host import NOT_FOUND, Profile, Session, find_prefix


def edit_the_sample(study, holes):
    import os
    import time
    from functools import partial
    from pathlib import Path

    from driver import Driver
    from qgis.core import QgsFeature

    def processor_seconds():
        ticks = Path(f"/proc/{user.panel.jobs.process()}/stat").read_text().split()[13:15]
        return time.process_time() + sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")

    def clocked(action, *arguments):
        """Until the new results or the explanation are on show."""
        marks = [(time.perf_counter(), processor_seconds())]
        user.panel.results.why.textChanged.connect(
            mark := lambda *_answer: marks.append((time.perf_counter(), processor_seconds()))
        )
        user.panel.assessor.assessed.connect(mark)
        action(*arguments)
        user.wait()
        assert not user.message(), user.message()
        return [end - start for start, end in zip(*marks[:2], strict=True)]

    with Driver(holes) as user:
        user.panel.open(Path(study))
        user.wait()
        user.run()
        draft, times = user.panel.draft, {}
        faces, boreholes = draft.layer(draft.top["faces"]), draft.layer(draft.top["boreholes"])
        tested = list(boreholes.getFeatures("unit_inflow IS NOT NULL"))
        for layer in (faces, boreholes):
            layer.startEditing()
        for turn, step in enumerate((2, 7, 4)):
            hole, place = QgsFeature(tested[turn]), tested[turn].geometry()
            x, y = place.asPoint()
            place.translate(150, 100)
            hole.setGeometry(place)
            hole["borehole"], hole["fid"] = f"N{turn}", None
            edits = {
                "another risk": partial(user.panel.results.slider.setValue, step),
                "a redrawn face": partial(faces.translateFeature, next(faces.getFeatures()).id(), 20, -20),
                "a new hole": partial(boreholes.addFeature, hole),
            }
            for name, edit in edits.items():
                times.setdefault(name, []).append(clocked(edit))
            times.setdefault("why here", []).append(clocked(user.click_map, x + 120, y))
            times.setdefault("why at a hole, with SHAP", []).append(clocked(user.click_map, x, y))
        return times


def count_clicks(files):
    """With layer names that suggest nothing, so that each must be picked."""
    from driver import Driver
    from qgis.core import QgsProject, QgsVectorLayer

    for number, file in enumerate(files.values()):
        QgsProject.instance().addMapLayer(QgsVectorLayer(file, str(number)))
    with Driver() as user:
        user.clicks += 1  # The toolbar's button.
        for number, name in enumerate(files):
            user.choose(user.panel.data.pickers[name].choices, str(number))
        user.run()
        user.select_face("5101")
        user.click(user.panel.results.buttons["face"])
        assert user.opened, user.message()
        return user.clicks


def main():
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        folder, mine = Path(scratch), Path(scratch, "mine")
        geohazard.sample_mine(mine)
        holes, study = mine / "holes.gpkg", content_of(mine / "study.toml")
        geohazard.inspect(study["boreholes"], crs=study["crs"], output=holes)
        study = {key: value for key, value in study.items() if key != "deliver"}
        study |= {"boreholes": str(holes), "maps": "none", "report": False}
        (mine / "study.toml").write_text(study_text(study, mine), encoding="utf-8")
        started = time.perf_counter()
        command = [sys.executable, "-m", "geohazard", "run", mine / "study.toml", "-o", folder / "fresh"]
        subprocess.run(command, capture_output=True, check=True)
        fresh = time.perf_counter() - started
        files = {"boreholes": mine / "boreholes_with_factors.gpkg"}
        files |= {name: mine / f"{name}.geojson" for name in ("boundary", "faults", "faces")}
        with Session(
            Profile(find_prefix() or sys.exit(NOT_FOUND), build(folder), folder / "profile")
        ) as qgis:
            times, clicks = qgis(edit_the_sample, mine / "study.toml", holes), qgis(count_clicks, files)
    print(f"A fresh command takes {fresh:.1f} s.\n")
    print("| in the panel | seconds | processor | share |\n|---|---|---|---|")
    for name, seconds in times.items():
        clock, processor = map(median, zip(*seconds, strict=True))
        print(f"| {name} | {clock:.2f} | {processor:.2f} | {clock / fresh:.1%} |")
    print(f"\n{clicks} clicks lead from four layers to a face's report.")


if __name__ == "__main__":
    main()
