"""A study's report and workbook: first what the chief engineer needs, then the evidence."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from geohazard.io.table import Table
from geohazard.report.chapter import Listing
from geohazard.report.hazards.base import HazardChapter
from geohazard.report.page import Block, PageSection, render_page
from geohazard.report.wording import area_sentence, rule_notes, system_note
from geohazard.report.workings import face_sentences
from geohazard.terms.progress import Progress
from geohazard.terms.schemes import OUTSIDE
from geohazard.terms.text import _

_MOST_PLACES = 8


@dataclass(eq=False)
class StudyReport:
    """``leads`` give each seam's verdict. ``record`` is how columns were read, then files and settings."""

    chapters: list[HazardChapter]
    leads: list[HazardChapter]
    boreholes: Table
    remarks: list[str]
    record: list[Listing]

    def __post_init__(self) -> None:
        self.title = self.leads[0].caption.subtitle or _("Mine water hazard assessment")
        self.alerts = list(dict.fromkeys(line for lead in self.leads for line in lead.caption.all_alerts))

    def page(self, progress: Progress) -> str:
        mine = self.leads[0].mine
        source = _("{count} boreholes, from {file}.").format(
            count=len(self.boreholes), file=self.boreholes.path.name
        )
        data = [
            Block(lines=[source, system_note(mine.crs, mine.grid)], listings=self.record[:1]),
            Block(_("Set aside, interpreted or flagged"), self.remarks or [_("Nothing.")]),
        ]
        sections = [
            PageSection(_("Summary"), list(self._summary())),
            PageSection(_("Data"), data, new_page=True),
            *(_section(chapter, chapter in self.leads) for chapter in self.chapters),
            PageSection(_("Record"), [Block(listings=self.record[1:])], new_page=True),
        ]
        plots = [plot for section in sections for block in section.blocks for plot in block.plots]
        for done, plot in enumerate(plots):
            progress(_("Writing the report"), done, len(plots))
            plot.render("png")
        return render_page(self.title, self.alerts, sections)

    def sheets(self, holes: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """The workbook, with every table of the page in full."""
        trust = (f"{each.title}: {line}" for each in self.chapters for line in [*each.trust, *each.caveats])
        notes = pd.DataFrame({_("Notes"): [self.title, *self.alerts, *trust, *self.remarks]})
        tables = [(f"{c.title}: {each.title}", each) for c in self.chapters for each in c.listings.values()]
        tables += [(each.title, each) for each in self.record[1:]]
        contents = pd.DataFrame(
            {_("Sheet"): range(1, len(tables) + 1), _("Table"): [title for title, _each in tables]}
        )
        sheets = {
            f"{n} {each.title}": each.frame.rename(columns=each.labels)
            for n, (_title, each) in enumerate(tables, 1)
        }
        return {_("Notes"): notes, _("Contents"): contents, _("Boreholes"): holes} | sheets

    def _summary(self) -> Iterator[Block]:
        for lead in self.leads:
            zoning = lead.outcome.zoned
            lines = [lead.marked(area_sentence(zoning)), *rule_notes(zoning)[:1]]
            yield Block(lines=lines, plots=[lead.maps["zones"]])
            if faces := lead.listings.get("faces"):
                yield Block(
                    lead.marked(_("Working faces")), face_sentences(faces.frame), [_with_causes(faces)]
                )
            if places := lead.listings.get("disagreement"):
                largest = places.frame.nlargest(_MOST_PLACES, "area_m2")
                shown = (
                    [Listing(_("The largest of these places"), largest, places.labels)]
                    if len(largest)
                    else []
                )
                yield Block(places.title, lead.findings, shown)
        legal = _(
            "The prescribed limits and coefficients are settings. This report does not certify compliance "
            "with any regulation."
        )
        caveats = [
            f"{each.title}: {line}" for each in self.chapters if each.outcome.zoning for line in each.caveats
        ]
        yield Block(
            _("How far the result can be trusted"), [*caveats, legal], [_trust_listing(self.chapters)]
        )


def _trust_listing(chapters: list[HazardChapter]) -> Listing:
    def against_guessing(values: dict[str, Any], what: str, skill: str) -> str | None:
        if skill not in values:
            return None
        verdict = _("beats guessing") if values[skill] else _("NO DEMONSTRATED SKILL")
        score, guess = values.get(f"{what}_score"), values.get(f"{what}_baseline")
        if score is None or guess is None or not math.isfinite(score):
            return _("not scored") if values[skill] else verdict
        return _("{verdict} ({score:.3g} against {guess:.3g})").format(
            verdict=verdict, score=score, guess=guess
        )

    rows = [
        (
            part.title,
            int(zoning.holes.measured.sum()),
            int((~zoning.holes.measured).sum()),
            against_guessing(part.outcome.values, "model", "model_skilful"),
            against_guessing(part.outcome.values, "surface", "skilful"),
            zoning.vague.sum() / (zoning.zones != OUTSIDE).sum(),
            part.outcome.values["not_assessed_share"],
        )
        for part in chapters
        if (zoning := part.outcome.zoning) and part.section
    ]
    labels = {
        "map": _("Map"),
        "measured": _("Measured holes"),
        "predicted": _("Predicted holes"),
        "model": _("Model"),
        "surface": _("Surface"),
        "hatched_share": _("Hatched"),
        "not_assessed_share": _("Not assessed"),
    }
    title = _("Errors at held-out holes, against those of guessing")
    return Listing(title, pd.DataFrame(rows, columns=list(labels)), labels, whole=True)


def _with_causes(faces: Listing) -> Listing:
    """Each face's verdict, with the components that give its worst level."""
    shown = ("face", "worst_zone_name", "worst_share", "not_assessed_share", "chance_of_worst")
    labels = {name: faces.labels[name] for name in shown} | {"governed_by": _("Because of")}
    return replace(faces, labels=labels) if "governed_by" in faces.frame else faces


def _section(part: HazardChapter, leads: bool) -> PageSection:
    details = part.details()
    for more in details:
        part.listings |= more.listings
    about, explained = details[:1], details[1:]
    listings = {
        key: each for key, each in part.listings.items() if all(key not in e.listings for e in explained)
    }
    plots = {name: plot for each in (*about, part) for name, plot in each.plots.items()}
    maps = [sheet for name, sheet in part.maps.items() if not (leads and name == "zones")]
    results = [
        listings.pop(name)
        for name in ("areas", "faces", "disagreement", "extremes", "holes")
        if name in listings
    ]
    checks = [listings.pop(name) for name in ("scores", "records") if name in listings]
    checked = [plots.pop(name) for name in ("confusion", "held_out", "validation") if name in plots]
    method = [line for each in (*about, part) for line in each.method]
    rules = rule_notes(part.outcome.zoning) if part.outcome.zoning else []
    blocks = [
        Block(lines=part.findings, listings=results, plots=maps[:1]),
        Block(plots=maps[1:]),
        Block(_("Method"), [*method, *rules], list(listings.values()), list(plots.values())),
        Block(_("Validation"), [*part.trust, *part.caveats], checks, checked),
        *(
            Block(each.title, [*each.findings, *each.method], plots=list(each.plots.values()))
            for each in explained
        ),
    ]
    return PageSection(part.title, blocks, new_page=bool(maps))
