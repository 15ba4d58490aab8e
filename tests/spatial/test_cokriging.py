import pickle

import numpy as np
import pandas as pd
import pytest

import geohazard
from geohazard import Cokriging, Grid, InputError, Kriging
from geohazard.spatial.kriging.regression import regress
from tests.spatial.fields import gaussian_field

HOLES, TESTED = 70, 22


def scene(seed):
    """Two factors explain most of the field, and a third nothing. The last 100 places are not drilled."""
    rng = np.random.default_rng(seed)
    xy = rng.uniform(0, 5000, (HOLES + 100, 2))
    *factors, hidden = (gaussian_field(rng, xy, "matern", 2500) for _ in range(4))
    truth = 1.2 * factors[0] - 0.7 * factors[1] + 0.4 * hidden
    values = np.where(np.arange(HOLES) < TESTED, truth[:HOLES], np.nan)
    return xy, truth, values, np.column_stack(factors)[:HOLES]


def test_factors_lower_the_error_between_holes_and_the_intervals_hold():
    errors, held = [], []
    for seed in range(8):
        xy, truth, values, factors = scene(seed)
        alone = Kriging().fit(xy[:TESTED], truth[:TESTED]).predict(xy[HOLES:])[0]
        mean, std = Cokriging().fit(xy[:HOLES], values, covariates=factors).predict(xy[HOLES:])
        errors.append([np.mean((each - truth[HOLES:]) ** 2) for each in (alone, mean)])
        held.append(np.mean(np.abs(mean - truth[HOLES:]) < 1.645 * std))
    alone, helped = np.sqrt(np.mean(errors, axis=0))
    assert helped < 0.7 * alone
    assert 0.85 < np.mean(held) < 0.97


def test_covariates_of_noise_give_plain_kriging():
    for seed in range(4):
        xy, truth, values, factors = scene(seed)
        noise = np.random.default_rng(seed + 50).normal(size=factors.shape)
        found = Cokriging().fit(xy[:HOLES], values, covariates=noise).predict(xy)
        np.testing.assert_allclose(found, Kriging().fit(xy[:TESTED], truth[:TESTED]).predict(xy))


def test_with_many_holes_the_slopes_are_the_true_ones():
    rng = np.random.default_rng(0)
    xy, factors = rng.uniform(0, 5000, (250, 2)), rng.normal(size=(250, 3)) * [1, 100, 0.01]
    fit = regress(xy, factors @ [2, -0.03, 0] + gaussian_field(rng, xy), np.zeros(250), factors)
    np.testing.assert_allclose(fit.slopes * [1, 100, 0.01], [2, -3, 0], atol=0.06)


def test_a_measurement_stands_even_where_its_covariates_have_gaps():
    xy, truth, values, factors = scene(0)
    factors[0], factors[1, 0], factors[40, 1] = np.nan, np.nan, np.nan
    cokriging = Cokriging().fit(xy[:HOLES], values, covariates=factors)
    mean, std = cokriging.predict(xy[:TESTED])
    assert cokriging.guide_
    np.testing.assert_allclose([mean, std], [truth[:TESTED], np.zeros(TESTED)], atol=1e-6)


def test_a_wild_covariate_does_not_wreck_the_surface():
    xy, truth, values, factors = scene(1)
    factors[40, 0] = -9999
    mean = Cokriging().fit(xy[:HOLES], values, covariates=factors).predict(xy[HOLES:])[0]
    assert np.sqrt(np.mean((mean - truth[HOLES:]) ** 2)) < 0.6 * truth.std()


def test_a_held_out_hole_has_no_say_in_its_own_estimate():
    xy, _truth, values, factors = scene(2)
    before = Cokriging().fit(xy[:HOLES], values, covariates=factors).validate()
    values[3] += 0.3
    factors[3] += 0.2
    after = Cokriging().fit(xy[:HOLES], values, covariates=factors).validate()
    assert after.predicted[3] == pytest.approx(before.predicted[3], abs=1e-9)
    assert before.skilful
    assert before.rows.tolist() == list(range(TESTED))


def test_a_grid_equals_its_points_after_pickling():
    xy, _truth, values, factors = scene(3)
    cokriging = Cokriging(transform="log").fit(xy[:HOLES], np.exp(values), covariates=factors)
    grid = Grid.from_bounds((0, 0, 5000, 5000), 250)
    surface = pickle.loads(pickle.dumps(cokriging)).grid(grid)
    at_points = cokriging.predict(grid.centres(*np.indices(grid.shape)).reshape(-1, 2))
    np.testing.assert_allclose([surface.estimate.ravel(), surface.std.ravel()], at_points, rtol=1e-5)


@pytest.mark.parametrize("covariates", [np.zeros(5), np.full(HOLES, np.inf), ["wet"] * HOLES])
def test_unusable_covariates_are_refused(covariates):
    xy, _truth, values, _factors = scene(0)
    with pytest.raises(InputError):
        Cokriging().fit(xy[:HOLES], values, covariates=covariates)


def test_a_deep_horizon_follows_the_shallow_one_at_the_positions_to_estimate():
    rng = np.random.default_rng(0)
    xy = rng.uniform(0, 5000, (60, 2)) + np.array([500_000, 4_000_000])
    upper = 900 + 30 * gaussian_field(rng, xy, length=2500)
    lower = upper - 60 + gaussian_field(rng, xy)
    table = pd.DataFrame({"easting": xy[:, 0], "northing": xy[:, 1], "upper": upper, "lower": lower})
    holes, planned = table[:40].assign(lower=table.lower[:12]), table[40:].drop(columns="lower")
    result = geohazard.krige_points(holes, field="lower", covariates=["upper"], at=planned)
    assert np.abs(result.table["estimate"].to_numpy() - lower[40:]).max() < 3
    assert result["covariates"]["upper"] == pytest.approx(1, abs=0.03)
    assert result["skipped"] == []
