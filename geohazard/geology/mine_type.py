"""A mine's hydrogeological type, by table 2-1 of the 2018 rules. The worst row decides."""

from collections.abc import Mapping

import numpy as np

TYPES = ("simple", "medium", "complex", "very complex")
BREAKS = {
    "unit_inflow": (0.1, 1, 5),
    "normal_inflow": (180, 600, 2100),
    "greatest_inflow": (300, 1200, 3000),
    "inrush_flow": (60, 600, 1800),
}
"""The greatest value of each type but the last, in L/(s·m) and m³/h."""
JUDGEMENTS = {
    "recharge": ("poor", "moderate", "good", "very-good"),
    "old_water": ("none", "known", "partly-known", "unknown"),
    "mining_effect": ("none", "rare", "at-times", "frequent"),
    "control_work": ("simple", "easy", "fairly-hard", "hard"),
}


def types_by_row(given: Mapping[str, float | str | None]) -> dict[str, int]:
    """The type, from 1, that each row of the table gives; 0 for a row that is not given."""

    def of_row(row: str, value: float | str | None) -> int:
        if value is None:
            return 0
        if isinstance(value, str):
            return JUDGEMENTS[row].index(value) + 1
        return int(np.searchsorted(BREAKS[row], value * (1 - 1e-9))) + 1

    return {row: of_row(row, given.get(row)) for row in (*BREAKS, *JUDGEMENTS)}
