"""The panel's map tools: one for a place, and one for a line."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsPointXY, QgsWkbTypes
from qgis.gui import QgsMapCanvas, QgsMapTool, QgsRubberBand
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor

_COLOUR = "#0b57d0"


class _Tool(QgsMapTool):
    picked = pyqtSignal(list)
    """The points, in the system of the canvas."""

    def __init__(self, canvas: QgsMapCanvas, shape: Any) -> None:
        super().__init__(canvas)
        self._shape, self._mark = shape, QgsRubberBand(canvas, shape)
        self._mark.setColor(QColor(_COLOUR))
        self._mark.setWidth(3)
        self._mark.setIcon(QgsRubberBand.IconType.ICON_X)
        self._mark.setIconSize(14)
        self.setCursor(Qt.CursorShape.CrossCursor)

    def deactivate(self) -> None:
        self._show([])
        super().deactivate()

    def _show(self, points: list[QgsPointXY]) -> None:
        self._mark.reset(self._shape)
        for point in points:
            self._mark.addPoint(point)


class PlaceTool(_Tool):
    def __init__(self, canvas: QgsMapCanvas) -> None:
        super().__init__(canvas, QgsWkbTypes.GeometryType.PointGeometry)

    def canvasReleaseEvent(self, event: Any) -> None:
        self._show([event.mapPoint()])
        self.picked.emit([event.mapPoint()])


class LineTool(_Tool):
    """As QGIS's own: the left button adds a point, the right one ends the line, and Escape drops it."""

    def __init__(self, canvas: QgsMapCanvas) -> None:
        super().__init__(canvas, QgsWkbTypes.GeometryType.LineGeometry)
        self._points: list[QgsPointXY] = []

    def canvasMoveEvent(self, event: Any) -> None:
        if self._points:
            self._show([*self._points, event.mapPoint()])

    def canvasReleaseEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._points.append(event.mapPoint())
            self._show(self._points)
            return
        points, self._points = self._points, []
        self._show(points)
        if len(points) > 1:
            self.picked.emit(points)

    def keyPressEvent(self, event: Any) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._points = []
            self._show([])

    def deactivate(self) -> None:
        self._points = []
        super().deactivate()
