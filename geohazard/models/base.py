"""What the three estimators share: factors, flags, validation warnings and saving."""

import warnings
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from geohazard.errors import DataWarning, InputError, NoSkillWarning
from geohazard.learning.shapley import Additive
from geohazard.learning.validation import Validation
from geohazard.models.factors import Factor, as_frame, factor_matrix, learn_factors, match_columns
from geohazard.models.model_file import write_model_file
from geohazard.terms.text import _, listing, suggestion

MOST_FACTORS = 100


class FactorModel(BaseEstimator):
    """A scikit-learn estimator on a table of factors.

    A subclass has ``fit(X, y, groups=None, progress=silent)``, which starts with ``_training_rows`` and
    ends with ``_keep_validation``, and it fills in the methods that raise ``NotImplementedError``.

    Attributes
    ----------
    factors_ : the training columns, with their meaning, unit and range.
    training_matrix_ : the training rows in standard units; explanations use them as their background.
    validation_ : out-of-sample scores, or None where validation was switched off or impossible.
    synthetic_ : whether the training table was marked as synthetic (``X.attrs["synthetic"]``).
    """

    kind: ClassVar[str]
    methods: ClassVar[tuple[str, ...]]
    most_rows: ClassVar[int] = 20_000
    method: str

    def outputs(self, matrix: NDArray[np.float64]) -> NDArray[np.float64]:
        """The probabilities for rows in standard units, a column per ``output_names``."""
        raise NotImplementedError

    def output_names(self) -> list[str]:
        raise NotImplementedError

    def prediction_table(self, X: Any) -> pd.DataFrame:
        """The columns that ``geohazard predict`` adds, a row per row of ``X``."""
        raise NotImplementedError

    def additive(self) -> Additive | None:
        """``outputs`` as a sum of small terms, if it is one: explaining it is then much quicker."""
        return None

    def _state(self) -> dict[str, Any]:
        """What was learned, for JSON. Arrays are allowed, and NaN comes back as None."""
        raise NotImplementedError

    def _restore(self, state: dict[str, Any]) -> None:
        raise NotImplementedError

    @property
    def skilful_(self) -> bool:
        """Whether validation showed that the model beats guessing."""
        return self.validation_ is not None and self.validation_.skilful

    def columns_in(self, headers: list[str]) -> list[str]:
        """The headers of another table that the model reads."""
        return [header for header in match_columns(self.factors_, headers) if header is not None]

    def matrix(self, X: Any) -> NDArray[np.float64]:
        """The factors of ``X`` in the model's order and units. An absent factor is NaN, and is named."""
        check_is_fitted(self, "factors_")
        frame = as_frame(X, [factor.name for factor in self.factors_])
        matched = match_columns(self.factors_, list(frame.columns))
        absent = [
            factor.name for factor, header in zip(self.factors_, matched, strict=True) if header is None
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

    def training_rows_of(self, matrix: NDArray[np.float64]) -> NDArray[np.int64]:
        """For each row, a training row with the same factors, or -1."""
        both = np.nan_to_num(np.vstack([self.training_matrix_, matrix]).astype(np.float32), nan=np.inf)
        first, kind = np.unique(both, axis=0, return_index=True, return_inverse=True)[1:]
        found = first[kind.ravel()[len(self.training_matrix_) :]]
        return np.where(found < len(self.training_matrix_), found, -1)

    def flags(self, matrix: NDArray[np.float64]) -> dict[str, Any]:
        """Columns that say, row by row, why a prediction deserves less trust."""
        names = np.array([factor.name for factor in self.factors_])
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
        check_is_fitted(self, "factors_")
        content = {
            "kind": self.kind,
            "synthetic": self.synthetic_,
            "parameters": self.get_params(),
            "factors": [asdict(factor) for factor in self.factors_],
            "validation": self.validation_.to_dict() if self.validation_ else None,
            "training_matrix": self.training_matrix_,
            "state": self._state(),
        }
        write_model_file(content, Path(path))

    @classmethod
    def from_content(cls, content: dict[str, Any]) -> Self:
        model = cls(**content["parameters"])
        model._keep_factors([Factor(**factor) for factor in content["factors"]])
        model.synthetic_ = bool(content["synthetic"])
        model.validation_ = Validation(**content["validation"]) if content["validation"] else None
        model.training_matrix_ = np.array(content["training_matrix"], dtype=float)
        model._restore(content["state"])
        return model

    def _training_rows(
        self, X: Any, y: Any, least: int
    ) -> tuple[NDArray[np.float64], pd.Series, NDArray[np.bool_]]:
        """Learn the factors. Returns the matrix, targets and mask of the rows that have a target."""
        if self.method not in self.methods:
            unknown = _("There is no method '{name}'.").format(name=self.method)
            raise InputError(f"{unknown} {suggestion(str(self.method), self.methods)}")
        frame = as_frame(X)
        target = pd.Series(np.ravel(y)) if not isinstance(y, pd.Series) else y.reset_index(drop=True)
        if len(target) != len(frame):
            raise InputError(
                _("There are {rows} rows of factors but {targets} targets.").format(
                    rows=len(frame), targets=len(target)
                )
            )
        known = target.notna().to_numpy()
        if not least <= known.sum() <= self.most_rows or frame.shape[1] > MOST_FACTORS:
            raise InputError(
                _(
                    "This model takes {least} to {most} rows with a target and up to {factors} factors; "
                    "there are {rows} rows and {columns} factors."
                ).format(
                    least=least,
                    most=self.most_rows,
                    factors=MOST_FACTORS,
                    rows=known.sum(),
                    columns=frame.shape[1],
                )
            )
        if not known.all():
            message = _("{count} rows have no target and are left out of training.")
            warnings.warn(message.format(count=(~known).sum()), DataWarning, stacklevel=3)
        factors, self.training_matrix_ = learn_factors(frame[known])
        self._keep_factors(factors)
        self.synthetic_ = bool(getattr(X, "attrs", {}).get("synthetic", False))
        return self.training_matrix_, target[known].reset_index(drop=True), known

    def _keep_factors(self, factors: list[Factor]) -> None:
        self.factors_ = factors
        self.feature_names_in_ = np.array([factor.name for factor in factors], dtype=object)
        self.n_features_in_ = len(factors)

    def _keep_validation(self, validation: Validation | None) -> None:
        self.validation_ = validation
        if validation is not None and not validation.skilful:
            warnings.warn(str(validation), NoSkillWarning, stacklevel=3)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
