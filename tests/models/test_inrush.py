import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logit
from sklearn.base import clone
from sklearn.datasets import load_diabetes
from sklearn.linear_model import RidgeCV
from sklearn.metrics import mean_absolute_percentage_error, r2_score, root_mean_squared_error
from sklearn.model_selection import cross_val_score

from geohazard import InrushModel, load_model
from geohazard.errors import Cancelled, DataWarning, InputError, ModelFileError, NoSkillWarning
from geohazard.models.inrush.validation import score_held_out, validation_folds
from geohazard.terms.folds import splits
from tests.benchmarks.floors import floor, true_probability

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.errors.GeohazardWarning")
FACTORS, TARGET = floor("inrush coefficient", rows=400)
CASES, HOLES = FACTORS[:40], FACTORS[40:]
OUTCOMES = (np.random.default_rng(7).random(400) < true_probability(FACTORS, "inrush coefficient")) * 1


@pytest.fixture(scope="module")
def model():
    return InrushModel().fit(CASES, TARGET[:40])


@pytest.fixture(scope="module")
def from_outcomes():
    return InrushModel(cv=0).fit(CASES, OUTCOMES[:40])


def test_learns_a_floor_from_forty_cases(model):
    assert r2_score(TARGET[40:], model.predict(HOLES)) > 0.88
    assert model.skilful_


def test_scores_agree_with_scikit_learn(model):
    observed, predicted = model.validation_.observed, model.validation_.predicted
    assert model.validation_["rmse"] == pytest.approx(root_mean_squared_error(observed, predicted))
    assert model.validation_["r2"] == pytest.approx(r2_score(observed, predicted))
    assert model.validation_["mape"] == pytest.approx(
        100 * mean_absolute_percentage_error(observed, predicted)
    )


def test_keeps_up_with_ridge_and_its_intervals_hold_on_real_data():
    factors, target = load_diabetes(return_X_y=True, scaled=False)
    factors, target = (factors - factors.mean(axis=0)) / factors.std(axis=0), target / 350
    gaps, coverage = [], []
    for seed in range(8):
        train, held = np.split(np.random.default_rng(seed).permutation(len(target)), [40])
        ours = InrushModel(cv=0).fit(factors[train], target[train])
        ridge = RidgeCV(np.logspace(-3, 3, 25)).fit(factors[train], target[train])
        gaps.append(ours.score(factors[held], target[held]) - ridge.score(factors[held], target[held]))
        lower, upper = ours.predict_interval(factors[held])
        coverage.append(np.mean((lower <= target[held]) & (target[held] <= upper)))
    assert np.median(gaps) > -0.02
    assert 0.85 <= np.mean(coverage) <= 0.95


@settings(max_examples=25)
@given(
    worse=st.sampled_from(
        [("water_pressure_mpa", 9), ("floor_damage_depth_m", 90), ("aquiclude_thickness_m", -35)]
    ),
    absent=st.sets(st.sampled_from(list(FACTORS)), max_size=3),
    start=st.integers(0, 350),
)
def test_risk_never_falls_as_the_floor_gets_worse(model, from_outcomes, worse, absent, start):
    factor, change = worse
    holes = HOLES[start : start + 4].drop(columns=list(absent - {factor}))
    steps = pd.concat(holes.assign(**{factor: holes[factor] + part}) for part in np.linspace(0, change, 12))
    for fitted in (model, from_outcomes):
        assert (np.diff(fitted.predict(steps).reshape(12, -1), axis=0) >= -1e-12).all()


def test_a_table_against_the_physics_is_reported_and_not_followed():
    with pytest.warns(DataWarning, match="against the physics"):
        reversed_model = InrushModel(cv=0).fit(CASES, 1 - TARGET[:40])
    higher = HOLES.assign(water_pressure_mpa=HOLES["water_pressure_mpa"] + 1)
    assert (reversed_model.predict(higher) >= reversed_model.predict(HOLES) - 1e-12).all()


