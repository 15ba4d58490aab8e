"""The shallower horizons that more holes reach, as covariates of a deep one."""

from collections.abc import Collection, Sequence

import numpy as np
from scipy.spatial import cKDTree

from geohazard.hazards.mine import Mine
from geohazard.spatial.samples import COINCIDENT

Sections = Sequence[tuple[Collection[str], Mine]]
"""The terms that each section of a study reads, and its holes."""

_SEAM = "seam_floor_elevation"
# Each grows one for one with the seam's elevation times this, if the aquifer lies flat.
_FROM_THE_SEAM = {"aquiclude_thickness": 1, "roof_thickness": -1}
_MORE_HOLES = 1.5


def shallower(
    key: str, mine: Mine, xy: np.ndarray, sections: Sections
) -> tuple[np.ndarray, np.ndarray] | None:
    """Further positions after ``xy``, and the covariates at them all. None if no horizon has many more holes.

    They are the same quantity of the study's other seams and aquifers and, for a thickness, the seam's floor.
    """
    if key != _SEAM and key not in _FROM_THE_SEAM:
        return None
    columns = [(other.xy, _values(other, key)) for terms, other in sections if key in terms]
    if key != _SEAM and any(_SEAM in terms for terms, _mine in sections):
        columns.append((mine.xy, _FROM_THE_SEAM[key] * mine.seam_floor))
    tables = (np.column_stack(column) for column in columns)
    known = (table[~np.isnan(table).any(axis=1)] for table in tables)
    helpful = list(
        {table.tobytes(): table for table in known if len(table) >= _MORE_HOLES * len(xy)}.values()
    )
    if not helpful:
        return None
    further = np.unique(np.vstack(helpful)[:, :2], axis=0)
    further = further[cKDTree(xy).query(further)[0] > COINCIDENT]
    covariates = []
    for table in helpful:
        nearest = cKDTree(table[:, :2]).query(np.vstack([xy, further]), distance_upper_bound=COINCIDENT)[1]
        covariates.append(np.r_[table[:, 2], np.nan][nearest])
    return further, np.column_stack(covariates)


def _values(mine: Mine, key: str) -> np.ndarray:
    return mine.seam_floor if key == _SEAM else mine.numbers(key)
