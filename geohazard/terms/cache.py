"""Remembers the results of costly pure functions, so that a rerun redoes only what has changed."""

import hashlib
import json
import math
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cache, partial, wraps
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numpy as np

from geohazard import errors
from geohazard.terms.codec import decode, digest, encode
from geohazard.terms.text import current_language, use_language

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
        self.begun: dict[str, Future[Entry]] = {}
        self.second: Any = None

    def answer(self, key: str, compute: Callable[[], Any]) -> Any:
        if entry := self.entries.get(key) or self._load(key):
            self.used += entry.parts
        else:
            start = len(self.used)
            entry = self._collect(key) or _entry_of(compute, current_language())
            entry = replace(entry, parts=self.used[start:])
            self.made.add(key)
        self.entries[key] = entry
        self.used.append(key)
        for name, message in entry.warned:
            warnings.warn(message, getattr(errors, name, RuntimeWarning), stacklevel=3)
        return entry.result

    def knows(self, key: str) -> bool:
        return (
            key in self.entries
            or key in self.begun
            or bool(self.folder and (self.folder / f"{key}.npz").exists())
        )

    def save(self, stage: Callable[[Path], Path]) -> list[Path]:
        """Write the entries of this run that the folder lacks, and return its files that were not used."""
        if self.folder is None:
            return []
        paths = {key: self.folder / f"{key}.npz" for key in self.used}
        for key, path in paths.items():
            if key in self.entries and (key in self.made or not path.exists()):
                arrays: list[np.ndarray] = []
                with suppress(TypeError):  # What is too large for memory is not kept on disk either.
                    tree = encode(self.entries[key], arrays)
                    shapes = [(n, each.shape) for n, each in enumerate(arrays) if _is_raster(each)]
                    for number, _shape in shapes:
                        arrays[number], starts = _runs(arrays[number])
                        arrays.append(starts)
                    text = json.dumps([key, tree, shapes])
                    np.savez(stage(path), np.frombuffer(text.encode(), np.uint8), *arrays)
        return sorted(set(self.folder.glob("?" * 32 + ".npz")) - set(paths.values()))

    def _collect(self, key: str) -> Entry | None:
        """What the second process made, unless it has not begun or has failed."""
        future = self.begun.pop(key, None)
        return None if future is None or future.cancel() or future.exception() else future.result()

    def _load(self, key: str) -> Entry | None:
        if self.folder is None:
            return None
        try:
            with (self.folder / f"{key}.npz").open("rb") as file, np.load(file, allow_pickle=False) as parts:
                text, *arrays = parts.values()
            own_key, tree, shapes = json.loads(text.tobytes())
            for number, shape in reversed(shapes):
                arrays[number] = _from_runs(arrays[number], arrays.pop(), shape)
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
        if own.second:
            own.second.close()
        own.second, own.begun = None, {}


def remembered(function: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """Keep a function's results and warnings in the active cache, under all arguments but ``progress=``.

    The function must depend on its arguments alone, and callers must not change what it returns.
    """

    @wraps(function)
    def recall(*arguments: Arguments.args, **named: Arguments.kwargs) -> Answer:
        if (active := _current.get()) is None or (key := _key(function, arguments, named)) is None:
            return function(*arguments, **named)
        return active.answer(key, lambda: function(*arguments, **named))

    return recall


def ahead(function: Callable[..., Any], *arguments: Any, **named: Any) -> None:
    """Start a short call of a remembered function in the second process, for the same call later to find."""
    if (active := _current.get()) and (key := _key(function, arguments, named)) and not active.knows(key):
        call = partial(_entry_of, partial(function, *arguments, **named), current_language())
        if second := warm_up(function.__module__):
            active.begun[key] = second.submit(call)


def warm_up(module: str) -> Any:
    """Have the run's second process import a module. Returns that process, or None where there is none."""
    # The QGIS plugin ships without this module, as its repository takes no code that pickles.
    if not find_spec("geohazard.terms.second_process"):
        return None
    from geohazard.terms.second_process import SecondProcess

    if (active := _current.get()) is None or not SecondProcess.possible():
        return None
    with suppress(OSError):
        active.second = active.second or SecondProcess()
        active.second.load(module)
    return active.second


def _key(function: Callable[..., Any], arguments: tuple[Any, ...], named: dict[str, Any]) -> str | None:
    name = function.__module__, function.__qualname__
    try:
        return digest((_program(), current_language(), name, arguments, {**named, "progress": None}))
    except (TypeError, RecursionError):  # such as an object of another library
        return None


def _entry_of(compute: Callable[[], Any], language: str) -> Entry:
    with warnings.catch_warnings(record=True) as caught, use_language(language):
        warnings.simplefilter("always", errors.GeohazardWarning)
        result = compute()
    return Entry(result, [(each.category.__name__, str(each.message)) for each in caught], [])


def _is_raster(array: np.ndarray) -> bool:
    return array.dtype == np.float32 and array.size > 10_000


def _runs(raster: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cells that differ from the one before, and a bit for each cell that says which they are.

    This drops a raster's empty margins and flat parts, and is far quicker than deflating it.
    """
    cells = raster.ravel()
    bits = cells.view(np.uint32)
    starts = np.append(True, bits[1:] != bits[:-1])
    return cells[starts], np.packbits(starts)


def _from_runs(values: np.ndarray, starts: np.ndarray, shape: list[int]) -> np.ndarray:
    new = np.unpackbits(starts, count=math.prod(shape)).view(bool)
    cells = np.empty(len(new), np.float32)
    cells[new] = values
    first, last = np.flatnonzero(np.diff(new, append=True)).reshape(-1, 2).T
    cells[~new] = np.repeat(cells[first], last - first)
    return cells.reshape(shape)


@cache
def _program() -> str:
    """Changes with our source, our data tables and the numerical libraries."""
    found = hashlib.sha256(str([version(name) for name in _LIBRARIES]).encode())
    for file in sorted(Path(errors.__file__).parent.rglob("*")):
        if file.suffix in (".py", ".toml", ".po"):
            found.update(file.read_bytes())
    return found.hexdigest()
