"""A grid of small plots within one figure."""

from math import ceil
from typing import Any


def panels(figure: Any, count: int, across: int, sharey: bool = False) -> list[Any]:
    """``count`` axes, in rows of ``across``. They get few ticks, which take most of the time to draw."""
    grid = figure.subplots(ceil(count / across), min(count, across), squeeze=False, sharey=sharey).ravel()
    for spare in grid[count:]:
        spare.remove()
    for axes in grid[:count]:
        axes.locator_params(nbins=4)
    return list(grid[:count])
