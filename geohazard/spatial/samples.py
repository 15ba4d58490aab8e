"""Points made ready for kriging: checked, with empty ones skipped and coincident ones merged."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from geohazard.errors import DataWarning, InputError, LimitError
from geohazard.terms.folds import linked
from geohazard.terms.text import _, listing

MAX_POINTS = 2_000_000
COINCIDENT = 1e-3
"""Points closer than this, in metres, are one position."""
ON_POINT = 1e-7
"""A target within this many metres of a sample is on it. Eight-digit eastings resolve little better."""
_LARGEST_NUMBER = 1e100
_TWIN_SHARE_OF_SPACING = 0.02


@dataclass(frozen=True)
class Samples:
    """Positions (n, 2), values (n, fields) and the variance of each position's measurement error."""

    xy: np.ndarray
    values: np.ndarray
    error_variance: np.ndarray

    def __len__(self) -> int:
        return len(self.xy)

    def __getitem__(self, rows: np.ndarray) -> "Samples":
        return Samples(self.xy[rows], self.values[rows], self.error_variance[rows])


@dataclass(frozen=True)
class Observations:
    """Every row as given, and the samples that kriging makes of them."""

    rows: Samples
    names: np.ndarray
    samples: Samples
    sample_of_row: np.ndarray
    """-1 for a row that was skipped."""

    @property
    def used(self) -> np.ndarray:
        return self.sample_of_row >= 0

    @property
    def skipped(self) -> list[str]:
        return [str(name) for name in self.names[~self.used]]

    @property
    def merged(self) -> list[list[str]]:
        sharing = np.bincount(self.sample_of_row[self.used])
        found: dict[int, list[str]] = {}
        for row in np.flatnonzero(self.used & (sharing[self.sample_of_row] > 1)):
            found.setdefault(self.sample_of_row[row], []).append(str(self.names[row]))
        return list(found.values())

    def warn(self) -> None:
        if skipped := self.skipped:
            message = _("Skipped for want of a value or a position: {names}.").format(names=listing(skipped))
            warnings.warn(message, DataWarning, stacklevel=3)
        if merged := self.merged:
            message = _(
                "Points at the same position were averaged, and their disagreement kept as error: {names}."
            ).format(names=listing(" + ".join(names[:5] + ["…"] * (len(names) > 5)) for names in merged))
            warnings.warn(message, DataWarning, stacklevel=3)


def positions(xy: Any) -> np.ndarray:
    """Rows of (easting, northing), from such rows or from a GeoDataFrame of points."""
    if hasattr(xy, "geom_type") and hasattr(xy, "crs") and xy.geom_type.dropna().eq("Point").all():
        xy = np.column_stack([xy.geometry.x, xy.geometry.y])
    xy = numbers(xy)
    if xy.ndim != 2 or xy.shape[1] != 2:
        raise InputError(
            _("Positions must be rows of (easting, northing), not of shape {shape}.").format(shape=xy.shape)
        )
    return xy


def numbers(values: Any) -> np.ndarray:
    try:
        return np.asarray(values, float)
    except (TypeError, ValueError) as error:
        raise InputError(_("Kriging takes numbers only: {cause}.").format(cause=error)) from error


def names_or_numbers(names: Sequence[Any] | np.ndarray | None, count: int) -> np.ndarray:
    return np.arange(1, count + 1) if names is None else np.asarray(names, object)


