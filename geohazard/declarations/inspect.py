"""Declares ``inspect``."""

from pathlib import Path

from geohazard.declarations.common import TABLE_SUFFIXES, PointOptions
from geohazard.declarations.options import Group, Kind, Output, Task, option
from geohazard.terms.text import N_


class Inspect(Task, PointOptions):
    command = "inspect"
    body = "tasks.inspect:run"
    group = Group.PREPARE
    title = N_("Inspect and open a table")
    help = N_(
        "Shows how every task will read a file: what each column is taken to mean, its unit, the "
        "coordinates, what was set aside, and what must be put right. It can write the table as it was "
        "read, as points where it has coordinates."
    )
    outputs = (
        Output("rows", Kind.INTEGER, N_("Rows read")),
        Output("problem_count", Kind.INTEGER, N_("Problems to put right")),
    )

    input: Path = option(
        Kind.TABLE, N_("Table or layer"), N_("A CSV file, a workbook or a GIS layer."), positional=True
    )
    boundary: Path | None = option(
        Kind.POLYGONS, N_("Mine boundary"), N_("Checks that the boreholes lie in it."), default=None
    )
    output: Path | None = option(Kind.OUT_VECTOR, N_("Table as read"), default=None, suffixes=TABLE_SUFFIXES)
