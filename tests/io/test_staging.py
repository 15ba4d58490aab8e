"""Outputs that are open, killed runs, permissions, and outputs that a rerun no longer makes."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

import geohazard
from geohazard.errors import OutputError
from geohazard.io.staging import Staging

ROOT = Path(geohazard.__file__).parents[1]
HOLES = "hole,x,y,q\n" + "".join(f"K{n},{n * 97 % 500},{n * 61 % 400},{n % 7}\n" for n in range(20))


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@contextmanager
def run_under_way(output, before=""):
    """Another process that has staged `output`. It is killed at the end of the block."""
    script = f"""
import os, pathlib, sys
from geohazard.io.staging import Staging
def wait(*_arguments):
    print(flush=True)
    sys.stdin.read()
    os._exit(9)
with Staging() as staging:
    staging.stage(pathlib.Path(sys.argv[1])).write_text("half")
    {before or "wait()"}
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, output], cwd=ROOT, **pipes) as process:
        assert process.stdout.readline()
        yield


def write(path):
    with Staging() as staging:
        staging.stage(path).write_text("new")


def test_the_next_run_clears_the_folder_of_a_killed_one_and_spares_a_living_one(tmp_path):
    with run_under_way(tmp_path / "矿 a.csv"):
        write(tmp_path / "b.csv")
        assert [path.read_text() for path in tmp_path.glob(".geohazard-*/矿 a.csv")] == ["half"]
    write(tmp_path / "b.csv")
    assert names(tmp_path) == ["b.csv"]


def test_an_output_moved_aside_by_a_killed_run_comes_back(tmp_path):
    (tmp_path / "a.csv").write_text("earlier")
    as_on_a_memory_stick = (
        "pathlib.Path.hardlink_to = lambda *_paths: os.stat(''); move = pathlib.Path.replace; "
        "pathlib.Path.replace = lambda *paths: wait(move(*paths))"
    )
    with run_under_way(tmp_path / "a.csv", as_on_a_memory_stick):
        assert not (tmp_path / "a.csv").exists()
    write(tmp_path / "b.csv")
    assert (names(tmp_path), (tmp_path / "a.csv").read_text()) == (["a.csv", "b.csv"], "earlier")


def test_outputs_are_made_in_a_folder_with_ordinary_permissions(tmp_path):
    (tmp_path / "ordinary").mkdir()
    with Staging() as staging:
        assert (
            staging.stage(tmp_path / "a.csv").parent.stat().st_mode == (tmp_path / "ordinary").stat().st_mode
        )


def test_a_retired_output_goes_only_with_success_and_never_if_it_is_an_input(tmp_path):
    for name in ("old.tif", "old.tif.aux.xml", "holes.csv"):
        (tmp_path / name).write_text("earlier")
    with pytest.raises(KeyboardInterrupt), Staging() as staging:
        staging.retire(tmp_path / "old.tif")
        raise KeyboardInterrupt
    assert len(names(tmp_path)) == 3
    with Staging() as staging:
        staging.protect(tmp_path / "holes.csv")
        for name in ("old.tif", "holes.csv", "absent.csv"):
            staging.retire(tmp_path / name)
    assert names(tmp_path) == ["holes.csv"]


@pytest.mark.skipif(sys.platform != "win32", reason="other systems replace an open file")
def test_an_open_output_is_named_before_the_work_begins(tmp_path):
    (tmp_path / "holes.csv").write_text(HOLES)
    (output := tmp_path / "富水性 q.tif").write_text("earlier")
    stages = []
    with output.open(), pytest.raises(OutputError, match=r"富水性 q\.tif is open in another program"):
        geohazard.krige(
            tmp_path / "holes.csv", field="q", output=output, progress=lambda *at: stages.append(at)
        )
    assert (stages, output.read_text()) == ([], "earlier")


def test_a_geopackage_being_edited_is_found_among_a_studys_files(tmp_path):
    (tmp_path / "results.json").write_text(json.dumps({"files": ["zones.gpkg", "gone.tif"]}))
    for name, refused in (("unrelated.gpkg", False), ("zones.gpkg", True)):
        with closing(sqlite3.connect(tmp_path / name)) as database:
            database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE zones (zone)")
            if refused:
                with pytest.raises(OutputError, match=r"zones\.gpkg is open"):
                    Staging().check(tmp_path)
            else:
                Staging().check(tmp_path)
    Staging().check(tmp_path)
