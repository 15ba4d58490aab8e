"""The process in which the core runs, kept alive between calls to save its imports. Needs no QGIS."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from .bundle import _, language
from .interpreter import Interpreter
from .process import Failure, Feedback, Program

_LAST_LINES = 25


class Worker:
    """Answers one request at a time, on any thread. After a cancel or a crash it starts again when needed."""

    def __init__(self, python: Interpreter) -> None:
        self.python = python
        self.environment = python.environment()
        self.pid: int | None = None
        self._program: Program | None = None

    def run(self, arguments: Sequence[str], outputs: Iterable[Path], feedback: Feedback) -> dict[str, Any]:
        """The core's result for a command line."""
        try:
            return self.ask("run", feedback, arguments=arguments)
        except Failure:
            _remove_unfinished(outputs, self.pid)
            raise

    def ask(self, action: str, feedback: Feedback, **details: Any) -> dict[str, Any]:
        """The answer to one of the requests in ``launch.py``, with its ``warnings``."""
        if not self.is_running():
            self._start(action)
        program: Any = self._program
        request = {"action": action, "details": details, "language": language(), "folder": Path.cwd()}
        program.tell(json.dumps(request, default=str))
        stage, warnings, complaints = "", [], []
        for line, is_complaint in program.lines(feedback):
            event = {} if is_complaint else _event(line)
            kind = event.get("event")
            if is_complaint:
                complaints.append(line)
            elif kind == "started":
                self.pid = event["pid"]
            elif kind == "progress":
                if event["stage"] != stage:
                    feedback.setProgressText(stage := event["stage"])
                feedback.setProgress(100 * event["done"] / max(event["total"], 1))
            elif kind == "warning":
                warnings.append(event["message"])
                feedback.pushWarning(event["message"])
            elif kind == "error":
                raise Failure(event["message"], event.get("questions", ()))
            elif kind == "result":
                return event | {"warnings": warnings}
            else:
                feedback.pushConsoleInfo(line)
        for line in complaints[-_LAST_LINES:]:
            feedback.pushConsoleInfo(line)
        raise Failure(self._explain(action, program.wait(), complaints[-1] if complaints else ""))

    def faults(self, feedback: Feedback, load: bool = False) -> list[str]:
        """A sentence for each package that the core needs and this Python lacks."""
        packages = self.ask("packages", feedback, load=load)["packages"]
        feedback.pushConsoleInfo(
            ", ".join(f"{each['name']} {each['found']}" for each in packages if each["found"])
        )
        sentences = {
            "old": _("{name} is version {found}, and {least} or later is needed."),
            "broken": _("{name} is installed but does not work: {reason}"),
        }
        found = [
            sentences[each["problem"]].format(**each) for each in packages if each["problem"] in sentences
        ]
        if missing := [each["name"] for each in packages if each["problem"] == "missing"]:
            found.append(_("These packages are not installed: {names}.").format(names=", ".join(missing)))
        return found

    def is_running(self) -> bool:
        return self._program is not None and self._program.is_running()

    def stop(self) -> None:
        if self._program is not None and self._program.is_running():
            self._program.stop()

    def __enter__(self) -> Worker:
        return self

    def __exit__(self, *_error: object) -> None:
        self.stop()

    def _start(self, action: str) -> None:
        python = self.python
        if not python.path.is_file():
            raise Failure(_("There is no file {path}.").format(path=python.path) + " " + python.remedy())
        self.pid, self._program = None, Program(python.launch(), self.environment)
        if action != "packages" and python.of_qgis and not python.packages and self.faults(Feedback()):
            self.stop()
            raise Failure(_("GeoHazard is not set up yet.") + " " + python.remedy())

    def _explain(self, action: str, code: int, last_words: str) -> str:
        if self.pid is None:
            silent = _("{path} did not answer as a Python should.").format(path=self.python.path)
            return f"{silent} {self.python.remedy()}"
        if code != 1 or not last_words:
            return _(
                "The computation was ended from outside, or ran out of memory (exit code {code}). Earlier "
                "outputs are unchanged. Try a larger cell size, or close other programs."
            ).format(code=code)
        with Worker(self.python) as another:
            if action != "packages" and (found := another.faults(Feedback())):
                return " ".join([*found, self.python.remedy()])
        return _(
            "The computation failed unexpectedly: {reason}. Earlier outputs are unchanged. Run 'Check the "
            "installation' and, if it finds nothing, please report this with the log."
        ).format(reason=last_words)


def _event(line: str) -> dict[str, Any]:
    """Nothing for what a library printed, or for a line cut short by the worker's death."""
    with suppress(ValueError):
        if line.startswith('{"event"'):
            return json.loads(line)
    return {}


def _remove_unfinished(outputs: Iterable[Path], pid: int | None) -> None:
    """A worker that was killed could not remove the folders in which it was writing."""
    pattern = f".geohazard-{pid}-*"
    for output in outputs:
        for folder in [*output.parent.glob(pattern), *output.glob(pattern), *output.glob(f"*/{pattern}")]:
            # Killed while swapping files, it holds an earlier output, which the next run puts back.
            if not (folder / ".earlier").exists():
                shutil.rmtree(folder, ignore_errors=True)
