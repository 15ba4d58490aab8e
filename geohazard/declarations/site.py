"""Declares the siting of new boreholes."""

from pathlib import Path

from geohazard.declarations.floor import FloorSection
from geohazard.declarations.mine import ZONING_OUTPUTS, MineTask, Section
from geohazard.declarations.options import Group, Kind, Output, option
from geohazard.declarations.roof import RoofSection
from geohazard.declarations.water_bearing import WaterBearingSection
from geohazard.declarations.zoning import FACES_HELP
from geohazard.terms.text import N_


class SiteSection(Section):
    section = "site"
    assess = "site:assess"
    step = 60

    count: int = option(Kind.INTEGER, N_("Number of new boreholes"), default=5, minimum=1, maximum=50)
    serve: tuple[str, ...] | None = option(
        Kind.TEXTS,
        N_("Maps to improve"),
        N_("Leave empty for every hazard map that the data allow."),
        default=None,
        choices=("water_bearing", "roof", "floor", "inrush", "index"),
    )
    no_drilling: Path | None = option(
        Kind.POLYGONS, N_("Ground that cannot be drilled"), default=None, advanced=True
    )
    spacing: float = option(
        Kind.NUMBER,
        N_("Least distance to another borehole (m)"),
        default=50.0,
        minimum=1,
        advanced=True,
    )
    miss_cost: float = option(
        Kind.NUMBER,
        N_("Weight of ground zoned too safe"),
        N_("How many times as much it counts as ground that is zoned too cautiously."),
        default=2.0,
        minimum=1,
        maximum=1000,
        advanced=True,
    )


class Site(MineTask, SiteSection, FloorSection, RoofSection, WaterBearingSection):
    command = "site"
    body = "study.supported:run_site"
    group = Group.ASSESS
    title = N_("Where to drill next")
    help = N_(
        "Proposes the boreholes that would most reduce the wrongly zoned area inside the planned faces, with "
        "the expected gain of each. It serves the water-bearing, roof and floor maps, as far as the table "
        "has their columns, and takes their settings."
    )
    prominent = ("boundary", "count", "serve", "risk")
    outputs = (
        Output("proposed_holes", Kind.POINTS, N_("Proposed boreholes")),
        Output("wrong_m2", Kind.NUMBER, N_("Area expected to be wrongly zoned now (m²)")),
        Output("gain_m2", Kind.NUMBER, N_("Expected gain (m²)")),
        *ZONING_OUTPUTS,
    )

    faces: Path = option(Kind.POLYGONS, N_("Working faces"), FACES_HELP)
