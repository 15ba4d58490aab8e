"""A map is of one aquifer: picks its rows from the borehole table, and notices a table of several."""

import re

import numpy as np
import pandas as pd

from geohazard.io.numbers import share_of_numbers
from geohazard.io.points import Points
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


def mixed_aquifers(points: Points) -> list[str]:
    """Alerts for the maps. Several aquifers at one hole are refused: their average would be neither."""
    table, alerts = points.table, []
    for header in table.frame:
        if not _AQUIFER_HEADER.fullmatch(fold(header)) or share_of_numbers(table.frame[header]) > 0.5:
            continue
        labels = pd.Series(table.labels(header))
        if len(names := labels.dropna().unique()) > 1:
            remedy = _(
                "The column '{header}' names several aquifers: {names}. Pick one with the setting 'only', "
                "as in {header}={first}."
            ).format(header=header, names=listing(names), first=names[0])
            if (labels.groupby([*points.xy.T]).nunique() > 1).any():
                raise table.source.error(remedy)
            table.note(remedy)
            alerts.append(
                _("SEVERAL AQUIFERS: this map mixes the holes of {names}.").format(names=listing(names))
            )
    return alerts
