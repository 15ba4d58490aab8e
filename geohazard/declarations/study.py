"""Declares ``run``, ``assess`` and ``sample``."""

from pathlib import Path
from typing import Annotated

from geohazard.declarations.kinds import File, Kind, OutFolder, Table
from geohazard.declarations.mine import ZONING_OUTPUTS, MineOptions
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


class Assess(Task, MineOptions):
    command = "assess"
    body = "tasks.study:run_layers"
    group = Group.ASSESS
    title = "Assess a mine from its layers"
    help = (
        "A whole study, for batches and models. With a study file, the layers and settings given here take "
        "the place of those at its top. Without one, every hazard that the data allow is assessed with its "
        "usual settings."
    )
    example = {"input": "boreholes.csv", "boundary": "boundary.geojson", "cell_size": 100}
    prominent = ("boundary", "faults", "faces", "study", "cases", "risk")
    outputs = ZONING_OUTPUTS

    study: File | None = option(
        "Study file", "It gives the sections and their settings.", suffixes=(".toml",)
    )
    cases: Table | None = option("Inrush cases", "Past cases to learn the inrush probability from.")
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
