"""Cokriging beside its peers: ``python -m tests.benchmarks.cokriging FOLDER [RSCRIPT]``.

FOLDER holds jura_all_metals.csv and illinois_coal_holes.csv. Each figure is the mean RMSE over the draws.
"Regression kriging" is a Bayesian ridge, kriged over all holes, plus its kriged residuals; for a deep
horizon it is the shallow one plus the kriged interval. RSCRIPT is an R that has gstat.
"""

import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from sklearn.linear_model import BayesianRidge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import geohazard
from geohazard import Cokriging, Kriging
from geohazard.geology.synthetic.mine import SyntheticMine
from geohazard.geology.water_classes import WATER_FACTOR_KEYS

DRAWS = 24
JURA = {"Cd": ["Ni", "Zn"], "Cu": ["Pb", "Ni", "Zn"], "Pb": ["Cu", "Ni", "Zn"], "Co": ["Ni", "Zn"]}
JURA |= {"Ni": ["Cd", "Co", "Cr", "Zn"]}
# Goovaerts's structures for Jura, fitted where all metals are known, then given all the covariates.
GSTAT = """
library(gstat); library(sp); files <- commandArgs(TRUE); rows <- read.csv(files[1]); g <- NULL
placed <- function(table) { coordinates(table) <- ~x + y; table }
metals <- names(rows)[-(1:2)]
for (name in metals) g <- gstat(g, name, as.formula(paste(name, "~1")), placed(na.omit(rows)))
start <- vgm(1, "Sph", 1300, add.to = vgm(1, "Sph", 200, 1))
g <- fit.lmc(variogram(g, cutoff = 2500, width = 125), g, start, correct.diagonal = 1.01)
for (name in metals[-1]) g$data[[name]]$data <- placed(rows)
write.csv(predict(g, placed(read.csv(files[2])), debug.level = 0)@data[1], files[3], row.names = FALSE)
"""


def synthetic_mines(noise=False):
    """100 holes with their logs, 25 of them tested, and some 300 places between them."""
    for seed in range(100, 100 + DRAWS):
        mine, rng = SyntheticMine(seed, 100, rough=False), np.random.default_rng(seed)
        tables, order = mine.tables(), rng.permutation(100)
        logged = geohazard.factors(tables["logs"], collars=tables["boreholes"]).table
        table = geohazard.read_table(pd.DataFrame(logged).drop(columns="geometry", errors="ignore"))
        factors = np.column_stack([table.numbers(key) for key in WATER_FACTOR_KEYS if table.find(key)])
        between = rng.uniform(mine.boundary.bounds[:2], mine.boundary.bounds[2:], (400, 2))
        xy = np.vstack([mine.xy[order], between[shapely.contains_xy(mine.boundary, *between.T)]])
        yield (
            xy,
            np.log(mine.ground.unit_inflow(xy)),
            rng.normal(size=factors.shape) if noise else factors[order],
            25,
        )


def jura_draws(jura, metal):
    for seed in range(DRAWS):
        rows = jura.sample(frac=1, random_state=seed)
        yield (
            rows[["x", "y"]].to_numpy(),
            np.log(rows[metal].to_numpy()),
            np.log(rows[JURA[metal]].to_numpy()[:125]),
            25,
        )


def deep_horizons(coal, upper, lower):
    for _name, square in coal.dropna(subset=[upper, lower]).groupby("square"):
        for seed in range(6 if len(square) >= 110 else 0):
            rows = square.sample(frac=1, random_state=seed)
            yield (
                rows[["easting", "northing"]].to_numpy(),
                rows[lower].to_numpy(),
                rows[[upper]].to_numpy()[:80],
                15,
            )


def compare(xy, truth, covariates, tested):
    """Rows for the places between the holes and for the untested holes."""
    holes = len(covariates)
    values = np.where(np.arange(holes) < tested, truth[:holes], np.nan)
    ridge = make_pipeline(StandardScaler(), BayesianRidge()).fit(covariates[:tested], truth[:tested])
    guide = covariates[:, 0] if covariates.shape[1] == 1 else ridge.predict(covariates)
    parts = (Kriging().fit(xy[:holes], each).predict(xy)[0] for each in (guide, values - guide))
    mean, std = Cokriging().fit(xy[:holes], values, covariates=covariates).predict(xy)
    errors = np.array([Kriging().fit(xy[:holes], values).predict(xy)[0], sum(parts), mean]) - truth
    held = np.abs(mean - truth) <= 1.645 * std + 1e-9
    return [
        [*np.sqrt(np.mean(errors[:, rows] ** 2, axis=1)), held[rows].mean()]
        for rows in (slice(holes, None), slice(tested, holes))
    ]


def by_gstat(rscript, rows, targets):
    with tempfile.TemporaryDirectory() as name:
        script, *files = (Path(name, each) for each in ("co.R", "rows.csv", "targets.csv", "found.csv"))
        script.write_text(GSTAT)
        rows.to_csv(files[0], index=False)
        targets.to_csv(files[1], index=False)
        subprocess.run([rscript, script, *files], check=True)
        return pd.read_csv(files[2]).iloc[:, 0].to_numpy()


def published_split(jura, metal, rscript, scale):
    """The metal at the 100 validation points, with the covariates known at all 359."""
    checked, rows = jura["split"] != "train", jura[["x", "y", metal, *JURA[metal]]].copy()
    rows.iloc[:, 2:] = scale(rows.iloc[:, 2:])
    truth, targets = rows[metal][checked].to_numpy(), rows[["x", "y"]][checked]
    rows[metal] = rows[metal].mask(checked)
    ours = Cokriging().fit(rows[["x", "y"]], rows[metal], covariates=rows[JURA[metal]]).predict(targets)[0]
    return [np.sqrt(np.mean((each - truth) ** 2)) for each in (by_gstat(rscript, rows, targets), ours)]


if __name__ == "__main__":
    warnings.simplefilter("ignore", geohazard.GeohazardWarning)
    jura, coal = (
        pd.read_csv(Path(sys.argv[1], name)) for name in ("jura_all_metals.csv", "illinois_coal_holes.csv")
    )
    if len(sys.argv) > 2:
        print("| Jura | gstat | ours | gstat, logarithms | ours, logarithms |\n|---|---|---|---|---|")
        for metal, others in JURA.items():
            scores = [
                s for scale in (np.asarray, np.log) for s in published_split(jura, metal, sys.argv[2], scale)
            ]
            print(
                f"| {metal} from {', '.join(others)} | " + " | ".join(f"{s:.3f}" for s in scores) + " |",
                flush=True,
            )
    sets = {
        "Synthetic mine, ln q": synthetic_mines(),
        "The same with factors of noise": synthetic_mines(noise=True),
        "Jura, ln Ni": jura_draws(jura, "Ni"),
        "Jura, ln Cu": jura_draws(jura, "Cu"),
        "Illinois, Herrin from Danville": deep_horizons(coal, "danville_top_m", "herrin_top_m"),
        "Illinois, Springfield from Herrin": deep_horizons(coal, "herrin_top_m", "springfield_top_m"),
    }
    print("\n| set | tested alone | regression kriging | ours | 90 % interval holds |\n|---|---|---|---|---|")
    for title, draws in sets.items():
        means = np.mean([compare(*draw) for draw in draws], axis=0)
        for where, row in zip(("between holes", "at untested holes"), means, strict=True):
            print(f"| {title}, {where} | " + " | ".join(f"{each:.3f}" for each in row) + " |", flush=True)
