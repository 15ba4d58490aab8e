"""Says where in the user's input an error arose."""

from collections.abc import Iterator
from contextlib import contextmanager

from geohazard.errors import InputError


@contextmanager
def at_fault(place: object) -> Iterator[None]:
    """Put the place, such as a file and a column, before the message of an ``InputError`` from this block."""
    try:
        yield
    except InputError as error:
        error.args = (f"{place}: {error}",)
        raise
