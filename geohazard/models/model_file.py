"""The model file: JSON with a format version and a checksum. Loading one runs no code."""

import hashlib
import json
import uuid
from dataclasses import is_dataclass
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from geohazard import __version__
from geohazard.errors import ModelFileError
from geohazard.terms.plain import plain
from geohazard.terms.text import _

FORMAT = "geohazard-model"
FORMAT_VERSION = 1
INDEX_KIND = "index"


def model_text(content: dict[str, Any]) -> str:
    content = plain(content)
    heading = {"format": FORMAT, "format_version": FORMAT_VERSION, "written_by": f"GeoHazard {__version__}"}
    return json.dumps(heading | content | {"checksum": _checksum(content)}, ensure_ascii=False)


def write_model_file(content: dict[str, Any], path: Path) -> None:
    write_model_text(model_text(content), path)


def write_model_text(text: str, path: Path) -> None:
    unfinished = path.with_name(f".{uuid.uuid4().hex}.json")
    try:
        unfinished.write_text(text, encoding="utf-8")
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def read_model_file(path: Path, text: str | None = None) -> dict[str, Any]:
    """The checked content of the file, or of its ``text`` if that is at hand."""
    try:
        content = json.loads(path.read_bytes() if text is None else text)
    except OSError as error:
        raise ModelFileError(
            _("Cannot open {path}: {reason}.").format(path=path, reason=error.strerror)
        ) from None
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, dict) or content.pop("format", None) != FORMAT:
        raise ModelFileError(
            _("{path} is not a GeoHazard model file, or is cut short. Train the model again.").format(
                path=path
            )
        )
    version, writer = content.pop("format_version", None), content.pop("written_by", "")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ModelFileError(
            _(
                "{path} has the newer format version {version}, from {writer}. Upgrade GeoHazard to open it."
            ).format(path=path, version=version, writer=writer)
        )
    if version != FORMAT_VERSION or content.pop("checksum", None) != _checksum(content):
        raise ModelFileError(
            _("{path} is damaged or was edited. Restore it from a copy, or train the model again.").format(
                path=path
            )
        )
    return content


def restore(kind: Any, saved: Any) -> Any:
    """The value of the annotated type that ``plain`` turned into ``saved``. The file names no class."""
    origin, arguments = get_origin(kind) or kind, get_args(kind)
    if origin is UnionType and isinstance(saved, dict):
        records = filter(is_dataclass, arguments)
        return restore(next(each for each in records if saved.keys() <= get_type_hints(each).keys()), saved)
    if hasattr(kind, "from_dict"):
        return kind.from_dict(saved)
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(**{name: restore(hints[name], item) for name, item in saved.items()})
    if origin in (np.ndarray, NDArray):  # In later NumPy, NDArray is an alias of its own.
        return np.array(saved, float if kind == NDArray[np.float64] else None)
    if origin in (list, tuple):
        return origin(restore(arguments[0], item) for item in saved)
    return saved


def _checksum(content: dict[str, Any]) -> str:
    """The SHA-256 of the content: a model with one changed digit would still predict, and wrongly."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
