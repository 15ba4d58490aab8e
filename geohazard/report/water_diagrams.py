"""Piper and Schoeller diagrams of known sources, with the samples in question marked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from geohazard.geology.chemistry import Floats, ion_shares
from geohazard.report.chapter import Plot
from geohazard.terms.ions import IONS, MAJOR_IONS, MEQ
from geohazard.terms.text import _

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_HEIGHT = np.sqrt(3) / 2
_GAP = 0.24
_MAX_LABELS = 12
_LOWEST_MEQ = 0.01
_SCHOELLER_ORDER = [1, 2, 0, 5, 4, 3]
_SAMPLE_LINES = ("-", "--", ":", "-.")


@dataclass(frozen=True)
class Waters:
    """``majors`` is what ``major_ions`` gives. ``names`` holds each row's source, or its own name."""

    majors: Floats
    names: Sequence[str]

    def by_name(self) -> list[tuple[str, Floats]]:
        names = np.array(self.names)
        return [(str(name), self.majors[names == name]) for name in np.unique(names)]


def water_plots(known: Waters, samples: Waters | None = None) -> dict[str, Plot]:
    """The Piper and the Schoeller diagram."""
    return {
        "piper": Plot(
            _("Piper diagram"), lambda figure: draw_piper(figure.add_subplot(), known, samples), (7.5, 6.9)
        ),
        "schoeller": Plot(
            _("Schoeller diagram"),
            lambda figure: draw_schoeller(figure.add_subplot(), known, samples),
            (7.5, 4.4),
        ),
    }


def piper_points(majors: Floats) -> Floats:
    """Where each water falls in the cation triangle, the anion triangle and the diamond: (3, rows, 2)."""
    alkalis, _calcium, magnesium, _bicarbonate, sulphate, chloride = ion_shares(majors).T
    strong_acids = sulphate + chloride
    cations = alkalis + magnesium / 2, _HEIGHT * magnesium
    anions = 1 + _GAP + chloride + sulphate / 2, _HEIGHT * sulphate
    diamond = (1 + _GAP + alkalis + strong_acids) / 2, _HEIGHT * (1 + _GAP + strong_acids - alkalis)
    return np.array([cations, anions, diamond]).swapaxes(1, 2)


