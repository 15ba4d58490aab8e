"""Headers for a reader, in place of the names that programs read."""

from typing import Any


def readable_headers(frame: Any, chapters: Any) -> Any:
    return frame
