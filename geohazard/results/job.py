"""What a task's body is handed: somewhere to report its progress, and the one way to write an output."""

import json
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from geohazard.declarations.kinds import INPUT_KINDS, Kind
from geohazard.declarations.options import Options
from geohazard.errors import InputError
from geohazard.io.staging import Staging, file_of
from geohazard.results.result import Layer, Result
from geohazard.terms.progress import Progress, silent
from geohazard.terms.text import _


def within(folder: Path | None, name: str) -> Path | None:
    return None if folder is None else folder / name


def _checksum(path: Path) -> int:
    return zlib.crc32(path.read_bytes())


class Job(Staging):
    """Outputs are staged, and take their places together when the job has succeeded."""

    def __init__(self, progress: Progress = silent) -> None:
        super().__init__()
        self.progress = progress
        self._written: dict[Path, Path] = {}

    def admit(self, options: Options) -> None:
        """Check that the input files among these options exist, and keep outputs off them."""
        for name, declared in options.options().items():
            value = getattr(options, name)
            if value is not None and declared.kind in INPUT_KINDS | {Kind.FILES}:
                for source in value if declared.kind == Kind.FILES else [value]:
                    if isinstance(source, Path):
                        if not file_of(source).exists():
                            missing = _("{name}: there is no file {path}.")
                            raise InputError(missing.format(name=name, path=file_of(source)))
                        self.protect(source)

    def supersede(self, folder: Path, command: str) -> None:
        """Retire the files that only the last run of a command wrote in a folder, unless they were edited."""
        ledger = folder / f".geohazard-{command}.json"
        written = {
            path.name: _checksum(staged) for path, staged in self._written.items() if path.parent == folder
        }
        with suppress(OSError, ValueError, AttributeError):
            for name, checksum in json.loads(ledger.read_bytes()).items():
                path = folder / Path(name).name
                if name not in written and path.is_file() and _checksum(path) == checksum:
                    self.retire(path)
        if written:
            self.stage(ledger).write_text(json.dumps(written))

    def write(self, result: Result, content: Any, path: Path | None, name: str = "", **layer: Any) -> None:
        """Write a table, plot, model, surface, text or bytes, if there is a path. A chapter fills a folder.

        The path enters the result's files if it has a ``name``, and its layers if it has the fields of one.
        """
        from geohazard.io.write import write_table
        from geohazard.report.chapter import Chapter, Plot

        if isinstance(content, Chapter):
            prefix = f"{content.key}_" if content.key else ""
            result.plots |= content.plots
            for key, plot in content.plots.items():
                self.write(result, plot, within(path, f"{prefix}{key}.png"))
            for key, table in content.listings.items():
                self.write(result, table.frame, within(path, f"{prefix}{key}.csv"), prefix + key)
            return
        if path is None:
            return
        if isinstance(content, Plot):
            content = content.render(path.suffix.lower().lstrip("."))
            result.figures += [path] * (path.suffix.lower() in (".png", ".svg"))
        staged = self._written[path] = self.stage(path)
        if isinstance(content, str | bytes):
            staged.write_bytes(content.encode() if isinstance(content, str) else content)
        elif hasattr(type(content), "save"):
            content.save(staged)
        elif hasattr(content, "to_csv"):
            write_table(content, staged)
        else:
            from geohazard.results.rasters import save_surface

            save_surface(content, staged)
        if name:
            result.files[name] = path
        if layer:
            result.layers.append(Layer(path=path, **layer))