def observe(xy: Any, values: np.ndarray, error: Any, names: np.ndarray) -> Observations:
    """Check the rows, with ``values`` of shape (n, fields), and merge those that share a position."""
    xy = positions(xy)
    if len(xy) > MAX_POINTS:
        raise LimitError(
            _(
                "{count:,} points are past the limit of {limit:,}. Thin them, or krige the area in parts."
            ).format(count=len(xy), limit=MAX_POINTS)
        )
    error = numbers(0.0 if error is None else error)
    error = np.full(len(xy), error) if error.ndim == 0 else error
    if not (len(values) == len(names) == len(xy) and error.shape == (len(xy),)):
        raise InputError(
            _("Values, errors and names must each match the {count} positions.").format(count=len(xy))
        )
    used = ~(np.isnan(xy).any(axis=1) | np.isnan(values).any(axis=1))
    if not used.any():
        raise InputError(_("No point has both a position and a value."))
    if (wild := used & (np.abs(np.column_stack([xy, values, error])) > _LARGEST_NUMBER).any(axis=1)).any():
        raise InputError(
            _("Infinite or absurdly large numbers at: {names}. Correct them or leave them empty.").format(
                names=listing(names[wild])
            )
        )
    if (negative := used & (error < 0)).any():
        raise InputError(
            _("An error is a standard deviation and cannot be negative: {names}.").format(
                names=listing(names[negative])
            )
        )
    rows = Samples(xy, values, np.nan_to_num(error) ** 2)
    sample_of_row = np.full(len(xy), -1)
    sample_of_row[used] = clusters(xy[used], COINCIDENT)
    return Observations(rows, names, _merge(rows[used], sample_of_row[used]), sample_of_row)


def clusters(xy: np.ndarray, distance: float) -> np.ndarray:
    """Number the chains of points within a distance of each other, from 0, in order of first appearance."""
    from scipy.spatial import cKDTree

    _unused, first, repeat_of = np.unique(xy[:, 0] + 1j * xy[:, 1], return_index=True, return_inverse=True)
    # Links to the few nearest keep the memory linear, however crowded a cluster is.
    near = cKDTree(xy[first]).query(xy[first], k=6, distance_upper_bound=distance)[1]
    start, rank = np.nonzero(near[:, 1:] < len(first))
    return linked(
        len(xy), np.r_[first[start], np.arange(len(xy))], first[np.r_[near[start, rank + 1], repeat_of]]
    )


def extent(xy: np.ndarray) -> float:
    """The diagonal of an evenly filled rectangle with the points' spread, whichever way it is turned."""
    return float(np.sqrt(12 * xy.var(axis=0).sum()))


def trend_axes(centred: np.ndarray) -> np.ndarray:
    """``centred @ result`` has unit variance. Points in a line get one column: no slope across it."""
    variances, directions = np.linalg.eigh(centred.T @ centred / len(centred))
    # A trend needs one point more than it has terms.
    spread = (variances > 1e-6 * variances[-1]) & (len(centred) > 3)
    return directions[:, spread] / np.sqrt(variances[spread])


def twin_distance(xy: np.ndarray) -> float:
    """Holes closer than this are twins: 2 % of the usual spacing, and 10 m where the spacing allows it."""
    # Quartiles, so that a stray point far away does not turn all the others into twins.
    side = 2 * np.hypot(*np.subtract(*np.percentile(xy, [75, 25], axis=0)))
    spacing = float(side / np.sqrt(2 * len(xy)))
    return max(_TWIN_SHARE_OF_SPACING * spacing, min(10.0, spacing / 10), COINCIDENT)


def _merge(rows: Samples, sample_of_row: np.ndarray) -> Samples:
    """Average by precision. Where a position has exact rows, the uncertain ones do not count."""
    count = sample_of_row.max() + 1
    if count == len(rows):
        return rows

    def total(terms: np.ndarray) -> np.ndarray:
        return np.bincount(sample_of_row, terms, count)

    exact = rows.error_variance == 0
    has_exact = total(exact) > 0
    precision = np.where(has_exact[sample_of_row], exact, 1 / np.where(exact, 1, rows.error_variance))
    weight = precision / total(precision)[sample_of_row]
    first = np.unique(sample_of_row, return_index=True)[1]
    # Offsets from the first row, so that equal values merge to exactly that value.
    offsets = rows.values - rows.values[first][sample_of_row]
    values = rows.values[first] + np.column_stack([total(weight * column) for column in offsets.T])
    scatter = total(weight * ((rows.values - values[sample_of_row]) ** 2).mean(axis=1))
    disagreement = scatter / np.maximum(total(weight > 0) - 1, 1)
    return Samples(rows.xy[first], values, np.maximum(disagreement, total(weight**2 * rows.error_variance)))
