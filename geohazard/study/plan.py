"""The sections of a study, each of one seam and aquifer, and which of them belong together."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace

from geohazard.declarations.mine import EVERY_HAZARD, FieldOptions, MineOptions, Scope, Section
from geohazard.errors import InputError
from geohazard.geology.logs.strata import seam_key
from geohazard.terms.text import _, listing
from geohazard.terms.vocabulary import fold


def file_name(text: str) -> str:
    """A user's name for a seam or an aquifer, fit to be part of a file's or a column's name."""
    return re.sub(r"[^\w-]+", "_", text).strip("_")[:40]


@dataclass(frozen=True, eq=False)
class Entry:
    """One table of a study file."""

    section: Section
    scope: Scope = field(default_factory=lambda: Scope.from_values({}))
    fields: dict[str, FieldOptions] = field(default_factory=dict)
    label: str = ""
    """What tells it from the others of its kind."""

    @property
    def kind(self) -> str:
        return self.section.section

    @property
    def suffix(self) -> str:
        return f"_{file_name(self.label)}" if self.label else ""

    @property
    def key(self) -> str:
        return self.kind + self.suffix

    @property
    def seam(self) -> tuple[str, ...]:
        """Every name of its seam, or none."""
        return self.scope.seam or getattr(self.section, "seam", None) or ()

    @property
    def columns(self) -> dict[str, str]:
        named = {key: getattr(self.section, key) for key in self.section.terms}
        return (self.scope.columns or {}) | {key: header for key, header in named.items() if header}

    def is_of(self, seam: tuple[str, ...]) -> bool:
        """Whether it holds for a seam, as one without a seam does for all."""
        return not (seam and self.seam) or bool({*map(seam_key, seam)} & {*map(seam_key, self.seam)})


class Study:
    """The mine's settings, and its ``entries``, each after those that it needs.

    ``found`` names the layers that the boreholes supply, though no setting gives them.
    """

    def __init__(
        self,
        mine: MineOptions,
        entries: list[Entry],
        language: str | None = None,
        found: Collection[str] = (),
    ) -> None:
        self.mine, self.language = mine, language
        self.entries: list[Entry] = []
        self._given_seams = _seams_of(entries)
        given = {*found, *(e.kind for e in entries)} | {
            key for key, value in vars(mine).items() if value is not None
        }
        implied = [kind for kind in Section.kinds().values() if given.intersection(kind.implied_by)]
        for kind in _in_order(list(dict.fromkeys([*(type(entry.section) for entry in entries), *implied]))):
            own = [each for entry in entries if type(entry.section) is kind for each in self._settled(entry)]
            unasked = self._settled(Entry(kind.from_values({}))) if kind in implied else ()
            own += [each for each in unasked if not any(other.is_of(each.seam) for other in own)]
            self.entries += _labelled(own)

    @property
    def sections(self) -> dict[str, Section]:
        return {entry.key: entry.section for entry in self.entries}

    @property
    def seams(self) -> list[tuple[str, ...]]:
        """The names of each seam that is assessed, or no name for the one seam."""
        return _seams_of(self.entries) or [()]

    def partners(self, entry: Entry, kind: str) -> list[Entry]:
        """The sections of a kind that are, or may be, of the same seam and aquifer as this one."""
        name, others = entry.scope.name, [each for each in self.entries if each.kind == kind]
        alike = [each for each in others if each.is_of(entry.seam)]
        if kind == "logs" and not alike and len(others) == 1:
            return others
        same = [each for each in alike if name and fold(each.scope.name or "") == fold(name)]
        possible = [each for each in alike if kind == "logs" or not (name and each.scope.name)]
        # Of several aquifers, the one that needs no settings of its own is the one that the file describes.
        plain = [each for each in possible if not (each.columns or each.scope.aquifer or each.scope.only)]
        return same or (plain if len(plain) == 1 and len({each.seam for each in possible}) == 1 else possible)

    def needs(self, entry: Entry) -> list[Entry]:
        if entry.section.needs == EVERY_HAZARD:
            return [each for each in self.entries if each.kind != entry.kind and each.is_of(entry.seam)]
        if entry.section.whole_seam:
            return [
                each for each in self.entries if each.kind in entry.section.needs and each.is_of(entry.seam)
            ]
        return [each for kind in entry.section.needs for each in self.partners(entry, kind)]

    def _settled(self, entry: Entry) -> Iterator[Entry]:
        """The entry with its seam filled in, or one entry for each seam and aquifer that it could mean."""
        if entry.section.needs == EVERY_HAZARD or entry.section.whole_seam:
            seams = [entry.seam] if entry.seam else self.seams
            yield from (replace(entry, scope=replace(entry.scope, seam=seam)) for seam in seams)
            return
        for kind in ("logs", *entry.section.needs) if entry.kind != "logs" else ():
            others = self.partners(entry, kind)
            if len(others) > 1:
                yield from (each for other in others for each in self._settled(_beside(entry, other, others)))
                return
            if kind == "logs" and others and not entry.seam and entry.section.aquifer_terms:
                # Its thicknesses are measured from a seam, so it is made for each.
                own = [] if others[0].scope.name else self._given_seams
                logged = [others[0].seam] if others[0].seam and not any(map(others[0].is_of, own)) else []
                if seams := own and logged + own:
                    for seam in seams:
                        yield from self._settled(replace(entry, scope=replace(entry.scope, seam=seam)))
                    return
            if others and others[0].is_of(entry.seam):
                seam = tuple(dict.fromkeys([*entry.seam, *others[0].seam]))
                entry = replace(entry, scope=replace(entry.scope, seam=seam))
        yield entry


