"""A layer of faults, as kriging takes it."""

from typing import Any

import numpy as np
import pandas as pd

from geohazard.errors import InputError
from geohazard.io.shapes import Shapes
from geohazard.io.table import Table
from geohazard.spatial.faulting.traces import Faults


def faults_of(shapes: Shapes, boundary: Any, throws: bool = True) -> Faults:
    """The traces, and with ``throws`` what the layer's columns say of those and of the downthrown sides."""
    table = shapes.table
    if not (throws and table.find("fault_throw")):
        return Faults(shapes.geometries, area=boundary)
    sides = table.labels("downthrown_side") if table.find("downthrown_side") else None
    return Faults(shapes.geometries, stated_numbers(table, table.find("fault_throw"), max), sides, boundary)


def stated_numbers(table: Table, header: str | None, dangerous: Any) -> np.ndarray:
    """A range such as 0~15 counts at its ``dangerous`` end. Zero stands for a value that is not known."""
    if header is None:
        return np.full(len(table), np.nan)
    try:
        values = table.numbers(header)
    except InputError:
        ends = pd.Series(table.labels(header)).fillna("").str.findall(r"\d+(?:\.\d+)?")
        if (ends.str.len() < 2).all():
            raise
        scale = getattr(table.heading(header), "scale", 1)
        values = scale * np.array([dangerous(map(float, each), default=np.nan) for each in ends])
    return np.where(values > 0, values, np.nan)
