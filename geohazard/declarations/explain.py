"""Declares ``explain``."""

from geohazard.declarations.common import SeedOptions
from geohazard.declarations.kinds import Kind, OutFolder
from geohazard.declarations.options import Group, Output, Task, advanced, option
from geohazard.declarations.predict import ModelOptions, Predict


class Explain(Task, ModelOptions, SeedOptions):
    command = "explain"
    body = "tasks.explain:run"
    group = Group.PREDICT
    title = "Explain a model's predictions"
    help = (
        "Splits each prediction among the factors with SHAP, and attaches the contributions and each row's "
        "main driver. Draws importance, beeswarm, dependence, interaction and waterfall plots. For an inrush "
        "model it also gives the drawdown, or the thickening of the aquiclude, that each hole needs."
    )
    example = Predict.example | {"waterfalls": 1}
    outputs = (
        Output("rows", Kind.INTEGER, "Rows explained"),
        Output("main_factor", Kind.TEXT, "The most important factor"),
        Output("contributions", Kind.FILE, "The rows with their contributions"),
    )

    limit: float = option(
        "Inrush probability to get under",
        "The drawdown and the thickening are those that bring a hole down to this.",
        default=0.2,
        minimum=0.001,
        maximum=0.99,
    )
    holes: tuple[str, ...] | None = option(
        "Holes or samples to draw", "The names of those that get a waterfall plot."
    )
    waterfalls: int = advanced(
        "Number of waterfall plots",
        "Where no holes are named: the riskiest for an inrush model, otherwise the first in the table.",
        default=10,
        minimum=0,
        maximum=500,
    )
    output: OutFolder = option("Folder for the explanation")
