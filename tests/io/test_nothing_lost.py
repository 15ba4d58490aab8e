import csv
import signal
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import geopandas
import openpyxl
import pandas as pd
import pyogrio
import pytest

import geohazard
from geohazard.errors import InputError, LimitError, OutputError
from geohazard.io import source
from geohazard.io.rows import write_rows
from geohazard.io.staging import Staging
from geohazard.io.table import read_table

NAMES = ["=1+1", "<b>", "$x^$", "@SUM(A1)", "-2+3", "+A1", "007", "http://a.b", "<r>a</r>", "'=quoted", "Ⅲ上"]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def holes(names):
    rows = (f"{name},{37432000 + n},4310000,{n / 8}\n" for n, name in enumerate(names))
    return "borehole,x,y,=q\n" + "".join(rows)


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def table(save):
    return read_table(save(holes(NAMES).replace("'=", "''=")))


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "gpkg"])
def test_rows_read_back_as_they_were(table, tmp_path, suffix):
    path = tmp_path / f"out.{suffix}"
    is_layer = write_rows(table, pd.DataFrame({"class": NAMES[::-1]}), path, crs=4525)
    again = read_table(path)
    assert is_layer == (suffix == "gpkg")
    assert list(again.frame.columns) == ["borehole", "x", "y", "=q", "class"]
    assert (list(again.names()), list(again.labels("class"))) == (NAMES, NAMES[::-1])
    assert again.numbers("=q").tolist() == [n / 8 for n in range(len(NAMES))]


