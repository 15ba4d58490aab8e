"""The columns that a model was trained on, and how another table's columns are matched to them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from geohazard.errors import InputError
from geohazard.learning.arrays import Floats
from geohazard.terms.text import _, listing
from geohazard.terms.vocabulary import recognise, term

Factors: TypeAlias = pd.DataFrame | ArrayLike
"""A row per case and a column per factor. A frame's headers give each factor's meaning and unit."""


@dataclass(frozen=True)
class Factor:
    name: str
    """The column's header in the training table."""
    key: str | None = None
    """What the vocabulary took it for."""
    unit: str = ""
    """The unit of ``low``, ``high`` and the numbers that the model works on."""
    scale: float = 1.0
    """A value of the training table times this is in ``unit``."""
    low: float = 0.0
    high: float = 0.0

    @property
    def label(self) -> str:
        """What to call it for a reader, with its unit."""
        name = _(term(self.key).label) if self.key else self.name
        return f"{name} ({self.unit})" if self.unit else name


def as_frame(X: Factors, names: Sequence[str] | None = None) -> pd.DataFrame:
    """A frame with text headers. The columns of a bare array take ``names``, or x0, x1 and so on."""
    if isinstance(X, pd.DataFrame) and (names is None or not pd.api.types.is_integer_dtype(X.columns)):
        frame = X.rename(columns=str)
        if frame.columns.has_duplicates:
            repeated = frame.columns[frame.columns.duplicated()]
            raise InputError(_("These factors are given twice: {names}.").format(names=listing(repeated)))
        return frame
    array = np.asarray(X)
    if array.ndim != 2 or (names is not None and array.shape[1] != len(names)):
        raise InputError(
            _(
                "Give a table with a row per case and a column per factor, not an array of shape {shape}."
            ).format(shape=array.shape)
        )
    return pd.DataFrame(array, columns=list(names or [f"x{number}" for number in range(array.shape[1])]))


def learn_factors(frame: pd.DataFrame) -> tuple[list[Factor], Floats]:
    """What each column is, and the numbers in standard units."""
    factors = [_factor(name) for name in frame.columns]
    if not factors:
        raise InputError(_("There is no numeric column to learn from. Name the factor columns."))
    matrix = np.column_stack([_numbers(frame, factor) for factor in factors])
    if empty := [
        factor.name for factor, column in zip(factors, matrix.T, strict=True) if np.isnan(column).all()
    ]:
        raise InputError(
            _("These factors have no value in any training row: {names}. Leave them out.").format(
                names=listing(empty)
            )
        )
    limits = zip(factors, np.nanmin(matrix, axis=0), np.nanmax(matrix, axis=0), strict=True)
    return [replace(factor, low=float(low), high=float(high)) for factor, low, high in limits], matrix


def match_columns(factors: Sequence[Factor], headers: Sequence[str]) -> list[str | None]:
    """The header that holds each factor: the same name, else the same but for case, else the same meaning."""
    return [_match(factor, headers, {other.name for other in factors}) for factor in factors]


def factor_matrix(factors: Sequence[Factor], frame: pd.DataFrame) -> Floats:
    """The factors' numbers in standard units; NaN where the frame lacks one."""
    matrix = np.full((len(frame), len(factors)), np.nan)
    for index, header in enumerate(match_columns(factors, list(frame.columns))):
        if header is not None:
            # A column that the vocabulary did not know in training is taken as written, as it was then.
            as_written = factors[index].key is None
            matrix[:, index] = (
                _numbers(frame, Factor(header)) if as_written else column_numbers(frame, header)
            )
    return matrix


def column_numbers(frame: pd.DataFrame, header: str) -> Floats:
    """A column in the standard unit of what its header says it is."""
    return _numbers(frame, _factor(header))


def _match(factor: Factor, headers: Sequence[str], taken: set[str]) -> str | None:
    if factor.name in headers:
        return factor.name
    free = [header for header in headers if header not in taken]
    alike = [header for header in free if header.strip().casefold() == factor.name.strip().casefold()]
    if not alike and factor.key:
        alike = [header for header in free if _factor(header).key == factor.key]
    if len(alike) > 1:
        raise InputError(
            _("The factor '{name}' could be any of: {columns}. Rename or remove all but one.").format(
                name=factor.name, columns=listing(alike)
            )
        )
    return alike[0] if alike else None


def _factor(header: str) -> Factor:
    heading = recognise(header)
    return Factor(header, heading.term.key, heading.term.unit, heading.scale) if heading else Factor(header)


def _numbers(frame: pd.DataFrame, factor: Factor) -> Floats:
    column = frame[factor.name]
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(dtype=float, na_value=np.nan) * factor.scale
    wrong = np.isinf(numbers) | (np.isnan(numbers) & column.notna().to_numpy())
    problem = _("is not a number")
    if factor.key and not wrong.any():
        known = term(factor.key)
        low, high = known.minimum, known.maximum
        wrong = (numbers < low - 1e-9) | (numbers > high + 1e-9)
        problem = (
            _("is outside {low:g} to {high:g} {unit}").format(low=low, high=high, unit=known.unit).strip()
        )
    if wrong.any():
        row = int(wrong.argmax())
        raise InputError(
            _(
                "Row {row}, column '{name}': {value} {problem}. Correct it, or put its unit in the header."
            ).format(row=frame.index[row], name=factor.name, value=column.iloc[row], problem=problem)
        )
    return numbers
