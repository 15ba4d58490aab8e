"""Kriges the water-bearing classes, as inflow, as class probabilities or as class numbers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtr

from geohazard.errors import InputError
from geohazard.hazards.validation import Boreholes
from geohazard.hazards.water_bearing.predictions import Predictions
from geohazard.hazards.water_tests import WaterTests
from geohazard.learning.validation import class_shares
from geohazard.spatial.kriging.cokriging import Cokriging
from geohazard.spatial.kriging.estimator import Kriging
from geohazard.spatial.kriging.guided import GuidedKriging, Values
from geohazard.spatial.kriging.indicator import ClassValidation, IndicatorKriging
from geohazard.terms.cache import remembered
from geohazard.terms.progress import Progress
from geohazard.terms.text import _

_LEAST_INFLOWS = 3
_LEAST_LOG_SPREAD = 0.3
_WIDEST_SCORE = 5.0


@dataclass(frozen=True, eq=False)
class WaterField:
    """``variance`` is that of the whole mine, and ``kriged`` the value that each hole gave, as kriged."""

    kriging: Any
    validation: Any
    variance: float
    kriged: np.ndarray | None = None


def choose_route(wanted: str, tests: WaterTests) -> str:
    """Whether to krige the inflow, the classes or their codes. A break at zero rules out the first."""
    inflows = np.isfinite(tests.inflow).sum()
    possible = inflows >= _LEAST_INFLOWS and bool(tests.scheme.breaks) and tests.scheme.breaks[0] > 0
    if wanted == "inflow" and not possible:
        raise InputError(
            _("Kriging the inflow needs three or more values, and breaks above zero. Krige the classes.")
        )
    if wanted != "auto":
        return wanted
    return "inflow" if possible and 2 * inflows >= tests.tested.sum() else "classes"


@remembered
def factor_field(
    holes: Boreholes,
    tests: WaterTests,
    factors: np.ndarray,
    shown: np.ndarray,
    template: Kriging,
    *,
    progress: Progress,
) -> WaterField | None:
    """Cokriges the inflow with its factors, or gives None if they are not shown to matter.

    At an untested hole, the 90 % interval always meets the class that is ``shown`` there.
    """
    exact = _log_inflow(tests)
    measured = _measurements(tests, exact, "log")[0].without(~holes.placed)
    rows = measured.known | (holes.placed & (shown > 0))
    edges = np.r_[0, tests.scheme.breaks, np.inf]
    kriging = Cokriging(**template.get_params()).fit(
        *(each[rows] for each in (holes.xy, np.exp(measured.mean), measured.error, holes.names)),
        covariates=factors[rows],
        bounds=np.column_stack([edges[shown - 1], edges[shown]])[rows],
    )
    if not kriging.guide_:
        return None
    validation = kriging.validate(~np.isnan(exact[rows]), holes.names[rows], progress)
    kriged = np.where(rows & ~measured.known, kriging.predict_gaussian(holes.xy)[0], measured.mean)
    return WaterField(kriging, validation, float(np.nanvar(measured.mean, ddof=1)), kriged)


@remembered
def value_field(
    holes: Boreholes,
    tests: WaterTests,
    predictions: Predictions | None,
    template: Kriging,
    *,
    progress: Progress,
) -> WaterField:
    """Kriges the logarithm of the inflow or, without that transform, the class numbers."""
    transform = template.transform
    exact = _log_inflow(tests) if transform else np.where(tests.tested, tests.codes, np.nan)

    def evidence(withheld: np.ndarray) -> tuple[Values, Values | None]:
        measured, centres, within = _measurements(tests, np.where(withheld, np.nan, exact), transform)
        left_out = withheld | ~holes.placed
        if predictions is None:
            return measured.without(left_out), None
        probabilities = predictions.without(withheld)
        mean = probabilities @ centres
        error = np.sqrt(np.maximum(probabilities @ (within + centres**2) - mean**2, 0))
        return measured.without(left_out), Values(mean, error).without(left_out)

    def fit(withheld: np.ndarray) -> GuidedKriging:
        return GuidedKriging(holes.xy, holes.names, *evidence(withheld), transform, template)

    measured, predicted = evidence(nobody := np.zeros(len(exact), bool))
    kriging = fit(nobody)
    if predicted is None:
        validation = kriging.validate_measured(~np.isnan(exact), progress)
        return WaterField(kriging, validation, kriging.variance, measured.mean)
    kriged = np.where(measured.known, measured.mean, predicted.mean)
    return WaterField(
        kriging, holes.validate_guided(exact, fit, transform, progress), kriging.variance, kriged
    )


@remembered
def class_field(
    holes: Boreholes,
    tests: WaterTests,
    predictions: Predictions | None,
    template: Kriging,
    *,
    progress: Progress,
) -> WaterField:
    """Kriges the cumulative class probabilities."""
    count = len(tests.scheme)
    certain = np.where(tests.tested[:, None], np.eye(count)[tests.codes - 1], np.nan)

    def fit(withheld: np.ndarray) -> IndicatorKriging:
        chances = (
            np.where(np.isnan(certain), predictions.without(withheld), certain) if predictions else certain
        )
        rows = ~np.isnan(chances[:, 0]) & ~withheld & holes.placed
        at_most = chances[rows].cumsum(axis=1)[:, :-1].clip(0, 1)
        error = np.sqrt((at_most * (1 - at_most)).mean(axis=1))
        kriging = IndicatorKriging(template.variogram, neighbors=template.neighbors, faults=template.faults)
        return kriging.fit(holes.xy[rows], chances[rows], error, holes.names[rows])

    def without(withheld: np.ndarray, rows: np.ndarray) -> np.ndarray:
        shares = class_shares(tests.codes[tests.tested & ~withheld] - 1, count)
        return np.hstack([fit(withheld).predict(holes.xy[rows]), np.tile(shares, (len(rows), 1))])

    kriging, validation = fit(np.zeros(len(certain), bool)), None
    if predictions is None:
        validation = kriging.validate(progress=progress)
    elif found := holes.refit_in_folds(np.where(tests.tested, tests.codes, np.nan), without, progress):
        rows, groups, answers = found
        validation = ClassValidation.of(certain[rows].T, answers.T[:count], answers.T[count:], groups)
    at_most = kriging.shares_.cumsum()[:-1]
    return WaterField(kriging, validation, min(kriging.variogram_.sill, (at_most * (1 - at_most)).mean()))


def _measurements(tests: WaterTests, exact: np.ndarray, transform: str | None) -> tuple[Values, Any, Any]:
    """The tested holes, then each class's mean and variance, which stand in where only the class is known."""
    centres, within = np.arange(1.0, len(tests.scheme) + 1), np.zeros(len(tests.scheme))
    if transform:
        centres, within = _class_moments(exact[~np.isnan(exact)], np.log(tests.scheme.breaks))
    by_class, classes = np.isnan(exact) & tests.tested, tests.codes - 1
    return (
        Values(np.where(by_class, centres[classes], exact), by_class * np.sqrt(within[classes])),
        centres,
        within,
    )


