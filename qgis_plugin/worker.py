"""Runs the core in a worker process, and turns its lines of JSON into Processing's feedback."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingException, QgsProcessingFeedback

from . import interpreter
from .bundle import ROOT, _, language
from .interpreter import Interpreter
from .process import run_program

_LAST_LINES = 25

_complete: set[Interpreter] = set()
"""Those already seen to have every package."""


def run_command(
    arguments: Sequence[str], outputs: Iterable[Path], feedback: QgsProcessingFeedback
) -> dict[str, Any]:
    """The core's result for a command line, with its ``warnings``."""
    listener = _Listener(feedback)
    try:
        return listener.follow(_ready_python(), ["run", *arguments])
    except QgsProcessingException:
        _remove_unfinished(outputs, listener.pid)
        raise


def look_of_zoning(path: str, feedback: QgsProcessingFeedback) -> dict[str, Any]:
    """How to draw a zoning raster that was made outside QGIS."""
    return _Listener(feedback).follow(_ready_python(), ["look", path, language()])["look"]


def which_python() -> Interpreter:
    return interpreter.chosen_by_user() or interpreter.managed() or interpreter.qgis_own()


def survey(python: Interpreter, feedback: QgsProcessingFeedback, load: bool = False) -> list[dict[str, str]]:
    """What that Python has of each package that the core needs."""
    return _Listener(feedback).follow(python, ["try" if load else "find"])["packages"]


def faults(packages: Sequence[dict[str, str]]) -> list[str]:
    sentences = {
        "old": _("{name} is version {found}, and {least} or later is needed."),
        "broken": _("{name} is installed but does not work: {reason}"),
    }
    found = [sentences[each["problem"]].format(**each) for each in packages if each["problem"] in sentences]
    if missing := [each["name"] for each in packages if each["problem"] == "missing"]:
        found.append(_("These packages are not installed: {names}.").format(names=", ".join(missing)))
    return found


def remedy(python: Interpreter) -> str:
    if python == interpreter.chosen_by_user():
        return _(
            "The Python in use is {path}, {origin}. Install GeoHazard's packages there, or remove that "
            "choice and run 'Set up GeoHazard'."
        ).format(path=python.path, origin=python.origin)
    return _(
        "Run 'Set up GeoHazard' (minewater:setup) in the Processing toolbox, under GeoHazard Mine Water > "
        "Getting started."
    )


def _ready_python() -> Interpreter:
    python = which_python()
    if python.of_qgis and python not in _complete:
        if faults(survey(python, QgsProcessingFeedback())):
            raise QgsProcessingException(_("GeoHazard is not set up yet.") + " " + remedy(python))
        _complete.add(python)
    return python


class _Listener:
    def __init__(self, feedback: QgsProcessingFeedback) -> None:
        self.pid: int | None = None
        self._feedback = feedback
        self._stage = ""
        self._warnings: list[str] = []
        self._outcome: dict[str, Any] = {}

    def follow(self, python: Interpreter, arguments: Sequence[str]) -> dict[str, Any]:
        if not python.path.is_file():
            missing = _("There is no file {path}.").format(path=python.path)
            raise QgsProcessingException(f"{missing} {remedy(python)}")
        command = [str(python.path), "-I", "-X", "utf8", str(ROOT / "launch.py"), *arguments]
        complaints: list[str] = []
        code = run_program(command, python.environment(), self._feedback, self._hear, complaints.append)
        if self._outcome.get("event") == "result":
            return self._outcome | {"warnings": self._warnings}
        if self._outcome:
            raise QgsProcessingException(self._outcome["message"])
        for line in complaints[-_LAST_LINES:]:
            self._feedback.pushConsoleInfo(line)
        raise QgsProcessingException(self._explain(python, code, complaints[-1] if complaints else ""))

    def _explain(self, python: Interpreter, code: int, last_words: str) -> str:
        if self.pid is None:
            silent = _("{path} did not answer as a Python should.").format(path=python.path)
            return f"{silent} {remedy(python)}"
        if code != 1 or not last_words:
            return _(
                "The computation was ended from outside, or ran out of memory (exit code {code}). Earlier "
                "outputs are unchanged. Try a larger cell size, or close other programs."
            ).format(code=code)
        if found := faults(survey(python, QgsProcessingFeedback())):
            return " ".join([*found, remedy(python)])
        return _(
            "The computation failed unexpectedly: {reason}. Earlier outputs are unchanged. Run 'Check the "
            "installation' and, if it finds nothing, please report this with the log."
        ).format(reason=last_words)

    def _hear(self, line: str) -> None:
        if not line.startswith('{"event"'):
            self._feedback.pushConsoleInfo(line)
            return
        try:
            event = json.loads(line)
        except ValueError:
            return  # Cut short by the worker's death, which is reported next.
        if event["event"] == "started":
            self.pid = event["pid"]
        elif event["event"] == "progress":
            if event["stage"] != self._stage:
                self._stage = event["stage"]
                self._feedback.setProgressText(self._stage)
            self._feedback.setProgress(100 * event["done"] / max(event["total"], 1))
        elif event["event"] == "warning":
            self._warnings.append(event["message"])
            self._feedback.pushWarning(event["message"])
        else:
            self._outcome = event


def _remove_unfinished(outputs: Iterable[Path], pid: int | None) -> None:
    """A worker that was killed could not remove the folders in which it was writing."""
    pattern = f".geohazard-{pid}-*"
    for output in outputs:
        for folder in [*output.parent.glob(pattern), *output.glob(pattern), *output.glob(f"*/{pattern}")]:
            # Killed in the instant of swapping files, it holds the only copy of an earlier output.
            if not (folder / ".earlier").exists():
                shutil.rmtree(folder, ignore_errors=True)
