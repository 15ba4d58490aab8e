"""Zonings and surfaces on a user's own matplotlib axes, in the coordinates of the ground."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.transforms import Affine2D

from geohazard.report.drawing.labels import Labels
from geohazard.report.drawing.model import Drawing, Fill, Pen, Symbol, View
from geohazard.report.drawing.picture import MM_PER_INCH, artists
from geohazard.report.drawing.sheet import KeyEntry
from geohazard.report.figures import font_families
from geohazard.report.maps.contours import draw_bands, draw_contours
from geohazard.report.maps.features import draw_features, name_holes
from geohazard.report.maps.frame import extent_with_holes
from geohazard.report.maps.overlays import Overlays
from geohazard.report.maps.zones import draw_zones
from geohazard.spatial.contours import Contouring, Contours
from geohazard.spatial.surface import Surface
from geohazard.spatial.zoning.rule import NO_HOLES, Holes, Zoning


def plot_zoning(axes: Axes, zoning: Zoning, overlays: Overlays | None = None) -> Axes:
    """Draw the zones and the holes, with a legend."""
    drawing, view = _blank(axes, extent_with_holes(zoning.grid.bounds, zoning.holes.xy))
    labels, key = Labels(drawing, view.frame), draw_zones(drawing, view, zoning)
    key += draw_features(drawing, view, labels, zoning.boundary, zoning.holes, overlays or Overlays())
    name_holes(view, labels, zoning.holes)
    return _show(axes, drawing, view, key)


def plot_surface(
    axes: Axes,
    surface: Surface,
    boundary: Any = None,
    holes: Holes | None = None,
    overlays: Overlays | None = None,
    contouring: Contouring | None = None,
) -> Axes:
    """Draw the estimate as labelled contours over bands of colour."""
    holes, overlays, contouring = holes or NO_HOLES, overlays or Overlays(), contouring or Contouring()
    drawing, view = _blank(axes, extent_with_holes(surface.grid.bounds, holes.xy))
    labels, contours = Labels(drawing, view.frame), Contours(surface, boundary, holes.xy, contouring)
    _ramp, key = draw_bands(drawing, view, contours, falling=False)
    key += draw_contours(drawing, view, labels, contours, contouring, overlays)
    key += draw_features(drawing, view, labels, boundary, holes, overlays)
    name_holes(view, labels, holes, contouring.values)
    return _show(axes, drawing, view, key)


def _blank(axes: Axes, bounds: np.ndarray) -> tuple[Drawing, View]:
    low, high = np.reshape(bounds, (2, 2))
    margin = 0.03 * (high - low).max()
    metres = high - low + 2 * margin
    per_mm = (metres / (np.array(axes.bbox.size) / axes.figure.dpi * MM_PER_INCH)).max()
    frame = (0, 0, metres[0] / per_mm, metres[1] / per_mm)
    return Drawing(frame), View(frame, low - margin, np.full(2, per_mm))


def _show(axes: Axes, drawing: Drawing, view: View, key: list[KeyEntry]) -> Axes:
    to_ground = Affine2D().scale(*view.metres_per_mm).translate(*view.origin)
    for artist in artists(drawing, to_ground + axes.transData, outlined=True):
        axes.add_artist(artist)
    axes.set(xlim=view.bounds[::2], ylim=view.bounds[1::2], aspect="equal")
    axes.ticklabel_format(style="plain", useOffset=False)
    axes.locator_params(nbins=4)
    entries = [entry for entry in key if entry.look]
    axes.legend(
        [_handle(entry.look) for entry in entries if entry.look],
        [entry.label.replace("$", r"\$") for entry in entries],
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
        prop={"family": font_families(), "size": 8},
    )
    return axes


def _handle(look: Fill | Pen | Symbol) -> Any:
    if isinstance(look, Symbol):
        marker: Any = [*look.outline, look.outline[0]]
        return Line2D([], [], linestyle="", marker=marker, color=look.colour, markeredgecolor=look.edge)
    if isinstance(look, Pen):
        return Line2D(
            [], [], color=look.colour, linewidth=3 * look.width, linestyle="--" if look.dashes else "-"
        )
    hatch = "" if not look.rulings else ".." if look.rulings[0].dash else "///"
    return Patch(facecolor=look.colour or "none", edgecolor="#606060", hatch=hatch, linewidth=0.5)
