"""What the buttons of the results page do."""

from __future__ import annotations

import math
from functools import partial
from pathlib import Path
from typing import Any

from qgis import core
from qgis.gui import QgsMapCanvas
from qgis.PyQt import QtWidgets
from qgis.PyQt.QtCore import QObject, Qt
from qgis.PyQt.QtGui import QPixmap

from ..bundle import _
from . import widgets
from .assessing import Assessor
from .draft import Draft
from .jobs import Answer, Job
from .results_page import ResultsPage
from .tools import LineTool, PlaceTool

_PIXELS_TO_HIT_A_HOLE = 8


class Actions(QObject):
    def __init__(
        self, draft: Draft, assessor: Assessor, page: ResultsPage, canvas: QgsMapCanvas, parent: QObject
    ) -> None:
        super().__init__(parent)
        self._draft, self._assessor, self._page, self._canvas = draft, assessor, page, canvas
        self._place: dict[str, Any] | None = None
        self.section_dialog: SectionDialog | None = None
        self.map_tools = {"why": PlaceTool(canvas), "section": LineTool(canvas)}
        for name, tool in self.map_tools.items():
            tool.setButton(page.buttons[name])
        self.map_tools["why"].picked.connect(self._ask_why)
        self.map_tools["section"].picked.connect(self._draw_section)
        page.asked.connect(self._do)
        draft.replaced.connect(self.put_tools_away)

    def show_mine(self) -> None:
        """Bring the results into view if they are not, and let a click explain them."""
        if zoning := self._zoning():
            extent = self._canvas.mapSettings().layerExtentToOutputExtent(zoning, zoning.extent())
            if not self._canvas.extent().intersects(extent):
                self._canvas.setExtent(extent.buffered(0.03 * extent.width()))
                self._canvas.refresh()
        self._do("why")

    def put_tools_away(self) -> None:
        self._place = None
        for tool in self.map_tools.values():
            self._canvas.unsetMapTool(tool)

    def ask_why_again(self) -> None:
        if place := self._place:
            job = Job("why", lambda: place, lambda answer: self._page.show_why(answer["values"]["blocks"]))
            self._assessor.once_assessed("why", job)

    def _do(self, name: str) -> None:
        if name in self.map_tools:
            self._canvas.setMapTool(self.map_tools[name])
            self._page.buttons[name].setChecked(True)
        elif name == "folder":
            widgets.open_outside(self._draft.output_folder())
        else:
            {
                "face": self._report_faces,
                "report": self._open_report,
                "sheet": self._lay_out,
                "flash": self._flash,
            }[name]()

    def _zoning(self) -> core.QgsRasterLayer | None:
        rasters = [layer for layer in self._assessor.layers() if isinstance(layer, core.QgsRasterLayer)]
        shown = self._draft.project.layerTreeRoot().checkedLayers()
        return next(iter(sorted(rasters, key=lambda layer: layer not in shown)), None)

    def _in_mine(self, points: list[core.QgsPointXY]) -> list[list[float]]:
        moved = (self._canvas.mapSettings().mapToLayerCoordinates(self._zoning(), point) for point in points)
        return [[point.x(), point.y()] for point in moved]

    def _ask_why(self, points: list[core.QgsPointXY]) -> None:
        beside = points[0].project(_PIXELS_TO_HIT_A_HOLE * self._canvas.mapUnitsPerPixel(), 90)
        here, edge = self._in_mine([points[0], beside])
        self._place = {"xy": here, "within": math.dist(here, edge)}
        self.ask_why_again()

    def _flash(self) -> None:
        if (zoning := self._zoning()) and (shapes := self._page.selected_shapes()):
            self._canvas.flashGeometries([core.QgsGeometry.fromWkt(shape) for shape in shapes], zoning.crs())

    def _draw_section(self, points: list[core.QgsPointXY]) -> None:
        line, picture = self._in_mine(points), self._assessor.scratch / "section.png"

        def show(_answer: Answer) -> None:
            if self.section_dialog is None:
                self.section_dialog = SectionDialog(self._page)
            self.section_dialog.show_picture(picture, partial(self._write_section, line))

        self._write_section(line, picture, show)

    def _write_section(self, line: list[list[float]], path: Path, done: Any = widgets.ignore) -> None:
        self._assessor.once_assessed("section", Job("section", lambda: {"line": line, "path": path}, done))

    def _report_faces(self) -> None:
        names = self._page.selected_faces()

        def show(answer: Answer) -> None:
            files = answer["values"]["reports"]
            widgets.open_outside(files[0] if len(files) == 1 else Path(files[0]).parent)

        self._assessor.once_assessed("faces", Job("face_reports", lambda: {"names": names}, show))

    def _open_report(self) -> None:
        """After an edit, the report must be written first."""
        if "report" in self._assessor.files and self._assessor.is_written():
            widgets.open_outside(self._assessor.files["report"])
        else:
            self._draft.top.pop("report", None)
            self._assessor.run(then=lambda answer: widgets.open_outside(answer["files"]["report"]))

    def _lay_out(self) -> None:
        import processing

        if zoning := self._zoning():
            processing.run("minewater:printlayout", {"INPUT": zoning})


class SectionDialog(QtWidgets.QDialog):
    def __init__(self, parent: QtWidgets.QWidget) -> None:
        super().__init__(parent, windowTitle=_("Geological section"))
        self.picture = QtWidgets.QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.picture.setSizePolicy(QtWidgets.QSizePolicy.Policy.Ignored, QtWidgets.QSizePolicy.Policy.Ignored)
        self._drawing, self._write = QPixmap(), widgets.ignore
        layout = QtWidgets.QVBoxLayout(self)
        layout.addWidget(self.picture, 1)
        layout.addLayout(widgets.row(widgets.button(_("Save") + "…", self._save, "mActionFileSave")))
        self.resize(1000, 620)

    def show_picture(self, path: Path, write: Any) -> None:
        """``write`` draws the same section into another file."""
        self._drawing.loadFromData(path.read_bytes())
        self._write = write
        self.show()
        self.raise_()
        self._fit()

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        manner = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        fitted = self._drawing.scaled(self.picture.size() * self.devicePixelRatioF(), *manner)
        fitted.setDevicePixelRatio(self.devicePixelRatioF())
        self.picture.setPixmap(fitted)

    def _save(self) -> None:
        kinds = "PDF (*.pdf);;DXF (*.dxf);;PNG (*.png);;SVG (*.svg)"
        path, kind = QtWidgets.QFileDialog.getSaveFileName(self, _("Geological section"), "", kinds)
        if path:
            self._write(Path(core.QgsFileUtils.addExtensionFromFilter(path, kind)))
