"""Kriging within 250 m of faults: ``python -m tests.benchmarks.kriging_faults [MINES]``.

A seam of 5 by 4 km is thrown by 40 to 90 m. Each cell gives the RMSE over that of kriging which ignores the
faults, and how much the 90 % interval holds. Times are CPU time to fit and to fill 200,000 cells.
"""

import sys
import time

import numpy as np

from geohazard import Grid, Kriging
from geohazard.spatial.faulting.traces import Faults
from tests.spatial.faulted import HEIGHT, LAYOUTS, WIDTH, faulted_seam

COLUMNS = ("faults ignored", "no throws", "throws", "throws and sides", "faults without effect")


def scores(layout, seed, holes):
    for effect in (1, 0):
        lines, throws, xy, values, checks, truth = faulted_seam(layout, seed, holes, effect)
        stated = [Faults(lines, throws), Faults(lines, throws, np.where(throws > 0, "right", "left"))]
        for faults in [None, lines, *stated * effect]:
            estimate, std = Kriging(faults=faults).fit(xy, values).predict(checks)
            yield np.mean((estimate - truth) ** 2), np.mean(np.abs(estimate - truth) <= 1.645 * std)


def seconds(layout, faulted):
    lines, _throws, xy, values, *_checks = faulted_seam(layout, 0)
    start = time.process_time()
    Kriging(faults=lines if faulted else None).fit(xy, values).grid(
        Grid.from_bounds((0, 0, WIDTH, HEIGHT), 10)
    )
    return time.process_time() - start


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]) if sys.argv[1:] else 20)
    print("| faults | holes | " + " | ".join(COLUMNS) + " |\n" + "|---" * (len(COLUMNS) + 2) + "|")
    for layout, holes in [("through", 24), *((layout, 60) for layout in LAYOUTS)]:
        squared, held = np.mean([list(scores(layout, seed, holes)) for seed in seeds], axis=0).T
        ratios = np.sqrt(squared / squared[[0, 0, 0, 0, 4, 4]])
        cells = [f"{ratios[each]:.2f}, {100 * held[each]:.0f} %" for each in (0, 1, 2, 3, 5)]
        print(f"| {layout} | {holes} | " + " | ".join(cells) + " |", flush=True)
    for layout in ("through", "swarm"):
        plain, faulted = np.min(
            [[seconds(layout, each) for each in (False, True)] for _run in range(5)], axis=0
        )
        print(f"{layout}: {faulted:.3f} s with faults, {plain:.3f} s without: {faulted / plain:.1f} times")
