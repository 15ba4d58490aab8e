"""A trained model as plain data, and its answers for the holes. A rerun then imports no learner."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from geohazard.errors import ModelFileError
from geohazard.hazards.assessment import Assessment
from geohazard.hazards.training import Training, factor_inputs, given_model
from geohazard.io.table import Table
from geohazard.learning.validation import Validation
from geohazard.models.factors import Factor
from geohazard.models.loading import model_from_json
from geohazard.terms.cache import remembered
from geohazard.terms.progress import Progress
from geohazard.terms.schemes import Scheme
from geohazard.terms.text import _


@dataclass(frozen=True, eq=False)
class SavedModel:
    """The ``text`` of a model's file, and what a study asks of the model without opening it."""

    text: str
    kind: str
    factors: list[Factor]
    validation: Validation | None
    synthetic: bool
    relative: bool
    scheme: Scheme | None
    classes: np.ndarray | None

    @classmethod
    def of(cls, model: Any) -> Self:
        own: list[Any] = [getattr(model, f"{name}_", None) for name in ("relative", "scheme", "classes")]
        return cls(model.to_json(), model.kind, model.factors_, model.validation_, model.synthetic_, *own)

    @cached_property
    def model(self) -> Any:
        return model_from_json(self.text)

    @property
    def skilful(self) -> bool:
        return bool(self.validation and self.validation.skilful)

    def answers_for(self, table: Table) -> "Answers":
        return _answers(self, factor_inputs(self.factors, table))

    def save(self, path: Path) -> None:
        path.write_bytes(self.text.encode())


@dataclass(frozen=True, eq=False)
class Answers:
    """What a model says of each hole: its ``factors`` as given, and as a ``matrix`` in standard units."""

    saved: SavedModel
    factors: pd.DataFrame
    matrix: np.ndarray
    flags: dict[str, Any]
    table: pd.DataFrame

    def record(self, assessment: Assessment, predicted: np.ndarray, used: bool) -> None:
        """``predicted`` marks the holes that rest on the model, and ``used`` whether they shaped the map."""
        saved, findings, prefix = self.saved, assessment.findings, self.saved.kind.partition("-")[0]
        assessment.columns |= {f"{prefix}_{name}": column for name, column in self.flags.items()}
        assessment.values["model_skilful"] = saved.skilful
        if scores := saved.validation:
            assessment.values |= {
                "model_score": scores[scores.main],
                "model_baseline": scores.baseline[scores.main],
            }
        if predicted.any() and not used:
            findings.add("left_off" if saved.skilful else "left_off_unskilled", count=predicted.sum())
        elif predicted.any():
            if not saved.skilful:
                findings.add("unskilled_model_used")
            if absent := [
                each for each, gap in zip(saved.factors, np.isnan(self.matrix).all(0), strict=True) if gap
            ]:
                findings.add("factors_absent", names=[factor.label for factor in absent])
            findings.add_holes(
                "extrapolated", assessment.mine.names[self.flags["outside_training_range"] & predicted]
            )


@remembered
def trained(training: Training, *, progress: Progress) -> SavedModel:
    return SavedModel.of(training.fit(progress))


@remembered
def loaded(source: Any, kind: str) -> SavedModel:
    """A model of this kind, from its file or as it was fitted."""
    if (model := given_model(source)).kind != kind:
        message = _("{path} holds a model of the kind '{found}', where '{wanted}' is needed.")
        raise ModelFileError(message.format(path=source, found=model.kind, wanted=kind))
    return SavedModel.of(model)


@remembered
def _answers(saved: SavedModel, factors: pd.DataFrame) -> Answers:
    matrix, table = saved.model.matrix(factors), saved.model.prediction_table(factors)
    return Answers(saved, factors, matrix, saved.model.flags(matrix), table.reset_index(drop=True))
