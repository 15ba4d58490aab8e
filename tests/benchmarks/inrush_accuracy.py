"""The default inrush model beside ridge, a Gaussian process and XGBoost, with 40 training rows.

    python -m tests.benchmarks.inrush_accuracy [DATA_FOLDER]

Cells are the median R² on the other rows, over 15 draws. Coverage is the mean share of those rows within
the 90 % interval. XGBoost is the better of its defaults and of 200 trees of depth 2. The folder, if
given, holds synthetic_floor.csv.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_diabetes, make_friedman1, make_regression
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, minmax_scale
from xgboost import XGBRegressor

from geohazard import InrushModel
from tests.benchmarks.floors import MECHANISMS, floor


def peers():
    process = GaussianProcessRegressor(ConstantKernel() * RBF(3.0) + WhiteKernel(0.1), normalize_y=True)
    return [
        make_pipeline(StandardScaler(), RidgeCV(np.logspace(-3, 3, 25))),
        make_pipeline(StandardScaler(), process),
        XGBRegressor(n_jobs=1),
        XGBRegressor(n_estimators=200, max_depth=2, learning_rate=0.05, subsample=0.8, n_jobs=1),
    ]


def data_sets(folders):
    for folder in folders:
        table = pd.read_csv(Path(folder) / "synthetic_floor.csv")
        yield "synthetic_floor.csv", table.iloc[:, :-1], table.iloc[:, -1].to_numpy()
    for mechanism in MECHANISMS:
        yield f"floor: {mechanism}", *floor(mechanism, seed=1)
    others = {
        "diabetes": load_diabetes(return_X_y=True),
        "Friedman 1": make_friedman1(600, noise=1, random_state=1),
        "15 linear effects": make_regression(600, 15, n_informative=15, noise=100, random_state=1),
    }
    for name, (factors, target) in others.items():
        yield name, pd.DataFrame(factors).add_prefix("v"), minmax_scale(target).clip(0, 1)


def one_draw(factors, target, seed):
    train, held = np.split(np.random.default_rng(seed).permutation(len(target)), [40])
    models = [m.fit(factors.iloc[train], target[train]) for m in [InrushModel(cv=0), *peers()]]
    lower, upper = models[0].predict_interval(factors.iloc[held])
    coverage = np.mean((lower <= target[held]) & (target[held] <= upper))
    return [coverage, *(model.score(factors.iloc[held], target[held]) for model in models)]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("| data | default | ridge | Gaussian process | XGBoost | coverage |\n|---|---|---|---|---|---|")
    for name, factors, target in data_sets(sys.argv[1:]):
        draws = np.array([one_draw(factors, target, seed) for seed in range(15)])
        *scores, plain, shallow = np.median(draws[:, 1:], axis=0)
        cells = " | ".join(f"{score:.3f}" for score in [*scores, max(plain, shallow)])
        print(f"| {name} | {cells} | {draws[:, 0].mean():.2f} |", flush=True)
