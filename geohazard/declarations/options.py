"""How a task is declared: once, for Python, the command line, the study file and QGIS."""

import dataclasses
from collections.abc import Mapping
from dataclasses import MISSING, dataclass
from enum import StrEnum
from typing import Any, ClassVar, Self, dataclass_transform


class Kind(StrEnum):
    """What an option or an output holds. Lists are tuples, files are paths."""

    TABLE = "table"  # rows, with or without geometry
    POINTS = "points"  # a point layer, or a table with coordinates
    LINES = "lines"
    POLYGONS = "polygons"
    RASTER = "raster"
    FILE = "file"
    FILES = "files"
    FIELD = "field"
    FIELDS = "fields"
    TEXT = "text"
    TEXTS = "texts"
    NUMBER = "number"
    NUMBERS = "numbers"
    INTEGER = "integer"
    FLAG = "flag"
    CHOICE = "choice"
    CRS = "crs"
    PAIRS = "pairs"  # a dict of texts, typed as KEY=VALUE,KEY=VALUE
    OUT_RASTER = "out_raster"
    OUT_VECTOR = "out_vector"
    OUT_FILE = "out_file"
    OUT_FOLDER = "out_folder"


INPUT_KINDS = frozenset({Kind.TABLE, Kind.POINTS, Kind.LINES, Kind.POLYGONS, Kind.RASTER, Kind.FILE})
OUTPUT_KINDS = frozenset({Kind.OUT_RASTER, Kind.OUT_VECTOR, Kind.OUT_FILE, Kind.OUT_FOLDER})


@dataclass(frozen=True, kw_only=True)
class Option:
    kind: Kind
    label: str
    help: str
    name: str = ""
    default: Any = MISSING
    positional: bool = False
    advanced: bool = False
    choices: tuple[str, ...] = ()
    minimum: float | None = None
    maximum: float | None = None
    suffixes: tuple[str, ...] = ()
    """The file endings allowed, the usual one first."""
    of: str = "input"
    """For a field: the option that holds its table."""

    @property
    def required(self) -> bool:
        return self.default is MISSING


def option(kind: Kind, label: str, help: str = "", *, default: Any = MISSING, **details: Any) -> Any:
    """Declare a field of an :class:`Options` class. ``details`` are the fields of :class:`Option`.

    Name a task's main input ``input`` and its main output ``output``: QGIS shows names in upper case,
    and ``output`` is ``-o`` on the command line.
    """
    declared = Option(kind=kind, label=label, help=help, default=default, **details)
    return dataclasses.field(default=default, metadata={"option": declared})


@dataclass_transform(kw_only_default=True, frozen_default=True, field_specifiers=(option,))
class Options:
    """A group of options. Subclasses are frozen dataclasses, and combine by inheritance."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    prominent: ClassVar[tuple[str, ...]] = ()
    """For a task that inherits many options: the only ones, of those not required, that are not advanced."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True, repr=False, eq=False)(cls)

    @classmethod
    def options(cls) -> dict[str, Option]:
        """In the order to show them: positional, required, the rest, then outputs."""
        found = [dataclasses.replace(f.metadata["option"], name=f.name) for f in dataclasses.fields(cls)]
        if cls.prominent:
            found = [
                dataclasses.replace(o, advanced=not (o.required or o.name in cls.prominent)) for o in found
            ]
        found.sort(key=lambda o: (not o.positional, o.kind in OUTPUT_KINDS, not o.required, o.advanced))
        return {declared.name: declared for declared in found}

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> Self:
        """Check values as a user gave them, typed or as text, and build the options."""
        from geohazard.declarations.values import checked_values

        return cls(**checked_values(cls.options(), values))


@dataclass(frozen=True)
class Output:
    """A named value or file in a task's result, besides the output options."""

    name: str
    kind: Kind
    label: str


class Group(StrEnum):
    PREPARE = "prepare"
    TRAIN = "train"
    PREDICT = "predict"
    INTERPOLATE = "interpolate"
    ZONE = "zone"
    ASSESS = "assess"


class Task(Options):
    """A user task. Its docstring is for programmers; ``title`` and ``help`` are for users.

    ``command`` is the subcommand, one or two words. The Python function is the same with underscores,
    and the QGIS id the same without separators, unless ``function`` says otherwise.
    ``body`` names the ``module:function`` under ``geohazard`` that takes (task, job) and
    returns a :class:`~geohazard.tasks.job.Result`.
    """

    command: ClassVar[str]
    function: ClassVar[str] = ""
    body: ClassVar[str]
    group: ClassVar[Group]
    title: ClassVar[str]
    help: ClassVar[str]
    outputs: ClassVar[tuple[Output, ...]] = ()

    @classmethod
    def function_name(cls) -> str:
        return cls.function or cls.command.replace(" ", "_").replace("-", "_")

    @classmethod
    def algorithm_id(cls) -> str:
        return cls.function_name().replace("_", "")
