"""The weights of an index, from the user's comparisons or weights, from the data, or from both."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

import numpy as np

from geohazard.declarations.index import IndexSection
from geohazard.errors import InputError
from geohazard.geology.index import CONSISTENT_BELOW, ahp_weights, combined_weights, entropy_weights
from geohazard.io.cells import cell_text, is_missing
from geohazard.io.table import read_table
from geohazard.terms.text import _, listing

NameOf = Callable[[str], str]
"""From what a user calls a factor to its name in the index."""

_RECIPROCAL_TOLERANCE = 0.06  # 1/7 typed as 0.14, or 1/8 as 0.13
_WIDEST_RATIO = 100


@dataclass(eq=False)
class Weights:
    """``parts`` are the judged and the entropy weights, as far as they were used."""

    basis: str
    values: np.ndarray
    parts: dict[str, np.ndarray] = field(default_factory=dict)
    comparisons: np.ndarray | None = None
    consistency_ratio: float | None = None


def choose_weights(section: IndexSection, names: list[str], scaled: np.ndarray, name_of: NameOf) -> Weights:
    """``scaled`` holds the factors at the holes."""
    given = [
        name for name in ("comparisons", "comparison_table", "weights") if getattr(section, name) is not None
    ]
    basis = section.weighting if section.weighting != "auto" else "judged" if given else "entropy"
    if len(given) != (basis in ("judged", "combined")):
        raise InputError(
            _(
                "The weightings judged and combined take exactly one of 'comparisons', 'comparison_table' "
                "and 'weights'. The others take none."
            )
        )
    weights = Weights(basis, np.full(len(names), 1 / len(names)))
    if section.weights:
        own = {name_of(name): _ratio(text, "weights", zero=True) for name, text in section.weights.items()}
        values = np.array(list(own.values()))[_order(list(own), names, "weights")]
        if not values.any():
            raise InputError(_("weights: at least one must be above zero."))
        weights.parts["judged"] = values / values.sum()
    elif given:
        path = section.comparison_table
        matrix = (
            _from_text(section.comparisons or "", names)
            if path is None
            else _from_table(path, names, name_of)
        )
        _judge(weights, _reciprocal(matrix, names), names)
    if basis in ("entropy", "combined"):
        weights.parts["entropy"] = entropy_weights(scaled)
    if parts := list(weights.parts.values()):
        weights.values = combined_weights(*parts) if basis == "combined" else parts[0]
    return weights


def _judge(weights: Weights, matrix: np.ndarray, names: list[str]) -> None:
    found = ahp_weights(matrix)
    if found.consistency_ratio >= CONSISTENT_BELOW:
        row, column = found.least_consistent
        raise InputError(
            _(
                "The comparisons contradict each other: their consistency ratio is {ratio:.3f}, and must be "
                "below {limit:g}. Look first at {one} against {other}: it is {given:.2g}, and the weights "
                "suggest {implied:.2g}."
            ).format(
                ratio=found.consistency_ratio,
                limit=CONSISTENT_BELOW,
                one=names[row],
                other=names[column],
                given=matrix[row, column],
                implied=found.weights[row] / found.weights[column],
            )
        )
    weights.parts["judged"], weights.comparisons = found.weights, matrix
    weights.consistency_ratio = found.consistency_ratio


def _from_text(text: str, names: list[str]) -> np.ndarray:
    lines = re.split(r"[;\n]", re.sub(r"\s*/\s*", "/", unicodedata.normalize("NFKC", text)))
    rows = [cells for line in lines if (cells := re.findall(r"[^,\s\[\]]+", line))]
    count, lengths = len(names), [len(row) for row in rows]
    if lengths not in ([count] * count, [*range(count, 0, -1)], [*range(count - 1, 0, -1)]):
        raise InputError(
            _(
                "comparisons: give {count} rows of {count} numbers, or the part above the diagonal, with ; "
                "between the rows. The factors are, in order: {names}."
            ).format(count=count, names=listing(names, most=count))
        )
    matrix = np.full((count, count), np.nan)
    for number, row in enumerate(rows):
        matrix[number, -len(row) :] = [_ratio(cell, "comparisons") for cell in row]
    return matrix


def _from_table(path: Path, names: list[str], name_of: NameOf) -> np.ndarray:
    table = read_table(path)
    first, *headers = table.frame
    rows = _order([name_of(cell_text(cell)) for cell in table.frame[first]], names, str(table.source))
    columns = _order([name_of(header) for header in headers], names, str(table.source))
    matrix = np.full((len(names), len(names)), np.nan)
    for row, column in np.ndindex(matrix.shape):
        header = headers[columns[column]]
        if not is_missing(text := cell_text(table.frame[header].iloc[rows[row]])):
            matrix[row, column] = _ratio(text, table.where(rows[row], header))
    return matrix


def _order(given: list[str], names: list[str], where: str) -> list[int]:
    if sorted(given) != sorted(names):
        message = _("{where}: name each of the factors once: {names}. Found: {given}.")
        raise InputError(
            message.format(where=where, names=listing(names, most=30), given=listing(given, most=30))
        )
    return [given.index(name) for name in names]


def _ratio(text: str, where: str, zero: bool = False) -> float:
    try:
        value = float(Fraction(text.replace(" ", "")) if "/" in text else text.replace(",", "."))
    except (ValueError, ZeroDivisionError, OverflowError):
        value = np.nan
    if not (0 <= value < np.inf if zero else 1 / _WIDEST_RATIO <= value <= _WIDEST_RATIO):
        message = _(
            "{where}: '{text}' is not a positive number or fraction, such as 3 or 1/3. Where a spreadsheet "
            "turns 1/3 into a date, type =1/3."
        )
        raise InputError(message.format(where=where, text=text[:40]))
    return value


def _reciprocal(matrix: np.ndarray, names: list[str]) -> np.ndarray:
    """Either half gives the other. Of a pair, the whole number is kept, as its reciprocal was rounded."""
    np.fill_diagonal(matrix, np.nan_to_num(matrix.diagonal(), nan=1))
    matrix = np.where(np.isnan(matrix), 1 / matrix.T, matrix)
    for row, column in np.argwhere(~(np.abs(matrix * matrix.T - 1) <= _RECIPROCAL_TOLERANCE))[:1]:
        raise InputError(
            _(
                "The comparison of {one} with {other} is missing, or is not the reciprocal of that of "
                "{other} with {one}."
            ).format(one=names[row], other=names[column])
        )
    return np.where(matrix > matrix.T, matrix, np.where(matrix < matrix.T, 1 / matrix.T, 1))