@pytest.mark.parametrize("excess", [0, 0.1, 50])
def test_damage_through_the_aquiclude_gives_the_highest_risk(model, excess):
    through = HOLES[:20].assign(floor_damage_depth_m=HOLES["aquiclude_thickness_m"][:20] + excess)
    table = model.prediction_table(through)
    assert table["damage_through_aquiclude"].all()
    assert table["predicted_inrush_probability"].min() >= max(model.predict(FACTORS).max(), 0.99)


def test_breached_cases_can_be_trained_on():
    cases, target = CASES.copy(), TARGET[:40].copy()
    cases.loc[:3, "aquiclude_thickness_m"], target[:4] = [0, 1, 2, 3], 1
    assert InrushModel(cv=0).fit(cases, target).score(HOLES, TARGET[40:]) > 0.8


def test_absent_factors_are_named_and_widen_the_intervals(model):
    absent = ["water_pressure_mpa", "fault_throw_m", "seam_dip_deg"]
    holes = HOLES.drop(columns=absent)
    with pytest.warns(DataWarning, match="water_pressure_mpa, fault_throw_m, seam_dip_deg"):
        lower, upper = model.predict_interval(holes)
    assert np.mean(upper - lower) > 1.3 * np.mean(np.diff(model.predict_interval(HOLES), axis=0))
    assert np.mean((lower <= TARGET[40:]) & (upper >= TARGET[40:])) > 0.8
    assert np.median(model.predict_logit(holes)[1]) > np.median(model.predict_logit(HOLES)[1])


def test_a_row_without_any_factor_gets_no_prediction(model):
    holes = HOLES[:2].copy()
    holes.iloc[0] = np.nan
    table = model.prediction_table(holes)
    assert table.iloc[0, :3].isna().all()
    assert table.iloc[1, 0] == pytest.approx(model.predict(HOLES)[1])


def test_a_hole_outside_the_training_range_is_flagged(model):
    table = model.prediction_table(CASES[:2].assign(water_pressure_mpa=[CASES["water_pressure_mpa"][0], 20]))
    assert table["factors_outside_range"].tolist() == ["", "water_pressure_mpa"]


def test_headers_in_other_units_and_languages_give_the_same_answer(model):
    other = HOLES.rename(columns={"aquiclude_thickness_m": "隔水层厚度/m", "water_pressure_mpa": "水压(kPa)"})
    other["水压(kPa)"] *= 1000
    assert model.predict(other.iloc[:, ::-1]) == pytest.approx(model.predict(HOLES))


def test_outcomes_without_a_base_rate_are_labelled_relative(from_outcomes):
    assert from_outcomes.prediction_table(HOLES)["probability_is_relative"].all()
    truth = true_probability(FACTORS, "inrush coefficient")[40:]
    assert np.corrcoef(from_outcomes.predict(HOLES), truth)[0, 1] > 0.6


def test_a_base_rate_shifts_the_log_odds_as_king_and_zeng_give(from_outcomes):
    corrected = InrushModel(cv=0, base_rate=0.02).fit(CASES, OUTCOMES[:40])
    shift = logit(corrected.predict(HOLES)) - logit(from_outcomes.predict(HOLES))
    assert shift == pytest.approx(logit(0.02) - logit(OUTCOMES[:40].mean()))
    assert "probability_is_relative" not in corrected.prediction_table(HOLES)


def test_yes_and_no_in_words_are_outcomes(from_outcomes):
    words = np.where(OUTCOMES[:40], " Yes", "否")
    assert InrushModel(cv=0).fit(CASES, words).predict(HOLES) == pytest.approx(from_outcomes.predict(HOLES))


def test_one_inrush_in_fifteen_rows_gives_modest_probabilities_and_no_claim_of_skill():
    with pytest.warns(NoSkillWarning):
        rare = InrushModel().fit(CASES[:15], np.arange(15) == 3)
    assert rare.predict(HOLES).min() > 0
    assert 0.03 < rare.predict(HOLES).mean() < 0.2


