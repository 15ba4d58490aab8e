"""The monthly report: what changed since the last run, and why."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from geohazard.hazards import changes as kinds
from geohazard.hazards.changes import Changes, direction
from geohazard.hazards.field import label_of
from geohazard.report.chapter import Listing
from geohazard.report.hazards.base import alerts_of
from geohazard.report.hydrographs import hydrographs
from geohazard.report.maps.features import posted
from geohazard.report.maps.plots import zonings_sheet
from geohazard.report.page import Block, Page, PageSection
from geohazard.report.seam import Seam
from geohazard.report.wording import area_unit
from geohazard.terms.schemes import Scheme
from geohazard.terms.text import N_, _, listing
from geohazard.terms.vocabulary import term

_MOST_ROWS = 60
_MOST_PLOTS = 8


class _Directions(Scheme):
    def legend(self) -> tuple[tuple[int, str, str], ...]:
        colours = ("#4393c3", "#f2f2f2", "#c2e0c6", "#f6b75a", "#b2182b")
        return tuple((code, self.name(code), colour) for code, colour in enumerate(colours, 1))


_DIRECTIONS = _Directions(
    "", names=(N_("better"), N_("unchanged"), N_("newly assessed"), N_("no longer assessed"), N_("worse"))
)
_MOVES = (kinds.WORSE, kinds.NO_LONGER_ASSESSED, kinds.NEWLY_ASSESSED, kinds.BETTER)


class ChangeReport:
    """Without ``changes``, it says that this run is the first. ``since`` is the earlier run's date."""

    def __init__(self, seams: Sequence[Seam], changes: Changes | None, since: str, subtitle: str) -> None:
        self._seams, self._subtitle, self._since = seams, subtitle, since
        self.summary: list[str] = []
        self.faces = pd.DataFrame(columns=["face", "change", "before", "after", "why"])
        self._sections: list[PageSection] = []
        if changes is None:
            self.summary.append(
                _("There is no earlier run to compare with. The next will be compared with this one.")
            )
            return
        ground = [block for seam in seams for block in self._ground(seam, changes)]
        rows = [row for seam in seams for row in _faces(seam, changes)]
        self.faces = pd.DataFrame(rows, columns=self.faces.columns).sort_values(
            "change", ascending=False, kind="stable"
        )
        self.summary = [*self._face_sentences(), *self.summary, *_input_sentences(changes)]
        labels = {
            "face": _("Working face"),
            "name": _("Change"),
            "before": _("Before"),
            "after": _("Now"),
            "why": _("What changed there"),
        }
        faces = Listing(
            _("Faces whose verdict changed"),
            self.faces.assign(name=self.faces["change"].map(_DIRECTIONS.name)),
            labels,
            True,
        )
        self._sections = [
            PageSection(_("Working faces"), [Block(listings=[faces] * bool(rows))]),
            PageSection(_("The ground"), ground),
            PageSection(_("New data"), [Block(listings=list(_new_data(changes)))]),
        ]

    def page(self) -> Page:
        title = (
            _("What changed since {date}").format(date=self._since)
            if self._since
            else _("What changed since the last run")
        )
        sections = [
            PageSection(_("Summary"), [Block(lines=self.summary[1:], verdict=self.summary[0])]),
            *self._sections,
            PageSection(_("Hydrographs"), list(self._hydrographs())),
        ]
        sections = [each for each in sections if any(each.blocks)]
        alerts = alerts_of(seam.lead for seam in self._seams)
        return Page(title, alerts, [*sections[:-1], replace(sections[-1], signed=True)], self._subtitle)

    def _face_sentences(self) -> Iterator[str]:
        for move in _MOVES:
            if len(names := self.faces["face"][self.faces["change"] == move]):
                yield _("Faces that are {change}: {faces}.").format(
                    change=_DIRECTIONS.name(move), faces=listing(names, 20)
                )
        if self.faces.empty and any(seam.faces for seam in self._seams):
            yield _("No face's verdict changed.")

    def _ground(self, seam: Seam, changes: Changes) -> Iterator[Block]:
        unit, size = area_unit(seam.mine.boundary.area)
        rows, plots = [], []
        for chapter in dict.fromkeys([seam.lead, *(each for each in seam.chapters if each.outcome.zoning)]):
            if not changes.comparable(chapter.key):
                self.summary.append(
                    _("{map} is new, or has other classes, and is not compared.").format(map=chapter.title)
                )
                continue
            zoning = chapter.outcome.zoned
            moved = changes.ground(chapter.key, zoning)
            shown = replace(zoning, scheme=_DIRECTIONS, zones=moved, hatched=np.zeros_like(zoning.hatched))
            areas = [shown.areas[move] / size for move in _MOVES]
            rows += [(chapter.title, *areas)] * any(areas)
            if chapter is seam.lead:
                said = _(
                    "{map}: {0:.2f} {unit} got worse and {3:.2f} {unit} better; {1:.2f} {unit} are no "
                    "longer assessed."
                )
                self.summary.append(
                    (said if any(areas) else _("{map}: no ground changed its zone.")).format(
                        *areas, map=chapter.title, unit=unit
                    )
                )
                caption = seam.caption(_("{map}: change since the last run").format(map=chapter.title))
                plots += [
                    zonings_sheet({"": shown}, caption, seam.mine.crs, chapter.overlays, with_rules=False)
                ] * any(areas)
        labels = {"map": _("Map")} | {str(move): f"{_DIRECTIONS.name(move)} ({unit})" for move in _MOVES}
        table = Listing(
            _("Ground that changed its zone"), pd.DataFrame(rows, columns=list(labels)).round(3), labels, True
        )
        yield Block(listings=[table] * bool(rows), plots=plots)

    def _hydrographs(self) -> Iterator[Block]:
        drawn: list[pd.DataFrame] = []
        for chapter in (
            each for seam in self._seams for each in seam.chapters if each.assessment.kind == "floor"
        ):
            if len(ledger := chapter.mine.ledger) and not any(map(ledger.equals, drawn)):
                drawn.append(ledger)
                plots = list(hydrographs(ledger).values())
                rest = [_("Only the boreholes whose water rose most are drawn.")] * (len(plots) > _MOST_PLOTS)
                yield Block(chapter.label, rest, plots=plots[:_MOST_PLOTS])


