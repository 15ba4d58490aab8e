"""Outputs that appear whole or not at all, and never in place of an input."""

import json
import os
import shutil
import sys
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from types import TracebackType
from typing import IO, Self

from geohazard.errors import InputError, OutputError
from geohazard.terms.text import _, listing

_PREFIX = ".geohazard-"
_LOCK = ".lock"
_EARLIER = ".earlier"
_SECONDS_TO_LOCK = 60


def file_of(source: Path) -> Path:
    """The file in a source such as ``mine.gpkg|layername=faults``."""
    return Path(str(source).partition("|")[0])


class Staging:
    """Hands out temporary paths beside the outputs, and moves them into place when the block succeeds."""

    def __init__(self) -> None:
        self.inputs: list[Path] = []
        self._folders: dict[Path, Path] = {}
        self._created: list[Path] = []
        self._retired: list[Path] = []
        self._locks = ExitStack()

    def protect(self, source: Path) -> None:
        self.inputs.append(file_of(source))

    def check(self, output: Path) -> None:
        """Refuse an output that is one of the inputs, under whatever name, or that cannot be replaced now.

        In a folder, the files that cannot be replaced are looked for among those of the last study.
        """
        if self._is_input(output):
            raise InputError(
                _("{path} is an input, and an output never replaces an input. Choose another name.").format(
                    path=output
                )
            )
        files = written_earlier(output) if output.is_dir() else [output]
        if held := [file for file in files if file.is_file() and _is_open(file)]:
            raise OutputError(
                _("{path} is open in another program. Close it there, or choose another name.").format(
                    path=listing(held)
                )
            )

    def retire(self, output: Path) -> None:
        """Remove an earlier run's output when the new ones are put in place. An input stays."""
        if output.is_file() and not self._is_input(output):
            self.check(output)
            self._retired.append(self._folder_in(output.parent).parent / output.name)
            self._retire_side_files(self._retired[-1])

    def stage(self, output: Path) -> Path:
        """Where to write ``output``. Side files written next to that path travel with it."""
        if output.is_dir():
            raise InputError(_("{path} is a folder. Give the name of a file.").format(path=output))
        self.check(output)
        staged = self._folder_in(output.parent) / output.name
        if output.suffix.lower() == ".gpkg" and output.exists() and not staged.exists():
            _copy_database(output, staged)
        self._retire_side_files(staged.parent.parent / output.name)
        return staged

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        try:
            if error is None:
                self._commit()
        finally:
            self._locks.close()
            for folder in self._folders.values():
                shutil.rmtree(folder, ignore_errors=True)
            for folder in reversed(self._created):
                if folder.is_dir() and not any(folder.iterdir()):
                    folder.rmdir()

    def _is_input(self, output: Path) -> bool:
        return output.exists() and any(path.exists() and output.samefile(path) for path in self.inputs)

    def _folder_in(self, parent: Path) -> Path:
        parent = parent.resolve()
        if parent not in self._folders:
            self._created += [folder for folder in [*parent.parents[::-1], parent] if not folder.exists()]
            parent.mkdir(parents=True, exist_ok=True)
            _clear_abandoned(parent)
            # Not mkdtemp: on Windows, files made in its folder stay private to their owner when moved out.
            # The process id tells whoever kills this process which folders to remove.
            folder = self._folders[parent] = parent / f"{_PREFIX}{os.getpid()}-{os.urandom(4).hex()}"
            folder.mkdir()
            _try_lock(self._locks.enter_context((folder / _LOCK).open("ab")))
        return self._folders[parent]

    def _retire_side_files(self, output: Path) -> None:
        """A GIS would show the statistics, overviews, legend and notes of an earlier raster for a new one."""
        if output.suffix.lower() in (".tif", ".tiff"):
            self._retired += [output.with_name(output.name + ending) for ending in (".aux.xml", ".ovr")]
            # A user's own style stays.
            style = output.with_suffix(".qml")
            if style.is_file() and b"geohazard/styled" in style.read_bytes():
                self._retired.append(style)

    def _commit(self) -> None:
        targets = {
            parent / file.name: file
            for parent, folder in self._folders.items()
            for file in folder.iterdir()
            if file.name != _LOCK
        }
        for path in targets:
            self.check(path)
        earlier: dict[Path, Path] = {}
        placed: list[Path] = []
        try:
            for path in dict.fromkeys([*self._retired, *targets]):
                if path.is_file():
                    earlier[path] = self._folders[path.parent] / _EARLIER / path.name
                    _keep_spare(path, earlier[path])
                if path in targets:
                    targets[path].replace(path)
                    placed.append(path)
                else:
                    path.unlink(missing_ok=True)
        except BaseException:
            for path in set(placed) - earlier.keys():
                path.unlink()
            for path, spare in earlier.items():
                if spare.exists() and not (path.exists() and spare.samefile(path)):
                    spare.replace(path)
            raise


def written_earlier(folder: Path) -> list[Path]:
    """The files within a folder that its ``results.json`` lists."""
    try:
        files = [folder / name for name in json.loads((folder / "results.json").read_bytes())["files"]]
        return [file for file in files if file.resolve().is_relative_to(folder.resolve())]
    except (OSError, ValueError, KeyError, TypeError):
        return []


def _is_open(path: Path) -> bool:
    """Whether another program holds the file in a way that forbids replacing it."""
    if sys.platform == "win32":
        try:
            path.rename(path)
        except PermissionError as error:
            return error.winerror == 32  # a sharing violation
    log = path.with_name(f"{path.name}-wal")
    if log.exists():
        import sqlite3

        # The last connection to close removes the write-ahead log, even one left by a crash.
        with suppress(sqlite3.Error), closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA schema_version")
    return log.exists()


def _try_lock(file: IO[bytes]) -> bool:
    """Lock a file until it is closed or the process ends. False if it is taken, or cannot be locked."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


def _clear_abandoned(parent: Path) -> None:
    """Remove the folders of killed runs, after putting back any output of which they hold the only copy."""
    for folder in parent.glob(f"{_PREFIX}[0-9]*-*"):
        with suppress(OSError):
            is_bare = all(file.name == _LOCK for file in folder.iterdir())
            if is_bare and time.time() - folder.stat().st_mtime < _SECONDS_TO_LOCK:
                continue
            with (folder / _LOCK).open("ab") as lock:
                if not _try_lock(lock):
                    continue
            for spare in (folder / _EARLIER).glob("*"):
                if not (parent / spare.name).exists():
                    spare.replace(parent / spare.name)
            shutil.rmtree(folder)


def _keep_spare(path: Path, spare: Path) -> None:
    """A second name leaves the earlier output in place, should the process be killed now."""
    spare.parent.mkdir(exist_ok=True)
    try:
        spare.hardlink_to(path)
    except OSError:
        # Memory sticks and some network drives have no links.
        path.replace(spare)


def _copy_database(source: Path, target: Path) -> None:
    """Copy a GeoPackage through SQLite, so that edits still in its write-ahead log come along."""
    import sqlite3

    try:
        with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
            old.backup(new)
    except sqlite3.Error as error:
        raise OutputError(
            _("Cannot add a layer to {path}: {reason}. Choose another name.").format(
                path=source, reason=error
            )
        ) from error
