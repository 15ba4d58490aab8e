import doctest
import inspect
import subprocess
import sys
from pathlib import Path

import pytest

import geohazard
from geohazard.tasks.registry import all_tasks
from tools.catalogue import marked_texts

ROOT = Path(__file__).parents[1]
DOCUMENTED = [name for name, home in geohazard._HOMES.items() if home != "errors"]
DOCUMENTED += [task.function_name() for task in all_tasks()]
MISTAKES = [
    "from geohazard import Krigging",
    "geohazard.Kriging(nieghbors=3)",
    "geohazard.floor('holes.csv', boundry='mine.dxf')",
    "geohazard.krige('holes.csv')",
    "geohazard.krige('holes.csv', field='q', transform='lag')",
    "geohazard.krige('holes.csv', field='q', cell_size='ten')",
    "geohazard.zone('q.tif').zoning.zoens",
]
RIGHT = """import geohazard
kriged = geohazard.krige('holes.csv', field='q', transform='log', thresholds=[1, 5])
zones = geohazard.zone(kriged, breaks=(1, 5)).zoning.zones
geohazard.floor(kriged.holes, constants={'face_width': 160}, crs=4525).zonings['floor'].zones
geohazard.predict(geohazard.load_model('model.json'), kriged)
geohazard.Kriging(geohazard.Variogram('spherical'), neighbors=3)
"""


@pytest.fixture(scope="module")
def mine(tmp_path_factory):
    return geohazard.sample_mine(tmp_path_factory.mktemp("mine"), holes=40)["study"].parent


@pytest.mark.filterwarnings("ignore::geohazard.errors.GeohazardWarning")
@pytest.mark.parametrize("name", DOCUMENTED)
def test_each_public_name_explains_its_parameters_and_its_example_runs(name, mine, monkeypatch):
    monkeypatch.chdir(mine)
    text, before = inspect.getdoc(getattr(geohazard, name)), set(mine.rglob("*"))
    assert "Parameters\n---" in text or name == "Result"
    example = doctest.DocTestParser().get_doctest(text, {}, name, None, None)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert attempted and not failed
    assert set(mine.rglob("*")) == before or name in ("sample_mine", *geohazard._HOMES)


def test_a_type_checker_finds_each_mistake_and_nothing_else(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(RIGHT + "\n".join(MISTAKES))
    quick = ["--no-site-packages", "--follow-imports=silent", f"--cache-dir={tmp_path}"]
    command = [sys.executable, "-m", "mypy", *quick, str(script)]
    said = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    refused = {
        int(line.split("script.py:")[1].split(":")[0]) for line in said.splitlines() if ": error:" in line
    }
    assert refused == {RIGHT.count("\n") + number for number in range(1, len(MISTAKES) + 1)}, said


def test_messages_are_found_inside_f_strings():
    source = "N_('Zone')\ntext = f\"{_('Row {row}').format(row=1)}: {_(name)}\""
    assert marked_texts(source) == ["Zone", "Row {row}"]
