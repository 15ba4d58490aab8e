"""What is known about a floor before any data: which factors raise the risk, and how they combine."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from geohazard.learning.arrays import Floats

FACTOR_KEYS = (
    "face_width",
    "water_pressure",
    "monthly_advance",
    "aquiclude_thickness",
    "floor_damage_depth",
    "sandstone_share",
    "mudstone_share",
    "limestone_share",
    "mining_height",
    "fault_throw",
    "mining_depth",
    "water_temperature",
    "strike_length",
    "seam_dip",
    "seam_thickness",
    "inrush_coefficient",
)
SHARE_KEYS = ("sandstone_share", "mudstone_share", "limestone_share")
_DIRECTIONS = {
    "water_pressure": 1,
    "floor_damage_depth": 1,
    "aquiclude_thickness": -1,
    "inrush_coefficient": 1,
}
_RATIO_OFFSET = 0.03  # of a typical value: keeps the ratios finite at no pressure and at no intact rock

Keys = Sequence[str | None]
"""The vocabulary's key for each column, or None."""


def directions(keys: Keys) -> np.ndarray:
    """1 where risk never falls as the factor rises, -1 where it never rises, and 0 where unknown."""
    return np.array([_DIRECTIONS.get(key or "", 0) for key in keys])


def breached(matrix: Floats, keys: Keys) -> np.ndarray:
    """True where the floor damage reaches through the aquiclude, or there is no aquiclude."""
    if "aquiclude_thickness" not in keys:
        return np.zeros(len(matrix), bool)
    return _intact(matrix, keys) <= 1e-9


def _intact(matrix: Floats, keys: Keys) -> Floats:
    damage = matrix[:, keys.index("floor_damage_depth")] if "floor_damage_depth" in keys else 0
    return np.maximum(matrix[:, keys.index("aquiclude_thickness")] - damage, 0)


@dataclass(frozen=True)
class FloorFeatures:
    """The factors, protective ones reversed, and then what physics derives from those recognised.

    With pressure P, thickness M and damage depth h, those are log P / M, log P / (M - h) and h - M.
    """

    keys: list[str | None]
    cushions: list[float]

    @classmethod
    def fit(cls, matrix: Floats, keys: Keys) -> Self:
        return cls(list(keys), np.maximum(_RATIO_OFFSET * np.abs(matrix).mean(axis=0), 1e-6).tolist())

    def __call__(self, matrix: Floats) -> Floats:
        keys = self.keys
        columns = [matrix * np.where(directions(keys) < 0, -1, 1)]
        if "aquiclude_thickness" in keys:
            thickness = keys.index("aquiclude_thickness")
            barriers = [matrix[:, thickness]]
            if "floor_damage_depth" in keys:
                barriers.append(_intact(matrix, keys))
                columns.append(-barriers[-1])
            if "water_pressure" in keys:
                pressure = keys.index("water_pressure")
                load = matrix[:, pressure] + self.cushions[pressure]
                columns += [np.log(load / (barrier + self.cushions[thickness])) for barrier in barriers]
        return np.column_stack(columns)

    def contradicted(self, matrix: Floats, target: Floats) -> bool:
        """Whether the target clearly falls as the pressure on the rock rises."""
        if "water_pressure" not in self.keys:
            return False
        load = self(matrix)[
            :, -1 if "aquiclude_thickness" in self.keys else self.keys.index("water_pressure")
        ]
        if np.ptp(load) == 0:
            return False
        return bool(np.corrcoef(load, target)[0, 1] * np.sqrt(len(target)) < -3)

    def rising(self) -> np.ndarray:
        """True for the features with which risk never falls."""
        derived = self(np.ones((1, len(self.keys)))).shape[1] - len(self.keys)
        return np.r_[directions(self.keys) != 0, np.ones(derived, bool)]
