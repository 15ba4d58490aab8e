"""Predictions at each measured point by kriging that has not seen it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from geohazard.errors import InputError
from geohazard.spatial.idw import InverseDistance
from geohazard.spatial.kriging.method import Fitted, Method
from geohazard.spatial.samples import Observations, clusters, twin_distance
from geohazard.spatial.variogram.fit import QUICK
from geohazard.terms.folds import ALWAYS_TRAINING, linked, out_of_fold
from geohazard.terms.progress import Progress
from geohazard.terms.text import _
from geohazard.terms.threads import one_blas_thread

REFIT_UP_TO = 200
"""Past this many scored groups, one point has no pull on the variogram, and the closed form is used."""
_FOLDS = {12: 12, 24: 8, 48: 5, REFIT_UP_TO: 4}
"""By the most groups. They are for the variogram alone: each point is still kriged from all the others."""
_LEAST_GROUPS = 3


@dataclass(frozen=True)
class HeldOut:
    """A row for each scored row of the input. All but ``rows``, ``groups`` and ``variance`` are by field."""

    rows: np.ndarray
    groups: np.ndarray
    observed: np.ndarray
    kriged: np.ndarray
    variance: np.ndarray
    mean: np.ndarray
    idw: np.ndarray
    refitted: bool


def hold_out(
    data: Observations, method: Method, fitted: Fitted, score: Any, groups: Any, progress: Progress
) -> HeldOut:
    """Hold out each scored row with its twins and its group. Unscored rows only help to predict."""
    samples, group_of = data.samples, _groups(data, groups)
    held = _baselines(data, score, group_of)
    if not np.isfinite(held.mean).any():
        return held
    at = data.sample_of_row[held.rows]
    refit = method.open and held.groups.max() < REFIT_UP_TO
    folds = np.full(len(samples), ALWAYS_TRAINING)
    folds[at] = _folds(samples.xy[at], held.groups) if refit else 0

    def krige(_training: np.ndarray, fold: np.ndarray) -> np.ndarray:
        inner = method.fitted(samples[~np.isin(group_of, group_of[fold])], QUICK) if refit else fitted
        return np.vstack(inner.native_solver(samples).held_out(fold, group_of)).T

    with one_blas_thread():
        kriged = out_of_fold(krige, folds, progress, _("Validating the surface"))[at]
    of_a_measurement = kriged[:, -1] + data.rows.error_variance[held.rows]
    return replace(held, kriged=kriged[:, :-1], variance=of_a_measurement, refitted=bool(refit))


def hold_out_idw(data: Observations) -> HeldOut:
    """The same for inverse distance weighting, which has no variance."""
    return _baselines(data, None, _groups(data, None))


def _baselines(data: Observations, score: Any, group_of: np.ndarray) -> HeldOut:
    """The mean and IDW, which also stands in for kriging. All are NaN where there are too few groups."""
    rows = np.flatnonzero(data.used & (True if score is None else _per_row(score, data).astype(bool)))
    at, observed = data.sample_of_row[rows], data.rows.values[rows]
    distinct, group_of_row = np.unique(group_of[at], return_inverse=True)
    mean = idw = unknown = np.full_like(observed, np.nan)
    if len(distinct) >= _LEAST_GROUPS:
        scored = np.unique(at)
        totals = np.column_stack(
            [np.bincount(group_of[scored], field) for field in data.samples.values[scored].T]
        )
        others = len(scored) - np.bincount(group_of[scored])[group_of[at]]
        mean = (totals.sum(axis=0) - totals[group_of[at]]) / others[:, None]
        idw = InverseDistance(data.samples).held_out(at, group_of)
    return HeldOut(rows, group_of_row, observed, idw, unknown[:, 0], mean, idw, refitted=False)


def _per_row(given: Any, data: Observations) -> np.ndarray:
    given = np.asarray(given)
    if given.shape != (len(data.rows),):
        raise InputError(
            _("score and groups need one entry for each of the {count} rows.").format(count=len(data.rows))
        )
    return given


def _groups(data: Observations, labels: Any) -> np.ndarray:
    """For each sample, a number shared with its twins and with the rows that bear the same label."""
    twins = clusters(data.samples.xy, twin_distance(data.samples.xy))
    if labels is None:
        return twins
    labels = _per_row(labels, data)[data.used].astype(str)
    first, label_of_row = np.unique(labels, return_index=True, return_inverse=True)[1:]
    twins_of_row = twins[data.sample_of_row[data.used]]
    return linked(twins.max() + 1, twins_of_row, twins_of_row[first][label_of_row])[twins]


def _folds(xy: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each point's fold. Groups are dealt from west to east, so that each fold is spread out."""
    first = np.unique(groups[np.lexsort(xy.T[::-1])], return_index=True)[1]
    count = next(folds for most, folds in _FOLDS.items() if len(first) <= most)
    return first.argsort().argsort()[groups] % count
