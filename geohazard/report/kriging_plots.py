"""Plots of a kriging: its variogram, the variogram by direction, and its validation."""

import math
import textwrap
from statistics import NormalDist

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from geohazard.report.figures import SERIES
from geohazard.spatial.kriging.estimator import Kriging
from geohazard.spatial.kriging.indicator import IndicatorKriging
from geohazard.spatial.validation import Z_90, SurfaceValidation, scale_name, verdict
from geohazard.spatial.variogram.empirical import Lags, Pairs
from geohazard.spatial.variogram.model import Variogram
from geohazard.terms.text import _

_GREY = "#777777"
_MOST_MARKERS = 3_000
_MOST_BARS = 100


def draw_variogram(axes: Axes, kriging: Kriging | IndicatorKriging) -> None:
    """The experimental variogram and the model; an anisotropic model along both of its axes."""
    pairs, model = _pairs(kriging), kriging.variogram_
    _draw_lags(axes, pairs.lags(), _("pairs of points (larger: more pairs)"))
    if model.ratio == 1:
        _draw_model(axes, model, pairs.reach, 0, _("model"))
    else:
        _draw_model(axes, model, pairs.reach, model.azimuth, _("model, major axis"))
        _draw_model(axes, model, pairs.reach, model.azimuth + 90, _("model, minor axis"), "--")
    axes.axhline(pairs.variance, color=_GREY, linewidth=0.8, linestyle=":", label=_("variance of the values"))
    axes.set(xlim=(0, pairs.reach), ylim=(0, None), xlabel=_("Distance (m)"), ylabel=_semivariance(kriging))
    axes.set_title(textwrap.fill(model.describe(), 62))
    axes.legend()


def draw_directions(figure: FigureBase, kriging: Kriging | IndicatorKriging) -> None:
    """Four panels 45° apart, the first along the major axis."""
    pairs, model = _pairs(kriging), kriging.variogram_
    panels = figure.subplots(2, 2, sharex=True, sharey=True).ravel()
    for turn, axes in enumerate(panels):
        azimuth = (model.azimuth + 45 * turn) % 180
        _draw_lags(axes, pairs.lags(azimuth), "")
        _draw_model(axes, model, pairs.reach, azimuth, "")
        axes.set_title(_("{azimuth:.0f}° from north").format(azimuth=azimuth))
    panels[0].set(xlim=(0, pairs.reach), ylim=(0, None))
    panels[0].locator_params(axis="x", nbins=4)
    figure.supxlabel(_("Distance (m)"), fontsize="medium")
    figure.supylabel(_semivariance(kriging), fontsize="medium")


def draw_validation(figure: FigureBase, validation: SurfaceValidation) -> None:
    """Held-out estimates against measurements, the RMSE beside the baselines', and the intervals."""
    if math.isnan(validation.rmse):
        figure.text(0.5, 0.5, str(validation), ha="center", wrap=True)
        return
    has_intervals = not math.isnan(validation.coverage)
    panels = figure.subplots(1, 3 if has_intervals else 2)
    draw_estimates(panels[0], validation)
    scores = {_("kriging"): validation.rmse} if has_intervals else {}
    scores |= {_("IDW"): validation.idw_rmse, _("the mean"): validation.mean_rmse}
    bars = panels[1].bar(list(scores), list(scores.values()), color=[SERIES[0], _GREY, _GREY])
    panels[1].bar_label(bars, fmt="%.3g")
    panels[1].margins(y=0.1)
    panels[1].set(ylabel=_on_scale(_("Held-out RMSE"), validation.transform), title=_("Lower is better"))
    if has_intervals:
        _draw_coverage(panels[2], validation)
    figure.suptitle(verdict(validation.skilful), wrap=True)


def draw_estimates(axes: Axes, validation: SurfaceValidation) -> None:
    """Held-out estimates against the measurements."""
    shown = slice(None, None, -(-len(validation.observed) // _MOST_MARKERS))
    observed, predicted = validation.observed[shown], validation.predicted[shown]
    few = len(observed) <= _MOST_BARS
    bars = Z_90 * validation.std[shown] if few and not math.isnan(validation.coverage) else None
    axes.errorbar(observed, predicted, bars, fmt="o", markersize=4 if few else 1.5, ecolor="#c4d9e8")
    axes.axline((observed[0], observed[0]), slope=1, color=_GREY, linewidth=0.8)
    axes.set_xlabel(_on_scale(_("Measured"), validation.transform))
    axes.set_ylabel(_on_scale(_("Estimated without the point"), validation.transform))
    axes.set_title(_("Estimates") if bars is None else _("Estimates and 90 % intervals"))


def _draw_coverage(axes: Axes, validation: SurfaceValidation) -> None:
    nominal = np.arange(1, 100)
    widths = [NormalDist().inv_cdf(0.5 + share / 200) for share in nominal]
    held = [100 * np.mean(np.abs(validation.residuals) <= width * validation.std) for width in widths]
    axes.plot([0, 100], [0, 100], color=_GREY, linewidth=0.8)
    axes.plot(nominal, held)
    axes.set(xlim=(0, 100), ylim=(0, 100), xlabel=_("Nominal interval (%)"), ylabel=_("Points within it (%)"))
    axes.set_title(_("Below the line:\noverconfident"))


def _draw_lags(axes: Axes, lags: Lags, label: str) -> None:
    sizes = 8 + 50 * lags.pairs / lags.pairs.max(initial=1)
    axes.scatter(lags.distance, lags.semivariance, sizes, color=SERIES[0], label=label, zorder=3)


def _draw_model(
    axes: Axes, model: Variogram, reach: float, azimuth: float, label: str, style: str = "-"
) -> None:
    distance = np.linspace(reach * 1e-6, reach, 200)
    axes.plot(distance, model(distance, azimuth), style, color=SERIES[1], label=label)


def _pairs(kriging: Kriging | IndicatorKriging) -> Pairs:
    return Pairs(
        kriging.variogram_samples() if isinstance(kriging, Kriging) else kriging.data_.samples,
        trend=isinstance(kriging, Kriging) and kriging.trend_ == "linear",
    )


def _semivariance(kriging: Kriging | IndicatorKriging) -> str:
    if not isinstance(kriging, Kriging):
        return _("Semivariance of the indicators")
    label = _("Semivariance about the trend") if kriging.trend_ == "linear" else _("Semivariance")
    return _on_scale(label, kriging.transform)


def _on_scale(label: str, transform: str | None) -> str:
    return f"{label} ({scale_name(transform)})" if transform else label
