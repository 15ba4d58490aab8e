"""Constants fill gaps, but never make a map safer than its measurements do."""

import numpy as np

from geohazard.errors import InputError
from geohazard.hazards.mine import ASSUMED, Mine
from geohazard.io.table import Table
from geohazard.terms.places import at_fault
from geohazard.terms.text import _


def read_constant(table: Table, key: str, text: str) -> float:
    """The number, if it is possible for its term."""
    with at_fault("constants"):
        known = table.vocabulary.term(key)
    try:
        if known.role == "measure" and known.minimum <= float(text) <= known.maximum:
            return float(text)
    except ValueError:
        pass
    message = _("constants: {key} = {value} is not a possible value. Give a plain number, in {unit}.")
    raise InputError(message.format(key=key, value=text, unit=known.unit or "0..1"))


def with_constant(mine: Mine, key: str, value: float) -> Mine:
    """Fill a quantity's gaps, unless the constant is safer than a measurement and these can be kriged."""
    own, danger = mine.quantity(key), mine.file.vocabulary.term(key).danger
    measured = ~np.isnan(own.values) & (own.origin != "faces")
    if danger and measured.any() and np.isnan(own.values).any():
        worst = (max if danger == "high" else min)(value, *own.values[measured])
        if worst != value and mine.can_krige(measured):
            message = _(
                "The constant {key}={value:g} is safer than some measurements, and fills no gaps between "
                "them."
            )
            mine.file.note(message.format(key=key, value=value))
            return mine
        if worst != value:
            message = _(
                "The constant {key}={value:g} is safer than a measurement, so {worst:g} takes its place."
            )
            mine.file.note(message.format(key=key, value=value, worst=worst))
        value = worst
    return mine.supply(key, value, ASSUMED, "constants")
