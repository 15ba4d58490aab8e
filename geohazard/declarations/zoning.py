"""Declares ``zone``, ``map`` and ``faces``, and the options that every zoning shares."""

from pathlib import Path

from geohazard.declarations.common import FIGURE_SUFFIXES, RASTER_SUFFIXES, TABLE_SUFFIXES
from geohazard.declarations.options import Group, Kind, Options, Output, Task, option
from geohazard.terms.defaults import GUARD_RADIUS, RISK
from geohazard.terms.text import N_

FACES_HELP = N_("Polygons, a DXF drawing, or a table of corners with the name of each face.")


class RuleOptions(Options):
    risk: float = option(
        Kind.NUMBER,
        N_("Accepted risk"),
        N_(
            "Each cell shows the safest class whose chance of being exceeded is at most this. "
            "A lower value gives a more cautious map; 0.5 gives the median."
        ),
        default=RISK,
        minimum=0.001,
        maximum=0.5,
    )
    guard_radius: float = option(
        Kind.NUMBER,
        N_("Radius of a measurement (m)"),
        N_("Within this distance of a measured hole, the zone is never safer than the measurement."),
        default=GUARD_RADIUS,
        minimum=0,
        advanced=True,
    )
    reach: float | None = option(
        Kind.NUMBER,
        N_("Farthest assessed ground (m)"),
        N_(
            "Ground farther than this from every hole is not assessed. Leave empty to follow the hole "
            "spacing."
        ),
        default=None,
        minimum=0,
        advanced=True,
    )


class OverlayOptions(Options):
    faults: Path | None = option(Kind.LINES, N_("Faults"), default=None, advanced=True)
    faces: Path | None = option(Kind.POLYGONS, N_("Working faces"), FACES_HELP, default=None, advanced=True)
    inrush_points: Path | None = option(
        Kind.POINTS,
        N_("Known inrush points"),
        N_("They are drawn and checked against the zones. They do not change the zones."),
        default=None,
        advanced=True,
    )


class DrainageOptions(Options):
    drainage_holes: Path | None = option(
        Kind.POINTS,
        N_("Drainage holes"),
        N_("Underground holes with a flow, to check that wetter zones did yield more."),
        default=None,
        advanced=True,
    )
    drainage_flow: str | None = option(
        Kind.FIELD,
        N_("Flow column of the drainage holes"),
        N_("Leave empty to recognise it from its header."),
        default=None,
        advanced=True,
        of="drainage_holes",
    )


class MapOptions(OverlayOptions):
    map_title: str | None = option(
        Kind.TEXT, N_("Title"), N_("Such as the mine and the seam."), default=None, advanced=True
    )


class Zone(Task, RuleOptions):
    command = "zone"
    body = "tasks.zone:run"
    group = Group.ZONE
    title = N_("Zone a kriged surface")
    help = N_(
        "Turns a kriged surface and its uncertainty into zones. Each cell shows the safest class whose "
        "chance of being exceeded is within the accepted risk. Rasters of the most likely class and of the "
        "probabilities are written beside the zoning."
    )
    outputs = (
        Output("likely", Kind.RASTER, N_("Most likely class")),
        Output("probability", Kind.RASTER, N_("Class probabilities")),
        Output("not_assessed_share", Kind.NUMBER, N_("Share of the area that is not assessed")),
    )

    input: Path = option(
        Kind.RASTER,
        N_("Kriged surface"),
        N_("As written by kriging: the estimate in band 1 and its standard deviation in band 2."),
        positional=True,
    )
    breaks: tuple[float, ...] | None = option(
        Kind.NUMBERS,
        N_("Class breaks"),
        N_(
            "Rising, in the surface's unit, as in 0.1,1,5. A class includes its upper break. Leave empty for "
            "the usual breaks of unit inflow, inrush probability or the inrush coefficient."
        ),
        default=None,
    )
    names: tuple[str, ...] | None = option(
        Kind.TEXTS, N_("Class names"), N_("From the safest to the worst."), default=None, advanced=True
    )
    danger: str = option(
        Kind.CHOICE,
        N_("Dangerous values"),
        N_("auto takes low values as dangerous for a protective thickness, and high values otherwise."),
        default="auto",
        choices=("auto", "high", "low"),
        advanced=True,
    )
    output: Path = option(Kind.OUT_RASTER, N_("Zoning"), suffixes=RASTER_SUFFIXES)
    polygons: Path | None = option(Kind.OUT_VECTOR, N_("Zone polygons"), default=None, suffixes=(".gpkg",))
    areas: Path | None = option(Kind.OUT_FILE, N_("Area table"), default=None, suffixes=(".csv", ".xlsx"))


class Map(Task, MapOptions):
    command = "map"
    body = "tasks.map:run"
    group = Group.ZONE
    title = N_("Draw a map")
    help = N_(
        "Draws a zoning or a kriged surface on an A4 sheet, with its legend, boreholes, coordinate grid, "
        "scale bar and north arrow, and whatever limits the trust that it deserves."
    )

    input: Path = option(Kind.RASTER, N_("Zoning or surface"), positional=True)
    output: Path = option(Kind.OUT_FILE, N_("Map"), suffixes=FIGURE_SUFFIXES)


class Faces(Task, DrainageOptions):
    command = "faces"
    body = "tasks.faces:run"
    group = Group.ASSESS
    title = N_("Verdict per working face")
    help = N_(
        "Gives each working face its area in each zone, its worst zone, the confidence that it is no worse, "
        "and the nearest borehole. Known inrush points and drainage flows are checked against the zones."
    )
    outputs = (
        Output("faces_at_risk", Kind.INTEGER, N_("Faces at risk")),
        Output("faces_not_assessed", Kind.INTEGER, N_("Faces with ground that is not assessed")),
    )

    input: Path = option(Kind.RASTER, N_("Zoning"), positional=True)
    faces: Path = option(Kind.POLYGONS, N_("Working faces"), FACES_HELP)
    inrush_points: Path | None = option(Kind.POINTS, N_("Known inrush points"), default=None)
    output: Path = option(Kind.OUT_VECTOR, N_("Faces with their verdicts"), suffixes=TABLE_SUFFIXES)
    checks: Path | None = option(
        Kind.OUT_FILE, N_("Inrush points and flows by zone"), default=None, suffixes=(".csv", ".xlsx")
    )
