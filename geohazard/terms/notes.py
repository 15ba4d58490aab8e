"""Warn of what was set aside or interpreted, once for each cause."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from geohazard.errors import DataWarning
from geohazard.terms.text import _

_MOST_PLACES = 4

_places: ContextVar[dict[str, dict[str, None]] | None] = ContextVar("places", default=None)


def note(where: str, message: str) -> None:
    """Raise a `DataWarning`, or keep it for the end of the `merged_notes` block."""
    if (places := _places.get()) is None:
        warnings.warn(f"{where}: {message}" if where else message, DataWarning, stacklevel=3)
    else:
        places.setdefault(message, {})[where] = None


@contextmanager
def merged_notes() -> Iterator[None]:
    """Within this block or decorated function, notes with one message become one that lists their places."""
    if _places.get() is not None:
        yield
        return
    places: dict[str, dict[str, None]] = {}
    token = _places.set(places)
    try:
        yield
    finally:
        _places.reset(token)
        for message, found in places.items():
            shown = "; ".join(list(found)[:_MOST_PLACES])
            if len(found) > _MOST_PLACES:
                shown = _("{shown} and {count} more").format(shown=shown, count=len(found) - _MOST_PLACES)
            note(shown, message)
