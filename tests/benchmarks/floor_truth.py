"""The floor check against synthetic mines' truth: ``python -m tests.benchmarks.floor_truth [MINES]``.

Each mine has 80 holes. The first table gives means over the mines, as shares of the assessed ground, at the
default risk of 20 %. The second pools the cells of all runs by their chance of exceeding 0.06 MPa/m.
"""

import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import geohazard
from geohazard.geology.synthetic.mine import SyntheticMine
from geohazard.io.raster.surface import read_surface
from geohazard.io.raster.zoning import read_zoning
from tests.tasks.mines import QUICK, beside_truth, interval_holds

FIRST_SEED = 20
BINS = (0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98, 1)
# Which of the holes, in random order, record each quantity.
RECORDS = {
    "thickness and seam at 80 holes, level at 64": {"thickness": (0, 80), "seam": (0, 80), "level": (0, 64)},
    "thickness at 30, seam at 60, level at 12 others": {
        "thickness": (0, 30),
        "seam": (0, 60),
        "level": (68, 80),
    },
    "thickness and pressure at the same 25": {"thickness": (0, 25), "pressure": (0, 25)},
}
HEADERS = ("truth worse than shown", "the map expects", "zone right", "90 % interval of T holds")


def measure(seed, records, folder):
    mine = SyntheticMine(seed)
    ground, xy = mine.ground, np.random.default_rng(seed).permutation(mine.xy)
    truths = {
        "thickness": ("aquiclude_thickness", ground.aquiclude_thickness(xy)),
        "seam": ("seam_floor_elevation", ground.collar_elevation(xy) - ground.mining_depth(xy)),
        "level": ("water_level", ground.water_level(xy)),
        "pressure": ("water_pressure", ground.water_pressure(xy)),
    }
    columns = {truths[key][0]: pd.Series(truths[key][1]).iloc[slice(*rows)] for key, rows in records.items()}
    pd.DataFrame({"easting": pd.Series(xy[:, 0]), "northing": pd.Series(xy[:, 1]), **columns}).to_csv(
        folder / "holes.csv", index=False
    )
    (folder / "boundary.geojson").write_text(mine.layers()["boundary"].to_json())
    result = geohazard.floor(
        folder / "holes.csv",
        crs="EPSG:4525",
        boundary=folder / "boundary.geojson",
        output=folder / "out",
        **QUICK,
    )
    shares, zoning = (
        beside_truth(result["zoning"], ground.inrush_coefficient),
        read_zoning(result["zoning"]).zoning,
    )
    held = interval_holds(read_surface(result["inrush_coefficient"]).surface, ground.inrush_coefficient)
    cells = {
        "chance": zoning.probabilities[2:, zoning.assessed].sum(axis=0).clip(0, 1),
        "over": ground.inrush_coefficient(zoning.grid.centres(*np.nonzero(zoning.assessed))) > 0.06,
    }
    return [shares["worse"], shares["expected_worse"], shares["right"], held], pd.DataFrame(cells)


if __name__ == "__main__":
    warnings.simplefilter("ignore", geohazard.GeohazardWarning)
    seeds, pooled = range(FIRST_SEED, FIRST_SEED + int(sys.argv[1] if len(sys.argv) > 1 else 30)), []
    print("| records | " + " | ".join(HEADERS) + " |\n" + "|---" * (len(HEADERS) + 1) + "|")
    for title, records in RECORDS.items():
        with tempfile.TemporaryDirectory() as folder:
            shares, cells = zip(*(measure(seed, records, Path(folder)) for seed in seeds), strict=True)
        pooled += cells
        print(
            f"| {title} | " + " | ".join(f"{100 * each:.1f} %" for each in np.mean(shares, axis=0)) + " |",
            flush=True,
        )
    cells = pd.concat(pooled)
    means = 100 * cells.groupby(pd.cut(cells["chance"], BINS, include_lowest=True), observed=True).mean()
    print("\n| mean chance, % | " + " | ".join(f"{each:.1f}" for each in means["chance"]) + " |")
    print("|---" * (len(means) + 1) + "|")
    print("| truly over, % | " + " | ".join(f"{each:.1f}" for each in means["over"]) + " |")
