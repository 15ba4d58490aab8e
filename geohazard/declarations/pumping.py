"""Declares the conversion of pumping tests."""

from geohazard.declarations.common import PointOptions
from geohazard.declarations.kinds import Kind, OutFolder, Table
from geohazard.declarations.mine import Section
from geohazard.declarations.options import Group, Output, Task, argument, option
from geohazard.terms.text import N_

_TESTS_HELP = "A row for each step or reading: the hole, the pumping rate, the drawdown and the diameter."
_DIAMETER_HELP = "For tests that give none. Without any, q is converted for the drawdown only."


class PumpingSection(Section):
    section = "pumping_tests"
    heading = N_("Pumping tests")
    assessment = "pumping:Pumping"

    tests: Table = option("Pumping tests", _TESTS_HELP)
    diameter: float | None = option("Hole diameter (mm)", _DIAMETER_HELP, minimum=20, maximum=10000)


class PumpingTests(Task, PointOptions):
    command = "pumping-tests"
    body = "tasks.pumping:run"
    group = Group.PREPARE
    title = "Unit inflow from pumping tests"
    help = (
        "Fits the curve of rate against drawdown to each hole's steps, and gives the unit inflow q for a "
        "91 mm hole at 10 m of drawdown, as the rules prescribe. A q given outright is marked as unconverted."
    )
    example = {"input": "pumping_tests.csv"}
    outputs = (
        Output("unit_inflows", Kind.TABLE, "Unit inflow of each hole"),
        Output("converted", Kind.INTEGER, "Holes converted"),
    )

    input: Table = argument("Pumping tests", _TESTS_HELP)
    diameter: float | None = option("Hole diameter (mm)", _DIAMETER_HELP, minimum=20, maximum=10000)
    output: OutFolder = option("Output folder")
