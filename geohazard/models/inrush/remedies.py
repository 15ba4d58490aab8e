"""How far pressure must fall, or the aquiclude thicken, to bring a hole under a probability."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from geohazard.errors import InputError
from geohazard.geology.floor import MPA_PER_METRE
from geohazard.learning.arrays import Floats
from geohazard.models.factors import Factors
from geohazard.models.inrush.model import LEVEL, InrushModel
from geohazard.terms.text import _

_STEPS = 24
_HALVINGS = 12


def remedies(model: InrushModel, X: Factors, limit: float = 0.2) -> pd.DataFrame:
    """For each row, the drawdown alone and the thickening alone that bring it to ``limit`` or under.

    An amount is 0 where the row is there already, and NaN where no amount will do or the factor is
    missing; ``*_status`` says which. ``*_upper`` is the interval's upper bound after the change.
    Thickening is tried up to the thickest aquiclude of the training table or the row's own.
    A model without pressure or thickness gives no columns for it.

    Parameters
    ----------
    model
        A fitted inrush model.
    X
        The factors of the holes or faces.
    limit
        The probability to get under.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> from geohazard import InrushModel, remedies
    >>> cases = pd.DataFrame({"water_pressure": np.linspace(1, 5, 20)})
    >>> model = InrushModel(cv=0).fit(cases, np.linspace(0.1, 0.9, 20))
    >>> remedies(model, cases[-1:], limit=0.5)["drawdown_needed_mpa"].round(1).tolist()
    [2.0]
    """
    if not 0 < limit < 1:
        raise InputError(_("The probability to get under lies between 0 and 1, as in 0.2."))
    matrix, keys = model.matrix(X), model.keys_
    columns: dict[str, Any] = {}
    if "water_pressure" in keys:
        index = keys.index("water_pressure")
        drawdown, status, upper = _remedy(model, matrix, index, -matrix[:, index], limit)
        columns |= {
            "drawdown_needed_mpa": drawdown,
            "drawdown_needed_m": drawdown / MPA_PER_METRE,
            "drawdown_status": status,
            "drawdown_probability_upper": upper,
        }
    if "aquiclude_thickness" in keys:
        index = keys.index("aquiclude_thickness")
        most = np.maximum(matrix[:, index], model.factors_[index].high)
        thickening, status, upper = _remedy(model, matrix, index, most, limit)
        columns |= {
            "thickening_needed_m": thickening,
            "thickening_status": status,
            "thickening_probability_upper": upper,
        }
    index_of_rows = X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(len(matrix))
    return pd.DataFrame(columns, index=index_of_rows)


def _remedy(
    model: InrushModel, matrix: Floats, index: int, most: Floats, limit: float
) -> tuple[Floats, np.ndarray, Floats]:
    """The least change to one factor, up to the signed ``most``; its status; and the bound after it."""
    known = ~np.isnan(matrix[:, index])
    share = np.where(known, 0.0, np.nan)
    over = known & (model.predictor_.probability(matrix) > limit)

    def is_over(part: Floats) -> np.ndarray:
        return model.predictor_.probability(_changed(model, matrix[over], index, part * most[over])) > limit

    share[over] = _least_share(is_over, int(over.sum()))
    after = _changed(model, matrix, index, np.nan_to_num(share * most))
    factor, found = model.factors_[index], ~np.isnan(share)
    status = np.select(
        [~known, ~over, ~found, (after[:, index] < factor.low) | (after[:, index] > factor.high)],
        [_("factor missing"), _("not needed"), _("not enough alone"), _("beyond the training range")],
        _("within the training range"),
    )
    return np.abs(share * most), status, np.where(found, model.predictor_.estimate(after, LEVEL)[2], np.nan)


def _least_share(is_over: Callable[[Floats], np.ndarray], count: int) -> Floats:
    """The least share of the greatest change from which on a row stays under; NaN if it does not get there.

    The published method's risk can rise again as pressure falls, so a chance dip must not count.
    """
    low = np.zeros(count)
    for step in np.arange(1, _STEPS + 1) / _STEPS:
        low[is_over(np.full(count, step))] = step
    hopeless, high = low == 1, np.minimum(low + 1 / _STEPS, 1)
    for _halving in range(_HALVINGS):
        middle = (low + high) / 2
        over = is_over(middle)
        low, high = np.where(over, middle, low), np.where(over, high, middle)
    return np.where(hopeless, np.nan, high)


def _changed(model: InrushModel, matrix: Floats, index: int, change: Floats) -> Floats:
    """The rows after the change. An inrush coefficient among the factors follows it."""
    changed, keys = matrix.copy(), model.keys_
    changed[:, index] += change
    if "inrush_coefficient" in keys:
        before = matrix[:, index]
        ratio = np.divide(changed[:, index], before, out=np.ones(len(matrix)), where=before > 0)
        changed[:, keys.index("inrush_coefficient")] *= (
            ratio if keys[index] == "water_pressure" else 1 / ratio
        )
    return changed
