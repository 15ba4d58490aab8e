"""Why a model predicts what it does, in the user's own factors and units."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from geohazard.errors import InputError, LimitError
from geohazard.learning.arrays import Floats, Integers, spaced
from geohazard.learning.shapley import pair_interactions, shapley_values
from geohazard.models.base import FactorModel
from geohazard.models.factors import Factors, as_frame, match_columns
from geohazard.terms.progress import Progress, silent
from geohazard.terms.text import _

MAX_ROWS = 5000
_BACKGROUND_ROWS = 48
_PAIRED_FACTORS = 6
_PAIRED_ROWS = 48


@dataclass(frozen=True)
class Explanation:
    """SHAP values of probabilities: for each row and output, ``base`` plus ``values`` is ``predicted``."""

    model: FactorModel
    factors: list[str]
    """The headers of the explained table."""
    data: Floats
    """The rows in that table's units; ``matrix`` holds them in the model's."""
    matrix: Floats
    outputs: list[str]
    """The inrush probability, or the classes."""
    base: Floats
    """The mean prediction for the training rows."""
    values: Floats
    """Shaped (rows, factors, outputs). NaN for a row with no factor at all."""
    predicted: Floats
    random_state: int = 0

    @property
    def explained(self) -> np.ndarray:
        """False for the rows with no factor at all."""
        return ~np.isnan(self.predicted[:, 0])

    @property
    def likeliest(self) -> Integers:
        """The index of each row's most probable output."""
        return np.nan_to_num(self.predicted).argmax(axis=1)

    def leading_rows(self, count: int) -> list[int]:
        """Of the explained rows, the riskiest for an inrush model, and the first for a classifier."""
        rows = np.flatnonzero(self.explained)
        if len(self.outputs) == 1:
            rows = rows[np.argsort(-self.predicted[rows, 0], kind="stable")]
        return rows[:count].tolist()

    def importance(self) -> pd.DataFrame:
        """The mean absolute contribution of each factor to each output, the largest first."""
        means = np.abs(self.values[self.explained]).mean(axis=0)
        table = pd.DataFrame(means, pd.Index(self.factors, name="factor"), self.outputs)
        return table.iloc[self.ranking()]

    def ranking(self) -> Integers:
        """The factors' indices, the most important first."""
        return np.argsort(-np.abs(self.values[self.explained]).sum(axis=(0, 2)), kind="stable")

    def fields(self) -> pd.DataFrame:
        """Columns to attach to the rows: the contributions to the likeliest output, and the main driver.

        The main driver is the factor, of those that the row has, that moves the probability most.
        """
        every, output = np.arange(len(self.data)), self.likeliest
        own = self.values[every, :, output]
        driver = np.where(np.isnan(self.matrix), -1, np.abs(own)).argmax(axis=1)
        table = pd.DataFrame(
            {
                "main_driver": np.array(self.factors, dtype=object)[driver],
                "main_driver_contribution": own[every, driver],
                "explained_output": np.array(self.outputs, dtype=object)[output],
                "explained_probability": self.predicted[every, output],
                "base_probability": self.base[output],
                **{f"shap_{name}": column for name, column in zip(self.factors, own.T, strict=True)},
            }
        )
        return table.where(pd.Series(self.explained), axis=0)

    def long_table(self, names: Sequence[str]) -> pd.DataFrame:
        """A line for each row, factor and output. ``names`` are the rows'."""
        lines = pd.MultiIndex.from_product(
            [range(len(names)), self.factors, self.outputs], names=["name", "factor", "output"]
        ).to_frame(index=False)
        return lines.assign(
            name=np.asarray(names)[lines["name"]],
            value=self.data.repeat(len(self.outputs)),
            contribution=self.values.ravel(),
        )

    def interactions(self) -> pd.DataFrame:
        """Each pair of the leading factors with its mean absolute interaction index, the strongest first."""
        rows = self.matrix[self.explained]
        present = [index for index in self.ranking() if not np.isnan(rows[:, index]).all()]
        pairs = list(combinations(present[:_PAIRED_FACTORS], 2))
        strength = np.empty(0)
        if pairs:
            rows = rows[spaced(len(rows), _PAIRED_ROWS)]
            indices = pair_interactions(
                self.model.outputs, rows, _background(self.model), pairs, self.random_state
            )
            strength = np.abs(indices).mean(axis=(0, 2))
        names = [(self.factors[first], self.factors[second]) for first, second in pairs]
        table = pd.DataFrame(names, columns=["first", "second"]).assign(interaction=strength)
        return table.sort_values("interaction", ascending=False, ignore_index=True, kind="stable")

    def to_shap(self, output: int = 0) -> Any:
        """One output of the explained rows as a ``shap.Explanation``, for shap's own plots."""
        import shap

        rows = self.explained
        return shap.Explanation(
            self.values[rows, :, output],
            base_values=np.full(rows.sum(), self.base[output]),
            data=self.data[rows],
            feature_names=self.factors,
        )


