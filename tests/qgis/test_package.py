"""The zip, as the QGIS plugin repository would check it. These need no QGIS."""

import ast
import configparser
import json
import re
import subprocess
import sys
import tomllib
import zipfile

import pytest
from packaging.requirements import Requirement

import geohazard
from qgis_plugin.package import FOLDER, PICKLING, PROJECT, SOURCE, main


@pytest.fixture(scope="module")
def plugin(archive, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked")
    with zipfile.ZipFile(archive) as zipped:
        zipped.extractall(folder)
    assert [path.name for path in folder.iterdir()] == [FOLDER]
    return folder / FOLDER


def test_the_command_prints_the_zip_that_it_built(tmp_path, capsys):
    main(["-o", str(tmp_path / "新 dist")])
    (built,) = (tmp_path / "新 dist").iterdir()
    assert capsys.readouterr().out.strip() == str(built)
    assert built.name == f"{FOLDER}.{geohazard.__version__}.zip"
    assert built.stat().st_size < 25_000_000


def test_the_metadata_is_complete(plugin):
    metadata = configparser.ConfigParser()
    metadata.read(plugin / "metadata.txt", encoding="utf-8")
    general = metadata["general"]
    assert general["version"] == geohazard.__version__
    assert (general["qgisMinimumVersion"], general["hasProcessingProvider"]) == ("3.22", "yes")
    assert all(
        general[key] for key in ("name", "about", "author", "email", "repository", "tracker", "homepage")
    )
    assert (plugin / general["icon"]).is_file()
    assert (plugin / "LICENSE").is_file()


def test_the_zip_holds_the_whole_core_and_nothing_but_text(plugin):
    core = {
        path.relative_to(PROJECT) for path in (PROJECT / "geohazard").rglob("*.py") if path.name != PICKLING
    }
    assert {path.relative_to(plugin / "lib") for path in plugin.glob("lib/**/*.py")} == core
    for path in plugin.rglob("*"):
        assert not path.name.startswith(".")
        assert path.is_dir() or "\0" not in path.read_text(encoding="utf-8")


def test_bandit_finds_nothing(plugin):
    command = [sys.executable, "-m", "bandit", "--quiet", "--recursive", "--format", "json", plugin]
    report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    assert report["metrics"]["_totals"]["loc"] > 1000
    assert [
        (found["filename"], found["line_number"], found["issue_text"]) for found in report["results"]
    ] == []


def test_nothing_imports_pickle_even_with_a_waiver(plugin):
    imports = re.compile(r"^\s*(import|from) \w*pickle", re.MULTILINE)
    assert [path.name for path in plugin.rglob("*.py") if imports.search(path.read_text("utf-8"))] == []


def test_detect_secrets_finds_nothing(plugin):
    command = [sys.executable, "-m", "detect_secrets", "scan", "--all-files", "--no-verify"]
    assert (
        json.loads(subprocess.run(command, cwd=plugin, capture_output=True, check=True).stdout)["results"]
        == {}
    )


def test_code_inside_qgis_is_python_3_9_and_imports_only_what_qgis_has(plugin):
    imported = set()
    for path in [*plugin.glob("*.py"), *plugin.glob("panel/*.py")]:
        tree = ast.parse(path.read_text(encoding="utf-8"), feature_version=(3, 9))
        for node in ast.walk(tree) if path.name != "launch.py" else ():
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.split(".")[0])
    assert imported - sys.stdlib_module_names == {"qgis", "processing"}


def test_the_pins_satisfy_every_dependency():
    declared = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))["project"][
        "dependencies"
    ]
    pins = [Requirement(line) for line in (SOURCE / "requirements.txt").read_text().splitlines()]
    for needed in map(Requirement, declared):
        versions = [next(iter(pin.specifier)).version for pin in pins if pin.name == needed.name]
        assert versions, f"{needed.name} is not pinned: see docs/releasing.md"
        assert all(version in needed.specifier for version in versions)
