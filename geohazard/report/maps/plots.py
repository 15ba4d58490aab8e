"""Map sheets as plots, which import what draws them only when they are drawn."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from geohazard.report.drawing.layout import Layout, ScaledPlot
from geohazard.report.maps.overlays import Overlays
from geohazard.spatial.contours import Contouring
from geohazard.spatial.surface import Surface
from geohazard.spatial.zoning.rule import Holes, Zoning
from geohazard.terms.notices import Caption

if TYPE_CHECKING:
    from geohazard.report.drawing.model import Drawing


def zonings_sheet(
    zonings: Mapping[str, Zoning],
    caption: Caption,
    crs: Any,
    overlays: Overlays,
    bounds: Any = None,
    with_rules: bool = True,
) -> ScaledPlot:
    """One zoning with its areas, or several of one scheme side by side, each under its title."""

    def draw(layout: Layout) -> "Drawing":
        from geohazard.report.maps.zones import zonings_drawing

        return zonings_drawing(layout, zonings, caption, crs, overlays, bounds, with_rules)

    return ScaledPlot(caption.title, draw)


def surface_sheet(
    surface: Surface,
    boundary: Any,
    holes: Holes,
    caption: Caption,
    crs: Any,
    overlays: Overlays,
    falling: bool = False,
    contouring: Contouring | None = None,
) -> ScaledPlot:
    """A contour plan of the estimate. Where danger is ``falling``, the low values are dark."""

    def draw(layout: Layout) -> "Drawing":
        from geohazard.report.maps.contours import contour_drawing

        return contour_drawing(
            layout, surface, boundary, holes, caption, crs, overlays, falling, contouring or Contouring()
        )

    return ScaledPlot(caption.title, draw)
