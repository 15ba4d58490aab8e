"""Sited boreholes against random and even ones: ``python -m tests.benchmarks.siting [MAP [MINES]]``.

MAP is water_bearing or floor. On each synthetic mine the new holes measure the true fields, the map is
drawn again, and the gain is the fall in the share of the eight faces whose zone differs from the truth.
Random positions are drawn twice per mine. The ratios carry a 90 % bootstrap interval over the mines.
"""

import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np

import geohazard
from tests.tasks.campaigns import Campaign

FIRST_SEED = 100
COUNTS = (2, 5)
MINES = {"water_bearing": 60, "floor": 20}
RIVALS = ("random in the faces", "even in the faces", "random in the mine")


def measure(seed, kind, folder):
    """(counts, sited and each rival and the forecast, wrong and too safe), and the shares at the start."""
    campaign, gains = Campaign(seed, kind), []
    for count in COUNTS:
        sited, forecast = campaign.sited(folder, count)
        random = [campaign.gain(campaign.at_random(count, campaign.faces)) for _draw in range(2)]
        even, anywhere = campaign.evenly(count), campaign.at_random(count, campaign.mine.boundary)
        gains.append(
            [
                campaign.gain(sited),
                np.mean(random, axis=0),
                campaign.gain(even),
                campaign.gain(anywhere),
                (forecast, 0),
            ]
        )
    return gains, campaign.before


def ratio(ours, theirs):
    draws = np.random.default_rng(0).integers(len(ours), size=(2000, len(ours)))
    bases = theirs[draws].mean(axis=1)
    if np.percentile(bases, 5) <= 0:
        return "no sure gain"
    low, high = np.percentile(ours[draws].mean(axis=1) / bases, [5, 95])
    return f"{ours.mean() / theirs.mean():.1f} ({low:.1f} to {high:.1f})"


if __name__ == "__main__":
    warnings.simplefilter("ignore", geohazard.GeohazardWarning)
    kind = sys.argv[1] if len(sys.argv) > 1 else "water_bearing"
    seeds = range(FIRST_SEED, FIRST_SEED + int(sys.argv[2] if len(sys.argv) > 2 else MINES[kind]))
    with tempfile.TemporaryDirectory() as folder:
        gains, before = (
            100 * np.array(each)
            for each in zip(*(measure(seed, kind, Path(folder)) for seed in seeds), strict=True)
        )
    wrong, too_safe = before.mean(axis=0)
    print(f"{kind}, {len(seeds)} mines: {wrong:.1f} % wrong, {too_safe:.1f} % too safe.\n")
    print(
        "| holes | positions | gain, % of the faces | of it, too safe | sited over this |\n"
        + "|---" * 5
        + "|"
    )
    for count, found in zip(COUNTS, gains.transpose(1, 2, 3, 0), strict=True):
        (sited, too_safe), *rivals, (forecast, _none) = found
        own = f"{sited.mean():.2f} | {too_safe.mean():.2f}"
        print(f"| {count} | sited ({forecast.mean():.2f} forecast) | {own} | |")
        for name, (wrong, too_safe) in zip(RIVALS, rivals, strict=True):
            print(
                f"| {count} | {name} | {wrong.mean():.2f} | {too_safe.mean():.2f} | {ratio(sited, wrong)} |"
            )
