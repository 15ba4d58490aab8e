"""The Processing provider ``minewater``."""

from __future__ import annotations

from processing.core.ProcessingConfig import ProcessingConfig, Setting
from qgis.core import QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from .bundle import ICON, _, tasks, version
from .installation import Check, Setup
from .interpreter import SETTING
from .print_layout import PrintLayout
from .task_algorithm import TaskAlgorithm


class Provider(QgsProcessingProvider):
    def id(self) -> str:
        return "minewater"

    def name(self) -> str:
        return _("GeoHazard Mine Water")

    def versionInfo(self) -> str:
        return version()

    def icon(self) -> QIcon:
        return QIcon(str(ICON))

    def svgIconPath(self) -> str:
        return str(ICON)

    def load(self) -> bool:
        label = _("Python to compute in (leave empty for the one that the set-up installs)")
        setting = Setting(self.name(), SETTING, label, "", valuetype=Setting.FILE)
        ProcessingConfig.settingIcons[self.name()] = self.icon()
        ProcessingConfig.addSetting(setting)
        setting.read()
        self.refreshAlgorithms()
        return True

    def unload(self) -> None:
        ProcessingConfig.removeSetting(SETTING)

    def loadAlgorithms(self) -> None:
        for algorithm in (Setup(), Check(), PrintLayout(), *map(TaskAlgorithm, tasks())):
            self.addAlgorithm(algorithm)

    def supportsNonFileBasedOutput(self) -> bool:
        return False

    def supportedOutputVectorLayerExtensions(self) -> list[str]:
        return ["gpkg", "csv", "xlsx"]

    def supportedOutputTableExtensions(self) -> list[str]:
        return self.supportedOutputVectorLayerExtensions()

    def defaultVectorFileExtension(self, has_geometry: bool = True) -> str:
        return "gpkg"

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return ["tif", "tiff"]

    def defaultRasterFileExtension(self) -> str:
        return "tif"