def _faces(seam: Seam, changes: Changes) -> Iterator[tuple[object, ...]]:
    """A face that keeps its verdict still counts if one of the assessments behind it moved."""
    lead, parts = seam.lead, [each for each, _verdicts in seam.components if each is not seam.lead]
    for face, shape in zip(seam.face_names, seam.face_shapes, strict=True):
        verdicts = {
            each: changes.verdicts(each.key, face) for each in (lead, *parts) if changes.comparable(each.key)
        }
        moved = {
            each: int(direction(*map(np.array, pair)))
            for each, pair in verdicts.items()
            if pair[0] != pair[1]
        }
        if not any(each is lead or each.outcome.has_levels for each in moved):
            continue
        why = []
        for chapter in (
            each for each in moved if each is not lead and moved.get(lead) != kinds.NEWLY_ASSESSED
        ):
            before, after = map(chapter.outcome.zoned.scheme.name, verdicts[chapter])
            why.append(_("{map}: {before} → {after}.").format(map=chapter.title, before=before, after=after))
        holes, shapes = changes.near(shape)
        if holes:
            why.append(_("New data nearby at: {holes}.").format(holes=listing(holes, 5)))
        if names := [
            name.split("|", 1)[1]
            for name in shapes
            if not name.startswith("faces|") or name == f"faces|{face}"
        ]:
            why.append(_("Drawn anew or removed: {names}.").format(names=listing(names, 5)))
        if not holes and not names:
            why.append(_("No data near the face changed: the cause is a setting, or data farther off."))
        then, now = map(lead.outcome.zoned.scheme.name, changes.verdicts(lead.key, face))
        move = moved.get(lead) or max(moved[each] for each in moved if each.outcome.has_levels)
        yield lead.marked(face), move, then if lead in verdicts else "–", now, " ".join(why)


def _input_sentences(changes: Changes) -> Iterator[str]:
    old, new = changes.before, changes.after
    holes, inputs = changes.differing("holes"), changes.differing("inputs")
    settings = [
        f"{name}: {old['inputs'].get(name, '–')} → {new['inputs'].get(name, '–')}"
        for name in inputs
        if not name.startswith("file|")
    ]
    for text, names in (
        (_("New boreholes: {names}."), [hole for hole in holes if hole not in old["holes"]]),
        (_("Boreholes removed: {names}."), [hole for hole in holes if hole not in new["holes"]]),
        (
            _("Values in use changed at: {names}."),
            [hole for hole in holes if hole in old["holes"] and hole in new["holes"]],
        ),
        (
            _("New readings at: {names}."),
            [hole for hole in changes.differing("readings") if hole in new["readings"]],
        ),
        (
            _("Drawn anew or removed: {names}."),
            [name.split("|", 1)[1] for name in changes.differing("shapes")],
        ),
        (_("Settings changed: {names}."), settings),
        (
            _("Files changed: {names}."),
            [name.removeprefix("file|") for name in inputs if name.startswith("file|")],
        ),
    ):
        if names:
            yield text.format(names=listing(names, 12))


def _new_data(changes: Changes) -> Iterator[Listing]:
    def table(title: str, rows: list[tuple], **labels: str) -> list[Listing]:
        labels = {"borehole": _("Borehole"), "quantity": _("Quantity")} | labels
        if len(rows) > _MOST_ROWS:
            title = _("{title} (the first {shown} of {count})").format(
                title=title, shown=_MOST_ROWS, count=len(rows)
            )
        return [Listing(title, pd.DataFrame(rows[:_MOST_ROWS], columns=list(labels)), labels, True)] * bool(
            rows
        )

    def figures(before: float, after: float) -> list[str]:
        shown = ["–" if pd.isna(value) else posted(value) for value in (before, after)]
        return [*shown, "–" if pd.isna(after - before) else f"{after - before:+.3g}"]

    moved = {"before": _("Before"), "after": _("Now"), "change": _("Change")}
    values = changes.values()
    values = values.iloc[
        np.argsort(
            -((values["after"] - values["before"]).abs() / values["before"].abs()).fillna(-1), kind="stable"
        )
    ]
    rows = [
        (hole, _quantity(key), *figures(before, after))
        for hole, key, before, after in values.itertuples(index=False)
    ]
    yield from table(_("Values that the assessments use"), rows, **moved)
    rows = [
        (hole, _quantity(key), date, *figures(earlier[1], value))
        for hole in changes.differing("readings")
        for key, (date, value) in changes.after["readings"].get(hole, {}).items()
        if (earlier := changes.before["readings"].get(hole, {}).get(key, ["", np.nan])) != [date, value]
    ]
    yield from table(_("Latest readings"), rows, date=_("Date"), **moved)


def _quantity(stored: str) -> str:
    key, label = stored.split("|", 1)
    return f"{label} {label_of(key)} ({term(key).unit})".strip()
