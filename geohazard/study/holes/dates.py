"""Dates as ledgers write them, in cells and in headers."""

import re

import numpy as np
import pandas as pd

from geohazard.io.table import Table

_YEAR_FIRST = re.compile(
    r"(?<![\d.])((?:19[5-9]|20\d)\d)(?:[-/._年]?(1[0-2]|0?[1-9])(?:[-/._月]?([12]\d|3[01]|0?[1-9]))?)?(?!\d)[年月日]?"
)
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})\b")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_NAME = re.compile("|".join(_MONTHS), re.IGNORECASE)
_MONTH = re.compile(rf"(?i)(?<!\d)\d\d?月份?|\b(?:{_MONTH_NAME.pattern})\b")
_SPREADSHEET_DAY = re.compile(r"[2-5]\d{4}(?:\.\d+)?")
_NO_DATE: np.datetime64 = np.datetime64("NaT", "D")


def date_column(table: Table, hole: np.ndarray) -> tuple[str | None, np.ndarray]:
    """The column that dates the rows, whatever it is called, and each row's date or NaT.

    A date that is the same in all the rows of a hole, such as that of its drilling, tells none apart.
    """
    named = [header for header in table.candidates("date", loose=True) if header in table.frame]
    repeated = hole.max() + 1 < len(hole)
    for header in [*named, *(header for header in table.frame if repeated and not table.readings(header))]:
        labels = table.labels(header)
        texts = sorted(set(labels) - {None})
        sample = _parse(texts[:: len(texts) // 20 + 1], header in named)
        if not texts or np.isnat(list(sample.values())).mean() > (0.8 if header in named else 0.2):
            continue
        parsed = _parse(texts, header in named)
        dates = np.array([parsed.get(label, _NO_DATE) for label in labels])
        if not repeated or pd.Series(dates).groupby(hole).nunique().max() > 1:
            return header, dates
    return None, np.full(len(table), _NO_DATE)


def split_date(header: str) -> tuple[str, np.datetime64] | None:
    """A header such as '2024年3月水位' without its date, and that date. A month alone has none."""
    if found := _YEAR_FIRST.search(header) or _MONTH.search(header):
        rest = (header[: found.start()] + header[found.end() :]).replace("()", "").strip(" _-")
        return rest, _day(*found.groups("1")) if found.groups() else _NO_DATE
    return None


def _parse(texts: list[str], is_named: bool) -> dict[str, np.datetime64]:
    year_last = {text: found.groups() for text in texts if (found := _YEAR_LAST.match(text))}
    step = 1 if any(int(second) > 12 for _first, second, _year in year_last.values()) else -1
    dates = dict.fromkeys(texts, _NO_DATE)
    for text in texts:
        if text in year_last:
            dates[text] = _day(year_last[text][2], *year_last[text][:2][::step])
        elif is_named and _SPREADSHEET_DAY.fullmatch(text):
            dates[text] = np.datetime64("1899-12-30") + np.timedelta64(int(float(text)), "D")
        elif (month := _MONTH_NAME.search(text)) and (year := re.search(r"\d{4}", text)):
            day = re.search(r"(?<![\d:])\d\d?(?![\d:])", text)
            dates[text] = _day(year[0], str(_MONTHS.index(month[0].lower()) + 1), day[0] if day else "1")
        elif found := _YEAR_FIRST.match(text):
            dates[text] = _day(*found.groups("1"))
    return dates


def _day(year: str, month: str, day: str) -> np.datetime64:
    try:
        return np.datetime64(f"{year}-{month:0>2}-{day:0>2}")
    except ValueError:
        return _NO_DATE
