"""What is drawn over a map and checked against it."""

from dataclasses import dataclass

import numpy as np

from geohazard.io.plan import Plan
from geohazard.io.points import Points
from geohazard.io.shapes import Shapes


@dataclass(frozen=True, eq=False)
class Workings:
    """The layers of a mine besides its boreholes, in the boreholes' system. None where one was not given."""

    faults: Shapes | None = None
    faces: Shapes | None = None
    inrush_points: Points | None = None
    drainage_holes: Points | None = None
    drainage_flows: np.ndarray | None = None
    plan: Plan | None = None
    collapse_columns: Shapes | None = None
    old_workings: Shapes | None = None
    unsealed_holes: Points | None = None
    surface_water: Shapes | None = None


def geometries(layer: Shapes | None) -> np.ndarray:
    """The shapes of a layer, or none."""
    return layer.geometries if layer else np.empty(0, object)
