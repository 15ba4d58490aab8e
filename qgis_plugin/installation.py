"""The algorithms ``setup`` and ``check``."""

from __future__ import annotations

import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingMultiStepFeedback,
    QgsProcessingOutputBoolean,
    QgsProcessingOutputString,
    QgsProcessingParameterFile,
    QgsProcessingParameterString,
)
from qgis.PyQt.QtCore import QLockFile

from . import interpreter
from .algorithm import START, Algorithm
from .bundle import N_, ROOT, _
from .interpreter import Interpreter
from .process import run_program
from .worker import faults, remedy, survey, which_python

_UV = "uv>=0.8,<1"
_PYTHON_FOR_UV = "3.12"
_LEAST_PYTHON = (3, 11)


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
            _("An installed Python, 3.11 or later. Leave empty to have one found or downloaded."),
            advanced=True,
        )
        self.addOutput(QgsProcessingOutputString("PYTHON", _("Python")))

    def processAlgorithm(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        index, wheels, base = (
            self.parameterAsString(parameters, name, context).strip()
            for name in ("INDEX", "WHEELS", "BASE_PYTHON")
        )
        if wheels and not any(Path(wheels).glob("*.whl")):
            raise QgsProcessingException(_("There are no .whl files in {path}.").format(path=wheels))
        interpreter.home().mkdir(parents=True, exist_ok=True)
        lock = QLockFile(str(interpreter.home() / "setup.lock"))
        lock.setStaleLockTime(0)
        if not lock.tryLock(0):
            raise QgsProcessingException(_("The set-up is already running. Wait for it to finish."))
        try:
            python = _Installer(index, wheels, feedback).install(base or _base_python())
        finally:
            lock.unlock()
        feedback.pushInfo(_("GeoHazard is ready."))
        if chosen := interpreter.chosen_by_user():
            feedback.pushWarning(
                _("Another Python is still used in its place: {path}, {origin}.").format(
                    path=chosen.path, origin=chosen.origin
                )
            )
        return {"PYTHON": str(python)}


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

    def processAlgorithm(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        python = which_python()
        feedback.pushInfo(f"GeoHazard {self.provider().versionInfo()}, QGIS {Qgis.version()}, {sys.platform}")
        feedback.pushInfo(_("The Python in use is {path}, {origin}.").format(**vars(python)))
        try:
            packages = survey(python, feedback, load=True)
        except QgsProcessingException as error:
            if feedback.isCanceled():
                raise
            problems = [str(error)]
        else:
            feedback.pushInfo(", ".join(f"{p['name']} {p['found']}" for p in packages if p["found"]))
            problems = [*found, remedy(python)] if (found := faults(packages)) else []
        for problem in problems:
            feedback.reportError(problem)
        if not problems:
            feedback.pushInfo(_("GeoHazard is ready."))
        return {"READY": not problems, "PYTHON": str(python.path), "PROBLEMS": "\n".join(problems)}


class _Installer:
    """Builds a new environment beside the one in use, so that a failure leaves that one working."""

    def __init__(self, index: str, wheels: str, feedback: QgsProcessingFeedback) -> None:
        self._steps = QgsProcessingMultiStepFeedback(4, feedback)
        self._step = 0
        self._said: list[str] = []
        self._offline = bool(wheels)
        self._downloads = interpreter.home() / "downloads"
        mirror = ["--index-url", index] if index else []
        self._source = [
            "--only-binary",
            ":all:",
            *(["--no-index", "--find-links", wheels] if wheels else mirror),
        ]
        self._uv_environment = interpreter.foreign_environment() | {
            "UV_CACHE_DIR": str(self._downloads / "cache"),
            "UV_PYTHON_INSTALL_DIR": str(interpreter.home() / "python"),
            "NO_COLOR": "1",
        }

    def install(self, base: str) -> Path:
        venv = Path(tempfile.mkdtemp(prefix="env-", dir=interpreter.home()))
        try:
            self._build(venv, base)
        except BaseException:
            shutil.rmtree(venv, ignore_errors=True)
            raise
        interpreter.mark_ready(venv)
        for folder in {self._downloads, *interpreter.home().glob("env-*")} - {venv}:
            shutil.rmtree(folder, ignore_errors=True)
        return interpreter.python_in(venv)

    def _build(self, venv: Path, base: str) -> None:
        python, own, tools = interpreter.python_in(venv), interpreter.qgis_own(), self._downloads / "tools"
        unreachable = (
            _("The folder must hold a wheel of every package, for this system and this version of Python.")
            if self._offline
            else _("Check the connection and the free space, or give a package mirror or a folder of wheels.")
        )
        self._begin(_("Getting the installer"))
        pip = [str(own.path), "-m", "pip", "--disable-pip-version-check"]
        no_pip = _("QGIS's Python has no pip. Install it: on Debian and Ubuntu, the package python3-pip.")
        self._run([*pip, "--version"], own.environment(), no_pip)
        target = ["--upgrade", "--no-user", "--no-cache-dir", "--target", str(tools)]
        self._run([*pip, "install", *target, *self._source, _UV], own.environment(), unreachable)
        uv = [str(next(tools.glob("*/uv.exe" if sys.platform == "win32" else "bin/uv")))]
        uv += ["--offline"] if self._offline else []

        self._begin(_("Making the environment"))
        no_python = _("Install Python 3.12, and give it under Advanced Parameters as the Python to build on.")
        self._run([*uv, "venv", "--no-project", "--python", base, str(venv)], self._uv_environment, no_python)

        self._begin(_("Installing the packages. This can take several minutes."))
        install = [*uv, "pip", "install", "--python", str(python), *self._source, "-r"]
        try:
            self._run([*install, str(interpreter.REQUIREMENTS)], self._uv_environment, unreachable)
        except QgsProcessingException:
            # An older system, or a mirror that lags, may have no wheel of a pinned version.
            if not any("No solution found" in line for line in self._said):
                raise
            self._steps.pushWarning(
                _("Some pinned versions are not available here. Trying others that suit.")
            )
            self._run([*install, str(ROOT / "exports" / "ranges.txt")], self._uv_environment, unreachable)

        self._begin(_("Trying the packages"))
        if found := faults(survey(Interpreter(python), self._steps, load=True)):
            raise QgsProcessingException(" ".join(found))

    def _begin(self, text: str) -> None:
        self._steps.setCurrentStep(self._step)
        self._steps.setProgressText(text)
        self._step += 1

    def _run(self, command: Sequence[str], environment: Mapping[str, str], advice: str) -> None:
        if run_program(command, environment, self._steps, self._log, self._log):
            raise QgsProcessingException(_("The set-up did not finish; the log says why.") + " " + advice)

    def _log(self, line: str) -> None:
        self._said.append(line)
        self._steps.pushConsoleInfo(line)


def _base_python() -> str:
    """QGIS's own Python is a sound base only on Linux. Elsewhere uv finds or downloads one."""
    suitable = sys.platform == "linux" and sys.version_info >= _LEAST_PYTHON
    return str(interpreter.qgis_own().path) if suitable else _PYTHON_FOR_UV
