"""What a section or a column shows, as plain data. Elevations are in metres."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from geohazard.geology.logs.strata import Log
from geohazard.hazards.horizons import Horizon
from geohazard.spatial.zoning.rule import Zoning


class Stretch(NamedTuple):
    """Metres along the line. A fault's start and end are the same."""

    name: str
    start: float
    end: float


@dataclass(frozen=True, kw_only=True, eq=False)
class Section:
    line: Any
    chainage: np.ndarray
    """Metres along the line to each station."""
    horizons: Sequence[Horizon]
    """Later ones cover earlier ones."""
    logs: Sequence[tuple[Log, Any]] = ()
    """Logs near the line, each with its position as a point."""
    faults: Sequence[Stretch] = ()
    faces: Sequence[Stretch] = ()
    structures: Sequence[Stretch] = ()
    """Old workings and collapse columns."""
    zoning: Zoning | None = None
    start: float = 0
    """The distance along the line at which the figures on the axis begin from zero."""
