"""Validates a surface that leans on a model, with the model refitted in each fold."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from geohazard.errors import GeohazardWarning
from geohazard.learning.validation import deal_folds, out_of_fold, twin_groups
from geohazard.spatial.idw import idw
from geohazard.spatial.kriging.guided import GuidedKriging
from geohazard.spatial.kriging.held_out import HeldOut
from geohazard.spatial.samples import clusters, twin_distance
from geohazard.spatial.validation import SurfaceValidation
from geohazard.study.mine import Mine
from geohazard.terms.text import _

_FOLDS = 5
_LEAST_GROUPS = 5


@dataclass(frozen=True, eq=False)
class Folds:
    """``rows`` are the holes that are scored; ``groups`` and ``numbers`` follow them."""

    mine: Mine
    rows: np.ndarray
    groups: np.ndarray
    numbers: np.ndarray
    twins: np.ndarray

    @classmethod
    def of(cls, mine: Mine, measured: np.ndarray) -> "Folds | None":
        """None where too few holes have a measurement."""
        places = np.full(len(mine), -1)
        places[mine.placed] = clusters(mine.xy[mine.placed], twin_distance(mine.xy[mine.placed]))
        twins = twin_groups(places[:, None].astype(float), mine.names)
        rows = np.flatnonzero(mine.placed & ~np.isnan(measured))
        distinct, groups = np.unique(twins[rows], return_inverse=True)
        if len(distinct) < _LEAST_GROUPS:
            return None
        return cls(mine, rows, groups, deal_folds(groups, measured[rows], _FOLDS, mine.options.seed), twins)

    def predict(self, without: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
        """Call ``without(mask of the holes to leave out, rows to predict)`` for each fold."""

        def fold(_training: np.ndarray, held: np.ndarray) -> np.ndarray:
            return without(np.isin(self.twins, self.twins[self.rows[held]]), self.rows[held])

        def progress(_stage: str, done: int, total: int) -> None:
            self.mine.progress(_("Validating the surface"), done, total)

        with warnings.catch_warnings():
            # The fit on all holes has said all that there is to say about them.
            warnings.simplefilter("ignore", GeohazardWarning)
            return out_of_fold(fold, self.numbers, progress)


def validate_guided(
    folds: Folds, measured: np.ndarray, fit: Callable[[np.ndarray], GuidedKriging], transform: str | None
) -> SurfaceValidation:
    """``fit`` takes the mask of the holes to leave out. The baselines use the measured holes alone."""
    xy = folds.mine.xy

    def without(withheld: np.ndarray, rows: np.ndarray) -> np.ndarray:
        others = folds.rows[~withheld[folds.rows]]
        mean, std = fit(withheld).predict_gaussian(xy[rows])
        guesses = np.full(len(rows), measured[others].mean()), idw(xy[others], measured[others], xy[rows])
        return np.column_stack([mean, std**2, *guesses])

    kriged, variance, mean, by_distance = folds.predict(without).T[:, :, None]
    observed = measured[folds.rows, None]
    held = HeldOut(
        folds.rows, folds.groups, observed, kriged, variance[:, 0], mean, by_distance, refitted=True
    )
    return SurfaceValidation.of(held, transform)
