import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.datasets import load_iris
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from geohazard.learning.discriminants import LinearDiscriminant, MixtureDiscriminant
from geohazard.learning.kernel_logistic import KernelLogistic
from geohazard.learning.open_set import class_distances, plausible, plausible_limits
from geohazard.learning.pooling import pool, pooling_weights


def drawn(rng, rows, shift=0):
    """Calibrated probabilities, and classes that follow them."""
    probabilities = softmax(2 * rng.normal(size=(rows, 3)) + shift, axis=1)
    return probabilities, (rng.random((rows, 1)) > probabilities.cumsum(axis=1)).sum(axis=1)


def test_linear_discriminant_agrees_with_scikit_learn():
    X, y = load_iris(return_X_y=True)
    ours = LinearDiscriminant.fit(X, y, np.random.default_rng(0)).probabilities(X)
    assert ours == pytest.approx(LinearDiscriminantAnalysis().fit(X, y).predict_proba(X), abs=0.01)


@pytest.mark.parametrize("learner", [MixtureDiscriminant, KernelLogistic])
def test_a_class_of_two_clusters_is_learned(learner):
    rng = np.random.default_rng(0)
    corners = rng.choice([-1, 1], (300, 2))
    X, y = corners + rng.normal(0, 0.25, (300, 2)), (corners.prod(axis=1) > 0).astype(int)
    assert (learner.fit(X[:100], y[:100], rng).probabilities(X[100:]).argmax(axis=1) == y[100:]).mean() > 0.97


@pytest.mark.parametrize("learner", [LinearDiscriminant, MixtureDiscriminant, KernelLogistic])
@given(rows=st.integers(2, 12), width=st.integers(1, 11), seed=st.integers(0, 99))
def test_degenerate_tables_still_give_probabilities(learner, rows, width, seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 2, (rows, width)).astype(float)
    probabilities = learner.fit(X, np.arange(rows) % 2, rng).probabilities(np.vstack([X, X + 1e4]))
    assert probabilities.sum(axis=1) == pytest.approx(1)


def test_pooling_tempers_an_overconfident_member_and_drops_a_random_one():
    rng = np.random.default_rng(0)
    truth, classes = drawn(rng, 20_000)
    members = np.array([softmax(1.25 * np.log(truth), axis=1), drawn(rng, len(truth))[0]])
    weights = pooling_weights(members, classes, np.array([0.7, 0.3]))
    assert weights == pytest.approx([0.8, 0], abs=0.06)
    assert np.abs(pool(members, weights) - truth).mean() < 0.01


def test_plausible_sets_hold_the_truth_even_of_a_rare_class():
    rng = np.random.default_rng(0)
    limits = plausible_limits(*drawn(rng, 2000, shift=[0, 0, -4])[::-1])
    probabilities, classes = drawn(rng, 20_000, shift=[0, 0, -4])
    kept = plausible(probabilities, limits)
    covered = kept[np.arange(len(classes)), classes]
    assert covered.mean() >= 0.95
    assert covered[classes == 2].mean() > 0.8
    assert kept.sum(axis=1).mean() < 2.2


def test_one_mistyped_row_does_not_hide_strangers():
    rng = np.random.default_rng(0)
    training, classes = rng.normal(size=(40, 5)), np.arange(40) % 2
    training[0, 0] = 60
    familiar = rng.normal(size=(200, 5))
    strangers = familiar + np.array([0, 9, 0, 0, 0])
    strangers[:50, 4] = np.nan
    assert (class_distances(training, classes, np.arange(40), familiar).min(axis=1) > 1).mean() < 0.05
    assert (class_distances(training, classes, np.arange(40), strangers).min(axis=1) > 1).mean() > 0.9
