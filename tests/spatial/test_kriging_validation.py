"""Held-out scores are really held out, and say so when there is nothing to map."""

import numpy as np
import pytest

from geohazard import Kriging, Variogram
from geohazard.spatial.idw import idw
from geohazard.terms.skill import beats_baseline
from tests.spatial.fields import scattered, survey

FIXED = Variogram("spherical", 4000, 1, 0.1)


@pytest.mark.parametrize("settings", [{}, {"trend": "linear"}, {"neighbors": 8}], ids=str)
def test_the_closed_form_equals_kriging_without_each_group(settings):
    xy, values = scattered(30)
    groups, error = np.minimum(np.arange(30), 27), np.linspace(0, 0.3, 30)
    validation = Kriging(FIXED, **settings).fit(xy, values, error).validate(groups=groups)
    guesses = []
    for row in range(30):
        rest = groups != groups[row]
        estimate, std = Kriging(FIXED, **settings).fit(xy[rest], values[rest], error[rest]).predict(xy[row])
        assert validation.predicted[row] == pytest.approx(estimate[0])
        assert validation.std[row] == pytest.approx(np.hypot(std[0], error[row]))
        guesses.append([values[rest].mean(), idw(xy[rest], values[rest], xy[row : row + 1])[0]])
    expected = np.sqrt(((np.array(guesses) - values[:, None]) ** 2).mean(axis=0))
    np.testing.assert_allclose([validation.mean_rmse, validation.idw_rmse], expected)


@pytest.mark.parametrize("count", [14, 40])
def test_a_value_has_no_say_in_its_own_prediction(count):
    xy, values = scattered(count)
    before = Kriging().fit(xy, values).validate()
    values[5] += 3
    after = Kriging().fit(xy, values).validate()
    assert before.refitted
    assert (after.predicted[5], after.std[5]) == pytest.approx((before.predicted[5], before.std[5]))
    assert after.predicted[6] != before.predicted[6]


def test_a_large_set_uses_the_closed_form():
    validation = Kriging().fit(*scattered(320)).validate()
    assert validation.skilful and not validation.refitted
    assert validation.rmse < validation.idw_rmse < validation.mean_rmse
    assert validation.coverage == pytest.approx(0.9, abs=0.04)


def test_noise_is_not_called_structure_even_with_twins():
    verdicts = []
    for seed in range(8):
        xy, values = scattered(24, seed)[0], np.random.default_rng(seed + 50).normal(size=24)
        verdicts.append(Kriging().fit(np.vstack([xy, xy + 2]), np.tile(values, 2)).validate())
    assert sum(verdict.skilful for verdict in verdicts) <= 1
    assert "No spatial structure" in str(min(verdicts, key=lambda verdict: verdict.skilful))


def test_a_real_pattern_is_found_in_thirty_holes():
    assert Kriging().fit(*survey("smooth", 30, 0)[:2]).validate().skilful


def test_only_the_marked_rows_are_scored():
    xy, values = scattered(30)
    validation = Kriging(FIXED).fit(xy, values).validate(score=np.arange(30) % 3 == 0)
    np.testing.assert_array_equal(validation.observed, values[::3])


def test_too_few_points_show_no_skill():
    validation = Kriging(FIXED).fit(*scattered(2)).validate()
    assert validation.to_dict()["rmse"] is None
    assert not validation.skilful and "Too few" in str(validation)


def test_skill_is_a_paired_t_test_with_a_least_gain():
    from scipy.stats import ttest_rel

    rng, rows = np.random.default_rng(0), np.arange(12)
    for _trial in range(50):
        loss, baseline = rng.gamma(2, size=12), 1.5 * rng.gamma(2, size=12)
        assert beats_baseline(loss, baseline, rows) == (
            ttest_rel(loss, baseline, alternative="less").pvalue < 0.05
        )
    assert not beats_baseline(0.999 * np.ones(12), np.ones(12), rows)
    assert not beats_baseline(np.zeros(12), np.ones(12), rows % 2)


def test_idw_worked_example():
    xy, values = [[0, 0], [3, 0]], [10, 20]
    np.testing.assert_allclose(idw(xy, values, [[1, 0], [3, 0], [np.nan, 0]]), [12, 20, np.nan])
    np.testing.assert_allclose(idw(xy, values, [[1, 0]], power=1), 40 / 3)


def test_idw_of_many_points_takes_the_nearest():
    xy, values = scattered(2100)
    target = np.array([[5000.0, 5000.0]])
    near = np.argsort(np.hypot(*(xy - target).T))[:32]
    np.testing.assert_allclose(idw(xy, values, target), idw(xy[near], values[near], target))
