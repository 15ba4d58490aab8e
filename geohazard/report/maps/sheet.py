"""The A4 sheet around a map: title, alerts, legend and notes. Positions are in inches from the lower left."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from geohazard.report.maps.labels import width_of, wrapped
from geohazard.report.maps.plots import A4
from geohazard.terms.notices import Caption

_EDGE = 0.4
_PANEL_LEFT = 8.65
_MAP_LEFT, _MAP_BOTTOM, _MAP_RIGHT = 0.8, 0.8, 8.45
_ALERT_COLOUR = "#a00000"


class MapSheet:
    """Writes the heading at once, and the right-hand panel from the top down as its parts are added."""

    def __init__(self, figure: Figure, caption: Caption) -> None:
        self._figure = figure
        self._top = A4[1] - _EDGE
        across = A4[0] - _EDGE - _MAP_LEFT
        self._paragraph(_MAP_LEFT, across, caption.title[:200], 15)
        if caption.subtitle:
            self._paragraph(_MAP_LEFT, across, caption.subtitle[:300], 10.5, color="#333333")
        if caption.all_alerts:
            top = self._top = self._top - 0.04
            self._top -= 0.06
            for alert in caption.all_alerts:
                self._paragraph(_MAP_LEFT + 0.08, across - 0.16, alert, 9, color=_ALERT_COLOUR)
            self._box(
                _MAP_LEFT, self._top, across, top - self._top, facecolor="#fff1f0", edgecolor=_ALERT_COLOUR
            )
        self._top -= 0.1
        self._map_top = self._top

    def frames(self, count: int = 1) -> list[Axes]:
        """Axes for one map, or for several side by side."""
        gap = 0.45
        width = (_MAP_RIGHT - _MAP_LEFT - gap * (count - 1)) / count
        height = self._map_top - _MAP_BOTTOM - (0.25 if count > 1 else 0)
        return [
            self._axes(_MAP_LEFT + number * (width + gap), _MAP_BOTTOM, width, height)
            for number in range(count)
        ]

    def heading(self, text: str, right: str = "") -> None:
        if right:
            self._text(A4[0] - _EDGE, self._top - 0.02, right, 8, ha="right", color="#333333")
        self._paragraph(_PANEL_LEFT, A4[0] - _EDGE - _PANEL_LEFT - width_of(right, 9) / 72, text, 9.5)
        self._top -= 0.03

    def swatch(self, label: str, right: str = "", **style: Any) -> None:
        self._box(_PANEL_LEFT, self._top - 0.17, 0.32, 0.17, edgecolor="#444444", **style)
        self._entry(label, right)

    def symbol(self, symbol: Line2D, label: str) -> None:
        left = [_PANEL_LEFT + 0.16] if symbol.get_linestyle() == "None" else [_PANEL_LEFT, _PANEL_LEFT + 0.32]
        symbol.set(data=(left, [self._top - 0.085] * len(left)), transform=self._figure.dpi_scale_trans)
        self._figure.add_artist(symbol)
        self._entry(label, "")

    def colour_bar(self) -> Axes:
        self._top -= 0.5
        return self._axes(_PANEL_LEFT + 0.1, self._top + 0.3, A4[0] - _EDGE - _PANEL_LEFT - 0.2, 0.17)

    def space(self) -> None:
        self._top -= 0.1

    def notes(self, notes: list[str]) -> None:
        """In smaller type where they would not fit."""
        width, room = A4[0] - _EDGE - _PANEL_LEFT, (self._top - _EDGE) * 72
        sizes = (7.5, 7, 6.5, 6, 5.5, 5)
        needed = {
            size: sum(1.32 * size * len(wrapped(note, size, width * 72)) + 4 for note in notes)
            for size in sizes
        }
        size = next((size for size in sizes if needed[size] <= room), sizes[-1])
        for note in notes:
            self._paragraph(_PANEL_LEFT, width, note, size, color="#222222")

    def _entry(self, label: str, right: str) -> None:
        self._top -= 0.03
        if right:
            self._text(A4[0] - _EDGE, self._top, right, 8, ha="right")
        left = _PANEL_LEFT + 0.4
        taken = width_of(right, 8) / 72 + 0.15 if right else 0
        self._paragraph(left, A4[0] - _EDGE - left - taken, label[:120], 8)

    def _paragraph(self, left: float, width: float, text: str, size: float, **style: Any) -> None:
        for line in wrapped(text, size, width * 72):
            self._text(left, self._top, line, size, **style)
            self._top -= 1.32 * size / 72
        self._top -= 4 / 72

    def _text(self, x: float, top: float, text: str, size: float, **style: Any) -> None:
        self._figure.text(x / A4[0], (top - 0.85 * size / 72) / A4[1], text, fontsize=size, **style)

    def _box(self, left: float, bottom: float, width: float, height: float, **style: Any) -> None:
        inches = self._figure.dpi_scale_trans
        self._figure.add_artist(
            Rectangle((left, bottom), width, height, transform=inches, linewidth=0.6, zorder=0, **style)
        )

    def _axes(self, left: float, bottom: float, width: float, height: float) -> Axes:
        return self._figure.add_axes((left / A4[0], bottom / A4[1], width / A4[0], height / A4[1]))