def _log_inflow(tests: WaterTests) -> np.ndarray:
    """The natural logarithm of q. A dry hole stands in at half the least q, within the driest class."""
    least = min(np.min(tests.inflow, where=tests.inflow > 0, initial=np.inf), tests.scheme.breaks[0])
    return np.log(np.where(tests.inflow == 0, least / 2, tests.inflow))


def _class_moments(known: np.ndarray, breaks: Any) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the variance within each class, of the normal distribution that fits the known values."""
    mean, spread = known.mean(), max(known.std(), _LEAST_LOG_SPREAD)
    edges = (np.r_[-np.inf, breaks, np.inf] - mean) / spread
    # A class far out in a tail lies hard against its nearer break, wherever the tail is taken to begin.
    shift = np.maximum(edges[:-1] - _WIDEST_SCORE, 0) + np.minimum(edges[1:] + _WIDEST_SCORE, 0)
    low, high = (np.clip(edge - shift, -40, 40) for edge in (edges[:-1], edges[1:]))
    at_low, at_high = (np.exp(-(edge**2) / 2) / np.sqrt(2 * np.pi) for edge in (low, high))
    mass = ndtr(high) - ndtr(low)
    centre = (at_low - at_high) / mass
    variance = 1 + (low * at_low - high * at_high) / mass - centre**2
    return mean + spread * (centre + shift), spread**2 * np.maximum(variance, 0)
