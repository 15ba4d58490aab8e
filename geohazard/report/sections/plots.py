"""Sections and columns as plots, which import what draws them only when they are drawn."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from geohazard.geology.logs.strata import Log
from geohazard.hazards.horizons import Horizon
from geohazard.report.drawing.layout import Layout, ScaledPlot
from geohazard.report.sections.model import Section
from geohazard.terms.notices import Caption

if TYPE_CHECKING:
    from geohazard.report.drawing.model import Drawing


def section_sheet(section: Section, caption: Caption) -> ScaledPlot:
    def draw(layout: Layout) -> "Drawing":
        from geohazard.report.sections.section import section_drawing

        return section_drawing(layout, section, caption)

    return ScaledPlot(caption.title, draw)


def column_sheet(log: Log, horizons: Sequence[Horizon], caption: Caption) -> ScaledPlot:
    def draw(layout: Layout) -> "Drawing":
        from geohazard.report.sections.column import column_drawing

        return column_drawing(layout, log, horizons, caption)

    return ScaledPlot(caption.title, draw)
