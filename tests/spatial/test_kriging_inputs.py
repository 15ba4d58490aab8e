"""Awkward points, as mines really have them, and input that must be refused."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from geohazard import Grid, InputError, Kriging, Variogram
from geohazard.errors import DataWarning, LimitError
from tests.spatial.fields import SIDE, scattered

GRID = Grid.from_bounds((0, 0, SIDE, SIDE), 200)
FIXED = Variogram("exponential", 4000, 1, 0)


def test_coincident_holes_are_named_and_their_disagreement_is_kept_as_error():
    xy, values = scattered(12)
    names = [f"ZK{number}" for number in range(13)]
    with pytest.warns(DataWarning, match=r"ZK0 \+ ZK12"):
        merged = Kriging(FIXED).fit(
            np.vstack([xy, xy[0]]), np.r_[values[0] - 0.5, values[1:], values[0] + 0.5], names=names
        )
    assert merged.merged_ == [["ZK0", "ZK12"]]
    by_hand = Kriging(FIXED).fit(xy, values, error=np.r_[0.5, np.zeros(11)])
    np.testing.assert_allclose(merged.predict(xy + 30), by_hand.predict(xy + 30))
    assert merged.predict(xy[:1])[1][0] > 0.3


def test_empty_values_are_skipped_and_listed():
    xy, values = scattered(15)
    values[3], xy[7, 0] = np.nan, np.nan
    with pytest.warns(DataWarning, match="4, 8"):
        kriging = Kriging().fit(xy, values)
    assert kriging.skipped_ == ["4", "8"]
    clean = Kriging().fit(np.delete(xy, [3, 7], axis=0), np.delete(values, [3, 7]))
    np.testing.assert_array_equal(kriging.grid(GRID).estimate, clean.grid(GRID).estimate)
    assert np.isnan(kriging.predict(xy[7:8])).all()


@pytest.mark.parametrize(
    "variogram",
    [None, Variogram("gaussian"), Variogram("gaussian", 3000, 1, 0), Variogram("matern", 3000, 1, 0)],
    ids=repr,
)
@pytest.mark.parametrize("neighbors", [None, 12])
@pytest.mark.parametrize("gap", [0.02, 1.0])
def test_twins_that_disagree_cause_no_overshoot(variogram, neighbors, gap):
    xy = scattered(30)[0]
    values = np.sin(xy[:, 0] / 2500) + np.cos(xy[:, 1] / 2000)
    xy, values = np.vstack([xy, xy[:2] + np.array([gap, 0])]), np.r_[values, values[:2] + 1]
    estimate = Kriging(variogram, neighbors=neighbors).fit(xy, values).grid(GRID).estimate
    margin = 0.2 * np.ptp(values)
    assert values.min() - margin < estimate.min() < estimate.max() < values.max() + margin


@pytest.mark.parametrize(
    "settings", [{}, {"neighbors": 5}, {"trend": "linear"}, {"transform": "log"}], ids=str
)
def test_a_constant_field_stays_constant(settings):
    kriging = Kriging(**settings).fit(scattered(20)[0], np.full(20, 0.3))
    surface = kriging.grid(GRID)
    np.testing.assert_allclose(surface.estimate, 0.3)
    assert not surface.std.any()
    assert not kriging.validate().skilful


@pytest.mark.parametrize("direction", [(1, 0), (0, 1), (0.6, 0.8)])
@pytest.mark.parametrize("settings", [{}, {"trend": "linear"}, {"trend": "linear", "neighbors": 8}], ids=str)
def test_collinear_points_work(direction, settings):
    along = np.linspace(0, SIDE, 25)
    kriging = Kriging(**settings).fit(np.outer(along, direction), np.sin(along / 1500))
    between = along[:-1] + 200
    np.testing.assert_allclose(
        kriging.predict(np.outer(between, direction))[0], np.sin(between / 1500), atol=0.03
    )
    assert np.abs(kriging.grid(GRID).estimate).max() < 3


@pytest.mark.parametrize("neighbors", [None, 10])
def test_the_origin_the_units_and_the_order_of_rows_change_nothing(neighbors):
    xy, values = scattered(40)
    plain = Kriging(neighbors=neighbors).fit(xy, values).grid(GRID)
    east, north = 37_432_000, 4_310_000
    moved = Kriging(neighbors=neighbors).fit((xy + np.array([east, north]))[::-1], 1200 + 1e-3 * values[::-1])
    surface = moved.grid(Grid(east, north + SIDE, GRID.cell_size, GRID.shape))
    np.testing.assert_allclose(1e3 * (surface.estimate - 1200), plain.estimate, atol=1e-6)
    np.testing.assert_allclose(1e3 * surface.std, plain.std, atol=1e-6)


@pytest.mark.parametrize("count", [12, 60, 400])
def test_an_exact_plane_is_recovered(count):
    xy = scattered(count)[0]
    surface = Kriging().fit(xy, xy @ [0.002, -0.001]).grid(GRID)
    np.testing.assert_allclose(surface.estimate, 0.002 * GRID.x - 0.001 * GRID.y[:, None], atol=0.02)


def test_a_smooth_model_without_a_nugget_is_no_singular_matrix():
    xy = scattered(300)[0]
    kriging = Kriging(Variogram("gaussian", 20_000, 1, 0)).fit(xy, np.sin(xy[:, 0] / 4000))
    np.testing.assert_allclose(kriging.grid(GRID).estimate - np.sin(GRID.x / 4000), 0, atol=0.01)


@pytest.mark.filterwarnings("ignore::geohazard.errors.DataWarning")
@settings(max_examples=30)
@given(
    cells=st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=3, max_size=14, unique=True),
    spacing=st.sampled_from([0.01, 1.0, 500.0]),
    pool=st.lists(st.sampled_from([0.0, 1e-6, 0.5, 1.0, 1e6]), min_size=15, max_size=15),
    error=st.sampled_from([None, 1e-9, 0.1, 1e7]),
    trend=st.sampled_from(["auto", "linear"]),
)
def test_any_few_points_give_a_finite_surface(cells, spacing, pool, error, trend):
    xy = spacing * np.array([*cells, cells[0]], float)
    kriging = Kriging(trend=trend).fit(xy, pool[: len(xy)], error)
    surface = kriging.grid(Grid.around(xy, cell_size=spacing / 2))
    assert np.isfinite([surface.estimate, surface.std]).all()
    assert str(kriging.validate())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"trend": "linar"}, "Did you mean 'linear'"),
        ({"transform": "sqrt"}, "no transform 'sqrt'"),
        ({"engine": "gstat"}, "no engine 'gstat'"),
        ({"neighbors": 0}, "whole number"),
        ({"neighbors": 3, "trend": "linear"}, "4 or more"),
        ({"transform": "log"}, "no negative values"),
    ],
)
def test_a_wrong_setting_is_named(settings, message):
    with pytest.raises(InputError, match=message):
        Kriging(**settings).fit(*scattered(20))


def test_unusable_points_are_refused():
    xy, values = scattered(20)
    for arguments, message in [
        ((xy[:2], values[:2]), "cannot be fitted to 2"),
        ((xy.T, values), "rows of"),
        ((xy, values[1:]), "match the 20"),
        ((xy, values * np.nan), "No point"),
        ((xy, np.r_[values[1:], np.inf]), "Infinite.*20"),
        ((xy, ["wet"] * 20), "numbers only"),
        ((xy, values, -1), "cannot be negative"),
    ]:
        with pytest.raises(InputError, match=message):
            Kriging().fit(*arguments)


def test_the_neighbourhood_follows_the_size_and_has_a_limit():
    xy, values = scattered(2001)
    assert Kriging(FIXED).fit(xy[1:], values[1:]).neighbors_ is None
    assert Kriging(FIXED).fit(xy, values).neighbors_ == 32
    with pytest.raises(LimitError, match="limit of 500"):
        Kriging(FIXED, neighbors=1000).fit(xy, values)
