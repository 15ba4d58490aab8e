"""Declares the siting of new boreholes."""

from typing import ClassVar, Literal

from geohazard.declarations.floor import FloorSection
from geohazard.declarations.kinds import Kind, Polygons
from geohazard.declarations.mine import EVERY_HAZARD, LEVELS_HELP, ZONING_OUTPUTS, MineTask, Section
from geohazard.declarations.options import Group, Output, advanced, changed, option
from geohazard.declarations.roof import RoofSection
from geohazard.declarations.water_bearing import WaterBearingSection
from geohazard.terms.text import N_


class SiteSection(Section):
    section = "site"
    heading = N_("Where to drill next")
    assessment = "site:Siting"
    needs: ClassVar[tuple[str, ...]] = EVERY_HAZARD

    count: int = option("Number of new boreholes", default=5, minimum=1, maximum=50)
    serve: tuple[Literal["water_bearing", "roof", "floor", "inrush", "index"], ...] | None = option(
        "Maps to improve", "Leave empty for every hazard map that the data allow."
    )
    no_drilling: Polygons | None = advanced("Ground that cannot be drilled")
    spacing: float = advanced("Least distance to another borehole (m)", default=50.0, minimum=1)
    miss_cost: float = advanced(
        "Weight of ground zoned too safe",
        "How many times as much it counts as ground that is zoned too cautiously.",
        default=2.0,
        minimum=1,
        maximum=1000,
    )


class Site(MineTask, SiteSection, FloorSection, RoofSection, WaterBearingSection):
    command = "site"
    group = Group.ASSESS
    title = "Where to drill next"
    help = (
        "Proposes the boreholes that would most reduce the wrongly zoned area inside the planned faces, with "
        "the expected gain of each. It serves the water-bearing, roof and floor maps, as far as the table "
        "has their columns, and takes their settings."
    )
    example = {"input": "boreholes_with_factors.gpkg", "faces": "faces.geojson", "count": 2, "cell_size": 100}
    prominent = ("boundary", "count", "serve", "risk")
    outputs = (
        Output("proposed_holes", Kind.POINTS, "Proposed boreholes"),
        Output("wrong_m2", Kind.NUMBER, "Area expected to be wrongly zoned now (m²)"),
        Output("gain_m2", Kind.NUMBER, "Expected gain (m²)"),
        *ZONING_OUTPUTS,
    )

    faces: Polygons = changed(advanced=False)
    floor_levels: tuple[float, ...] | None = advanced("Hazard levels of the floor zones", LEVELS_HELP)
    roof_levels: tuple[float, ...] | None = advanced("Hazard levels of the roof zones", LEVELS_HELP)
