"""Declares the mine's hydrogeological type."""

from typing import Literal

from geohazard.declarations.common import TableOptions
from geohazard.declarations.kinds import Kind, OutTable, Table
from geohazard.declarations.mine import Section
from geohazard.declarations.options import Group, Options, Output, Task, option
from geohazard.terms.text import N_

_THREE_YEARS = "The greatest of the last three years, or of the geological report's forecast."


class MineTypeOptions(Options):
    unit_inflow: float | None = option(
        "Greatest unit inflow (L/(s·m))",
        "Of the main aquifers. Leave empty for the greatest at any borehole.",
        minimum=0,
    )
    normal_inflow: float | None = option("Normal inflow of the mine (m³/h)", _THREE_YEARS, minimum=0)
    greatest_inflow: float | None = option("Greatest inflow of the mine (m³/h)", _THREE_YEARS, minimum=0)
    inrush_flow: float | None = option(
        "Greatest inrush (m³/h)", "Of the last three years. Give 0 if there was none.", minimum=0
    )
    recharge: Literal["poor", "moderate", "good", "very-good"] | None = option("Recharge of the aquifers")
    old_water: Literal["none", "known", "partly-known", "unknown"] | None = option(
        "Water in old workings", "Whether its place, extent and volume are known."
    )
    mining_effect: Literal["none", "rare", "at-times", "frequent"] | None = option(
        "Inrushes that affect mining", "at-times and frequent put the mine at risk."
    )
    control_work: Literal["simple", "easy", "fairly-hard", "hard"] | None = option("Water control work")


class MineTypeSection(Section, MineTypeOptions):
    section = "mine_type"
    heading = N_("Hydrogeological type")
    assessment = "mine_type:MineType"
    needs, whole_seam = ("water_bearing", "pillars"), True


class MineType(Task, MineTypeOptions, TableOptions):
    command = "mine-type"
    body = "tasks.mine_type:run"
    group = Group.ASSESS
    title = "Hydrogeological type of the mine"
    help = (
        "Gives the mine's type by table 2-1 of the 2018 rules, and the row that governs, with the pumps and "
        "the sump that its inflow calls for. The rows that need judgement are yours to give."
    )
    example = {"input": "boreholes.csv", "normal_inflow": 420, "greatest_inflow": 760, "old_water": "known"}
    outputs = (Output("mine_type", Kind.INTEGER, "Type, from 1 (simple) to 4 (very complex)"),)

    input: Table | None = option("Boreholes", "With their unit inflow.")
    output: OutTable | None = option("The rows of the table")
