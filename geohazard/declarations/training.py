"""What the three training tasks share."""

from pathlib import Path

from geohazard.declarations.common import SeedOptions, TableOptions
from geohazard.declarations.options import Group, Kind, Options, Output, Task, option
from geohazard.terms.text import N_


class FeatureOptions(Options):
    features: tuple[str, ...] | None = option(
        Kind.FIELDS,
        N_("Factor columns"),
        N_(
            "The columns to learn from. Leave empty for the factors that GeoHazard recognises for this kind "
            "of model or, where it recognises none, every numeric column."
        ),
        default=None,
    )
    group_by: str | None = option(
        Kind.FIELD,
        N_("Hold out together by"),
        N_("A column such as the mine. Rows that share its value are held out together in validation."),
        default=None,
        advanced=True,
    )


class TrainTask(Task, FeatureOptions, TableOptions, SeedOptions):
    group = Group.TRAIN
    outputs = (
        Output("score", Kind.NUMBER, N_("Held-out score (lower is better)")),
        Output("baseline", Kind.NUMBER, N_("The same score for guessing")),
        Output("skilful", Kind.FLAG, N_("Beats guessing beyond sampling noise")),
    )

    input: Path = option(
        Kind.TABLE, N_("Training table"), N_("One row per hole, case or sample."), positional=True
    )
    target: str = option(Kind.FIELD, N_("Column to predict"))
    plots: Path | None = option(
        Kind.OUT_FOLDER,
        N_("Folder for plots and tables"),
        N_("Where to write the diagnostics of the training."),
        default=None,
    )
    output: Path = option(Kind.OUT_FILE, N_("Model file"), suffixes=(".json",))
