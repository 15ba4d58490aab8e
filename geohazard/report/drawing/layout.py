"""The paper that a drawing goes on, and drawings as plots, which import nothing heavy until drawn."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

from geohazard.declarations.zoning import SheetOptions
from geohazard.report.chapter import Plot

if TYPE_CHECKING:
    from geohazard.report.drawing.model import Drawing


class Paper(NamedTuple):
    width: float
    height: float
    zoom: float
    """How much larger than on A4 the lettering is."""


PAPERS = {
    "A4": Paper(297, 210, 1),
    "A3": Paper(420, 297, 1.1),
    "A2": Paper(594, 420, 1.25),
    "A1": Paper(841, 594, 1.4),
    "A0": Paper(1189, 841, 1.6),
}
TEXT_WIDTH = 165.0
"""Millimetres between the margins of a report's page."""


@dataclass(frozen=True, kw_only=True)
class Layout:
    """With a scale and no paper, the smallest paper that fits is taken; with neither, A4."""

    paper: str | None = None
    scale: float | None = None
    mine: str = ""
    seam: str = ""
    date: str = ""
    """Today, if empty."""
    figure_height: float | None = None
    """Makes a figure for a report, as wide as its text: a frame at most this high, the legend below it."""


def layout_of(options: SheetOptions) -> Layout:
    return Layout(
        paper=None if options.paper == "auto" else options.paper,
        scale=options.scale,
        mine=options.mine_name or "",
        seam=options.seam_name or "",
        date=options.sheet_date or "",
    )


@dataclass(frozen=True)
class ScaledPlot(Plot):
    """A plot that is composed as a drawing, and so can also be written as DXF."""

    draw: Callable[[Layout], "Drawing"]
    size: tuple[float, float] = (11.69, 8.27)
    sheet: bool = True
    layout: Layout = field(default_factory=Layout)

    def on(self, layout: Layout) -> Self:
        return self if layout == self.layout else replace(self, layout=layout)

    def as_figure(self, height: float = 115) -> Self:
        if self.layout.figure_height:
            return self
        return replace(self, layout=Layout(figure_height=height), size=(TEXT_WIDTH / 25.4, 0), sheet=False)

    @cached_property
    def drawing(self) -> "Drawing":
        return self.draw(self.layout)

    def _render(self, format: str) -> bytes:
        if format == "dxf":
            from geohazard.report.drawing.dxf import dxf

            return dxf(self.drawing)
        from geohazard.report.drawing.picture import picture

        return picture(self.drawing, format, dpi=200 if self.layout.figure_height else 150)
