"""The whale search's result beside the plain loop's: ``python -m tests.benchmarks.inrush_search_loss``.

Both search the same folds of 40 cases, with the budget and the plain loop of ``inrush_speed``. Each winner is
then trained on all 40 and scored on the floor's other rows. Figures are RMSEs. A floor takes five minutes.
"""

import warnings
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from sklearn.metrics import root_mean_squared_error
from xgboost import XGBRegressor

from geohazard import InrushModel
from geohazard.learning.trees import grow, training_matrix
from geohazard.learning.tuning import BoostingTuner
from geohazard.models.inrush.predictor import inner_folds
from geohazard.models.inrush.published import SPACE, Recipe, prepare, search_folds
from geohazard.terms.threads import one_blas_thread
from tests.benchmarks.floors import MECHANISMS, floor
from tests.benchmarks.inrush_speed import plain_search, settings_at


@one_blas_thread()
def losses(name):
    warnings.simplefilter("ignore")
    factors, target = floor(name, rows=440)
    keys = InrushModel(cv=0).fit(factors[:40], target[:40]).keys_
    cases, chances = factors[:40].to_numpy(), target[:40]
    folds = search_folds(cases, chances, keys, Recipe(), inner_folds(chances, np.arange(40), 0))
    ours, plain = BoostingTuner(folds, SPACE, workers=1).tune(), plain_search(folds, 100)
    whole = prepare(cases, chances, keys, Recipe())
    known, new = whole.reducer(whole.matrix), whole.reducer(factors[40:].to_numpy())
    predictions = (
        grow(training_matrix(known, whole.target), ours.params).margins(new)[:, 0],
        XGBRegressor(n_jobs=1, **settings_at(plain.position)).fit(known, whole.target).predict(new),
    )
    return ours.loss, plain.loss, *(root_mean_squared_error(target[40:], each) for each in predictions)


if __name__ == "__main__":
    names = list(MECHANISMS)[:8]
    with ProcessPoolExecutor() as pool:
        figures = list(pool.map(losses, names))
    print("| floor | in the search | plain | on new rows | plain |\n|---|---|---|---|---|")
    for name, row in [*zip(names, figures, strict=True), ("mean", np.mean(figures, axis=0))]:
        print(f"| {name} |", " | ".join(f"{value:.4f}" for value in row), "|")
