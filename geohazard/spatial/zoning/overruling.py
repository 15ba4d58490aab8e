"""Keep a zoning from being safer than another, whatever their classes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from geohazard.spatial.zoning.rule import Holes, Zoning


def no_safer_than(
    check: Zoning, probabilities: np.ndarray, holes: Holes, levels: Sequence[int]
) -> tuple[np.ndarray, Holes]:
    """Class probabilities and hole classes, raised to those of `check`.

    `levels` are the hazard levels of the classes. Each class of the check stands for the first of them that
    is as bad. Ground that the check does not assess is not assessed.
    """
    matching = np.minimum(np.searchsorted(levels, check.scheme.levels), len(levels) - 1)
    theirs, shown = np.asarray(check.probabilities), check.rules.risk + 1e-3
    at_least = np.cumsum(probabilities[::-1], axis=0)[::-1]
    for index, band in enumerate(at_least):
        np.maximum(band, theirs[matching >= index].sum(axis=0), out=band)
        # Rules that set a zone outright hold at the check's own risk, and at any lower.
        band[np.isin(check.zones, np.flatnonzero(matching >= index) + 1) & (band <= shown)] = shown
    raised = np.maximum(-np.diff(at_least, axis=0, append=np.float32(0)), 0)
    classed = check.holes[check.holes.codes > 0]
    least = dict(zip(classed.names, matching[classed.codes - 1] + 1, strict=True))
    codes = np.maximum(holes.codes, [least.get(name, 0) for name in holes.names]).astype(int)
    return raised, replace(holes, codes=codes)
