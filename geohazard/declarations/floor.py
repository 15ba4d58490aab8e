"""Declares the floor check."""

from pathlib import Path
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
from geohazard.terms.defaults import DAMAGE_COEFFICIENTS, MPA_PER_METRE
from geohazard.terms.text import N_


class FloorSection(Section):
    section = "floor"
    assess = "floor:assess"
    step = 30
    terms: ClassVar[tuple[str, ...]] = (
        *("aquiclude_thickness", "water_pressure", "water_level"),
        *("seam_floor_elevation", "mining_depth", "floor_damage_depth"),
    )

    aquiclude_thickness: str | None = column_option(N_("Aquiclude thickness column"))
    water_pressure: str | None = column_option(N_("Water pressure column"))
    water_level: str | None = column_option(N_("Water level column"))
    seam_floor_elevation: str | None = column_option(N_("Seam floor elevation column"))
    mining_depth: str | None = column_option(N_("Mining depth column"), advanced=True)
    floor_damage_depth: str | None = column_option(N_("Measured floor damage depth column"), advanced=True)
    limits: tuple[float, ...] = option(
        Kind.NUMBERS,
        N_("Limits of the inrush coefficient (MPa/m)"),
        N_("For a structurally damaged floor, then for an intact one. Some companies use 0.04,0.07."),
        default=(0.06, 0.1),
        minimum=0.011,
        maximum=1,
    )
    fault_distance: float = option(
        Kind.NUMBER,
        N_("Damaged floor beside a fault (m)"),
        N_("The stricter limit holds within this distance of a fault. The default is a convention."),
        default=100.0,
        minimum=0,
    )
    damaged_ground: Path | None = option(
        Kind.POLYGONS,
        N_("Other damaged ground"),
        N_("Such as collapse columns and fold axes, or the whole mine. The stricter limit holds there too."),
        default=None,
        advanced=True,
    )
    water_from: str = option(
        Kind.CHOICE,
        N_("Take the water from"),
        N_("auto uses both pressures and levels, and the pressure where a hole has both."),
        default="auto",
        choices=("auto", "pressure", "level"),
        advanced=True,
    )
    water_gradient: float = option(
        Kind.NUMBER,
        N_("Pressure per metre of water (MPa)"),
        N_("Many use 0.01."),
        default=MPA_PER_METRE,
        minimum=0.009,
        maximum=0.0109,
        advanced=True,
    )
    damage_coefficients: tuple[float, ...] = option(
        Kind.NUMBERS,
        N_("Floor damage coefficients"),
        N_("a,b,c,d in: damage depth = a × depth + b × dip + c × face width + d."),
        default=DAMAGE_COEFFICIENTS,
        advanced=True,
    )
    floor_levels: tuple[float, ...] | None = option(
        Kind.NUMBERS, N_("Hazard levels of the floor zones"), LEVELS_HELP, default=None, advanced=True
    )


class Floor(MineTask, FloorSection):
    command = "floor"
    group = Group.ASSESS
    title = N_("Floor check: inrush coefficient")
    help = N_(
        "Maps the inrush coefficient from the aquiclude's thickness and the water pressure or level, with "
        "the stricter limit near faults. Gives the chance that the limit is exceeded, the floor damage depth "
        "and the drawdown needed. It needs no past inrushes."
    )
    prominent = (
        *("boundary", "faults", "faces", "aquiclude_thickness", "water_pressure", "water_level"),
        *("seam_floor_elevation", "limits", "fault_distance", "constants", "risk"),
    )
    outputs = (
        *ZONING_OUTPUTS,
        Output("inrush_coefficient", Kind.RASTER, N_("Inrush coefficient")),
        Output("floor_exceedance", Kind.RASTER, N_("Chance that the limit is exceeded")),
        Output("floor_drawdown", Kind.RASTER, N_("Drawdown needed")),
        Output("holes_over_limit", Kind.INTEGER, N_("Boreholes over the limit")),
        *SURFACE_OUTPUTS,
    )
