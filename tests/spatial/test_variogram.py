"""The models, their likelihood, and the automatic fit on fields whose truth is known."""

import pickle

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal, yeojohnson

from geohazard import InputError, Kriging, Variogram
from geohazard.spatial.idw import idw
from geohazard.spatial.samples import Samples
from geohazard.spatial.variogram import importance
from geohazard.spatial.variogram.empirical import Pairs
from geohazard.spatial.variogram.likelihood import Candidates, Likelihood, _warps
from tests.spatial.fields import KINDS, SIDE, gaussian_field, scattered, survey


def simulated(count, seed, **settings):
    rng = np.random.default_rng(seed)
    xy = rng.uniform(0, SIDE, (count, 2))
    return xy, gaussian_field(rng, xy, **settings)


def test_worked_semivariances():
    np.testing.assert_allclose(Variogram("spherical", 100, 2, 1)([0, 50, 100, 500]), [0, 2.375, 3, 3])
    stretched = Variogram("exponential", 100, 1, 0, azimuth=30, ratio=0.25)
    np.testing.assert_allclose([stretched(100), stretched(25, azimuth=120)], 1 - np.exp(-3))


@pytest.mark.parametrize("smoothness", [0.5, 1.5, 2.5])
def test_the_closed_forms_of_matern_equal_the_bessel_form(smoothness):
    closed, general = (Variogram("matern", 100, 1, 0, smoothness=smoothness + hair) for hair in (0, 1e-9))
    distance = np.linspace(0, 400, 50)
    np.testing.assert_allclose(closed(distance), general(distance), atol=1e-8)


def test_a_variogram_survives_being_stored():
    variogram = Variogram("spherical", 100, nugget=0)
    assert Variogram(**variogram.to_dict()) == pickle.loads(pickle.dumps(variogram)) == variogram


