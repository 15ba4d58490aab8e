import os
from pathlib import Path

import pytest

import geohazard
from qgis_plugin.package import build
from tests.qgis.cases import make_inputs
from tests.qgis.host import NOT_FOUND, Profile, Session, find_prefix


@pytest.fixture(scope="session")
def archive(tmp_path_factory):
    return build(tmp_path_factory.mktemp("zip"))


@pytest.fixture(scope="session")
def prefix():
    if found := find_prefix():
        return found
    if os.environ.get("GEOHAZARD_REQUIRE_QGIS") == "1":
        pytest.fail(NOT_FOUND)
    pytest.skip(NOT_FOUND)


@pytest.fixture(scope="session")
def qgis(prefix, archive, tmp_path_factory):
    with Session(Profile(prefix, archive, tmp_path_factory.mktemp("用户 profile"))) as session:
        yield session


@pytest.fixture(scope="session")
def mine(tmp_path_factory) -> Path:
    """The sample mine's folder."""
    folder = tmp_path_factory.mktemp("样例 mine")
    geohazard.sample_mine(folder)
    return folder


@pytest.fixture(scope="session")
def made(mine, tmp_path_factory) -> Path:
    return make_inputs(mine, tmp_path_factory.mktemp("made"))
