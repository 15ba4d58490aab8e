"""The progress callback that long work takes."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with (stage, done, total). It may raise :class:`geohazard.errors.Cancelled`."""


def silent(stage: str, done: int, total: int) -> None:
    """Report to nobody."""