@pytest.mark.parametrize(
    "wrong", [{"model": "sphere"}, {"range": 0}, {"nugget": -1}, {"ratio": 2}, {"smoothness": 1}], ids=str
)
def test_an_impossible_variogram_is_refused(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        Variogram(**wrong)


@pytest.mark.parametrize(("count", "tolerance"), [(40, 1e-6), (500, 1.5)])
def test_the_likelihood_is_that_of_the_contrasts(count, tolerance):
    """Exact on a small set. On a large one, close beside differences of tens."""
    xy, values = simulated(count, 0, nugget=0.1)
    ranges, ones = np.array([4000.0, 2000.0, 9000.0]), np.ones(3)
    candidates = Candidates(
        np.zeros(3, int), ranges, ones, 0.1 * ones, 0 * ones, ones, ones, np.empty((3, 0))
    )
    samples = Samples(xy, values[:, None], np.zeros(count))
    ours = Likelihood(samples, [("exponential", np.nan)], free_scale=False)(candidates)[0][:, 0]
    contrasts = np.diff(np.eye(count), axis=0)
    covariances = [np.exp(-3 * cdist(xy, xy) / length) + 0.1 * np.eye(count) for length in ranges]
    exact = [
        multivariate_normal(cov=contrasts @ each @ contrasts.T).logpdf(np.diff(values))
        for each in covariances
    ]
    np.testing.assert_allclose(np.diff(ours), np.diff(exact), atol=tolerance)


def test_the_power_transforms_are_yeo_and_johnsons():
    values, powers = np.linspace(-2.5, 4, 14), (-0.5, 1.4)
    warped, log_slopes = _warps(values[:, None], powers)
    expected, nudged = (
        np.column_stack([yeojohnson(at, power) for power in powers]) for at in (values, values + 1e-7)
    )
    np.testing.assert_allclose(warped, expected, atol=1e-12)
    np.testing.assert_allclose(np.exp(log_slopes), (nudged - expected) / 1e-7, rtol=1e-5)


def test_importance_sampling_finds_a_conjugate_posterior_and_its_evidence():
    observed, noise = np.array([1.5, -0.5, 0.0]), 0.1

    def evaluate(points):
        return multivariate_normal(observed, noise).logpdf(points)[:, None], points

    draws = importance.sample(evaluate, np.zeros(3), np.eye(3), 96)
    weights = np.exp(draws.log_weights[:, 0])
    assert weights.sum() == pytest.approx(multivariate_normal(np.zeros(3), 1 + noise).pdf(observed), rel=0.15)
    np.testing.assert_allclose(weights @ draws.points / weights.sum(), observed / (1 + noise), atol=0.06)


@pytest.mark.parametrize("count", [250, 1500])
def test_anisotropy_and_nugget_are_recovered(count):
    fitted = (
        Kriging().fit(*simulated(count, 1, model="spherical", nugget=0.1, azimuth=60, ratio=0.3)).variogram_
    )
    assert fitted.azimuth == pytest.approx(60, abs=10)
    assert fitted.ratio == pytest.approx(0.3, abs=0.12)
    truth = Variogram("spherical", 4000, 1, 0.1, azimuth=60, ratio=0.3)
    np.testing.assert_allclose(fitted([300, 1000], 60), truth([300, 1000]), rtol=0.35)


def test_anisotropy_and_trend_are_seldom_taken_without_cause():
    fits = [Kriging().fit(*simulated(60, seed, length=2500, nugget=0.1)) for seed in range(20)]
    assert sum(fit.variogram_.ratio < 1 for fit in fits) <= 5
    assert sum(fit.trend_ == "linear" for fit in fits) <= 1


def test_a_clear_trend_is_taken_unless_forbidden():
    xy, values = simulated(60, 0, length=1000)
    values += xy[:, 0] / 1000
    assert Kriging().fit(xy, values).trend_ == "linear"
    assert Kriging(trend="none").fit(xy, values).trend_ == "none"


def test_a_valley_side_across_a_narrow_band_is_seldom_taken_for_a_trend():
    """Carried across the rest of the map, such a slope would rise to many times the largest value."""
    taken = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        xy = rng.uniform(0, [SIDE, 2500], (20, 2))
        values = np.tanh(xy[:, 1] / 800 - 1.5) + gaussian_field(rng, xy) / 2
        taken += Kriging().fit(xy, values).trend_ == "linear"
    assert taken <= 3


@pytest.mark.parametrize(
    "fixed",
    [
        {"model": "gaussian"},
        {"range": 2345},
        {"psill": 0.7},
        {"nugget": 0},
        {"nugget": 0.2, "psill": 3},
        {"psill": 0},
        {"azimuth": 20},
        {"ratio": 0.4},
        {"ratio": 1},
        {"model": "matern", "smoothness": 1.0},
        {"range": 3000, "psill": 1, "nugget": 0.1},
    ],
    ids=str,
)
def test_any_parameter_can_be_fixed(fixed):
    fitted = Kriging(Variogram(**fixed)).fit(*scattered(30)).variogram_
    assert fitted.complete
    assert fitted.to_dict().items() >= fixed.items()


def test_stated_errors_are_not_fitted_as_nugget():
    xy, values = simulated(150, 2, model="matern")
    noisy = values + np.random.default_rng(0).normal(0, 0.5, 150)
    assert Kriging().fit(xy, noisy).variogram_.nugget == pytest.approx(0.25, abs=0.1)
    assert Kriging().fit(xy, noisy, error=0.5).variogram_.nugget < 0.08


@pytest.mark.parametrize(("count", "seeds", "most"), [(10, 6, 1.0), (25, 4, 0.95), (80, 2, 0.88)])
def test_intervals_hold_and_estimates_beat_idw(count, seeds, most):
    held, ratios = [], []
    for kind in KINDS:
        for seed in range(seeds):
            xy, values, checks, truth = survey(kind, count, seed, checks=120)
            estimate, std = Kriging().fit(xy, values).predict(checks)
            held.append(np.mean(np.abs(estimate - truth) <= 1.645 * std))
            ratios.append(np.linalg.norm(estimate - truth) / np.linalg.norm(idw(xy, values, checks) - truth))
    assert 0.86 <= np.mean(held) <= 0.94
    assert np.exp(np.log(ratios).mean()) < most


def test_the_experimental_variogram_of_a_ramp():
    xy = 10.0 * np.indices((12, 12)).reshape(2, -1).T
    samples = Samples(xy, xy[:, :1] / 10, np.zeros(144))
    east, north = (Pairs(samples).lags(azimuth) for azimuth in (90, 0))
    assert (east.distance[0], east.semivariance[0], east.pairs[0]) == (10, 0.5, 132)
    assert north.semivariance[0] == 0
    np.testing.assert_allclose(Pairs(samples, trend=True).lags().semivariance, 0, atol=1e-20)
