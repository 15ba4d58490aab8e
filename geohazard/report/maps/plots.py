"""Map sheets as plots, which import matplotlib only when they are drawn."""

from collections.abc import Mapping
from typing import Any

from geohazard.report.chapter import Plot
from geohazard.report.maps.overlays import Overlays
from geohazard.spatial.surface import Surface
from geohazard.spatial.zoning.rule import Holes, Zoning
from geohazard.terms.notices import Caption

A4 = (11.69, 8.27)


def zonings_sheet(zonings: Mapping[str, Zoning], caption: Caption, crs: Any, overlays: Overlays) -> Plot:
    """One zoning with its areas, or several of one scheme side by side, each under its title."""

    def draw(figure: Any) -> None:
        from geohazard.report.maps.draw import draw_zonings

        draw_zonings(figure, zonings, caption, crs, overlays)

    return Plot(caption.title, draw, A4, sheet=True)


def surface_sheet(
    surface: Surface,
    boundary: Any,
    holes: Holes,
    caption: Caption,
    crs: Any,
    overlays: Overlays,
    falling: bool = False,
) -> Plot:
    def draw(figure: Any) -> None:
        from geohazard.report.maps.draw import draw_surface

        draw_surface(figure, surface, boundary, holes, caption, crs, overlays, falling)

    return Plot(caption.title, draw, A4, sheet=True)
