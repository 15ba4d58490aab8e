"""The outlines and widths of letters. Each is taken from the font once: laying out every label is slow."""

import re
from functools import cache, lru_cache

import numpy as np
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font, LoadFlags

from geohazard.report.drawing.model import one_line
from geohazard.report.figures import font_families

CAPITAL_HEIGHT = 0.73
"""As a share of a text's size."""
_EM = 100
# Chinese may break after any character, but a line does not start with its punctuation, or with "%".
_WORDS = re.compile(r"[（“]?(?:[^\s\u2e80-\uffef]{1,30}(?: (?:%|m\b)[.,:;)]*)?|\S)[，。；：、）”]*\s*")


def width_of(text: str, size: float) -> float:
    return size * sum(_letter(letter)[2] for letter in text)


def shortened(text: object, size: float, width: float) -> str:
    """On one line, and cut with an ellipsis where it is wider than allowed."""
    line = one_line(str(text)[:400])
    ends = size * np.cumsum([_letter(letter)[2] for letter in line])
    if not line or ends[-1] <= width:
        return line
    return line[: np.searchsorted(ends, width - size)] + "…"


def wrapped(text: str, size: float, width: float) -> list[str]:
    lines, used = [""], 0.0
    for word in _WORDS.findall(one_line(text)):
        if lines[-1] and used + width_of(word.rstrip(), size) > width:
            lines.append("")
            used = 0
        lines[-1] += word
        used += width_of(word, size)
    return [shortened(line, size, width) for line in lines]


@lru_cache(maxsize=4096)
def outline(text: str) -> tuple[np.ndarray, np.ndarray, float]:
    """The vertices, path codes and width of a text of size 1 that starts at the origin."""
    vertices, codes, advances = zip(*map(_letter, text), strict=True)
    joined = np.concatenate(vertices)
    joined[:, 0] += np.repeat(np.cumsum(advances) - advances, [len(each) for each in codes])
    return joined, np.concatenate(codes), sum(advances)


@cache
def _letter(letter: str) -> tuple[np.ndarray, np.ndarray, float]:
    font = next((font for font in _fonts() if font.get_char_index(ord(letter))), _fonts()[0])
    glyph = font.load_glyph(font.get_char_index(ord(letter)), LoadFlags.NO_HINTING)
    vertices, codes = font.get_path()
    return vertices / _EM, codes, glyph.linearHoriAdvance / 65536 / _EM


@cache
def _fonts() -> list[FT2Font]:
    paths = [
        font_manager.findfont(font_manager.FontProperties(family=[family])) for family in font_families()
    ]
    fonts = [FT2Font(path.path, face_index=path.face_index) for path in paths]
    for font in fonts:
        font.set_size(_EM, 72)
    return fonts
