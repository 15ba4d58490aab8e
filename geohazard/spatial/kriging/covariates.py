"""Covariates made ready for a regression: on a fitting scale, with wild values reined in and gaps filled."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from geohazard.spatial.idw import idw
from geohazard.spatial.kriging.regression import LEAST_PAIRS

_WILD_SPANS = 4
"""A value is wild this many times the span of the middle nine tenths beyond them. Real hot spots reach 3."""


@dataclass(frozen=True, eq=False)
class Covariates:
    """``values`` and their error ``variances`` are (holes, usable columns). ``known`` holes have some."""

    values: np.ndarray
    variances: np.ndarray
    known: np.ndarray
    usable: np.ndarray
    logged: np.ndarray
    """With ``usable``, a mask over the columns as given."""

    @classmethod
    def of(
        cls, xy: np.ndarray, table: np.ndarray, measured: np.ndarray, seen: np.ndarray, multiplicative: bool
    ) -> Self:
        """Beside a ``multiplicative`` field, a positive covariate is logged if that makes it less skewed.

        Only the holes that are ``seen`` have a say in how the others are treated.
        """
        paired = [column[measured & ~np.isnan(column)] for column in table.T]
        usable = np.array([len(each) >= LEAST_PAIRS and np.ptp(each) > 0 for each in paired], bool)
        logged = usable & np.array([multiplicative and _is_skewed(column) for column in table[seen].T], bool)
        table = np.where(logged, np.log(table.clip(1e-300)), table)[:, usable]
        gaps = np.isnan(table)
        known = ~gaps.all(axis=1)
        if not usable.any():
            return cls(table, table, known, usable, logged)
        low, high = np.nanpercentile(table[seen], [5, 95], axis=0)
        margin = np.where(high > low, _WILD_SPANS * (high - low), np.inf)
        values = table.clip(low - margin, high + margin)
        variances = np.where(gaps, np.nanvar(values[seen], axis=0) / 2, (table - values) ** 2)
        for column, missing in zip(values.T, (gaps & known[:, None]).T, strict=True):
            if missing.any():
                column[missing] = idw(xy[seen], column[seen], xy[missing])
        return cls(values, variances, known, usable, logged)


def _is_skewed(column: np.ndarray) -> bool:
    values = column[~np.isnan(column)]
    if not len(values) or values.min() <= 0 or not np.ptp(values):
        return False
    plain, logged = (
        abs(np.mean(((each - each.mean()) / each.std()) ** 3)) for each in (values, np.log(values))
    )
    return bool(logged < plain)
