"""Kriging speed beside PyKrige and GSTools: ``python -m tests.benchmarks.kriging_speed``.

Estimate and standard deviation on a grid over a 10 km square, with a given variogram (range 3 km, partial
sill 1, nugget 0.05), set-up included and imports not. Every peer first does a strip of the grid. Those
within three times the fastest then do all of it twice, and the best time counts. GeoHazard's is the median of
five runs after an untimed one. The last column is the largest difference between the two, in estimate or
variance, over all cells.
"""

import statistics
import sys
import time
from functools import partial

import gstools
import numpy as np
import shapely
from pykrige import OrdinaryKriging

from geohazard import Grid, Kriging, Variogram

SIDE = 10_000.0
PARAMETERS = {"range": 3000.0, "psill": 1.0, "nugget": 0.05}
# points, cells along a side, model, neighbours, layout, target
CASES = [
    (48, 1000, "spherical", None, "even", "8x"),
    (500, 500, "spherical", None, "even", "30x"),
    (500, 500, "exponential", None, "even", "12x"),
    (2000, 300, "spherical", None, "even", "25x"),
    (5000, 500, "spherical", 32, "even", "5x"),
    (500, 500, "spherical", None, "clustered", ""),
    (5000, 500, "spherical", 32, "clustered", ""),
    (500, 2000, "spherical", None, "thin boundary", ""),
]


def layout_of(count, layout):
    """Positions, values and a boundary. The thin one is a diagonal strip with 3 % of the square's area."""
    rng = np.random.default_rng(count)
    xy, boundary = rng.uniform(0, SIDE, (count, 2)), None
    if layout == "clustered":
        xy = xy[rng.integers(12, size=count)] + rng.normal(0, SIDE / 40, (count, 2))
    if layout == "thin boundary":
        xy = xy[:, :1] + rng.normal(0, 100, (count, 2))
        boundary = shapely.LineString([(0, 0), (SIDE, SIDE)]).buffer(106)
    return xy, np.sin(xy[:, 0] / 900) + np.cos(xy[:, 1] / 700) + rng.normal(0, 0.2, count), boundary


def ours(xy, values, model, neighbors, grid, boundary):
    kriging = Kriging(Variogram(model, **PARAMETERS), neighbors=neighbors).fit(xy, values)
    surface = kriging.grid(grid, boundary)
    return surface.estimate, surface.std


def pykrige(backend, xy, values, model, neighbors, targets):
    kriging = OrdinaryKriging(*xy.T, values, variogram_model=model, variogram_parameters=dict(PARAMETERS))
    return kriging.execute("points", *targets.T, backend=backend, n_closest_points=neighbors)


def gstools_rust(xy, values, model, _neighbors, targets):
    shape, length = (gstools.Spherical, 3000) if model == "spherical" else (gstools.Exponential, 1000)
    kriging = gstools.krige.Ordinary(shape(dim=2, var=1, len_scale=length, nugget=0.05), xy.T, values)
    return kriging(targets.T, return_var=True)


def timed(function, *arguments):
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def fastest_peer(xy, values, model, neighbors, targets):
    # Only these two of PyKrige's back ends have a moving neighbourhood, and GSTools has none.
    peers = {f"PyKrige {backend}": partial(pykrige, backend) for backend in ("C", "loop")}
    if not neighbors:
        peers |= {"PyKrige vectorized": partial(pykrige, "vectorized"), "GSTools": gstools_rust}
    strip = targets[: len(targets) // 40]
    trial = {name: timed(peer, xy, values, model, neighbors, strip)[0] for name, peer in peers.items()}
    close = [name for name in peers if trial[name] <= 3 * min(trial.values())]
    runs = [(name, *timed(peers[name], xy, values, model, neighbors, targets)) for name in 2 * close]
    return min(runs, key=lambda run: run[1])


def main(cases):
    print("| points | cells | model | layout | GeoHazard | fastest peer | ratio | target | difference |")
    print("|---" * 9 + "|")
    for count, side, model, neighbors, layout, target in cases:
        xy, values, boundary = layout_of(count, layout)
        grid = Grid.from_bounds((0, 0, SIDE, SIDE), SIDE / side)
        job = partial(ours, xy, values, model, neighbors, grid, boundary)
        estimate, std = job()
        seconds = statistics.median(timed(job)[0] for _run in range(5))
        inside = np.isfinite(estimate)
        name, theirs, (mean, variance) = fastest_peer(
            xy, values, model, neighbors, grid.centres(*np.nonzero(inside))
        )
        difference = max(np.abs(estimate[inside] - mean).max(), np.abs(std[inside] ** 2 - variance).max())
        points = f"{count:,}, {neighbors} neighbours" if neighbors else f"{count:,}"
        print(
            f"| {points} | {inside.sum():,} | {model} | {layout} | {seconds:.3f} s | {name}, {theirs:.2f} s "
            f"| {theirs / seconds:.1f}x | {target} | {difference:.0e} |",
            flush=True,
        )


if __name__ == "__main__":
    main([CASES[int(number)] for number in sys.argv[1:]] or CASES)
