import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import f1_score, log_loss
from sklearn.model_selection import cross_val_score
from xgboost import XGBClassifier

from geohazard import InputError, SourceModel, load_model
from geohazard.errors import DataWarning, ExtrapolationWarning, NoSkillWarning
from geohazard.geology.synthetic.records import water_samples
from geohazard.models.source.comparison import compare_searches, function_trials


def samples(seed, each=12, blur=0.0):
    rng = np.random.default_rng(seed)
    table = water_samples(rng, each)
    X = table.select_dtypes("number")
    if blur:
        X = X.drop(columns="pH") * rng.lognormal(0, blur, (len(X), 6))
    return X, table["source"]


@pytest.fixture(scope="module")
def model():
    return SourceModel().fit(*samples(0))


def test_distinct_sources_are_told_apart(model):
    X, y = samples(1, each=50)
    assert (model.predict(X) == y).mean() > 0.95
    assert model.skilful_
    observed, predicted = model.validation_.observed, np.array(model.validation_.predicted)
    assert model.validation_["log_loss"] == pytest.approx(log_loss(observed, predicted))
    assert model.validation_["macro_f1"] == pytest.approx(
        f1_score(observed, predicted.argmax(1), average="macro")
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("each", "slack"), [(8, 0.15), (60, 0.05)])
def test_overlapping_sources_get_calibrated_probabilities_and_sets(each, slack):
    (X, y), (new, truth) = samples(2, each, blur=0.8), samples(3, 250, blur=0.8)
    model = SourceModel(cv=0, units="mg/L").fit(X, y)
    table = model.prediction_table(new, units="mg/L")
    probabilities = table.filter(like="probability_").to_numpy()
    right = model.classes_[probabilities.argmax(axis=1)] == truth
    assert -slack < probabilities.max(axis=1).mean() - right.mean() < 0.03
    assert log_loss(truth, probabilities) < log_loss(
        truth, LinearDiscriminantAnalysis().fit(X, y).predict_proba(new)
    )
    assert (
        np.mean([name in kept for name, kept in zip(truth, table["plausible_sources"], strict=True)]) > 0.92
    )


@pytest.mark.parametrize("method", ["auto", "published"])
@pytest.mark.parametrize("absent", ["old workings", "roof sandstone", "weathered bedrock", "floor limestone"])
def test_a_source_left_out_whole_is_unknown(absent, method):
    (X, y), (new, truth) = samples(0, each=18), samples(1, each=40)
    model = SourceModel(method=method, search="none", cv=0).fit(X[y != absent], y[y != absent])
    with pytest.warns(ExtrapolationWarning, match="unlike every known source"):
        called = model.prediction_table(new)["predicted_source"]
    assert (called[truth == absent] == "unknown").mean() > 0.8
    assert (called[truth != absent] == "unknown").mean() < 0.06
    assert model.predict(new).tolist() == called.tolist()


def test_shares_of_mixed_held_out_samples(model):
    X, y = samples(4, each=100)
    share = np.random.default_rng(0).uniform(0.2, 0.8, (100, 1))
    mixed = share * X[y == "old workings"].to_numpy() + (1 - share) * X[y == "roof sandstone"].to_numpy()
    found = model.mixing_shares(pd.DataFrame(mixed, columns=X.columns))
    truth = 1 - share[:, 0]
    assert np.abs(found["share_roof sandstone"] - truth).mean() < 0.6 * np.abs(0.25 - truth).mean()
    assert found["least_share_roof sandstone"].le(truth).mean() > 0.85
    assert found["most_share_roof sandstone"].ge(truth).mean() > 0.85
    assert found.filter(regex="^share_").dropna().sum(axis=1).to_numpy() == pytest.approx(1)
    assert found["looks_mixed"].mean() > 0.7
    assert model.mixing_shares(X)["looks_mixed"].mean() < 0.05


@pytest.mark.filterwarnings("ignore::geohazard.errors.DataWarning")
def test_repeats_cannot_lend_skill_to_random_labels():
    rng = np.random.default_rng(0)
    X = samples(5, each=10)[0]
    retyped = pd.concat([X, X + 0.002, X.assign(pH=X["pH"] + 0.1)], ignore_index=True)
    with pytest.warns(NoSkillWarning):
        model = SourceModel().fit(retyped, np.tile(rng.choice(["a", "b"], len(X)), 3))
    assert model.validation_["accuracy"] < 0.7
    assert len(np.unique(model.groups_)) == len(X)


