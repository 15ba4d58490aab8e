import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from geohazard.errors import Cancelled, InputError
from geohazard.learning.search import METHODS, each, minimise
from geohazard.learning.search.sparrow import levy_steps, tent_sequence
from geohazard.learning.search.trials import ackley, run_trial, step

SWARMS = [name for name in METHODS if name != "random"]
BOX = [(-5, 10), (2, 3), (-100, -20)]
CENTRE = np.array([7.0, 2.2, -61.0])


def bowl(positions):
    return (((positions - CENTRE) / [15, 1, 80]) ** 2).sum(axis=-1)


def test_trial_functions_match_worked_values():
    assert step(np.array([0.49, -0.5, 1.5, -2.6])) == 4 + 9
    assert ackley(np.zeros(30)) == pytest.approx(0, abs=1e-12)
    assert ackley(np.ones(2)) == pytest.approx(20 * (1 - np.exp(-0.2)))


@pytest.mark.parametrize("method", METHODS)
def test_finds_a_minimum_away_from_the_origin(method):
    found = minimise(bowl, BOX, method)
    assert found.loss < 0.01
    assert found.loss == bowl(found.position) == found.curve[-1]
    assert len(found.curve) == 101
    assert (np.diff(found.curve) <= 0).all()


@pytest.mark.parametrize("method", SWARMS)
@pytest.mark.parametrize("name", ["step", "ackley"])
def test_beats_random_search_on_shifted_functions(method, name):
    def median_loss(method):
        options = {"shifted": True, "dimensions": 4, "population": 30, "iterations": 60}
        return np.median([run_trial(name, method, random_state=s, **options).loss for s in range(7)])

    assert median_loss(method) < median_loss("random")


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.sampled_from(list(METHODS)),
    st.integers(2, 9),
    st.floats(-1e6, 1e6),
    st.floats(0, 1e6),
    st.integers(0, 99),
)
def test_never_leaves_its_bounds_and_repeats_with_its_seed(method, population, low, width, seed):
    seen = []

    def objective(positions):
        seen.append(positions.copy())
        return np.where(positions[:, 1] > 0.8, np.nan, np.sin(positions).sum(axis=1))

    options = {"population": population, "iterations": 5, "random_state": seed}
    found = minimise(objective, [(low, low + width), (0, 1)], method, **options)
    visited = np.vstack(seen)
    assert ((visited >= [low, 0]) & (visited <= [low + width, 1])).all()
    assert found.evaluations == len(visited)
    again = minimise(objective, [(low, low + width), (0, 1)], method, **options)
    np.testing.assert_array_equal(found.position, again.position)


def test_a_function_of_one_position_gives_the_same_search():
    singly = minimise(each(bowl), BOX, "clssa", iterations=5)
    np.testing.assert_array_equal(singly.curve, minimise(bowl, BOX, "clssa", iterations=5).curve)


def test_progress_can_cancel():
    steps = []

    def cancel_at_three(stage, done, total):
        steps.append((done, total))
        if done == 3:
            raise Cancelled

    with pytest.raises(Cancelled):
        minimise(bowl, BOX, progress=cancel_at_three)
    assert steps == [(0, 100), (1, 100), (2, 100), (3, 100)]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"method": "wolf"}, "woa"),
        ({"population": 1}, "population"),
        ({"bounds": [(1, 0)]}, "bounds"),
        ({"bounds": [(0, np.inf)]}, "bounds"),
    ],
)
def test_refuses_impossible_settings(options, words):
    with pytest.raises(InputError, match=words):
        minimise(bowl, **{"bounds": BOX, **options})


def test_tent_orbit_is_uniform():
    orbit = tent_sequence(np.random.default_rng(0), (5000, 1))[:, 0]
    assert stats.kstest(orbit, "uniform").statistic < 0.04


def test_levy_steps_have_a_power_law_tail():
    sizes = np.abs(levy_steps(np.random.default_rng(0), (400_000,)))
    assert np.log10((sizes > 5).mean() / (sizes > 50).mean()) == pytest.approx(1.5, abs=0.1)
