"""The inrush probability of each hole: on record, or from the model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from geohazard.hazards.learned import Answers
from geohazard.hazards.validation import Boreholes
from geohazard.spatial import transforms
from geohazard.spatial.kriging.estimator import Kriging
from geohazard.spatial.kriging.guided import GuidedKriging, Values
from geohazard.terms.cache import remembered
from geohazard.terms.defaults import LEAST_CASES
from geohazard.terms.progress import Progress


@dataclass(frozen=True, eq=False)
class InrushHoles:
    boreholes: Boreholes
    answers: Answers
    given: np.ndarray
    """The probabilities that the boreholes come with; NaN at the others."""
    happened: np.ndarray
    shifts: tuple[tuple[pd.DataFrame, ...], ...] = ()
    """For each factor that is kriged at some holes: the factors, with it one deviation either way."""

    @property
    def measured(self) -> np.ndarray:
        return ~np.isnan(self.given)

    @property
    def probability(self) -> np.ndarray:
        predicted = np.where(self.happened, 1.0, self.answers.table["predicted_inrush_probability"])
        return np.where(self.measured, self.given, predicted)

    @property
    def certain(self) -> np.ndarray:
        """An inrush on record, or damage right through the aquiclude, is a fact that no model may soften."""
        return self.happened | self.answers.table["damage_through_aquiclude"].to_numpy(bool)

    @property
    def predicted(self) -> np.ndarray:
        return ~self.measured & ~np.isnan(self.probability) & self.boreholes.placed

    @property
    def guided(self) -> bool:
        return self.answers.saved.skilful and bool(self.predicted.any())

    @property
    def kriged(self) -> np.ndarray:
        return (self.measured & self.boreholes.placed) | (self.predicted & self.guided)

    @remembered
    def krige(self, template: Kriging, *, progress: Progress) -> tuple[GuidedKriging, Any, bool]:
        """The kriged log odds and their validation or, without one, whether they follow the predictions."""
        holes, logits = self.boreholes, transforms.forward(self.given, "logit")

        def fit(withheld: np.ndarray) -> GuidedKriging:
            left_out = withheld | ~holes.placed
            guide = self._predicted_logits(withheld).without(left_out) if self.guided else None
            return GuidedKriging(
                holes.xy, holes.names, Values.exact(logits).without(left_out), guide, "logit", template
            )

        kriging = fit(np.zeros(len(logits), bool))
        validation = (
            holes.validate_guided(logits, fit, "logit", progress)
            if self.guided
            else kriging.validate_measured(self.measured, progress)
        )
        return kriging, validation, (validation or kriging.parts[-1].validate(progress=progress)).skilful

    def _predicted_logits(self, withheld: np.ndarray) -> Values:
        """From a model that has not seen the withheld holes. A measured hole that it has seen gets none."""
        model = self.answers.saved.model
        own = model.training_rows_of(self.answers.matrix)
        kept = ~np.isin(model.training_rows_of(model.training_matrix_), own[withheld])
        if not kept.all():
            target = model.training_target_[kept]
            if len(target) < LEAST_CASES or np.ptp(target) == 0:
                return Values.exact(np.full(len(own), np.nan))
            as_trained = model.training_matrix_[kept] / [factor.scale for factor in model.factors_]
            cases = pd.DataFrame(as_trained, columns=model.feature_names_in_)
            model = type(model)(**model.get_params() | {"cv": 0}).fit(cases, target)
        mean, std = model.predict_logit(self.answers.factors)
        for pair in self.shifts:
            low, high = (model.predict_logit(factors)[0] for factors in pair)
            std = np.hypot(std, (high - low) / 2)
        return Values(mean, std).without(self.measured & (own >= 0))
