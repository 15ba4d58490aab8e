"""Before a quantity counts as absent, look for an unused column that may hold it."""

from collections.abc import Collection
from difflib import SequenceMatcher

from geohazard.io.numbers import share_of_numbers
from geohazard.io.table import Table
from geohazard.terms.text import _
from geohazard.terms.vocabulary import Term, fold

_LEAST_LIKENESS = 0.8


def claim_resembling(table: Table, needed: Collection[str], used: Collection[str] = ()) -> Table:
    """Ask about each column of numbers, with no known meaning, whose header is like an absent term's."""
    absent = [key for key in needed if not table.is_assigned(key) and not _is_filled(table, key)]
    unused = [header for header in table.frame if not table.readings(header) and header not in used]
    terms = [term for term in table.vocabulary.terms.values() if term.role == "measure"]
    found: dict[str, list[str]] = {}
    for header in unused if absent else ():
        # The nearest term of all: 顶板隔水层厚 is not an aquiclude's thickness for the lack of one.
        likeness, key = max((_likeness(fold(header), term), term.key) for term in terms)
        if likeness and key in absent and share_of_numbers(table.frame[header]) > 0.5:
            found.setdefault(key, []).append(header)
    for key, headers in found.items():
        cause = _(
            "{label} is given nowhere in this table. Does one of these columns hold it: {headers}?"
        ).format(label=_(table.vocabulary.term(key).label), headers=", ".join(headers))
        choices = {header: header for header in headers} | {"none": _("None of them")}
        if (answer := table.ask(("resembles", key, table.path.stem), cause, choices)) != "none":
            table = table.without(key)
            table.assign(key, answer)
    return table


def _is_filled(table: Table, key: str) -> bool:
    return any(table.frame[header].notna().any() for header in table.candidates(key))


def _likeness(header: str, term: Term) -> float:
    """The length of the name that the header contains, begins or nearly spells, in Latin letters; else 0."""
    best = 0.0
    for name in map(fold, (term.key, term.label, *term.names)):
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
