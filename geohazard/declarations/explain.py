"""Declares ``explain``."""

from pathlib import Path

from geohazard.declarations.common import SeedOptions
from geohazard.declarations.options import Group, Kind, Output, Task, option
from geohazard.declarations.predict import ModelOptions
from geohazard.terms.text import N_


class Explain(Task, ModelOptions, SeedOptions):
    command = "explain"
    body = "tasks.explain:run"
    group = Group.PREDICT
    title = N_("Explain a model's predictions")
    help = N_(
        "Splits each prediction among the factors with SHAP, and attaches the contributions and each row's "
        "main driver. Draws importance, beeswarm, dependence, interaction and waterfall plots. For an inrush "
        "model it also gives the drawdown, or the thickening of the aquiclude, that each hole needs."
    )
    outputs = (
        Output("rows", Kind.INTEGER, N_("Rows explained")),
        Output("main_factor", Kind.TEXT, N_("The most important factor")),
        Output("contributions", Kind.FILE, N_("The rows with their contributions")),
    )

    limit: float = option(
        Kind.NUMBER,
        N_("Inrush probability to get under"),
        N_("The drawdown and the thickening are those that bring a hole down to this."),
        default=0.2,
        minimum=0.001,
        maximum=0.99,
    )
    holes: tuple[str, ...] | None = option(
        Kind.TEXTS,
        N_("Holes or samples to draw"),
        N_("The names of those that get a waterfall plot."),
        default=None,
    )
    waterfalls: int = option(
        Kind.INTEGER,
        N_("Number of waterfall plots"),
        N_("Where no holes are named: the riskiest for an inrush model, otherwise the first in the table."),
        default=10,
        minimum=0,
        maximum=500,
        advanced=True,
    )
    output: Path = option(Kind.OUT_FOLDER, N_("Folder for the explanation"))
