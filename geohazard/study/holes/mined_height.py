"""The whole thickness that is mined, of which a table's mining height may be only the part that is cut."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from geohazard.io.table import Table
from geohazard.study.holes.doubts import without_zeros
from geohazard.study.holes.resembling import claim_one_of, claim_resembling
from geohazard.terms.text import _
from geohazard.terms.vocabulary import fold

_CAVING = re.compile(r"综放|放顶煤|top.?coal|\bLTCC\b", re.IGNORECASE)
_BARE_HEIGHTS = ("height", "heightm", "高度", "高度/m", "thickness", "厚度")


def check_faces(table: Table, needed: Collection[str]) -> Table:
    """The attributes of the working faces, with nothing passed over that bears on the `needed` terms."""
    table = without_zeros(claim_resembling(table, needed), needed)
    if "mining_height" not in needed:
        return table
    headers = [
        *table.candidates("seam_thickness"),
        *(name for name in table.frame if fold(name) in _BARE_HEIGHTS),
    ]
    own = table.values("mining_height")
    if headers := [name for name in headers if table.frame[name][np.isnan(own)].notna().any()]:
        term = table.vocabulary.term("mining_height")
        other = claim_one_of(table.without(term.key), term, headers, absent=True)
        if other.find(term.key):
            filled = np.where(np.isnan(own), without_zeros(other, [term.key]).numbers(term.key), own)
            table = table.with_numbers(term.key, filled)
    return with_top_coal(table)


def with_top_coal(table: Table) -> Table:
    """Add the caved top coal to the height that is cut. Without its thickness, take the whole seam."""
    if not (header := table.find("mining_height")):
        return table
    height, caved = table.numbers("mining_height"), table.values("top_coal_thickness")
    texts = [table.labels(name) for name in table.frame.select_dtypes(exclude="number")]
    caving = np.any(
        [np.zeros(len(table)), *(pd.Series(cells).str.contains(_CAVING, na=False) for cells in texts)], axis=0
    )
    whole = np.where(
        caved > 0, height + caved, np.where(caving & np.isnan(caved), table.values("seam_thickness"), height)
    )
    choices = {"cut": _("It is only the height that is cut"), "total": _("It includes the top coal")}
    if (unknown := np.isnan(whole) & (height > 0)).any():
        cause = _(
            "Top coal is caved here. Add a column of its thickness, unless the mining height includes it."
        )
        table.ask(("top_coal", header), cause, {"total": choices["total"]}, unknown, header)
    cause = _("The top coal that is caved is added to the mining height.")
    more = whole > height
    if more.any() and table.ask(("top_coal", header), cause, choices, more, header, optional=True) == "cut":
        return table.with_numbers("mining_height", np.fmax(whole, height))
    return table
