"""Runs a declared task: what its body is handed, and what it hands back."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from geohazard.declarations.kinds import INPUT_KINDS, OUTPUT_KINDS, Kind
from geohazard.declarations.options import Options, Task
from geohazard.errors import InputError, OutputError
from geohazard.io.staging import Staging, file_of
from geohazard.terms.progress import Progress, silent
from geohazard.terms.text import _


@dataclass(frozen=True, kw_only=True)
class Layer:
    """An output that a GIS should load, and how to draw it."""

    path: Path
    title: str
    name: str | None = None
    """The layer within a GeoPackage."""
    field: str | None = None
    """The field that a vector layer is coloured by; a raster is coloured by its first band."""
    classes: tuple[tuple[int | str, str, str], ...] = ()
    """(value, label, colour) for each class. Without them the colours are a ramp."""
    label_field: str | None = None
    hollow_field: str | None = None
    """Points where this field is not ``measured`` are drawn hollow."""
    outline: bool = False
    hatched: bool = False
    visible: bool = True
    notes: tuple[str, ...] = ()
    """Sentences that any map of this layer must carry."""


@dataclass
class Result:
    """What a task made. ``result["rmse"]`` looks up a value or a file by name."""

    values: dict[str, Any] = field(default_factory=dict)
    """Scores and small tables, in types that JSON can hold."""
    files: dict[str, Path] = field(default_factory=dict)
    layers: list[Layer] = field(default_factory=list)
    """The topmost first."""
    figures: list[Path] = field(default_factory=list)
    summary: list[str] = field(default_factory=list)
    """Lines for a person to read."""

    def __getitem__(self, name: str) -> Any:
        return self.values[name] if name in self.values else self.files[name]

    def __str__(self) -> str:
        return "\n".join(self.summary)


class Job(Staging):
    """A body writes to ``job.stage(path)``, reports to ``job.progress``, and returns the final paths."""

    def __init__(self, progress: Progress = silent) -> None:
        super().__init__()
        self.progress = progress

    def admit(self, options: Options) -> None:
        """Check that the input files among these options exist, and keep outputs off them."""
        for name, declared in options.options().items():
            value = getattr(options, name)
            if value is not None and declared.kind in INPUT_KINDS | {Kind.FILES}:
                for source in value if declared.kind == Kind.FILES else [value]:
                    if not file_of(source).exists():
                        raise InputError(
                            _("{name}: there is no file {path}.").format(name=name, path=file_of(source))
                        )
                    self.protect(source)


def run_task(task: Task, progress: Progress = silent, keep: Iterable[Path] = ()) -> Result:
    """No output replaces an input, or a file in ``keep``: the original of an input that came as a copy."""
    outputs = {
        name: getattr(task, name)
        for name, declared in task.options().items()
        if declared.kind in OUTPUT_KINDS and getattr(task, name) is not None
    }
    module, function = task.body.split(":")
    try:
        with Job(progress) as job:
            job.admit(task)
            for original in keep:
                job.protect(original)
            for output in outputs.values():
                job.check(output)
            result: Result = getattr(import_module(f"geohazard.{module}"), function)(task, job)
    except OSError as error:
        raise OutputError(
            _(
                "A file could not be read or written: {reason}. Check the free space and the permissions, "
                "and that no other program has it open. Earlier outputs are unchanged."
            ).format(reason=error)
        ) from error
    result.files = outputs | result.files
    return result
