"""The Processing provider ``minewater``."""

from __future__ import annotations

from typing import Any

from processing.core.ProcessingConfig import ProcessingConfig, Setting
from qgis import core
from qgis.PyQt.QtGui import QIcon

from .bundle import ICON, _, tasks, version
from .installation import Check, Setup
from .pool import SETTING
from .print_layout import PrintLayout
from .task_algorithm import TaskAlgorithm


class Provider(core.QgsProcessingProvider):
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

    def supportedOutputRasterLayerFormatAndExtensions(self) -> list[Any]:
        """What QGIS 4 asks in place of the above. Its first releases take plain pairs."""
        pair = getattr(core, "QgsProcessingFormatExtensionPair", lambda *both: both)
        return [pair("GTiff", ending) for ending in ("tif", "tiff")]

    def defaultRasterFileExtension(self) -> str:
        return "tif"
