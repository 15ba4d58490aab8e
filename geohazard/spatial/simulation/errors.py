"""What simulation adds to a kriging's model of its errors: a length for the nugget, and shared surprises."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import gammaincinv, ndtri, stdtr, stdtrit

from geohazard.spatial.samples import extent
from geohazard.spatial.tails import Z_90, Tails
from geohazard.spatial.variogram.model import Variogram

_NUGGET_SHARES, _GRAINS_IN_SPACINGS = (0.05, 0.35), (1.0, 0.2)
"""A small nugget is mostly error of measurement. A large one is rough ground."""
_SHARED_FREEDOM = 1.25
"""Part of a heavy tail is shared by the ground around, and part is local. This factor sets the balance."""


def independent_parts(evidence: Sequence[tuple[Any, float]]) -> list[tuple[Any, float]]:
    """A weighted sum of estimators, as one of the plain krigings that they are made of."""
    return [
        (kriging, slope * weight)
        for estimator, slope in evidence
        for kriging, weight in getattr(estimator, "parts_", [(estimator, 1.0)])
    ]


def grain(variogram: Variogram, holes: np.ndarray) -> Variogram:
    """The nugget as variation that is too fine for the holes to see, and no finer than it must be.

    Drawn anew in each cell, a nugget would put some extreme cell in every face, the more surely the smaller
    the cells. Left out, it would show ground without any structure as certain.
    """
    spacing = extent(holes) / math.sqrt(2 * len(holes))
    share = variogram.nugget / (float(variogram(3 * spacing, variogram.azimuth + 45)) or 1.0)
    length = spacing * float(np.interp(share, _NUGGET_SHARES, _GRAINS_IN_SPACINGS))
    return Variogram("gaussian", max(length, 1.0), variogram.nugget, 0)


class Surprise:
    """Scales each realisation's errors as a whole, so that they are Student's t: a t copula.

    With no such scale, heavy tails would strike each part of a face on its own, and far too often.
    """

    def __init__(self, freedom: float, count: int, rng: np.random.Generator) -> None:
        self.freedom, self.scales = _SHARED_FREEDOM * freedom, np.ones(count)
        if math.isfinite(freedom):
            strata = (rng.permutation(count) + rng.random(count)) / count
            self.scales = np.sqrt(self.freedom / 2 / gammaincinv(self.freedom / 2, strata))

    def quantile(self, probability: np.ndarray) -> np.ndarray:
        """The scaled error that is not exceeded with this probability."""
        tails = Tails(self.freedom)
        return tails.quantile(probability) * stdtrit(min(self.freedom, 1e9), 0.95) / Z_90

    def to_normal(self, scaled: np.ndarray) -> np.ndarray:
        """The normal score that is exceeded as often as this scaled error."""
        return -np.sign(scaled) * ndtri(stdtr(self.freedom, -np.abs(scaled)))
