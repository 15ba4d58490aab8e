"""What the three training tasks share."""

from geohazard.declarations.common import SeedOptions, TableOptions
from geohazard.declarations.kinds import Column, Kind, OutFile, OutFolder, Table
from geohazard.declarations.options import Group, Options, Output, Task, advanced, argument, option


class FeatureOptions(Options):
    features: tuple[Column, ...] | None = option(
        "Factor columns",
        "The columns to learn from. Leave empty for the factors that GeoHazard recognises for this kind of "
        "model or, where it recognises none, every numeric column.",
    )
    group_by: Column | None = advanced(
        "Hold out together by",
        "A column such as the mine. Rows that share its value are held out together in validation.",
    )


class TrainTask(Task, FeatureOptions, TableOptions, SeedOptions):
    group = Group.TRAIN
    outputs = (
        Output("score", Kind.NUMBER, "Held-out score (lower is better)"),
        Output("baseline", Kind.NUMBER, "The same score for guessing"),
        Output("skilful", Kind.FLAG, "Beats guessing beyond sampling noise"),
    )

    input: Table = argument("Training table", "One row per hole, case or sample.")
    target: Column = option("Column to predict")
    plots: OutFolder | None = option(
        "Folder for plots and tables", "Where to write the diagnostics of the training."
    )
    output: OutFile = option("Model file", suffixes=(".json",))
