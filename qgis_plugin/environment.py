"""Installs the pinned packages in a folder of their own, from an index or from a folder. Needs no QGIS."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import sys
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from .bundle import ROOT, _
from .interpreter import Interpreter, foreign_environment, python_in, qgis_own
from .process import Failure, Feedback, Program
from .worker import Worker

PYTHON_ARCHIVE = "python-windows.zip"
"""In a folder of wheels: the Python that they are for."""

_REQUIREMENTS = ROOT / "requirements.txt"
_LEAST_PYTHON = (3, 11)
_UV = "uv>=0.8,<1"
_PYTHON_FOR_UV = "3.12"


def installed(home: Path) -> Interpreter | None:
    """The environment that the set-up finished, if it suits this version of the plugin and of QGIS."""
    try:
        ready = json.loads((home / "ready.json").read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return None
    python = _interpreter_in(home / ready["folder"])
    return python if ready["requirements"] == _fingerprint() and python.path.exists() else None


def _interpreter_in(folder: Path) -> Interpreter:
    origin = _("installed by the set-up")
    if (folder / "packages").is_dir():
        return replace(qgis_own(), origin=origin, packages=folder / "packages")
    return Interpreter(python_in(folder), origin)


def _fingerprint() -> str:
    """The packages may rest on QGIS's Python, which an upgrade of QGIS can change."""
    return hashlib.sha256(_REQUIREMENTS.read_bytes() + bytes(sys.version_info[:2])).hexdigest()


class Installer:
    """Builds a new environment beside the one in use, so that a failure leaves that one working."""

    # On Windows and macOS a virtual environment cannot find the libraries of QGIS's Python.
    venv_on_qgis = sys.platform == "linux"

    def __init__(self, home: Path, feedback: Feedback, index: str = "", wheels: str = "") -> None:
        self._home, self._feedback, self._index, self._wheels = home, feedback, index, wheels
        self._folder = home / f"env-{os.urandom(4).hex()}"
        self._downloads = home / "downloads"
        self._said: list[str] = []

    def install(self, base: str = "") -> Interpreter:
        """``base`` is the Python to build on, if the user named one."""
        self._folder.mkdir(parents=True)
        try:
            python = self._build(Interpreter(Path(base)) if base else self._base())
        except BaseException:
            shutil.rmtree(self._folder, ignore_errors=True)
            raise
        draft = self._home / "ready.new"
        ready = {"folder": self._folder.name, "requirements": _fingerprint()}
        draft.write_text(json.dumps(ready), encoding="utf-8")
        draft.replace(draft.with_suffix(".json"))
        for folder in {self._downloads, *self._home.glob("env-*")} - {self._folder}:
            shutil.rmtree(folder, ignore_errors=True)
        return python

    def _base(self) -> Interpreter:
        """The folder's Python, else QGIS's. Only where that is too old is one looked for, or downloaded."""
        self._feedback.setProgressText(_("Making the environment"))
        # Two levels down, because a Python takes a pyvenv.cfg in the folder above it for its own.
        own, archive = self._folder / "base" / "python", Path(self._wheels, PYTHON_ARCHIVE)
        if self._wheels and sys.platform == "win32" and archive.is_file():
            try:
                with zipfile.ZipFile(archive) as zipped:
                    zipped.extractall(own)
            except (OSError, zipfile.BadZipFile) as error:
                message = _("{path} could not be unpacked: {reason}. Check the free space, or copy it again.")
                raise Failure(message.format(path=archive, reason=error)) from None
            return Interpreter(own / "python.exe")
        if sys.version_info >= _LEAST_PYTHON:
            return qgis_own()
        tools = self._downloads / "tools"
        self._pip(qgis_own(), tools, "--upgrade", _UV)
        uv = next(tools.glob("*/uv.exe" if sys.platform == "win32" else "bin/uv"))
        places = {"UV_CACHE_DIR": self._downloads / "uv", "UV_PYTHON_INSTALL_DIR": self._home / "python"}
        self._run(
            [uv, "venv", "--no-project", "--seed", "--python", _PYTHON_FOR_UV, *self._source(), own],
            foreign_environment() | {name: str(path) for name, path in places.items()},
            _(
                "The Python of this QGIS is too old, and no other was found. Use QGIS 3.40 or later, or a "
                "folder that holds a Python, or install Python 3.12 and give it as the Python to build on."
            ),
        )
        return Interpreter(python_in(own))

    def _build(self, base: Interpreter) -> Interpreter:
        if base.of_qgis and not self.venv_on_qgis:
            packages = self._folder / "packages"
        else:
            advice = _(
                "Install Python 3.12, and give it under Advanced Parameters as the Python to build on."
            )
            self._run([base.path, "-m", "venv", "--without-pip", self._folder], base.environment(), advice)
            pattern = "Lib/site-packages" if sys.platform == "win32" else "lib/*/site-packages"
            packages = next(self._folder.glob(pattern))
        self._feedback.setProgressText(_("Installing the packages. This can take several minutes."))
        try:
            self._pip(base, packages, "--no-deps", "-r", _REQUIREMENTS)
        except Failure:
            # An older system, or a mirror that lags, may have no wheel of a pinned version.
            if not any("No matching distribution" in line for line in self._said):
                raise
            self._feedback.pushWarning(
                _("Some pinned versions are not available here. Trying others that suit.")
            )
            self._pip(base, packages, "-r", ROOT / "exports" / "ranges.txt")
        self._feedback.setProgressText(_("Trying the packages"))
        with Worker(_interpreter_in(self._folder)) as worker:
            if found := worker.faults(self._feedback, load=True):
                raise Failure(" ".join(found))
        return worker.python

    def _source(self) -> list[str]:
        if self._wheels:
            return ["--no-index", "--find-links", self._wheels]
        return ["--index-url", self._index] if self._index else []

    def _pip(self, python: Interpreter, target: Path, *wanted: str | Path) -> None:
        pip: list[str | Path] = [python.path, "-X", "utf8", "-m", "pip", "--disable-pip-version-check"]
        no_pip = _("{path} has no pip. Install it: on Debian and Ubuntu, the package python3-pip.")
        self._run([*pip, "--version"], python.environment(), no_pip.format(path=python.path))
        # The cache lets a broken download go on from where it stopped.
        places: list[str | Path] = ["--no-user", "--target", target, "--cache-dir", self._downloads / "pip"]
        manner = ["--no-input", "--no-compile", "--progress-bar", "off", "--only-binary", ":all:"]
        self._run(
            [*pip, "install", *places, *manner, *self._source(), *wanted],
            python.environment(),
            _("The folder must hold a wheel of every package, for this system and this version of Python.")
            if self._wheels
            else _(
                "Check the connection and the free space, or give a package mirror or a folder of wheels."
            ),
        )

    def _run(self, command: Sequence[str | Path], environment: Mapping[str, str], advice: str) -> None:
        program, fetched = Program(command, environment), 0
        expected = len(_REQUIREMENTS.read_bytes().splitlines())
        for line, _is_complaint in program.lines(self._feedback):
            self._said.append(line)
            self._feedback.pushConsoleInfo(line)
            if line.startswith(("Collecting", "Processing")):
                fetched += 1
                self._feedback.setProgress(100 * min(fetched / expected, 1))
        if program.wait():
            raise Failure(_("The set-up did not finish; the log says why.") + " " + advice)
