"""Plots of an explanation. Each fills the figure that it is given."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import cycle
from math import ceil

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import FigureBase

from geohazard.models.explanation import Explanation
from geohazard.report.chapter import Chapter, Listing, Plot
from geohazard.report.figures import MARKERS, SERIES
from geohazard.report.headers import readable_name
from geohazard.report.panels import panels
from geohazard.terms.text import _, listing

_LOWERS, _RAISES = SERIES[:2]
_MAX_BARS = 15
_MAX_SWARMED = 10
_MAX_PANELS = 6
_MAX_STEPS = 9


def explanation_chapter(
    explanation: Explanation, names: Sequence[str], waterfalls: int = 1, brief: bool = False
) -> Chapter:
    """An explanation's plots, with so many ``waterfalls``. ``brief`` omits beeswarm and interactions."""
    factors, outputs = len(explanation.factors), len(explanation.outputs)
    importance = explanation.importance()
    chapter = Chapter(key="explanation", title=_("Explanation"))
    chapter.findings.append(
        _("The model relies most on: {factors}.").format(
            factors=listing(map(readable_name, importance.index[:3]))
        )
    )
    chapter.method.append(
        _(
            "Contributions are SHAP values: they add up from the mean prediction for the training rows to "
            "each row's own. They describe the model, and do not prove a cause."
        )
    )
    chapter.listings["importance"] = Listing(_("What the model relies on"), importance.reset_index())
    chapter.plots["importance"] = Plot(
        _("What the model relies on"),
        partial(plot_importance, explanation=explanation),
        (7.2, 1.2 + 0.25 * min(factors, _MAX_BARS)),
    )
    if not brief:
        chapter.plots["beeswarm"] = Plot(
            _("Contributions of the factors, a dot for each row"),
            partial(plot_beeswarm, explanation=explanation),
            (
                9.0 if outputs > 1 else 7.2,
                0.4 + ceil(outputs / 2) * (0.9 + 0.28 * min(factors, _MAX_SWARMED)),
            ),
        )
    chapter.plots["dependence"] = Plot(
        _("How the contributions follow the factors"),
        partial(plot_dependence, explanation=explanation),
        (7.2, 0.6 + 2.1 * ceil(min(factors, _MAX_PANELS) / 3)),
    )
    if not brief and len(interactions := explanation.interactions()):
        chapter.listings["interactions"] = Listing(_("Factors that act together"), interactions)
        chapter.plots["interactions"] = Plot(
            _("Factors that act together"), partial(plot_interactions, interactions=interactions)
        )
    for number, row in enumerate(explanation.leading_rows(waterfalls), start=1):
        chapter.plots[f"waterfall_{number}"] = waterfall(explanation, row, names[row])
    return chapter


def waterfall(explanation: Explanation, row: int, name: str) -> Plot:
    return Plot(
        _("How the prediction for {name} comes about").format(name=name),
        partial(plot_waterfall, explanation=explanation, row=row, name=name),
        (7.2, 1.4 + 0.28 * min(len(explanation.factors), _MAX_STEPS + 1)),
    )


def plot_importance(figure: FigureBase, explanation: Explanation) -> None:
    axes, table = figure.subplots(), explanation.importance().iloc[:_MAX_BARS]
    starts = table.cumsum(axis=1) - table
    bars = [
        axes.barh(range(len(table)), table.iloc[:, output], left=starts.iloc[:, output])[0]
        for output in range(table.shape[1])
    ]
    _label_rows(axes, list(table.index))
    axes.set(xlabel=_("Mean change in probability, up or down"), title=_("What the model relies on"))
    if len(bars) > 1:
        figure.legend(bars, _titles(explanation), loc="outside right center")


def plot_beeswarm(figure: FigureBase, explanation: Explanation) -> None:
    """A panel per output, with a dot for each row and factor."""
    import shap

    colours = colormaps["viridis"]
    grid = panels(figure, len(explanation.outputs), across=2)
    for output, axes in enumerate(grid):
        with _seeded(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "All-NaN")  # a factor that the table lacks
            shap.plots.beeswarm(
                explanation.to_shap(output),
                max_display=_MAX_SWARMED,
                color=colours,
                ax=axes,
                s=11,
                show=False,
                color_bar=False,
                plot_size=None,
                group_remaining_features=False,
            )
        axes.tick_params(labelsize=8)
        axes.tick_params("y", length=0)
        axes.set_xlabel(_("Contribution to the probability"), fontsize=9)
        axes.set_title(_titles(explanation)[output])
    scale = figure.colorbar(ScalarMappable(cmap=colours), ax=grid, ticks=[0, 1], aspect=40)
    scale.set_ticklabels([_("low"), _("high")])
    scale.set_label(_("Value of the factor"), labelpad=-12)


