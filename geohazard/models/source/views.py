"""The ways in which the source model looks at an analysis: as amounts, as shares and as ratios."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from geohazard.geology.chemistry import Floats, ion_shares, major_ions, milliequivalents
from geohazard.terms.ions import IONS, ISOTOPES

_SCALES = ("ph", "redox_potential", *ISOTOPES)
_TRACE = 0.03  # of the total: a ratio to less is noise


@dataclass(frozen=True)
class Views:
    """``typical`` holds a usual value of each factor that is an amount, and 0 for others, such as pH."""

    keys: np.ndarray
    typical: Floats

    @classmethod
    def fit(cls, matrix: Floats, keys: Sequence[str]) -> Self:
        known = np.nan_to_num(matrix)
        is_amount = (known >= 0).all(axis=0) & ~np.isin(keys, _SCALES)
        typical = [np.median(values[values > 0]) if values.any() else 1.0 for values in np.abs(known).T]
        return cls(np.array(keys), is_amount * np.array(typical))

    def logs(self, matrix: Floats, offset: float = 0.7) -> Floats:
        """Logarithms, softened near zero, where laboratories disagree most."""
        shifted = np.maximum(matrix, 0) / np.where(self.typical > 0, self.typical, 1) + offset
        return np.where(self.typical > 0, np.log(shifted), matrix)

    def from_logs(self, logs: Floats, offset: float = 0.7) -> Floats:
        amounts = self.typical > 0
        return np.where(amounts, np.maximum(np.exp(logs * amounts) - offset, 0) * self.typical, logs)

    def all(self, matrix: Floats) -> dict[str, Floats]:
        """Each view of rows without gaps. A table with too few ions has logarithms for shares and ratios."""
        order = np.argsort(self.keys, kind="stable")  # the order of a table's columns must not matter
        return Views(self.keys[order], self.typical[order])._all(matrix[:, order])

    def _all(self, matrix: Floats) -> dict[str, Floats]:
        logs, roots = self.logs(matrix), np.where(self.typical > 0, np.sqrt(np.maximum(matrix, 0)), matrix)
        views = {"plain": matrix, "roots": roots, "logs": logs, "shares": logs, "ratios": logs}
        views["steep_logs"] = self.logs(matrix, offset=0.05)
        is_ion = np.isin(self.keys, list(IONS))
        ions = dict(zip(self.keys[is_ion].tolist(), np.maximum(matrix[:, is_ion].T, 0), strict=True))
        if len(ions) < 3:
            return views
        meq = np.column_stack([milliequivalents(ions, key) for key in ions])
        total = meq.sum(axis=1, keepdims=True) + 1e-3
        views["shares"] = np.column_stack([np.sqrt(meq / total), np.log(total), logs[:, ~is_ion]])
        majors = major_ions(ions)
        if not np.isnan(majors).any():
            na, ca, mg, hco3, so4, cl = (majors + _TRACE * total / 2).T
            ratios = np.log([na / cl, ca / mg, so4 / cl, (ca + mg) / hco3]).T
            shares = np.sqrt(np.nan_to_num(ion_shares(majors)))
            views["ratios"] = np.column_stack([shares, ratios, np.log(total), logs[:, ~is_ion]])
        return views
