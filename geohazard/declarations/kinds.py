"""What an option can hold, and how its annotation says so."""

from dataclasses import MISSING, dataclass, field
from enum import StrEnum
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin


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

# An option's annotation gives its kind, and then the file endings that it allows.
# Any stands for a path or what a script holds in its place, whose libraries are too slow to import here.
Table = Annotated[Any, Kind.TABLE]
Points = Annotated[Any, Kind.POINTS]
Lines = Annotated[Any, Kind.LINES]
Polygons = Annotated[Any, Kind.POLYGONS]
Raster = Annotated[Any, Kind.RASTER]
Model = Annotated[Any, Kind.FILE, ".json"]
File = Annotated[Path, Kind.FILE]
Column = Annotated[str, Kind.FIELD]
Crs = Annotated[str, Kind.CRS]
OutRaster = Annotated[Path | None, Kind.OUT_RASTER, ".tif", ".tiff"]
OutVector = Annotated[Path | None, Kind.OUT_VECTOR, ".gpkg", ".csv", ".xlsx"]
OutTable = Annotated[Path | None, Kind.OUT_FILE, ".csv", ".xlsx"]
OutFile = Annotated[Path | None, Kind.OUT_FILE]
OutFolder = Annotated[Path | None, Kind.OUT_FOLDER]

_PLAIN = {str: Kind.TEXT, float: Kind.NUMBER, int: Kind.INTEGER, bool: Kind.FLAG, dict[str, str]: Kind.PAIRS}
_LISTS = {Kind.FILE: Kind.FILES, Kind.FIELD: Kind.FIELDS, Kind.NUMBER: Kind.NUMBERS}


@dataclass(frozen=True, kw_only=True)
class Option:
    kind: Kind
    label: str
    help: str = ""
    name: str = ""
    default: Any = field(default_factory=lambda: MISSING)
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

    @property
    def needed(self) -> bool:
        """Required in Python too, where a result need not be written."""
        return self.required and (self.kind not in OUTPUT_KINDS or self.positional)

    @property
    def is_model(self) -> bool:
        return self.kind == Kind.FILE and self.name == "model"

    @property
    def usual(self) -> Any:
        """The value where none is given."""
        return None if self.required else self.default


def implied_by(annotation: Any) -> dict[str, Any]:
    """The fields of :class:`Option` that an annotation settles."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if NoneType in parts:
        return implied_by(parts[0]) | {"default": None}
    if origin is Annotated:
        return {"kind": parts[1], "suffixes": parts[2:]}
    if origin is Literal:
        return {"kind": Kind.CHOICE, "choices": parts, "default": parts[0]}
    if origin is tuple:
        item = implied_by(parts[0])
        return {"kind": _LISTS.get(item["kind"], Kind.TEXTS), "choices": item.get("choices", ())}
    return {"kind": _PLAIN[annotation]} | ({"default": False} if annotation is bool else {})