@pytest.mark.parametrize(("inrushes", "skilful"), [(2, False), (6, True)])
def test_even_perfect_answers_show_no_skill_on_two_inrushes(inrushes, skilful):
    outcomes, rows = (np.arange(40) < inrushes) * 1.0, np.arange(40)
    folds = validation_folds(5, outcomes, rows, 0)
    assert score_held_out(outcomes.clip(0.01, 0.99), outcomes, rows, folds).skilful == skilful


def test_noise_shows_no_skill_even_where_every_row_is_repeated():
    noise = np.random.default_rng(1).random(20)
    assert not InrushModel().fit(pd.concat([CASES[:20]] * 3), np.tile(noise, 3)).skilful_


def test_gaps_and_a_constant_factor_in_training():
    cases = CASES.mask(np.random.default_rng(7).random(CASES.shape) < 0.05).assign(face_width_m=150.0)
    assert InrushModel(cv=0).fit(cases, TARGET[:40]).score(HOLES, TARGET[40:]) > 0.7


@pytest.mark.parametrize(("cv", "folds", "scored"), [(4, 4, 40), ("loo", 10, 40), ("holdout", 1, 8)])
def test_validation_schemes_keep_groups_whole(cv, folds, scored):
    groups = np.arange(40) // 4
    pairs = splits(validation_folds(cv, TARGET[:40], groups, 0))
    assert len(pairs) == folds
    assert len({row for _train, held in pairs for row in held}) == scored
    assert all(not set(groups[train]) & set(groups[held]) for train, held in pairs)


@pytest.mark.parametrize(
    ("options", "target", "message"),
    [
        ({}, 100 * TARGET[:40], "Divide percentages by 100"),
        ({}, TARGET[:40] - 0.5, "from 0 to 1"),
        ({}, ["perhaps"] * 40, "yes or no"),
        ({}, np.zeros(40), "both safer and riskier"),
        ({}, np.r_[TARGET[:14], np.full(26, np.nan)], "15 to"),
        ({"base_rate": 0.1}, TARGET[:40], "holds probabilities"),
        ({"base_rate": 5}, OUTCOMES[:40], "between 0 and 1"),
        ({"method": "publish"}, TARGET[:40], "Did you mean 'published'"),
        ({"method": "published", "search": "whale"}, TARGET[:40], "no search 'whale'"),
        ({"cv": 1}, TARGET[:40], "2 folds or more"),
    ],
)
def test_bad_input_is_refused_with_the_remedy(options, target, message):
    with pytest.raises(InputError, match=message):
        InrushModel(**options).fit(CASES, target)


def test_training_can_be_cancelled():
    def cancel(stage, done, total):
        raise Cancelled

    with pytest.raises(Cancelled):
        InrushModel().fit(CASES, TARGET[:40], progress=cancel)


def test_is_a_repeatable_scikit_learn_estimator(model):
    assert np.array_equal(
        clone(model).set_params(cv=0).fit(CASES, TARGET[:40]).predict(HOLES), model.predict(HOLES)
    )
    assert cross_val_score(InrushModel(cv=0), FACTORS[:60], TARGET[:60], cv=2).min() > 0.7


def test_predicts_the_same_after_loading(model, from_outcomes, tmp_path):
    holes = HOLES.mask(np.random.default_rng(7).random(HOLES.shape) < 0.02)
    for fitted in (model, from_outcomes):
        fitted.save(tmp_path / "model.json")
        loaded = load_model(tmp_path / "model.json")
        pd.testing.assert_frame_equal(loaded.prediction_table(holes), fitted.prediction_table(holes))


@pytest.mark.parametrize(
    ("change", "message"), [({"format_version": 99}, "newer"), ({"state": {}}, "damaged")]
)
def test_a_newer_or_damaged_file_is_refused(model, tmp_path, change, message):
    path = tmp_path / "model.json"
    model.save(path)
    path.write_text(json.dumps(json.loads(path.read_bytes()) | change))
    with pytest.raises(ModelFileError, match=message):
        load_model(path)
