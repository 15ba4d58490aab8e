import json

import numpy as np
import pytest
from sklearn.datasets import load_diabetes, load_wine
from sklearn.metrics import log_loss
from sklearn.model_selection import KFold, cross_val_predict
from xgboost import XGBClassifier, XGBRegressor

from geohazard.learning.trees import Trees, grow, training_matrix
from geohazard.learning.tuning import Axis, BoostingTuner, split_folds
from geohazard.terms.plain import plain

SPACE = [Axis("n_estimators", 2, 20), Axis("max_depth", 1, 8), Axis("learning_rate", 0.1, 1, 0.3)]
SPLITS = KFold(3, shuffle=True, random_state=0)
SMALL = {"population": 6, "iterations": 4}


def tuner_for(factors, target, **options):
    return BoostingTuner(split_folds(factors, target, SPLITS.split(factors)), SPACE, **options)


@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.parametrize("method", ["exact", "hist"])
def test_saved_trees_predict_as_xgboost_does(classes, method):
    factors, target = (load_wine if classes else load_diabetes)(return_X_y=True)
    factors[np.random.default_rng(0).random(factors.shape) < 0.1] = np.nan
    params = {"n_estimators": 12, "max_depth": 4, "tree_method": method}
    grown = grow(training_matrix(factors, target), params, classes)
    trees = Trees.from_dict(json.loads(json.dumps(plain(grown))))
    theirs = (XGBClassifier if classes else XGBRegressor)(**params, n_jobs=1).fit(factors, target)

    whole = theirs.predict(factors, output_margin=True)
    np.testing.assert_allclose(trees.margins(factors).squeeze(), whole, rtol=1e-5, atol=1e-5)
    prefix = theirs.predict(factors, output_margin=True, iteration_range=(0, 5))
    staged = trees.staged_margins(factors)[:, 4].squeeze()
    np.testing.assert_allclose(staged, prefix, rtol=1e-5, atol=1e-5)


def test_trees_with_a_loop_are_refused():
    saved = plain(grow(training_matrix(*load_diabetes(return_X_y=True)), {"n_estimators": 2}))
    saved["left"][1] = 0
    with pytest.raises(ValueError, match="inconsistent"):
        Trees.from_dict(saved)


def test_regression_loss_is_that_of_scikit_learn():
    factors, target = (part[:90] for part in load_diabetes(return_X_y=True))
    tuning = tuner_for(factors, target).tune("woa", **SMALL)
    model = XGBRegressor(**tuning.params, tree_method="exact", n_jobs=1)
    errors = cross_val_predict(model, factors, target, cv=SPLITS) - target
    assert tuning.loss == pytest.approx(np.sqrt(np.mean(errors**2)), rel=1e-5)
    assert tuning.loss <= tuning.curve[-1]


def test_class_loss_is_that_of_scikit_learn():
    factors, target = load_wine(return_X_y=True)
    tuning = tuner_for(factors, target, classes=3).tune("clssa", **SMALL)
    model = XGBClassifier(**tuning.params, tree_method="exact", n_jobs=1)
    chances = cross_val_predict(model, factors, target, cv=SPLITS, method="predict_proba")
    assert tuning.loss == pytest.approx(log_loss(target, chances), rel=1e-4)
    assert tuning.trainings < tuning.evaluations


def test_result_depends_on_neither_threads_nor_earlier_searches():
    factors, target = load_wine(return_X_y=True)
    used = tuner_for(factors, target, classes=3, workers=3)
    used.tune("pso", **SMALL)
    second = used.tune("woa", **SMALL)
    alone = tuner_for(factors, target, classes=3, workers=1).tune("woa", **SMALL)
    assert second.params == alone.params
    np.testing.assert_array_equal(second.curve, alone.curve)


def test_axis_snaps_to_its_grid_inside_its_bounds():
    assert [Axis("rate", 0.01, 1, 0.05).snap(x) for x in (0.01, 0.12, 1)] == [0.01, 0.11, 0.96]
    assert type(Axis("depth", 1, 10).snap(3.6)) is int
