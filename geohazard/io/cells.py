"""What one cell says: a number in any usual spelling, missing, below detection, or text."""

import datetime
import math
import re
import unicodedata
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple


class Kind(Enum):
    NUMBER = auto()
    MISSING = auto()
    BELOW_DETECTION = auto()
    AMBIGUOUS = auto()
    TEXT = auto()


class Cell(NamedTuple):
    """`value` is the number, or the detection limit where one is given; `unit` is what follows it."""

    kind: Kind
    value: float = math.nan
    unit: str = ""


_MISSING = frozenset(
    {"/", "\\", "?", ".", "...", "na", "n/a", "n.a.", "nan", "null", "#n/a", "<na>"}
    | {"未测", "未测定", "未检", "未做", "未取", "缺", "缺失", "缺测", "无数据", "无资料", "不详"}
)
_NOT_DETECTED = frozenset(
    {"nd", "n.d.", "n.d", "bdl", "<dl", "<lod", "<mdl", "trace", "未检出", "低于检出限", "痕量"}
)
_DASHES = "-‐‑‒–—―−"
_INVISIBLE = str.maketrans("\xa0", " ", "\0\u200b\u200e\u200f\u2060\ufeff")
_POWER_OF_TEN = re.compile(r"\s*[×x*]\s*10\s*(?:\^([-+]?\d+)|([⁻⁺]?[⁰¹²³⁴-⁹]+)|(-\d+))")
_NUMBER = re.compile(
    r"(?P<below><=?|≤)?\s*(?P<sign>[-+]?)\s*(?P<digits>[.,]?\d(?:[\d.,]|[ '’](?=\d{3}))*)"
    r"(?P<power>[eE][-+]?\d+)?\s*(?P<unit>(?:[^\W\d_]|[%°/]).*)?",
    re.ASCII | re.DOTALL,
)
_CHINESE_UNIT = re.compile(r"(.*\d)\s*([\u4e00-\u9fff°]\D*)")
_SEXAGESIMAL = re.compile(
    r"(?P<before>[-+NSEW]?)\s*(?P<d>\d{1,3}(?:\.\d+)?)\s*(?:[°度:]|(?= \d\d? \d))\s*"
    r"(?:(?P<m>[0-5]?\d(?:\.\d+)?)\s*(?:['′’分:]\s*|\s+|(?=[NSEW]?$)))?"
    r"(?:(?P<s>[0-5]?\d(?:\.\d+)?)\s*(?:[\"”秒]|['′’]{2})?\s*)?(?P<after>[NSEW]?)"
)
_WHOLE = r"\d*|[1-9]\d{{0,2}}(?:[{groups}]\d{{3}})+"
_WITH_MARK = {
    mark: re.compile(f"(?:{_WHOLE.format(groups=groups)})(?:[{mark}]\\d*)?")
    for mark, groups in ((".", ", '’"), (",", ". '’"))
}
_PLAIN = {
    mark: re.compile(
        rf"\s*[-+]?(?:(?:0|[1-9][0-9]*)(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?\s*"
    )
    for mark in ".,"
}
_FORMULA = re.compile(r"'*\s*[-=+@].", re.DOTALL)
_UNCALCULATED = re.compile(r"#[A-Z/0]+[!?]|=.+")
_QUOTED_FORMULA = re.compile(r'="([^"]*)"')


def cell_text(value: object) -> str:
    """A cell as a person would type it: 7 for 7.0, and nothing for an empty one."""
    if isinstance(value, str):
        if value.isascii():
            return value.replace("\0", "").strip()
        return unicodedata.normalize("NFC", value.translate(_INVISIBLE).strip())
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return str(value)


def is_missing(text: str) -> bool:
    plain = unicodedata.normalize("NFKC", text).strip().casefold()
    return plain in _MISSING or not plain.strip(_DASHES)


def is_uncalculated(text: str) -> bool:
    """A spreadsheet's error value, or a formula saved without its result."""
    return _UNCALCULATED.fullmatch(text) is not None


