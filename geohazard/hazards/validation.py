"""Cross-validation of what rests on more than one fit: a formula of fields, or a model and a field."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from geohazard.errors import GeohazardWarning
from geohazard.hazards.mine import Mine
from geohazard.spatial.idw import idw
from geohazard.spatial.kriging.held_out import HeldOut, hold_out_idw
from geohazard.spatial.normal import Normal
from geohazard.spatial.samples import clusters, observe, twin_distance
from geohazard.spatial.validation import SurfaceValidation
from geohazard.terms.folds import deal_folds, group_rows, out_of_fold
from geohazard.terms.progress import Progress
from geohazard.terms.text import _

_LEAST_SCORED = 8
_FOLDS = 5


def validate_formula(
    mine: Mine, at_holes: np.ndarray, held_out: Normal, measured: np.ndarray
) -> SurfaceValidation | None:
    """A formula's held-out results against those of the holes' own measurements. None where too few."""
    rows = np.flatnonzero(measured & mine.placed & np.isfinite(held_out.mean))
    if len(rows) < _LEAST_SCORED:
        return None
    guessed = hold_out_idw(observe(mine.xy[rows], at_holes[rows, None], None, mine.names[rows]))
    kriged, variance = held_out.mean[rows, None], held_out.std[rows] ** 2
    return SurfaceValidation.of(
        replace(guessed, rows=rows, kriged=kriged, variance=variance, refitted=True), None
    )


@dataclass(frozen=True, eq=False)
class Boreholes:
    """What a fit needs of a mine besides the values, so that it can be remembered by them."""

    xy: np.ndarray
    names: np.ndarray
    seed: int

    @classmethod
    def of(cls, mine: Mine) -> Self:
        return cls(mine.xy, mine.names, mine.seed)

    @property
    def placed(self) -> np.ndarray:
        return ~np.isnan(self.xy[:, 0])

    def refit_in_folds(
        self,
        measured: np.ndarray,
        without: Callable[[np.ndarray, np.ndarray], np.ndarray],
        progress: Progress,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
        """Call ``without(mask of the holes to leave out, rows to predict)`` for each fold.

        Returns the rows that have a measurement, their groups and the answers, or None where too few have.
        """
        places = np.full(len(self.xy), -1)
        places[self.placed] = clusters(self.xy[self.placed], twin_distance(self.xy[self.placed]))
        together, rows = group_rows(places, self.names), np.flatnonzero(self.placed & ~np.isnan(measured))
        distinct, groups = np.unique(together[rows], return_inverse=True)
        if len(distinct) < _FOLDS:
            return None

        def fold(_training: np.ndarray, held: np.ndarray) -> np.ndarray:
            return without(np.isin(together, together[rows[held]]), rows[held])

        # The fit on all holes has said all that there is to say about them.
        with warnings.catch_warnings(action="ignore", category=GeohazardWarning):
            folds = deal_folds(groups, measured[rows], _FOLDS, self.seed)
            return rows, groups, out_of_fold(fold, folds, progress, _("Validating the surface"))

    def validate_guided(
        self,
        measured: np.ndarray,
        fit: Callable[[np.ndarray], Any],
        transform: str | None,
        progress: Progress,
    ) -> SurfaceValidation | None:
        """``fit`` takes the mask of the holes to leave out. The baselines use the measured holes alone."""

        def without(withheld: np.ndarray, rows: np.ndarray) -> np.ndarray:
            others, xy = self.placed & ~np.isnan(measured) & ~withheld, self.xy
            mean, std = fit(withheld).predict_gaussian(xy[rows])
            guesses = np.full(len(rows), measured[others].mean()), idw(xy[others], measured[others], xy[rows])
            return np.column_stack([mean, std**2, *guesses])

        if (found := self.refit_in_folds(measured, without, progress)) is None:
            return None
        rows, groups, answers = found
        kriged, variance, mean, by_distance = answers.T[:, :, None]
        held = HeldOut(rows, groups, measured[rows, None], kriged, variance[:, 0], mean, by_distance, True)
        return SurfaceValidation.of(held, transform)
