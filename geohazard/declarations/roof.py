"""Declares the roof check."""

from typing import ClassVar

from geohazard.declarations.mine import (
    LEVELS_HELP,
    SURFACE_OUTPUTS,
    ZONING_OUTPUTS,
    MineTask,
    Section,
    column_option,
)
from geohazard.declarations.options import Group, Kind, Output, option
from geohazard.declarations.water_bearing import WaterBearingSection
from geohazard.terms.text import N_


class RoofSection(Section):
    section = "roof"
    assess = "roof:assess"
    step = 20
    terms: ClassVar[tuple[str, ...]] = ("roof_thickness", "mining_height", "seam_thickness", "rock_strength")

    roof_thickness: str | None = column_option(N_("Column of the rock between seam and roof aquifer"))
    mining_height: str | None = column_option(N_("Mining height column"))
    seam_thickness: str | None = column_option(N_("Seam thickness column"))
    rock_strength: str | None = column_option(N_("Roof rock strength column"), advanced=True)
    strength: str = option(
        Kind.CHOICE,
        N_("Roof rock strength"),
        N_("For holes that give none. Hard rock fractures highest, and is the cautious choice."),
        default="hard",
        choices=("hard", "medium", "weak", "very-weak"),
    )
    height_ratio: float | None = option(
        Kind.NUMBER,
        N_("Measured fracture height per metre mined"),
        N_("It takes the place of the formulas."),
        default=None,
        minimum=1,
        maximum=100,
    )
    protective_ratio: float = option(
        Kind.NUMBER,
        N_("Protective layer per metre mined"),
        N_("Rock to keep between the fractures and the aquifer. The default is a convention."),
        default=4.0,
        minimum=0,
        maximum=100,
    )
    protective_layer: float | None = option(
        Kind.NUMBER,
        N_("Protective layer (m)"),
        N_("A fixed thickness, in place of one per metre mined."),
        default=None,
        minimum=0,
        advanced=True,
    )
    height_coefficients: tuple[float, ...] | None = option(
        Kind.NUMBERS,
        N_("Own fracture height coefficients"),
        N_(
            "a,b,c,d,e for all rock. With t mined, the height is 100 t / (a t + b) + c from 1 to 3 m, and "
            "otherwise d t + e where that is more."
        ),
        default=None,
        minimum=0,
        advanced=True,
    )
    roof_levels: tuple[float, ...] | None = option(
        Kind.NUMBERS, N_("Hazard levels of the roof zones"), LEVELS_HELP, default=None, advanced=True
    )


class Roof(MineTask, RoofSection, WaterBearingSection):
    command = "roof"
    body = "study.supported:run_roof"
    group = Group.ASSESS
    title = N_("Roof check: fractures and aquifer")
    help = N_(
        "Maps the height of the fractured zone and its clearance to the aquifer above, and crosses that with "
        "the water-bearing zones. Without pumping tests, ground where the fractures reach the aquifer takes "
        "the worst class."
    )
    prominent = (
        *("boundary", "faces", "roof_thickness", "seam_thickness", "mining_height"),
        *("inflow", "strength", "height_ratio", "constants", "risk"),
    )
    outputs = (
        *ZONING_OUTPUTS,
        Output("roof_clearance", Kind.RASTER, N_("Clearance to the roof aquifer")),
        Output("fracture_height", Kind.RASTER, N_("Height of the fractured zone")),
        Output("holes_reached", Kind.INTEGER, N_("Boreholes without clearance")),
        *SURFACE_OUTPUTS,
    )
