"""The zip in a profile that has nothing else: before, during and after `setup`."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.qgis.compare import assert_same_file
from tests.qgis.host import Profile, QgisError, Session


@pytest.fixture(scope="module")
def fresh(prefix, archive, tmp_path_factory):
    with Session(Profile(prefix, archive, tmp_path_factory.mktemp("新 profile"), python=None)) as session:
        if session.run("check")["READY"]:
            pytest.skip("this QGIS has every package in its own Python")
        yield session


def installed(session):
    return sorted(path.name for path in (session.profile.folder / "profiles/default/geohazard").glob("env-*"))


def test_before_the_setup_an_algorithm_and_the_check_name_the_remedy(fresh, tmp_path):
    with pytest.raises(QgisError, match=r"not set up yet.*minewater:setup"):
        fresh.run("samplemine", OUTPUT=tmp_path / "mine")
    checked = fresh.run("check")
    assert checked["READY"] is False
    assert "pykrige" in checked["PROBLEMS"]
    assert "minewater:setup" in checked["PROBLEMS"]


def test_a_folder_without_the_wheels_is_refused_and_leaves_nothing(fresh, tmp_path):
    before = installed(fresh)
    with pytest.raises(QgisError, match=r"no \.whl files"):
        fresh.run("setup", WHEELS=tmp_path)
    (tmp_path / "other-1.0-py3-none-any.whl").touch()
    with pytest.raises(QgisError, match="a wheel of every package"):
        fresh.run("setup", WHEELS=tmp_path)
    assert installed(fresh) == before


def reload_plugin():
    import qgis.utils
    from qgis.core import QgsApplication

    def is_offered():
        return QgsApplication.processingRegistry().algorithmById("minewater:krige") is not None

    qgis.utils.unloadPlugin("geohazard_mine_water")
    offered = [is_offered()]
    qgis.utils.loadPlugin("geohazard_mine_water")
    qgis.utils.startProcessingPlugin("geohazard_mine_water")
    return [*offered, is_offered()]


def test_the_plugin_unloads_and_loads_again_as_in_an_upgrade(fresh):
    assert fresh(reload_plugin) == [False, True]


def choose_in_settings(python):
    from inside import run
    from processing.core.ProcessingConfig import ProcessingConfig

    ProcessingConfig.setSettingValue("MINEWATER_PYTHON", python)
    try:
        return run("check")
    finally:
        ProcessingConfig.setSettingValue("MINEWATER_PYTHON", "")


def test_the_processing_setting_chooses_the_python(fresh, tmp_path):
    assert fresh(choose_in_settings, sys.executable)["READY"] is True
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    problems = fresh(choose_in_settings, tmp_path / "bin/python")["PROBLEMS"]
    assert "numpy" in problems
    assert "Settings > Options" in problems


@pytest.mark.skipif(
    os.environ.get("GEOHAZARD_REQUIRE_QGIS") != "1", reason="downloads 250 MB; set GEOHAZARD_REQUIRE_QGIS=1"
)
def test_after_the_setup_the_algorithms_run_in_its_environment(fresh, made, tmp_path):
    python = Path(fresh.run("setup")["PYTHON"])
    assert python.is_relative_to(fresh.profile.folder)
    assert not python.is_relative_to(fresh.profile.plugins)
    fresh.run("zone", INPUT=made / "inflow.tif", OUTPUT=tmp_path / "zones.tif")
    assert_same_file(tmp_path / "zones.tif", made / "zones.tif")

    (tmp_path / "other-1.0-py3-none-any.whl").touch()
    with pytest.raises(QgisError):
        fresh.run("setup", WHEELS=tmp_path)
    checked = fresh.run("check")
    assert (checked["READY"], checked["PYTHON"]) == (True, str(python))

    # An upgrade of the plugin that pins other versions.
    with (fresh.profile.plugins / "geohazard_mine_water/requirements.txt").open("a") as pins:
        pins.write("six==1.16.0\n")
    assert "minewater:setup" in fresh.run("check")["PROBLEMS"]
