"""Faces' stated confidence against the truth: ``python -m tests.benchmarks.whole_faces [MINES]``.

Faces are 1,400 by 200 m, placed at random, and the truth is looked up every 20 m. Faces of the top class,
which cannot be worse, are left out. The first rows zone a log-normal inflow from 36 holes on 5 by 4 km. The
last two combine the water-bearing, floor and inrush zones of synthetic mines.
"""

import sys
import tempfile
import warnings
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

import geohazard
from geohazard import Variogram
from geohazard.geology.floor import damage_depth
from geohazard.geology.synthetic.ground import FACE_WIDTH, SEAM_DIP
from geohazard.spatial.simulation.waves import Waves
from geohazard.spatial.zoning.rule import combine
from tests.tasks.mines import write_study

FACES = 10
ORIGIN = np.array([37_432_000.0, 4_310_000.0])
IN_FACE = np.mgrid[10:1400:20, 10:200:20].reshape(2, -1).T
GROUNDS = {
    "smooth (Matérn 1.5, range 3.3 km)": (Variogram("matern", 3300, 1, 0), 0),
    "rough (exponential, 6 km)": (Variogram("exponential", 6000, 1, 0), 0),
    "rougher (exponential, 3 km)": (Variogram("exponential", 3000, 1, 0), 0),
    "the same, measured with error": (Variogram("exponential", 3000, 1, 0), 0.2),
    "smooth, measured with error": (Variogram("matern", 3300, 1, 0), 0.15),
    "finer than the holes (exponential, 1.2 km)": (Variogram("exponential", 1200, 1, 0), 0),
}
SECTIONS = "[water_bearing]\n[floor]\n[inrush]\ncases = 'inrush_cases.csv'"


def random_faces(rng):
    corners = ORIGIN + rng.uniform((200, 300), (3400, 3300), (FACES, 2))
    return corners, gpd.GeoDataFrame(
        geometry=shapely.box(*corners.T, *np.add(corners, (1400, 200)).T), crs=4525
    )


def beside_truth(zoning, verdicts, corners, true_classes):
    rows = []
    for corner, face in zip(corners, verdicts.itertuples(), strict=True):
        if face.worst_zone < len(zoning.scheme) and np.isfinite(face.confidence):
            truth, (window, cells) = true_classes(corner + IN_FACE), zoning.cells_in(face.geometry)
            area = 400 * (truth >= 3).sum()
            rows.append(
                {
                    "least sure cell": 1
                    - zoning.probabilities[(slice(face.worst_zone, None), *window)].sum(0)[cells].max(),
                    "confidence": face.confidence,
                    "true": truth.max() <= face.worst_zone,
                    "area's interval holds": face.hazardous_m2_low <= area <= face.hazardous_m2_high,
                }
            )
    return rows


def one_field(seed, variogram, error):
    rng = np.random.default_rng(seed)
    ground, xy = Waves.draw(variogram, 400, rng), rng.uniform(0, (5000, 4000), (36, 2))
    inflow = np.exp(1.4 * (ground.at(xy) + rng.normal(0, error, 36)) - 1.8)
    holes = gpd.GeoDataFrame({"unit_inflow": inflow}, geometry=shapely.points(ORIGIN + xy), crs=4525)
    corners, faces = random_faces(rng)
    result = geohazard.water_bearing_zoning(holes, faces=faces, cell_size=40)

    def true_classes(at):
        return result.zoning.scheme.classify(np.exp(1.4 * ground.at(at - ORIGIN) - 1.8))

    return beside_truth(result.zoning, result.faces, corners, true_classes)


def combined(seed, rough):
    with tempfile.TemporaryDirectory() as name:
        ground = write_study(Path(name), seed, "faults = 'faults.geojson'\n" * rough + SECTIONS, rough).ground
        outcomes = geohazard.run_study(Path(name, "study.toml")).study.outcomes
    truths = {"water_bearing": "unit_inflow", "floor": "inrush_coefficient", "inrush": "inrush_probability"}

    zonings = {key: outcomes[key].zoning for key in truths}

    def true_classes(at):
        classes = {
            key: zonings[key].scheme.classify(getattr(ground, name)(at)) for key, name in truths.items()
        }
        through = damage_depth(ground.mining_depth(at), SEAM_DIP, FACE_WIDTH) > ground.aquiclude_thickness(at)
        levels = (np.take(zonings[key].scheme.levels, own - 1) for key, own in classes.items())
        return np.max([4 * through, *levels], axis=0)

    zoning, found = combine([*zonings.values()]), []
    for draw in range(3):
        corners, faces = random_faces(np.random.default_rng([seed, draw]))
        verdicts = geohazard.faces(zoning, faces=faces).faces
        found += beside_truth(zoning, verdicts, corners, true_classes)
    return found


if __name__ == "__main__":
    warnings.simplefilter("ignore", geohazard.GeohazardWarning)
    mines = int(sys.argv[1]) if len(sys.argv) > 1 else 60
    cases = {title: (one_field, ground) for title, ground in GROUNDS.items()}
    cases |= {
        "three components, smooth mine": (combined, [False]),
        "the same, rough and faulted": (combined, [True]),
    }
    for title, (measure, settings) in cases.items():
        if sys.argv[2:] and sys.argv[2] not in title:
            continue
        rows = pd.DataFrame([row for seed in range(mines) for row in measure(100 + seed, *settings)])
        print(
            f"| {title} | {len(rows)} | " + " | ".join(f"{each:.2f}" for each in rows.mean()) + " |",
            flush=True,
        )
