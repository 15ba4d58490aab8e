"""Shows a running task to a person, or to a program."""

import json
import os
import sys
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from geohazard.errors import GeohazardWarning, Question
from geohazard.results.result import Result
from geohazard.terms.plain import plain
from geohazard.terms.text import _

_SECONDS_BETWEEN_EVENTS = 0.1
_SECONDS_BETWEEN_LOG_LINES = 5.0


def _streams_meet() -> bool:
    try:
        return os.path.sameopenfile(sys.stdout.fileno(), sys.stderr.fileno())
    except (OSError, AttributeError):
        return False


class Terminal:
    """Results on stdout; progress, warnings and errors on stderr.

    Where both go to one place, warnings wait for the end, and those that the summary gives are left to it.
    """

    def __init__(self, as_json: bool = False) -> None:
        self._as_json = as_json
        self._warnings: list[str] = []
        self._held: list[str] = []
        self._holds = not as_json and _streams_meet()
        self._bar: Any = None
        self._stage = ""
        self._logged = time.monotonic()

    def progress(self, stage: str, done: int, total: int) -> None:
        if sys.stderr.isatty():
            self._draw_bar(stage, done, total)
        elif time.monotonic() - self._logged > _SECONDS_BETWEEN_LOG_LINES:
            self._logged = time.monotonic()
            print(f"{stage}: {done}/{total}", file=sys.stderr, flush=True)

    def warning(self, message: str) -> None:
        self._warnings.append(message)
        self._held.append(message)
        if not self._holds:
            self._print_warnings()

    def error(self, message: str, questions: Sequence[Question] = ()) -> None:
        self.close()
        print(_("Error: {message}").format(message=message), file=sys.stderr)
        if self._as_json and questions:
            print(json.dumps({"error": message, "questions": plain(questions)}, indent=2))

    def result(self, result: Result) -> None:
        said = tuple(filter(None, map(str.strip, result.summary)))
        self._held = [text for text in self._held if not any(f": {text}".endswith(f": {s}") for s in said)]
        self.close()
        if self._as_json:
            print(json.dumps(result.to_dict() | {"warnings": self._warnings}, indent=2))
            return
        for line in result.summary:
            # An alert heads the summary, and need not come again under its map.
            if line == line.strip() or line.strip() not in result.summary:
                print(line)
        paths = dict.fromkeys(result.files.values())
        for path in paths:
            if not paths.keys() & set(path.parents):
                print(_("Wrote {path}").format(path=path))

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None
        self._print_warnings()

    def _print_warnings(self) -> None:
        while self._held:
            print(_("Warning: {message}").format(message=self._held.pop(0)), file=sys.stderr)

    def _draw_bar(self, stage: str, done: int, total: int) -> None:
        if self._bar is None:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

            label = TextColumn("{task.description}", markup=False)
            columns = (label, BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
            self._bar = Progress(*columns, console=Console(stderr=True), transient=True)
            self._bar.add_task(stage)
            self._bar.start()
        (task,) = self._bar.task_ids
        if stage != self._stage:
            self._stage = stage
            self._bar.reset(task, description=stage)
        self._bar.update(task, completed=done, total=total)


class Events:
    """One JSON object a line on stdout, with an ``event`` of progress, warning, error or result."""

    def __init__(self) -> None:
        self._stage = ""
        self._sent = 0.0

    def progress(self, stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        if stage != self._stage or done == total or now - self._sent > _SECONDS_BETWEEN_EVENTS:
            self._stage, self._sent = stage, now
            self._send("progress", stage=stage, done=done, total=total)

    def warning(self, message: str) -> None:
        self._send("warning", message=message)

    def error(self, message: str, questions: Sequence[Question] = ()) -> None:
        self._send("error", message=message, **({"questions": questions} if questions else {}))

    def result(self, result: Result) -> None:
        self._send("result", **result.to_dict())

    def close(self) -> None:
        sys.stdout.flush()

    def _send(self, event: str, **content: Any) -> None:
        print(json.dumps({"event": event} | plain(content)), flush=True)


@contextmanager
def warnings_shown_on(display: Events | Terminal) -> Iterator[None]:
    """Each text once."""
    shown: set[str] = set()

    def show_once(message: Warning | str, *_where: Any, **_more: Any) -> None:
        if str(message) not in shown:
            shown.add(str(message))
            display.warning(str(message))

    with warnings.catch_warnings():
        warnings.simplefilter("always", GeohazardWarning)
        warnings.showwarning = show_once
        yield
