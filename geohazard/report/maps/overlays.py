"""What is drawn over a map."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from geohazard.io.plan import Plan


@dataclass(frozen=True, eq=False)
class Features:
    """Shapely geometries and their names."""

    shapes: np.ndarray = field(default_factory=lambda: np.empty(0, object))
    names: np.ndarray = field(default_factory=lambda: np.empty(0, object))


@dataclass(frozen=True, eq=False)
class Overlays:
    faults: Features = field(default_factory=Features)
    faces: Features = field(default_factory=Features)
    inrush_points: Features = field(default_factory=Features)
    proposed_holes: Features = field(default_factory=Features)
    pillars: Features = field(default_factory=Features)
    old_workings: Features = field(default_factory=Features)
    collapse_columns: Features = field(default_factory=Features)
    surface_water: Features = field(default_factory=Features)
    unsealed_holes: Features = field(default_factory=Features)
    probe_lines: Features = field(default_factory=Features)
    warning_lines: Features = field(default_factory=Features)
    own_face: Features = field(default_factory=Features)
    """The face that a report is on."""
    section_lines: Features = field(default_factory=Features)
    plan: "Plan | None" = None
    """The mine's own plan of its workings."""
