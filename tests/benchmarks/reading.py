"""Reading boreholes against pandas.read_csv and geopandas.points_from_xy on a clean file.

    python tests/benchmarks/reading.py [ROWS]

Each file has 100,000 seeded rows of a name, two coordinates, five measurements and a rock name. GeoHazard's
time is that of `read_boreholes`, which also checks every measurement. The reference always reads the clean
file. Times are the best of five runs that alternate between the two, after imports. The target is 3.
"""

import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import geopandas
import numpy as np
import pandas as pd

from geohazard import read_boreholes

CHINESE = [
    "孔号",
    "Y坐标",
    "X坐标",
    "单位涌水量",
    "水压/MPa",
    "隔水层厚度（m）",
    "岩芯采取率",
    "采深",
    "岩性",
]


def boreholes(rows):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "borehole": [f"ZK{number}" for number in range(rows)],
            "x": rng.uniform(37_430_000, 37_440_000, rows).round(3),
            "y": rng.uniform(4_310_000, 4_320_000, rows).round(3),
            "unit_inflow": rng.lognormal(-2, 1, rows).round(4),
            "water_pressure_mpa": rng.uniform(0.5, 5, rows).round(2),
            "aquiclude_thickness_m": rng.uniform(20, 90, rows).round(1),
            "core_recovery": rng.uniform(0.5, 1, rows).round(2),
            "mining_depth_m": rng.uniform(200, 700, rows).round(1),
            "rock": rng.choice(["mudstone", "siltstone", "sandstone"], rows),
        }
    )


def write_files(folder, rows):
    clean = boreholes(rows)
    untidy = clean.astype({"unit_inflow": object, "water_pressure_mpa": object})
    untidy.loc[::50, "unit_inflow"], untidy.loc[::70, "water_pressure_mpa"] = "<0.001", "未测"
    untidy = untidy.set_axis(CHINESE, axis=1).to_csv(index=False, lineterminator="\r\n")
    contents = {
        "clean CSV": clean.to_csv(index=False).encode(),
        "semicolons and decimal commas": clean.to_csv(index=False, sep=";", decimal=",").encode(),
        "GBK, title, footer, northing in X, <0.001 and 未测": f"钻孔一览表\r\n{untidy}备注：无\r\n".encode(
            "gbk"
        ),
    }
    for number, (name, content) in enumerate(contents.items()):
        (path := folder / f"{number}.csv").write_bytes(content)
        yield name, path


def reference(path):
    frame = pd.read_csv(path)
    return geopandas.GeoDataFrame(frame, geometry=geopandas.points_from_xy(frame.x, frame.y), crs=4525)


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main(rows=100_000):
    warnings.simplefilter("ignore")
    print(f"| {rows:,} rows | GeoHazard (s) | pandas and geopandas (s) | ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        files = dict(write_files(Path(folder), rows))
        for name, path in files.items():
            works = partial(read_boreholes, path, crs=4525), partial(reference, files["clean CSV"])
            assert works[0]().geometry.geom_equals(works[1]().geometry).all()
            ours, theirs = np.min([[seconds(work) for work in works] for _run in range(5)], axis=0)
            print(f"| {name} | {ours:.3f} | {theirs:.3f} | {ours / theirs:.2f} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
