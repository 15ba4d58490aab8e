"""The panel's requests to its worker: one at a time, in the background."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from qgis.core import QgsMessageLog, QgsProcessingException
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ..pool import current
from ..process import Failure, Feedback
from ..threads import on_main_thread
from ..worker import Worker

Answer = dict[str, Any]


@dataclass
class Job:
    """Its functions run on the main thread. ``details`` runs at its turn, and gives None to skip it."""

    action: str
    details: Callable[[], dict[str, Any] | None]
    done: Callable[[Answer], None]
    failed: Callable[[Failure], None] | None = None


class Jobs(QObject):
    progressed = pyqtSignal(str, float)
    failed = pyqtSignal(object)
    busy_changed = pyqtSignal(bool)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._worker: Worker | None = None
        self._waiting: dict[str, Job] = {}
        self._running: _Progress | None = None
        self.is_finishing = False
        """Whether an answer is being put on show."""

    def add(self, name: str, job: Job) -> None:
        """It takes the place of a waiting job of that name, so that a dragged slider asks only once more."""
        self._waiting[name] = job
        self._start_next()

    def is_busy(self) -> bool:
        return self._running is not None or bool(self._waiting)

    def process(self) -> int | None:
        """The id of the living worker. What it has assessed goes when that changes."""
        return self._worker.pid if self._worker and self._worker.is_running() else None

    def cancel(self) -> None:
        self._waiting.clear()
        if self._running:
            self._running.is_cancelled = True

    def close(self) -> None:
        self.cancel()
        if self._worker:
            self._worker.stop()

    def _start_next(self) -> None:
        while self._running is None and self._waiting:
            job = self._waiting.pop(next(iter(self._waiting)))
            self._running = _Progress(self)
            try:
                details = job.details()
            except (Failure, QgsProcessingException, OSError) as error:
                details = None
                self._fail(job, Failure(str(error)))
            if details is None:
                self._running = None
            else:
                self._worker = current(self._worker)
                arguments = (job, details, self._worker, self._running)
                threading.Thread(target=self._work, args=arguments, daemon=True).start()
        self.busy_changed.emit(self.is_busy())

    def _work(self, job: Job, details: dict[str, Any], worker: Worker, progress: _Progress) -> None:
        outcome: Answer | Failure
        try:
            outcome = worker.ask(job.action, progress, **details)
        except Failure as failure:
            outcome = failure
        on_main_thread(lambda: self._finish(job, outcome))

    def _finish(self, job: Job, outcome: Answer | Failure) -> None:
        self.is_finishing = True
        try:
            if isinstance(outcome, Failure):
                self._fail(job, outcome)
            else:
                job.done(outcome)
        finally:
            self._running, self.is_finishing = None, False
            self._start_next()

    def _fail(self, job: Job, failure: Failure) -> None:
        if job.failed:
            job.failed(failure)
        self.failed.emit(failure)


class _Progress(Feedback):
    def __init__(self, jobs: Jobs) -> None:
        self.is_cancelled, self._jobs, self._stage = False, jobs, ""

    def isCanceled(self) -> bool:
        return self.is_cancelled

    def setProgressText(self, text: str) -> None:
        self._stage = text

    def setProgress(self, percent: float) -> None:
        self._jobs.progressed.emit(self._stage, percent)

    def pushConsoleInfo(self, text: str) -> None:
        QgsMessageLog.logMessage(text, "GeoHazard", notifyUser=False)
