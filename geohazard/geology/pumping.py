"""The unit inflow of a pumping test, at the standard diameter and drawdown (appendix 1 of the 2018 rules)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.polynomial.polynomial import polyfit

STANDARD_DRAWDOWN = 10.0
STANDARD_DIAMETER = 91.0
"""Millimetres."""
USUAL_INFLUENCE_RADIUS = 100.0
_LEAST_SPREAD = 1.1
"""Steps whose drawdowns lie within this ratio cannot show a curve."""


@dataclass(frozen=True)
class Curve:
    """The rate Q against the drawdown S.

    linear: Q = a S. parabolic: S = a Q + b Q². power: Q = a S^b. logarithmic: Q = a + b lg S.
    """

    form: str
    a: float
    b: float = 0.0

    def rate(self, drawdown: Any) -> Any:
        if self.form == "parabolic":
            return 2 * drawdown / (self.a + np.sqrt(self.a**2 + 4 * self.b * drawdown))
        if self.form == "logarithmic":
            return self.a + self.b * np.log10(drawdown)
        return self.a * drawdown ** (self.b if self.form == "power" else 1)

    def misfit(self, rates: np.ndarray, drawdowns: np.ndarray) -> float:
        return float(np.sqrt(np.mean((self.rate(drawdowns) - rates) ** 2)))


def fit_curve(rates: np.ndarray, drawdowns: np.ndarray) -> Curve:
    """Of the usual forms that an aquifer can follow, the one with the least squared error in the rate.

    A rate that grows faster than the drawdown is a faulty test, and its wettest step counts.
    """
    if np.ptp(rates) == 0 or rates.min() == 0 or drawdowns.max() < _LEAST_SPREAD * drawdowns.min():
        return Curve("linear", float((rates / drawdowns).max()))
    logged, exponent = polyfit(np.log(drawdowns), np.log(rates), 1)
    if not 0 < exponent < 1 - 1e-9:
        return Curve("linear", float((rates / drawdowns).max()))
    curves = [Curve("linear", float(rates @ drawdowns / (drawdowns @ drawdowns)))]
    if min(losses := polyfit(rates, drawdowns / rates, 1)) > 0:
        curves.append(Curve("parabolic", *map(float, losses)))
    curves.append(Curve("power", float(np.exp(logged)), float(exponent)))
    # The logarithm falls to nothing at a small drawdown, so it is never carried below the steps.
    if len(rates) > 2 and drawdowns.min() <= STANDARD_DRAWDOWN:
        curves.append(Curve("logarithmic", *map(float, polyfit(np.log10(drawdowns), rates, 1))))
    # Two steps fit several forms exactly: the wettest of those counts.
    return min(
        curves,
        key=lambda c: (round(c.misfit(rates, drawdowns) / rates.max(), 9), -c.rate(STANDARD_DRAWDOWN)),
    )


def in_standard_hole(rate: Any, diameter: Any, reach: Any) -> Any:
    """Formula 1-1: the rate of a 91 mm hole with the same ``reach``, in m. ``diameter`` is in mm."""
    return rate * np.log(2000 * reach / diameter) / np.log(2000 * reach / STANDARD_DIAMETER)


def influence_radius(drawdown: Any, conductivity: Any) -> Any:
    """Sichardt's R = 10 S √K, in metres, with K in m/d."""
    return 10 * drawdown * np.sqrt(conductivity)
