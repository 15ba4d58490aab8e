"""Declares ``zone``, ``map`` and ``faces``, and the options that every zoning shares."""

from typing import Literal

from geohazard.declarations.common import FIGURE_SUFFIXES, FROM_HEADER, AnswerOptions
from geohazard.declarations.kinds import (
    Column,
    Kind,
    Lines,
    OutFile,
    OutRaster,
    OutTable,
    OutVector,
    Points,
    Polygons,
    Raster,
)
from geohazard.declarations.krige import Krige
from geohazard.declarations.options import Group, Options, Output, Task, advanced, argument, option
from geohazard.terms.defaults import GUARD_RADIUS, RISK

DRAWING_SUFFIXES = (*FIGURE_SUFFIXES, ".dxf")
FACES_HELP = "Polygons, a DXF drawing, or a table of corners with the name of each face."


class RuleOptions(Options):
    risk: float = option(
        "Accepted risk",
        "Each cell shows the safest class whose chance of being exceeded is at most this. A lower value "
        "gives a more cautious map; 0.5 gives the median.",
        default=RISK,
        minimum=0.001,
        maximum=0.5,
    )
    guard_radius: float = advanced(
        "Radius of a measurement (m)",
        "Within this distance of a measured hole, the zone is never safer than the measurement.",
        default=GUARD_RADIUS,
        minimum=0,
    )
    reach: float | None = advanced(
        "Farthest assessed ground (m)",
        "Ground farther than this from every hole is not assessed. Leave empty to follow the hole spacing.",
        minimum=0,
    )


class OverlayOptions(Options):
    faults: Lines | None = advanced(
        "Faults", "With their throw, dip and whether they conduct, as far as known."
    )
    faces: Polygons | None = advanced("Working faces", FACES_HELP)
    inrush_points: Points | None = advanced(
        "Known inrush points", "With their date, flow and whether they were treated, as far as known."
    )
    collapse_columns: Polygons | None = advanced("Collapse columns", "With whether they conduct, if known.")
    old_workings: Polygons | None = advanced(
        "Old workings", "With whether they are flooded, and the water level, as far as known."
    )
    unsealed_holes: Points | None = advanced("Poorly sealed holes")
    surface_water: Lines | None = advanced("Surface water", "Rivers as lines, or lakes as polygons.")


class DrainageOptions(Options):
    drainage_holes: Points | None = advanced(
        "Drainage holes", "Underground holes with a flow, to check that wetter zones did yield more."
    )
    drainage_flow: Column | None = advanced(
        "Flow column of the drainage holes", FROM_HEADER, of="drainage_holes"
    )


class MapOptions(OverlayOptions):
    map_title: str | None = advanced("Title", "Such as the mine and the seam.")
    plan: Lines | None = advanced("Workings plan", "The mine's own DXF drawing, to draw under every map.")


class PaperOptions(Options):
    paper: Literal["auto", "A4", "A3", "A2", "A1", "A0"] = advanced(
        "Paper", "auto takes the smallest that holds the scale, and A4 if no scale is given."
    )
    scale: float | None = advanced(
        "Scale", "As in 5000 for 1:5000. Leave empty for the largest round scale that fits.", minimum=10
    )


class SheetOptions(PaperOptions):
    mine_name: str | None = advanced("Name of the mine", "For the title block.")
    seam_name: str | None = advanced("Name of the seam", "For the title block.")
    sheet_date: str | None = advanced("Date", "For the title block. Leave empty for today.")


class Zone(Task, RuleOptions, AnswerOptions):
    command = "zone"
    body = "tasks.zone:run"
    group = Group.ZONE
    title = "Zone a kriged surface"
    help = (
        "Turns a kriged surface and its uncertainty into zones. Each cell shows the safest class whose "
        "chance of being exceeded is within the accepted risk. Rasters of the most likely class and of the "
        "probabilities are written beside the zoning."
    )
    example = {"input": Krige, "breaks": [0.1, 1, 5]}
    outputs = (
        Output("likely", Kind.RASTER, "Most likely class"),
        Output("probability", Kind.RASTER, "Class probabilities"),
        Output("not_assessed_share", Kind.NUMBER, "Share of the area that is not assessed"),
    )

    input: Raster = argument(
        "Kriged surface",
        "As written by kriging: the estimate in band 1 and its standard deviation in band 2.",
    )
    breaks: tuple[float, ...] | None = option(
        "Class breaks",
        "Rising, in the surface's unit, as in 0.1,1,5. A class includes its upper break. Leave empty for "
        "the usual breaks of unit inflow, inrush probability or the inrush coefficient.",
    )
    names: tuple[str, ...] | None = advanced("Class names", "From the safest to the worst.")
    danger: Literal["auto", "high", "low"] = advanced(
        "Dangerous values",
        "auto takes what the surface or its quantity says, and otherwise asks.",
    )
    output: OutRaster = option("Zoning")
    polygons: OutVector | None = option("Zone polygons", suffixes=(".gpkg",))
    areas: OutTable | None = option("Area table")


class Map(Task, MapOptions, SheetOptions, AnswerOptions):
    command = "map"
    body = "tasks.map:run"
    group = Group.ZONE
    title = "Draw a map"
    help = (
        "Draws a zoning or a kriged surface at a true scale, with its legend, boreholes, coordinate grid, "
        "title block and whatever limits the trust that it deserves. A DXF is in the mine's own coordinates."
    )
    example = {"input": Zone, "faults": "faults.geojson", "map_title": "Seam 5"}

    input: Raster = argument("Zoning or surface")
    output: OutFile = option("Map", suffixes=DRAWING_SUFFIXES)


class Faces(Task, DrainageOptions, AnswerOptions):
    command = "faces"
    body = "tasks.faces:run"
    group = Group.ASSESS
    title = "Verdict per working face"
    help = (
        "Gives each working face its area in each zone, its worst zone, the confidence that it is no worse, "
        "and the nearest borehole. Known inrush points and drainage flows are checked against the zones."
    )
    example = {"input": Zone, "faces": "faces.geojson"}
    outputs = (
        Output("faces_at_risk", Kind.INTEGER, "Faces at risk"),
        Output("faces_not_assessed", Kind.INTEGER, "Faces with ground that is not assessed"),
    )

    input: Raster = argument("Zoning")
    faces: Polygons = option("Working faces", FACES_HELP)
    inrush_points: Points | None = option("Known inrush points")
    output: OutVector = option("Faces with their verdicts")
    checks: OutTable | None = option("Inrush points and flows by zone")
