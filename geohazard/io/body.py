"""Separate the data rows of a sheet from totals, remarks and repeated headers."""

import re
from collections import Counter
from collections.abc import Collection

import numpy as np
import pandas as pd

from geohazard.io.cells import cell_text, is_plain_number
from geohazard.io.header import Header
from geohazard.io.source import Sheet, Source
from geohazard.terms.text import _, listing
from geohazard.terms.vocabulary import Vocabulary

REPEAT_SUFFIX = re.compile(r" #\d+$")
"""What tells apart columns that share a header."""
UNNAMED = re.compile(r"column_\d+|Unnamed: \d+")

_SUMMARIES = (
    *("合计", "总计", "小计", "共计", "平均", "平均值", "均值", "最大值", "最小值", "最大", "最小", "标准差"),
    *("总和", "求和", "中位数", "中值", "众数", "方差", "极差"),
    *("变异系数", "偏度", "峰度", "样本数", "均方差", "标准偏差"),
    *("total", "totals", "subtotal", "average", "grand total", "mean", "median", "minimum", "maximum"),
    *("standard deviation", "std dev", "variance", "coefficient of variation", "skewness", "kurtosis"),
)
_SPELLINGS = {
    spelling
    for word in _SUMMARIES
    for spelling in (word, word.title(), word.upper(), *(gap.join(word) for gap in (" ", "  ", "\u3000")))
}
_FOOTER = re.compile(
    rf"(?:{'|'.join(_SUMMARIES).replace(' ', '')}|sum|avg|min|max|count|std|stdev|sd|cv|range|\d\d%)"
    r"(?:$|[:：(（])|备注|说明|附注|注[:：\d]|制表|审核|填表|资料来源|数据来源|(?:notes?|remarks?|source)(?:$|[:：])",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"[:：，。]|^[#*(（]\s*\D|\S+\s+\S+\s+\S|.{25}")
_TAIL_ROWS = 40


def name_columns(names: list[str], vocabulary: Vocabulary, forced: Collection[str]) -> list[int]:
    """The columns that stay text however much they look like numbers."""
    return [
        position
        for position, name in enumerate(names)
        if name in forced
        or any(h.term.role == "name" and h.term.key != "serial" for h in vocabulary.readings(name))
    ]


def make_sheet(
    source: Source,
    body: pd.DataFrame,
    head: list[list[object]],
    header: Header,
    as_text: list[int],
    decimal: str = ".",
) -> Sheet:
    """`body` holds every row below the header, with columns numbered from 0 and blanks as NaN."""
    title = [[text for cell in row if (text := cell_text(cell))] for row in head[: header.start]]
    notes = []
    if above := [index + 1 for index, row in enumerate(title) if row]:
        notes.append(
            _("The header is in row {row}. Set aside above it: row {rows}.").format(
                row=header.start + 1, rows=listing(above)
            )
        )
    filled = body.notna().to_numpy()
    keep = filled.any(axis=1)
    aside = _summary_rows(body, filled, head[header.start : header.end]) | _footer_rows(body, filled)
    if aside:
        keep[list(aside)] = False
        shown = [f"{index + header.end + 1} ({text[:20]})" for index, text in sorted(aside.items()) if text]
        if shown:
            notes.append(
                _("Set aside as totals, remarks or repeated headers: row {rows}.").format(rows=listing(shown))
            )
    if not keep.any():
        raise source.error(_("There are no rows of data under the header."))
    names = header.names + [""] * (body.shape[1] - len(header.names))
    used = [position for position, name in enumerate(names) if name or filled[keep, position].any()]
    frame = (body if keep.all() else body[keep].reset_index(drop=True))[used]
    frame = pd.DataFrame({n: settle(frame[n], n in as_text, decimal) for n in used}, copy=False)
    frame.columns = pd.Index(distinct_names(names, used, notes))
    rows = np.flatnonzero(keep) + header.end + 1
    return Sheet(source, frame, rows, notes, title=[row for row in title if row])


