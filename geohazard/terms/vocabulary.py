"""What a column header means: its term, its unit and the factor to the standard unit."""

import math
import re
import tomllib
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, reduce
from os import PathLike
from pathlib import Path
from typing import Any

from geohazard.errors import InputError
from geohazard.terms.datafile import check_entry, overlay, read_toml
from geohazard.terms.ions import vocabulary_entries
from geohazard.terms.text import _, suggestion

_BUILT_IN = Path(__file__).with_name("words")
_TERM_SETTINGS: dict[str, type] = {
    **dict.fromkeys(("label", "column", "unit", "quantity", "role", "danger"), str),
    **dict.fromkeys(("minimum", "maximum", "doubtful"), float),
    **dict.fromkeys(("names", "loose", "values"), list),
}
_LONGEST_HEADER = 120
_NAME_FILLER = re.compile(r"[\s_\-.:#()\[\]【】\u200b\ufeff]+")
_UNIT_FILLER = re.compile(r"^[\s_]*in[\s_]|[-−]1|(?<![a-z])per(?![a-z])|[\s_/·⋅•∙*×.,^()\[\]{}【】〔〕]")
# A header splits anywhere but inside a Latin word or a number, or just inside a bracket.
_SPLIT = re.compile(r"(?<![(\[【])(?:(?<=[^A-Za-z0-9])|(?=[^A-Za-z0-9])|(?<=[a-z])(?=[A-Z]))")
_GRID_NAME = re.compile(r"54|80|84|2000|坐标|UTM|EPSG", re.IGNORECASE)
_UNIT_WORD = re.compile(
    r"[×米帕升斤尺寸]|(?<![a-z])(?:[cdghkmμ]?(?:m|pa|bar)|m?l|ft|yd|inch|psi|kgf?|atm|gal|gpm)(?![a-z])",
    re.IGNORECASE,
)
# The formula symbol in headers such as 水压P/MPa.
_SYMBOL = re.compile(r"(?<=[\u4e00-\u9fff])\s*[A-Za-zα-ω]$|(?<=[a-z]{4}) [A-Zq]$")
# What laboratories and surveys add to a name without changing its meaning or its unit.
_QUALIFIER = re.compile(
    r"(?i)[\s,_(]+(?:dissolved|diss\.?|filtered|as (?:SO4|HCO3|CO3|NO3|Cl|Ca|Mg|Na))\b(?![\s_]*solids)\)?"
)


@dataclass(frozen=True)
class Term:
    """One thing that a column can hold. `label` is English: pass it through `_` to show it."""

    key: str
    label: str
    column: str
    unit: str = ""
    quantity: str = ""
    role: str = "measure"
    danger: str = ""
    """Whether high or low is the side on which the ground is less safe, where that is known."""
    minimum: float = -math.inf
    maximum: float = math.inf
    doubtful: float = math.inf
    names: tuple[str, ...] = ()
    loose: tuple[str, ...] = ()
    values: tuple[str, ...] = ()


@dataclass(frozen=True)
class Heading:
    """A header understood: cell × `scale` is in the term's standard unit."""

    term: Term
    unit: str = ""
    scale: float = 1.0
    loose: bool = False


def fold(text: str) -> str:
    """Reduce a name to what matters for matching: no case, width, spaces or punctuation."""
    return _NAME_FILLER.sub("", unicodedata.normalize("NFKC", text).casefold())


def _fold_unit(text: str) -> str:
    return _UNIT_FILLER.sub("", unicodedata.normalize("NFKC", text).casefold())


def _splits(header: str) -> Iterator[tuple[str, str]]:
    """Every way to cut a header into a name and a tail, longest name first."""
    text = _QUALIFIER.sub("", unicodedata.normalize("NFKC", header)).strip()
    if len(text) <= _LONGEST_HEADER:
        cuts = {len(text), *(found.start() for found in _SPLIT.finditer(text))} - {0}
        for cut in sorted(cuts, reverse=True):
            yield text[:cut], text[cut:]


def _as_written(tail: str) -> str:
    unit = tail.strip(" \n\r\t_/,").removeprefix("in ")
    return unit[1:-1].strip() if unit[:1] in "([【〔" and unit[-1:] in ")]】〕" else unit


