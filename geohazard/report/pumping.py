"""The words, the table and the plot for converted pumping tests."""

import math
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from geohazard.geology.pumping import STANDARD_DRAWDOWN
from geohazard.hazards.pumping import CONVERTED, DRAWDOWN_ONLY, UNCONVERTED, PumpingTest
from geohazard.report.chapter import Chapter, Listing, Plot
from geohazard.terms.schemes import WATER_SCHEMES
from geohazard.terms.text import N_, _, listing

_BASES = {
    CONVERTED: N_("converted"),
    DRAWDOWN_ONLY: N_("converted for the drawdown only"),
    UNCONVERTED: N_("unconverted"),
}
_EQUATIONS = {
    "linear": "Q = {a:.4g} S",
    "parabolic": "S = {a:.4g} Q + {b:.4g} Q²",
    "power": "Q = {a:.4g} S^{b:.3g}",
    "logarithmic": "Q = {a:.4g} + {b:.4g} lg S",
}
_MOST_PLOTTED, _ACROSS = 12, 4


def describe_tests(chapter: Chapter, tests: list[PumpingTest]) -> pd.DataFrame:
    """Fill a chapter, and return its table."""
    scheme = WATER_SCHEMES["regulation"]
    frame = pd.DataFrame(
        {
            "borehole": each.borehole,
            "aquifer": each.aquifer or None,
            "steps": len(each.rates),
            "curve": each.curve and _EQUATIONS[each.curve.form].format(**vars(each.curve)),
            "rate_at_10_m_l_s": each.curve.rate(STANDARD_DRAWDOWN) if each.curve else np.nan,
            "hole_diameter_mm": each.diameter,
            "unit_inflow": each.unit_inflow,
            "water_class_name": scheme.name(int(scheme.classify(each.unit_inflow))),
            "conversion": each.basis,
            "conversion_name": _(_BASES[each.basis]),
            "extrapolated": each.extrapolated,
        }
        for each in tests
    ).dropna(axis=1, how="all")
    labels = {
        "borehole": _("Borehole"),
        "aquifer": _("Aquifer"),
        "steps": _("Steps"),
        "curve": _("Curve (Q in L/s, S in m)"),
        "hole_diameter_mm": _("Diameter (mm)"),
        "unit_inflow": "q (L/(s·m))",
        "water_class_name": _("Class"),
        "conversion_name": _("Conversion"),
    }
    chapter.listings["unit_inflows"] = Listing(_("Unit inflow of each hole"), frame, labels)
    inflows = frame["unit_inflow"]
    found = _("{count} tests give q from {least:.3g} to {greatest:.3g} L/(s·m).")
    chapter.findings.append(found.format(count=len(tests), least=inflows.min(), greatest=inflows.max()))
    basis, extended = frame["conversion"], frame["extrapolated"]
    doubts = {
        _("These are given outright, and stay unconverted: {holes}."): basis == UNCONVERTED,
        _("These have no diameter, and are converted for the drawdown only: {holes}."): basis
        == DRAWDOWN_ONLY,
        _("At these, 10 m of drawdown lies outside the steps, and the curve is extended: {holes}."): extended,
    }
    chapter.caveats += [t.format(holes=listing(frame["borehole"][r])) for t, r in doubts.items() if r.any()]
    chapter.method.append(
        _(
            "By appendix 1 of the 2018 rules, q is the rate at 10 m of drawdown in a 91 mm hole, over 10 m. "
            "The curve is the linear, parabolic, power or logarithmic one that fits best; one step gives a "
            "line. The radius of influence is as given, or 10 S √K, or else 100 m."
        )
    )
    wettest_first = sorted(tests, key=lambda test: -test.unit_inflow)
    if stepped := [test for test in wettest_first if len(test.rates) > 1][:_MOST_PLOTTED]:
        size = (7.0, 0.4 + 1.8 * math.ceil(len(stepped) / _ACROSS))
        chapter.plots["curves"] = Plot(
            _("The wettest step tests and their curves"), partial(_draw, stepped), size
        )
    return frame


def _draw(tests: list[PumpingTest], figure: Any) -> None:
    for number, test in enumerate(tests, 1):
        axes = figure.add_subplot(math.ceil(len(tests) / _ACROSS), min(len(tests), _ACROSS), number)
        shown = np.r_[test.drawdowns, STANDARD_DRAWDOWN]
        drawdowns = np.linspace(shown.min() / 2, shown.max(), 40)
        if test.curve:
            axes.plot(drawdowns, test.curve.rate(drawdowns), linewidth=1)
        axes.plot(test.drawdowns, test.rates, "o", color="black", markersize=3)
        axes.axvline(STANDARD_DRAWDOWN, color="grey", linewidth=0.6, linestyle=":")
        axes.set(xlim=(0, None), ylim=(0, None))
        axes.set_title(f"{test.borehole}: q = {test.unit_inflow:.3g}", fontsize=8, parse_math=False)
    figure.supxlabel(_("Drawdown (m)"), fontsize=9)
    figure.supylabel("Q (L/s)", fontsize=9)
