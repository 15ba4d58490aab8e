"""The fracture heights and the pumping curves, on real measurements.

python -m tests.benchmarks.prescribed DATA_FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtri

import geohazard
from geohazard.geology.pumping import fit_curve
from geohazard.geology.roof import STRENGTHS, calibrated
from geohazard.terms.defaults import HEIGHT_ERROR, RISK


def heights(folder):
    named = pd.read_csv(folder / "fractured_zone_heights_named.csv").rename(
        columns={"height_max_m": "height_m"}
    )
    rows = pd.concat([pd.read_csv(folder / "fractured_zone_heights_31.csv"), named])
    ratios = (rows["height_m"] / STRENGTHS["medium"].height(rows["mined_thickness_m"].to_numpy())).to_numpy()
    others, score = [np.delete(ratios, row) for row in range(len(ratios))], ndtri(1 - RISK)
    print(
        f"{len(ratios)} heights, root mean square error {np.sqrt(np.mean((ratios - 1) ** 2)):.3f}. Exceeded:"
    )
    bounds = {
        "the formula alone": 1,
        "at the accepted risk": 1 + score * HEIGHT_ERROR,
        "with the error taken from the others": [1 + score * np.sqrt(np.mean((o - 1) ** 2)) for o in others],
        "calibrated on the others": [f * (1 + score * error) for f, error in map(calibrated, others)],
    }
    for name, bound in bounds.items():
        print(f"  {name}: {(ratios > bound).sum()}")


def steps(folder):
    print(geohazard.pumping_tests(folder / "step_test_clark.csv").table.iloc[0])
    ends = pd.read_csv(folder / "step_test_clark.csv").groupby("step").last()
    rates, drawdowns = ends["Q_m3_d"].to_numpy(float), ends["drawdown_m"].to_numpy()
    held = [fit_curve(np.delete(rates, n), np.delete(drawdowns, n)).rate(s) for n, s in enumerate(drawdowns)]
    print("Error of each step's rate from the others, %:", (100 * (held / rates - 1)).round(1))


if __name__ == "__main__":
    heights(Path(sys.argv[1]))
    steps(Path(sys.argv[1]))
