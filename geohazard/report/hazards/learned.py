"""What the chapters of the sections with a learned model share."""

import warnings
from typing import Any

import numpy as np

from geohazard.errors import DataWarning
from geohazard.learning.arrays import spaced
from geohazard.report.chapter import Chapter
from geohazard.report.hazards.base import HazardChapter, Say, Words
from geohazard.terms.text import N_, _, listing

_MOST_EXPLAINED = 40
MODEL_WORDS: Words = {
    "left_off": (Say.CAVEAT | Say.NOTE, N_("The {count} predicted holes are left off this map.")),
    "left_off_unskilled": (
        Say.CAVEAT | Say.NOTE,
        N_("The model has no demonstrated skill, so the predicted holes are left off this map."),
    ),
    "unskilled_model_used": (
        Say.ALERT,
        N_("NO DEMONSTRATED SKILL: this map uses holes predicted by a model that does not beat guessing."),
    ),
    "factors_absent": (
        Say.ALERT,
        N_("No borehole has these factors, so the model is less sure than its score says: {names}."),
    ),
    "extrapolated": (
        Say.CAVEAT | Say.NOTE | Say.EXTRAPOLATION_WARNING,
        N_("Predicted holes outside the range that the model was trained on ({count}): {holes}."),
    ),
}


class LearnedChapter(HazardChapter):
    @staticmethod
    def about(model: Any, progress: Any) -> Chapter:
        """The model's own tables and plots."""
        raise NotImplementedError

    def add_model(self) -> None:
        """The model's score and factors, and how its predictions enter the kriging."""
        hazard, saved = self.assessment, self.assessment.answers.saved
        verdict = saved.validation or _("The model was not validated, so it has no demonstrated skill.")
        by_factors = getattr(hazard, "by_factors", False)
        if by_factors:
            verdict = _(
                "The classes at the untested holes are those of KDE-Bayes. {verdict} The map does not rest "
                "on them: it takes the inflow straight from the factors, and has its own score."
            ).format(verdict=verdict)
        self.say(Say.TRUST | Say.NOTE if hazard.guided and not by_factors else Say.TRUST, str(verdict))
        self.say(
            Say.METHOD, _("Factors: {names}."), names=listing((each.label for each in saved.factors), most=30)
        )
        if by_factors:
            guide = _(
                "The inflow is regressed on the factors. The regression is kriged from all holes, and its "
                "residuals from the tested ones: the second variogram and the first. Around an untested "
                "hole, the zone is never safer than the class that KDE-Bayes gives it."
            )
            self.method.append(guide)
        elif len(hazard.krigings) > 1:
            guide = _(
                "The model's predictions at all holes are kriged into a guide. The measurements are "
                "regressed on it, and their residuals are kriged and added. The first variogram is that of "
                "the residuals, the second that of the predictions."
            )
            self.method.append(guide)
        elif hazard.guided:
            self.method.append(_("Predicted holes enter the kriging with their error."))

    @classmethod
    def details_of(cls, assessment: Any) -> list[Chapter]:
        if (answers := assessment.answers) is None:
            return []
        model, rows = answers.saved.model, np.flatnonzero(~np.isnan(answers.matrix).all(axis=1))
        if not (answers.saved.skilful and rows.size):
            return [cls.about(model, assessment.progress)]
        from geohazard.models.explanation import explain_model
        from geohazard.report.explanation_plots import explanation_chapter

        rows, seed = rows[spaced(len(rows), _MOST_EXPLAINED)], assessment.mine.seed
        with warnings.catch_warnings(
            action="ignore", category=DataWarning
        ):  # said when the holes were predicted
            found = explain_model(
                model, answers.factors.iloc[rows], random_state=seed, progress=assessment.progress
            )
        explained = explanation_chapter(found, list(assessment.mine.names[rows]), brief=True)
        sampled = _("{count} of the holes are explained here. The task 'explain' gives every hole's drivers.")
        explained.method.append(sampled.format(count=len(rows)))
        return [cls.about(model, assessment.progress), explained]
