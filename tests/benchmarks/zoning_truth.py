"""Zonings of synthetic mines against their true fields: ``python -m tests.benchmarks.zoning_truth [MINES]``.

Each mine is rough and faulted, and has 80 holes, 36 of them pump-tested with error, and 60 inrush cases.
Figures are means over the mines, as shares of the assessed ground, at the default risk of 20 %.
"""

import sys
import tempfile
import warnings
from pathlib import Path

import pandas as pd

import geohazard
from geohazard.io.raster.surface import read_surface
from tests.tasks.mines import beside_truth, interval_holds, write_study

FIRST_SEED = 100
STUDIES = {
    "water-bearing, default": ("water_bearing", "", "unit_inflow"),
    "water-bearing, measured holes alone": ("water_bearing", "predicted_holes = 'never'", "unit_inflow"),
    "water-bearing, classes": ("water_bearing", "krige = 'classes'", "unit_inflow"),
    "water-bearing, codes": ("water_bearing", "krige = 'codes'", "unit_inflow"),
    "inrush": ("inrush", "cases = 'inrush_cases.csv'", "inrush_probability"),
}
HEADERS = {
    "worse": "truth worse than shown",
    "expected_worse": "the map expects",
    "right": "zone right",
    "far_too_cautious": "two or more classes too cautious",
    "likely_right": "most likely class right",
    "held": "90 % interval holds",
}


def measure(seed, section, settings, field):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        mine = write_study(folder, seed, f"faults = 'faults.geojson'\n[{section}]\n{settings}", rough=True)
        truth = getattr(mine.ground, field)
        result = geohazard.run_study(folder / "study.toml", output=folder / "out")
        figures = beside_truth(folder / "out" / f"{section}_zones.tif", truth)
        if field in result.files:
            figures["held"] = interval_holds(read_surface(result[field]).surface, truth)
        return figures


if __name__ == "__main__":
    warnings.simplefilter("ignore", geohazard.GeohazardWarning)
    seeds = range(FIRST_SEED, FIRST_SEED + int(sys.argv[1] if len(sys.argv) > 1 else 30))
    print("| map | " + " | ".join(HEADERS.values()) + " |\n" + "|---" * (len(HEADERS) + 1) + "|")
    for title, study in STUDIES.items():
        means = pd.DataFrame([measure(seed, *study) for seed in seeds]).mean()
        cells = [f"{100 * means[name]:.1f} %" if name in means else "" for name in HEADERS]
        print(f"| {title} | " + " | ".join(cells) + " |", flush=True)
