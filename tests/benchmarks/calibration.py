"""Whether stated chances hold on rough ground: ``python -m tests.benchmarks.calibration [FOLDER]``.

The folder holds illinois_coal_holes.csv and canterbury_specific_capacity.csv; the synthetic mines need none.
gstat is set beside GeoHazard if ``Rscript`` is on the path. Both get the same holes and the same zoning rule.

Illinois: in each square, three sets of 40 holes in file order each predict up to 400 others. The classes
break at the quartiles of those 40, and low values are the dangerous ones. Canterbury: 30 draws of 40 wells
predict ln q at the rest, in the regulation's classes. Synthetic: 30 mines, with the truth at 400 places.
"""

import sys
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely
from scipy.stats import gmean

from geohazard import Faults, GeohazardWarning, Kriging
from geohazard.geology.synthetic.mine import SyntheticMine
from geohazard.spatial.tails import NORMAL
from tests.benchmarks.gstat import gstat_kriging

LEVELS = (0.6, 0.9, 0.99, 0.999)
RISKS = (0.2, 0.01)
INFLOW_BREAKS = np.log([0.1, 1, 5])


class Case(NamedTuple):
    xy: np.ndarray
    values: np.ndarray
    checks: np.ndarray
    truth: np.ndarray
    breaks: np.ndarray
    faults: Faults | None = None


def split(rows, breaks=None):
    known, rest = rows[:40], rows[40:440]
    breaks = np.quantile(known[:, 2], [0.25, 0.5, 0.75]) if breaks is None else breaks
    return Case(known[:, :2], known[:, 2], rest[:, :2], rest[:, 2], breaks)


def illinois(folder, column):
    holes = pd.read_csv(folder / "illinois_coal_holes.csv").drop_duplicates(["easting", "northing"])
    for _square, own in holes.groupby("square"):
        rows = own[["easting", "northing", column]].dropna().to_numpy() * (1, 1, -1)
        yield from (split(np.roll(rows, -start, axis=0)) for start in (0, 40, 80))


def canterbury(folder):
    wells = pd.read_csv(folder / "canterbury_specific_capacity.csv").drop_duplicates(["x", "y"])
    rows = np.column_stack([wells["x"], wells["y"], np.log(wells["q_L_s_m"])])
    return (split(np.random.default_rng(seed).permutation(rows), INFLOW_BREAKS) for seed in range(30))


def synthetic(field, within=np.inf):
    for seed in range(100, 130):
        mine = SyntheticMine(seed)
        lines, holes = mine.layers()["faults"].geometry, mine.boreholes()
        places = np.random.default_rng(seed).uniform(*np.reshape(mine.boundary.bounds, (2, 2)), (4000, 2))
        near = shapely.distance(lines.union_all(), shapely.points(places)) < within
        checks = places[near & shapely.contains_xy(mine.boundary, *places.T)][:400]
        if field == "unit_inflow":
            values, truth = np.log(holes[field].to_numpy()), np.log(mine.ground.unit_inflow(checks))
            breaks = INFLOW_BREAKS
        else:
            values = holes["water_pressure_mpa"].to_numpy() / mine.ground.aquiclude_thickness(mine.xy)
            truth, breaks = mine.ground.inrush_coefficient(checks), np.array([0.06, 0.1])
        known = ~np.isnan(values)
        yield Case(mine.xy[known], values[known], checks, truth, breaks, Faults(lines, area=mine.boundary))


def figures(case, mean, std, tails):
    """The RMSE, what each interval holds, and at each risk the share worse than shown and that expected."""
    below = tails.cdf((case.truth - mean) / std)
    exceeded = np.vstack([tails.cdf((mean - case.breaks[:, None]) / std), 0 * mean])
    found = [
        np.sqrt(np.mean((mean - case.truth) ** 2)),
        *(np.mean(abs(2 * below - 1) <= each) for each in LEVELS),
    ]
    for risk in RISKS:
        shown = (exceeded > risk).sum(axis=0)
        found += [
            np.mean(np.searchsorted(case.breaks, case.truth) > shown),
            np.choose(shown, exceeded).mean(),
        ]
    return found


def rows_of(title, cases):
    fits = [Kriging(faults=case.faults).fit(case.xy, case.values) for case in cases]
    found = {
        "GeoHazard": [
            figures(case, *fit.predict(case.checks), fit.tails_)
            for case, fit in zip(cases, fits, strict=True)
        ]
    }
    if theirs := gstat_kriging([case[:3] for case in cases]):
        found["gstat"] = [figures(case, *each, NORMAL) for case, each in zip(cases, theirs, strict=True)]
    # Where gstat gives no answer, the case counts for neither.
    tables = np.array([*found.values()])
    tables = tables[:, np.isfinite(tables[-1, :, 0])]
    for name, table in zip(found, tables, strict=True):
        shares = 100 * table[:, 1:].mean(axis=0)
        cells = [f"{gmean(table[:, 0] / tables[-1, :, 0]):.3f}", *(f"{each:.1f}" for each in shares[:4])]
        cells += [f"{worse:.2f} ({expected:.2f})" for worse, expected in shares[4:].reshape(-1, 2)]
        print(f"| {title if name == 'GeoHazard' else ''} | {name} | " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore", GeohazardWarning)
    headers = [
        "ground",
        "",
        "RMSE",
        *(f"{100 * each:g} %" for each in LEVELS),
        *(f"risk {each}" for each in RISKS),
    ]
    print("| " + " | ".join(headers) + " |\n" + "|---" * len(headers) + "|")
    for folder in map(Path, sys.argv[1:2]):
        rows_of("Illinois, seam top", [*illinois(folder, "herrin_top_m")])
        rows_of("Illinois, seam thickness", [*illinois(folder, "herrin_thick_m")])
        rows_of("Canterbury, ln q", [*canterbury(folder)])
    rows_of("Synthetic, ln q", [*synthetic("unit_inflow")])
    rows_of("Synthetic, T within 250 m of faults", [*synthetic("inrush_coefficient", 250)])
