"""Drills a synthetic mine again, and measures how much wrongly zoned ground that removes from its faces.

The maps are redrawn here from kriging alone, with every variogram fitted anew, apart from the code that
chose the holes.
"""

import numpy as np
import pandas as pd
import shapely
from scipy.cluster.vq import kmeans2
from scipy.special import ndtri

import geohazard
from geohazard import Grid, Kriging
from geohazard.geology.synthetic.mine import SyntheticMine
from tests.tasks.mines import QUICK

CAUTION = ndtri(0.8)


class Campaign:
    """``kind`` is water_bearing, from the 36 pump-tested holes, or floor, from all 80 and their 64 levels."""

    def __init__(self, seed, kind):
        self.mine, self.kind, self.rng = SyntheticMine(seed), kind, np.random.default_rng(seed)
        ground, holes = self.mine.ground, self.mine.boreholes()
        self.faces = self.mine.faces().union_all()
        grid = Grid.from_bounds(self.faces.bounds, 25)
        self.cells = grid.centres(*np.nonzero(grid.mask(self.faces)))
        everywhere = np.ones(len(holes), bool)
        self.fields = {
            "water_bearing": {"unit_inflow": (ground.unit_inflow, holes["unit_inflow"].notna())},
            "floor": {
                "water_level": (ground.water_level, holes["water_level_m"].notna()),
                "seam_floor_elevation": (
                    lambda xy: ground.collar_elevation(xy) - ground.mining_depth(xy),
                    everywhere,
                ),
                "aquiclude_thickness": (ground.aquiclude_thickness, everywhere),
            },
        }[kind]
        self.before = self.errors(np.empty((0, 2)))

    def sited(self, folder, count, **settings):
        """The product's holes, and the share of the faces that it expects them to put right."""
        xy = self.mine.xy
        columns = {key: np.where(known, field(xy), np.nan) for key, (field, known) in self.fields.items()}
        pd.DataFrame({"easting": xy[:, 0], "northing": xy[:, 1], **columns}).to_csv(
            folder / "holes.csv", index=False
        )
        for name in ("faces", "boundary"):
            (folder / f"{name}.geojson").write_text(self.mine.layers()[name].to_json())
        result = geohazard.site(
            folder / "holes.csv",
            crs="EPSG:4525",
            faces=folder / "faces.geojson",
            boundary=folder / "boundary.geojson",
            count=count,
            output=folder / "out",
            **QUICK | settings,
        )
        return np.array(result["positions"]), result["gain_m2"] / result["planned_m2"]

    def at_random(self, count, area):
        xy = self.rng.uniform(area.bounds[:2], area.bounds[2:], (200 * count, 2))
        return xy[shapely.contains_xy(area, *xy.T)][:count]

    def evenly(self, count):
        """The centres of the most compact parts that the faces divide into."""
        return kmeans2(self.cells, count, iter=30, minit="++", seed=self.rng)[0]

    def gain(self, new):
        """The fall in the shares of the faces that are wrongly zoned, and zoned too safe."""
        return self.before - self.errors(new)

    def errors(self, new):
        moments, truths = [], []
        for key, (field, known) in self.fields.items():
            xy = np.vstack([self.mine.xy[known], new])
            kriging = Kriging(transform="log" if key == "unit_inflow" else None).fit(xy, field(xy))
            moments.append(kriging.predict_gaussian(self.cells))
            truths.append(field(self.cells))
        if self.kind == "water_bearing":
            ((mean, std),), breaks = moments, np.log([[0.1], [1], [5]])
            shown, truth = mean + CAUTION * std > breaks, np.log(truths[0]) > breaks
        else:
            (level, a), (seam, b), (thickness, c) = moments
            slopes = np.array([[0.06], [0.1]]) / 0.00981 - 1
            shown = level - seam - slopes * thickness + CAUTION * np.sqrt(a**2 + b**2 + (slopes * c) ** 2) > 0
            truth = truths[0] - truths[1] > slopes * truths[2]
        shown, truth = shown.sum(axis=0), truth.sum(axis=0)
        return np.array([np.mean(shown != truth), np.mean(shown < truth)])
