"""Declares ``train inrush`` and ``compare inrush``."""

from pathlib import Path
from typing import Any

from geohazard.declarations.common import SeedOptions, TableOptions
from geohazard.declarations.options import Group, Kind, Options, Output, Task, option
from geohazard.declarations.training import FeatureOptions, TrainTask
from geohazard.terms.text import N_

TARGET_HELP = N_("A probability from 0 to 1, or whether an inrush happened: 1 and 0, or yes and no.")


class ValidationOptions(Options):
    validation: str = option(
        Kind.CHOICE,
        N_("Validation"),
        N_("kfold holds out each fold in turn, loo each row or group, and holdout a fifth of the rows once."),
        default="kfold",
        choices=("kfold", "loo", "holdout", "none"),
        advanced=True,
    )
    folds: int = option(Kind.INTEGER, N_("Folds"), default=5, minimum=2, maximum=100, advanced=True)

    @property
    def cv(self) -> int | str:
        """The same, as ``InrushModel`` takes it."""
        schemes: dict[str, int | str] = {"kfold": self.folds, "none": 0}
        return schemes.get(self.validation, self.validation)


class RecipeOptions(Options):
    """The stages of the published method."""

    no_scaling: bool = option(
        Kind.FLAG, N_("Published method: skip min-max scaling"), default=False, advanced=True
    )
    remove_outliers: bool = option(
        Kind.FLAG,
        N_("Published method: remove extreme rows"),
        N_("Trains without the rows that Grubbs' test flags. Such a row may be the one inrush on record."),
        default=False,
        advanced=True,
    )
    max_vif: float | None = option(
        Kind.NUMBER,
        N_("Published method: highest variance inflation"),
        N_("Drops factors until none is above this. The paper uses 5. Leave empty to keep all."),
        default=None,
        minimum=1,
        advanced=True,
    )
    augment: int = option(
        Kind.INTEGER,
        N_("Published method: augmentation multiple"),
        N_("The rows after Gaussian mixture augmentation, as a multiple of those given. 1 adds none."),
        default=5,
        minimum=1,
        maximum=20,
        advanced=True,
    )
    reduction: str = option(
        Kind.CHOICE,
        N_("Published method: reduction"),
        N_("isomap embeds the factors; grey keeps those of the highest grey relational grade."),
        default="isomap",
        choices=("isomap", "grey", "none"),
        advanced=True,
    )
    dimensions: int | None = option(
        Kind.INTEGER,
        N_("Published method: dimensions"),
        N_("Leave empty to choose from 2 to 10 by reconstruction error or, under grey, to keep 9 factors."),
        default=None,
        minimum=1,
        maximum=100,
        advanced=True,
    )
    neighbors: int | None = option(
        Kind.INTEGER,
        N_("Published method: ISOMAP neighbours"),
        N_("Leave empty to choose from 2 to 10 by reconstruction error."),
        default=None,
        minimum=1,
        maximum=100,
        advanced=True,
    )
    population: int = option(
        Kind.INTEGER, N_("Published method: swarm size"), default=20, minimum=2, maximum=500, advanced=True
    )
    iterations: int = option(
        Kind.INTEGER, N_("Published method: iterations"), default=100, minimum=1, maximum=5000, advanced=True
    )

    def recipe_settings(self) -> dict[str, Any]:
        """Keywords for ``InrushModel``."""
        settings = {name: getattr(self, name) for name in RecipeOptions.options()}
        return {"scale": not settings.pop("no_scaling"), **settings}


class InrushOptions(FeatureOptions, ValidationOptions, RecipeOptions):
    method: str = option(
        Kind.CHOICE,
        N_("Method"),
        N_(
            "auto blends XGBoost with smooth learners and keeps to the physics of the floor. published is "
            "the paper's Gaussian mixture, ISOMAP and whale-tuned XGBoost, and is much slower."
        ),
        default="auto",
        choices=("auto", "published"),
    )
    base_rate: float | None = option(
        Kind.NUMBER,
        N_("Base rate of inrushes"),
        N_(
            "For yes/no cases: the share of such places that really have an inrush, as in 0.05. Without it "
            "the output only ranks places, since case tables hold too many inrushes."
        ),
        default=None,
        minimum=0,
        maximum=1,
    )
    search: str = option(
        Kind.CHOICE,
        N_("Published method: search"),
        N_("The swarm that tunes XGBoost. woa is the whale algorithm; none takes the paper's settings."),
        default="woa",
        choices=("woa", "pso", "dbo", "ssa", "cssa", "lssa", "clssa", "random", "none"),
        advanced=True,
    )


class TrainInrush(TrainTask, InrushOptions):
    command = "train inrush"
    body = "tasks.train.inrush:run"
    title = N_("Train an inrush probability model")
    help = N_(
        "Learns the probability of a floor water inrush from 15 or more past cases, and scores it on cases "
        "that it has not seen. Extreme rows are reported and kept."
    )

    target: str = option(Kind.FIELD, N_("Column to predict"), TARGET_HELP)


class CompareInrush(Task, FeatureOptions, ValidationOptions, RecipeOptions, TableOptions, SeedOptions):
    command = "compare inrush"
    body = "tasks.train.compare_inrush:run"
    group = Group.TRAIN
    title = N_("Compare inrush methods")
    help = N_(
        "Scores the published method, its ablations, its rivals and the default on the same held-out cases "
        "of your table. Every search is repeated inside each fold, so this takes a few minutes."
    )
    outputs = (
        Output("best", Kind.TEXT, N_("The method with the best held-out score")),
        Output("comparison", Kind.FILE, N_("Comparison table")),
    )

    input: Path = option(Kind.TABLE, N_("Training table"), N_("One row per case."), positional=True)
    target: str = option(Kind.FIELD, N_("Column to predict"), TARGET_HELP)
    methods: tuple[str, ...] | None = option(
        Kind.TEXTS,
        N_("Methods"),
        N_("Names from the comparison table, as in default,SVR,WOA-XGBoost. Leave empty for all."),
        default=None,
        advanced=True,
    )
    output: Path = option(Kind.OUT_FOLDER, N_("Folder for the comparison"))
