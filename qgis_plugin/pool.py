"""Which Python the core runs in, and the worker that is kept waiting for the next algorithm."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from weakref import WeakSet

from qgis.core import QgsApplication, QgsSettings

from .bundle import _
from .environment import installed
from .interpreter import Interpreter, qgis_own
from .process import Failure
from .worker import Worker

VARIABLE = "GEOHAZARD_PYTHON"
SETTING = "MINEWATER_PYTHON"

_waiting: deque[Worker] = deque()
_all: WeakSet[Worker] = WeakSet()


def home() -> Path:
    """In the user's profile, and outside the plugin's folder, which an upgrade replaces."""
    return Path(QgsApplication.qgisSettingsDirPath(), "geohazard")


def which_python() -> Interpreter:
    setting = QgsSettings().value(f"Processing/Configuration/{SETTING}", "", type=str)
    for path, origin in (
        (os.environ.get(VARIABLE), _("named by the variable {name}").format(name=VARIABLE)),
        (setting, _("named in Settings > Options > Processing > Providers")),
    ):
        if path:
            return Interpreter(Path(path).expanduser(), origin, chosen_by_user=True)
    return installed(home()) or qgis_own()


def current(worker: Worker | None) -> Worker:
    """That worker, or a new one if the choice of Python has changed."""
    python = which_python()
    if worker is not None and (worker.python, worker.environment) == (python, python.environment()):
        return worker
    if worker is not None:
        worker.stop()
    _all.add(worker := Worker(python))
    return worker


@contextmanager
def lent_worker() -> Iterator[Worker]:
    """Algorithms that run side by side get a worker each. One is kept afterwards."""
    waiting = None
    with suppress(IndexError):
        waiting = _waiting.pop()
    worker = current(waiting)
    try:
        yield worker
    except Failure:
        raise
    except BaseException:
        # It may still be answering.
        worker.stop()
        raise
    finally:
        if _waiting:
            worker.stop()
        else:
            _waiting.append(worker)


def stop_workers() -> None:
    """Before the plugin or its packages are replaced: Windows cannot delete a library that is loaded."""
    for worker in list(_all):
        worker.stop()
