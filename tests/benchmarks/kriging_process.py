"""``geohazard krige`` as a whole process: ``python -m tests.benchmarks.kriging_process``.

Each row is one process, from start to exit: reading a GeoPackage, the automatic fit, validation,
kriging and writing the GeoTIFF. The plain script does the first job with geopandas, PyKrige's automatic fit
and its default back end, and rasterio. It takes the grid in strips, or it would need over 10 GB.
Memory is the peak resident size. Linux only.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import geopandas as gpd
import numpy as np

SIDE = 10_000
PLAIN_SCRIPT = """
import sys
import geopandas, numpy, rasterio
from pykrige import OrdinaryKriging

holes = geopandas.read_file(sys.argv[1])
kriging = OrdinaryKriging(holes.geometry.x, holes.geometry.y, holes["value"], variogram_model="spherical")
x, y = 500_005 + 10.0 * numpy.arange(1000), 4_309_995 - 10.0 * numpy.arange(1000)
strips = [kriging.execute("grid", x, rows) for rows in numpy.split(y, 20)]
estimate, variance = numpy.concatenate(strips, axis=1)
transform = rasterio.transform.from_origin(500_000, 4_310_000, 10, 10)
with rasterio.open(sys.argv[2], "w", "GTiff", 1000, 1000, 2, holes.crs, transform, "float32") as file:
    file.write(numpy.array([estimate, numpy.sqrt(variance.clip(0))], "float32"))
"""


def write_points(path, count):
    rng = np.random.default_rng(count)
    x, y = rng.uniform(0, SIDE, (2, count))
    values = np.sin(x / 900) + np.cos(y / 700) + rng.normal(0, 0.2, count)
    positions = gpd.points_from_xy(x + 500_000, y + 4_300_000, crs="EPSG:4546")
    gpd.GeoDataFrame({"value": values}, geometry=positions).to_file(path)
    return path


def measure(*arguments):
    """Seconds and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _pid, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"This failed: {arguments}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def krige(points, cell_size, output):
    bounds = f"500000,4300000,{500_000 + SIDE},{4_300_000 + SIDE}"
    options = ["--field", "value", "--cell-size", cell_size, "--bounds", bounds, "-o", output]
    return measure("-m", "geohazard", "krige", points, *options)


def row(job, seconds, megabytes, remark=""):
    print(f"| {job} | {seconds:.1f} s | {megabytes:,.0f} MB | {remark} |", flush=True)


def main(folder):
    output, points = folder / "surface.tif", write_points(folder / "500.gpkg", 500)
    print("| job | time | memory | |\n|---|---|---|---|")
    plain = measure("-c", PLAIN_SCRIPT, points, output)
    row("plain script, 500 points, 1,000,000 cells", *plain)
    ours = sorted(krige(points, 10, output) for _run in range(3))[1]
    row("`krige`, the same (median of 3)", *ours, f"{plain[0] / ours[0]:.1f}x; target 10x")
    few, many = (write_points(folder / f"{count}.gpkg", count) for count in (100, 100_000))
    row("`krige`, 100 points, 100,000,000 cells", *krige(few, 1, output), "target 600 MB")
    row("`krige`, 100,000 points, 1,000,000 cells", *krige(many, 10, output), "target 1,000 MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
