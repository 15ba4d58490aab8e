import os
from pathlib import Path

import pytest

import geohazard
from qgis_plugin.package import build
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
    """A folder with what some tasks start from: models, a surface, a zoning and a short study."""
    folder, holes = tmp_path_factory.mktemp("made"), mine / "boreholes_with_factors.gpkg"
    geohazard.train_water_class(holes, target="unit_inflow", method="gaussian", output=folder / "water.json")
    geohazard.train_source(mine / "water_samples.csv", target="source", output=folder / "source.json")
    boundary = mine / "boundary.geojson"
    geohazard.krige(
        holes, field="unit_inflow", boundary=boundary, cell_size=100, output=folder / "inflow.tif"
    )
    geohazard.zone(folder / "inflow.tif", output=folder / "zones.tif")
    study = (
        f"boreholes = '{holes}'\nboundary = '{boundary}'\ncell_size = 100\nreport = false\n[water_bearing]\n"
    )
    (folder / "study.toml").write_text(study, encoding="utf-8")
    return folder
