"""The native solvers against PyKrige, and against the kriging equations solved directly."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pykrige import OrdinaryKriging

from geohazard import Grid, InputError, Kriging, Variogram
from tests.spatial.fields import SIDE, by_the_equations, scattered

MODELS = ["spherical", "exponential", "gaussian", "matern"]
GRID = Grid.from_bounds((0, 0, SIDE, 0.7 * SIDE), 125)


def all_centres(grid):
    return grid.centres(*np.indices(grid.shape)).reshape(-1, 2)


def assert_same(surface, estimate, variance, sill):
    np.testing.assert_allclose(surface.estimate.ravel(), estimate, rtol=0, atol=1e-8 * np.sqrt(sill))
    np.testing.assert_allclose(surface.std.ravel() ** 2, variance, rtol=0, atol=1e-8 * sill)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("settings", [{}, {"trend": "linear"}, {"neighbors": 12}], ids=str)
def test_the_engines_agree(model, settings):
    xy, values = scattered(90)
    variogram = Variogram(model, 3000, 1.5, 0.05, azimuth=35, ratio=0.5)
    native, reference = (
        Kriging(variogram, engine=engine, **settings).fit(xy, values).grid(GRID)
        for engine in ("native", "pykrige")
    )
    assert_same(native, reference.estimate.ravel(), reference.std.ravel() ** 2, variogram.sill)


@pytest.mark.parametrize("model", MODELS[:3])
def test_the_parameters_mean_what_they_do_in_pykrige(model):
    xy, values = scattered(40)
    parameters = {"range": 2500.0, "psill": 2.0, "nugget": 0.3}
    theirs = OrdinaryKriging(*xy.T, values, variogram_model=model, variogram_parameters=dict(parameters))
    estimate, variance = theirs.execute("grid", GRID.x, GRID.y)
    surface = Kriging(Variogram(model, **parameters)).fit(xy, values).grid(GRID)
    assert_same(surface, estimate.ravel(), variance.ravel(), 2.3)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("clustered", [False, True])
def test_a_fine_grid_equals_the_equations(model, clustered):
    """Large enough for distant samples to be summed at a few nodes and interpolated."""
    xy, values = scattered(400, clustered=clustered)
    variogram = Variogram(
        model, 6000, 1, 0.01 if model in ("gaussian", "matern") else 0, azimuth=110, ratio=0.6
    )
    grid = Grid.from_bounds((0, 0, SIDE, SIDE), 23)
    surface = Kriging(variogram).fit(xy, values).grid(grid)
    rows, columns = np.random.default_rng(0).integers(grid.shape[0], size=(2, 3000))
    estimate, variance = by_the_equations(variogram, xy, values, grid.centres(rows, columns))
    np.testing.assert_allclose(surface.estimate[rows, columns], estimate, rtol=0, atol=1e-8)
    np.testing.assert_allclose(surface.std[rows, columns] ** 2, variance, rtol=0, atol=1e-8)


@pytest.mark.parametrize(
    "variogram", [Variogram("gaussian", 1500, 1, 0.001), Variogram("matern", 5000, 1, 0)], ids=repr
)
def test_an_ill_conditioned_system_loses_no_precision_on_a_grid(variogram):
    kriging, grid = Kriging(variogram).fit(*scattered(300, clustered=True)), Grid(0, SIDE, 40, (250, 250))
    estimate, std = kriging.predict(all_centres(grid))
    assert_same(kriging.grid(grid), estimate, std**2, 1)


@settings(max_examples=40)
@given(
    model=st.sampled_from(MODELS),
    count=st.integers(5, 120),
    reach=st.sampled_from([30.0, 800.0, 4000.0, 50_000.0]),
    neighbors=st.sampled_from([None, 1, 4, 20]),
    cell_size=st.sampled_from([0.5, 40.0, 900.0]),
    shape=st.tuples(st.integers(1, 90), st.integers(1, 90)),
    clustered=st.booleans(),
)
def test_a_grid_equals_its_cell_centres(model, count, reach, neighbors, cell_size, shape, clustered):
    xy, values = scattered(count, seed=count, clustered=clustered)
    variogram = Variogram(model, reach, 1, 0.02, azimuth=count, ratio=0.7)
    kriging = Kriging(variogram, neighbors=neighbors).fit(xy, values)
    grid = Grid(3000, 7000, cell_size, shape)
    estimate, std = kriging.predict(all_centres(grid))
    assert_same(kriging.grid(grid), estimate, std**2, 1)


def test_equally_near_neighbours_on_a_drilling_grid_are_chosen_alike():
    xy = 400.0 * np.indices((12, 12)).reshape(2, -1).T
    kriging = Kriging(Variogram("exponential", 3000, 1, 0), neighbors=9).fit(xy, np.sin(xy).sum(axis=1))
    grid = Grid.from_bounds((-25, -25, 4425, 4425), 50)
    estimate, std = kriging.predict(all_centres(grid))
    assert_same(kriging.grid(grid), estimate, std**2, 1)


@pytest.mark.parametrize("trend", ["none", "linear"])
@pytest.mark.parametrize("neighbors", [None, 10])
def test_errors_and_trends_follow_the_equations(trend, neighbors):
    xy, values = scattered(50)
    error = np.random.default_rng(1).uniform(0, 0.6, 50)
    variogram = Variogram("spherical", 4000, 1, 0.1)
    targets = np.vstack([scattered(20, seed=5)[0], xy[:5]])
    estimate, std = (
        Kriging(variogram, trend=trend, neighbors=neighbors).fit(xy, values, error).predict(targets)
    )
    for target, mean, spread in zip(targets, estimate, std, strict=True):
        near = np.argsort(np.hypot(*(xy - target).T))[:neighbors]
        expected = by_the_equations(
            variogram, xy[near], values[near], target[None], error[near], trend == "linear"
        )
        np.testing.assert_allclose([mean, spread**2], np.ravel(expected), atol=1e-9)


@pytest.mark.parametrize("neighbors", [None, 6])
def test_a_borehole_is_honoured_exactly_despite_a_nugget(neighbors):
    rows, columns = np.random.default_rng(0).permutation(50).reshape(2, -1)
    xy, values = GRID.centres(rows, columns), np.arange(25.0)
    kriging = Kriging(Variogram("spherical", 3000, 1, 0.5), neighbors=neighbors).fit(xy, values)
    surface = kriging.grid(GRID)
    for estimate, std in (kriging.predict(xy), (surface.estimate[rows, columns], surface.std[rows, columns])):
        np.testing.assert_allclose(estimate, values, atol=1e-9)
        assert not std.any()
    assert (kriging.predict(xy + 0.01)[1] ** 2 > 0.5).all()


def test_pykrige_refuses_what_it_cannot_do():
    with pytest.raises(InputError, match="default engine"):
        Kriging(engine="pykrige").fit(*scattered(20), error=0.1)
