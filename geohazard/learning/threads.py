"""On small matrices, the threads of the linear algebra libraries only wait for each other."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController


@contextmanager
def one_thread() -> Iterator[None]:
    """A block or a decorator, cheap enough to wrap every prediction."""
    with _libraries().limit(limits=1, user_api="blas"):
        yield


@cache
def _libraries() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (SciPy brings its own BLAS, which must be loaded to be found)

    return ThreadpoolController()
