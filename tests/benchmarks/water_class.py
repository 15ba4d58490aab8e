"""Held-out accuracy and log loss of the water-bearing classifiers.

``python -m tests.benchmarks.water_class [FOLDER]``, where the folder holds ``bagoue_borehole_yield.csv``.

Ningtiaota: leave-one-out. Hongliulin: trained on all of Ningtiaota. Bagoue: flow classes with upper bounds
0, 1 and 3 m³/h; five stratified folds, grouped by equal power, magnitude and sfi; the mean over five
shuffles. Planted: one telling factor of six, 30 holes to train on, the mean over 20 draws.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier
from sklearn.metrics import log_loss
from sklearn.model_selection import LeaveOneOut, StratifiedGroupKFold, cross_val_predict

from geohazard import WaterClassModel
from tests.models.test_water_class import FACTORS, HONGLIULIN, NINGTIAOTA, planted

CLASSES = [1, 2, 3, 4]


def scores(truth, probabilities):
    return np.mean(probabilities.argmax(axis=1) + 1 == truth), log_loss(truth, probabilities, labels=CLASSES)


def ningtiaota(model):
    X, y = NINGTIAOTA[FACTORS], NINGTIAOTA.water_class
    return scores(y, cross_val_predict(model, X, y, cv=LeaveOneOut(), method="predict_proba"))


def hongliulin(model):
    model.fit(NINGTIAOTA[FACTORS], NINGTIAOTA.water_class)
    return scores(HONGLIULIN.water_class, model.predict_proba(HONGLIULIN[FACTORS]))


def bagoue(model):
    holes = pd.read_csv(Path(sys.argv[1]) / "bagoue_borehole_yield.csv").dropna(subset="ohmS")
    X, y = holes[["power", "magnitude", "sfi", "ohmS"]], np.searchsorted([0, 1, 3], holes.flow) + 1
    groups = holes.groupby(["power", "magnitude", "sfi"]).ngroup()
    folds = (StratifiedGroupKFold(5, shuffle=True, random_state=seed) for seed in range(5))
    return np.mean(
        [
            scores(y, cross_val_predict(model, X, y, groups=groups, cv=cv, method="predict_proba"))
            for cv in folds
        ],
        axis=0,
    )


def planted_signal(model):
    draws = (planted(seed, 530) for seed in range(100, 120))
    return np.mean(
        [scores(y[30:], model.fit(X[:30], y[:30]).predict_proba(X[30:])) for X, y in draws], axis=0
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sets = {"Ningtiaota": ningtiaota, "Hongliulin": hongliulin, "planted": planted_signal}
    sets |= {"Bagoue": bagoue} if len(sys.argv) > 1 else {}
    models = {"class shares": DummyClassifier()}
    models |= {f"`{method}`": WaterClassModel(method=method, cv=0) for method in WaterClassModel.methods}
    print("| method | " + " | ".join(sets) + " |\n" + "|---" * (len(sets) + 1) + "|")
    for name, model in models.items():
        cells = ["{:.2f}, {:.2f}".format(*measure(model)) for measure in sets.values()]
        print(f"| {name} | " + " | ".join(cells) + " |", flush=True)
