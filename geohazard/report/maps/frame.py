"""A map's frame, with its coordinate grid, scale bar and north arrow, and the features drawn on every map."""

from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch, Polygon, Rectangle
from matplotlib.path import Path
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.transforms import Affine2D

from geohazard.report.maps.labels import Labels, haloed_texts, width_of
from geohazard.report.maps.overlays import Overlays
from geohazard.spatial.zoning.rule import Holes
from geohazard.terms.text import _

_MARGIN = 0.04
_FARTHEST_HOLE_SHOWN = 0.3


def polygon_patch(area: Any, **style: Any) -> PathPatch:
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(area)))
    vertices, ring = shapely.get_coordinates(rings, return_index=True)
    codes = np.full(len(ring), Path.LINETO)
    codes[np.diff(ring, prepend=-1) != 0] = Path.MOVETO
    codes[np.diff(ring, append=-1) != 0] = Path.CLOSEPOLY
    return PathPatch(Path(vertices, codes), **style)


def set_frame(axes: Axes, bounds: tuple[float, ...], holes: Holes) -> None:
    """Fill the axes at one scale both ways, with room below for the scale bar."""
    low, high = np.array(bounds[:2]), np.array(bounds[2:])
    slack = _FARTHEST_HOLE_SHOWN * (high - low).max()
    shown = np.vstack(
        [low, high, holes.xy[((holes.xy > low - slack) & (holes.xy < high + slack)).all(axis=1)]]
    )
    low, high = shown.min(axis=0), shown.max(axis=0)
    pixels, kept_free = np.array(axes.bbox.size), np.array([0, 0.3 * axes.figure.dpi])
    metres = ((high - low) / (pixels * (1 - 2 * _MARGIN) - kept_free)).max()
    corner = (low + high) / 2 - (pixels + kept_free) * metres / 2
    axes.set(
        xlim=(corner[0], corner[0] + pixels[0] * metres), ylim=(corner[1], corner[1] + pixels[1] * metres)
    )
    step = np.diff(
        MaxNLocator(round(pixels.max() / axes.figure.dpi), steps=[1, 2, 5]).tick_values(
            0, pixels.max() * metres
        )
    )[0]
    for axis, start, length in zip((axes.xaxis, axes.yaxis), corner, pixels * metres, strict=True):
        axis.set_ticks(np.arange(np.ceil(start / step), (start + length) / step) * step)
        axis.set_major_formatter(FuncFormatter(lambda value, _position: f"{value:.12g}"))
    axes.tick_params(labelsize=7.5, length=3)
    for northing, label in zip(axes.get_yticks(), axes.get_yticklabels(), strict=True):
        clear_of_eastings = northing - corner[1] > 0.2 * axes.figure.dpi * metres
        label.set(rotation=90, verticalalignment="center", visible=clear_of_eastings)
    axes.set_xlabel(_("Easting (m)"), fontsize=8, labelpad=3)
    axes.set_ylabel(_("Northing (m)"), fontsize=8, labelpad=3)
    axes.set_axisbelow(False)
    axes.grid(color="black", alpha=0.18, linewidth=0.4)
    _scale_bar(axes, metres * axes.figure.dpi)
    _north_arrow(axes)


