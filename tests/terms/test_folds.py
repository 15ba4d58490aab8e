import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from geohazard.terms.folds import ALWAYS_TRAINING, NestedProgress, deal_folds, group_rows, out_of_fold


def test_rows_that_agree_in_any_key_share_a_group():
    matrix = np.array([[1, np.nan], [2, 2], [1, np.nan], [3, 3], [4, 4]])
    assert group_rows(matrix, None).tolist() == [0, 1, 0, 2, 3]
    assert group_rows(matrix, ["a", "b", "c", "c", "b"]).tolist() == [0, 1, 0, 0, 1]


def test_folds_keep_groups_whole_and_strata_even():
    groups = 7 * (np.arange(60) // 2)
    strata = groups // 70
    folds = deal_folds(groups, strata, 5, 0)
    assert (folds[::2] == folds[1::2]).all()
    assert all(np.bincount(strata[folds == fold]).tolist() == [4, 4, 4] for fold in range(5))


def test_answers_match_those_of_scikit_learn():
    rng = np.random.default_rng(0)
    X, y, folds = rng.normal(size=(30, 2)), rng.normal(size=(30, 3)), rng.integers(4, size=30)
    ours = out_of_fold(lambda train, held: LinearRegression().fit(X[train], y[train]).predict(X[held]), folds)
    np.testing.assert_allclose(ours, cross_val_predict(LinearRegression(), X, y, cv=PredefinedSplit(folds)))


def test_a_row_that_always_trains_gets_no_answer():
    folds = np.array([0, ALWAYS_TRAINING, 1, 1])
    sizes = out_of_fold(lambda train, held: np.full(len(held), len(train)), folds)
    np.testing.assert_array_equal(sizes, [3, np.nan, 2, 2])


def test_progress_within_a_fold_counts_towards_the_whole():
    seen = []
    steps = NestedProgress(lambda stage, done, total: seen.append((stage, done / total)))
    out_of_fold(lambda train, held: steps.inner("fit", 1, 2) or held, np.arange(2), steps, "folds")
    assert seen == [("folds", share) for share in (0, 0.25, 0.5, 0.75, 1)]
