"""Text on a map: labels that keep clear of each other, and paragraphs wrapped in any script."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any
from unicodedata import east_asian_width

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike

_MOST_LABELS = 250
_CROWD = 200
_LONGEST_LABEL = 24
_GAP = 2.6
_BASELINE = 0.14
_SIDES = ((1, 1), (-1, 1), (1, -1), (-1, -1))
# Chinese may break after any character, but a line does not start with its punctuation, or with "%".
_WORDS = re.compile(r"[^\s\u2e80-\uffef]{1,30}(?: %[.,:;)]*)?[，。；：、）]*\s*|\S[，。；：、）]*\s*")


def width_of(text: str, size: float) -> float:
    """A generous estimate, in points. Measuring each text with the renderer would cost more than the map."""
    return size * sum(_em_width(letter) for letter in text)


def wrapped(text: str, size: float, width: float) -> list[str]:
    lines = [""]
    for word in _WORDS.findall(text):
        if lines[-1] and width_of(lines[-1] + word.rstrip(), size) > width:
            lines.append("")
        lines[-1] += word
    return [line.rstrip() for line in lines]


def haloed_texts(axes: Axes, starts: ArrayLike, texts: Sequence[str], size: float, **style: Any) -> None:
    """Texts whose baselines begin at ``starts``. Their halos are one collection, which draws quickly."""
    offsets = np.reshape(starts, (-1, 2))
    halos = PathCollection(
        [_outline(text, size) for text in texts],
        offsets=offsets,
        offset_transform=axes.transData,
        transform=Affine2D().scale(1 / 72) + axes.figure.dpi_scale_trans,
        color="white",
        linewidth=1.5,
        joinstyle="round",
        zorder=5,
    )
    axes.add_collection(halos, autolim=False)
    for (x, y), text in zip(offsets, texts, strict=True):
        axes.add_artist(Text(x, y, text, fontsize=size, zorder=5.1, **style))


@lru_cache(maxsize=4 * _MOST_LABELS)
def _outline(text: str, size: float) -> Path:
    # TextPath reads text between dollar signs as a formula, unless they are escaped.
    return TextPath((0, 0), text.replace("$", r"\$"), size=size)


def _em_width(letter: str) -> float:
    if east_asian_width(letter) in "WF" or letter in "mwMW%":
        return 1.0
    if letter in " iljtfrI.,:;'()-/":
        return 0.35
    return 0.7 if letter.isupper() else 0.63


class Labels:
    """Each label takes the first free corner of its point. One that finds none is left out."""

    def __init__(self, axes: Axes) -> None:
        self._axes = axes
        self._to_points = 72 / axes.figure.dpi
        self._taken = np.empty((0, 4))
        self._placed = 0

    def keep_clear(self, xy: np.ndarray, size: float) -> None:
        centres = self._axes.transData.transform(xy) * self._to_points
        self._taken = np.vstack([self._taken, np.hstack([centres - size / 2.6, centres + size / 2.6])])

    def add(
        self, xy: np.ndarray, names: np.ndarray, size: float, centred: bool = False, **style: Any
    ) -> None:
        if len(xy) > 4 * _MOST_LABELS:
            return
        # Among many points, labels set farther apart leave the zones in sight.
        margin = 16 * np.clip(len(self._taken) / _CROWD - 1, 0, 1)
        frame = np.array(self._axes.bbox.extents) * self._to_points
        starts, texts = [], []
        for point, name in zip(self._axes.transData.transform(xy) * self._to_points, names, strict=False):
            text = " ".join(str(name).split())[:_LONGEST_LABEL]
            half = np.array([width_of(text, size), size]) / 2
            for side in [(0, 0)] * centred + list(_SIDES) if text and self._placed < _MOST_LABELS else []:
                centre = point + np.array(side) * (half + _GAP)
                low, high = centre - half, centre + half
                free = not ((low < self._taken[:, 2:]) & (high > self._taken[:, :2])).all(axis=1).any()
                if free and (low > frame[:2]).all() and (high < frame[2:]).all():
                    starts.append((low + np.array([0, _BASELINE * size])) / self._to_points)
                    texts.append(text)
                    self._placed += 1
                    self._taken = np.vstack([self._taken, [*(low - margin), *(high + margin)]])
                    break
        if texts:
            haloed_texts(self._axes, self._axes.transData.inverted().transform(starts), texts, size, **style)
