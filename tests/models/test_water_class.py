import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn.base import clone
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import GaussianNB

from geohazard import WaterClassModel, load_model
from geohazard.errors import DataWarning, InputError, NoSkillWarning

SAMPLES = Path(__file__).parents[2] / "sample_layers"
NINGTIAOTA = pd.read_csv(SAMPLES / "ningtiaota_pumped.csv")
HONGLIULIN = pd.read_csv(SAMPLES / "hongliulin_pumped.csv")
FACTORS = list(NINGTIAOTA.columns[1:7])
TRAIN = NINGTIAOTA[NINGTIAOTA.split == "train"]
HELD = NINGTIAOTA[NINGTIAOTA.split == "validation"]
pytestmark = pytest.mark.filterwarnings("ignore::geohazard.errors.NoSkillWarning")


def planted(seed, rows, strength=3.0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, 6)), columns=[f"f{n}" for n in range(6)])
    wetness = (strength * X.f0 + rng.normal(size=rows)) / np.hypot(strength, 1)
    return X, np.digitize(wetness, [-0.8, 0, 0.8]) + 1


def test_published_method_on_the_papers_split():
    model = WaterClassModel(method="published", cv=0).fit(TRAIN[FACTORS], TRAIN.water_class)
    assert (model.predict(TRAIN[FACTORS]) == TRAIN.water_class).sum() == 23
    assert (model.predict(HELD[FACTORS]) == HELD.water_class).sum() == 1


@pytest.mark.parametrize("method", ["published", "mixed"])
def test_against_equation_four_written_out(method):
    model = WaterClassModel(method=method, cv=0).fit(TRAIN[FACTORS], TRAIN.water_class)
    normal = model.normality().set_index("factor").normal & (method == "mixed")
    joint = np.zeros((len(HELD), 4))
    for code, members in TRAIN.groupby("water_class"):
        for row, (_, hole) in enumerate(HELD.iterrows()):
            kernels = np.ones(len(members))
            for factor in FACTORS:
                values = members[factor]
                if normal[factor]:
                    kernels *= norm.pdf(hole[factor], values.mean(), values.std())
                else:
                    kernels *= norm.pdf(hole[factor], values, 1.06 * values.std() * len(values) ** -0.2)
            joint[row, code - 1] = len(members) / len(TRAIN) * kernels.mean()
    expected = joint / joint.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(model.predict_proba(HELD[FACTORS]), expected, atol=1e-12)


def test_gaussian_bayes_agrees_with_scikit_learn():
    X, y = planted(0, 4000)
    ours = WaterClassModel(method="gaussian", cv=0).fit(X, y).predict_proba(X[:50])
    np.testing.assert_allclose(ours, GaussianNB().fit(X, y).predict_proba(X[:50]), atol=2e-3)


def test_shapiro_wilk_table():
    table = WaterClassModel(cv=0).fit(NINGTIAOTA[FACTORS], NINGTIAOTA.water_class).normality()
    np.testing.assert_allclose(table.W, [0.864, 0.938, 0.951, 0.947, 0.970, 0.651], atol=1e-3)


def test_default_is_honest_where_the_factors_say_little():
    with pytest.warns(NoSkillWarning):
        model = WaterClassModel().fit(NINGTIAOTA[FACTORS], NINGTIAOTA.water_class)
    assert model.validation_.folds == 30
    assert model.validation_.baseline["log_loss"] == pytest.approx(1.42, abs=0.005)
    assert model.validation_["log_loss"] <= 1.47
    assert log_loss(HONGLIULIN.water_class, model.predict_proba(HONGLIULIN), labels=model.classes_) <= 1.19


def test_default_finds_a_planted_signal_in_thirty_holes_and_is_calibrated():
    confidence, right = [], []
    for seed in range(8):
        X, y = planted(seed, 530)
        model = WaterClassModel(cv=0).fit(X[:30], y[:30])
        probabilities = model.predict_proba(X[30:])
        assert log_loss(y[30:], probabilities) < 1.05  # the class shares give 1.38
        assert model.factor_weights().idxmax() == "f0"
        confidence.append(probabilities.max(axis=1).mean())
        right.append(np.mean(model.predict(X[30:]) == y[30:]))
    assert np.mean(confidence) == pytest.approx(np.mean(right), abs=0.06)


def test_validation_equals_an_outside_leave_one_out():
    X, y = planted(1, 16)
    outside = cross_val_predict(
        WaterClassModel(cv=0),
        X,
        y,
        cv=[(np.delete(np.arange(16), n), [n]) for n in range(16)],
        method="predict_proba",
    )
    np.testing.assert_allclose(WaterClassModel().fit(X, y).validation_.predicted, outside, atol=1e-12)


