"""A grid too large for memory gives what one in memory gives."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import geohazard
from geohazard.io.raster.geotiff import read_raster
from geohazard.spatial import cellwise
from geohazard.spatial.grid import Grid
from geohazard.spatial.zoning.rule import within
from tests.tasks.mines import write_study

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.GeohazardWarning")


def test_a_study_kept_on_disk_writes_the_same_rasters(tmp_path, monkeypatch):
    write_study(
        tmp_path, 0, "faces = 'faces.geojson'\nfaults = 'faults.geojson'\n[water_bearing]\n[roof]\n[floor]\n"
    )
    whole = geohazard.run_study(tmp_path / "study.toml", output=tmp_path / "whole")
    monkeypatch.setattr(cellwise, "CELLS_IN_MEMORY", 1000)
    monkeypatch.setattr(cellwise, "_CELLS_IN_A_STRIP", 700)
    lazy = geohazard.run_study(tmp_path / "study.toml", output=tmp_path / "lazy")
    assert isinstance(lazy.zoning.probabilities, cellwise.LazyArray)
    for key in ("floor", "roof"):
        for name, sheet in lazy.study.chapters[key].maps.items():
            assert len(sheet.drawing.items) == len(whole.study.chapters[key].maps[name].drawing.items)
    assert lazy.faces["verdict"].equals(whole.faces["verdict"])
    np.testing.assert_allclose(lazy.faces["confidence"], whole.faces["confidence"], atol=0.01)
    for name in (name for name, path in whole.files.items() if path.suffix == ".tif"):
        np.testing.assert_allclose(read_raster(lazy[name]).bands, read_raster(whole[name]).bands, atol=1e-6)


@given(st.integers(0, 10_000))
def test_within_is_the_distance_to_each_position(seed):
    rng, grid = np.random.default_rng(seed), Grid(100, 900, 10, (37, 53))
    xy = rng.uniform(-300, 1500, (rng.integers(0, 9), 2))
    radius, centres = rng.uniform(0, 400, len(xy)), grid.centres(*np.indices(grid.shape)).reshape(-1, 2)
    np.testing.assert_array_equal(
        within(grid, xy, radius).ravel(), (cdist(centres, xy) <= radius).any(axis=1)
    )
