"""Declares ``train inrush`` and ``compare inrush``."""

from typing import Any, Literal

from geohazard.declarations.common import SeedOptions, TableOptions
from geohazard.declarations.kinds import Column, Kind, OutFolder, Table
from geohazard.declarations.options import Group, Options, Output, Task, advanced, argument, changed, option
from geohazard.declarations.training import FeatureOptions, TrainTask

TARGET_HELP = "A probability from 0 to 1, or whether an inrush happened: 1 and 0, or yes and no."


class ValidationOptions(Options):
    validation: Literal["kfold", "loo", "holdout", "none"] = advanced(
        "Validation",
        "kfold holds out each fold in turn, loo each row or group, and holdout a fifth of the rows once.",
    )
    folds: int = advanced("Folds", default=5, minimum=2, maximum=100)

    @property
    def cv(self) -> int | str:
        """The same, as ``InrushModel`` takes it."""
        schemes: dict[str, int | str] = {"kfold": self.folds, "none": 0}
        return schemes.get(self.validation, self.validation)


class RecipeOptions(Options):
    """The stages of the published method."""

    no_scaling: bool = advanced("Published method: skip min-max scaling")
    remove_outliers: bool = advanced(
        "Published method: remove extreme rows",
        "Trains without the rows that Grubbs' test flags. Such a row may be the one inrush on record.",
    )
    max_vif: float | None = advanced(
        "Published method: highest variance inflation",
        "Drops factors until none is above this. The paper uses 5. Leave empty to keep all.",
        minimum=1,
    )
    augment: int = advanced(
        "Published method: augmentation multiple",
        "The rows after Gaussian mixture augmentation, as a multiple of those given. 1 adds none.",
        default=5,
        minimum=1,
        maximum=20,
    )
    reduction: Literal["isomap", "grey", "none"] = advanced(
        "Published method: reduction",
        "isomap embeds the factors; grey keeps those of the highest grey relational grade.",
    )
    dimensions: int | None = advanced(
        "Published method: dimensions",
        "Leave empty to choose from 2 to 10 by reconstruction error or, under grey, to keep 9 factors.",
        minimum=1,
        maximum=100,
    )
    neighbors: int | None = advanced(
        "Published method: ISOMAP neighbours",
        "Leave empty to choose from 2 to 10 by reconstruction error.",
        minimum=1,
        maximum=100,
    )
    population: int = advanced("Published method: swarm size", default=20, minimum=2, maximum=500)
    iterations: int = advanced("Published method: iterations", default=100, minimum=1, maximum=5000)

    def recipe_settings(self) -> dict[str, Any]:
        """Keywords for ``InrushModel``."""
        settings = {name: getattr(self, name) for name in RecipeOptions.options()}
        return {"scale": not settings.pop("no_scaling"), **settings}


class InrushOptions(FeatureOptions, ValidationOptions, RecipeOptions):
    method: Literal["auto", "published"] = option(
        "Method",
        "auto blends XGBoost with smooth learners and keeps to the physics of the floor. published is the "
        "paper's Gaussian mixture, ISOMAP and whale-tuned XGBoost, and is much slower.",
    )
    base_rate: float | None = option(
        "Base rate of inrushes",
        "For yes/no cases: the share of such places that really have an inrush, as in 0.05. Without it the "
        "output only ranks places, since case tables hold too many inrushes.",
        minimum=0,
        maximum=1,
    )
    search: Literal["woa", "pso", "dbo", "ssa", "cssa", "lssa", "clssa", "random", "none"] = advanced(
        "Published method: search",
        "The swarm that tunes XGBoost. woa is the whale algorithm; none takes the paper's settings.",
    )


class TrainInrush(TrainTask, InrushOptions):
    command = "train inrush"
    body = "tasks.train.inrush:run"
    title = "Train an inrush probability model"
    help = (
        "Learns the probability of a floor water inrush from 15 or more past cases, and scores it on cases "
        "that it has not seen. Extreme rows are reported and kept."
    )
    example = {"input": "inrush_cases.csv", "target": "inrush_probability", "folds": 3}

    target: Column = changed(help=TARGET_HELP)


class CompareInrush(Task, FeatureOptions, ValidationOptions, RecipeOptions, TableOptions, SeedOptions):
    command = "compare inrush"
    body = "tasks.train.inrush:compare"
    group = Group.TRAIN
    title = "Compare inrush methods"
    help = (
        "Scores the published method, its ablations, its rivals and the default on the same held-out cases "
        "of your table. Every search is repeated inside each fold, so this takes a few minutes."
    )
    example = TrainInrush.example | {"methods": ["default", "SVR"]}
    outputs = (
        Output("best", Kind.TEXT, "The method with the best held-out score"),
        Output("comparison", Kind.FILE, "Comparison table"),
    )

    input: Table = argument("Training table", "One row per case.")
    target: Column = option("Column to predict", TARGET_HELP)
    methods: tuple[str, ...] | None = advanced(
        "Methods", "Names from the comparison table, as in default,SVR,WOA-XGBoost. Leave empty for all."
    )
    output: OutFolder = option("Folder for the comparison")
