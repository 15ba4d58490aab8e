import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

from geohazard.spatial.normal import Errors, Normal, both_below, class_chances, error_correlations

scores = st.one_of(st.floats(-9, 9), st.just(0.0))


@given(scores, scores, st.floats(-0.999, 0.999))
@example(1e-200, -1e-200, 0)
def test_both_below_agrees_with_scipy(one, other, correlation):
    expected = multivariate_normal(cov=[[1, correlation], [correlation, 1]]).cdf([one, other])
    assert both_below([one], [other], correlation)[0] == pytest.approx(expected, abs=2e-5)


def test_both_below_at_perfect_correlation_and_infinity():
    found = both_below([0, 0, np.inf, -np.inf], [1, 0, 0, 0], [1, -1, 0.3, 0.3])
    assert found == pytest.approx([0.5, 0, 0.5, 0], abs=1e-5)


def test_a_shared_error_cancels_and_a_correlated_one_counts():
    errors = Errors({"a": np.array([3.0]), "b": np.array([4.0])}, {("a", "b"): 0.5, ("b", "a"): 0.5})
    a, b = (Normal(np.array([1.0]), {name: 1.0}, errors) for name in "ab")
    assert (a + b - a).std == pytest.approx(4)
    assert (np.array([2.0]) * a - b).std == pytest.approx(np.sqrt(36 + 16 - 2 * 0.5 * 6 * 4))
    assert a.replaced(np.array([7.0])).std == 0


def test_contradictory_pairs_still_give_a_variance():
    one, two, three = np.random.default_rng(0).normal(size=(3, 30))
    gap = np.full(30, np.nan)
    residuals = {"a": np.r_[one, two, gap], "b": np.r_[one, gap, three], "c": np.r_[gap, two, -three]}
    matrix = np.reshape(list(error_correlations(residuals).values()), (3, 3))
    assert np.linalg.eigvalsh(matrix).min() > 0
    assert matrix[0, 1] > 0 > matrix[1, 2]


@given(st.lists(st.floats(0, 1), min_size=1, max_size=6))
def test_class_chances_are_a_distribution(exceeded):
    chances = class_chances(exceeded)
    assert (chances >= 0).all()
    assert chances.sum() == pytest.approx(1, abs=1e-6)
