"""Find the header among the first rows of a sheet, under any titles, and join its rows."""

import re
from collections import Counter
from dataclasses import dataclass

from geohazard.io.cells import Kind, cell_text, is_plain_number, parse_cell
from geohazard.io.source import Source
from geohazard.terms.questions import ask
from geohazard.terms.text import _
from geohazard.terms.vocabulary import Vocabulary

HEAD_ROWS = 120
"""How many rows are searched for the header."""

_UNIT_ROW_CELL = re.compile(r"[(（\[【].*[)）\]】]|(?i:[mµμu]?(?:g|eq|mol|s)/(?:l|cm|cm3|m3)|ppm|[kmg]pa)")
_TITLE_UNIT = re.compile(
    r"(?:单位[:：为]|\b[Uu]nits?[:\s]|\b[Ii]n\s|[(（](?!单位|[Uu]nit))\s*([^\s,;，；。()（）]*[^\s,;，；。()（）.])"
)
_UNIT_OF_GROUP = re.compile(r"[(（\[【].*[)）\]】]$|/.+$")


@dataclass(frozen=True)
class Header:
    """`names` has one entry a column, empty where there is none. Rows `start` to `end - 1` hold them."""

    names: list[str]
    start: int
    end: int


def find_header(source: Source, head: list[list[object]], vocabulary: Vocabulary) -> Header:
    width = max(map(len, head), default=0)
    texts = [[cell_text(cell) for cell in row] + [""] * (width - len(row)) for row in head]
    filled = [index for index, row in enumerate(texts) if any(row)]
    if not filled:
        raise source.error(_("The table is empty."))
    role_of = {text: _role(text, vocabulary) for text in set().union(*texts)}
    roles = [[role_of[text] for text in row] for row in texts]
    data_start = _first_data_row(roles, filled)

    def score(index: int) -> tuple[int, bool]:
        words = [text for text, role in zip(texts[index], roles[index], strict=True) if role == "word"]
        known = sum(bool(vocabulary.readings(word)) for word in words)
        return len(words) + known, index > 0 and index - 1 not in filled

    best = max((index for index in filled[:40] if index < data_start), key=score, default=None)
    if best is None or not score(best)[0]:
        missing = _("No row of column names was found above the numbers. Add one, such as: borehole, x, y.")
        if source.layer is not None or filled[0] != data_start:
            raise source.error(missing)
        choices = {"numbered": _("Read every row as data, in columns called column_1, column_2 and so on")}
        ask(("no_header", source.path.name), f"{source}: {missing}", choices, source=source)
        return Header([f"column_{number + 1}" for number in range(width)], filled[0], filled[0])
    start, end, names = best, best + 1, texts[best]
    while start > 0 and best - start < 2 and _is_group_row(texts[start - 1], names, roles[start - 1]):
        start -= 1
        names = _join(texts[start], names, vocabulary)
    while end < min(data_start, len(texts), best + 3) and _is_lower_row(names, texts[end], roles[end]):
        names = _join(names, texts[end], vocabulary)
        end += 1
    title = " ".join(text for row in texts[:start] for text in row)
    return Header([_with_title_unit(" ".join(name.split()), title, vocabulary) for name in names], start, end)


def _with_title_unit(name: str, title: str, vocabulary: Vocabulary) -> str:
    """'单位：meq/L' above a table holds for the columns that give no unit. Its metres are no pressure."""
    for heading in vocabulary.readings(name)[:1]:
        for unit in _TITLE_UNIT.findall(title):
            converts = vocabulary.scale(heading.term, unit) not in (None, 1)
            if converts and not heading.unit and heading.term.role != "position" and unit not in ("m", "米"):
                return f"{name} ({unit})"
    return name


def _role(text: str, vocabulary: Vocabulary) -> str:
    """One of blank, number, unit and word."""
    if is_plain_number(text):
        return "number"
    cell = parse_cell(text)
    if cell.kind is Kind.MISSING and text.upper() != "NA":
        return "blank"
    if cell.kind in (Kind.TEXT, Kind.MISSING) or (cell.unit and not vocabulary.is_unit(cell.unit)):
        is_unit = _UNIT_ROW_CELL.fullmatch(text) or (vocabulary.is_unit(text) and text != "C")
        return "unit" if is_unit else "word"
    return "number"


def _first_data_row(roles: list[list[str]], filled: list[int]) -> int:
    """The first row with numbers where the rows below have them, under a row that could name them."""
    lower = [roles[index] for index in filled[len(filled) // 2 :]]
    counts = [Counter(column) for column in zip(*lower, strict=True)]
    numeric = [column for column, count in enumerate(counts) if count["number"] > count["word"]]
    used = sum(2 * count["blank"] <= len(lower) for count in counts)
    named, width = False, len(counts)
    for index in filled:
        seen = Counter(roles[index][column] for column in numeric)
        if seen["number"] and not seen["word"] and (named or width - roles[index].count("blank") >= used):
            return index
        if named and seen["number"] > seen["word"]:
            return index
        named |= 2 * roles[index].count("word") > used and (seen["word"] > 0 or not numeric)
    # A table of words only, or one whose columns are headed by years.
    return len(roles) if named or not numeric else filled[0] + ("word" in roles[filled[0]])


def _is_group_row(upper: list[str], names: list[str], roles: list[str]) -> bool:
    """A title stands alone; a group row names columns that the row below leaves blank or repeats."""
    cells = [text for text in upper if text]
    if "number" in roles or len(cells) < 2 or any(re.search("[:：]", text) for text in cells):
        return False
    return any(
        above and (not name or names.count(name) > 1) for above, name in zip(upper, names, strict=True)
    )


def _is_lower_row(names: list[str], lower: list[str], roles: list[str]) -> bool:
    if "number" in roles or not any(lower):
        return False
    if set(roles) == {"blank"}:
        # Dashes, for columns without a unit.
        return True
    if roles.count("unit") > roles.count("word") - (roles[0] == "word"):
        return "unit" in roles
    under_a_span = any(
        below and (not name or names.count(name) > 1)
        for name, below in zip(names[1:], lower[1:], strict=True)
    )
    return under_a_span and any(
        name and below in ("", name) for name, below in zip(names, lower, strict=True)
    )


def _join(upper: list[str], lower: list[str], vocabulary: Vocabulary) -> list[str]:
    names, group = [], ""
    units_only = sum(_role(text, vocabulary) == "word" for text in lower[1:]) == 0
    for above, below in zip(upper, lower, strict=True):
        group = above or (group if below else "")
        role = _role(below, vocabulary)
        if role == "unit":
            names.append(f"{group} {below}" if below[0] in "(（[【" else f"{group} ({below})")
        elif role == "blank" or units_only or below == group:
            names.append(group)
        else:
            names.append(_join_words(group, below, lower.count(below) > 1, vocabulary))
    return names


def _join_words(group: str, name: str, repeated: bool, vocabulary: Vocabulary) -> str:
    """The lower name alone where it says enough, with the group's unit if it has none."""
    found = _UNIT_OF_GROUP.search(group)
    unit = found[0] if found and not _UNIT_OF_GROUP.search(name) else ""
    joined = f"{group[: found.start()] if found else group} {name} {unit}".strip()
    alone = vocabulary.recognise(name)
    if repeated or vocabulary.readings(joined) or (alone and alone.loose and alone.term.role == "measure"):
        return joined
    return f"{name} {unit}".strip()