def _summary_rows(body: pd.DataFrame, filled: np.ndarray, header_rows: list[list[object]]) -> dict[int, str]:
    """Subtotals and page headers, wherever they stand."""
    headers = [[cell_text(cell) for cell in row] for row in header_rows]
    found = {}
    for position in body.columns[:2]:
        if pd.api.types.is_numeric_dtype(body[position]):
            continue
        words = _SPELLINGS | {row[position] for row in headers if position < len(row) and row[position]}
        for index in np.flatnonzero(body[position].isin(words)):
            texts = [cell_text(cell) for cell in body.iloc[index]]
            first = next(text for text in texts if text)
            if first in _SPELLINGS or any(
                list(filter(None, row)) == list(filter(None, texts)) for row in headers
            ):
                found[int(index)] = first
    lone = np.flatnonzero(filled[:, 0] & ~filled[:, 1:].any(axis=1) & (body.shape[1] > 1))
    for index in lone:
        text = cell_text(body.iat[index, 0])
        if not text or text.startswith("# ") or _FOOTER.match(text):
            found[int(index)] = text
    return found


def _footer_rows(body: pd.DataFrame, filled: np.ndarray) -> dict[int, str]:
    """Walk up from the end until a row of data is met."""
    found: dict[int, str] = {}
    occupied = np.flatnonzero(filled.any(axis=1))
    for index in occupied[: -_TAIL_ROWS - 1 : -1]:
        texts = [text for cell in body.iloc[index] if (text := cell_text(cell))]
        first = texts[0] if texts else ""
        is_remark = (
            len(texts) == 1 and not is_plain_number(first) and _is_remark(body, filled, int(index), first)
        )
        if first and not is_remark and not _FOOTER.match(re.sub(r"[\s.]", "", first)):
            if _is_unlabelled_total(body, filled, int(index)):
                found[int(index)] = first
            break
        found[int(index)] = first
    return found


def _is_remark(body: pd.DataFrame, filled: np.ndarray, index: int, text: str) -> bool:
    """A lone text could also be a hole with nothing measured yet."""
    if body.shape[1] == 1 or index == 0:
        return False
    return bool(_SENTENCE.search(text)) or text.strip("-=_`\x1a") == "" or not filled[index - 1].any()


def _is_unlabelled_total(body: pd.DataFrame, filled: np.ndarray, index: int) -> bool:
    if index < 3 or filled[index, 0]:
        return False
    numbers = body.iloc[: index + 1, filled[index]].apply(pd.to_numeric, errors="coerce").astype(float)
    last = numbers.iloc[-1]
    return bool(last.any() and np.allclose(numbers.iloc[:-1].sum(), last, rtol=1e-6))


def settle(column: pd.Series, as_text: bool, decimal: str = ".") -> pd.Series:
    """Give a column one type: numbers if every cell is plainly one, else text."""
    if column.dtype == object:
        kinds = pd.api.types.infer_dtype(column)
        if kinds in ("floating", "integer", "mixed-integer-float", "empty") and not as_text:
            column = column.astype(float)
        elif kinds != "string":
            column = column.map(lambda cell: cell_text(cell) or None).astype("str").where(column.notna())
    if not pd.api.types.is_numeric_dtype(column):
        cells = column.to_numpy(dtype=object)
        if as_text or not all(is_plain_number(cell, decimal) for cell in cells if isinstance(cell, str)):
            return column.infer_objects()
        column = column.str.replace(decimal, ".").astype(float)
    if column.dtype == float and _all_whole(column.to_numpy()):
        return column.astype("int64")
    return column


def _all_whole(values: np.ndarray) -> bool:
    return bool((np.rint(values) == values).all() and (np.abs(values) < 1e15).all())


def distinct_names(names: list[str], used: list[int], notes: list[str]) -> list[str]:
    """Give each column in use a header of its own."""
    counts, seen = Counter(names), Counter[str]()
    result = []
    for position in used:
        name = names[position]
        seen[name] += 1
        if not name:
            name = f"column_{position + 1}"
            notes.append(
                _("Column {number} has no header; it is called '{name}'.").format(
                    number=position + 1, name=name
                )
            )
        elif counts[name] > 1:
            if seen[name] == 1:
                notes.append(
                    _("Several columns are headed '{name}'; they are called '{name} #1' and so on.").format(
                        name=name
                    )
                )
            name = f"{name} #{seen[name]}"
        result.append(name)
    return result
