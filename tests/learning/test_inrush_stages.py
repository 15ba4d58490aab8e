import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.spatial.distance import pdist
from scipy.stats import kstest
from sklearn.manifold import Isomap as ReferenceIsomap

from geohazard.learning.augmentation import generate_rows, kl_divergence
from geohazard.learning.isomap import Isomap, best_size, reconstruction_error, reconstruction_table
from geohazard.learning.link import padded_expit, padded_logit
from geohazard.learning.monotone.effects import fit_effects
from geohazard.learning.monotone.process import _Evidence, fit_process
from geohazard.learning.reductions import compare_reductions
from geohazard.learning.screening import (
    grey_grades,
    grubbs_limit,
    grubbs_outliers,
    screening_table,
    variance_inflation,
)
from tests.benchmarks.floors import floor


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


@pytest.mark.parametrize(("count", "limit"), [(10, 2.290), (20, 2.708), (40, 3.036)])
def test_grubbs_limits_match_the_printed_tables(count, limit):
    assert grubbs_limit(count) == pytest.approx(limit, abs=0.002)


def test_grubbs_finds_planted_values_and_spares_a_yes_no_factor():
    matrix = np.column_stack([np.linspace(0, 1, 30), np.arange(30) == 0]).astype(float)
    matrix[[4, 9, 12], 0] = 9, 30, np.nan
    assert np.argwhere(grubbs_outliers(matrix)).tolist() == [[4, 0], [9, 0]]


def test_variance_inflation_is_the_diagonal_of_the_inverse_correlation():
    matrix = normal(50, 4) @ normal(4, 4, seed=1)
    assert variance_inflation(matrix) == pytest.approx(np.diag(np.linalg.inv(np.corrcoef(matrix.T))))


def test_screening_reports_normality_as_scipy_does():
    column = np.exp(2 * normal(80))
    table = screening_table(pd.DataFrame({"skewed": column, "even": normal(80, seed=1)}), column)
    assert table["ks_p_value"][0] == pytest.approx(
        kstest((column - column.mean()) / column.std(ddof=1), "norm").pvalue
    )
    assert table["ks_p_value"][0] < 0.05 < table["ks_p_value"][1]


def test_grey_grades_of_a_worked_example():
    # The reversed series has gaps 1, 0, 1, so its coefficients are 1/3, 1, 1/3.
    assert grey_grades(np.array([[2.0, 9], [4, 6], [6, 3]]), np.array([0, 0.5, 1])) == pytest.approx(
        [1, 5 / 9]
    )


@settings(max_examples=12)
@given(rows=st.integers(15, 60), seed=st.integers(0, 1000), binary=st.booleans())
def test_generated_rows_are_physically_possible(rows, seed, binary):
    factors, target = floor("fault conduit", rows, seed)
    made = generate_rows(
        np.column_stack([factors, target.round() if binary else target]), 100, shares=[5, 6, 7]
    )
    assert made.min() >= 0
    assert made[:, 5:8].sum(axis=1) == pytest.approx(1)
    assert made[:, -1].max() <= 1
    assert not binary or set(made[:, -1]) <= {0, 1}


def test_generated_rows_keep_two_modes_and_their_tie_to_the_target():
    mode = np.arange(60) % 2
    made = generate_rows(
        np.column_stack([10 * mode + 0.5 * normal(60), mode + 0.1 * normal(60, seed=1)]), 400
    )
    assert np.mean(np.abs(made[:, 0] - 5) < 2) < 0.02
    assert np.corrcoef(made.T)[0, 1] > 0.9


def test_kl_divergence_of_a_worked_example():
    real, made = np.arange(1000.0)[:, None], np.repeat([0.0, 999], [900, 100])[:, None]
    assert kl_divergence(real, real) == pytest.approx([0])
    assert kl_divergence(real, made, bins=2) == pytest.approx(
        [0.5 * np.log(0.5 / 0.9) + 0.5 * np.log(5)], abs=0.005
    )


def test_isomap_places_old_and_new_rows_as_scikit_learn_does():
    rows, new = normal(60, 5), normal(10, 5, seed=1)
    both = np.vstack([rows, new])
    expected = ReferenceIsomap(n_neighbors=6, n_components=3).fit(rows).transform(both)
    assert pdist(Isomap.fit(rows, 3, 6)(both)) == pytest.approx(pdist(expected), abs=1e-4)


def test_isomap_joins_a_disconnected_graph_by_its_shortest_link():
    line = np.r_[0:5, 100:105].astype(float)[:, None]
    assert pdist(Isomap.fit(line, 1, 2)(line)) == pytest.approx(pdist(line), abs=1e-4)


def test_reconstruction_error_of_a_worked_example():
    line = np.array([[0.0], [1], [3]])
    assert reconstruction_error(line, line, 1) == pytest.approx(4 / 3)


def test_the_size_is_chosen_from_two_to_ten_and_fits_the_data():
    table = reconstruction_table(normal(80, 5) @ normal(5, 12, seed=1))
    assert list(table.index) == list(table.columns) == list(range(2, 11))
    assert best_size(table)[0] >= 5


def test_on_a_plane_pca_loses_nothing():
    plane = normal(40, 2) @ np.linalg.qr(normal(5, 2, seed=1))[0].T
    errors = compare_reductions(plane, 2, 4)
    assert list(errors.index) == ["ISOMAP", "PCA", "LLE", "MDS", "t-SNE", "autoencoder"]
    assert errors["PCA"] == pytest.approx(reconstruction_error(plane, plane, 4))
    assert errors.max() < 2 * errors["PCA"]


@given(st.floats(0, 1), st.floats(1e-4, 10))
def test_the_padded_logit_can_be_undone(probability, padding):
    assert padded_expit(padded_logit(probability, padding), padding) == pytest.approx(probability, abs=1e-9)


def test_the_gradient_of_the_evidence_matches_finite_differences():
    rising = np.array([True, False, False])
    evidence, point = (
        _Evidence(normal(20, 3), normal(20, seed=1), rising, ~rising, None, 1.5),
        0.3 * normal(7),
    )
    assert evidence(point)[1] == pytest.approx(approx_fprime(point, lambda at: evidence(at)[0]), abs=1e-4)


@settings(max_examples=15)
@given(seed=st.integers(0, 1000))
def test_smooth_learners_never_fall_with_a_rising_feature(seed):
    features, rising = normal(30, 3, seed=seed), np.array([True, True, False])
    response = np.sin(2 * features[:, 0]) * features[:, 2] - features[:, 1] * features[:, 0]
    probes = 2 * normal(200, 3, seed=seed + 1)
    for fitted in (
        fit_effects(features, response, rising, None),
        fit_process(features, response, rising, None, relevance_std=1),
    ):
        for step in np.eye(3)[rising]:
            assert (fitted(probes + 0.3 * step) >= fitted(probes) - 1e-9).all()
