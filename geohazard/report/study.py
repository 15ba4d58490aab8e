"""The mine's report: conclusions and measures, then the results, then the evidence in an appendix."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from geohazard.io.table import Table
from geohazard.report.chapter import Listing
from geohazard.report.hazards.base import HazardChapter, alerts_of
from geohazard.report.headers import readable_table
from geohazard.report.page import Block, Page, PageSection
from geohazard.report.wording import NOT_A_CERTIFICATE, area_sentence, rule_notes, system_note, titled
from geohazard.report.workings import face_sentences, whole_face_sentences
from geohazard.terms.schemes import NOT_ASSESSED, OUTSIDE
from geohazard.terms.text import _, listing

_FACES_IN_BRIEF = 10
_MEASURES_IN_BRIEF = 18
_ROWS_IN_BODY = 30
_IN_APPENDIX = ("logs", "index", "pumping_tests")
"""The sections that give no verdict. They stand wholly in the appendix, unless one leads."""
_RESULTS = ("extremes", "structures", "inflow", "three_zones", "type")
"""The tables that stand in the body. The others are in the appendix."""
_CHECKS = ("scores", "records")
_CHECK_PLOTS = ("confusion", "held_out", "validation")


@dataclass(eq=False)
class StudyReport:
    """``leads`` give each seam's verdict. ``record`` is how columns were read, then files and settings."""

    chapters: list[HazardChapter]
    leads: list[HazardChapter]
    boreholes: Table
    remarks: list[str]
    record: list[Listing]
    subtitle: str = ""
    changes: Sequence[str] = ()
    """What changed since the last run, in brief."""

    def __post_init__(self) -> None:
        self.title = self.leads[0].caption.subtitle or _("Mine water hazard assessment")
        self.alerts = alerts_of(self.leads)

    @cached_property
    def page(self) -> Page:
        mine, order = self.leads[0].mine, list(dict.fromkeys([*self.leads, *self.chapters]))
        source = _("{count} boreholes, from {file}.").format(
            count=len(self.boreholes), file=self.boreholes.path.name
        )
        data = [
            Block(lines=[source, system_note(mine.crs, mine.grid)], listings=self.record[:1]),
            Block(_("Set aside, interpreted or flagged"), self.remarks or [_("Nothing.")]),
        ]
        caveats = [
            titled(each.title, line) for each in self.chapters if each.outcome.zoning for line in each.caveats
        ]
        body = [each for each in order if each in self.leads or each.assessment.kind not in _IN_APPENDIX]
        appendix = [
            PageSection(_("Data"), data, new_page=True),
            *(_evidence(each, each in body) for each in order),
            PageSection(_("Record"), [Block(listings=self.record[1:])]),
        ]
        sections = [
            PageSection(_("Conclusions"), list(self.conclusions())),
            PageSection(_("Measures"), list(self._measures())),
            *(PageSection(each.title, [_results(each, each in self.leads)]) for each in body),
            PageSection(
                _("How far the result can be trusted"),
                [
                    Block(lines=caveats, listings=[_trust_listing(self.chapters)]),
                    Block(lines=[_(NOT_A_CERTIFICATE)]),
                ],
                signed=True,
            ),
            *(replace(each, title=_("Appendix: {title}").format(title=each.title)) for each in appendix),
        ]
        return Page(self.title, self.alerts, [each for each in sections if any(each.blocks)], self.subtitle)

    def sheets(self, holes: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """The workbook, with every table of the page in full."""
        trust = (titled(each.title, line) for each in self.chapters for line in [*each.trust, *each.caveats])
        notes = pd.DataFrame({_("Notes"): [self.title, *self.alerts, *trust, *self.remarks]})
        tables = [(titled(c.title, each.title), each) for c in self.chapters for each in c.listings.values()]
        tables += [(each.title, each) for each in self.record[1:]]
        contents = pd.DataFrame(
            {_("Sheet"): range(1, len(tables) + 1), _("Table"): [title for title, _each in tables]}
        )
        sheets = {
            f"{n} {each.title}": each.frame.rename(columns=each.labels)
            for n, (_title, each) in enumerate(tables, 1)
        }
        sheets = {_("Notes"): notes, _("Contents"): contents, _("Boreholes"): holes} | sheets
        return {
            name: readable_table(frame, set(self.boreholes.frame) | {_("Setting"), _("Value"), _("Column")})
            for name, frame in sheets.items()
        }

    def conclusions(self) -> Iterator[Block]:
        for lead in self.leads:
            zoning, faces = lead.outcome.zoned, lead.listings.get("faces")
            lines = [
                *(face_sentences(faces.frame) if faces else ()),
                titled(lead.title, area_sentence(zoning)),
                rule_notes(zoning)[0],
            ]
            yield Block(
                lead.label * (len(self.leads) > 1),
                lines[1:],
                [_worst_faces(faces)] if faces else [],
                verdict=lines[0],
            )
        if found := [
            titled(each.title, each.findings[0])
            for each in self.chapters
            if each.findings and each.section and each.assessment.kind not in (*_IN_APPENDIX, "site")
        ]:
            yield Block(_("Main findings"), found)
        yield Block(_("Since the last run"), self.changes[:4])

    def _measures(self) -> Iterator[Block]:
        """Each measure once, with the faces that it is for."""
        frames = [each.listings["measures"].frame for each in self.chapters if "measures" in each.listings]
        if not frames or (measures := pd.concat(frames)).empty:
            return
        general = _by_measure(measures.assign(measure=measures.get("general", measures["measure"])), 6)
        frame = general.frame[:_MEASURES_IN_BRIEF]
        more = [
            _("The workbook has all {count} measures, and the report on a face its own.").format(
                count=len(measures)
            )
        ] * (len(general.frame) > len(frame))
        yield Block(
            lines=more,
            listings=[replace(general, frame=frame, whole=True)],
        )


def _by_measure(measures: pd.DataFrame, most_faces: int) -> Listing:
    grouped = measures.groupby(["measure", "article"], sort=False, dropna=False)["face"]
    rows = [
        (*key, listing(faces.dropna().unique(), most_faces) or _("the whole mine")) for key, faces in grouped
    ]
    labels = {"measure": _("Measure"), "article": _("Article"), "faces": _("Working faces")}
    return Listing(
        _("Measures that follow from the results"), pd.DataFrame(rows, columns=list(labels)), labels
    )


def _result_keys(part: HazardChapter) -> tuple[str, ...]:
    return ("holes",) if part.assessment.kind == "site" else _RESULTS


def _results(part: HazardChapter, leads: bool = False) -> Block:
    """What has no map has its caveats here. Those of the maps stand together, above the signatures."""
    tables = [_of_concern(part.listings[key]) for key in _result_keys(part) if key in part.listings]
    zoning = part.outcome.zoning
    lines = [*part.findings, *([area_sentence(zoning)] * (not leads) if zoning else part.caveats)]
    return Block(lines=lines, listings=tables, plots=list(part.maps.values())[:1])


def _of_concern(table: Listing) -> Listing:
    """Without the structures that no face meets, and the ground that needs no remedy."""
    frame = table.frame
    for column in {"met", "remedy"} & set(frame):
        frame = frame[frame[column].astype(bool)]
    return replace(table, frame=frame, whole=table.whole or len(frame) <= _ROWS_IN_BODY)


def _evidence(part: HazardChapter, in_body: bool) -> PageSection:
    details = part.details()
    for more in details:
        part.listings |= more.listings
    about, explained = details[:1], details[1:]
    elsewhere = {*_result_keys(part), *(key for each in explained for key in each.listings)}
    listings = {key: each for key, each in part.listings.items() if key not in elsewhere}
    if measures := listings.get("measures"):
        listings["measures"] = _by_measure(measures.frame, 12)
    plots = {name: plot for each in (*about, part) for name, plot in each.plots.items()}
    checks = [listings.pop(name) for name in _CHECKS if name in listings]
    checked = [plots.pop(name) for name in _CHECK_PLOTS if name in plots]
    method = [line for each in (*about, part) for line in each.method]
    rules = rule_notes(part.outcome.zoning) if part.outcome.zoning else []
    if faces := listings.get("faces"):
        rules = [*rules, *whole_face_sentences(faces.frame)]
    caveats = part.caveats if part.outcome.zoning else []
    blocks = [
        Block() if in_body else _results(part),
        Block(plots=list(part.maps.values())[1:]),
        Block(_("Method"), [*method, *rules], list(listings.values()), list(plots.values())),
        Block(_("Validation"), [*part.trust, *caveats], checks, checked),
        *(
            Block(each.title, [*each.findings, *each.method], plots=list(each.plots.values()))
            for each in explained
        ),
    ]
    return PageSection(part.title, blocks)


def _worst_faces(faces: Listing) -> Listing:
    """The faces at risk first, then those not wholly assessed."""
    frame = faces.frame.assign(unknown=faces.frame["verdict"] == NOT_ASSESSED)
    frame = frame.sort_values(
        ["at_risk", "unknown", "verdict", "worst_share"], ascending=False, kind="stable"
    )
    labels = {
        "face": _("Working face"),
        "verdict_name": _("Verdict"),
        "at_risk": _("At risk"),
        "chance_hazardous": _("Chance of hazardous ground"),
        "hazardous_stretches": _("Hazardous metres"),
        "governed_by": _("Because of"),
    }
    title = (
        faces.title
        if len(frame) <= _FACES_IN_BRIEF
        else _("The {shown} worst of {count} working faces").format(shown=_FACES_IN_BRIEF, count=len(frame))
    )
    return Listing(title, frame[:_FACES_IN_BRIEF], labels, whole=True)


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
            zoning.hatched.sum() / (zoning.zones != OUTSIDE).sum(),
            zoning.areas[NOT_ASSESSED] / sum(zoning.areas.values()),
        )
        for part in chapters
        if (zoning := part.outcome.zoning) and part.section and len(zoning.holes)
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