def explain_model(
    model: FactorModel, X: Factors, *, random_state: int = 0, progress: Progress = silent
) -> Explanation:
    """Split each prediction among the factors by SHAP, through every step of the model.

    Parameters
    ----------
    model
        A fitted inrush, water-bearing class or source model.
    X
        The rows to explain, up to 5,000.
    random_state
        Seeds the sampling, which more than 7 factors need.
    progress
        Called with (stage, done, total).

    Examples
    --------
    >>> import pandas as pd
    >>> from geohazard import WaterClassModel, explain_model
    >>> holes = pd.DataFrame({"sand_ratio": [0.1, 0.2, 0.3, 0.6, 0.7, 0.8], "depth": [5, 9, 7, 9, 5, 7]})
    >>> model = WaterClassModel(cv=0).fit(holes, [1, 1, 1, 2, 2, 2])
    >>> explain_model(model, holes).importance().index[0]
    'sand_ratio'
    """
    matrix = model.matrix(X)
    if len(matrix) > MAX_ROWS:
        message = _("Up to {most} rows can be explained at once, and there are {rows}. Split the table.")
        raise LimitError(message.format(most=MAX_ROWS, rows=len(matrix)))
    usable = ~np.isnan(matrix).all(axis=1)
    if not usable.any():
        raise InputError(_("No row has a value for any of the model's factors, so none can be explained."))
    background, outputs = _background(model), model.output_names()
    values = np.full((*matrix.shape, len(outputs)), np.nan)
    values[usable] = shapley_values(
        model.outputs, matrix[usable], background, random_state, progress, model.additive()
    )
    predicted = np.full((len(matrix), len(outputs)), np.nan)
    predicted[usable] = model.outputs(matrix[usable])
    names, data = _as_given(model, X, matrix)
    base = model.outputs(background).mean(axis=0)
    return Explanation(model, names, data, matrix, outputs, base, values, predicted, random_state)


def _background(model: FactorModel) -> Floats:
    """The training rows with gaps at the median or, of many, a sample spread over the predictions."""
    training = model.training_matrix_
    filled = np.where(np.isnan(training), np.nanmedian(training, axis=0), training)
    if len(filled) <= _BACKGROUND_ROWS:
        return filled
    outputs = model.outputs(filled)
    order = np.lexsort((outputs.max(axis=1), outputs.argmax(axis=1)))
    return filled[order[((np.arange(_BACKGROUND_ROWS) + 0.5) / _BACKGROUND_ROWS * len(order)).astype(int)]]


def _as_given(model: FactorModel, X: Factors, matrix: Floats) -> tuple[list[str], Floats]:
    """Each factor's header and values in ``X``; for one that ``X`` lacks, as in the training table."""
    frame = as_frame(X, list(model.feature_names_in_))
    names, data = list(model.feature_names_in_), matrix / [factor.scale for factor in model.factors_]
    for index, header in enumerate(match_columns(model.factors_, list(frame.columns))):
        if header is not None:
            numbers = pd.to_numeric(frame[header], errors="coerce")
            names[index], data[:, index] = header, numbers.to_numpy(float, na_value=np.nan)
    return names, data
