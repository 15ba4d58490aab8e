"""Give depths to the layers of a log that lists only their bases or their thicknesses."""

import re

import numpy as np

from geohazard.geology.logs.strata import Flaw, Log, Problem, Stratum

TOP_DOWN, BOTTOM_UP = "top-down", "bottom-up"

_COUNTED_UPWARD = re.compile(
    r"下[到至而往向]上|bottom.?(?:up|to)|from.(?:the.)?(?:bottom|base)", re.IGNORECASE
)


def from_bottoms(log: Log, layers: list[Stratum]) -> list[Stratum]:
    ordered = sorted(
        layers if layers[0].bottom <= layers[-1].bottom else layers[::-1], key=lambda s: s.bottom
    )
    if ordered not in (layers, layers[::-1]):
        log.problems.append(Problem(log.hole, Flaw.OUT_OF_ORDER, 0, ordered[-1].bottom))
    tops = [0.0, *(stratum.bottom for stratum in ordered)]
    return [stratum._replace(top=top) for stratum, top in zip(ordered, tops, strict=False)]


def direction(layers: list[Stratum], serial: str, numbers: np.ndarray | None) -> str | None:
    """Soil and the most weathered rock lie on top. Failing those, layers are numbered from the top."""
    first, last = ((end.group == "cover", end.is_weathered_bedrock) for end in (layers[0], layers[-1]))
    if first != last:
        return TOP_DOWN if first > last else BOTTOM_UP
    if numbers is not None and abs(numbers[-1] - numbers[0]) > 0:
        return TOP_DOWN if (numbers[0] < numbers[-1]) != bool(_COUNTED_UPWARD.search(serial)) else BOTTOM_UP
    fading = (layers[0].weathering or 0) - (layers[-1].weathering or 0)
    return TOP_DOWN if fading > 0 else BOTTOM_UP if fading < 0 else None


def stack(layers: list[Stratum], order: str) -> list[Stratum]:
    stacked, depth = [], 0.0
    for stratum in layers if order == TOP_DOWN else layers[::-1]:
        stacked.append(stratum._replace(top=depth, bottom=depth + stratum.thickness))
        depth += stratum.thickness
    return stacked
