"""Map sheets of zonings and of surfaces."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure

from geohazard.report.maps.frame import draw_features, polygon_patch, set_frame
from geohazard.report.maps.overlays import Overlays
from geohazard.report.maps.sheet import MapSheet
from geohazard.report.wording import area_unit, rule_notes, system_note
from geohazard.spatial.surface import Surface
from geohazard.spatial.zoning.rule import Holes, Zoning
from geohazard.spatial.zoning.shapes import marked_ground
from geohazard.terms.notices import Caption
from geohazard.terms.schemes import NOT_ASSESSED
from geohazard.terms.text import _

_UNKNOWN_GROUND: dict[str, Any] = {"hatch": "..", "hatchcolor": "#a0a0a0", "hatch_linewidth": 0.3}
_VAGUE_GROUND: dict[str, Any] = {"hatch": "///", "hatchcolor": "#606060", "hatch_linewidth": 0.45}
_MOST_PIXELS_ACROSS = 2000


def draw_zonings(
    figure: Figure, zonings: Mapping[str, Zoning], caption: Caption, crs: Any, overlays: Overlays
) -> None:
    sheet = MapSheet(figure, caption)
    for axes, (title, zoning) in zip(sheet.frames(len(zonings)), zonings.items(), strict=True):
        set_frame(axes, zoning.grid.bounds, zoning.holes)
        axes.set_title(title)
        _fill(axes, zoning)
        key = draw_features(axes, zoning.boundary, zoning.holes, overlays)
    areas = zoning.areas
    unit, per_unit = area_unit(sum(areas.values()))
    alone = len(zonings) == 1
    sheet.heading(_("Zones"), unit if alone else "")
    for code, label, colour in zoning.scheme.legend():
        pattern = _UNKNOWN_GROUND if code == NOT_ASSESSED else {}
        sheet.swatch(label, f"{areas[code] / per_unit:,.2f}" if alone else "", facecolor=colour, **pattern)
    if any(each.vague.any() for each in zonings.values()):
        sheet.swatch(
            _("The boreholes add little here to the mine-wide shares"), facecolor="white", **_VAGUE_GROUND
        )
    sheet.space()
    for symbol, label in key:
        sheet.symbol(symbol, label)
    sheet.space()
    if len({each.rules.reach for each in zonings.values()}) > 1:
        zoning = replace(zoning, rules=replace(zoning.rules, reach=None))
    sheet.notes([*caption.notes, *rule_notes(zoning), system_note(crs, zoning.grid)])


def draw_surface(
    figure: Figure,
    surface: Surface,
    boundary: Any,
    holes: Holes,
    caption: Caption,
    crs: Any,
    overlays: Overlays,
    falling: bool = False,
) -> None:
    """The estimate of a surface, with contours. Where danger is ``falling``, the low values are dark."""
    sheet, grid = MapSheet(figure, caption), surface.grid
    (axes,) = sheet.frames()
    step = 1 + max(grid.shape) // _MOST_PIXELS_ACROSS
    thinned = Surface(
        grid, surface.gaussian_mean[::step, ::step], surface.gaussian_std[::step, ::step], surface.transform
    )
    west, south, east, north = grid.bounds
    norm = LogNorm() if surface.transform == "log" else Normalize()
    image = axes.imshow(
        thinned.estimate,
        extent=(west, east, south, north),
        cmap="YlGnBu_r" if falling else "YlGnBu",
        norm=norm,
        aspect="auto",
    )
    set_frame(axes, grid.bounds, holes)
    if boundary is not None:
        image.set_clip_path(polygon_patch(boundary, transform=axes.transData))
        # Seen through the gaps, which would otherwise pass for the palest values.
        axes.add_artist(polygon_patch(boundary, facecolor="white", linewidth=0, zorder=-1, **_UNKNOWN_GROUND))
    if np.nanmin(thinned.estimate) < np.nanmax(thinned.estimate):
        levels: dict[str, Any] = {"extent": (west, east, south, north), "origin": "upper", "norm": norm}
        axes.contour(thinned.estimate, colors="#333333", linewidths=0.3, **levels).set_clip_path(
            image.get_clip_path()
        )
    key = draw_features(axes, boundary, holes, overlays)
    sheet.heading(_("Estimate"))
    bar = figure.colorbar(image, cax=sheet.colour_bar(), orientation="horizontal")
    bar.ax.tick_params(labelsize=7, which="both")
    if surface.transform == "log":
        ticks = np.geomspace(norm.vmin or 1, norm.vmax or 1, 5)
        bar.set_ticks(ticks.tolist(), labels=[f"{tick:.2g}" for tick in ticks])
        bar.minorticks_off()
    for symbol, label in key:
        sheet.symbol(symbol, label)
    sheet.space()
    sheet.notes([*caption.notes, system_note(crs, grid)])


def _fill(axes: Axes, zoning: Zoning) -> None:
    for code, _label, colour in zoning.scheme.legend():
        if code in zoning.polygons:
            pattern = _UNKNOWN_GROUND if code == NOT_ASSESSED else {}
            axes.add_artist(
                polygon_patch(
                    zoning.polygons[code], facecolor=colour, edgecolor=colour, linewidth=0.2, **pattern
                )
            )
    if zoning.vague.any():
        vague = marked_ground(zoning.grid, zoning.vague, zoning.boundary)
        if not vague.is_empty:
            # White lines beside the grey ones keep the hatching visible on the darkest class.
            for pattern in (
                _VAGUE_GROUND | {"hatchcolor": "#ffffff90", "hatch_linewidth": 1.1},
                _VAGUE_GROUND,
            ):
                axes.add_artist(polygon_patch(vague, facecolor="none", linewidth=0, **pattern))
