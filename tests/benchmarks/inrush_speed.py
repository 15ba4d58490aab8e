"""The inrush model's search, training and explanation, beside the plain ways to do the same.

    python -m tests.benchmarks.inrush_speed [--full]

The data are 40 cases of a synthetic floor. The plain search is the same whale algorithm (20 whales, 100
iterations) calling ``cross_val_score(XGBRegressor(n_jobs=1))`` on the same augmented, embedded folds. It
takes minutes, so it is timed on 5 iterations and scaled by the number of candidates; ``--full`` runs all
of it. The plain explanation is ``shap.Explainer`` on the model's outputs, with the
same background. Imports are not timed.
"""

import sys
import time
import warnings

import numpy as np
import shap
from sklearn.model_selection import cross_val_score
from xgboost import XGBRegressor

from geohazard import InrushModel
from geohazard.learning.search import each, minimise
from geohazard.learning.tuning import BoostingTuner
from geohazard.models.explanation import explain_model
from geohazard.models.inrush.predictor import inner_folds
from geohazard.models.inrush.published import SPACE, Recipe, search_folds
from tests.benchmarks.floors import floor


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def settings_at(position):
    return {axis.name: round(at) if axis.step == 1 else at for axis, at in zip(SPACE, position, strict=True)}


def plain_search(folds, iterations):
    targets = [part for fold in folds for part in (fold.train_target, fold.test_target)]
    factors = np.vstack([part for fold in folds for part in (fold.train_factors, fold.test_factors)])
    rows = np.split(np.arange(len(factors)), np.cumsum([len(part) for part in targets])[:-1])
    splits = list(zip(rows[::2], rows[1::2], strict=True))

    def loss(position):
        model = XGBRegressor(n_jobs=1, **settings_at(position))
        scores = cross_val_score(
            model, factors, np.concatenate(targets), cv=splits, scoring="neg_mean_squared_error"
        )
        return np.sqrt(-scores.mean())

    return minimise(each(loss), [(axis.low, axis.high) for axis in SPACE], iterations=iterations)


def report(job, seconds, plain):
    print(f"| {job} | {seconds:.1f} | {plain:.0f} | {plain / seconds:.1f} |", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    full = "--full" in sys.argv
    factors, target = floor("inrush coefficient")
    cases, chances, holes = factors[:40], target[:40], factors[40:120]
    keys = InrushModel(cv=0).fit(cases, chances).keys_
    folds = search_folds(cases.to_numpy(), chances, keys, Recipe(), inner_folds(chances, np.arange(40), 0))

    search_seconds, tuning = timed(BoostingTuner(folds, SPACE).tune)
    loop_seconds, plain = timed(lambda: plain_search(folds, 100 if full else 5))
    loop_seconds *= tuning.evaluations / plain.evaluations
    print("| job | GeoHazard (s) | plain (s) | ratio |\n|---|---|---|---|")
    report("whale search", search_seconds, loop_seconds)
    default_seconds, model = timed(lambda: InrushModel().fit(cases, chances))
    report("default, trained and validated, against one plain search", default_seconds, loop_seconds)
    nested_seconds, _model = timed(lambda: InrushModel("published").fit(cases, chances))
    report("published, trained and validated, against six plain searches", nested_seconds, 6 * loop_seconds)
    explainer = shap.Explainer(model.outputs, model.training_matrix_)
    report(
        "SHAP values of 80 holes",
        timed(lambda: explain_model(model, holes))[0],
        timed(lambda: explainer(holes.to_numpy(), silent=True))[0],
    )
