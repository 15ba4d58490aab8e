"""Turn one column of cells into numbers, and say what had to be interpreted."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NoReturn, TypeVar

import numpy as np
import pandas as pd

from geohazard.io.cells import Cell, Kind, cell_text, decimal_marks, is_uncalculated, parse_cell
from geohazard.terms.text import _
from geohazard.terms.vocabulary import Heading, Vocabulary, fold

_Values = TypeVar("_Values", float, np.ndarray)

NO_DATA_CODES = (-999, -999.25, -999.9, -999.99, -9999, -9999.9, -9999.99, -32768, -99999, -999999)
# An instrument has no detection limit for these: ND stands for "no data".
_NEVER_UNDETECTED = ("length", "pressure", "gradient", "unit_inflow", "flow", "angle", "fraction")
_SMALLER_UNITS = {"fraction": "%", "pressure": "kPa", "length": "cm"}
_DEFAULT_DETECTION_LIMIT = 0.01


@dataclass(frozen=True)
class ColumnReader:
    """`note` and `refuse` take the rows concerned, as a mask, and a sentence."""

    header: str
    heading: Heading | None
    vocabulary: Vocabulary
    marks: frozenset[str]
    note: Callable[[np.ndarray, str], None]
    refuse: Callable[[np.ndarray, str], NoReturn]

    @property
    def scale(self) -> float:
        return self.heading.scale if self.heading else 1.0

    def read(self, column: pd.Series) -> np.ndarray:
        """The values in the unit of the header. NaN is missing."""
        if pd.api.types.is_numeric_dtype(column):
            values = column.to_numpy(dtype=float, na_value=np.nan, copy=True)
            bare = np.ones(len(values), dtype=bool)
        else:
            values, bare = self._read_text(column)
        if np.isinf(values).any():
            self.refuse(np.isinf(values), _("This is not a number. Correct it, or leave the cell empty."))
        if (coded := _no_data(values)).any():
            values[coded] = np.nan
            self.note(coded, _("A no-data code such as -9999 is taken as missing."))
        if self.heading is not None:
            if self.heading.term.quantity == "fraction":
                self._settle_percentages(values, bare & ~np.isnan(values), self.heading)
            self._check_limits(to_standard(values, self.scale), self.heading)
        return values

    def _read_text(self, column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
        """The values, and which of them had no unit of their own."""
        codes, distinct = pd.factorize(column)
        texts = pd.Series(distinct, dtype=object)
        # Only the cells that are not ordinary numbers go through the slow parser.
        ordinary = np.full(len(texts), np.nan)
        if self.marks != {","}:
            ordinary = pd.to_numeric(texts, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
        odd = {int(code): cell_text(texts.iat[code]) for code in np.flatnonzero(np.isnan(ordinary))}
        marks = self.marks or decimal_marks(cell_text(text) for text in texts.iloc[:1000])
        values = np.append(ordinary, np.nan)
        below, with_unit = np.zeros((2, len(values)), dtype=bool)
        for code, text in odd.items():
            cell = parse_cell(text, marks)
            factor = self._unit_factor(cell.unit)
            if cell.kind in (Kind.TEXT, Kind.AMBIGUOUS) or factor is None:
                self.refuse(codes == code, _complaint(text, cell))
            values[code] = to_standard(cell.value, factor)
            below[code], with_unit[code] = cell.kind is Kind.BELOW_DETECTION, bool(cell.unit)
        if self.heading is not None and self.heading.term.quantity in _NEVER_UNDETECTED:
            if (blank := below & np.isnan(values)).any():
                self.note(
                    blank[codes], _("'Not detected' is no measurement of this, and is taken as missing.")
                )
            if (below := below & ~blank).any() and self.heading.term.danger == "high":
                self.note(below[codes], _("A value below a limit counts as that limit."))
                below[:] = False
        if below.any():
            stated, measured = values[below & (values > 0)], values[~below & (values > 0)]
            unstated = stated.min() if stated.size else measured.min(initial=_DEFAULT_DETECTION_LIMIT)
            values[below] = np.where(np.isnan(values[below]), unstated, values[below]) / 2
            self.note(
                below[codes],
                _("Values below detection count as half their limit ({limit:g} where none is given).").format(
                    limit=unstated
                ),
            )
        return values[codes], ~with_unit[codes]

    def _unit_factor(self, unit: str) -> float | None:
        """From a unit typed in a cell to the unit of the header."""
        if not unit:
            return 1.0
        if self.heading is not None and self.heading.term.quantity:
            scale = self.vocabulary.scale(self.heading.term, unit)
            if scale is None:
                return 1.0 if unit == "°" and self.heading.term.role == "position" else None
            return scale / self.scale
        if unit == "%":
            return 1.0 if "%" in fold(self.header) else 0.01
        in_header = len(unit) > 1 and fold(self.header).endswith(fold(unit))
        return 1.0 if in_header or unit == "°" else None

    def _settle_percentages(self, values: np.ndarray, bare: np.ndarray, heading: Heading) -> None:
        """Shares come as 85 and as 0.85, whatever the header says. A probability is never reinterpreted."""
        positive = values[bare & (values > 0)]
        if not positive.size:
            return
        if heading.scale < 1 and positive.max() <= 1 and positive.min() < 1:
            values[bare] *= 100
            self.note(
                bare, _("The header says per cent, but the values are fractions: 0.85 is read as 85 %.")
            )
        elif not heading.unit and heading.term.key != "inrush_probability" and _are_percentages(positive):
            values[bare] /= 100
            self.note(bare, _("The values are read as percentages: 85 is 0.85."))

    def _check_limits(self, values: np.ndarray, heading: Heading) -> None:
        known = heading.term
        impossible = (values < known.minimum - 1e-9) | (values > known.maximum + 1e-9)
        if impossible.any():
            limits = _("{label} must lie between {minimum:g} and {maximum}.").format(
                label=_(known.label), minimum=known.minimum, maximum=f"{known.maximum:g} {known.unit}".strip()
            )
            remedy = _("Correct the value, or rename the column if it holds something else.")
            if known.quantity in _SMALLER_UNITS and not heading.unit and np.nanmin(values) >= known.minimum:
                remedy = _("Correct the value, or give its unit in the header, as in '{header}'.").format(
                    header=f"{self.header} ({_SMALLER_UNITS[known.quantity]})"
                )
            self.refuse(impossible, f"{limits} {remedy}")
        if (doubtful := values > known.doubtful).any():
            self.note(
                doubtful,
                _("{label} above {limit} is hardly ever measured. Check the value and its unit.").format(
                    label=_(known.label), limit=f"{known.doubtful:g} {known.unit}".strip()
                ),
            )


def to_standard(values: _Values, scale: float) -> _Values:
    """Divide where that is exact: 4200 / 1000 is 4.2, and 4200 * 0.001 need not be."""
    return values / (1 / scale) if scale < 1 else values * scale


def share_of_numbers(column: pd.Series) -> float:
    """The share of the filled cells that are numbers, judged from the first few hundred."""
    if pd.api.types.is_numeric_dtype(column):
        return float(column.notna().any())
    filled = column.iloc[:300].dropna()
    filled = filled if len(filled) > 100 else column.dropna()
    texts = [cell_text(cell) for cell in filled.iloc[:300]]
    cells = [parse_cell("0" if is_uncalculated(text) else text) for text in texts]
    numbers = [
        cell.kind is not Kind.TEXT and ((len(cell.unit) < 6 and cell.unit.isascii()) or cell.unit == "°")
        for cell in cells
        if cell.kind is not Kind.MISSING
    ]
    return sum(numbers) / max(len(numbers), 1)


def _no_data(values: np.ndarray) -> np.ndarray:
    """The usual codes, and Surfer's blank. In a deep mine, -999 is an elevation like its neighbours."""
    coded = np.isin(values, NO_DATA_CODES)
    if coded.any() and ((values < -900) & (values > -1100) & ~coded).any():
        coded &= values < -1000
    return coded | (np.abs(values) > 1e30)


def _are_percentages(positive: np.ndarray) -> bool:
    """One stray 85 among fractions is a slip, and one 0.85 among percentages may be."""
    return bool(positive.max() <= 100 and np.median(positive) > 2 and not (positive < 1).any())


def _complaint(text: str, cell: Cell) -> str:
    if is_uncalculated(text):
        return _("This formula has no result. Mend it in the spreadsheet, recalculate, and save again.")
    if cell.kind is Kind.AMBIGUOUS:
        return _(
            "The mark could separate decimals or thousands. Write '|decimal=comma' or '|decimal=point' "
            "after the file name, or remove the thousands separators."
        )
    return _("This is not a number. Correct it, or leave the cell empty.")