class Vocabulary:
    """Terms and units, from the built-in table and optionally a user's own."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.units: dict[str, dict[str, float]] = {
            quantity: {_fold_unit(unit): float(scale) for unit, scale in scales.items()}
            for quantity, scales in data["units"].items()
        }
        self._all_units = {unit for scales in self.units.values() for unit in scales}
        self.terms: dict[str, Term] = {}
        self._by_name: dict[str, list[tuple[Term, bool]]] = {}
        for key, entry in data["terms"].items():
            settings = {k: tuple(v) if isinstance(v, list) else v for k, v in entry.items()}
            known = Term(**{"key": key, "label": key, "column": key, **settings})
            self.terms[key] = known
            # A standard header without its unit is the key, so only a user's own needs adding.
            own = () if known.column.startswith(key) else (known.column,)
            for loose, names in ((False, (key, known.label, *own, *known.names)), (True, known.loose)):
                for name in names:
                    self._by_name.setdefault(fold(name), []).append((known, loose))

    def term(self, key: str) -> Term:
        if key not in self.terms:
            raise InputError(
                _("'{key}' is not a term of the vocabulary. {hint}").format(
                    key=key, hint=suggestion(key, self.terms)
                )
            )
        return self.terms[key]

    def scale(self, known: Term, unit: str) -> float | None:
        """The factor from `unit` to the term's standard unit, if it is a unit of that term."""
        scales = self.units.get(known.quantity, {})
        # 'depth_m (m)' gives its unit twice, and is not in millimetres.
        parts = [_fold_unit(part) for part in re.split(r"[(\[【]", unit, maxsplit=1)]
        if len(parts) == 2 and all(part in scales for part in parts):
            return scales[parts[0]] if scales[parts[0]] == scales[parts[1]] else None
        return scales.get(_fold_unit(unit))

    def is_unit(self, text: str) -> bool:
        return _fold_unit(text) in self._all_units

    def readings(self, header: str) -> list[Heading]:
        """Everything that a header could mean, the surest first."""
        found: dict[str, Heading] = {}
        for name, tail in _splits(header):
            meanings = self._by_name.get(fold(name)) or self._by_name.get(fold(_SYMBOL.sub("", name)), [])
            for known, loose in meanings:
                scale = self.scale(known, tail) if tail else 1.0
                if scale is not None:
                    found.setdefault(known.key, Heading(known, _as_written(tail), scale, loose))
                elif self._is_remark(known, tail):
                    found.setdefault(known.key, Heading(known, loose=loose))
        return sorted(found.values(), key=lambda heading: heading.loose)

    def _is_remark(self, known: Term, tail: str) -> bool:
        """A tail that cannot be a unit: a second name, a grid, or brackets after a unitless term."""
        if any(other is known for other, _loose in self._by_name.get(fold(tail), [])):
            return True
        names_a_grid = known.role == "position" and bool(_GRID_NAME.search(tail))
        return (names_a_grid or not known.quantity) and tail.lstrip()[:1] in ("(", "[", "【")

    def recognise(self, header: str) -> Heading | None:
        """The likeliest meaning of a header outside a layer log."""
        return next((h for h in self.readings(header) if h.term.role != "log"), None)

    def impose(self, header: str, key: str) -> Heading:
        """Read `header` as the term `key` whatever its name, still honouring its unit."""
        known = self.term(key)
        tails = [tail for _name, tail in _splits(header) if tail][::-1]
        for tail in tails:
            if (scale := self.scale(known, tail)) is not None:
                return Heading(known, _as_written(tail), scale)
            if known.quantity and tail[0] in "([/【" and self.is_unit(tail):
                break
        # What resembles a unit and is not understood must not pass for the standard one.
        for tail in tails if known.quantity and known.role != "position" else ():
            if tail[0] in "([/【" and (self.is_unit(tail) or _UNIT_WORD.search(tail)):
                raise InputError(
                    _(
                        "Column '{header}' cannot hold {label}: '{unit}' is not a unit of it that GeoHazard "
                        "knows. Convert the column to {standard}, and write that in its header."
                    ).format(
                        header=header,
                        label=_(known.label),
                        unit=_as_written(tail),
                        standard=known.unit or "0..1",
                    )
                )
        return Heading(known)


def _built_in_entries() -> dict[str, Any]:
    files = [tomllib.loads(file.read_text("utf-8")) for file in sorted(_BUILT_IN.glob("*.toml"))]
    return reduce(overlay, [*files, vocabulary_entries()])


@cache
def _built_in() -> Vocabulary:
    return Vocabulary(_built_in_entries())


def load_vocabulary(path: str | PathLike[str] | None = None) -> Vocabulary:
    """The built-in vocabulary, extended by the TOML file at `path` if one is given."""
    if path is None:
        return _built_in()
    extra = read_toml(Path(path))
    check_entry(extra, {"units": dict, "terms": dict}, str(path))
    for key, entry in extra.get("terms", {}).items():
        check_entry(entry, _TERM_SETTINGS, f"{path} [terms.{key}]")
    for key, scales in extra.get("units", {}).items():
        kinds: dict[str, type] = dict.fromkeys(scales, float) if isinstance(scales, dict) else {}
        check_entry(scales, kinds, f"{path} [units.{key}]")
    return Vocabulary(overlay(_built_in_entries(), extra))


def term(key: str) -> Term:
    """The built-in term with this key."""
    return _built_in().term(key)


def recognise(header: str) -> Heading | None:
    """What the built-in vocabulary takes this header to mean, or None."""
    return _built_in().recognise(header)