def is_plain_number(text: str, mark: str = ".") -> bool:
    """A number that loses nothing by being stored as one. 007 is a name."""
    return _PLAIN[mark].fullmatch(text) is not None


def parse_cell(text: str, marks: frozenset[str] = frozenset()) -> Cell:
    """Read a cell. `marks` are the decimal marks seen elsewhere in the file; they settle 1,234."""
    if "," not in marks and len(text) < 20 and "e" not in text.lower() and is_plain_number(text):
        return Cell(Kind.NUMBER, float(text))
    plain = _normalise(text)
    if is_missing(plain) or plain.casefold() == "none":
        return Cell(Kind.MISSING)
    if plain.casefold().replace(" ", "") in _NOT_DETECTED:
        return Cell(Kind.BELOW_DETECTION)
    if angle := _SEXAGESIMAL.fullmatch(plain):
        degrees = float(angle["d"]) + float(angle["m"] or 0) / 60 + float(angle["s"] or 0) / 3600
        negative = {angle["before"], angle["after"]} & {"-", "S", "W"}
        return Cell(Kind.NUMBER, -degrees if negative else degrees, "°")
    chinese = _CHINESE_UNIT.fullmatch(plain)
    found = _NUMBER.fullmatch(chinese[1] if chinese else plain)
    readings = _readings(found["digits"]) if found else {}
    if found is None or not readings:
        return Cell(Kind.TEXT)
    if len(set(readings.values())) == 1:
        digits = next(iter(readings.values()))
    elif len(marks) == 1 and ("," in found["digits"] or "." in marks):
        digits = readings[next(iter(marks))]
    elif "." in found["digits"] and marks != {","}:
        digits = readings["."]
    else:
        return Cell(Kind.AMBIGUOUS)
    value = float(found["sign"] + digits + (found["power"] or ""))
    unit = (found["unit"] or "") + (chinese[2] if chinese else "")
    if not math.isfinite(value):
        return Cell(Kind.TEXT)
    # Chinese laboratories write 0.01L for "below a limit of 0.01".
    if found["below"] or unit == "L":
        return (
            Cell(Kind.BELOW_DETECTION, value, "" if unit == "L" else unit) if value > 0 else Cell(Kind.TEXT)
        )
    return Cell(Kind.NUMBER, value, unit)


def decimal_marks(texts: Iterable[str]) -> frozenset[str]:
    """The decimal marks that these cells prove: 1,5 proves the comma, 1,500 nothing."""
    marks: set[str] = set()
    for text in texts:
        # Only the other mark could still change the answer.
        if len(marks) == 1 and is_plain_number(text, *marks):
            continue
        if found := _NUMBER.fullmatch(_normalise(text)):
            readings = _readings(found["digits"])
            if len(readings) == 1:
                marks.update(readings)
    return frozenset(marks)


def shield_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run on opening a CSV file."""
    return f"'{text}" if _FORMULA.match(text) and not is_plain_number(text) else text


def unshield_formula(text: str) -> str:
    """Undo `shield_formula`, and the ="007" with which other programs keep a name as text."""
    if text.startswith("'") and shield_formula(text[1:]) == text:
        return text[1:]
    return quoted[1] if (quoted := _QUOTED_FORMULA.fullmatch(text)) else text


def _normalise(text: str) -> str:
    text = _POWER_OF_TEN.sub(lambda power: f"e{power[1] or power[2] or power[3]}", cell_text(text))
    text = unicodedata.normalize("NFKC", text).strip().removeprefix("'")
    return text.replace("−", "-").replace("–", "-").replace("。", ".").replace("．", ".")


def _readings(digits: str) -> dict[str, str]:
    """The digits as Python reads them, under each decimal mark for which they are well formed."""
    return {
        mark: re.sub(f"[^0-9{mark}]", "", digits).replace(",", ".")
        for mark, pattern in _WITH_MARK.items()
        if pattern.fullmatch(digits)
    }