def test_a_spreadsheet_finds_no_formula(table, tmp_path):
    for name in ("out.xlsx", "out.csv"):
        write_rows(table, pd.DataFrame({"dip": [-1.5] * len(NAMES)}), tmp_path / name)
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet["A"][1:]] == [
        (name, "s", None) for name in NAMES
    ]
    assert sheet["D1"].data_type == "s"
    rows = list(csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert {cell for row in rows for cell in row if cell[0] in "=+-@"} == {"-1.5"}


def test_a_table_without_coordinates_and_a_clashing_column(save, tmp_path):
    table = read_table(save("sample,fid,Class,geometry\nA,7,old,round\nB,7,old,flat\n"))
    assert not write_rows(table, pd.DataFrame({"class": ["new", None]}), tmp_path / "out.gpkg")
    written = pyogrio.read_dataframe(tmp_path / "out.gpkg")
    assert list(written) == ["sample", "fid", "Class_input", "geometry", "class"]
    assert list(written.iloc[0]) == ["A", 7, "old", "round", "new"]


def test_a_geopackage_keeps_its_other_layers(table, tmp_path):
    path = tmp_path / "mine.gpkg"
    roads = geopandas.GeoDataFrame({"name": ["a"]}, geometry=geopandas.points_from_xy([1], [2]), crs=4326)
    roads.to_file(path, layer="roads")
    for _again in range(2):
        geohazard.inspect(table.path, crs=4525, output=path)
    assert sorted(pyogrio.list_layers(path)[:, 0]) == ["mine", "roads"]
    assert geopandas.read_file(path, layer="roads").equals(roads)
    assert list(geopandas.read_file(path, layer="mine")["borehole"]) == NAMES


def test_a_geopackage_that_is_open_or_is_none_is_left_alone(table, tmp_path):
    (text := tmp_path / "notes.gpkg").write_text("not a database, but somebody's work" * 9)
    with pytest.raises(OutputError):
        geohazard.inspect(table.path, output=text)
    assert text.read_text().startswith("not a database")
    geohazard.inspect(table.path, output=(path := tmp_path / "open.gpkg"))
    with closing(sqlite3.connect(path)) as other_program:
        other_program.executescript("pragma journal_mode=wal; create table edits(a)")
        with pytest.raises(OutputError, match="open in another program"):
            geohazard.inspect(table.path, output=path)


@posix_only
def test_an_output_never_replaces_an_input(table, tmp_path):
    (tmp_path / "link.csv").symlink_to(table.path)
    before = contents(tmp_path)
    for output in (table.path, tmp_path / "link.csv", tmp_path / ".." / tmp_path.name / "holes.csv"):
        with pytest.raises(InputError, match="never replaces an input"):
            geohazard.inspect(table.path, output=output)
    assert contents(tmp_path) == before


def test_an_interrupted_run_leaves_earlier_outputs(tmp_path):
    (tmp_path / "a.csv").write_text("earlier")
    with pytest.raises(KeyboardInterrupt), Staging() as staging:
        staging.stage(tmp_path / "a.csv").write_text("half")
        staging.stage(tmp_path / "new" / "b.csv").write_text("half")
        raise KeyboardInterrupt
    assert contents(tmp_path) == {"a.csv": b"earlier"}


def test_outputs_change_together_or_not_at_all(tmp_path):
    for name in ("a.tif", "a.tif.aux.xml"):
        (tmp_path / name).write_text("earlier")
    with pytest.raises(OSError), Staging() as staging:
        for name in ("a.tif", "b.csv", "sub/c.csv"):
            staging.stage(tmp_path / name).write_text("new")
        (tmp_path / "sub" / "c.csv").mkdir()
    assert contents(tmp_path) == {"a.tif": b"earlier", "a.tif.aux.xml": b"earlier", "sub": False}


@posix_only
@pytest.mark.parametrize("moves", [0, 1])
def test_a_killed_run_leaves_every_output_whole(tmp_path, moves):
    script = f"""
import itertools, os, pathlib, sys
from geohazard.io.staging import Staging
count = itertools.count()
sys.addaudithook(lambda event, _: event == "os.rename" and next(count) == {moves} and os.kill(os.getpid(), 9))
with Staging() as staging:
    for name in "ab":
        staging.stage(pathlib.Path(sys.argv[1], name)).write_text("new")
"""
    for name in "ab":
        (tmp_path / name).write_text("earlier")
    assert subprocess.run([sys.executable, "-c", script, tmp_path]).returncode == -signal.SIGKILL
    assert sorted((tmp_path / name).read_text() for name in "ab") == ["earlier", ["earlier", "new"][moves]]


@posix_only
@pytest.mark.parametrize("suffix", ["csv", "xlsx", "gpkg"])
def test_a_full_disk_leaves_earlier_outputs(table, save, tmp_path, suffix):
    import resource

    large, output = save(holes(range(20_000)), "large.csv"), tmp_path / f"out.{suffix}"
    geohazard.inspect(table.path, output=output)
    before = contents(tmp_path)
    run = subprocess.run(
        [sys.executable, "-m", "geohazard", "inspect", large, "-o", output],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)),
    )
    assert (run.returncode, "free space" in run.stderr, "Traceback" in run.stderr) == (2, True, False), (
        run.stderr
    )
    assert contents(tmp_path) == before


def test_limits_of_text_files(save, tmp_path):
    with (huge := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(source.MOST_BYTES + 1)
    long = save("x\n" + "1\n" * (source.MOST_ROWS + 1), "long.csv")
    wide = save(("a," * source.MOST_COLUMNS + "a\n") * 2, "wide.csv")
    for path, what in ((huge, "bytes"), (long, "rows"), (wide, "columns")):
        with pytest.raises(LimitError, match=f"{what}; the limit is"):
            read_table(path)
    huge.unlink()


def test_a_stray_cell_in_the_far_corner_of_a_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "x", 1
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(LimitError, match="cells; the limit is"):
        read_table(tmp_path / "far.xlsx")


def test_a_damaged_workbook_or_layer_is_named(save, tmp_path):
    with zipfile.ZipFile(tmp_path / "other.xlsx", "w") as archive:
        archive.writestr("readme.txt", "no workbook")
    for path in (tmp_path / "other.xlsx", save("PK\x03\x04cut short", "cut.xlsx"), save("text", "text.gpkg")):
        with pytest.raises(InputError, match=f"{path.name}: This cannot be opened"):
            read_table(path)
