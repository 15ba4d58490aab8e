"""The chapter on the water-bearing zones."""

from dataclasses import replace
from typing import Any

import numpy as np

from geohazard.report import chapter
from geohazard.report.hazards.base import Say
from geohazard.report.hazards.learned import MODEL_WORDS, LearnedChapter
from geohazard.report.maps.plots import zonings_sheet
from geohazard.report.wording import area_unit
from geohazard.terms.text import N_, _

_ROUTES = {
    "inflow": N_(
        "The natural logarithm of the inflow is kriged, and gives each cell a probability for every class."
    ),
    "classes": N_("The cumulative class probabilities are kriged, with one variogram for all classes."),
    "codes": N_(
        "The class numbers are kriged as if they were measurements, and cut halfway between whole numbers."
    ),
}
_CHANGES = (
    N_("Zoned wetter with the predicted holes"),
    N_("Zoned drier with the predicted holes"),
    N_("Assessed in only one of the two maps"),
)


class Chapter(LearnedChapter):
    surface_titles = {"unit_inflow": N_("Inflow"), "water_class_codes": N_("Class number")}
    words = {
        **MODEL_WORDS,
        "no_model": (
            Say.DATA_WARNING,
            N_("Too few tested holes have factors to train a model. The map uses the tested holes alone."),
        ),
    }

    def write(self) -> None:
        tests = self.assessment.tests
        quantity = _("unit inflow q") if tests.scheme.unit == "L/(s·m)" else tests.column
        self.say(
            Say.NOTE, _("Classes of {quantity}: {scheme}."), quantity=quantity, scheme=_(tests.scheme.title)
        )
        self.method.append(_(_ROUTES[self.assessment.route]))
        pumped = self.assessment.needed("pumping_tests")
        converted = self.mine.quantity("unit_inflow").origin == pumped.key if pumped else np.False_
        if tests.scheme.unit == "L/(s·m)" and (count := (np.isfinite(tests.inflow) & ~converted).sum()):
            given = _(
                "q is unconverted at {count} holes: it is taken as given, and not as that of a 91 mm hole "
                "at 10 m of drawdown."
            )
            self.say(Say.METHOD | Say.NOTE, given, count=count)
        if self.assessment.answers:
            self.add_model()
        self.add_skill()

    @staticmethod
    def about(model: Any, progress: Any) -> chapter.Chapter:
        from geohazard.report.water_model import water_model_chapter

        return water_model_chapter(model)

    def draw(self) -> None:
        if (changes := self.outcome.tables.get("comparison")) is None:
            return
        title, frame = _("Water-bearing zones without and with the predicted holes"), changes.copy()
        frame.insert(0, "change", list(map(_, _CHANGES)))
        self.add_table(
            "comparison", title, frame, change=_("Change"), area_km2=_("Area (km²)"), share=_("Share")
        )
        unit, size = area_unit(self.mine.boundary.area)
        notes = [f"{row.change}: {row.area_km2 * 1e6 / size:,.2f} {unit}." for row in frame.itertuples()]
        self.findings += notes
        unskilled = _("The model has no demonstrated skill: do not use the map with predicted holes.")
        alerts = [unskilled] * (
            not (self.assessment.answers.saved.skilful or self.assessment.by_factors)
        ) + self.caption.alerts
        caption = replace(
            self.caption, title=self.marked(title), notes=notes + self.caption.notes[:1], alerts=alerts
        )
        titles = _("Measured holes alone"), _("With the predicted holes")
        panels = dict(zip(titles, self.outcome.zonings.values(), strict=True))
        self.maps["comparison"] = zonings_sheet(panels, caption, self.mine.crs, self.overlays)
