from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from geohazard.learning.shapley import Additive, pair_interactions, shapley_values


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def curved(rows):
    return np.column_stack([np.tanh(rows.sum(axis=1)), rows[:, 0] * rows[:, -1] ** 2])


def test_a_few_factors_get_the_mean_over_all_their_orders():
    row, background = normal(1, 4), normal(9, 4, seed=1)
    expected = np.zeros((4, 2))
    for order in permutations(range(4)):
        hybrids = background.copy()
        for factor in order:
            before = curved(hybrids).mean(axis=0)
            hybrids[:, factor] = row[0, factor]
            expected[factor] += (curved(hybrids).mean(axis=0) - before) / 24
    assert shapley_values(curved, row, background)[0] == pytest.approx(expected)


@pytest.mark.parametrize("count", [1, 8, 15, 40])
def test_a_linear_function_gets_slope_times_departure(count):
    rows, background, slopes = normal(3, count), normal(21, count, seed=1), normal(count, 1, seed=2)
    values = shapley_values(lambda matrix: matrix @ slopes, rows, background)
    assert values[:, :, 0] == pytest.approx((rows - background.mean(axis=0)) * slopes.T, abs=1e-8)


@settings(max_examples=15)
@given(count=st.integers(1, 12), cases=st.integers(1, 20), seed=st.integers(0, 100))
def test_values_add_up_to_the_prediction_even_with_gaps(count, cases, seed):
    rows, background = normal(4, count, seed=seed), normal(cases, count, seed=seed + 1)
    rows[0, 1::2] = np.nan

    def function(matrix):
        return curved(np.nan_to_num(matrix))

    total = shapley_values(function, rows, background).sum(axis=1) + function(background).mean(axis=0)
    assert total == pytest.approx(function(rows), abs=1e-9)


def test_a_rows_values_depend_on_neither_its_company_nor_the_global_generator():
    rows, background = normal(140, 9), normal(8, 9, seed=1)
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    together = shapley_values(curved, rows, background)
    assert np.array_equal(np.random.get_state()[1], before)  # noqa: NPY002
    assert shapley_values(curved, rows[-1:], background)[0] == pytest.approx(together[-1])


def test_a_function_split_into_terms_gets_the_same_values():
    rows, background = normal(5, 4), normal(9, 4, seed=1)
    rows[0, 2] = np.nan

    def function(matrix):
        cubes = np.nan_to_num(matrix) ** 3
        return 1 + curved(cubes[:, [0, 2]]) + curved(cubes[:, 1:])

    split = Additive([([0, 2], curved), ([1, 2, 3], curved)], lambda matrix: matrix**3)
    expected = shapley_values(function, rows, background)
    assert shapley_values(function, rows, background, additive=split) == pytest.approx(expected)


def test_the_interaction_of_a_product_is_the_product_of_the_departures():
    rows, background = normal(5, 4), normal(12, 4, seed=1)
    found = pair_interactions(
        lambda x: x[:, :1] * x[:, 1:2] + x[:, 2:3] ** 2, rows, background, [(0, 1), (0, 2)]
    )
    departures = rows[:, None] - background
    assert found[:, 0, 0] == pytest.approx((departures[..., 0] * departures[..., 1]).mean(axis=1))
    assert found[:, 1] == pytest.approx(0, abs=1e-12)
