"""Declares ``predict``."""

from geohazard.declarations.common import PointOptions
from geohazard.declarations.inrush import TrainInrush
from geohazard.declarations.kinds import Kind, Model, OutVector, Table
from geohazard.declarations.options import Group, Output, Task, argument, option


class ModelOptions(PointOptions):
    model: Model = argument("Model file", "As written by a training task.")
    input: Table = argument("Boreholes or samples", "A table or layer with the model's factors.")


class Predict(Task, ModelOptions):
    command = "predict"
    body = "tasks.predict:run"
    group = Group.PREDICT
    title = "Predict with a model"
    help = (
        "Applies a trained model to boreholes or water samples. Every row and column is kept, and the "
        "prediction is added with its probabilities or interval. Rows outside the range that the model was "
        "trained on are flagged."
    )
    example = {"model": TrainInrush, "input": "boreholes_with_factors.gpkg"}
    outputs = (
        Output("rows", Kind.INTEGER, "Rows predicted"),
        Output("outside_range", Kind.INTEGER, "Rows outside the training range"),
    )

    output: OutVector = option("Predictions")
