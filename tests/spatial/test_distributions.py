"""Transforms, exceedance and indicator kriging."""

import numpy as np
import pytest
from scipy import special, stats

from geohazard import Grid, InputError, Kriging, Variogram
from geohazard.errors import DataWarning
from geohazard.spatial import transforms
from geohazard.spatial.kriging.indicator import IndicatorKriging, one_hot
from geohazard.spatial.surface import Surface
from tests.spatial.fields import SIDE, by_the_equations, scattered, survey

GRID = Grid.from_bounds((0, 0, SIDE, SIDE), 250)


@pytest.mark.parametrize(("transform", "back"), [("log", np.exp), ("logit", special.expit)])
@pytest.mark.parametrize(("mean", "std"), [(0.3, 0.01), (-2, 1), (1, 2.5), (-6, 2)])
def test_the_back_transform_equals_numerical_integration(transform, back, mean, std):
    normal, ends = stats.norm(mean, std), {"lb": mean - 14 * std, "ub": mean + 14 * std}
    first = normal.expect(back, **ends)
    second = normal.expect(lambda z: (back(z) - first) ** 2, **ends)
    moments = transforms.moments(np.array([mean], float), np.array([std], float), transform)
    np.testing.assert_allclose(np.ravel(moments), [first, second**0.5], rtol=1e-4)


def test_exceedance_and_quantiles_are_those_of_the_lognormal():
    surface = Surface(Grid(0, 1, 1, (1, 1)), np.array([[-1.0]]), np.array([[0.8]]), "log")
    lognormal = stats.lognorm(0.8, scale=np.exp(-1))
    assert surface.exceedance(0.5) == pytest.approx(lognormal.sf(0.5))
    assert surface.quantile(0.95) == pytest.approx(lognormal.ppf(0.95))
    assert surface.exceedance(0) == surface.exceedance(-1) == 1


def test_a_borehole_on_the_threshold_does_not_exceed_it():
    kriging = Kriging(transform="log").fit(scattered(4)[0], [0.05, 0.1, 0.3, 2])
    np.testing.assert_array_equal(kriging.exceedance(scattered(4)[0], 0.1), [0, 0, 1, 1])


def test_lognormal_kriging_is_unbiased_where_the_median_is_not():
    totals = np.zeros(3)
    for seed in range(25):
        xy, values, checks, truth = survey("plain", 40, seed, checks=150)
        kriging = Kriging(transform="log").fit(xy, np.exp(values))
        guesses = np.exp(truth), kriging.predict(checks)[0], np.exp(kriging.predict_gaussian(checks)[0])
        totals += np.sum(guesses, axis=1) / np.exp(values.mean())
    assert totals[1] / totals[0] == pytest.approx(1, abs=0.08)
    assert totals[2] / totals[0] < 0.88


def test_probabilities_stay_within_their_bounds_and_the_ends_are_reported():
    xy, values = scattered(30)
    with pytest.warns(DataWarning, match="cannot take 0, 1"):
        estimate = Kriging(transform="logit").fit(xy, values.clip(0, 1)).grid(GRID).estimate
    assert 0 < estimate.min() < 0.2 and 0.8 < estimate.max() < 1


def test_a_class_includes_its_upper_bound():
    np.testing.assert_array_equal(one_hot([4.2 / 70, 0.07, np.nan], [0.06]), [[1, 0], [0, 1], [np.nan] * 2])


def test_indicator_kriging_is_ordinary_kriging_of_the_indicator_pulled_a_little_to_the_shares():
    (xy, values), targets = scattered(150), scattered(50, seed=3)[0]
    variogram = Variogram("exponential", 3000, 0.25, 0.02)
    above = IndicatorKriging(variogram).fit(xy, one_hot(values, [0.2])).predict(targets)[:, 1]
    plain = by_the_equations(variogram, xy, (values > 0.2) * 1.0, targets)[0]
    np.testing.assert_allclose(above, plain.clip(0, 1), atol=0.025)


def test_class_probabilities_add_up_and_rule_nothing_out():
    xy, values = scattered(80)
    kriging = IndicatorKriging().fit(xy, one_hot(values, [-0.5, 0.5, 99]))
    probabilities = kriging.grid(GRID).probabilities
    np.testing.assert_allclose(probabilities.sum(axis=0), 1)
    assert probabilities.min() > 0
    np.testing.assert_allclose(
        kriging.predict(GRID.centres(np.array([7]), np.array([30])))[0], probabilities[:, 7, 30]
    )
    assert kriging.validate().skilful
    shuffled = one_hot(np.random.default_rng(0).permutation(values), [-0.5, 0.5])
    assert not IndicatorKriging().fit(xy, shuffled).validate().skilful


def test_rows_that_are_no_probabilities_are_refused():
    with pytest.raises(InputError, match=r"add up to 1.*: 2"):
        IndicatorKriging().fit(scattered(3)[0], [[1, 0], [0.5, 0.6], [0, 1]])
