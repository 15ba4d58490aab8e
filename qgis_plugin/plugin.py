"""What QGIS loads: the provider and, on the desktop, a short menu and the study panel."""

from __future__ import annotations

from functools import partial
from typing import Any

from qgis.core import QgsApplication, QgsProcessingModelAlgorithm, QgsProject
from qgis.PyQt.QtCore import Qt

from .bundle import PROJECT_SCOPE, ROOT, _, speak
from .pool import stop_workers
from .provider import Provider
from .results import catch_up

EXAMPLE_MODEL = ROOT / "inrush_zoning.model3"
_MENU = ("setup", "samplemine", "waterbearingzoning", "inrushzoning", "printlayout")


class Plugin:
    def __init__(self, iface: Any) -> None:
        speak(QgsApplication.locale())
        self._iface = iface
        self._provider: Provider | None = None
        self._menu: Any = None
        self._button: Any = None
        self.panel: Any = None

    def initProcessing(self) -> None:
        if self._provider is None:
            self._provider = Provider()
            QgsApplication.processingRegistry().addProvider(self._provider)
            QgsProject.instance().readProject.connect(_catch_up)

    def initGui(self) -> None:
        self.initProcessing()
        provider = QgsApplication.processingRegistry().providerById("minewater")
        self._menu = self._iface.pluginMenu().addMenu(provider.icon(), provider.name())
        self._button = self._menu.addAction(provider.icon(), _("GeoHazard study"))
        self._button.triggered.connect(self.show_panel)
        self._iface.addToolBarIcon(self._button)
        self._iface.projectRead.connect(self._show_remembered_study)
        for algorithm in filter(None, map(provider.algorithm, _MENU)):
            action = self._menu.addAction(algorithm.displayName() + "…")
            action.triggered.connect(partial(_open_dialog, algorithm.id()))
        self._menu.addAction(_("Open the example model") + "…").triggered.connect(_open_model)
        self._iface.layoutDesignerOpened.connect(_catch_up)

    def show_panel(self, _checked: bool = False) -> None:
        if self.panel is None:
            from .panel.dock import Panel

            self.panel = Panel(self._iface.mapCanvas(), self._iface.mainWindow())
            self._iface.addTabifiedDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.panel, [], True)
            width = 32 * self.panel.fontMetrics().horizontalAdvance("M")
            self._iface.mainWindow().resizeDocks([self.panel], [width], Qt.Orientation.Horizontal)
        self.panel.setUserVisible(True)

    def _show_remembered_study(self) -> None:
        if QgsProject.instance().readEntry(PROJECT_SCOPE, "study")[0]:
            self.show_panel()

    def unload(self) -> None:
        if self.panel is not None:
            self.panel.close_down()
            self._iface.removeDockWidget(self.panel)
            self.panel.deleteLater()
        if self._menu is not None:
            self._iface.removeToolBarIcon(self._button)
            self._iface.projectRead.disconnect(self._show_remembered_study)
            self._iface.pluginMenu().removeAction(self._menu.menuAction())
            self._menu.deleteLater()
            self._iface.layoutDesignerOpened.disconnect(_catch_up)
        if self._provider is not None:
            QgsProject.instance().readProject.disconnect(_catch_up)
        QgsApplication.processingRegistry().removeProvider("minewater")
        stop_workers()
        self._provider = self._menu = self.panel = None


def _catch_up(_cause: Any) -> None:
    catch_up(QgsProject.instance())


def _open_dialog(algorithm: str, _checked: bool = False) -> None:
    import processing

    processing.execAlgorithmDialog(algorithm)


def _open_model(_checked: bool = False) -> None:
    model = QgsProcessingModelAlgorithm()
    model.fromFile(str(EXAMPLE_MODEL))
    try:
        from processing.modeler.ModelerDialog import ModelerDialog
    except ImportError:
        # Later versions open the designer only from the toolbox, where this puts the model.
        models = QgsApplication.processingRegistry().providerById("model")
        models.addAlgorithm(model)
        _open_dialog(f"model:{model.name()}")
    else:
        ModelerDialog.create(model).show()
