"""Chances far from the estimate, and estimates near a quantity's limits."""

import numpy as np
import pytest
from scipy import stats

from geohazard import Grid, Kriging, Variogram
from geohazard.spatial.normal import Errors, Normal
from geohazard.spatial.tails import NORMAL, Tails
from tests.spatial.fields import SIDE, scattered, survey

GRID = Grid.from_bounds((0, 0, SIDE, SIDE), SIDE / 30)


@pytest.mark.parametrize("freedom", [2.5, 4, 20])
def test_tails_are_students_with_the_normal_ninety_percent(freedom):
    student = stats.t(freedom, scale=stats.norm.ppf(0.95) / stats.t.ppf(0.95, freedom))
    scores, chances = np.array([-40, -6, -1, 0, 0.3, 3]), np.array([1e-5, 0.05, 0.2, 0.999])
    np.testing.assert_allclose(Tails(freedom).cdf(scores), student.cdf(scores), rtol=1e-3, atol=1e-15)
    np.testing.assert_allclose(Tails(freedom).quantile(chances), student.ppf(chances), rtol=1e-3)


def test_the_weight_of_the_tails_is_recovered():
    rng = np.random.default_rng(0)
    assert Tails.of_scores(0.6 * rng.standard_t(3, 500)).freedom == pytest.approx(3, abs=0.6)
    assert Tails.of_scores(rng.normal(size=500)).freedom > 12


def test_far_intervals_hold_on_a_skewed_field():
    outside = []
    for seed in range(12):
        xy, values, checks, truth = survey("skewed", 40, seed)
        kriging = Kriging().fit(xy, values)
        outside.append(
            (truth < kriging.quantile(checks, 0.0005)) | (truth > kriging.quantile(checks, 0.9995))
        )
    assert np.mean(outside) < 0.006


def test_a_surface_and_its_parts_agree_with_their_quantiles():
    surface = Kriging().fit(*scattered(30)).grid(GRID).part((slice(3, 4), slice(5, 6)))
    far = surface.quantile(0.999).item()
    assert far > (surface.estimate + 3.3 * surface.std).item()
    assert surface.exceedance(far).item() == pytest.approx(0.001)


def test_a_given_variogram_has_normal_errors():
    assert Kriging(Variogram("spherical", 4000, 1, 0.1)).fit(*scattered(30)).tails_ == NORMAL


def test_a_share_stays_within_its_limits():
    xy, values = scattered(40)
    shares = values.clip(0, 1)
    assert Kriging().fit(xy, shares).grid(GRID).estimate.min() < 0
    surface = Kriging(limits=(0, 1)).fit(xy, shares).grid(GRID)
    for band in (surface.estimate, surface.quantile(0.01), surface.quantile(0.99)):
        assert band.min() >= 0 and band.max() <= 1
    assert (surface.exceedance(-0.01) == 1).all() and (surface.exceedance(1) == 0).all()


def test_a_limit_that_the_points_break_is_dropped():
    xy, values = scattered(20)
    np.testing.assert_allclose(Kriging(limits=(0, None)).fit(xy, values).predict(xy)[0], values)


def test_a_sum_has_the_heaviest_tails_of_its_fields():
    errors = Errors({"level": 3.0, "seam": 4.0}, tails={"level": Tails(3), "seam": Tails(8)})
    head = Normal(np.array([-25.0]), {"level": 1, "seam": -1}, errors)
    expected = stats.t.sf(5 * stats.t.ppf(0.95, 3) / stats.norm.ppf(0.95), 3)
    assert head.chance_positive() == pytest.approx(expected, rel=1e-3)
    assert head.quantile(1 - expected) == pytest.approx(0, abs=0.01)
    assert head.chance_either_positive(head) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(("count", "wild"), [(30, 1), (60, 2), (400, 1)])
def test_wild_holes_leave_the_variogram_and_stay_on_the_map(count, wild):
    xy, values, checks, truth = survey("smooth", count, 1)
    clean = Kriging().fit(xy[wild:], values[wild:])
    values[:wild] += 30
    kriging = Kriging().fit(xy, values, names=[f"H{row}" for row in range(count)])
    assert kriging.variogram_ == clean.variogram_
    assert kriging.wild_ == pytest.approx({f"H{row}": 30 for row in range(wild)}, abs=2)
    assert kriging.predict(xy[0] + 5)[0] == pytest.approx(values[0], abs=2)
    (estimate, std), (clean_estimate, _std) = kriging.predict(checks), clean.predict(checks)
    assert np.median(np.abs(estimate - clean_estimate)) < 0.02
    assert np.mean(np.abs(estimate - truth) < 1.645 * std) > 0.8


def test_heavy_tails_do_not_narrow_a_formulas_normal_error():
    errors = Errors({"seam": 0.1, "formula": 10.0}, tails={"seam": Tails(3)})
    height = Normal(np.array([40.0]), {"seam": 1, "formula": 1}, errors)
    assert height.quantile(0.8) == pytest.approx(stats.norm.ppf(0.8, 40, 10), abs=0.01)
    assert height.quantile(0.999) > stats.norm.ppf(0.999, 40, 10)
