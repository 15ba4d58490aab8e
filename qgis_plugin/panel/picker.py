"""Chooses an input: a layer of the project or a file, and in a drawing its CAD layer."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

from qgis import core
from qgis.PyQt import QtWidgets
from qgis.PyQt.QtCore import pyqtSignal

from ..bundle import _
from ..parameters import DRAWN, SOURCE_TYPES, Option
from ..sources import is_drawing, layer_within, source_on_disk, with_layer
from ..styles import described_by
from .widgets import combo_box

ListCadLayers = Callable[[str, Callable[[list[str]], None]], None]

_SHAPES = core.QgsWkbTypes.GeometryType
_SUITED = {
    "points": (_SHAPES.PointGeometry, _SHAPES.NullGeometry),
    "lines": (_SHAPES.LineGeometry, _SHAPES.PolygonGeometry),
    "polygons": (_SHAPES.PolygonGeometry, _SHAPES.LineGeometry),
}


def candidates(option: Option, project: core.QgsProject) -> list[core.QgsVectorLayer]:
    """The project's layers that could be this input. Results are none."""
    layers = [node.layer() for node in project.layerTreeRoot().findLayers()]
    return [
        layer
        for layer in layers
        if option["kind"] in SOURCE_TYPES
        and isinstance(layer, core.QgsVectorLayer)
        and not described_by(layer)
        and layer.geometryType() in _SUITED.get(option["kind"], (layer.geometryType(),))
    ]


class Picker(QtWidgets.QWidget):
    edited = pyqtSignal()

    def __init__(self, option: Option, value: Any, project: core.QgsProject, list_cad: ListCadLayers) -> None:
        super().__init__()
        self.value, self._option, self._project, self._list_cad = value, option, project, list_cad
        self.choices, self.cad_layers = combo_box(), combo_box()
        self._values: list[Any] = []
        browse = QtWidgets.QToolButton(text="…", toolTip=_("Choose a file"))
        layout = QtWidgets.QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addWidget(self.choices, 0, 0)
        layout.addWidget(browse, 0, 1)
        layout.addWidget(self.cad_layers, 1, 0)
        self.setToolTip(option["help"])
        self.choices.activated.connect(self._choose_entry)
        self.cad_layers.activated.connect(self._choose_cad_layer)
        browse.clicked.connect(self._browse)
        self.refill()
        self._offer_cad_layers()

    def refill(self) -> None:
        entries: list[tuple[str, Any]] = [("", None)]
        entries += [
            (layer.name(), {"layer": layer.id()}) for layer in candidates(self._option, self._project)
        ]
        chosen = {"layer": self.value["layer"]} if isinstance(self.value, dict) else self.value
        if chosen not in [value for _name, value in entries]:
            files = chosen if isinstance(chosen, list) else [chosen]
            names = (Path(file.partition("|")[0]).name for file in files if isinstance(file, str))
            entries.append((", ".join(names) or _("(a removed layer)"), chosen))
        self._values = [value for _name, value in entries]
        self.choices.clear()
        self.choices.addItems([name for name, _value in entries])
        self.choices.setCurrentIndex(self._values.index(chosen))

    def choose(self, value: Any) -> None:
        self.value = value
        self.refill()
        self._offer_cad_layers()
        self.edited.emit()

    def _choose_entry(self, index: int) -> None:
        self.choose(self._values[index])

    def _browse(self) -> None:
        dialog, title = QtWidgets.QFileDialog, self._option["label"]
        ask = dialog.getOpenFileNames if self._option["kind"] == "files" else dialog.getOpenFileName
        if files := ask(self, title, self._project.homePath())[0]:
            self.choose(files)

    def _offer_cad_layers(self) -> None:
        self.cad_layers.hide()
        source = self.value
        if isinstance(source, dict):
            layer = self._project.mapLayer(source["layer"])
            source = layer and source_on_disk(layer)
        if self._option["kind"] in (*DRAWN, "points") and isinstance(source, str) and is_drawing(source):
            self._list_cad(with_layer(source, ""), self._show_cad_layers)

    def _show_cad_layers(self, names: list[str]) -> None:
        value = self.value or ""
        chosen = value.get("cad_layer", "") if isinstance(value, dict) else layer_within(value)
        self.cad_layers.clear()
        self.cad_layers.addItem(_("CAD layer: by its name"), "")
        for name in dict.fromkeys(filter(None, [*names, chosen])):
            self.cad_layers.addItem(name, name)
        self.cad_layers.setCurrentIndex(self.cad_layers.findData(chosen))
        self.cad_layers.show()

    def _choose_cad_layer(self) -> None:
        name, value = self.cad_layers.currentData(), self.value
        self.value = value | {"cad_layer": name} if isinstance(value, dict) else with_layer(value, name)
        self.edited.emit()
