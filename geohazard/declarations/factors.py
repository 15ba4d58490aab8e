"""Declares ``factors``."""

from typing import Literal

from geohazard.declarations.common import PointOptions
from geohazard.declarations.kinds import Column, File, Kind, OutVector, Table
from geohazard.declarations.options import Group, Options, Output, Task, advanced, argument, changed, option


class LogOptions(Options):
    logs: tuple[File, ...] = argument(
        "Layer logs",
        "One long table, a workbook with a sheet for each hole, or files or a folder with one for each.",
    )
    seam: tuple[str, ...] | None = option(
        "Seam",
        "Its name in the logs, or several, of which each hole takes the first that it has. Adds the "
        "seam's depth and thickness.",
    )
    aquifer: str | None = option(
        "Aquifer below the seam",
        "Its name in the logs. Adds the aquiclude's thickness and its shares of rock.",
    )
    roof_aquifer: str | None = advanced(
        "Aquifer above the seam", "Its name in the logs. Leave empty for the weathered bedrock."
    )
    siltstone: Literal["sandstone", "mudstone"] = advanced(
        "Siltstone counts as", "For the sand-to-base ratio and the aquiclude's shares."
    )
    order: Literal["auto", "top-down", "bottom-up"] = advanced(
        "Order of the layers", "For logs that give thicknesses and no depths."
    )
    rocks: File | None = advanced(
        "Extra rock names",
        "A TOML file with your own rock names and scores, added to those that GeoHazard knows.",
        suffixes=(".toml",),
    )
    log_columns: dict[str, str] | None = advanced(
        "Column meanings in the logs",
        "Says what a column holds where its header is not recognised, as in rock=Description.",
    )


class Factors(Task, LogOptions, PointOptions):
    command = "factors"
    body = "tasks.factors:run"
    group = Group.PREPARE
    title = "Factors from borehole logs"
    help = (
        "Turns layer logs into one row for each borehole: the six water-bearing factors of the weathered "
        "bedrock and, for a named seam and aquifer, the seam's depth and thickness and the aquiclude between "
        "them. Gaps, overlaps and unknown rocks are listed by hole and depth."
    )
    example = {"logs": "logs.csv", "collars": "boreholes.csv", "seam": "Seam 5", "aquifer": "Ordovician"}
    outputs = (
        Output("holes", Kind.INTEGER, "Boreholes with a log"),
        Output("problem_count", Kind.INTEGER, "Problems in the logs"),
    )

    collars: Table | None = option(
        "Boreholes", "Names, coordinates and collar elevations. Every row and column is kept."
    )
    x: Column | None = changed(of="collars")
    y: Column | None = changed(of="collars")
    output: OutVector = option("Factors")
