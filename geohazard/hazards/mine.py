"""The mine as the hazards see it: its holes, what is known at each, its workings, and the one grid."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from geohazard.hazards.workings import Workings
from geohazard.io.table import Table
from geohazard.spatial.grid import Grid
from geohazard.spatial.kriging.method import LEAST_TO_FIT
from geohazard.spatial.samples import COINCIDENT, clusters
from geohazard.spatial.zoning.rule import Holes

if TYPE_CHECKING:
    from geohazard.hazards.logs import BoreholeLogs, LogFactors

MEASURED, DERIVED, PREDICTED, ASSUMED, UNKNOWN = "measured", "derived", "predicted", "assumed", "unknown"
"""What a value rests on. These words are for programs, and are not translated."""
FACE_FACTORS = ("face_width", "strike_length", "monthly_advance", "mining_height", "seam_dip")
"""What belongs to a working face, and so may be planned and not measured."""


def first_known(*choices: Any) -> np.ndarray:
    """Element for element, the first that is not NaN."""
    return reduce(lambda first, second: np.where(np.isnan(first), second, first), choices)


def basis(measured: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """The word for what each hole's value rests on."""
    return np.where(measured, MEASURED, np.where(predicted, PREDICTED, UNKNOWN))


@dataclass(frozen=True, eq=False)
class Quantity:
    """One quantity at each hole, in its standard unit. ``origin`` is the file and row, setting or formula."""

    values: np.ndarray
    basis: np.ndarray
    origin: np.ndarray


@dataclass(frozen=True, kw_only=True, eq=False)
class Mine:
    """One seam and aquifer of a mine. A hole without coordinates has NaN in ``xy``, and is on no map."""

    file: Table
    """The borehole file as checked, with one row for each hole, in the order of their positions."""
    xy: np.ndarray
    hole_of_row: np.ndarray
    """For each row of the study's borehole file, its hole here, or -1."""
    crs: Any
    boundary: Any
    boundary_given: bool
    grid: Grid
    workings: Workings
    ledger: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Every level and pressure: hole, borehole, date, quantity, value, source, row and governs."""
    constants: Mapping[str, float] = field(default_factory=dict)
    supplied: Mapping[str, Quantity] = field(default_factory=dict)
    """The quantities whose gaps in the file were filled from elsewhere."""
    logs: "BoreholeLogs | None" = None
    logged: "LogFactors | None" = None
    mixed_aquifers: tuple[str, ...] = ()
    vocabulary: Path | None = None
    seed: int = 0

    def __len__(self) -> int:
        return len(self.xy)

    @cached_property
    def names(self) -> np.ndarray:
        return self.file.names()

    @cached_property
    def placed(self) -> np.ndarray:
        return ~np.isnan(self.xy[:, 0])

    @property
    def placed_xy(self) -> np.ndarray:
        return self.xy[self.placed]

    @property
    def seam_floor(self) -> np.ndarray:
        """The elevation of the seam's floor at each hole: as given, or else the collar less the depth."""
        given, collar, depth = map(self.numbers, ("seam_floor_elevation", "collar_elevation", "mining_depth"))
        return first_known(given, collar - depth)

    @cached_property
    def synthetic(self) -> bool:
        return self.file.synthetic or bool(self.logs and self.logs.synthetic)

    @cached_property
    def table(self) -> Table:
        """The file with its gaps filled, for models and for columns that users name."""
        return reduce(lambda table, key: table.with_numbers(key, self.numbers(key)), self.supplied, self.file)

    @cached_property
    def assumed(self) -> dict[str, np.ndarray]:
        """The holes at which a constant stands for a property of the ground, by its term."""
        found = {key: each.basis == ASSUMED for key, each in self.supplied.items() if key not in FACE_FACTORS}
        return {key: holes for key, holes in found.items() if holes.any()}

    def quantity(self, key: str) -> Quantity:
        """A term of the vocabulary at each hole, with where each value came from."""
        if key in self.supplied:
            return self.supplied[key]
        values = self.numbers(key)
        origin = np.array([f"{self.file.source}:{row}" for row in self.file.rows], object)
        return Quantity(values, np.where(np.isnan(values), UNKNOWN, MEASURED), origin)

    def numbers(self, key: str) -> np.ndarray:
        """Each hole's value of a term of the vocabulary, in its standard unit. NaN where there is none."""
        if key in self.supplied:
            return self.supplied[key].values
        return self.file.values(key)

    def supply(self, key: str, values: Any, basis: str, origin: str) -> Self:
        """The mine with the gaps in a quantity filled. What a hole has already is kept."""
        own = self.quantity(key)
        if not (gaps := np.isnan(own.values) & ~np.isnan(values)).any():
            return self
        pairs = (values, own.values), (basis, own.basis), (origin, own.origin)
        return replace(self, supplied={**self.supplied, key: Quantity(*(np.where(gaps, *p) for p in pairs))})

    def values_for(self, other: "Mine", values: np.ndarray) -> np.ndarray:
        """Values at these holes, at those of another section of the study that come from the same rows."""
        found, shared = np.full(len(other), np.nan), (self.hole_of_row >= 0) & (other.hole_of_row >= 0)
        found[other.hole_of_row[shared]] = values[self.hole_of_row[shared]]
        return found

    def has(self, *keys: str, least: int = LEAST_TO_FIT) -> bool:
        """Whether enough holes have one or another of these terms."""
        cells = [
            self.table.labels(header).astype(bool) for key in keys for header in self.table.candidates(key)
        ]
        return bool(np.any(cells, axis=0).sum() >= least)

    def can_krige(self, holes: np.ndarray) -> bool:
        """Whether the holes in a mask, or those with a value, lie at enough different positions."""
        xy = self.xy[self.placed & (holes if holes.dtype == bool else ~np.isnan(holes))]
        return len(xy) >= LEAST_TO_FIT and clusters(xy, COINCIDENT).max() + 1 >= LEAST_TO_FIT

    def holes(self, measured: np.ndarray, predicted: np.ndarray | bool, codes: np.ndarray) -> Holes:
        """The holes that a zoning rests on: those measured, and the predicted ones that count."""
        return Holes(self.xy, self.names, measured, codes)[(measured | predicted) & self.placed]
