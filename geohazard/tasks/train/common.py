"""What the three training tasks share: choosing the factors, fitting, and reporting the validation."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from geohazard.declarations.training import FeatureOptions, TrainTask
from geohazard.errors import InputError
from geohazard.io.table import Table
from geohazard.models.base import FactorModel
from geohazard.tasks.job import Job, Result
from geohazard.terms.notices import SYNTHETIC
from geohazard.terms.progress import Progress
from geohazard.terms.text import _, listing

# Columns that hold an answer, which a model must not learn from unless told to.
_ANSWER_KEYS = {"unit_inflow", "water_class", "inrush_probability", "drainage_flow"}
_ANSWER_PREFIXES = ("predicted_", "published_", "probability_", "shap_", "synthetic")


def choose_features(
    table: Table, features: Sequence[str] | None, target: str, keys: Collection[str]
) -> list[str]:
    """The columns named, else those that the vocabulary knows by one of ``keys``, else all numeric ones."""
    target = table.column(target)
    if features:
        chosen = [table.column(name) for name in features]
        if target in chosen:
            raise InputError(
                _("'{name}' is the column to predict, so it cannot be a factor.").format(name=target)
            )
        return chosen
    numeric = [
        header
        for header in table.numeric_columns()
        if header != target
        and table.mapping.get(header) not in _ANSWER_KEYS
        and not header.lower().startswith(_ANSWER_PREFIXES)
    ]
    return [header for header in numeric if table.mapping.get(header) in keys] or numeric


def row_groups(table: Table, options: FeatureOptions) -> np.ndarray:
    """Rows of one hole, or of one group, are held out together."""
    if not options.group_by:
        return table.names()
    labels = table.labels(options.group_by)
    return np.where(pd.notna(labels), labels, table.names())


def fit_on_table(
    model: FactorModel,
    table: Table,
    factors: pd.DataFrame,
    target: Any,
    options: FeatureOptions,
    progress: Progress,
) -> None:
    """Fit on the rows that have a target."""
    known = np.flatnonzero(pd.notna(target))
    groups = row_groups(table, options)
    training = factors.iloc[known]
    training.attrs["synthetic"] = table.synthetic
    try:
        model.fit(training, pd.Series(target).iloc[known], groups=groups[known], progress=progress)
    except InputError as error:
        raise type(error)(f"{table.path}: {error}") from None


def model_summary(model: FactorModel) -> list[str]:
    lines = [
        _("Trained on {rows} rows, from: {factors}.").format(
            rows=len(model.training_matrix_), factors=listing(model.feature_names_in_, most=30)
        ),
        str(model.validation_ or _("The model was not validated, so it has no demonstrated skill.")),
    ]
    return [_(SYNTHETIC), *lines] if model.synthetic_ else lines


def save_trained(model: FactorModel, task: TrainTask, job: Job) -> Result:
    """Stage the model file, and start the result that every training task returns."""
    model.save(job.stage(task.output))
    values: dict[str, Any] = {
        "features": list(model.feature_names_in_),
        "skilful": model.skilful_,
        "synthetic": model.synthetic_,
    }
    if validation := model.validation_:
        values["score"] = validation.scores[validation.main]
        values["baseline"] = validation.baseline[validation.main]
        values["validation"] = validation.brief()
    return Result(values=values, summary=model_summary(model))
