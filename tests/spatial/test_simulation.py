import numpy as np
import pandas as pd
import pytest
import rasterio
import shapely
from scipy.spatial.distance import cdist

import geohazard
from geohazard import Cokriging, Grid, InputError, Kriging, Variogram
from geohazard.spatial.simulation.waves import Waves
from tests.spatial.fields import gaussian_field

GRID = Grid.from_bounds((0, 0, 2000, 2000), 200)
CELLS = GRID.centres(*np.indices(GRID.shape)).reshape(-1, 2)


def holes(seed=0, count=25, **settings):
    rng = np.random.default_rng(seed)
    xy = rng.uniform(0, 2000, (count, 2))
    return xy, gaussian_field(rng, xy, length=1500, **settings)


@pytest.mark.parametrize("model", ["spherical", "exponential", "gaussian", "matern"])
def test_waves_have_the_variogram_in_every_direction(model):
    variogram, rng = Variogram(model, 1000, 2, 0, azimuth=30, ratio=0.4), np.random.default_rng(0)
    draws = [Waves.draw(variogram, 320, rng) for _ in range(150)]
    for azimuth, distance in ((30, 40), (30, 500), (120, 40), (75, 300), (120, 2000)):
        lag = distance * np.array([np.sin(np.radians(azimuth)), np.cos(np.radians(azimuth))])
        found = np.mean([each.amplitudes**2 @ (1 - np.cos(lag @ each.frequencies)) / 2 for each in draws])
        assert found == pytest.approx(variogram(distance, azimuth), rel=0.04)


def test_realisations_have_the_textbook_mean_and_covariance():
    xy, values = holes()
    drawn = Kriging(Variogram("exponential", 1500, 1, 0)).fit(xy, values).simulate(GRID, 1500, random_state=0)
    everywhere = np.vstack([xy, CELLS])
    prior = np.exp(-3 * cdist(everywhere, everywhere) / 1500) + 1e5  # an unknown mean
    weights = np.linalg.solve(prior[:25, :25], prior[:25, 25:])
    flat = drawn.reshape(1500, -1)
    np.testing.assert_allclose(flat.mean(axis=0), values @ weights, atol=0.08)
    np.testing.assert_allclose(np.cov(flat.T), prior[25:, 25:] - prior[25:, :25] @ weights, atol=0.09)


@pytest.mark.parametrize("helped", [False, True])
def test_each_cell_keeps_the_kriged_chances_with_their_tails(helped):
    xy, values = holes(1, 40, nugget=0.3)
    covariate = values + np.random.default_rng(0).normal(0, 0.3, 40) if helped else None
    values = np.where(np.arange(40) < 25, np.exp(values), np.nan)
    kriging = Cokriging(transform="log").fit(
        xy[: 25 + 15 * helped], values[: 25 + 15 * helped], covariates=covariate
    )
    drawn, surface = kriging.simulate(GRID, 500, random_state=0), kriging.grid(GRID)
    for chance, slack in ((0.2, 0.02), (0.95, 0.01), (0.995, 0.003)):
        assert np.mean(drawn <= surface.quantile(chance)) == pytest.approx(chance, abs=slack)


def test_realisations_honour_the_holes_and_the_boundary():
    values = np.random.default_rng(0).normal(size=15)
    kriging = Kriging(Variogram("spherical", 900, 1, 0.2)).fit(CELLS[::7], values)
    np.testing.assert_allclose(kriging.simulate(GRID, 5).reshape(5, -1)[:, ::7], [values] * 5, atol=1e-5)
    drawn = kriging.simulate(GRID, 2, shapely.box(0, 0, 900, 2000))
    assert np.isfinite(drawn[..., :5]).all() and np.isnan(drawn[..., 5:]).all()


def test_a_seed_gives_the_same_ground_whatever_the_cells():
    kriging = Kriging().fit(*holes(nugget=0.3))
    coarse, fine = (
        kriging.simulate(Grid(0, 1800, size, (1800 // size,) * 2), 4, random_state=7) for size in (90, 30)
    )
    np.testing.assert_allclose(coarse, fine[:, 1::3, 1::3], atol=0.02)


def test_a_nugget_does_not_make_the_extremes_grow_as_cells_shrink():
    kriging = Kriging(Variogram("matern", 1500, 0.5, 0.5)).fit(*holes())
    grids = (Grid.from_bounds((300, 900, 1700, 1100), size) for size in (20, 5))
    coarse, fine = (kriging.simulate(grid, 40, random_state=0).max(axis=(1, 2)).mean() for grid in grids)
    assert fine == pytest.approx(coarse, abs=0.1)


@pytest.mark.parametrize("count", [0, 2.5, 10**6])
def test_an_impossible_count_is_refused(count):
    with pytest.raises((InputError, geohazard.errors.LimitError)):
        Kriging().fit(*holes()).simulate(GRID, count)


def test_the_task_writes_a_band_for_each_realisation(tmp_path):
    xy, values = holes()
    table = pd.DataFrame({"easting": xy[:, 0] + 5e5, "northing": xy[:, 1] + 4e6, "level": values})
    settings = {"field": "level", "cell_size": 100, "realisations": 30, "thresholds": [0]}
    result = geohazard.simulate(table, **settings, output=tmp_path / "grounds.tif")
    with rasterio.open(tmp_path / "grounds.tif") as file:
        bands = file.read()
    assert len(bands) == 30
    assert result["areas"][0]["area_m2"] == pytest.approx((bands > 0).sum() * 100**2 / 30)


def test_realisations_jump_at_a_fault_by_as_much_as_is_in_doubt():
    xy, values = holes(2, 14)
    fault = shapely.LineString([(1000, -500), (1000, 2500)])
    kriging = Kriging(Variogram("matern", 1500, 1, 0), faults=[fault]).fit(xy, values + 6 * (xy[:, 0] > 1000))
    beside = Grid(990, 1010, 10, (1, 2))
    drawn, cells = kriging.simulate(beside, 600, random_state=0)[:, 0], np.array([(995, 1005), (1005, 1005)])
    np.testing.assert_allclose(drawn.mean(axis=0), kriging.predict(cells)[0], atol=0.1)
    doubt = np.sqrt([1, -1] @ kriging.error_covariance(cells) @ [1, -1])
    assert doubt > 0.3
    assert np.diff(drawn).std() == pytest.approx(doubt, rel=0.1)
