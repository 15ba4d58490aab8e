"""Synthetic mines on disk, and their zonings set beside the truth."""

import numpy as np

from geohazard.geology.synthetic.mine import SyntheticMine
from geohazard.io.raster.zoning import read_zoning
from geohazard.tasks.sample.files import write_mine

QUICK = {"maps": "none", "report": False, "cell_size": 50}
_TOP = """
boreholes = "boreholes.csv"
crs = "EPSG:4525"
boundary = "boundary.geojson"
cell_size = 50
maps = "none"
report = false
constants = {face_width = 160, seam_dip = 5}
logs = {logs = "logs.csv", seam = "Seam 5", aquifer = "Ordovician"}
"""


def write_study(folder, seed, sections, rough=False):
    """The files of a mine, with a study of these sections alone. Returns the mine."""
    mine = SyntheticMine(seed, rough=rough)
    folder.mkdir(exist_ok=True)
    write_mine(mine, folder.joinpath)
    (folder / "study.toml").write_text(_TOP + sections, encoding="utf-8")
    return mine


def beside_truth(path, true_field):
    """Shares of the assessed ground, for the zoning raster at this path."""
    zoning = read_zoning(path).zoning
    cells = zoning.assessed
    truth = zoning.scheme.classify(true_field(zoning.grid.centres(*np.nonzero(cells))))
    return {
        "worse": np.mean(truth > zoning.zones[cells]),
        "expected_worse": zoning.chance_worse[cells].mean(),
        "right": np.mean(truth == zoning.zones[cells]),
        "far_too_cautious": np.mean(truth + 1 < zoning.zones[cells]),
        "likely_right": np.mean(truth == zoning.likely[cells]),
    }


def interval_holds(surface, true_field):
    """The share of the ground where the truth lies within the surface's 90 % interval."""
    cells = ~np.isnan(surface.gaussian_mean)
    truth = true_field(surface.grid.centres(*np.nonzero(cells)))
    return np.mean((surface.quantile(0.05)[cells] <= truth) & (truth <= surface.quantile(0.95)[cells]))
