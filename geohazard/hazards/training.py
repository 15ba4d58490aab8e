"""From a table to a fitted model, and from a table to what a fitted model reads.

The models are imported where they are fitted, because scikit-learn takes seconds to import.
"""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from geohazard.declarations.inrush import InrushOptions
from geohazard.declarations.training import FeatureOptions
from geohazard.errors import InputError
from geohazard.io.table import Table
from geohazard.models.inrush.target import outcome, probabilities
from geohazard.models.loading import load_model
from geohazard.terms.places import at_fault
from geohazard.terms.progress import Progress, silent
from geohazard.terms.schemes import Scheme
from geohazard.terms.text import _, listing

if TYPE_CHECKING:
    from geohazard.models.base import FactorModel
    from geohazard.models.inrush.model import InrushModel
    from geohazard.models.water_class import WaterClassModel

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
    model: "FactorModel",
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
    with at_fault(table.path):
        model.fit(training, pd.Series(target).iloc[known], groups=groups[known], progress=progress)


def train_inrush(
    table: Table, target: str, options: InrushOptions, seed: int = 0, progress: Progress = silent
) -> "InrushModel":
    from geohazard.models.inrush.model import InrushModel

    model = InrushModel(
        method=options.method,
        base_rate=options.base_rate,
        cv=options.cv,
        search=options.search,
        random_state=seed,
        **options.recipe_settings(),
    )
    fit_on_table(model, table, *read_cases(table, target, options.features), options, progress)
    return model


def read_cases(
    table: Table, target: str, features: tuple[str, ...] | None
) -> tuple[pd.DataFrame, np.ndarray]:
    """The factors, and the target in 0..1."""
    from geohazard.models.inrush.physics import FACTOR_KEYS

    return table.factors(choose_features(table, features, target, FACTOR_KEYS)), read_target(table, target)


def read_target(table: Table, name: str) -> np.ndarray:
    """A column of probabilities, or of yes and no, as numbers in 0..1. NaN is missing."""
    words = table.labels(name)
    worded = any(outcome(word) is not None for word in set(words))
    return probabilities(
        words if worded else table.numbers(name), lambda row: table.where(row, table.column(name))
    )


def train_on_tests(
    table: Table, features: list[str], tests: Any, options: Any, seed: int, progress: Progress
) -> "WaterClassModel":
    """``tests`` has the ``scheme`` and each hole's class in ``codes``."""
    names = np.array([None, *(tests.scheme.names or range(1, len(tests.scheme) + 1))], object)
    return train_water_class(table, features, names[tests.codes], tests.scheme, options, seed, progress)


def train_water_class(
    table: Table,
    features: list[str],
    classes: Any,
    scheme: Scheme | None,
    options: Any,
    seed: int,
    progress: Progress,
) -> "WaterClassModel":
    from geohazard.models.water_class import WaterClassModel

    model = WaterClassModel(method=options.method, scheme=scheme, target="class", random_state=seed)
    fit_on_table(model, table, table.factors(features), classes, options, progress)
    return model


def given_model(source: "Path | FactorModel") -> "FactorModel":
    """A model from its file, or one that is fitted already."""
    if isinstance(source, Path):
        return load_model(source)
    if not hasattr(source, "training_matrix_"):
        raise InputError(_("This model is not fitted yet. Call its 'fit' first."))
    return source


def model_inputs(model: "FactorModel", table: Table) -> pd.DataFrame:
    """The columns that the model reads, by their header or their meaning, indexed by the file's rows."""
    headers = model.columns_in(list(table.frame.columns))
    matched = {table.mapping.get(header) for header in headers}
    headers += [
        header
        for factor in model.factors_
        if factor.key not in {None, *matched} and (header := table.find(str(factor.key)))
    ]
    if not headers:
        raise table.source.error(
            _("The table has none of the model's factors: {names}.").format(
                names=listing(model.feature_names_in_, most=20)
            )
        )
    return table.factors(headers).set_axis(table.rows)
