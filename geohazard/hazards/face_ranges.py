"""How a quantity ranges across a working face."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import shapely

from geohazard.hazards.assessment import Outcome
from geohazard.spatial.tails import Z_90
from geohazard.spatial.transforms import inverse


@dataclass(frozen=True, eq=False)
class FaceRanges:
    """A quantity that cannot be negative, as its mean and standard deviation on the grid and at the holes."""

    outcome: Outcome
    on_grid: Any
    at_holes: np.ndarray
    transform: str | None

    @classmethod
    def of(cls, outcome: Outcome, key: str) -> Self | None:
        """None where the hazard does not give the quantity."""
        hazard = outcome.assessment
        if key not in hazard.rasters or (key == "damage" and not hazard.damage.known):
            return None
        transform = hazard.fields[key].kriging.transform if key in hazard.fields else None
        return cls(
            outcome, hazard.rasters[key], hazard.estimate(hazard.hole_sites()).moments()[key], transform
        )

    def within(self, face: Any) -> np.ndarray:
        """The least and greatest estimate in the face's assessed ground and holes, then the outermost ends
        of their 90 % intervals. NaN where nothing is assessed.
        """
        window, cells = self.outcome.zoned.cells_in(face)
        holes = shapely.intersects_xy(face, *self.outcome.assessment.mine.xy.T)
        values = np.hstack([self.on_grid[(slice(None), *window)][:, cells], self.at_holes[:, holes]])
        mean, spread = values[0], Z_90 * values[1] if len(values) > 1 else 0
        sides = [(np.fmin, mean), (np.fmax, mean), (np.fmin, mean - spread), (np.fmax, mean + spread)]
        return np.maximum(
            inverse(np.array([pick.reduce(each, initial=np.nan) for pick, each in sides]), self.transform), 0
        )
