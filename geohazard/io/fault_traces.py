"""A layer of faults, as kriging takes it."""

from typing import Any

from geohazard.io.shapes import Shapes
from geohazard.spatial.faulting.traces import Faults


def faults_of(shapes: Shapes, boundary: Any, throws: bool = True) -> Faults:
    """The traces, and with ``throws`` what the layer's columns say of those and of the downthrown sides."""
    table = shapes.table
    if not (throws and table.find("fault_throw")):
        return Faults(shapes.geometries, area=boundary)
    sides = table.labels("downthrown_side") if table.find("downthrown_side") else None
    return Faults(shapes.geometries, table.numbers("fault_throw"), sides, boundary)
