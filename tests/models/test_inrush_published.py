from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import root_mean_squared_error
from xgboost import XGBRegressor

from geohazard import InrushModel, load_model
from geohazard.errors import InputError, LimitError
from geohazard.models.inrush.comparison import compare_methods
from geohazard.models.inrush.published import PAPER_PARAMS, Recipe, prepare, search_folds
from tests.benchmarks.floors import floor

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.errors.GeohazardWarning")
FACTORS, TARGET = floor("inrush coefficient", rows=200)
CASES, CHANCES, HOLES = FACTORS[:40], TARGET[:40], FACTORS[40:]
KEYS = [None] * 15
QUICK = {"population": 3, "iterations": 2}


def test_the_whole_pipeline_learns_and_survives_saving(tmp_path):
    model = InrushModel("published", cv=0, **QUICK).fit(CASES, CHANCES)
    pipeline = model.predictor_.learner
    assert 2 <= pipeline.reducer.isomap.neighbors <= 10
    assert pipeline.convergence == sorted(pipeline.convergence, reverse=True)
    assert model.score(HOLES, TARGET[40:]) > 0.1
    model.save(tmp_path / "model.json")
    holes = HOLES.drop(columns=["seam_dip_deg"])[:20]
    pd.testing.assert_frame_equal(
        load_model(tmp_path / "model.json").prediction_table(holes), model.prediction_table(holes)
    )


def test_with_every_stage_off_it_is_xgboost_with_the_papers_settings():
    model = InrushModel("published", cv=0, scale=False, augment=1, reduction="none", search="none")
    expected = XGBRegressor(tree_method="exact", n_jobs=1, **PAPER_PARAMS).fit(CASES, CHANCES).predict(HOLES)
    assert model.fit(CASES, CHANCES).predict(HOLES) == pytest.approx(expected, abs=1e-5)


def test_forty_rows_become_two_hundred():
    rows = prepare(CASES.to_numpy(), CHANCES, KEYS, Recipe(dimensions=9, neighbors=3))
    assert rows.reducer(rows.matrix).shape == (200, 9)
    assert np.array_equal(rows.matrix[:40], CASES)


def test_an_extreme_row_is_flagged_and_removed_only_on_request():
    cases = CASES[["water_pressure_mpa", "aquiclude_thickness_m"]].copy()
    cases.iloc[7, 0] = 25
    assert np.argwhere(InrushModel(cv=0).fit(cases, CHANCES).outliers_).tolist() == [[7, 0]]
    recipe = Recipe(augment=1, reduction="none")
    assert prepare(cases.to_numpy(), CHANCES, KEYS[:2], recipe).real == 40
    assert prepare(cases.to_numpy(), CHANCES, KEYS[:2], replace(recipe, remove_outliers=True)).real == 39


def test_one_of_three_shares_that_sum_to_one_is_dropped_as_collinear():
    shares = CASES.filter(like="share").to_numpy()
    recipe = Recipe(augment=1, reduction="none", max_vif=5)
    assert len(prepare(shares, CHANCES, KEYS[:3], recipe).reducer.columns) == 2


def test_the_grey_reading_keeps_the_factor_that_follows_the_target():
    recipe = Recipe(augment=1, reduction="grey", dimensions=1)
    assert prepare(
        CASES.to_numpy(), CASES.iloc[:, 4].to_numpy() / 50, KEYS, recipe
    ).reducer.columns.tolist() == [4]


def test_generated_rows_know_nothing_of_the_rows_that_score_them():
    folds, recipe = np.arange(40) % 2, Recipe(dimensions=3, neighbors=5)
    altered = np.where(folds == 0, 1 - CHANCES, CHANCES)
    first, second = (search_folds(CASES.to_numpy(), y, KEYS, recipe, folds)[0] for y in (CHANCES, altered))
    assert np.array_equal(first.train_factors, second.train_factors)
    assert np.array_equal(first.train_target, second.train_target)
    assert len(first.test_target) == 20


def test_noise_shows_no_skill_although_augmentation_copies_it():
    noise = np.random.default_rng(7).random(40)
    model = InrushModel("published", cv=3, reduction="none", search="none").fit(CASES, noise)
    assert model.validation_.rows == 40
    assert not model.skilful_


def test_too_many_rows_are_refused_at_once():
    with pytest.raises(LimitError, match="after augmentation"):
        InrushModel("published", augment=20, cv=0).fit(*floor("leakage", rows=2000))


def test_the_comparison_scores_every_method_on_the_same_rows():
    few = CASES.iloc[:, [1, 3, 4, 9]]
    comparison = compare_methods(
        few, CHANCES, cv="holdout", dimensions=3, neighbors=6, population=2, iterations=1
    )
    table, held = comparison.table, comparison.predictions
    assert held.shape == (8, 14)
    for name in table.index:
        assert table["rmse"][name] == pytest.approx(root_mean_squared_error(held["observed"], held[name]))
    assert (table["rmse_std"] > 0).all()
    assert table["rmse"]["default"] == pytest.approx(
        InrushModel(cv="holdout").fit(few, CHANCES).validation_["rmse"]
    )
    assert table["rmse"][["BPNN", "SVR", "XGBoost", "default"]].max() < table["rmse"]["mean"]


def test_the_comparison_ranks_outcomes_by_log_loss():
    comparison = compare_methods(CASES, CHANCES > 0.5, methods=["svr"])
    assert comparison.main == "log_loss"
    assert "mape" not in comparison.table
    with pytest.raises(InputError, match="Did you mean 'WOA-XGBoost'"):
        compare_methods(CASES, CHANCES, methods=["WOA-XGB"])
