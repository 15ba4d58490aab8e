"""How quickly the study panel answers on the sample mine, and how many clicks lead to a face's report.

    python -m tests.benchmarks.qgis_panel

QGIS is found as the tests find it. Each edit is made three times, and timed from the edit until the layers
and verdicts are replaced. The times are those of the clock, so run this on an idle machine. The last column
is the time over that of a fresh command that gives the same zones, without maps or reports.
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
    import time
    from functools import partial
    from pathlib import Path

    from driver import Driver
    from qgis.core import QgsFeature

    def clocked(action, *arguments):
        started = time.perf_counter()
        action(*arguments)
        return time.perf_counter() - started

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
                times.setdefault(name, []).append(user.seconds_for(edit))
                assert not user.message(), user.message()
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
    print(
        f"A fresh command takes {fresh:.1f} s.\n\n| in the panel | seconds | share of that |\n|---|---|---|"
    )
    for name, seconds in times.items():
        print(f"| {name} | {median(seconds):.2f} | {median(seconds) / fresh:.1%} |")
    print(f"\n{clicks} clicks lead from four layers to a face's report.")


if __name__ == "__main__":
    main()
