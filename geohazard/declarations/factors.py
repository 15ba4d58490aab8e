"""Declares ``factors``."""

from dataclasses import field, replace
from pathlib import Path
from typing import Any

from geohazard.declarations.common import TABLE_SUFFIXES, PointOptions
from geohazard.declarations.options import Group, Kind, Options, Output, Task, option
from geohazard.terms.text import N_


class LogOptions(Options):
    logs: tuple[Path, ...] = option(
        Kind.FILES,
        N_("Layer logs"),
        N_("One long table, a workbook with a sheet for each hole, or files or a folder with one for each."),
        positional=True,
    )
    seam: str | None = option(
        Kind.TEXT,
        N_("Seam"),
        N_("Its name in the logs. Adds the seam's depth and thickness."),
        default=None,
    )
    aquifer: str | None = option(
        Kind.TEXT,
        N_("Aquifer below the seam"),
        N_("Its name in the logs. Adds the aquiclude's thickness and its shares of rock."),
        default=None,
    )
    roof_aquifer: str | None = option(
        Kind.TEXT,
        N_("Aquifer above the seam"),
        N_("Its name in the logs. Leave empty for the weathered bedrock."),
        default=None,
        advanced=True,
    )
    siltstone: str = option(
        Kind.CHOICE,
        N_("Siltstone counts as"),
        N_("For the sand-to-base ratio and the aquiclude's shares."),
        default="sandstone",
        choices=("sandstone", "mudstone"),
        advanced=True,
    )
    order: str = option(
        Kind.CHOICE,
        N_("Order of the layers"),
        N_("For logs that give thicknesses and no depths."),
        default="auto",
        choices=("auto", "top-down", "bottom-up"),
        advanced=True,
    )
    rocks: Path | None = option(
        Kind.FILE,
        N_("Extra rock names"),
        N_("A TOML file with your own rock names and scores, added to those that GeoHazard knows."),
        default=None,
        advanced=True,
        suffixes=(".toml",),
    )
    log_columns: dict[str, str] | None = option(
        Kind.PAIRS,
        N_("Column meanings in the logs"),
        N_("Says what a column holds where its header is not recognised, as in rock=Description."),
        default=None,
        advanced=True,
    )


def _of_collars(name: str) -> Any:
    return field(default=None, metadata={"option": replace(PointOptions.options()[name], of="collars")})


class Factors(Task, LogOptions, PointOptions):
    command = "factors"
    body = "tasks.factors:run"
    group = Group.PREPARE
    title = N_("Factors from borehole logs")
    help = N_(
        "Turns layer logs into one row for each borehole: the six water-bearing factors of the weathered "
        "bedrock and, for a named seam and aquifer, the seam's depth and thickness and the aquiclude between "
        "them. Gaps, overlaps and unknown rocks are listed by hole and depth."
    )
    outputs = (
        Output("holes", Kind.INTEGER, N_("Boreholes with a log")),
        Output("problem_count", Kind.INTEGER, N_("Problems in the logs")),
    )

    collars: Path | None = option(
        Kind.TABLE,
        N_("Boreholes"),
        N_("Names, coordinates and collar elevations. Every row and column is kept."),
        default=None,
    )
    x: str | None = _of_collars("x")
    y: str | None = _of_collars("y")
    output: Path = option(Kind.OUT_VECTOR, N_("Factors"), suffixes=TABLE_SUFFIXES)
