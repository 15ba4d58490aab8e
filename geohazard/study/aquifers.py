"""A map is of one aquifer: picks its rows from the borehole table, and notices a table of several."""

import re

import numpy as np
import pandas as pd

from geohazard.io.numbers import share_of_numbers
from geohazard.io.table import Table
from geohazard.terms.text import _, listing, suggestion
from geohazard.terms.vocabulary import fold

_AQUIFER_HEADER = re.compile("(目的|抽水|试验)?(含水层|含水层组|层位|层段)(名称)?|(tested)?aquifer(name)?")


def rows_where(table: Table, wanted: dict[str, str]) -> Table:
    for name, value in wanted.items():
        labels = table.labels(name)
        kept = np.array([label is not None and fold(label) == fold(value) for label in labels])
        if not kept.any():
            absent = _("No row has '{value}' in the column '{name}'.").format(value=value, name=name)
            raise table.source.error(f"{absent} {suggestion(value, filter(None, labels))}")
        used = _("Only the {count} of {total} rows with {name}={value} are used.")
        table.note(used.format(count=kept.sum(), total=len(table), name=name, value=value))
        table = table.take(np.flatnonzero(kept))
    return table


def mixed_aquifers(table: Table, xy: np.ndarray) -> tuple[str, ...]:
    """The aquifers of a table of several. Several at one hole are refused: their average would be neither."""
    for header in table.frame:
        if not _AQUIFER_HEADER.fullmatch(fold(header)) or share_of_numbers(table.frame[header]) > 0.5:
            continue
        labels = pd.Series(table.labels(header))
        if len(names := labels.dropna().unique()) > 1:
            remedy = _(
                "The column '{header}' names several aquifers: {names}. Pick one with the setting 'only', "
                "as in {header}={first}."
            ).format(header=header, names=listing(names), first=names[0])
            if (labels.groupby([*xy.T]).nunique() > 1).any():
                raise table.source.error(remedy)
            table.note(remedy)
            return tuple(names)
    return ()


def aquifers_in_headers(table: Table, keys: tuple[str, ...]) -> dict[str, dict[str, str]]:
    """The columns of each aquifer, where headers such as 太灰水压 and 奥灰水压 give a term for several."""
    found: dict[str, dict[str, str]] = {}
    for header in table.frame:
        for cut in range(1, len(header)):
            heading, aquifer = table.vocabulary.recognise(header[cut:]), header[:cut].strip(" _-")
            if heading and heading.term.key in keys and not heading.loose:
                found.setdefault(aquifer, {}).setdefault(heading.term.key, header)
    whole = {
        aquifer: columns for aquifer, columns in found.items() if keys[0] in columns and len(columns) > 1
    }
    return whole if len({columns[keys[0]] for columns in whole.values()}) == len(whole) > 1 else {}
