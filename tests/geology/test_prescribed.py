from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr

from geohazard.geology import floor
from geohazard.geology.index import ahp_weights, combined_weights, entropy_weights, natural_breaks
from geohazard.geology.roof import STRENGTHS, lift_nodes, strength_number


def test_floor_formulas():
    assert floor.damage_depth(500, 12, 150) == pytest.approx(18.08, abs=0.005)
    assert floor.pressure_from_level(850, 600, 50) == pytest.approx(2.943)
    assert floor.level_from_pressure(2.943, 600, 50) == pytest.approx(850)
    assert floor.excess_head(4.0, 50, 0.06, 0.01) == pytest.approx(100)


@pytest.mark.parametrize(
    ("rock", "lift", "height"),
    [
        ("hard", 2, 200 / 4.4 + 8.9),
        ("medium", 3, 300 / 8.4 + 5.6),
        ("weak", 1, 100 / 8.1 + 4),
        ("very weak", 2, 200 / 18 + 3),
        ("hard", 6, 190),
        ("medium", 6, 130),
        ("very weak", 6, 70),
        ("medium", 0.5, 20),
    ],
)
def test_fracture_heights(rock, lift, height):
    assert STRENGTHS[rock].height(lift) == pytest.approx(height)


def test_strength_names():
    names = ["Hard rock", "中硬岩", "软弱", "very-weak", "granite"]
    assert [strength_number(name) for name in names] == [0, 1, 2, 3, None]


@given(st.floats(0.2, 8), st.floats(0.01, 1))
def test_nodes_give_the_jump_its_exact_weight(mean, std):
    nodes = list(lift_nodes(np.array([mean]), np.array([std])))
    assert sum(weight for _score, weight in nodes) == pytest.approx(1)
    above = sum(weight * (mean + score * std > 3) for score, weight in nodes)
    assert above == pytest.approx(ndtr((mean - 3) / std), abs=1e-5)


def test_ahp_worked_example():
    found = ahp_weights(np.array([[1, 3, 5], [1 / 3, 1, 3], [1 / 5, 1 / 3, 1]]))
    assert found.weights == pytest.approx([0.637, 0.258, 0.105], abs=5e-4)
    assert found.consistency_ratio == pytest.approx(0.033, abs=5e-4)


@given(st.lists(st.floats(1, 9), min_size=2, max_size=12))
def test_ahp_recovers_consistent_weights(weights):
    found = ahp_weights(np.divide.outer(weights, weights))
    assert found.weights == pytest.approx(np.divide(weights, sum(weights)))
    assert found.consistency_ratio < 1e-9


def test_entropy_and_combined_weights():
    # Entropies of 0, 1/2, 1 and 1.
    scaled = np.array([[1, 1, 1, 0], [0, 1, 1, 0], [0, 0, 1, 0], [0, 0, 1, 0]], float)
    assert entropy_weights(scaled) == pytest.approx([2 / 3, 1 / 3, 0, 0], abs=1e-9)
    assert combined_weights(np.array([0.5, 0.5]), np.array([0.9, 0.1])) == pytest.approx([0.75, 0.25])


@given(st.lists(st.integers(0, 100), min_size=4, max_size=10, unique=True))
def test_natural_breaks_are_optimal(whole):
    values = np.sort(whole) / 100

    def scatter(cuts):
        return sum(len(part) * part.var() for part in np.split(values, cuts))

    best = min(scatter(cuts) for cuts in combinations(range(1, len(values)), 2))
    assert scatter(np.searchsorted(values, natural_breaks(values, 3))) == pytest.approx(best, abs=1e-9)


@pytest.mark.parametrize("classes", [2, 5, 9])
def test_natural_breaks_find_separate_clusters(classes):
    random = np.random.default_rng(classes)
    clusters = [random.uniform(10 * at, 10 * at + 1, random.integers(50, 200)) for at in range(classes)]
    gaps = [(low.max() + high.min()) / 2 for low, high in pairwise(clusters)]
    assert natural_breaks(np.concatenate(clusters), classes) == pytest.approx(gaps, abs=1e-4)


def test_natural_breaks_ignore_order_and_cope_with_ties():
    values = np.random.default_rng(0).beta(2, 5, 50_000)
    assert natural_breaks(values, 5) == natural_breaks(values[::-1], 5)
    assert natural_breaks(np.array([0.0, 0, 1, 1]), 5) == (0.5,)
    assert natural_breaks(np.ones(9), 5) == ()
