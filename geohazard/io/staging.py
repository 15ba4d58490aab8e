"""Outputs that appear whole or not at all, and never in place of an input."""

import os
import shutil
import tempfile
from pathlib import Path
from types import TracebackType
from typing import Self

from geohazard.errors import InputError, OutputError
from geohazard.terms.text import _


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

    def protect(self, source: Path) -> None:
        self.inputs.append(file_of(source))

    def check(self, output: Path) -> None:
        """Refuse an output that is one of the inputs, under whatever name."""
        if output.exists() and any(path.exists() and output.samefile(path) for path in self.inputs):
            raise InputError(
                _("{path} is an input, and an output never replaces an input. Choose another name.").format(
                    path=output
                )
            )

    def stage(self, output: Path) -> Path:
        """Where to write ``output``. Side files written next to that path travel with it."""
        self.check(output)
        if output.is_dir():
            raise InputError(_("{path} is a folder. Give the name of a file.").format(path=output))
        parent = output.parent.resolve()
        if parent not in self._folders:
            self._created += [folder for folder in [*parent.parents[::-1], parent] if not folder.exists()]
            parent.mkdir(parents=True, exist_ok=True)
            # The process id tells whoever kills this process which folders to remove.
            self._folders[parent] = Path(tempfile.mkdtemp(prefix=f".geohazard-{os.getpid()}-", dir=parent))
        staged = self._folders[parent] / output.name
        if output.suffix.lower() == ".gpkg" and output.exists() and not staged.exists():
            _copy_database(output, staged)
        if output.suffix.lower() in (".tif", ".tiff"):
            # Statistics and overviews that a GIS kept for the earlier raster would be shown for the new one.
            self._retired += [parent / f"{output.name}{ending}" for ending in (".aux.xml", ".ovr")]
            # So would the legend and notes that the QGIS plugin saved. A user's own style stays.
            style = parent / f"{output.stem}.qml"
            if style.is_file() and b"geohazard/styled" in style.read_bytes():
                self._retired.append(style)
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
            for folder in self._folders.values():
                shutil.rmtree(folder, ignore_errors=True)
            for folder in reversed(self._created):
                if folder.is_dir() and not any(folder.iterdir()):
                    folder.rmdir()

    def _commit(self) -> None:
        written = [(file, parent) for parent, folder in self._folders.items() for file in folder.iterdir()]
        for file, parent in written:
            self.check(parent / file.name)
        targets = {parent / file.name: file for file, parent in written}
        earlier: dict[Path, Path] = {}
        placed: list[Path] = []
        try:
            for path in dict.fromkeys([*self._retired, *targets]):
                if path.is_file():
                    earlier[path] = self._folders[path.parent] / f".earlier-{len(earlier)}"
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


def _keep_spare(path: Path, spare: Path) -> None:
    """A second name leaves the earlier output in place, should the process be killed now."""
    try:
        spare.hardlink_to(path)
    except OSError:
        # Memory sticks and some network drives have no links.
        path.replace(spare)


def _copy_database(source: Path, target: Path) -> None:
    """Copy a GeoPackage through SQLite, so that edits still in its write-ahead log come along."""
    import sqlite3
    from contextlib import closing

    try:
        with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
            old.backup(new)
    except sqlite3.Error as error:
        raise OutputError(
            _("Cannot add a layer to {path}: {reason}. Choose another name.").format(
                path=source, reason=error
            )
        ) from error
    if source.with_name(f"{source.name}-wal").exists():
        raise OutputError(
            _("{path} is open in another program. Close it there, or choose another name.").format(
                path=source
            )
        )
