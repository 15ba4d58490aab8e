"""Runs in QGIS's Python: works the study panel with the mouse, as a user would, and counts the clicks."""

from pathlib import Path
from unittest.mock import patch

from geohazard_mine_water.panel import widgets
from geohazard_mine_water.panel.dock import Panel
from qgis.core import QgsApplication, QgsPointXY, QgsProject, QgsVectorLayer
from qgis.gui import QgsLayerTreeMapCanvasBridge, QgsMapCanvas
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtTest import QTest

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton


class Driver:
    def __init__(self, *files):
        self.project, self.clicks, self.opened = QgsProject.instance(), 0, []
        self.layers = {
            Path(file).stem: self.project.addMapLayer(QgsVectorLayer(file, Path(file).stem)) for file in files
        }
        self.canvas = QgsMapCanvas()
        self._bridge = QgsLayerTreeMapCanvasBridge(self.project.layerTreeRoot(), self.canvas)
        self.canvas.resize(700, 600)
        self.canvas.show()
        self._outside = patch.object(widgets, "open_outside", lambda path: self.opened.append(str(path)))

    def __enter__(self):
        self._outside.start()
        self.panel = Panel(self.canvas)
        self.panel.resize(420, 900)
        self.panel.show()
        self.wait()
        return self

    def __exit__(self, *_error):
        self._outside.stop()
        self.panel.close_down()
        self.panel.deleteLater()
        self.canvas.stopRendering()
        self.canvas.hide()

    def wait(self):
        """Until the panel has nothing left to do."""
        QgsApplication.processEvents()
        while self.panel.is_busy():
            QTest.qWait(5)

    def click(self, widget):
        self.clicks += 1
        assert widget.isVisible() and widget.isEnabled(), self.message()
        widget.click()
        self.wait()

    def choose(self, box, text):
        self.clicks += 2
        index = box.findText(text)
        assert index >= 0, [box.itemText(at) for at in range(box.count())]
        box.setCurrentIndex(index)
        box.activated.emit(index)
        self.wait()

    def type(self, line, text):
        self.clicks += 1
        line.selectAll()
        QTest.keyClicks(line, text)
        QTest.keyClick(line, Qt.Key.Key_Return)
        self.wait()

    def click_map(self, x, y, button=LEFT):
        self.clicks += 1
        pixel = self.canvas.getCoordinateTransform().transform(QgsPointXY(x, y)).toQPointF().toPoint()
        assert self.canvas.viewport().rect().contains(pixel), self.canvas.extent()
        QTest.mouseClick(self.canvas.viewport(), button, pos=pixel)
        self.wait()
        assert not self.message(), self.message()

    def select_face(self, name):
        self.clicks += 1
        table = self.panel.results.faces
        table.selectRow(table.findItems(name, Qt.MatchFlag.MatchExactly)[0].row())

    def run(self):
        self.click(self.panel.buttons["run"])
        assert not self.message(), self.message()

    def message(self):
        return self.panel.message.text()

    def why(self):
        return self.panel.results.why.toPlainText()

    def verdicts(self):
        return {face: verdict for face, verdict, _chance in self.cells(self.panel.results.faces)}

    def ticked(self):
        return sorted(name for name, tick in self.panel.data.ticks.items() if tick.isChecked())

    def results(self):
        """The id of each layer of the results, by the name of its file."""
        return {Path(layer.source()).name: layer.id() for layer in self.panel.assessor.layers()}

    @staticmethod
    def cells(table):
        columns = range(table.columnCount())
        return [
            [table.item(row, at) and table.item(row, at).text() for at in columns]
            for row in range(table.rowCount())
        ]
