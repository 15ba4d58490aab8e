"""A second Python that works on the other core. Threads cannot, where the work is in Python itself.

Unlike ``multiprocessing``, it never imports the user's script. It ends when its input closes, so it does not
outlive its parent even if that is killed.
"""

import os
import pickle  # nosec B403: only between this process and its own child, over pipes
import subprocess  # nosec B404
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import cloudpickle

from geohazard.terms.garbage import collect_seldom
from geohazard.terms.threads import cores

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class SecondProcess:
    """Does one call at a time, in order. A call that has not begun can be cancelled and done here."""

    def __init__(self) -> None:
        self._process: Any = subprocess.Popen(  # nosec B603
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._feeder = ThreadPoolExecutor(1)
        self._loaded: set[str] = set()

    @staticmethod
    def possible() -> bool:
        """Inside a program such as QGIS, ``sys.executable`` can be that program."""
        return cores() > 1 and Path(sys.executable or "").name.lower().startswith("python")

    def submit(self, call: Callable[[], Any]) -> Future[Any]:
        """The future gives what the call returns, or raises if it failed in any way."""
        return self._feeder.submit(self._exchange, cloudpickle.dumps(call))

    def load(self, module: str) -> None:
        """Import a module there. Calls wait behind this, so nobody waits for one that is still importing."""
        if module not in self._loaded:
            self._loaded.add(module)
            self.submit(lambda: import_module(module).__name__)

    def close(self) -> None:
        self._process.kill()
        self._feeder.shutdown(cancel_futures=True)
        with suppress(OSError), self._process:
            pass

    def _exchange(self, call: bytes) -> Any:
        pickle.dump(call, self._process.stdin)
        self._process.stdin.flush()
        return pickle.loads(pickle.load(self._process.stdout))  # nosec B301


def serve() -> None:
    collect_seldom()
    with os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 1)  # What a library prints must not mix with the answers.
        while True:
            call = pickle.load(sys.stdin.buffer)  # nosec B301
            try:
                answer = pickle.dumps(pickle.loads(call)())  # nosec B301
            except Exception:  # The parent does the call again, and meets the error itself.
                answer = b""
            pickle.dump(answer, answers)
            answers.flush()
