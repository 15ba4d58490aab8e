"""What the three estimators share: factors, flags, validation warnings and saving."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import Field, dataclass, field, fields
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from geohazard.errors import DataWarning, InputError, NoSkillWarning
from geohazard.learning.arrays import Floats, Integers
from geohazard.learning.shapley import Additive
from geohazard.learning.validation import Validation
from geohazard.models.factors import Factor, Factors, as_frame, factor_matrix, learn_factors, match_columns
from geohazard.models.model_file import model_text, restore, write_model_text
from geohazard.terms.folds import group_rows
from geohazard.terms.text import _, listing, suggestion

MAX_FACTORS = 100


def chosen_methods(
    names: Sequence[str] | None, known: Sequence[str], aliases: Mapping[str, str]
) -> list[str]:
    """The ``known`` methods that are named, in any case or by an alias; all of them if none is."""
    by_folded = {**{name.casefold(): name for name in known}, **aliases}
    for name in names or ():
        if name.casefold() not in by_folded:
            raise _unknown_method(name, known)
    return list(dict.fromkeys(by_folded[name.casefold()] for name in names or known))


def _unknown_method(name: str, known: Sequence[str]) -> InputError:
    unknown = _("There is no method '{name}'.").format(name=name)
    return InputError(f"{unknown} {suggestion(str(name), known)}")


def _learned(kind: type) -> dict[str, Field]:
    """The attributes that ``fit`` sets, by their keys in a model file."""
    return {item.metadata.get("key", item.name.rstrip("_")): item for item in fields(kind) if not item.init}


@dataclass(repr=False, eq=False)
class FactorModel(BaseEstimator):
    """A scikit-learn estimator on a table of factors.

    A subclass is a dataclass of its settings and of what it learns (``init=False``), which is what a model
    file holds. Its ``fit`` starts with ``_training_rows`` and ends with ``_keep_validation``.

    Attributes
    ----------
    factors_ : the training columns, with their meaning, unit and range.
    training_matrix_ : the training rows in standard units; explanations use them as their background.
    validation_ : out-of-sample scores, or None where validation was switched off or impossible.
    synthetic_ : whether the training table was marked as synthetic (``X.attrs["synthetic"]``).
    """

    kind: ClassVar[str]
    methods: ClassVar[tuple[str, ...]]
    max_rows: ClassVar[int] = 20_000
    method: str = "auto"
    synthetic_: bool = field(init=False)
    factors_: list[Factor] = field(init=False)
    validation_: Validation | None = field(init=False)
    training_matrix_: Floats = field(init=False)

    def outputs(self, matrix: Floats) -> Floats:
        """The probabilities for rows in standard units, a column per ``output_names``."""
        raise NotImplementedError

    def output_names(self) -> list[str]:
        raise NotImplementedError

    def prediction_table(self, X: Factors) -> pd.DataFrame:
        """The columns that ``geohazard predict`` adds, a row per row of ``X``."""
        raise NotImplementedError

    def additive(self) -> Additive | None:
        """``outputs`` as a sum of small terms, if it is one: explaining it is then much quicker."""
        return None

    @property
    def skilful_(self) -> bool:
        """Whether validation showed that the model beats guessing."""
        return self.validation_ is not None and self.validation_.skilful

    def columns_in(self, headers: list[str]) -> list[str]:
        """The headers of another table that the model reads."""
        return [header for header in match_columns(self.factors_, headers) if header is not None]

    def matrix(self, X: Factors) -> Floats:
        """The factors of ``X`` in the model's order and units. An absent factor is NaN, and is named."""
        check_is_fitted(self, "factors_")
        frame = as_frame(X, list(self.feature_names_in_))
        matched = match_columns(self.factors_, list(frame.columns))
        absent = [
            name for name, header in zip(self.feature_names_in_, matched, strict=True) if header is None
        ]
        if len(absent) == len(self.factors_):
            raise InputError(
                _("The table has none of the model's factors: {names}.").format(
                    names=listing(absent, most=20)
                )
            )
        if absent:
            message = _("The table lacks these factors, so the predictions are less sure: {names}.")
            warnings.warn(message.format(names=listing(absent, most=20)), DataWarning, stacklevel=3)
        return factor_matrix(self.factors_, frame)

    def training_rows_of(self, matrix: Floats) -> Integers:
        """For each row, a training row with the same factors, or -1."""
        both = np.nan_to_num(np.vstack([self.training_matrix_, matrix]).astype(np.float32), nan=np.inf)
        first, kind = np.unique(both, axis=0, return_index=True, return_inverse=True)[1:]
        found = first[kind.ravel()[len(self.training_matrix_) :]]
        return np.where(found < len(self.training_matrix_), found, -1)

    def flags(self, matrix: Floats) -> dict[str, Any]:
        """Columns that say, row by row, why a prediction deserves less trust."""
        names = self.feature_names_in_
        low, high = np.array([(factor.low, factor.high) for factor in self.factors_]).T
        slack = 1e-9 * np.maximum(np.abs(low), np.abs(high))
        outside = (matrix < low - slack) | (matrix > high + slack)
        columns: dict[str, Any] = {
            "outside_training_range": outside.any(axis=1),
            "factors_outside_range": [listing(names[row], most=len(names)) for row in outside],
            "factors_missing": [listing(names[row], most=len(names)) for row in np.isnan(matrix)],
            "model_has_skill": np.full(len(matrix), self.skilful_),
        }
        return columns | ({"synthetic_model": np.full(len(matrix), True)} if self.synthetic_ else {})

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model as JSON; ``geohazard.load_model`` reads it."""
        write_model_text(self.to_json(), Path(path))

    def to_json(self) -> str:
        """The text of the model's file."""
        check_is_fitted(self, "factors_")
        state = {key: getattr(self, item.name) for key, item in _learned(type(self)).items()}
        shared = {key: state.pop(key) for key in _learned(FactorModel)}
        return model_text({"kind": self.kind, "parameters": self.get_params(), **shared, "state": state})

    @classmethod
    def from_content(cls, content: dict[str, Any]) -> Self:
        """The model that a model file's content describes."""
        model, saved = cls(**content["parameters"]), content | content["state"]
        for key, item in _learned(cls).items():
            setattr(model, item.name, restore(item.type, saved[key]))
        model._name_features()
        return model

    def _training_rows(
        self, X: Factors, y: ArrayLike, groups: ArrayLike | None, least: int
    ) -> tuple[Floats, pd.Series, Integers, np.ndarray]:
        """Learn the factors. Returns the matrix, targets, groups and mask of the rows that have a target."""
        if self.method not in self.methods:
            raise _unknown_method(self.method, self.methods)
        frame = as_frame(X)
        target = pd.Series(np.ravel(y)) if not isinstance(y, pd.Series) else y.reset_index(drop=True)
        if len(target) != len(frame):
            raise InputError(
                _("There are {rows} rows of factors but {targets} targets.").format(
                    rows=len(frame), targets=len(target)
                )
            )
        known = target.notna().to_numpy()
        if not least <= known.sum() <= self.max_rows or frame.shape[1] > MAX_FACTORS:
            message = _(
                "This model takes {least} to {most} rows with a target and up to {factors} factors; "
                "there are {rows} rows and {columns} factors."
            )
            limits = {"least": least, "most": self.max_rows, "factors": MAX_FACTORS}
            raise InputError(message.format(rows=known.sum(), columns=frame.shape[1], **limits))
        if not known.all():
            message = _("{count} rows have no target and are left out of training.")
            warnings.warn(message.format(count=(~known).sum()), DataWarning, stacklevel=3)
        self.factors_, self.training_matrix_ = learn_factors(frame[known])
        self._name_features()
        self.synthetic_ = bool(getattr(X, "attrs", {}).get("synthetic", False))
        numbered = group_rows(self.training_matrix_, None if groups is None else np.asarray(groups)[known])
        return self.training_matrix_, target[known].reset_index(drop=True), numbered, known

    def _name_features(self) -> None:
        """Set scikit-learn's two attributes. They are no properties, because shap assigns to them."""
        self.feature_names_in_ = np.array([factor.name for factor in self.factors_], dtype=object)
        self.n_features_in_ = len(self.factors_)

    def _keep_validation(self, validation: Validation | None) -> None:
        self.validation_ = validation
        if validation is not None and not validation.skilful:
            warnings.warn(str(validation), NoSkillWarning, stacklevel=3)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
