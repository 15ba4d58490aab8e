"""Water-bearing classes: from unit inflow, from labels as people write them, or from both."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from geohazard.errors import InputError
from geohazard.terms.schemes import MOST_CLASSES, WATER_SCHEMES, Scheme
from geohazard.terms.text import N_, _, listing
from geohazard.terms.vocabulary import fold

WATER_FACTOR_KEYS = (
    "weathered_thickness",
    "core_recovery",
    "weathering",
    "lithology_index",
    "surface_elevation",
    "sand_ratio",
)
_CHINESE_NAMES = (
    ("regulation", ("弱", "中等", "强", "极强")),
    ("paper", ("极弱", "弱", "中等", "强")),
    ("paper", ("极低", "低", "中等", "高")),
)
_NUMERALS = ("i", "ii", "iii", "iv", "v", "vi")
_FILLER = re.compile("富水性|富水|区|级|class")
_SYNONYMS = {
    **dict.fromkeys(("medium", "middle", "intermediate", "moderately"), "moderate"),
    **dict.fromkeys(("extremelystrong", "extreme"), "verystrong"),
    "中": "中等",
    "很强": "极强",
    "特强": "极强",
}
_WORDS_IN_ORDER = (
    ("verylow", "veryweak", "极弱", "极低"),
    ("low", "weak", "弱", "低"),
    ("较弱",),
    ("moderate", "中等"),
    ("较强",),
    ("high", "strong", "强", "高"),
    ("veryhigh", "verystrong", "极强", "极高"),
)
_LEVEL_OF_RANK = (1, 1, 2, 2, 3, 3, 4)


def ordered_labels(labels: Sequence[object]) -> list[object] | None:
    """The distinct labels from driest to wettest; None where the words do not tell their order."""
    distinct = list(dict.fromkeys(labels))
    numbers = [_number(label) for label in distinct]
    ranks = [_rank(label) for label in distinct]
    for keys in (numbers, ranks):
        if None not in keys:
            return [distinct[index] for index in np.argsort(np.array(keys), kind="stable")]
    return None


def classes_from_labels(labels: ArrayLike, scheme: Scheme | None) -> tuple[NDArray[np.int64], Scheme]:
    """The class of each label, 0 where there is none, and the scheme that they belong to.

    With no scheme given, the regulation's or the paper's is taken only if the labels are its class names.
    Numbers alone do not say which is meant, so they stay unnamed.
    """
    column = pd.Series(np.asarray(labels, dtype=object))
    distinct = column.dropna().unique().tolist()
    if scheme is None:
        fitting = [
            known for known in WATER_SCHEMES.values() if all(_by_name(label, known) for label in distinct)
        ]
        scheme = fitting[0] if fitting else _unnamed_scheme(distinct)
    codes = {label: _by_name(label, scheme) or _by_number(label, scheme) for label in distinct}
    if strangers := [label for label, code in codes.items() if not code]:
        raise InputError(
            _("These are not classes of the {scheme}: {labels}. Use 1 to {count}, or: {names}.").format(
                scheme=_(scheme.title),
                labels=listing(strangers),
                count=len(scheme),
                names=listing(map(scheme.name, range(1, len(scheme) + 1))),
            )
        )
    return column.map(codes).fillna(0).to_numpy(dtype=np.int64), scheme


def likeliest_scheme(inflow: NDArray[np.float64], labels: ArrayLike | None) -> Scheme:
    """The regulation's, unless the classes given beside q follow the paper's."""

    def agreement(scheme: Scheme) -> int:
        pairs = zip(np.asarray(labels, dtype=object), scheme.classify(inflow), strict=True)
        return sum(
            (_by_name(label, scheme) or _by_number(label, scheme)) == code > 0 for label, code in pairs
        )

    return WATER_SCHEMES["regulation"] if labels is None else max(WATER_SCHEMES.values(), key=agreement)


def with_levels(scheme: Scheme, standard: Scheme | None) -> Scheme:
    """Give a user's scheme hazard levels: those of each class's worst value under the standard scheme.

    Words such as "strong" keep their meaning. Other classes of unknown unit are spread over the four levels.
    """
    if scheme.levels:
        return scheme
    if None not in (ranks := [_rank(name) for name in scheme.names]) and ranks and not scheme.breaks:
        return replace(scheme, levels=tuple(_LEVEL_OF_RANK[rank or 0] for rank in ranks))
    if standard and scheme.breaks:
        codes = standard.classify([*scheme.breaks, np.inf])
        return replace(scheme, unit=standard.unit, levels=tuple(standard.levels[code - 1] for code in codes))
    return replace(scheme, levels=tuple(np.ceil(np.linspace(1, 4, len(scheme))).astype(int).tolist()))


def _unnamed_scheme(distinct: list[object]) -> Scheme:
    ordered = ordered_labels(distinct)
    if ordered is None or not 2 <= len(ordered) <= MOST_CLASSES:
        raise InputError(
            _(
                "The classes ({labels}) must be 2 to {most} with a known order. Number them from 1, the "
                "driest, or name the scheme."
            ).format(labels=listing(distinct), most=MOST_CLASSES)
        )
    numbers = [_number(label) for label in ordered]
    if all(number in range(1, MOST_CLASSES + 1) for number in numbers):
        # Classes that no hole has keep their place, so that each code is its own label.
        numbers = list(map(float, range(1, int(numbers[-1] or 0) + 1)))
        ordered = list(numbers)
    names = [
        str(label) if number is None else f"{number:g}"
        for label, number in zip(ordered, numbers, strict=True)
    ]
    return Scheme(N_("classes as given"), names=tuple(dict.fromkeys(names)), ramp="water")


def _word(label: object) -> str:
    word = _FILLER.sub("", fold(str(label)))
    return _SYNONYMS.get(word, word)


def _rank(label: object) -> int | None:
    return next((rank for rank, words in enumerate(_WORDS_IN_ORDER) if _word(label) in words), None)


def _number(label: object) -> float | None:
    if _word(label) in _NUMERALS:
        return _NUMERALS.index(_word(label)) + 1.0
    if re.fullmatch(r"-?\d+(\.\d*)?", str(label).strip()):
        return float(str(label))
    return float(_word(label)) if _word(label).isdecimal() else None


def _by_name(label: object, scheme: Scheme) -> int:
    number = _number(label)
    if number is not None:
        return scheme.names.index(f"{number:g}") + 1 if f"{number:g}" in scheme.names else 0
    word = _word(label)
    chinese = [names for key, names in _CHINESE_NAMES if WATER_SCHEMES[key].title == scheme.title]
    for names in ([_word(name) for name in scheme.names], *chinese):
        if word in names:
            return names.index(word) + 1
    return 0


def _by_number(label: object, scheme: Scheme) -> int:
    number = _number(label)
    return int(number) if number is not None and number in range(1, len(scheme) + 1) else 0