@pytest.mark.parametrize("method", ["auto", "published"])
def test_twins_do_not_pass_for_skill(method):
    X, y = planted(2, 25, strength=0)
    model = WaterClassModel(method=method, cv=5).fit(pd.concat([X] * 3), np.tile(y, 3))
    assert not model.skilful_
    assert model.validation_["accuracy"] < 0.6


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 10_000), st.sampled_from(WaterClassModel.methods), st.floats(0, 0.5))
def test_lone_class_constant_factor_and_gaps(seed, method, gaps):
    X, y = planted(seed, 14)
    y[0] = 5
    X.loc[y == y[1], "f1"] = 2.0
    X["f2"] = 7.0
    X.iloc[1:] = X.iloc[1:].mask(np.random.default_rng(seed).random((13, 6)) < gaps)
    model = WaterClassModel(method=method, cv=0).fit(X, y)
    probabilities = model.predict_proba(pd.concat([X, X * 1e6, X * np.nan]))
    assert (probabilities >= 0).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


def test_a_missing_factor_is_not_zero():
    X, y = planted(3, 60)
    model = WaterClassModel(cv=0).fit(X + 10, y)
    blank = model.predict_proba((X[:1] + 10).assign(f0=np.nan))[0]
    np.testing.assert_allclose(blank, np.bincount(y)[1:] / 60, atol=0.08)
    table = model.prediction_table(X[:1] * np.nan)
    assert table.predicted_water_class.isna().all()


@pytest.mark.parametrize(
    ("scheme", "expected"),
    [(None, [1, 1, 1, 2, 2, 3, 4]), ("paper", [1, 2, 2, 3, 3, 4, 4]), ([0.5, 6], [1, 1, 1, 1, 2, 2, 3])],
)
def test_classes_from_inflow_include_their_upper_bound(scheme, expected):
    X = pd.DataFrame({"f": np.arange(7.0)})
    model = WaterClassModel(method="published", scheme=scheme, cv=0)
    assert list(model.fit(X, [0.01, 0.05, 0.1, 0.3, 1.0, 5.0, 7.0]).ranks_ + 1) == expected


def test_class_names_keep_their_order_and_come_back_as_given():
    X, y = planted(4, 40)
    names = np.array(["弱", "中等", "强", "极强"])
    by_name, by_number = WaterClassModel(cv=0).fit(X, names[y - 1]), WaterClassModel(cv=0).fit(X, y)
    in_order = by_name.predict_proba(X)[:, np.argsort(by_name.rank_of_class_)]
    np.testing.assert_allclose(in_order, by_number.predict_proba(X))
    assert list(by_name.predict(X)) == list(names[by_number.predict(X) - 1])


def test_a_hole_outside_the_training_range_is_flagged():
    model = WaterClassModel(cv=0).fit(NINGTIAOTA[FACTORS], NINGTIAOTA.water_class)
    table = model.prediction_table(HONGLIULIN)
    assert table.factors_outside_range[3] == "weathering, surface_elevation_m"
    assert list(table.outside_training_range[:2]) == [False, True]


def test_another_tables_units_and_language_are_matched():
    model = WaterClassModel(method="published", cv=0).fit(TRAIN[FACTORS], TRAIN.water_class)
    other = HELD.rename(columns={"thickness_m": "风化基岩厚度/m", "core_recovery": "岩芯采取率(%)"})
    other["岩芯采取率(%)"] *= 100
    np.testing.assert_allclose(model.predict_proba(other), model.predict_proba(HELD))
    with pytest.warns(DataWarning, match="sand_ratio"):
        model.predict(HELD.drop(columns="sand_ratio"))
    with pytest.raises(InputError, match="core_recovery"):
        model.predict(HELD.assign(core_recovery=85))


@pytest.mark.parametrize("method", WaterClassModel.methods)
def test_saved_model_predicts_the_same(method, tmp_path):
    X, y = planted(5, 20)
    X.iloc[0, 1] = np.nan
    model = clone(WaterClassModel(method=method, scheme="paper", cv=3)).fit(X, y)
    model.save(tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    pd.testing.assert_frame_equal(loaded.prediction_table(X), model.prediction_table(X))
    assert loaded.validation_ == model.validation_


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:200], "cut short"),
        (lambda text: json.dumps(json.loads(text) | {"format_version": 99}), "newer"),
        (lambda text: json.dumps(json.loads(text) | {"synthetic": True}), "damaged"),
        (lambda text: "[]", "not a GeoHazard model"),
    ],
)
def test_a_spoiled_file_is_refused(spoil, message, tmp_path):
    path = tmp_path / "model.json"
    WaterClassModel(cv=0).fit(*planted(6, 12)).save(path)
    path.write_text(spoil(path.read_text()))
    with pytest.raises(InputError, match=message):
        load_model(path)
