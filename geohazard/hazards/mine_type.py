"""The mine's hydrogeological type, from its settings and from what the study knows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from geohazard.declarations.mine_type import MineTypeOptions
from geohazard.errors import InputError
from geohazard.geology.mine_type import TYPES, types_by_row
from geohazard.hazards.assessment import Assessment
from geohazard.hazards.known_water.structures import INRUSH, WORKINGS, structures_of
from geohazard.terms.text import _

_YEARS = 3


@dataclass(frozen=True)
class Typing:
    """Each row of table 2-1 with its value and the type that it gives, which is 0 where it has none."""

    given: dict[str, Any]
    types: dict[str, int]

    @classmethod
    def of(cls, options: MineTypeOptions, **found: Any) -> "Typing":
        """A setting outranks what was ``found`` in the data."""
        given = {row: getattr(options, row) for row in MineTypeOptions.options()}
        given |= {row: value for row, value in found.items() if given[row] is None and pd.notna(value)}
        if all(value is None for value in given.values()):
            raise InputError(
                _("The mine's type needs at least one row of the table, such as 'normal_inflow'.")
            )
        if None not in (flows := (given["normal_inflow"], given["greatest_inflow"])) and flows[0] > flows[1]:
            raise InputError(_("normal_inflow must not exceed greatest_inflow."))
        return cls(given, types_by_row(given))

    @property
    def type(self) -> int:
        return max(self.types.values())

    @property
    def values(self) -> dict[str, Any]:
        return {
            "mine_type": self.type,
            "mine_type_name": TYPES[self.type - 1],
            "governing_rows": [row for row, each in self.types.items() if each == self.type],
            "rows_not_given": [row for row, each in self.types.items() if not each],
        }


class MineType(Assessment):
    def fit(self) -> None:
        structures = structures_of(self.mine.workings)
        mines = [self.mine, *(each.assessment.mine for each in self.needs)]
        inrushes = [each for each in structures if each.kind == INRUSH]
        # An inrush without a date counts, and the three years end at the newest one.
        years = (
            pd.Series([each.date for each in inrushes], dtype=str)
            .str.extract(r"((?:19|20)\d\d)")[0]
            .astype(float)
        )
        flows = pd.Series([each.flow for each in inrushes], dtype=float)[~(years < years.max() - _YEARS)]
        states = {each.wet for each in structures if each.kind == WORKINGS}
        old_water = (
            "partly-known" if None in states else "known" if True in states else "none" if states else None
        )
        self.typing = Typing.of(
            self.section,
            unit_inflow=np.fmax.reduce(np.concatenate([each.numbers("unit_inflow") for each in mines])),
            inrush_flow=flows.max(),
            old_water=old_water,
        )
        self.values |= self.typing.values
