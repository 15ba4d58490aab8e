"""The floor check against synthetic mines' truth: ``python -m tests.benchmarks.floor_truth [MINES]``.

Each mine is rough and faulted, and has 80 holes. The first table gives means over the mines, as shares of the
assessed ground, for the chance of exceeding 0.06 MPa/m and the default risk of 20 %. The second pools the
cells of the runs with faults by that chance. The third is of simulated floors with throws of 40 to 90 m.
"""

import sys
import warnings

import numpy as np
import pandas as pd
import shapely

import geohazard
from geohazard.geology.synthetic.mine import SyntheticMine
from tests.study.test_faulted_floor import errors_near_faults

FIRST_SEED = 20
LIMIT, RISK = 0.06, 0.2
BINS = (0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98, 1)
# Which of the holes, in random order, record each quantity.
MOST = {"aquiclude_thickness": (0, 80), "seam_floor_elevation": (0, 80), "water_level": (0, 64)}
FEW = {"aquiclude_thickness": (0, 30), "seam_floor_elevation": (0, 60), "water_level": (68, 80)}
GAUGED = {"aquiclude_thickness": (0, 25), "water_pressure": (0, 25)}
RUNS = {
    "thickness and seam at 80 holes, level at 64": (MOST, True),
    "the same, without the faults": (MOST, False),
    "thickness at 30, seam at 60, level at 12 others": (FEW, True),
    "thickness and pressure at the same 25": (GAUGED, True),
}
HEADERS = (
    "cleared, but over",
    "the map expects",
    "verdict right",
    "90 % interval of T holds",
    "within 250 m of faults",
)


def cells_of(seed, records, faulted):
    mine, rng = SyntheticMine(seed), np.random.default_rng(seed)
    ground, xy, faults = mine.ground, rng.permutation(mine.xy), mine.layers()["faults"]
    gauge = rng.normal(0, 1, len(xy))
    measured = {
        "aquiclude_thickness": ground.aquiclude_thickness(xy),
        "seam_floor_elevation": ground.collar_elevation(xy) - ground.mining_depth(xy),
        "water_level": ground.water_level(xy) + gauge,
        "water_pressure": ground.water_pressure(xy) + 0.00981 * gauge,
    }
    columns = {key: pd.Series(measured[key]).iloc[slice(*rows)] for key, rows in records.items()}
    holes = pd.DataFrame(xy, columns=["easting", "northing"]).assign(**columns)
    result = geohazard.floor(
        holes, crs="EPSG:4525", boundary=mine.boundary, faults=faults if faulted else None, cell_size=50
    )
    surface = result.surfaces["inrush_coefficient"]
    assessed = np.isfinite(surface.estimate)
    centres = surface.grid.centres(*np.nonzero(assessed))
    truth, (low, high) = (
        ground.inrush_coefficient(centres),
        (surface.quantile(each)[assessed] for each in (0.05, 0.95)),
    )
    return pd.DataFrame(
        {
            "chance": result.zoning.probabilities[2:, assessed].sum(axis=0).clip(0, 1),
            "over": truth > LIMIT,
            "held": (low <= truth) & (truth <= high),
            "near": shapely.dwithin(faults.union_all(), shapely.points(centres), 250),
        }
    ).dropna()


def shares(cells):
    cleared = cells["chance"] <= RISK
    wrong, expected, right = cleared & cells["over"], cleared * cells["chance"], cleared != cells["over"]
    return [each.mean() for each in (wrong, expected, right, cells["held"], cells["held"][cells["near"]])]


if __name__ == "__main__":
    warnings.simplefilter("ignore", geohazard.GeohazardWarning)
    seeds, pooled = range(FIRST_SEED, FIRST_SEED + int(sys.argv[1] if len(sys.argv) > 1 else 30)), []
    print("| records | " + " | ".join(HEADERS) + " |\n" + "|---" * (len(HEADERS) + 1) + "|")
    for title, (records, faulted) in RUNS.items():
        mines = [cells_of(seed, records, faulted) for seed in seeds]
        pooled += mines * faulted
        means = np.mean([*map(shares, mines)], axis=0)
        print(f"| {title} | " + " | ".join(f"{100 * each:.1f} %" for each in means) + " |", flush=True)
    cells = pd.concat(pooled)
    means = 100 * cells.groupby(pd.cut(cells["chance"], BINS, include_lowest=True), observed=True).mean()
    print("\n| mean chance, % | " + " | ".join(f"{each:.1f}" for each in means["chance"]) + " |")
    print("|---" * (len(means) + 1) + "|")
    print("| truly over, % | " + " | ".join(f"{each:.1f}" for each in means["over"]) + " |")
    print("\n| within 250 m of two faults | RMSE of T, MPa/m | 90 % interval holds |\n|---|---|---|")
    for effect, given in ((1, False), (1, True), (0, False), (0, True)):
        error, held = np.hstack([errors_near_faults(seed, "through", given, effect) for seed in seeds])
        title = f"{'thrown' if effect else 'without effect'}, {'given' if given else 'not given'}"
        print(f"| {title} | {np.sqrt(np.mean(error**2)):.5f} | {100 * held.mean():.0f} % |", flush=True)
