"""Declares the floor check."""

from typing import ClassVar, Literal

from geohazard.declarations.common import FROM_HEADER
from geohazard.declarations.kinds import Column, Kind, Polygons
from geohazard.declarations.mine import LEVELS_HELP, SURFACE_OUTPUTS, ZONING_OUTPUTS, MineTask, Section
from geohazard.declarations.options import Group, Output, advanced, option
from geohazard.terms.defaults import DAMAGE_COEFFICIENTS, MPA_PER_METRE
from geohazard.terms.text import N_


class FloorSection(Section):
    section = "floor"
    heading = N_("Floor check")
    assessment = "floor.check:Floor"
    aquifer_terms: ClassVar[tuple[str, ...]] = (
        "aquiclude_thickness",
        "water_pressure",
        "water_level",
        "water_depth",
    )
    terms: ClassVar[tuple[str, ...]] = (
        *("aquiclude_thickness", "water_pressure", "water_level"),
        *("seam_floor_elevation", "mining_depth", "floor_damage_depth"),
    )
    reads: ClassVar[tuple[str, ...]] = (
        *aquifer_terms,
        *("collar_elevation", "seam_floor_elevation", "mining_depth"),
        *("floor_damage_depth", "seam_dip", "face_width"),
    )

    def column_choices(self) -> dict[str, str]:
        unused = {"level": ("water_pressure",), "pressure": ("water_level", "water_depth")}
        return dict.fromkeys(unused.get(self.water_from, ()), "")

    aquiclude_thickness: Column | None = option("Aquiclude thickness column", FROM_HEADER)
    water_pressure: Column | None = option("Water pressure column", FROM_HEADER)
    water_level: Column | None = option("Water level column", FROM_HEADER)
    seam_floor_elevation: Column | None = option("Seam floor elevation column", FROM_HEADER)
    mining_depth: Column | None = advanced("Mining depth column", FROM_HEADER)
    floor_damage_depth: Column | None = advanced("Measured floor damage depth column", FROM_HEADER)
    limits: tuple[float, ...] = option(
        "Limits of the inrush coefficient (MPa/m)",
        "For a structurally damaged floor, then for an intact one. Some companies use 0.04,0.07.",
        default=(0.06, 0.1),
        minimum=0.011,
        maximum=1,
    )
    fault_distance: float = option(
        "Damaged floor beside a fault (m)",
        "The stricter limit holds within this distance of a fault. The default is a convention.",
        default=100.0,
        minimum=0,
    )
    damaged_ground: Polygons | None = advanced(
        "Other damaged ground",
        "Such as collapse columns and fold axes, or the whole mine. The stricter limit holds there too.",
    )
    grouted_ground: Polygons | None = advanced(
        "Grouted ground",
        "Where treatment was accepted, the higher limit holds. A grouted_thickness is added to the "
        "aquiclude.",
    )
    roadway_width: float = advanced("Width of a roadway's floor (m)", default=5.0, minimum=1, maximum=50)
    aquiclude_strength: float = advanced(
        "Tensile strength of the aquiclude (MPa)",
        "For the floor of a roadway. The default is that of weak rock: give your own.",
        default=0.5,
        minimum=0.01,
        maximum=50,
    )
    aquiclude_weight: float = advanced(
        "Unit weight of the aquiclude (MN/m³)", default=0.025, minimum=0.01, maximum=0.04
    )
    water_from: Literal["auto", "pressure", "level"] = advanced(
        "Take the water from", "auto uses both pressures and levels, and the pressure where a hole has both."
    )
    water_gradient: float = advanced(
        "Pressure per metre of water (MPa)",
        "Many use 0.01.",
        default=MPA_PER_METRE,
        minimum=0.009,
        maximum=0.0109,
    )
    damage_coefficients: tuple[float, ...] = advanced(
        "Floor damage coefficients",
        "a,b,c,d in: damage depth = a × depth + b × dip + c × face width + d.",
        default=DAMAGE_COEFFICIENTS,
    )
    levels: tuple[float, ...] | None = advanced("Hazard levels", LEVELS_HELP)


class Floor(MineTask, FloorSection):
    command = "floor"
    group = Group.ASSESS
    title = "Floor check: inrush coefficient"
    help = (
        "Maps the inrush coefficient from the aquiclude's thickness and the water pressure or level, with "
        "the stricter limit near faults. Gives the chance that the limit is exceeded, the floor damage depth "
        "and the drawdown needed. It needs no past inrushes."
    )
    example = {"input": "boreholes_with_factors.gpkg", "faults": "faults.geojson", "cell_size": 100}
    prominent = (
        *("boundary", "faults", "faces", "aquiclude_thickness", "water_pressure", "water_level"),
        *("seam_floor_elevation", "limits", "fault_distance", "constants", "risk"),
    )
    outputs = (
        *ZONING_OUTPUTS,
        Output("inrush_coefficient", Kind.RASTER, "Inrush coefficient"),
        Output("floor_exceedance", Kind.RASTER, "Chance that the limit is exceeded"),
        Output("floor_drawdown", Kind.RASTER, "Drawdown needed"),
        Output("floor_drawdown_strict", Kind.RASTER, "Drawdown needed for the stricter limit"),
        Output("holes_over_limit", Kind.INTEGER, "Boreholes over the limit"),
        *SURFACE_OUTPUTS,
    )

    floor_levels: tuple[float, ...] | None = advanced("Hazard levels of the floor zones", LEVELS_HELP)
