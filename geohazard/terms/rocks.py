"""What a log's words mean: the rock in a description, and the degree of weathering."""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from geohazard.errors import InputError
from geohazard.terms.datafile import check_entry, overlay, read_toml
from geohazard.terms.text import _, listing

GROUPS = ("sandstone", "siltstone", "mudstone", "limestone", "coal", "cover", "other")

_BUILT_IN = Path(__file__).with_suffix(".toml")
_SETTINGS: dict[str, dict[str, type]] = {
    "rocks": {"group": str, "score": float, "names": list, "grain": list},
    "weathering": {"score": float, "names": list},
}
# What follows 夹 or "with" is a minor part of the layer.
_CLAUSE = re.compile(r"[,;:、。()]|夹(?!矸)|\bwith\b")
_MIXED = re.compile(r"互层|与|及|和|/|\band\b|\binterbedded\b|\balternating\b")
_AFTER_NOUN = r"(?:s|[\W\d层段上下号]|beds?|layers?|no)*$"
_OF_GRAIN = r"(?= ?(?:grain|sand|arkose|greywacke|quartz|[,;)]|$))"
_GRADES = ("i", "ii", "iii", "iv", "v", "vi")
_WEATHERED = re.compile(r"\s*(?:风氧?化[带层]?|(?<!un)weather(?:ed|ing))")


@dataclass(frozen=True)
class Rock:
    key: str
    group: str
    score: float = math.nan


def _plain(text: str) -> str:
    return " ".join(re.sub("[-_]", " ", unicodedata.normalize("NFKC", text).casefold()).split())


def _any_of(words: Iterable[str]) -> str:
    """A pattern that never starts inside a Latin word."""
    longest_first = sorted(words, key=len, reverse=True)
    return "|".join(("(?<![a-z])" if word.isascii() else "") + re.escape(word) for word in longest_first)


class RockTable:
    """Rock names and degrees of weathering, from the built-in table and optionally a user's own."""

    def __init__(self, *tables: dict[str, Any]) -> None:
        merged: dict[str, Any] = {}
        for table in tables:
            merged = overlay(merged, table)
        rocks = {key: _rock(key, entry) for key, entry in merged["rocks"].items()}

        def words(section: str, setting: str) -> dict[str, str]:
            """A later table's word goes before an earlier one's."""
            entries = (item for table in tables for item in table.get(section, {}).items())
            return {_plain(word): key for key, entry in entries for word in entry.get(setting, [])}

        self._names = {name: rocks[key] for name, key in words("rocks", "names").items()}
        self._grains = {word: rocks[key] for word, key in words("rocks", "grain").items()}
        self._degrees = {
            word: float(merged["weathering"][key].get("score", math.nan))
            for word, key in words("weathering", "names").items()
        }
        self._noun = re.compile(f"({_any_of(self._names)}){_AFTER_NOUN}")
        # 'Medium' is also said of bedding, strength and colour.
        vague = [word for word in self._grains if word in self._degrees]
        plain = _any_of(word for word in self._grains if word not in vague)
        self._grain = re.compile(f"(?:{plain})(?!ly)|(?:{_any_of(vague) or '$^'}){_OF_GRAIN}")
        self._degree = re.compile(f"({_any_of(self._degrees)})$")

    def rock(self, description: str) -> Rock | None:
        """The last noun of the first clause that has one. Interbedded rocks have no single name."""
        text = _plain(description)
        if text in self._names:
            return self._names[text]
        for clause in _CLAUSE.split(text):
            found = self._noun.search(clause.strip())
            if _MIXED.search(clause) and not (found and _MIXED.search(found[1])):
                return None
            if found:
                rock = self._names[found[1]]
                grains = self._grain.findall(clause) or self._grain.findall(text)
                return self._grains[grains[-1]] if rock.key == "sandstone" and grains else rock
        return None

    def weathering(self, text: str) -> float | None:
        """The score of a cell in a column of weathering; None if it is not understood."""
        word = _plain(text).rstrip(".。级").removeprefix("grade ")
        word = _WEATHERED.sub("", word) or word
        if re.fullmatch(r"[0-5](?:\.\d+)?", word):
            return float(word)
        if word in self._degrees:
            return self._degrees[word]
        # A span such as 中-强 takes the middle.
        ends = [self._degrees.get(end) for end in re.split(r"\s*(?:[~至]| to | )\s*", word)]
        return (ends[0] + ends[-1]) / 2 if len(ends) == 2 and ends[0] and ends[-1] else None

    def grade(self, text: str) -> float | None:
        """The number of a grade such as II, W3, 4 or II-III; None for any other text."""
        ends = re.split(r"\s*(?:[~/至]| to | )\s*", re.sub(r"grade |级|\bw(?=\d)", "", _plain(text)).strip())
        known = {word: number for number, roman in enumerate(_GRADES, 1) for word in (roman, str(number))}
        return sum(known[end] for end in ends) / len(ends) if set(ends) <= known.keys() else None

    def weathering_in(self, description: str) -> float | None:
        """The score in a name such as 强风化砂岩; NaN if it is weathered to no stated degree, else None."""
        text = _plain(description)
        if (found := _WEATHERED.search(text)) is None:
            return None
        degree = self._degree.search(text[: found.start()])
        return self._degrees[degree[1]] if degree else math.nan


def _rock(key: str, entry: dict[str, Any]) -> Rock:
    if entry.get("group") not in GROUPS:
        raise InputError(
            _("The rock '{key}' needs a group, one of: {groups}.").format(key=key, groups=listing(GROUPS))
        )
    return Rock(key, entry["group"], float(entry.get("score", math.nan)))


def load_rocks(path: str | PathLike[str] | None = None) -> RockTable:
    """The built-in rock table, extended by the TOML file at `path` if one is given."""
    if path is None:
        return RockTable(read_toml(_BUILT_IN))
    extra = read_toml(Path(path))
    check_entry(extra, dict.fromkeys(_SETTINGS, dict), str(path))
    for section, entries in extra.items():
        for key, entry in entries.items():
            check_entry(entry, _SETTINGS[section], f"{path} [{section}.{key}]")
    return RockTable(read_toml(_BUILT_IN), extra)
