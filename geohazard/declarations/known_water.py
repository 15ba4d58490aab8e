"""Declares barrier pillars, known water as a hazard, and the three zones."""

from typing import ClassVar, Literal

from geohazard.declarations.floor import FloorSection
from geohazard.declarations.kinds import Kind
from geohazard.declarations.mine import LEVELS_HELP, ZONING_OUTPUTS, MineTask, Section
from geohazard.declarations.options import Group, Output, advanced, option
from geohazard.declarations.roof import RoofSection
from geohazard.declarations.water_bearing import WaterBearingSection
from geohazard.terms.text import N_

STRUCTURE_LAYERS = (
    *("faults", "collapse_columns", "old_workings"),
    *("unsealed_holes", "surface_water", "inrush_points"),
)
_SAMPLE = {
    "input": "boreholes_with_factors.gpkg",
    "boundary": "boundary.geojson",
    "faults": "faults.geojson",
    "old_workings": "old_workings.geojson",
    "faces": "faces.geojson",
    "cell_size": 100,
}


class PillarSection(Section):
    section = "pillars"
    heading = N_("Barrier pillars")
    assessment = "known_water.pillars:Pillars"
    needs: ClassVar[tuple[str, ...]] = ("floor", "roof")
    whole_seam = True
    implied_by: ClassVar[tuple[str, ...]] = (*STRUCTURE_LAYERS, "known_water", "three_zones")

    coal_strength: float = option(
        "Tensile strength of the coal (MPa)",
        "Kp in formula 6-3. The default is that of weak coal: give your own.",
        default=0.3,
        minimum=0.01,
        maximum=10,
    )
    safety_factor: float = option(
        "Safety factor of a pillar", "K in formula 6-3, from 2 to 5.", default=5.0, minimum=2, maximum=10
    )
    critical_coefficient: float = advanced(
        "Critical inrush coefficient (MPa/m)",
        "Ts in formula 6-6. The floor check's stricter limit counts where it is lower.",
        default=0.06,
        minimum=0.011,
        maximum=1,
    )
    caving_angle: float = advanced(
        "Caving angle (°)", "The default is a convention.", default=65.0, minimum=30, maximum=90
    )
    small_throw: float = advanced(
        "Throw of a small fault (m)",
        "Up to this throw, a fault counts as tight unless it is stated to conduct. A convention.",
        default=5.0,
        minimum=0,
    )
    probe_distance: float = advanced(
        "Probe line from old workings (m)",
        "A convention. It is never less than 30 m beyond the pillar.",
        default=60.0,
        minimum=30,
    )
    warning_distance: float = advanced(
        "Warning line beyond the probe line (m)", "A convention.", default=50.0, minimum=1
    )
    hole_drift: float = advanced(
        "Drift of a poorly sealed hole",
        "Metres sideways for each metre of depth. Give 0 if the positions were surveyed in the seam.",
        default=0.03,
        minimum=0,
        maximum=1,
    )
    boundary_pillar: Literal["simple", "complex", "none"] = advanced(
        "Pillar at the mine boundary",
        "simple is 20 m on this side, for a mine of simple or medium type. complex follows formula 6-8.",
    )
    coal_density: float = advanced("Density of the coal (t/m³)", default=1.4, minimum=0.5, maximum=8)


class KnownWaterSection(Section):
    section = "known_water"
    heading = N_("Known water")
    assessment = "known_water.zones:KnownWater"
    needs: ClassVar[tuple[str, ...]] = ("pillars",)
    whole_seam = True
    implied_by: ClassVar[tuple[str, ...]] = STRUCTURE_LAYERS


class ThreeZoneSection(Section):
    section = "three_zones"
    heading = N_("The three zones")
    assessment = "three_zones:ThreeZones"
    needs: ClassVar[tuple[str, ...]] = ("floor", "roof", "pillars")
    whole_seam = True

    minable_coefficient: float = option(
        "Minable up to this inrush coefficient (MPa/m)", default=0.06, minimum=0.011, maximum=1
    )
    forbidden_coefficient: float = option(
        "Forbidden above this inrush coefficient (MPa/m)", default=0.1, minimum=0.011, maximum=1
    )
    thick_aquiclude: float = advanced(
        "Thick aquiclude (m)",
        "An intact floor thicker than this is minable up to the higher coefficient.",
        default=80.0,
        minimum=0,
    )
    grouted_coefficient: float = advanced(
        "Grouted ground is minable up to (MPa/m)", default=0.06, minimum=0.011, maximum=1
    )
    unknown_floor: Literal["forbidden", "deferred"] = advanced("Zone where the floor is not assessed")


class KnownWater(MineTask, KnownWaterSection, PillarSection, FloorSection, RoofSection, WaterBearingSection):
    command = "known-water"
    group = Group.ASSESS
    title = "Known water and barrier pillars"
    help = (
        "Draws the barrier pillars of faults, collapse columns, old workings, poorly sealed holes, surface "
        "water and recorded inrushes, with probe and warning lines. Names the structures that each face "
        "meets. The pressure comes from the floor check, as far as the boreholes allow one."
    )
    example = _SAMPLE
    prominent = ("boundary", "faces", *STRUCTURE_LAYERS, "coal_strength", "safety_factor", "constants")
    outputs = (*ZONING_OUTPUTS, Output("pillars", Kind.POLYGONS, "Barrier pillars"))

    floor_levels: tuple[float, ...] | None = advanced("Hazard levels of the floor zones", LEVELS_HELP)
    roof_levels: tuple[float, ...] | None = advanced("Hazard levels of the roof zones", LEVELS_HELP)


class ThreeZones(MineTask, ThreeZoneSection, PillarSection, FloorSection, RoofSection, WaterBearingSection):
    command = "three-zones"
    group = Group.ASSESS
    title = "The three zones: minable, deferred, forbidden"
    help = (
        "Drafts a seam's minable, deferred and forbidden zones from the floor, the roof, old workings and "
        "the barrier pillars. Each polygon carries its reason, and what would move it to a better zone."
    )
    example = _SAMPLE
    prominent = ("boundary", "faces", *STRUCTURE_LAYERS, "minable_coefficient", "forbidden_coefficient")
    outputs = (*ZONING_OUTPUTS, Output("zone_reasons", Kind.POLYGONS, "Zones with their reasons"))

    floor_levels: tuple[float, ...] | None = advanced("Hazard levels of the floor zones", LEVELS_HELP)
    roof_levels: tuple[float, ...] | None = advanced("Hazard levels of the roof zones", LEVELS_HELP)
