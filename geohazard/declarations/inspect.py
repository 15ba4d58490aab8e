"""Declares ``inspect``."""

from geohazard.declarations.common import PointOptions
from geohazard.declarations.kinds import Kind, OutVector, Polygons, Table
from geohazard.declarations.options import Group, Output, Task, argument, option


class Inspect(Task, PointOptions):
    command = "inspect"
    body = "tasks.inspect:run"
    group = Group.PREPARE
    title = "Inspect and open a table"
    help = (
        "Shows how every task will read a file: what each column is taken to mean, its unit, the "
        "coordinates, what was set aside, and what must be put right. It can write the table as it was read, "
        "as points where it has coordinates."
    )
    example = {"input": "boreholes.csv"}
    outputs = (
        Output("rows", Kind.INTEGER, "Rows read"),
        Output("problem_count", Kind.INTEGER, "Problems to put right"),
    )

    input: Table = argument("Table or layer", "A CSV file, a workbook or a GIS layer.")
    boundary: Polygons | None = option("Mine boundary", "Checks that the boreholes lie in it.")
    output: OutVector | None = option("Table as read")
