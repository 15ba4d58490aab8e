"""The model file: JSON with a format version and a checksum. Loading one runs no code."""

import hashlib
import json
import uuid
from pathlib import Path
from typing import Any

from geohazard import __version__
from geohazard.errors import ModelFileError
from geohazard.terms.plain import plain
from geohazard.terms.text import _

FORMAT = "geohazard-model"
FORMAT_VERSION = 1
INDEX_KIND = "index"


def write_model_file(content: dict[str, Any], path: Path) -> None:
    content = plain(content)
    heading = {"format": FORMAT, "format_version": FORMAT_VERSION, "written_by": f"GeoHazard {__version__}"}
    text = json.dumps(heading | content | {"checksum": _checksum(content)}, ensure_ascii=False)
    unfinished = path.with_name(f".{uuid.uuid4().hex}.json")
    try:
        unfinished.write_text(text, encoding="utf-8")
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def read_model_file(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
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


def _checksum(content: dict[str, Any]) -> str:
    """A model with one changed digit would still predict, and wrongly."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
