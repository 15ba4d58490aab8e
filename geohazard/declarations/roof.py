"""Declares the roof check."""

from typing import ClassVar, Literal

from geohazard.declarations.common import FROM_HEADER
from geohazard.declarations.kinds import Column, Kind, Table
from geohazard.declarations.mine import LEVELS_HELP, SURFACE_OUTPUTS, ZONING_OUTPUTS, MineTask, Section
from geohazard.declarations.options import Group, Output, advanced, option
from geohazard.declarations.water_bearing import WaterBearingSection
from geohazard.terms.defaults import HEIGHT_ERROR, PROTECTIVE_RATIO
from geohazard.terms.text import N_


class RoofSection(Section):
    section = "roof"
    heading = N_("Roof check")
    assessment = "roof.check:Roof"
    needs: ClassVar[tuple[str, ...]] = ("water_bearing",)
    aquifer_terms: ClassVar[tuple[str, ...]] = ("roof_thickness",)
    above_seam = True
    terms: ClassVar[tuple[str, ...]] = ("roof_thickness", "mining_height", "seam_thickness", "rock_strength")
    reads: ClassVar[tuple[str, ...]] = (
        "roof_thickness",
        "mining_height",
        "seam_thickness",
        "seam_dip",
        "measured_fracture_height",
    )

    roof_thickness: Column | None = option("Column of the rock between seam and roof aquifer", FROM_HEADER)
    mining_height: Column | None = option("Mining height column", FROM_HEADER)
    seam_thickness: Column | None = option("Seam thickness column", FROM_HEADER)
    rock_strength: Column | None = advanced("Roof rock strength column", FROM_HEADER)
    strength: Literal["hard", "medium", "weak", "very-weak"] = option(
        "Roof rock strength",
        "For holes that give none. Hard rock fractures highest, and is the cautious choice.",
    )
    height_ratio: float | None = option(
        "Measured fracture height per metre mined",
        "It takes the place of the formulas.",
        minimum=1,
        maximum=100,
    )
    measured_heights: Table | None = advanced(
        "Measured fracture heights",
        "A table of mining heights with the fracture heights measured over them. It calibrates the formula.",
    )
    height_error: float = advanced(
        "Error of the fracture height",
        "Its standard deviation as a share of the height, before any calibration.",
        default=HEIGHT_ERROR,
        minimum=0,
        maximum=1,
    )
    protective_ratio: float = option(
        "Protective layer per metre mined",
        "Rock to keep between the fractures and the aquifer. The default is a convention.",
        default=PROTECTIVE_RATIO,
        minimum=0,
        maximum=100,
    )
    protective_layer: float | None = advanced(
        "Protective layer (m)", "A fixed thickness, in place of one per metre mined.", minimum=0
    )
    height_coefficients: tuple[float, ...] | None = advanced(
        "Own fracture height coefficients",
        "a,b,c,d,e for all rock. With t mined, the height is 100 t / (a t + b) + c from 1 to 3 m, and "
        "otherwise d t + e where that is more.",
        minimum=0,
    )
    levels: tuple[float, ...] | None = advanced("Hazard levels", LEVELS_HELP)


class Roof(MineTask, RoofSection, WaterBearingSection):
    command = "roof"
    group = Group.ASSESS
    title = "Roof check: fractures and aquifer"
    help = (
        "Maps the height of the fractured zone and its clearance to the aquifer above, and crosses that with "
        "the water-bearing zones. Without pumping tests, ground where the fractures reach the aquifer takes "
        "the worst class."
    )
    example = {"input": "boreholes_with_factors.gpkg", "strength": "medium", "cell_size": 100}
    prominent = (
        *("boundary", "faces", "roof_thickness", "seam_thickness", "mining_height"),
        *("inflow", "strength", "height_ratio", "constants", "risk"),
    )
    outputs = (
        *ZONING_OUTPUTS,
        Output("roof_clearance", Kind.RASTER, "Clearance to the roof aquifer"),
        Output("fracture_height", Kind.RASTER, "Height of the fractured zone"),
        Output("holes_reached", Kind.INTEGER, "Boreholes without clearance"),
        *SURFACE_OUTPUTS,
    )

    roof_levels: tuple[float, ...] | None = advanced("Hazard levels of the roof zones", LEVELS_HELP)
