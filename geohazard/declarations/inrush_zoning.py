"""Declares the inrush probability zoning."""

from geohazard.declarations.inrush import InrushOptions
from geohazard.declarations.kinds import Column, Model, Table
from geohazard.declarations.mine import LEVELS_HELP, SKILL_OUTPUTS, ZONING_OUTPUTS, MineTask, Section
from geohazard.declarations.options import advanced, changed, option
from geohazard.terms.text import N_


class InrushSection(Section, InrushOptions):
    section = "inrush"
    heading = N_("Inrush probability")
    assessment = "inrush.zones:Inrush"
    needs = ("floor",)
    reads = ("water_pressure", "aquiclude_thickness", "mining_depth", "mining_height", "seam_dip")

    cases: Table | None = option(
        "Inrush cases",
        "A table of past cases to learn from. Leave empty to use a saved model, or the boreholes themselves.",
    )
    target: Column | None = option(
        "Column to predict",
        "A probability from 0 to 1, or yes and no. Leave empty to recognise it from its header.",
        of="cases",
    )
    features: tuple[Column, ...] | None = changed(
        help="The columns of the cases to learn from. Leave empty for the floor factors that "
        "GeoHazard knows.",
        of="cases",
    )
    group_by: Column | None = changed(of="cases")
    model: Model | None = option("Saved inrush model", "Used in place of training one on cases.")
    breaks: tuple[float, ...] | None = advanced(
        "Own class breaks",
        "Rising probabilities, in place of the conventional 0.2,0.4,0.6,0.8.",
        minimum=0,
        maximum=1,
    )
    levels: tuple[float, ...] | None = advanced("Hazard levels", LEVELS_HELP)


class InrushZoning(MineTask, InrushSection):
    command = "inrush-zoning"
    title = "Inrush zoning in one step"
    help = (
        "From boreholes and a table of past cases, or a saved model, to a map of the probability of a floor "
        "water inrush. Writes the boreholes, the zoning, polygons, areas, a map and a report with the "
        "validation. Without cases, use the floor check."
    )
    example = {"input": "boreholes_with_factors.gpkg", "cases": "inrush_cases.csv", "cell_size": 100}
    outputs = ZONING_OUTPUTS + SKILL_OUTPUTS
