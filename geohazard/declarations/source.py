"""Declares ``train source``, ``compare source`` and ``identify``."""

from pathlib import Path
from typing import Any

from geohazard.declarations.common import TABLE_SUFFIXES, PointOptions, SeedOptions, TableOptions
from geohazard.declarations.options import Group, Kind, Options, Output, Task, option
from geohazard.declarations.training import FeatureOptions, TrainTask
from geohazard.terms.ions import UNITS
from geohazard.terms.text import N_

_TARGET_HELP = N_("The source of each sample. Rows where it is empty are not learned from.")


class UnitOptions(Options):
    units: str = option(
        Kind.CHOICE,
        N_("Unit of the ions"),
        N_(
            "auto takes it from the headers and checks it against the size and balance of the ions. "
            "Any other choice overrules both."
        ),
        default="auto",
        choices=("auto", *UNITS),
    )

    @property
    def given_units(self) -> str | None:
        return None if self.units == "auto" else self.units


class SourceOptions(UnitOptions, SeedOptions):
    population: int = option(
        Kind.INTEGER, N_("Published method: swarm size"), default=60, minimum=2, maximum=500, advanced=True
    )
    iterations: int = option(
        Kind.INTEGER, N_("Published method: iterations"), default=100, minimum=1, maximum=5000, advanced=True
    )

    def model_settings(self) -> dict[str, Any]:
        """Keywords for ``SourceModel``."""
        budget = {"population": self.population, "iterations": self.iterations}
        return {"units": self.given_units, "random_state": self.seed, **budget}


class TrainSource(TrainTask, SourceOptions):
    command = "train source"
    body = "tasks.train.source:run"
    title = N_("Train a water source model")
    help = N_(
        "Learns the chemistry of each aquifer or other source from water samples of known origin, and scores "
        "itself on samples that it has not seen. Train it before it is "
        "needed: identifying then takes a second."
    )

    target: str = option(Kind.FIELD, N_("Column to predict"), _TARGET_HELP)
    method: str = option(
        Kind.CHOICE,
        N_("Method"),
        N_(
            "auto pools several calibrated classifiers on concentrations, "
            "ion shares and ratios. published is "
            "the paper's XGBoost tuned by a sparrow search, and takes minutes."
        ),
        default="auto",
        choices=("auto", "published"),
    )
    search: str = option(
        Kind.CHOICE,
        N_("Published method: search"),
        N_("The swarm that tunes XGBoost. none takes the paper's settings, and untuned XGBoost's own."),
        default="clssa",
        choices=("clssa", "ssa", "cssa", "lssa", "pso", "woa", "dbo", "random", "none", "untuned"),
        advanced=True,
    )
    folds: int = option(
        Kind.INTEGER,
        N_("Folds"),
        N_("0 skips the validation."),
        default=5,
        minimum=0,
        maximum=100,
        advanced=True,
    )


class CompareSource(Task, FeatureOptions, SourceOptions, TableOptions):
    command = "compare source"
    body = "tasks.train.source:compare"
    group = Group.TRAIN
    title = N_("Compare water source methods")
    help = N_(
        "Scores XGBoost untuned and under six swarm searches, and the default method, on the same held-out "
        "samples of your table. Every search is run anew in each repeat, so this can take half an hour."
    )
    outputs = (
        Output("best", Kind.TEXT, N_("The method with the best held-out score")),
        Output("comparison", Kind.FILE, N_("Comparison table")),
    )

    input: Path = option(Kind.TABLE, N_("Training table"), N_("One row per sample."), positional=True)
    target: str = option(Kind.FIELD, N_("Column to predict"), _TARGET_HELP)
    repeats: int = option(
        Kind.INTEGER,
        N_("Repeats"),
        N_("Each holds out a fifth of the samples."),
        default=20,
        minimum=2,
        maximum=200,
    )
    methods: tuple[str, ...] | None = option(
        Kind.TEXTS,
        N_("Methods"),
        N_("Some of untuned, SSA, CSSA, LSSA, CLSSA, PSO, WOA and default. Leave empty for all."),
        default=None,
        advanced=True,
    )
    output: Path = option(Kind.OUT_FOLDER, N_("Folder for the comparison"))


class Identify(Task, UnitOptions, PointOptions):
    command = "identify"
    body = "tasks.identify:run"
    group = Group.PREDICT
    title = N_("Identify a water source")
    help = N_(
        "Says which source a water sample came from, which others cannot be "
        "ruled out, and in what shares they "
        "may be mixed. A sample unlike every known source is called unknown."
    )
    outputs = (
        Output("source", Kind.TEXT, N_("Source of the first sample")),
        Output("unknown", Kind.INTEGER, N_("Samples unlike every known source")),
    )

    model: Path = option(
        Kind.FILE, N_("Model file"), N_("As written by 'train source'."), positional=True, suffixes=(".json",)
    )
    input: Path | None = option(
        Kind.TABLE,
        N_("Lab sheet"),
        N_("A row per sample or a row per ion, with or without coordinates."),
        default=None,
        positional=True,
    )
    sample: dict[str, str] | None = option(
        Kind.PAIRS,
        N_("Or one sample, typed"),
        N_("In place of a lab sheet, as in Na=52,Ca=165,Mg=33,Cl=40,SO4=349,HCO3=290,pH=7.4."),
        default=None,
    )
    plots: Path | None = option(
        Kind.OUT_FOLDER,
        N_("Folder for diagrams"),
        N_("Piper and Schoeller diagrams of the known sources, with these samples marked."),
        default=None,
    )
    output: Path | None = option(
        Kind.OUT_VECTOR, N_("Identified samples"), default=None, suffixes=TABLE_SUFFIXES
    )
