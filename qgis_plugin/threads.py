"""Lets work in the background call on the main thread, which owns the project and the widgets."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from qgis.PyQt.QtCore import QObject, pyqtSignal, pyqtSlot


class _Courier(QObject):
    sent = pyqtSignal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self.sent.connect(self._deliver)

    @pyqtSlot(object, object)
    def _deliver(self, function: Callable[[], Any], done: Future[None]) -> None:
        try:
            function()
        finally:
            done.set_result(None)


_courier = _Courier()


def on_main_thread(function: Callable[[], Any]) -> Future[None]:
    """Calls are made in the order given, and at once from the main thread itself."""
    done: Future[None] = Future()
    _courier.sent.emit(function, done)
    return done
