"""The prescribed formulas for the roof of a seam."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from geohazard.terms.defaults import HEIGHT_ERROR
from geohazard.terms.text import N_
from geohazard.terms.vocabulary import fold

LIFT_RANGE = (1.0, 3.0)
"""The mined thicknesses, in metres, that the standard formula was made for."""
STEEPEST_DIP, THICKEST_LIFT, GREATEST_DEPTH = 54.0, 15.0, 1000.0
"""No formula holds beyond these. The depth is about that of the deepest height they were checked on."""
_FACE_ERROR = 0.15
"""The part of it that remains between the faces of one mine."""
_PRIOR_HEIGHTS = 4
_ROUNDING = 1e-9
_NODES = (np.arange(12) + 0.5) / 12


@dataclass(frozen=True)
class FractureLaw:
    """The height of the water-conducting fractured zone, in metres, over a mined thickness t.

    ``standard`` is (a, b, c) of H = 100 t / (a t + b) + c. Outside its range, the greater of that and
    ``linear``, (d, e) of H = d t + e, counts. A measured ``ratio`` of H to t overrides both.
    """

    standard: tuple[float, ...]
    linear: tuple[float, ...]
    caving: tuple[float, ...]
    """(a, b, c) of the caved zone, and the least multiple of t that it takes outside the range."""
    ratio: float | None = None

    def caved_height(self, lift: Any) -> np.ndarray:
        lift, (a, b, c, multiple) = np.maximum(lift, 0.0), self.caving
        usual = 100 * lift / (a * lift + b) + c
        return np.where(outside_range(lift), np.maximum(usual, multiple * lift), usual)

    def height(self, lift: Any) -> np.ndarray:
        lift = np.maximum(lift, 0.0)
        if self.ratio is not None:
            return self.ratio * lift
        (a, b, c), (d, e) = self.standard, self.linear
        usual = 100 * lift / (a * lift + b) + c
        return np.where(outside_range(lift), np.maximum(usual, d * lift + e), usual)


STRENGTHS = {
    "hard": FractureLaw((1.2, 2.0, 8.9), (30, 10), (2.1, 16, 2.5, 5)),
    "medium": FractureLaw((1.6, 3.6, 5.6), (20, 10), (4.7, 19, 2.2, 4)),
    "weak": FractureLaw((3.1, 5.0, 4.0), (10, 10), (6.2, 32, 1.5, 2)),
    # There is no linear formula for very weak rock: that of weak rock errs on the safe side.
    "very weak": FractureLaw((5.0, 8.0, 3.0), (10, 10), (7.0, 63, 1.2, 2)),
}
"""The highest fractures first."""
STRENGTH_LABELS = (N_("hard rock"), N_("medium rock"), N_("weak rock"), N_("very weak rock"))
_OTHER_NAMES = (
    ("strong", "坚硬"),
    ("medium hard", "moderate", "中硬"),
    ("soft", "软弱"),
    ("very soft", "extremely weak", "极软弱", "极软"),
)
_NUMBER_OF_NAME = {
    fold(name): number
    for number, (own, others) in enumerate(zip(STRENGTHS, _OTHER_NAMES, strict=True))
    for name in (own, *others)
}


def strength_number(name: str) -> int | None:
    """The place of a rock strength in ``STRENGTHS``, or None for a word that is not one."""
    return _NUMBER_OF_NAME.get(
        fold(name).removesuffix("rock").removesuffix("岩石").removesuffix("岩").removesuffix("型")
    )


def calibrated(ratios: np.ndarray, error: float = HEIGHT_ERROR) -> tuple[float, float]:
    """The factor on the formula at a mine, and the error that remains, as a share of the height so found.

    ``ratios`` are measured heights over the formula's. The mine's mean ratio has a normal prior around 1.
    A mean above 1 counts in full, and one below only as far as the number of measurements bears it out.
    """
    if not (count := len(ratios)):
        return 1.0, error
    mean, usual = float(ratios.mean()), min(_FACE_ERROR, error)
    scatter = (_PRIOR_HEIGHTS * usual**2 + count * (ratios / mean).var()) / (_PRIOR_HEIGHTS + count - 2)
    between_mines = error**2 - usual**2
    trust = between_mines / max(between_mines + scatter / count, _ROUNDING)
    return max(mean, 1 + trust * (mean - 1)), float(np.sqrt(scatter + between_mines * (1 - trust)))


def outside_range(lift: Any) -> np.ndarray:
    return (lift < LIFT_RANGE[0] - _ROUNDING) | (lift > LIFT_RANGE[1] + _ROUNDING)


def lift_nodes(mean: np.ndarray, std: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """(standard score, weight) pairs that integrate over a normal mined thickness.

    The height jumps at the ends of the formula's range, so each stretch gets its exact share of the weight.
    """
    if not np.nansum(std):
        yield np.zeros_like(mean), np.ones_like(mean)
        return
    edges = (-np.inf, LIFT_RANGE[0] - _ROUNDING, LIFT_RANGE[1] + _ROUNDING, np.inf)
    for low, high in pairwise(ndtr((edge - mean) / np.maximum(std, _ROUNDING**2)) for edge in edges):
        if (high - low > _ROUNDING).any():
            for node in _NODES:
                yield ndtri(low + node * (high - low)).clip(-8, 8), (high - low) / len(_NODES)
