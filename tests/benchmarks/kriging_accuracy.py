"""Held-out accuracy of default kriging: ``python -m tests.benchmarks.kriging_accuracy [FOLDER]``.

The folder holds NAME_train.csv and NAME_test.csv, with columns x, y and value, for the six sets below.
gstat's figures are those of version 2.1 on the same files, from
``fit.variogram(variogram(value ~ 1, ...), vgm(c("Sph", "Exp", "Mat")), fit.kappa = TRUE)``.
The simulated fields need no folder. Ratios of RMSE are geometric means.
"""

import sys
from pathlib import Path

import numpy as np
from pykrige import OrdinaryKriging
from scipy.stats import gmean

from geohazard import Kriging
from geohazard.spatial.idw import idw
from tests.spatial.fields import KINDS, survey

GSTAT_RMSE = {
    "juraCd": 0.7361,
    "juraCo": 2.5057,
    "meuse": 0.6239,
    "sic97": 63.01,
    "walker": 146.15,
    "wolfcamp": 59.605,
}
SEEDS = range(100, 110)


def scores(xy, values, checks, truth):
    """The share within the 90 % interval, then the RMSE of ours, of PyKrige's default and of IDW."""
    estimate, std = Kriging().fit(xy, values).predict(checks)
    theirs = OrdinaryKriging(*xy.T, values).execute("points", *checks.T)[0]
    errors = [np.sqrt(np.mean((guess - truth) ** 2)) for guess in (estimate, theirs, idw(xy, values, checks))]
    return np.mean(np.abs(estimate - truth) <= 1.645 * std), *errors


def real_sets(folder):
    print("| set | points | IDW | PyKrige | gstat | GeoHazard | over gstat | 90 % interval holds |")
    print("|---" * 8 + "|")
    ratios, shares = [], []
    for name, gstat in GSTAT_RMSE.items():
        train, test = (
            np.loadtxt(folder / f"{name}_{part}.csv", delimiter=",", skiprows=1) for part in ("train", "test")
        )
        held, ours, pykrige, baseline = scores(train[:, :2], train[:, 2], test[:, :2], test[:, 2])
        ratios.append(ours / gstat)
        shares.append(held)
        errors = " | ".join(f"{rmse:.4g}" for rmse in (baseline, pykrige, gstat, ours))
        print(f"| {name} | {len(train)} | {errors} | {ratios[-1]:.3f} | {100 * held:.0f} % |")
    print(f"| all | | | | | | {gmean(ratios):.3f} | {100 * np.mean(shares):.1f} % |\n")


def simulated_fields():
    print("| points | RMSE over PyKrige's | over IDW's | 90 % interval holds |\n|---|---|---|---|")
    for count in (10, 15, 30, 60, 200):
        held, ours, *others = np.transpose(
            [scores(*survey(kind, count, seed)) for kind in KINDS for seed in SEEDS]
        )
        ratios = " | ".join(f"{gmean(ours / other):.2f}" for other in others)
        print(f"| {count} | {ratios} | {100 * held.mean():.0f} % |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:]:
        real_sets(Path(sys.argv[1]))
    simulated_fields()
