"""Reading the column to predict as probabilities, or as yes/no outcomes."""

import unicodedata
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from geohazard.errors import InputError
from geohazard.learning.arrays import Floats
from geohazard.terms.text import _

_YES = ("yes", "y", "true", "inrush", "是", "有", "突水", "已突水", "发生", "发生突水")
_NO = ("no", "n", "false", "no inrush", "safe", "否", "无", "未突水", "不突水", "无突水", "未发生", "安全")
OUTCOMES = dict.fromkeys(_YES, 1.0) | dict.fromkeys(_NO, 0.0)


def outcome(cell: Any) -> float | None:
    """1 or 0 for a cell that says yes or no in words."""
    return OUTCOMES.get(unicodedata.normalize("NFKC", str(cell)).strip().casefold())


def probabilities(cells: Iterable[Any], where: Callable[[int], str]) -> Floats:
    """The targets as numbers in 0..1, NaN where missing. ``where`` words a row's place for a message."""
    raw = pd.Series(list(cells), dtype=object)
    worded = raw.map(outcome).to_numpy(float)
    numbers = np.where(np.isnan(worded), pd.to_numeric(raw, errors="coerce").to_numpy(float), worded)
    if (wrong := raw.notna().to_numpy() & ~((numbers >= 0) & (numbers <= 1))).any():
        row = int(wrong.argmax())
        raise InputError(
            _(
                "{place}: the target is {value}, but must be a probability from 0 to 1, or yes or no. "
                "Divide percentages by 100; turn grades or flows into 1 for an inrush and 0 for none."
            ).format(place=where(row), value=raw[row])
        )
    return numbers


def is_binary(target: Floats) -> bool:
    return bool(np.isin(target, (0, 1)).all())
