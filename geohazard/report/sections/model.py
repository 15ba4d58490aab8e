"""What a section or a column shows, as plain data. Elevations are in metres."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from geohazard.geology.logs.strata import Log
from geohazard.spatial.zoning.rule import Zoning


class Horizon(NamedTuple):
    """An elevation at each station, NaN where unknown, and its 90 % interval.

    ``kind`` is a group of rocks, or ground, seam, aquifer, water, fractured, caved or damaged.
    """

    kind: str
    label: str
    middle: np.ndarray
    low: np.ndarray
    high: np.ndarray
    base: np.ndarray | None = None
    """The other side of a bed or a zone."""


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
