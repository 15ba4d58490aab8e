"""Declares ``contours``."""

from geohazard.declarations.kinds import Kind, OutFile, OutVector, Raster
from geohazard.declarations.krige import Krige
from geohazard.declarations.options import Group, Output, Task, advanced, argument, option
from geohazard.declarations.zoning import DRAWING_SUFFIXES, MapOptions, SheetOptions


class Contours(Task, MapOptions, SheetOptions):
    command = "contours"
    body = "tasks.contours:run"
    group = Group.DELIVER
    title = "Draw a contour plan"
    help = (
        "Draws a surface as labelled contours with each borehole's value, as a sheet or a CAD drawing. The "
        "lines break at faults, and are dashed where they cannot be trusted. They can also be written as a "
        "layer, and the surface as a Surfer grid."
    )
    example = {"input": Krige}
    outputs = (Output("trusted_share", Kind.NUMBER, "Share of the contours' length that can be trusted"),)

    input: Raster = argument("Surface", "A GeoTIFF, from kriging or from another program.")
    interval: float | None = option("Contour interval", "Leave empty for a round one.", minimum=0)
    levels: tuple[float, ...] | None = advanced("Contour levels", "In place of an even interval.")
    limits: tuple[float, ...] | None = option(
        "Limits",
        "Contours to draw heavier. Leave empty for the usual breaks of unit inflow and the inrush "
        "coefficient.",
    )
    output: OutFile = option("Contour plan", suffixes=DRAWING_SUFFIXES)
    lines: OutVector | None = option("Contour lines", suffixes=(".gpkg",))
    grid: OutFile | None = option("Surfer grid", suffixes=(".grd",))
