"""Before a quantity counts as absent, look for an unused column that may hold it."""

import re
from collections.abc import Collection
from difflib import SequenceMatcher

import numpy as np

from geohazard.io.numbers import share_of_numbers
from geohazard.io.table import Table
from geohazard.terms.text import _, listing
from geohazard.terms.vocabulary import Term, fold

_LEAST_LIKENESS = 0.8
_LOOSELY = ("water_level", "water_pressure")
"""The terms that 最高水位 or 'peak pressure' may stand for, though the plain word is only a loose name."""
_OUTRANKS = re.compile(
    r"(?i)最[高大低小]|丰水|有效|实测|(?<![a-z])(?:max|min(?!ing|ed?(?![a-z])))|highest|peak|effective"
)


def claim_resembling(
    table: Table, needed: Collection[str], used: Collection[str] = (), given: Collection[str] = ()
) -> Table:
    """Ask about each column of numbers, with no known meaning, whose header is like an absent term's.

    Where the term has a column, or is `given` in another way, ask only about one that claims to be its
    extreme or its true value.
    """
    open_to = [key for key in needed if not table.is_assigned(key)]
    absent = [key for key in open_to if not _is_filled(table, key)]
    terms = [term for term in table.vocabulary.terms.values() if term.role == "measure"]
    found: dict[str, list[str]] = {}
    for header in (header for header in table.frame if not table.readings(header) and header not in used):
        outranks = bool(_OUTRANKS.search(header))
        if keys := open_to if outranks else [key for key in absent if key not in given]:
            # The nearest term of all: 顶板隔水层厚 is not an aquiclude's thickness for the lack of one.
            likeness, key = max((_likeness(fold(header), term, outranks), term.key) for term in terms)
            if likeness and key in keys and share_of_numbers(table.frame[header]) > 0.5:
                found.setdefault(key, []).append(header)
    for key, headers in found.items():
        table = claim_one_of(
            table,
            table.vocabulary.term(key),
            [*table.candidates(key) * (key not in absent), *headers],
            key in absent,
        )
    return table


def claim_one_of(table: Table, term: Term, headers: list[str], absent: bool) -> Table:
    """Ask which of these columns holds a term."""
    choices = {header: header for header in headers}
    if len(headers) > 1 and term.danger:
        choices = {"worst": _("All: the least favourable value at each hole")} | choices
    if absent:
        choices["none"] = _("None of them")
        cause = _("{label} is given nowhere in this table. Does one of these columns hold it: {headers}?")
    else:
        cause = _("{label} could be in any of these columns: {headers}. Which counts?")
    cause = cause.format(label=_(term.label), headers=listing(headers))
    if (answer := table.ask(("resembles", term.key, table.path.stem), cause, choices)) == "none":
        return table
    columns = []
    for header in headers if answer == "worst" else [answer]:
        table = table.without(term.key)
        table.assign(term.key, header)
        columns.append(table.numbers(term.key))
    if len(columns) == 1:
        return table
    return table.without(term.key).with_numbers(
        term.key, (np.fmax if term.danger == "high" else np.fmin).reduce(columns)
    )


def _is_filled(table: Table, key: str) -> bool:
    return any(table.frame[header].notna().any() for header in table.candidates(key))


def _likeness(header: str, term: Term, loosely: bool) -> float:
    """The length of the name that the header contains, begins or nearly spells, in Latin letters; else 0."""
    best = 0.0
    for name in map(
        fold, (term.key, term.label, *term.names, *term.loose * (loosely and term.key in _LOOSELY))
    ):
        weight = 1 if name.isascii() else 3
        # A Shapefile keeps ten bytes of a name, which may be the start of a longer header still.
        if name in header or name.startswith(header):
            size = weight * min(len(name), len(header))
            best = max(best, size * (size >= (6 if name in header else 7)))
        elif len(set(name) & set(header)) > len(set(name)) / 2:
            match = SequenceMatcher(None, name, header[: len(name) + 1])
            if match.quick_ratio() >= _LEAST_LIKENESS and (ratio := match.ratio()) >= _LEAST_LIKENESS:
                best = max(best, weight * len(name) * ratio**2)
    return best
