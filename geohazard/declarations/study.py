"""Declares ``run`` and ``sample``."""

from pathlib import Path
from typing import Annotated

from geohazard.declarations.kinds import File, Kind, OutFolder
from geohazard.declarations.mine import ZONING_OUTPUTS
from geohazard.declarations.options import Group, Output, Task, advanced, argument, option


class RunStudy(Task):
    command = "run"
    function = "run_study"
    body = "tasks.study:run_file"
    group = Group.ASSESS
    title = "Run a study"
    help = (
        "Runs every assessment that a study file asks for, on one grid, and writes the zonings, the combined "
        "hazard, maps, a verdict per working face and the report."
    )
    example = {"input": "study.toml"}
    outputs = ZONING_OUTPUTS

    input: File = argument(
        "Study file", "A TOML file. The sample mine comes with one to copy.", suffixes=(".toml",)
    )
    output: OutFolder = option("Output folder")


class Sample(Task):
    command = "sample"
    function = "sample_mine"
    body = "tasks.sample.run:run"
    group = Group.PREPARE
    title = "Load the sample mine"
    help = (
        "Writes an invented mine to try GeoHazard on: boreholes with logs, a boundary, faults, working "
        "faces, inrush cases, water samples and a study file. Everything made from it is marked as "
        "synthetic."
    )
    example = {"output": "another_mine", "holes": 40}
    outputs = (
        Output("study", Kind.FILE, "Study file"),
        Output("boreholes", Kind.POINTS, "Boreholes with their factors"),
        Output("boundary", Kind.POLYGONS, "Mine boundary"),
        Output("cases", Kind.TABLE, "Inrush cases"),
    )

    output: Annotated[Path, Kind.OUT_FOLDER] = argument("Output folder")
    holes: int = advanced(
        "Number of boreholes", "More holes give a larger mine.", default=80, minimum=40, maximum=5000
    )
    seed: int = advanced("Random seed", "Another seed gives another mine.", default=0, minimum=0)
