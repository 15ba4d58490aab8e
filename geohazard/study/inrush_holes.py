"""The inrush probability of each hole of a study: on record, or from the model."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import clone

from geohazard.declarations.inrush_zoning import InrushSection
from geohazard.hazards.training import read_target
from geohazard.models.inrush.model import LEAST_ROWS, InrushModel
from geohazard.models.inrush.target import is_binary
from geohazard.spatial import transforms
from geohazard.spatial.kriging.guided import GuidedKriging, Values
from geohazard.study.mine import Mine
from geohazard.tasks.predict import model_inputs


@dataclass(frozen=True, eq=False)
class InrushHoles:
    mine: Mine
    model: InrushModel
    factors: pd.DataFrame
    predictions: pd.DataFrame
    given: np.ndarray
    """The probabilities that the boreholes come with; NaN at the others."""
    happened: np.ndarray

    @classmethod
    def of(cls, mine: Mine, model: InrushModel, section: InrushSection) -> Self:
        factors, nothing = model_inputs(model, mine.table), np.full(len(mine), np.nan)
        own_target = section.target in mine.table.frame or not (section.cases or section.model)
        column = (section.target if own_target else None) or mine.table.find("inrush_probability")
        values = read_target(mine.table, column) if column else nothing
        outcomes = is_binary(values[~np.isnan(values)])
        predictions = model.prediction_table(factors).reset_index(drop=True)
        return cls(
            mine, model, factors, predictions, nothing if outcomes else values, outcomes & (values == 1)
        )

    @property
    def measured(self) -> np.ndarray:
        return ~np.isnan(self.given)

    @property
    def logits(self) -> np.ndarray:
        return transforms.forward(self.given, "logit")

    @property
    def probability(self) -> np.ndarray:
        predicted = np.where(self.happened, 1.0, self.predictions["predicted_inrush_probability"])
        return np.where(self.measured, self.given, predicted)

    @property
    def certain(self) -> np.ndarray:
        """An inrush on record, or damage right through the aquiclude, is a fact that no model may soften."""
        return self.happened | self.predictions["damage_through_aquiclude"].to_numpy(bool)

    @property
    def predicted(self) -> np.ndarray:
        return ~self.measured & ~np.isnan(self.probability) & self.mine.placed

    @property
    def guided(self) -> bool:
        return self.model.skilful_ and bool(self.predicted.any())

    @property
    def kriged(self) -> np.ndarray:
        return (self.measured & self.mine.placed) | (self.predicted & self.guided)

    def field(self, withheld: np.ndarray) -> GuidedKriging:
        left_out = withheld | ~self.mine.placed
        guide = self._predicted_logits(withheld).without(left_out) if self.guided else None
        return GuidedKriging(
            self.mine.xy, self.mine.names, Values.exact(self.logits).without(left_out), guide, "logit"
        )

    def _predicted_logits(self, withheld: np.ndarray) -> Values:
        """From a model that has not seen the withheld holes. A measured hole that it has seen gets none."""
        model = self.model
        own = model.training_rows_of(model.matrix(self.factors))
        kept = ~np.isin(model.training_rows_of(model.training_matrix_), own[withheld])
        if not kept.all():
            target = model.training_target_[kept]
            if len(target) < LEAST_ROWS or np.ptp(target) == 0:
                return Values.exact(np.full(len(own), np.nan))
            as_trained = model.training_matrix_[kept] / [factor.scale for factor in model.factors_]
            model = (
                clone(model)
                .set_params(cv=0)
                .fit(pd.DataFrame(as_trained, columns=model.feature_names_in_), target)
            )
        return Values(*model.predict_logit(self.factors)).without(self.measured & (own >= 0))
