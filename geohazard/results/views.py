"""How a ``Result`` shows itself: as a map sheet, on a script's axes, and in a notebook."""

from base64 import b64encode
from dataclasses import replace
from html import escape
from textwrap import fill
from typing import Any

from geohazard.errors import InputError
from geohazard.report.drawing.layout import ScaledPlot
from geohazard.report.maps.overlays import Overlays
from geohazard.report.maps.plots import surface_sheet, zonings_sheet
from geohazard.report.wording import surface_caption
from geohazard.results.contours import contouring_of
from geohazard.results.rasters import given_surface, given_zoning, holes_of
from geohazard.spatial.contours import Contouring
from geohazard.terms.text import _


def sheet_of(result: Any, subtitle: str | None = None, contouring: Contouring | None = None) -> ScaledPlot:
    """The map of the result's zoning, or else of its surface."""
    overlays = getattr(result, "overlays", Overlays())
    if "zoning" in result.kept:
        zoned = given_zoning(result.zoning)
        caption = replace(zoned.caption, subtitle=subtitle or zoned.caption.subtitle)
        return zonings_sheet({"": zoned.zoning}, caption, zoned.crs, overlays)
    kriged, record = given_surface(result.surface)
    caption = replace(surface_caption(record), subtitle=subtitle or "")
    if not kriged.has_std:
        caption.notes.append(
            _("The surface comes without its error, which the contours therefore do not show.")
        )
    falling, contouring = record.dangerous_side == "low", contouring or contouring_of(record)
    return surface_sheet(
        kriged.surface, record.boundary, holes_of(record), caption, kriged.crs, overlays, falling, contouring
    )


def html(result: Any) -> str:
    """The summary, the map or the plots, and the head of the table."""
    plots = list(result.plots.values())
    if "map" not in result.plots and result.kept.keys() & {"zoning", "surface"}:
        plots.insert(0, sheet_of(result))
    parts = [f'<pre style="white-space: pre-wrap">{escape(str(result))}</pre>']
    for each in plots:
        picture = b64encode(each.render("png")).decode()
        parts.append(f'<img alt="{escape(each.title)}" src="data:image/png;base64,{picture}">')
    if name := next((name for name in ("faces", "table") if name in result.kept), None):
        parts.append(result.part(name).to_html(max_rows=12, max_cols=20))
    return "\n".join(parts)


def plot(result: Any, axes: Any) -> Any:
    """The zoning, or else the surface, or else the first table with geometry."""
    mapped = result.kept.keys() & {"zoning", "surface"}
    rows = None if mapped else result.part("holes" if "holes" in result.kept else "table")
    if not mapped and not hasattr(rows, "active_geometry_name"):
        raise InputError(_("This result has no positions to draw."))
    if rows is not None:
        return rows.plot(ax=axes)
    from matplotlib import pyplot

    from geohazard.report.figures import font_families
    from geohazard.report.maps.on_axes import plot_surface, plot_zoning

    axes = axes or pyplot.subplots(figsize=(9, 6), layout="constrained")[1]
    overlays = getattr(result, "overlays", None)
    if "zoning" in mapped:
        caption = given_zoning(result.zoning).caption
        plot_zoning(axes, result.zoning, overlays)
    else:
        record = given_surface(result.surface)[1]
        caption = surface_caption(record)
        plot_surface(axes, result.surface, record.boundary, holes_of(record), overlays, contouring_of(record))
    # The alerts go under the map, where a script's own title does not replace them.
    text = {"family": font_families(), "parse_math": False}
    alerts = "\n".join(fill(alert, 70) for alert in caption.all_alerts)
    axes.set_title(caption.title, fontsize=10, **text)
    axes.set_xlabel(alerts, color="#b2182b", fontsize=8, **text)
    return axes
