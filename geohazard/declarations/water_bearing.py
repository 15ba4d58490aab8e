"""Declares ``train water-class`` and the water-bearing zoning."""

from pathlib import Path

from geohazard.declarations.mine import LEVELS_HELP, SKILL_OUTPUTS, ZONING_OUTPUTS, MineTask, Section
from geohazard.declarations.options import Kind, Options, option
from geohazard.declarations.training import FeatureOptions, TrainTask
from geohazard.terms.text import N_


class WaterClassOptions(Options):
    scheme: str = option(
        Kind.CHOICE,
        N_("Class scheme"),
        N_(
            "regulation breaks the unit inflow at 0.1, 1 and 5 L/(s·m), and paper at 0.01, 0.1 and 1. auto "
            "takes the regulation's, unless the table's own classes follow the paper's."
        ),
        default="auto",
        choices=("auto", "regulation", "paper"),
    )
    breaks: tuple[float, ...] | None = option(
        Kind.NUMBERS,
        N_("Own class breaks"),
        N_("In place of a scheme: rising, in the unit of the inflow column, as in 0.05,0.5,2."),
        default=None,
        advanced=True,
    )
    method: str = option(
        Kind.CHOICE,
        N_("Method"),
        N_(
            "auto is KDE-Bayes that falls back to the class shares where the factors say little. published "
            "is the paper's, mixed uses kernel densities only for the factors that are not normal, and "
            "gaussian for none."
        ),
        default="auto",
        choices=("auto", "published", "mixed", "gaussian"),
        advanced=True,
    )


class TrainWaterClass(TrainTask, WaterClassOptions):
    command = "train water-class"
    body = "tasks.train.water_class:run"
    title = N_("Train a water-bearing class model")
    help = N_(
        "Learns the water-bearing class from the factors of pump-tested holes with KDE-Bayes, and scores it "
        "on holes that it has not seen. The plots show each factor's density by class."
    )

    target: str = option(
        Kind.FIELD,
        N_("Column to predict"),
        N_("The unit inflow q in L/(s·m), or a class numbered from the driest."),
    )


class WaterBearingSection(Section, FeatureOptions, WaterClassOptions):
    section = "water_bearing"
    assess = "water_bearing:assess"
    step = 10

    inflow: str | None = option(
        Kind.FIELD,
        N_("Unit inflow column"),
        N_(
            "q in L/(s·m), empty where a hole was not pump-tested. Leave empty to recognise it from its "
            "header."
        ),
        default=None,
    )
    features: tuple[str, ...] | None = option(
        Kind.FIELDS,
        N_("Factor columns"),
        N_(
            "They predict the class of the untested holes. Leave empty for those of the six weathered "
            "bedrock factors that the table has."
        ),
        default=None,
    )
    classes: str | None = option(
        Kind.FIELD,
        N_("Class column"),
        N_("Measured classes, as names or numbered from the driest, beside or in place of the unit inflow."),
        default=None,
        advanced=True,
    )
    model: Path | None = option(
        Kind.FILE,
        N_("Saved water-bearing model"),
        N_("Used in place of training one on the tested holes."),
        default=None,
        advanced=True,
        suffixes=(".json",),
    )
    predicted_holes: str = option(
        Kind.CHOICE,
        N_("Use predicted holes"),
        N_("skilful uses them only if their model beats guessing. always is the paper's way, and is unsafe."),
        default="skilful",
        choices=("skilful", "never", "always"),
        advanced=True,
    )
    krige: str = option(
        Kind.CHOICE,
        N_("What to krige"),
        N_(
            "inflow kriges the logarithm of q, classes the class probabilities, and codes the class numbers "
            "as the paper does. auto takes the inflow where most tested holes have one."
        ),
        default="auto",
        choices=("auto", "inflow", "classes", "codes"),
        advanced=True,
    )
    compare: bool = option(
        Kind.FLAG,
        N_("Compare with and without predicted holes"),
        N_("Draws both maps side by side, and gives the area that changes."),
        default=False,
        advanced=True,
    )
    levels: tuple[float, ...] | None = option(
        Kind.NUMBERS, N_("Hazard levels"), LEVELS_HELP, default=None, advanced=True
    )


class WaterBearingZoning(MineTask, WaterBearingSection):
    command = "water-bearing-zoning"
    title = N_("Water-bearing zoning in one step")
    help = N_(
        "From boreholes to a water-bearing map. Pump-tested holes count as measured. The others get a class "
        "from their factors by KDE-Bayes, and shape the map only if that model beats guessing. Writes the "
        "boreholes, the zoning, polygons, areas, a map and a report with the validation."
    )
    outputs = ZONING_OUTPUTS + SKILL_OUTPUTS
