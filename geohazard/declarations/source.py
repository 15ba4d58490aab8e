"""Declares ``train source``, ``compare source`` and ``identify``."""

from typing import Any, Literal

from geohazard.declarations.common import PointOptions, SeedOptions, TableOptions
from geohazard.declarations.kinds import Column, Kind, Model, OutFolder, OutVector, Table
from geohazard.declarations.options import Group, Options, Output, Task, advanced, argument, changed, option
from geohazard.declarations.training import FeatureOptions, TrainTask
from geohazard.terms.ions import UNITS

_TARGET_HELP = "The source of each sample. Rows where it is empty are not learned from."
_SHEET_HELP = "A row per sample or a row per ion, with or without coordinates."
_SAMPLE_HELP = "In place of a lab sheet, as in Na=52,Ca=165,Mg=33,Cl=40,SO4=349,HCO3=290,pH=7.4."


class UnitOptions(Options):
    units: str = option(
        "Unit of the ions",
        "auto takes it from the headers and checks it against the size and balance of the ions. Any other "
        "choice overrules both.",
        kind=Kind.CHOICE,
        choices=("auto", *UNITS),
        default="auto",
    )

    @property
    def given_units(self) -> str | None:
        return None if self.units == "auto" else self.units


class SourceOptions(UnitOptions, SeedOptions):
    population: int = advanced("Published method: swarm size", default=60, minimum=2, maximum=500)
    iterations: int = advanced("Published method: iterations", default=100, minimum=1, maximum=5000)

    def model_settings(self) -> dict[str, Any]:
        """Keywords for ``SourceModel``."""
        budget = {"population": self.population, "iterations": self.iterations}
        return {"units": self.given_units, "random_state": self.seed, **budget}


class TrainSource(TrainTask, SourceOptions):
    command = "train source"
    body = "tasks.train.source:run"
    title = "Train a water source model"
    help = (
        "Learns the chemistry of each aquifer or other source from water samples of known origin, and scores "
        "itself on samples that it has not seen. Train it before it is needed: identifying then takes a "
        "second."
    )
    example = {"input": "water_samples.csv", "target": "source", "folds": 3}

    target: Column = changed(help=_TARGET_HELP)
    method: Literal["auto", "published"] = option(
        "Method",
        "auto pools several calibrated classifiers on concentrations, ion shares and ratios. published is "
        "the paper's XGBoost tuned by a sparrow search, and takes minutes.",
    )
    search: Literal["clssa", "ssa", "cssa", "lssa", "pso", "woa", "dbo", "random", "none", "untuned"] = (
        advanced(
            "Published method: search",
            "The swarm that tunes XGBoost. none takes the paper's settings, and untuned XGBoost's own.",
        )
    )
    folds: int = advanced("Folds", "0 skips the validation.", default=5, minimum=0, maximum=100)


class CompareSource(Task, FeatureOptions, SourceOptions, TableOptions):
    command = "compare source"
    body = "tasks.train.source:compare"
    group = Group.TRAIN
    title = "Compare water source methods"
    help = (
        "Scores XGBoost untuned and under six swarm searches, and the default method, on the same held-out "
        "samples of your table. Every search is run anew in each repeat, so this can take half an hour."
    )
    example = {
        "input": "water_samples.csv",
        "target": "source",
        "repeats": 2,
        "methods": ["untuned", "default"],
        "population": 4,
        "iterations": 2,
    }
    outputs = (
        Output("best", Kind.TEXT, "The method with the best held-out score"),
        Output("comparison", Kind.FILE, "Comparison table"),
    )

    input: Table = argument("Training table", "One row per sample.")
    target: Column = option("Column to predict", _TARGET_HELP)
    repeats: int = option(
        "Repeats", "Each holds out a fifth of the samples.", default=20, minimum=2, maximum=200
    )
    methods: tuple[str, ...] | None = advanced(
        "Methods", "Some of untuned, SSA, CSSA, LSSA, CLSSA, PSO, WOA and default. Leave empty for all."
    )
    output: OutFolder = option("Folder for the comparison")


class Identify(Task, UnitOptions, PointOptions):
    command = "identify"
    body = "tasks.identify:run"
    group = Group.PREDICT
    title = "Identify a water source"
    help = (
        "Says which source a water sample came from, which others cannot be ruled out, and in what shares "
        "they may be mixed. A sample unlike every known source is called unknown."
    )
    example = {"model": TrainSource, "input": "unknown_samples.csv"}
    outputs = (
        Output("source", Kind.TEXT, "Source of the first sample"),
        Output("unknown", Kind.INTEGER, "Samples unlike every known source"),
    )

    model: Model = argument("Model file", "As written by 'train source'.")
    input: Table | None = argument("Lab sheet", _SHEET_HELP)
    sample: dict[str, str] | None = option("Or one sample, typed", _SAMPLE_HELP)
    plots: OutFolder | None = option(
        "Folder for diagrams", "Piper and Schoeller diagrams of the known sources, with these samples marked."
    )
    output: OutVector | None = option("Identified samples")


class WaterTypes(Task, UnitOptions, PointOptions):
    command = "water-types"
    body = "tasks.water_types:run"
    group = Group.PREPARE
    title = "Water types and Piper diagram"
    help = (
        "Gives each sample its water type and ion balance, marks water that suggests old workings, and draws "
        "Piper and Schoeller diagrams. It needs no model and no known sources."
    )
    example = {"input": "unknown_samples.csv"}
    outputs = (
        Output("water_type", Kind.TEXT, "Water type of the first sample"),
        Output("acid_sulphate", Kind.INTEGER, "Samples that suggest old workings"),
    )

    input: Table | None = argument("Lab sheet", _SHEET_HELP)
    sample: dict[str, str] | None = option("Or one sample, typed", _SAMPLE_HELP)
    colour_by: Column | None = option(
        "Colour the samples by",
        "Leave empty for their source if the sheet gives one, and otherwise their water type.",
    )
    plots: OutFolder | None = option("Folder for diagrams")
    output: OutVector | None = option("Samples with their water types")