@pytest.mark.filterwarnings("ignore::geohazard.errors.NoSkillWarning")
def test_groups_are_held_out_whole():
    X, y = samples(0)
    with pytest.warns(NoSkillWarning):
        assert SourceModel().fit(X, y, groups=y).validation_["accuracy"] == 0
    assert SourceModel().fit(X, y, groups=np.arange(len(y)) % 2).validation_.folds == 2


def test_missing_factors_make_the_answer_less_sure(model):
    X = samples(1)[0]
    with pytest.warns(DataWarning, match="lacks"):
        partial = model.predict_proba(X[["Cl (mg/L)", "Mg (mg/L)"]])
    assert partial.max(axis=1).mean() < model.predict_proba(X).max(axis=1).mean() - 0.03
    X.iloc[0] = np.nan
    assert model.prediction_table(X)["predicted_source"].isna().tolist() == [True] + [False] * (len(X) - 1)


@pytest.mark.parametrize("settings", [{}, {"method": "published", "population": 6, "iterations": 2}])
def test_a_saved_model_answers_the_same(settings, tmp_path):
    (X, y), new = samples(0), samples(1, each=3)[0]
    X.iloc[::7, 2] = new.iloc[::5, 3] = np.nan
    model = SourceModel(**settings).fit(X, y)
    model.save(tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    pd.testing.assert_frame_equal(loaded.prediction_table(new), model.prediction_table(new), rtol=1e-9)
    pd.testing.assert_frame_equal(loaded.mixing_shares(new), model.mixing_shares(new))


def test_it_is_a_scikit_learn_estimator_on_any_numbers():
    X, y = samples(0)
    assert cross_val_score(SourceModel(cv=0), X.to_numpy() - 50, pd.factorize(y)[0], cv=3).mean() > 0.85


def test_neither_column_order_nor_a_second_run_changes_the_answer(model):
    X, y = samples(0)
    assert clone(model).fit(X.iloc[:, ::-1], y).predict_proba(X) == pytest.approx(
        model.predict_proba(X), abs=1e-6
    )


def test_a_factor_that_never_varied_decides_nothing():
    X, y = samples(0)
    model = SourceModel(cv=0).fit(X.assign(pH=7.0), y)
    assert (model.predict(X.assign(pH=7.3)) == y).all()
    assert model.predict_proba(X.iloc[:0]).shape == (0, 4)


def test_labels_as_people_type_them():
    X, y = samples(0)
    y = y.copy()
    y.iloc[:4] = [" Weathered  bedrock", "unknown", "待判", None]
    with pytest.warns(DataWarning) as caught:
        model = SourceModel(cv=0).fit(X, y)
    assert len(model.classes_) == 4
    assert len(model.training_matrix_) == len(X) - 3
    assert any("only in case" in str(warning.message) for warning in caught)
    with pytest.raises(InputError, match="2 to 20 sources"):
        SourceModel().fit(X, ["one"] * len(X))


def test_the_published_model_is_xgboost_at_the_settings_found():
    X, y = samples(2, each=15, blur=0.4)
    model = SourceModel(method="published", population=8, iterations=3, cv=0, units="mg/L").fit(X, y)
    found = model.predictor_.classifier
    plain = XGBClassifier(**found.settings, tree_method="exact", n_jobs=1).fit(X.to_numpy(), model.codes_)
    assert model.outputs(model.training_matrix_) == pytest.approx(plain.predict_proba(X.to_numpy()), abs=1e-5)
    assert len(found.curve) == 4
    assert (np.diff(found.curve) <= 0).all()


def test_comparison_scores_every_method_on_the_same_rows():
    comparison = compare_searches(*samples(0), repeats=2, population=4, iterations=2)
    table = comparison.table
    assert list(table.index) == [
        "guessing",
        "untuned",
        "SSA",
        "CSSA",
        "LSSA",
        "CLSSA",
        "PSO",
        "WOA",
        "default",
    ]
    assert table["log_loss"]["guessing"] == pytest.approx(np.log(4), abs=0.05)
    assert (table["macro_f1"].drop("guessing") > 0.7).all()
    assert comparison.curves.shape == (3, 6)


def test_sparrows_solve_the_test_functions_only_at_the_origin():
    trials = function_trials(population=30, iterations=40)
    assert trials["ackley", False]["CLSSA"].iloc[-1] < 0.1 < trials["ackley", True]["CLSSA"].iloc[-1]
