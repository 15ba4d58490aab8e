"""Remembers the results of costly pure functions, so that a rerun redoes only what has changed."""

import hashlib
import json
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, wraps
from importlib.metadata import version
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numpy as np

from geohazard import errors
from geohazard.terms.codec import decode, digest, encode
from geohazard.terms.text import current_language

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")
_LIBRARIES = ("numpy", "scipy", "pandas", "shapely", "scikit-learn")
_current: ContextVar["Cache | None"] = ContextVar("cache", default=None)


@dataclass(frozen=True, eq=False)
class Entry:
    """A result, the (class name, text) of each warning that came with it, and the keys of its parts."""

    result: Any
    warned: list[tuple[str, str]]
    parts: list[str]


class Cache:
    """Entries in memory, and those that an earlier run left in ``folder``."""

    def __init__(self) -> None:
        self.folder: Path | None = None
        self.entries: dict[str, Entry] = {}
        self.used: list[str] = []
        self.made: set[str] = set()

    def answer(self, key: str, compute: Callable[[], Any]) -> Any:
        if entry := self.entries.get(key) or self._load(key):
            self.used += entry.parts
        else:
            start = len(self.used)
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", errors.GeohazardWarning)
                result = compute()
            warned = [(each.category.__name__, str(each.message)) for each in caught]
            entry = Entry(result, warned, self.used[start:])
            self.made.add(key)
        self.entries[key] = entry
        self.used.append(key)
        for name, message in entry.warned:
            warnings.warn(message, getattr(errors, name, RuntimeWarning), stacklevel=3)
        return entry.result

    def save(self, stage: Callable[[Path], Path]) -> list[Path]:
        """Write the entries of this run that the folder lacks, and return its files that were not used."""
        if self.folder is None:
            return []
        paths = {key: self.folder / f"{key}.npz" for key in self.used}
        for key, path in paths.items():
            if key in self.entries and (key in self.made or not path.exists()):
                arrays: list[np.ndarray] = []
                with suppress(TypeError):  # What is too large for memory is not kept on disk either.
                    tree = json.dumps([key, encode(self.entries[key], arrays)])
                    np.savez(stage(path), np.frombuffer(tree.encode(), np.uint8), *arrays)
        return sorted(set(self.folder.glob("?" * 32 + ".npz")) - set(paths.values()))

    def _load(self, key: str) -> Entry | None:
        if self.folder is None:
            return None
        try:
            with (self.folder / f"{key}.npz").open("rb") as file, np.load(file, allow_pickle=False) as parts:
                text, *arrays = parts.values()
            own_key, tree = json.loads(text.tobytes())
            entry = decode(tree, arrays)
        except Exception:  # Whatever is wrong with the file, the answer is to compute again.
            return None
        return entry if own_key == key and isinstance(entry, Entry) else None


@contextmanager
def cache_in(folder: Path | None) -> Iterator[Cache]:
    """The cache of one run. Within an outer block, as in a live worker, runs share its memory too."""
    own = _current.get() or Cache()
    own.entries = {key: own.entries[key] for key in own.used if key in own.entries}
    own.folder, own.used, own.made = folder, [], set()
    token = _current.set(own)
    try:
        yield own
    except BaseException:
        # An answer that was computed while a question was open rests on a guess.
        own.used = [key for key in own.entries if key not in own.made]
        raise
    finally:
        _current.reset(token)


def remembered(function: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """Keep a function's results and warnings in the active cache, under all arguments but ``progress=``.

    The function must depend on its arguments alone, and callers must not change what it returns.
    """

    @wraps(function)
    def recall(*arguments: Arguments.args, **named: Arguments.kwargs) -> Answer:
        if (active := _current.get()) is None:
            return function(*arguments, **named)
        name = function.__module__, function.__qualname__
        try:
            key = digest((_program(), current_language(), name, arguments, {**named, "progress": None}))
        except (TypeError, RecursionError):  # such as an object of another library
            return function(*arguments, **named)
        return active.answer(key, lambda: function(*arguments, **named))

    return recall


@cache
def _program() -> str:
    """Changes with our source, our data tables and the numerical libraries."""
    found = hashlib.sha256(str([version(name) for name in _LIBRARIES]).encode())
    for file in sorted(Path(errors.__file__).parent.rglob("*")):
        if file.suffix in (".py", ".toml", ".po"):
            found.update(file.read_bytes())
    return found.hexdigest()
