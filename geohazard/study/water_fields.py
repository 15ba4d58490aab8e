"""Kriges the water-bearing classes, as inflow, as class probabilities or as class numbers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import ndtr

from geohazard.errors import InputError
from geohazard.hazards.water_tests import WaterTests
from geohazard.learning.validation import class_shares
from geohazard.spatial.kriging.estimator import Kriging
from geohazard.spatial.kriging.guided import GuidedKriging, Values
from geohazard.spatial.kriging.indicator import ClassValidation, IndicatorKriging
from geohazard.spatial.surface import Surface
from geohazard.spatial.validation import SurfaceValidation
from geohazard.spatial.zoning.rule import class_probabilities, explains_little
from geohazard.study.mine import Mine
from geohazard.study.refitting import Folds, validate_guided
from geohazard.terms.text import _

Predict = Callable[[np.ndarray], np.ndarray]
"""Each hole's class probabilities, from a model that has seen neither it nor the holes in the mask."""

_LEAST_INFLOWS = 3
_LEAST_LOG_SPREAD = 0.3
_WIDEST_SCORE = 5.0


@dataclass(frozen=True, eq=False)
class WaterField:
    probabilities: np.ndarray
    vague: np.ndarray
    validation: SurfaceValidation | ClassValidation | None
    krigings: list[Kriging] | list[IndicatorKriging]
    surface: Surface | None = None
    at_holes: np.ndarray | None = None
    """The values that were kriged into ``surface``, in its units."""


def choose_route(wanted: str, tests: WaterTests) -> str:
    """A break at zero, which sets dry holes apart, has no place on a logarithmic scale."""
    inflows = np.isfinite(tests.inflow).sum()
    possible = inflows >= _LEAST_INFLOWS and bool(tests.scheme.breaks) and tests.scheme.breaks[0] > 0
    if wanted == "inflow" and not possible:
        raise InputError(
            _("Kriging the inflow needs three or more values, and breaks above zero. Krige the classes.")
        )
    return (
        wanted
        if wanted != "auto"
        else "inflow"
        if possible and 2 * inflows >= tests.tested.sum()
        else "classes"
    )


def water_field(
    mine: Mine, tests: WaterTests, predict: Predict | None, route: str, validate: bool = True
) -> WaterField:
    if route == "classes":
        return _class_field(mine, tests, predict, validate)
    return _value_field(mine, tests, predict, validate, as_inflow=route == "inflow")


def _value_field(
    mine: Mine, tests: WaterTests, predict: Predict | None, validate: bool, as_inflow: bool
) -> WaterField:
    count, transform = len(tests.scheme), "log" if as_inflow else None
    scheme = tests.scheme if as_inflow else replace(tests.scheme, breaks=tuple(np.arange(1.5, count)))
    exact = _log_inflow(tests) if as_inflow else np.where(tests.tested, tests.codes, np.nan)

    def evidence(withheld: np.ndarray) -> tuple[Values, Values | None]:
        known = exact[~np.isnan(exact) & ~withheld]
        centres, within = (
            _class_moments(known, np.log(scheme.breaks))
            if as_inflow
            else (np.arange(1.0, count + 1), np.zeros(count))
        )
        by_class = np.isnan(exact) & tests.tested
        measured = Values(
            np.where(by_class, centres[tests.codes - 1], exact), by_class * np.sqrt(within[tests.codes - 1])
        )
        left_out = withheld | ~mine.placed
        if predict is None:
            return measured.without(left_out), None
        probabilities = predict(withheld)
        mean = probabilities @ centres
        error = np.sqrt(np.maximum(probabilities @ (within + centres**2) - mean**2, 0))
        return measured.without(left_out), Values(mean, error).without(left_out)

    def fit(withheld: np.ndarray) -> GuidedKriging:
        return GuidedKriging(mine.xy, mine.names, *evidence(withheld), transform)

    measured, predicted = evidence(np.zeros(len(mine), bool))
    field = GuidedKriging(mine.xy, mine.names, measured, predicted, transform)
    surface = field.grid(mine.grid, mine.boundary, mine.progress)
    validation = None
    if validate and predict is None:
        validation = field.validate_measured(~np.isnan(exact), mine.progress)
    elif validate and (folds := Folds.of(mine, exact)):
        validation = validate_guided(folds, exact, fit, transform)
    vague = explains_little(surface.gaussian_std, field.variance)
    at_holes = measured.mean if predicted is None else np.where(measured.known, measured.mean, predicted.mean)
    if as_inflow:
        at_holes = np.where(np.isnan(tests.inflow), np.exp(at_holes), tests.inflow)
    return WaterField(class_probabilities(surface, scheme), vague, validation, field.parts, surface, at_holes)


def _class_field(mine: Mine, tests: WaterTests, predict: Predict | None, validate: bool) -> WaterField:
    count = len(tests.scheme)
    certain = np.where(tests.tested[:, None], np.eye(count)[tests.codes - 1], np.nan)

    def fit(withheld: np.ndarray) -> IndicatorKriging:
        probabilities = (
            certain if predict is None else np.where(np.isnan(certain), predict(withheld), certain)
        )
        rows = ~np.isnan(probabilities[:, 0]) & ~withheld & mine.placed
        at_most = probabilities[rows].cumsum(axis=1)[:, :-1].clip(0, 1)
        error = np.sqrt((at_most * (1 - at_most)).mean(axis=1))
        return IndicatorKriging().fit(mine.xy[rows], probabilities[rows], error, mine.names[rows])

    def without(withheld: np.ndarray, rows: np.ndarray) -> np.ndarray:
        shares = class_shares(tests.codes[tests.tested & ~withheld] - 1, count)
        return np.hstack([fit(withheld).predict(mine.xy[rows]), np.tile(shares, (len(rows), 1))])

    kriging = fit(np.zeros(len(mine), bool))
    surface = kriging.grid(mine.grid, mine.boundary, mine.progress)
    validation = None
    if validate and predict is None:
        validation = kriging.validate(progress=mine.progress)
    elif validate and (folds := Folds.of(mine, np.where(tests.tested, tests.codes, np.nan))):
        kriged, shares = np.split(folds.predict(without).T, 2)
        validation = ClassValidation.of(certain[folds.rows].T, kriged, shares, folds.groups)
    vague = explains_little(surface.std, min(kriging.variogram_.sill, _indicator_variance(kriging.shares_)))
    return WaterField(surface.probabilities, vague, validation, [kriging])


def _indicator_variance(shares: np.ndarray) -> float:
    at_most = shares.cumsum()[:-1]
    return float((at_most * (1 - at_most)).mean())


def _log_inflow(tests: WaterTests) -> np.ndarray:
    """A dry hole stands in at half the least inflow measured, and always within the driest class."""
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
