"""Declares ``run`` and ``sample``."""

from pathlib import Path

from geohazard.declarations.mine import ZONING_OUTPUTS
from geohazard.declarations.options import Group, Kind, Output, Task, option
from geohazard.terms.text import N_


class RunStudy(Task):
    command = "run"
    function = "run_study"
    body = "study.run:run_file"
    group = Group.ASSESS
    title = N_("Run a study")
    help = N_(
        "Runs every assessment that a study file asks for, on one grid, and writes the zonings, the combined "
        "hazard, maps, a verdict per working face and the report."
    )
    outputs = ZONING_OUTPUTS

    input: Path = option(
        Kind.FILE,
        N_("Study file"),
        N_("A TOML file. The sample mine comes with one to copy."),
        positional=True,
        suffixes=(".toml",),
    )
    output: Path = option(Kind.OUT_FOLDER, N_("Output folder"))


class Sample(Task):
    command = "sample"
    function = "sample_mine"
    body = "tasks.sample.run:run"
    group = Group.PREPARE
    title = N_("Load the sample mine")
    help = N_(
        "Writes an invented mine to try GeoHazard on: boreholes with logs, a boundary, faults, working "
        "faces, inrush cases, water samples and a study file. Everything made from it is marked as "
        "synthetic."
    )
    outputs = (
        Output("study", Kind.FILE, N_("Study file")),
        Output("boreholes", Kind.POINTS, N_("Boreholes with their factors")),
        Output("boundary", Kind.POLYGONS, N_("Mine boundary")),
        Output("cases", Kind.TABLE, N_("Inrush cases")),
    )

    output: Path = option(Kind.OUT_FOLDER, N_("Output folder"), positional=True)
    holes: int = option(
        Kind.INTEGER,
        N_("Number of boreholes"),
        N_("More holes give a larger mine."),
        default=80,
        minimum=40,
        maximum=5000,
        advanced=True,
    )
    seed: int = option(
        Kind.INTEGER,
        N_("Random seed"),
        N_("Another seed gives another mine."),
        default=0,
        minimum=0,
        advanced=True,
    )