def draw_piper(axes: "Axes", known: Waters, samples: Waters | None = None) -> None:
    from geohazard.report.figures import MARKERS

    _piper_frame(axes)
    crowded, handles = len(known.majors) > 150, []
    for number, (_name, majors) in enumerate(known.by_name()):
        marker = MARKERS[(number + number // len(MARKERS)) % (len(MARKERS) - 1)]
        look: Any = {"ms": 3.5 if crowded else 5, "alpha": 0.75, "mew": 0, "color": f"C{number}"}
        handles += axes.plot(*piper_points(majors).reshape(-1, 2).T, marker, **look)
    labels = [name for name, _majors in known.by_name()]
    if samples is not None:
        points = piper_points(samples.majors)
        handles += axes.plot(*points.reshape(-1, 2).T, "*", ms=13, color="black", mec="white", mew=0.6)
        labels.append(_("Samples to identify"))
        backing = {"boxstyle": "round,pad=0.1", "color": "white", "alpha": 0.75}
        for field in points if len(samples.names) <= _MAX_LABELS else ():
            for name, point in zip(samples.names, field, strict=True):
                axes.annotate(name[:16], point, (6, 4), textcoords="offset points", fontsize=8, bbox=backing)
    axes.legend(handles, labels, loc="upper left", handletextpad=0.2, borderaxespad=0)
    axes.text(1, 1, _("Per cent of meq/L"), transform=axes.transAxes, ha="right", va="top", color="0.35")


def _piper_frame(axes: "Axes") -> None:
    steps = np.arange(1, 5) / 5
    left = np.array([(0, 0), (1, 0), (0.5, _HEIGHT)])
    right = left + np.array([1 + _GAP, 0])
    diamond = np.array([(0, 0), (0.5, _HEIGHT), (0, 2 * _HEIGHT), (-0.5, _HEIGHT)])
    diamond += (1 + _GAP / 2, _HEIGHT * _GAP)

    def between(start: Floats, end: Floats) -> Floats:
        return start + steps[:, None] * (end - start)

    grid = [(one[i], one[i - 1], one[i], one[i - 2]) for one in (left, right) for i in range(3)]
    grid += [(diamond[i], diamond[i + 1], diamond[i - 1], diamond[i + 2]) for i in range(2)]
    for corners in grid:
        ends = np.stack(
            [between(*corners[:2]), between(*corners[2:]), np.full((len(steps), 2), np.nan)], axis=1
        )
        axes.plot(*ends.reshape(-1, 2).T, color="0.87", linewidth=0.6, zorder=0)
    for outline in (left, right, diamond):
        axes.fill(*outline.T, fill=False, linewidth=0.9)
    na, ca, mg, hco3, so4, cl = (IONS[key].symbol for key in MAJOR_IONS)
    # Each scale runs from 0 to 100 % along an edge; the last number says on which side of it the text goes.
    scales = [
        (ca, left[1], left[0], 1),
        (mg, left[0], left[2], 1),
        (na, left[2], left[1], 1),
        (cl, right[0], right[1], -1),
        (so4, right[1], right[2], -1),
        (f"{hco3}+{IONS['carbonate'].symbol}", right[2], right[0], -1),
        (f"{so4}+{cl}", diamond[3], diamond[2], 1),
        (f"{ca}+{mg}", diamond[1], diamond[2], -1),
    ]
    for name, start, end, side in scales:
        across, up = end - start
        outward = side * np.array([-up, across])
        look: Any = {"ha": "center", "va": "center", "rotation": np.degrees(np.arctan(up / across))}
        for step, place in zip(steps, between(start, end) + 0.04 * outward, strict=True):
            axes.annotate(f"{100 * step:.0f}", place, fontsize=7, color="0.35", **look)
        axes.annotate(name, (start + end) / 2 + 0.12 * outward, **look)
    axes.set(aspect="equal", xlim=(-0.08, 2.08 + _GAP), ylim=(-0.18, _HEIGHT * (2 + _GAP) + 0.05))
    axes.set_axis_off()


def draw_schoeller(axes: "Axes", known: Waters, samples: Waters | None = None) -> None:
    """Each source's median and middle half. Waters that differ only by dilution run parallel."""
    places, handles, labels = np.arange(len(MAJOR_IONS)), [], []
    for number, (name, majors) in enumerate(known.by_name()):
        complete = majors[~np.isnan(majors).any(axis=1)]
        if len(complete):
            low, middle, high = np.percentile(_on_scale(complete), [25, 50, 75], axis=0)
            axes.fill_between(places, low, high, color=f"C{number}", alpha=0.13, linewidth=0)
            handles += axes.plot(
                places, middle, _SAMPLE_LINES[number // 8 % 4], marker="o", ms=3, color=f"C{number}"
            )
            labels.append(name)
    if samples is not None and len(samples.names) <= len(_SAMPLE_LINES):
        for name, line, style in zip(samples.names, _on_scale(samples.majors), _SAMPLE_LINES, strict=False):
            handles += axes.plot(places, line, style, color="black", marker="*", ms=9)
            labels.append(name)
    elif samples is not None:
        handles.append(axes.plot(places, _on_scale(samples.majors).T, "*-", color="black", linewidth=0.6)[0])
        labels.append(_("Samples to identify"))
    axes.set(yscale="log", ylabel=MEQ)
    axes.set_xticks(places, [IONS[MAJOR_IONS[index]].symbol for index in _SCHOELLER_ORDER])
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter("")
    axes.grid(color="0.9")
    title = _("Median and middle half")
    axes.legend(handles, labels, title=title, loc="upper left", bbox_to_anchor=(1.01, 1), handlelength=3.5)


def _on_scale(majors: Floats) -> Floats:
    return np.maximum(majors[:, _SCHOELLER_ORDER], _LOWEST_MEQ)