def draw_features(axes: Axes, boundary: Any, holes: Holes, overlays: Overlays) -> list[tuple[Line2D, str]]:
    """Draw what lies over the colours, and return a symbol and a label for each kind that is there."""
    key: list[tuple[Line2D, str]] = []
    labels = Labels(axes)

    def lines(shapes: Any, label: str, halo: bool = True, **style: Any) -> None:
        traces = [shapely.get_coordinates(part) for part in shapely.get_parts(shapes)]
        if traces:
            if halo:
                axes.add_collection(
                    LineCollection(traces, color="white", linewidth=style["linewidth"] + 0.9, zorder=3),
                    autolim=False,
                )
            axes.add_collection(LineCollection(traces, zorder=3.1, **style), autolim=False)
            key.append((Line2D([], [], **style), label))

    def points(xy: np.ndarray, label: str, **style: Any) -> None:
        if len(xy):
            axes.add_artist(Line2D(*xy.T, linestyle="", zorder=4, **style))
            key.append((Line2D([], [], linestyle="", **style), f"{label} ({len(xy)})"))
            labels.keep_clear(xy, style["markersize"])

    size = 5.0 if len(holes) <= 200 else 3.5 if len(holes) <= 2000 else 1.5
    ring = {"marker": "o", "markeredgewidth": size / 7}
    points(
        holes.xy[holes.measured],
        _("Measured borehole"),
        color="black",
        markeredgecolor="white",
        markersize=size + 1,
        **ring,
    )
    points(
        holes.xy[~holes.measured],
        _("Predicted borehole"),
        color="white",
        markeredgecolor="black",
        markersize=size - 0.5,
        **ring,
    )
    inrushes, proposed = (
        shapely.get_coordinates(each.shapes) for each in (overlays.inrush_points, overlays.proposed_holes)
    )
    points(
        inrushes,
        _("Known inrush"),
        marker="*",
        color="#00e0ff",
        markeredgecolor="black",
        markersize=12,
        markeredgewidth=0.7,
    )
    points(
        proposed, _("Proposed borehole"), marker="P", color="#5dff7a", markeredgecolor="black", markersize=11
    )
    lines(shapely.boundary(overlays.faces.shapes), _("Working face"), color="#222222", linewidth=0.7)
    lines(overlays.faults.shapes, _("Fault"), color="#b00000", linewidth=1.5, linestyle=(0, (5, 1.5)))
    if boundary is not None:
        lines(boundary.boundary, _("Boundary"), halo=False, color="black", linewidth=1.4)

    labels.add(proposed, overlays.proposed_holes.names, 9)
    labels.add(
        shapely.get_coordinates(shapely.point_on_surface(overlays.faces.shapes)),
        overlays.faces.names,
        7.5,
        centred=True,
    )
    middles = shapely.line_interpolate_point(overlays.faults.shapes, 0.5, normalized=True)
    labels.add(shapely.get_coordinates(middles), overlays.faults.names, 8, color="#b00000")
    for part in (holes[holes.measured], holes[~holes.measured]):
        labels.add(part.xy, part.names, 6)
    return key


def _scale_bar(axes: Axes, metres_per_inch: float) -> None:
    power = 10 ** np.floor(np.log10(2.4 * metres_per_inch))
    length = power * max(step for step in (1, 2, 4, 6) if step * power <= 2.4 * metres_per_inch)
    left, bottom = (limits[0] + 0.16 * metres_per_inch for limits in (axes.get_xlim(), axes.get_ylim()))
    bottom, height = bottom - 0.06 * metres_per_inch, 0.055 * metres_per_inch
    for quarter in range(4):
        corner, colour = (left + quarter * length / 4, bottom), ("black", "white")[quarter % 2]
        axes.add_artist(
            Rectangle(
                corner, length / 4, height, facecolor=colour, edgecolor="black", linewidth=0.6, zorder=6
            )
        )
    marks = {0: "0", 0.5: f"{length / 2:.12g}", 1: f"{length:.12g} m"}
    starts = [
        (left + share * length - width_of(text.split()[0], 7) / 144 * metres_per_inch, bottom + 1.8 * height)
        for share, text in marks.items()
    ]
    haloed_texts(axes, starts, list(marks.values()), 7)


def _north_arrow(axes: Axes) -> None:
    inches = Affine2D().translate(*axes.bbox.p1 / axes.figure.dpi) + axes.figure.dpi_scale_trans
    for side, colour in ((-0.08, "black"), (0.08, "white")):
        outline = np.array([(0, 0), (side, -0.36), (0, -0.28)]) - 0.24
        axes.add_artist(
            Polygon(outline, transform=inches, facecolor=colour, edgecolor="black", linewidth=0.7, zorder=6)
        )
    haloed_texts(axes, (inches - axes.transData).transform((-0.292, -0.2)), ["N"], 10)
