"""Runs another program without blocking a cancel. Needs no QGIS."""

from __future__ import annotations

import os
import queue
import signal
import subprocess  # nosec B404
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from .bundle import _

_SECONDS_BETWEEN_LOOKS = 0.05
_SECONDS_TO_TIDY_UP = 0.4
_NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)


class Failure(Exception):
    """Its message is for the user. ``questions`` are what the core must know before it can go on."""

    def __init__(self, message: str, questions: Sequence[dict[str, Any]] = ()) -> None:
        super().__init__(message)
        self.questions = questions


class Feedback:
    """Listens to nothing. It has the methods of QgsProcessingFeedback that are used, which can stand in."""

    def isCanceled(self) -> bool:
        return False

    def setProgress(self, percent: float) -> None: ...

    def setProgressText(self, text: str) -> None: ...

    def pushWarning(self, text: str) -> None: ...

    def pushConsoleInfo(self, text: str) -> None: ...


def stop_if_cancelled(feedback: Feedback) -> None:
    """Raises, so that a model or a script never goes on with outputs that were not written."""
    if feedback.isCanceled():
        raise Failure(_("Stopped. Earlier outputs are unchanged."))


class Program:
    """A running program, spoken to in lines of UTF-8."""

    def __init__(self, command: Sequence[str | Path], environment: Mapping[str, str]) -> None:
        try:
            self._process = subprocess.Popen(  # nosec B603
                [str(word) for word in command],
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                start_new_session=True,
                creationflags=_NO_CONSOLE,
            )
        except OSError as error:
            message = _("{program} could not be started: {reason}.")
            raise Failure(message.format(program=command[0], reason=error.strerror)) from None
        self._input: Any = self._process.stdin
        self._lines: queue.SimpleQueue[tuple[IO[str], str | None]] = queue.SimpleQueue()
        self._open = {self._process.stdout, self._process.stderr}
        for stream in self._open:
            threading.Thread(target=self._forward, args=(stream,), daemon=True).start()

    def is_running(self) -> bool:
        return self._process.poll() is None

    def tell(self, line: str) -> None:
        # If it has died, reading its lines will say so.
        with suppress(OSError, ValueError):
            print(line, file=self._input, flush=True)

    def lines(self, feedback: Feedback) -> Iterator[tuple[str, bool]]:
        """Each line as it comes, and whether it came on stderr, until the program ends. Cancel ends it."""
        quiet = 0.0
        while self._open:
            if feedback.isCanceled():
                self.stop()
                stop_if_cancelled(feedback)
            try:
                stream, line = self._lines.get(timeout=_SECONDS_BETWEEN_LOOKS)
            except queue.Empty:
                quiet += 0 if self.is_running() else _SECONDS_BETWEEN_LOOKS
                if quiet > _SECONDS_TO_TIDY_UP:
                    # It has ended, and a child that outlives it holds the pipes open.
                    self.stop()
                    return
                continue
            if line is None:
                self._open.remove(stream)
            else:
                yield line, stream is self._process.stderr

    def wait(self) -> int:
        """The exit code."""
        with suppress(OSError):
            self._input.close()
        return self._process.wait()

    def stop(self) -> None:
        """End the process and its children."""
        if sys.platform != "win32":
            for request in (signal.SIGTERM, signal.SIGKILL):
                with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
                    os.killpg(self._process.pid, request)
                    self._process.wait(_SECONDS_TO_TIDY_UP)
        elif self.is_running():
            taskkill = str(Path(os.environ["SYSTEMROOT"], "System32", "taskkill.exe"))
            command = [taskkill, "/F", "/T", "/PID", str(self._process.pid)]
            subprocess.run(command, capture_output=True, creationflags=_NO_CONSOLE)  # nosec B603
            self._process.kill()
        self.wait()

    def _forward(self, stream: IO[str]) -> None:
        with stream:
            for line in stream:
                self._lines.put((stream, line.rstrip()))
        self._lines.put((stream, None))
