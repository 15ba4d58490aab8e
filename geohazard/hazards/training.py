"""From a table to a fitted model, and from a table to what a fitted model reads.

The models are imported where they are fitted, because scikit-learn takes seconds to import.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from geohazard.declarations.inrush import InrushOptions
from geohazard.declarations.training import FeatureOptions
from geohazard.errors import InputError
from geohazard.hazards.water_tests import WaterTests
from geohazard.io.table import Table
from geohazard.models.factors import Factor, match_columns
from geohazard.models.inrush.physics import FACTOR_KEYS
from geohazard.models.inrush.target import outcome, probabilities
from geohazard.models.loading import load_model
from geohazard.terms.places import at_fault
from geohazard.terms.progress import Progress, silent
from geohazard.terms.text import _, listing

if TYPE_CHECKING:
    from geohazard.models.base import FactorModel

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


@dataclass(frozen=True, eq=False)
class Training:
    """All that decides a model: its kind and settings, and the rows that have a target."""

    kind: str
    """The ``module:class`` under ``geohazard.models``."""
    settings: dict[str, Any]
    factors: pd.DataFrame
    target: pd.Series
    groups: np.ndarray
    synthetic: bool
    where: str

    @classmethod
    def of(
        cls,
        kind: str,
        table: Table,
        factors: pd.DataFrame,
        target: Any,
        options: FeatureOptions,
        **settings: Any,
    ) -> Self:
        known = np.flatnonzero(pd.notna(target))
        rows = factors.iloc[known], pd.Series(target).iloc[known], row_groups(table, options)[known]
        return cls(kind, settings, *rows, table.synthetic, str(table.path))

    def fit(self, progress: Progress = silent) -> Any:
        factors = self.factors.copy(deep=False)
        factors.attrs["synthetic"] = self.synthetic
        with at_fault(self.where):
            module, name = self.kind.split(":")
            model = getattr(import_module(f"geohazard.models.{module}"), name)(**self.settings)
            return model.fit(factors, self.target, groups=self.groups, progress=progress)


def inrush_training(table: Table, target: str, options: InrushOptions, seed: int = 0) -> Training:
    settings = {name: getattr(options, name) for name in ("method", "base_rate", "cv", "search")}
    settings |= options.recipe_settings()
    cases = read_cases(table, target, options.features)
    return Training.of("inrush.model:InrushModel", table, *cases, options, random_state=seed, **settings)


def read_cases(
    table: Table, target: str, features: tuple[str, ...] | None
) -> tuple[pd.DataFrame, np.ndarray]:
    """The factors, and the target in 0..1."""
    return table.factors(choose_features(table, features, target, FACTOR_KEYS)), read_target(table, target)


def read_target(table: Table, name: str) -> np.ndarray:
    """A column of probabilities, or of yes and no, as numbers in 0..1. NaN is missing."""
    words = table.labels(name)
    worded = any(outcome(word) is not None for word in set(words))
    return probabilities(
        words if worded else table.numbers(name), lambda row: table.where(row, table.column(name))
    )


def water_training(
    table: Table, features: list[str], tests: WaterTests | ArrayLike, options: Any, seed: int = 0
) -> Training:
    """From pumping tests, or from classes that follow no scheme."""
    scheme, classes = None, tests
    if isinstance(tests, WaterTests):
        scheme = tests.scheme
        classes = np.array([None, *(scheme.names or range(1, len(scheme) + 1))], object)[tests.codes]
    training = Training.of("water_class:WaterClassModel", table, table.factors(features), classes, options)
    settings = {"method": options.method, "scheme": scheme, "target": "class", "random_state": seed}
    return replace(training, settings=settings)


def given_model(source: "Path | FactorModel") -> "FactorModel":
    """A model from its file, or one that is fitted already."""
    if isinstance(source, Path):
        return load_model(source)
    if not hasattr(source, "training_matrix_"):
        raise InputError(_("This model is not fitted yet. Call its 'fit' first."))
    return source


def model_inputs(model: "FactorModel", table: Table) -> pd.DataFrame:
    """The columns that the model reads, by their header or their meaning, indexed by the file's rows."""
    return factor_inputs(model.factors_, table, model.columns_in(list(table.frame)))


def factor_inputs(factors: list[Factor], table: Table, headers: list[str] | None = None) -> pd.DataFrame:
    """The same from a model's factors alone, unless it has picked its ``headers`` in a way of its own."""
    if headers is None:
        headers = [header for header in match_columns(factors, list(table.frame)) if header is not None]
    matched = {table.mapping.get(header) for header in headers}
    headers += [
        header
        for factor in factors
        if factor.key not in {None, *matched} and (header := table.find(str(factor.key)))
    ]
    if not headers:
        raise table.source.error(
            _("The table has none of the model's factors: {names}.").format(
                names=listing([factor.name for factor in factors], most=20)
            )
        )
    return table.factors(headers).set_axis(table.rows)
