"""Declares ``predict``."""

from pathlib import Path

from geohazard.declarations.common import TABLE_SUFFIXES, PointOptions
from geohazard.declarations.options import Group, Kind, Output, Task, option
from geohazard.terms.text import N_


class ModelOptions(PointOptions):
    model: Path = option(
        Kind.FILE,
        N_("Model file"),
        N_("As written by a training task."),
        positional=True,
        suffixes=(".json",),
    )
    input: Path = option(
        Kind.TABLE,
        N_("Boreholes or samples"),
        N_("A table or layer with the model's factors."),
        positional=True,
    )


class Predict(Task, ModelOptions):
    command = "predict"
    body = "tasks.predict:run"
    group = Group.PREDICT
    title = N_("Predict with a model")
    help = N_(
        "Applies a trained model to boreholes or water samples. Every row and column is kept, and the "
        "prediction is added with its probabilities or interval. Rows outside the range that the model was "
        "trained on are flagged."
    )
    outputs = (
        Output("rows", Kind.INTEGER, N_("Rows predicted")),
        Output("outside_range", Kind.INTEGER, N_("Rows outside the training range")),
    )

    output: Path = option(Kind.OUT_VECTOR, N_("Predictions"), suffixes=TABLE_SUFFIXES)
