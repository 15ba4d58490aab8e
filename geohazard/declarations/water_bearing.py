"""Declares ``train water-class`` and the water-bearing zoning."""

from typing import ClassVar, Literal

from geohazard.declarations.kinds import Column, Model
from geohazard.declarations.mine import LEVELS_HELP, SKILL_OUTPUTS, ZONING_OUTPUTS, MineTask, Section
from geohazard.declarations.options import Options, advanced, changed, option
from geohazard.declarations.training import FeatureOptions, TrainTask
from geohazard.terms.text import N_


class WaterClassOptions(Options):
    scheme: Literal["auto", "regulation", "paper"] = option(
        "Class scheme",
        "regulation breaks the unit inflow at 0.1, 1 and 5 L/(s·m), and paper at 0.01, 0.1 and 1. auto "
        "takes the regulation's, unless the table's own classes follow the paper's.",
    )
    breaks: tuple[float, ...] | None = advanced(
        "Own class breaks",
        "In place of a scheme: rising, in the unit of the inflow column, as in 0.05,0.5,2.",
    )
    method: Literal["auto", "published", "mixed", "gaussian"] = advanced(
        "Method",
        "auto is KDE-Bayes that falls back to the class shares where the factors say little. published is "
        "the paper's, mixed uses kernel densities only for the factors that are not normal, and gaussian "
        "for none.",
    )


class TrainWaterClass(TrainTask, WaterClassOptions):
    command = "train water-class"
    body = "tasks.train.water_class:run"
    title = "Train a water-bearing class model"
    help = (
        "Learns the water-bearing class from the factors of pump-tested holes with KDE-Bayes, and scores it "
        "on holes that it has not seen. The plots show each factor's density by class."
    )
    example = {"input": "boreholes_with_factors.gpkg", "target": "unit_inflow"}

    target: Column = changed(help="The unit inflow q in L/(s·m), or a class numbered from the driest.")


class WaterBearingSection(Section, FeatureOptions, WaterClassOptions):
    section = "water_bearing"
    heading = N_("Water-bearing zones")
    assessment = "water_bearing.zones:WaterBearing"
    needs: ClassVar[tuple[str, ...]] = ("pumping_tests",)
    above_seam = True
    reads: ClassVar[tuple[str, ...]] = ("unit_inflow", "water_class")

    def column_choices(self) -> dict[str, str]:
        chosen = {"unit_inflow": self.inflow, "water_class": self.classes}
        return {key: header for key, header in chosen.items() if header}

    inflow: Column | None = option(
        "Unit inflow column",
        "q in L/(s·m), empty where a hole was not pump-tested. Leave empty to recognise it from its header.",
    )
    features: tuple[Column, ...] | None = changed(
        help="They predict the class of the untested holes. Leave empty for those of the six "
        "weathered bedrock factors that the table has."
    )
    classes: Column | None = advanced(
        "Class column",
        "Measured classes, as names or numbered from the driest, beside or in place of the unit inflow.",
    )
    model: Model | None = advanced(
        "Saved water-bearing model", "Used in place of training one on the tested holes."
    )
    predicted_holes: Literal["skilful", "never", "always"] = advanced(
        "Use predicted holes",
        "skilful uses them only if their model beats guessing. always is the paper's way, and is unsafe.",
    )
    krige: Literal["auto", "inflow", "classes", "codes"] = advanced(
        "What to krige",
        "inflow kriges the logarithm of q, classes the class probabilities, and codes the class numbers as "
        "the paper does. auto takes the inflow where most tested holes have one.",
    )
    compare: bool = advanced(
        "Compare with and without predicted holes",
        "Draws both maps side by side, and gives the area that changes.",
    )
    levels: tuple[float, ...] | None = advanced("Hazard levels", LEVELS_HELP)


class WaterBearingZoning(MineTask, WaterBearingSection):
    command = "water-bearing-zoning"
    title = "Water-bearing zoning in one step"
    help = (
        "From boreholes to a water-bearing map. Pump-tested holes count as measured. The others get a class "
        "from their factors by KDE-Bayes, and shape the map only if that model beats guessing. Writes the "
        "boreholes, the zoning, polygons, areas, a map and a report with the validation."
    )
    example = {"input": "boreholes_with_factors.gpkg", "boundary": "boundary.geojson", "cell_size": 100}
    outputs = ZONING_OUTPUTS + SKILL_OUTPUTS
