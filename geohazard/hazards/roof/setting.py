"""The seam's depth and dip: whether the fractures reach the surface, and whether the formulas hold."""

from typing import Any

import numpy as np

from geohazard.geology.roof import GREATEST_DEPTH, STEEPEST_DIP, THICKEST_LIFT
from geohazard.hazards.field import Field
from geohazard.hazards.hazard import Hazard
from geohazard.hazards.mine import Mine
from geohazard.hazards.sites import FaceFactor, Greatest, Sites
from geohazard.spatial.normal import Normal

_LEAST_FOR_A_PLANE = 6


class Setting:
    """The ``depth`` is kriged only where some hole lies shallow or deep enough for it to matter."""

    def __init__(self, check: Hazard, highest: np.ndarray) -> None:
        mine, self.by_formula = check.mine, check.section.height_ratio is None
        depth, self.dip = mine.numbers("mining_depth"), FaceFactor.of(mine, "seam_dip")
        self.deepest = np.inf if "calibrated" in check.findings else GREATEST_DEPTH
        self.depth: Field | Greatest | None = None
        if ((depth < np.fmax.reduce(highest)) | (depth > self.deepest)).any():
            self.depth = check.krige_or_greatest("mining_depth", depth, validate=False)
        self.slope = _dip_of_seam_floor(mine) if np.isnan(self.dip.greatest) else 0.0
        if np.isnan(self.slope) and self.by_formula:
            check.findings.add("dip_unknown")

    def at(self, sites: Sites, lift: Normal, height: Normal) -> dict[str, Any]:
        beyond, found = (lift.mean > THICKEST_LIFT) | (self.slope > STEEPEST_DIP), {}
        if self.dip.greatest > STEEPEST_DIP:
            beyond |= self.dip.at(sites) > STEEPEST_DIP
        if self.depth:
            depth = sites.quantity(self.depth)
            beyond |= depth.mean > self.deepest
            found["chance_to_surface"] = (height + lift - depth).chance_positive()
        return found | {"beyond_range": (beyond & self.by_formula).astype(float)}


def _dip_of_seam_floor(mine: Mine) -> float:
    """Degrees, of the plane that fits its elevations. NaN where too few holes have one."""
    elevation = mine.numbers("seam_floor_elevation")
    if (rows := mine.placed & ~np.isnan(elevation)).sum() < _LEAST_FOR_A_PLANE:
        return np.nan
    xy, z = mine.xy[rows], elevation[rows]
    gradient = np.linalg.lstsq(xy - xy.mean(axis=0), z - z.mean(), rcond=1e-3)[0]
    return float(np.degrees(np.arctan(np.hypot(*gradient))))
