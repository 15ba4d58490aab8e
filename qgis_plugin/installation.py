"""The algorithms ``setup`` and ``check``."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputBoolean,
    QgsProcessingOutputString,
    QgsProcessingParameterFile,
    QgsProcessingParameterString,
)
from qgis.PyQt.QtCore import QLockFile

from .algorithm import START, Algorithm
from .bundle import N_, _
from .environment import Installer
from .pool import home, stop_workers, which_python
from .process import Failure
from .worker import Worker


class Setup(Algorithm):
    about = {
        "id": "setup",
        "group": START,
        "title": N_("Set up GeoHazard"),
        "help": N_(
            "Run this once after installing the plugin. It downloads the scientific packages that GeoHazard "
            "computes with, about 250 MB, into a folder of their own in your QGIS profile. QGIS's packages "
            "are not changed, and no administrator rights are needed. Usually there is nothing to fill in."
        ),
    }

    def initAlgorithm(self, configuration: Any = None) -> None:
        self.add(
            QgsProcessingParameterString("INDEX", _("Package mirror"), optional=True),
            _("The address of a mirror of the Python package index, where the usual one is slow or blocked."),
        )
        folder = QgsProcessingParameterFile.Behavior.Folder
        self.add(
            QgsProcessingParameterFile("WHEELS", _("Folder of wheels"), folder, optional=True),
            _("For a computer that is offline: the packages, downloaded on another. The manual says how."),
        )
        self.add(
            QgsProcessingParameterFile("BASE_PYTHON", _("Python to build on"), optional=True),
            _("An installed Python, 3.11 or later. Leave empty for that of the folder, or of QGIS."),
            advanced=True,
        )
        self.addOutput(QgsProcessingOutputString("PYTHON", _("Python")))

    def work(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        index, wheels, base = (
            self.parameterAsString(parameters, name, context).strip()
            for name in ("INDEX", "WHEELS", "BASE_PYTHON")
        )
        if wheels and not any(Path(wheels).glob("*.whl")):
            raise QgsProcessingException(_("There are no .whl files in {path}.").format(path=wheels))
        home().mkdir(parents=True, exist_ok=True)
        lock = QLockFile(str(home() / "setup.lock"))
        lock.setStaleLockTime(0)
        if not lock.tryLock(0):
            raise QgsProcessingException(_("The set-up is already running. Wait for it to finish."))
        try:
            stop_workers()
            python = Installer(home(), feedback, index, wheels).install(base)
        finally:
            lock.unlock()
        feedback.pushInfo(_("GeoHazard is ready."))
        if (chosen := which_python()).chosen_by_user:
            feedback.pushWarning(
                _("Another Python is still used in its place: {path}, {origin}.").format(
                    path=chosen.path, origin=chosen.origin
                )
            )
        return {"PYTHON": str(python.path)}


class Check(Algorithm):
    about = {
        "id": "check",
        "group": START,
        "title": N_("Check the installation"),
        "help": N_(
            "Says which Python GeoHazard computes in, tries each package there, and names the remedy for "
            "anything that is missing or broken. It changes nothing."
        ),
    }

    def initAlgorithm(self, configuration: Any = None) -> None:
        self.addOutput(QgsProcessingOutputBoolean("READY", _("Ready to use")))
        self.addOutput(QgsProcessingOutputString("PYTHON", _("Python")))
        self.addOutput(QgsProcessingOutputString("PROBLEMS", _("Problems")))

    def work(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        python = which_python()
        feedback.pushInfo(f"GeoHazard {self.provider().versionInfo()}, QGIS {Qgis.version()}, {sys.platform}")
        feedback.pushInfo(_("The Python in use is {path}, {origin}.").format(**vars(python)))
        try:
            with Worker(python) as worker:
                found = worker.faults(feedback, load=True)
            problems = [*found, python.remedy()] if found else []
        except Failure as error:
            if feedback.isCanceled():
                raise
            problems = [str(error)]
        for problem in problems:
            feedback.reportError(problem)
        if not problems:
            feedback.pushInfo(_("GeoHazard is ready."))
        return {"READY": not problems, "PYTHON": str(python.path), "PROBLEMS": "\n".join(problems)}