def plot_dependence(figure: FigureBase, explanation: Explanation) -> None:
    """The contributions of the leading factors against their values."""
    leading = [index for index in explanation.ranking() if not np.isnan(explanation.data[:, index]).all()]
    grid = panels(figure, min(len(leading), _MAX_PANELS), across=3, sharey=True)
    for axes, index in zip(grid, leading, strict=False):
        axes.axhline(0, color="0.7", linewidth=0.8, zorder=0)
        dots = [
            axes.plot(explanation.data[:, index], values, marker, markersize=3.5)[0]
            for values, marker in zip(explanation.values[:, index].T, cycle(MARKERS))
        ]
        axes.set_xlabel(readable_name(explanation.factors[index]))
    figure.supylabel(_("Contribution to the probability"), fontsize=9)
    if len(dots) > 1:
        figure.legend(dots, _titles(explanation), loc="outside lower center", ncols=min(len(dots), 4))


def plot_interactions(figure: FigureBase, interactions: pd.DataFrame) -> None:
    """The strongest pairs of ``Explanation.interactions()``."""
    axes, pairs = figure.subplots(), interactions.iloc[:10]
    axes.barh(range(len(pairs)), pairs["interaction"])
    _label_rows(axes, list(pairs["first"].map(readable_name) + " × " + pairs["second"].map(readable_name)))
    axes.set(xlabel=_("Mean change in probability beyond each alone"), title=_("Factors that act together"))


def plot_waterfall(
    figure: FigureBase, explanation: Explanation, row: int, name: str, output: int | None = None
) -> None:
    """From the mean prediction to one row's, a factor at a time. The output defaults to the likeliest."""
    output = int(explanation.likeliest[row]) if output is None else output
    values = explanation.values[row, :, output]
    order = np.argsort(-np.abs(values), kind="stable")
    shown, rest = np.split(order, [_MAX_STEPS if len(order) > _MAX_STEPS + 1 else len(order)])
    labels = [
        _with_value(readable_name(explanation.factors[index]), explanation.data[row, index])
        for index in shown
    ]
    steps = values[shown]
    if len(rest):
        labels.append(_("{count} other factors").format(count=len(rest)))
        steps = np.append(steps, values[rest].sum())
    base, predicted = explanation.base[output], explanation.predicted[row, output]
    ends = base + steps.cumsum()
    axes = figure.subplots()
    bars = axes.barh(range(len(steps)), steps, left=ends - steps, color=np.where(steps > 0, _RAISES, _LOWERS))
    axes.bar_label(bars, [f"{step:+.3f}" for step in steps], padding=3, fontsize=8)
    axes.vlines(ends[:-1], np.arange(len(steps) - 1), np.arange(1, len(steps)), color="0.4", linewidth=0.6)
    axes.axvline(base, color="0.6", linestyle="--", linewidth=0.8, zorder=0)
    axes.axvline(predicted, color="0.6", linewidth=0.8, zorder=0)
    _label_rows(axes, labels)
    axes.use_sticky_edges = False
    axes.margins(x=0.16, y=0.03)
    reading = _("Probability: from the mean of {base:.3f} (dashed) to {predicted:.3f}")
    axes.set_xlabel(reading.format(base=base, predicted=predicted))
    axes.set_title(f"{name}: {_titles(explanation)[output]}")


@contextmanager
def _seeded() -> Iterator[None]:
    """shap jitters its dots by NumPy's global generator: seed it, and hand it back as it was."""
    state = np.random.get_state()  # noqa: NPY002
    np.random.seed(0)  # noqa: NPY002
    try:
        yield
    finally:
        np.random.set_state(state)  # noqa: NPY002


def _titles(explanation: Explanation) -> list[str]:
    if len(explanation.outputs) == 1:
        return [_("Inrush probability")]
    return [_("class {code}").format(code=name) if name.isdigit() else name for name in explanation.outputs]


def _with_value(factor: str, value: float) -> str:
    if np.isnan(value):
        return _("{factor} (missing)").format(factor=factor)
    return f"{factor} = {np.format_float_positional(value, 4, fractional=False, trim='-')}"


def _label_rows(axes: Axes, labels: list[str]) -> None:
    axes.set_yticks(range(len(labels)), [readable_name(label) for label in labels])
    axes.invert_yaxis()