def _seams_of(entries: list[Entry]) -> list[tuple[str, ...]]:
    """Each seam that these assess, by every name that any of them gives it."""
    named: list[tuple[str, ...]] = []
    for entry in (each for each in entries if each.kind != "logs" and each.seam):
        if (known := next(filter(entry.is_of, named), None)) is None:
            named.append(entry.seam)
        else:
            named[named.index(known)] = tuple(dict.fromkeys([*known, *entry.seam]))
    return named


def _beside(entry: Entry, other: Entry, others: list[Entry]) -> Entry:
    """The entry, made of the same seam and aquifer as another."""
    name = entry.scope.name or other.scope.name
    scope = replace(
        entry.scope, name=name, seam=entry.seam or other.seam, only=entry.scope.only or other.scope.only
    )
    if (scope.name, scope.seam) == (entry.scope.name, entry.seam):
        message = _("[{section}] could belong to any of: {names}. Give it the 'name' or the 'seam' of one.")
        raise InputError(message.format(section=entry.kind, names=listing(each.key for each in others)))
    return replace(entry, scope=replace(scope, aquifer=entry.scope.aquifer or other.scope.aquifer))


def _in_order(kinds: list[type[Section]]) -> list[type[Section]]:
    """As they were given, but for the logs, which come first, and for what each needs."""

    def with_needs(kind: type[Section]) -> list[type[Section]]:
        every = kind.needs == EVERY_HAZARD
        needed = [
            each for each in kinds if each.section in kind.needs or (every and each.needs != kind.needs)
        ]
        return [*(first for each in needed for first in with_needs(each)), kind]

    logs_first = sorted(
        kinds, key=lambda kind: (kind.section != "logs", kind.whole_seam or kind.needs == EVERY_HAZARD)
    )
    return list(dict.fromkeys(each for kind in logs_first for each in with_needs(kind)))


def _labelled(entries: list[Entry]) -> list[Entry]:
    """Entries of one kind, told apart by their names, or else by their seams too."""
    for with_seam in (False, True):
        labels = [" ".join(filter(None, [*each.seam[:with_seam], each.scope.name])) for each in entries]
        if len({file_name(label).casefold() for label in labels}) == len(entries) and (
            with_seam or all(labels) or len({each.seam[:1] for each in entries}) == 1
        ):
            return [replace(entry, label=label) for entry, label in zip(entries, labels, strict=True)]
    raise InputError(_("Give each [[{section}]] a 'name' of its own.").format(section=entries[0].kind))
