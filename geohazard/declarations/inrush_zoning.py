"""Declares the inrush probability zoning."""

from pathlib import Path

from geohazard.declarations.inrush import InrushOptions
from geohazard.declarations.mine import LEVELS_HELP, SKILL_OUTPUTS, ZONING_OUTPUTS, MineTask, Section
from geohazard.declarations.options import Kind, option
from geohazard.terms.text import N_


class InrushSection(Section, InrushOptions):
    section = "inrush"
    assess = "inrush:assess"
    step = 40

    cases: Path | None = option(
        Kind.TABLE,
        N_("Inrush cases"),
        N_(
            "A table of past cases to learn from. Leave empty to use a saved model, or the boreholes "
            "themselves."
        ),
        default=None,
    )
    target: str | None = option(
        Kind.FIELD,
        N_("Column to predict"),
        N_("A probability from 0 to 1, or yes and no. Leave empty to recognise it from its header."),
        default=None,
        of="cases",
    )
    features: tuple[str, ...] | None = option(
        Kind.FIELDS,
        N_("Factor columns"),
        N_("The columns of the cases to learn from. Leave empty for the floor factors that GeoHazard knows."),
        default=None,
        of="cases",
    )
    group_by: str | None = option(
        Kind.FIELD,
        N_("Hold out together by"),
        N_("A column such as the mine. Rows that share its value are held out together in validation."),
        default=None,
        advanced=True,
        of="cases",
    )
    model: Path | None = option(
        Kind.FILE,
        N_("Saved inrush model"),
        N_("Used in place of training one on cases."),
        default=None,
        suffixes=(".json",),
    )
    breaks: tuple[float, ...] | None = option(
        Kind.NUMBERS,
        N_("Own class breaks"),
        N_("Rising probabilities, in place of the conventional 0.2,0.4,0.6,0.8."),
        default=None,
        minimum=0,
        maximum=1,
        advanced=True,
    )
    levels: tuple[float, ...] | None = option(
        Kind.NUMBERS, N_("Hazard levels"), LEVELS_HELP, default=None, advanced=True
    )


class InrushZoning(MineTask, InrushSection):
    command = "inrush-zoning"
    title = N_("Inrush zoning in one step")
    help = N_(
        "From boreholes and a table of past cases, or a saved model, to a map of the probability of a floor "
        "water inrush. Writes the boreholes, the zoning, polygons, areas, a map and a report with the "
        "validation. Without cases, use the floor check."
    )
    outputs = ZONING_OUTPUTS + SKILL_OUTPUTS
