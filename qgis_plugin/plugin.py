"""What QGIS loads: the provider and, on the desktop, a short menu."""

from __future__ import annotations

from functools import partial
from typing import Any

from qgis.core import QgsApplication, QgsProcessingModelAlgorithm

from .bundle import ROOT, _
from .provider import Provider

EXAMPLE_MODEL = ROOT / "inrush_zoning.model3"
_MENU = ("setup", "samplemine", "waterbearingzoning", "inrushzoning", "printlayout")


class Plugin:
    def __init__(self, iface: Any) -> None:
        self._iface = iface
        self._provider: Provider | None = None
        self._menu: Any = None

    def initProcessing(self) -> None:
        if self._provider is None:
            self._provider = Provider()
            QgsApplication.processingRegistry().addProvider(self._provider)

    def initGui(self) -> None:
        self.initProcessing()
        provider = QgsApplication.processingRegistry().providerById("minewater")
        self._menu = self._iface.pluginMenu().addMenu(provider.icon(), provider.name())
        for algorithm in filter(None, map(provider.algorithm, _MENU)):
            action = self._menu.addAction(algorithm.displayName() + "…")
            action.triggered.connect(partial(_open_dialog, algorithm.id()))
        self._menu.addAction(_("Open the example model") + "…").triggered.connect(_open_model)

    def unload(self) -> None:
        if self._menu is not None:
            self._iface.pluginMenu().removeAction(self._menu.menuAction())
            self._menu.deleteLater()
        QgsApplication.processingRegistry().removeProvider("minewater")
        self._provider = self._menu = None


def _open_dialog(algorithm: str, _checked: bool = False) -> None:
    import processing

    processing.execAlgorithmDialog(algorithm)


def _open_model(_checked: bool = False) -> None:
    from processing.modeler.ModelerDialog import ModelerDialog

    model = QgsProcessingModelAlgorithm()
    model.fromFile(str(EXAMPLE_MODEL))
    ModelerDialog.create(model).show()
