"""The chapter on the inrush probability zones."""

from typing import Any

import numpy as np

from geohazard.hazards.learned import SavedModel
from geohazard.report import chapter
from geohazard.report.hazards.base import Say
from geohazard.report.hazards.learned import MODEL_WORDS, LearnedChapter
from geohazard.report.training import inrush_notes
from geohazard.terms.cache import remembered
from geohazard.terms.notices import RELATIVE
from geohazard.terms.text import N_, _


class Chapter(LearnedChapter):
    heading = N_("Inrush probability zones")
    surface_titles = {"inrush_probability": N_("Inrush probability")}
    words = {
        **MODEL_WORDS,
        "relative": (Say.ALERT, RELATIVE),
        "certain": (
            Say.FINDING,
            N_(
                "These holes have an inrush on record, or damage through the aquiclude, and take the worst "
                "class: {holes}."
            ),
        ),
        "gaps_kriged": (
            Say.METHOD,
            N_(
                "Where a hole lacks them, these factors are kriged, and their error widens the "
                "prediction's: {names}."
            ),
        ),
        "too_few": (
            Say.ALERT,
            N_(
                "NOT ASSESSED: fewer than three holes have a measured probability, or one from a model with "
                "demonstrated skill."
            ),
        ),
    }

    def write(self) -> None:
        hazard = self.assessment
        self.say(Say.NOTE, _("Classes: {scheme}."), scheme=_(hazard.scheme.title))
        self.findings += _notes(hazard.model, hazard.cases) if hazard.model else []
        self.add_model()
        if not hazard.fields:
            return
        self.method.append(
            _("The log odds of the probability are kriged, and give each cell a probability for every class.")
        )
        follows = _(
            "Too few holes are measured to score the surface. It follows the predictions of held-out holes "
            "better than their mean does."
        )
        flat = _(
            "Too few holes are measured to score the surface, and the predictions show no spatial structure."
        )
        self.add_skill(None if hazard.validation else follows if hazard.skilful else flat)

    @staticmethod
    def about(model: Any, progress: Any) -> chapter.Chapter:
        from geohazard.report.inrush.model import inrush_model_chapter

        return inrush_model_chapter(model, progress)


@remembered
def _notes(saved: SavedModel, cases: np.ndarray) -> list[str]:
    return inrush_notes(saved.model, cases)
