"""Runs another program without blocking a cancel."""

from __future__ import annotations

import os
import queue
import signal
import subprocess  # nosec B404
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from qgis.core import QgsProcessingException, QgsProcessingFeedback

from .bundle import _

_SECONDS_BETWEEN_LOOKS = 0.05
_SECONDS_TO_TIDY_UP = 0.4
_NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def stop_if_cancelled(feedback: QgsProcessingFeedback) -> None:
    """Raises, so that a model or a script never goes on with outputs that were not written."""
    if feedback.isCanceled():
        raise QgsProcessingException(_("Stopped. Earlier outputs are unchanged."))


def run_program(
    command: Sequence[str | Path],
    environment: Mapping[str, str],
    feedback: QgsProcessingFeedback,
    on_output: Callable[[str], None],
    on_complaint: Callable[[str], None],
) -> int:
    """Hand over each line of stdout and of stderr as it comes, and return the exit code."""
    try:
        process = subprocess.Popen(  # nosec B603
            [str(word) for word in command],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
            creationflags=_NO_CONSOLE,
        )
    except OSError as error:
        raise QgsProcessingException(
            _("{program} could not be started: {reason}.").format(program=command[0], reason=error.strerror)
        ) from None
    lines: queue.SimpleQueue[tuple[IO[str], str | None]] = queue.SimpleQueue()
    open_streams = {process.stdout, process.stderr}
    for each in open_streams:
        threading.Thread(target=_forward, args=(each, lines), daemon=True).start()
    try:
        while open_streams:
            stop_if_cancelled(feedback)
            try:
                stream, line = lines.get(timeout=_SECONDS_BETWEEN_LOOKS)
            except queue.Empty:
                if process.poll():
                    # It died, and a child that outlives it holds the pipes open.
                    _stop(process)
                continue
            if line is None:
                open_streams.remove(stream)
            else:
                (on_output if stream is process.stdout else on_complaint)(line)
    except BaseException:
        _stop(process)
        raise
    return process.wait()


def _forward(stream: IO[str], lines: queue.SimpleQueue[tuple[IO[str], str | None]]) -> None:
    with stream:
        for line in stream:
            lines.put((stream, line.rstrip()))
    lines.put((stream, None))


def _stop(process: subprocess.Popen[str]) -> None:
    """End the process and its children."""
    if sys.platform == "win32":
        taskkill = str(Path(os.environ["SYSTEMROOT"], "System32", "taskkill.exe"))
        command = [taskkill, "/F", "/T", "/PID", str(process.pid)]
        subprocess.run(command, capture_output=True, creationflags=_NO_CONSOLE)  # nosec B603
    else:
        for request in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
                os.killpg(process.pid, request)
                process.wait(_SECONDS_TO_TIDY_UP)
    process.wait()
