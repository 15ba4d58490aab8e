"""Composes a study's report and workbook: first what the chief engineer needs, then the evidence."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from geohazard.io.write import write_workbook
from geohazard.report.chapter import Listing
from geohazard.report.page import Block, PageSection, render_page
from geohazard.report.wording import area_sentence, rule_notes, system_note
from geohazard.report.workings import face_sentences
from geohazard.terms.text import _
from geohazard.workflows.job import Result
from geohazard.workflows.study.file import Study
from geohazard.workflows.study.mine import Mine
from geohazard.workflows.study.parts import Component, Part
from geohazard.workflows.study.record import column_listing, record_listings

_IN_SUMMARY = ("faces", "disagreement")
_MOST_PLACES = 8


def write_report(
    study: Study,
    mine: Mine,
    lead: Component,
    holes: pd.DataFrame,
    remarks: list[str],
    folder: Path,
    result: Result,
) -> None:
    record = record_listings(study, mine)
    parts = sorted(mine.parts.values(), key=lambda part: part.key == "combined")
    sections = [
        PageSection(_("Summary"), list(_summary(mine, lead))),
        PageSection(_("Data"), list(_data(mine, remarks)), new_page=True),
        *(_chapter(mine, part, lead) for part in parts),
        PageSection(_("Record"), [Block(listings=record)], new_page=True),
    ]
    plots = [plot for section in sections for block in section.blocks for plot in block.plots]
    for done, plot in enumerate(plots):
        mine.progress(_("Writing the report"), done, len(plots))
        plot.render("png")
    title = mine.options.map_title or _("Mine water hazard assessment")
    page = result.files["report"] = folder / "report.html"
    mine.job.stage(page).write_text(render_page(title, lead.caption.all_alerts, sections), encoding="utf-8")

    notes = pd.DataFrame(
        {
            _("Notes"): [
                title,
                *lead.caption.all_alerts,
                *(f"{part.title}: {line}" for part in parts for line in part.trust),
                *remarks,
            ]
        }
    )
    listings = [(f"{part.title}: {each.title}", each) for part in parts for each in part.listings.values()]
    listings += [(each.title, each) for each in record]
    sheets = {
        f"{number} {each.title}": each.frame.rename(columns=each.labels)
        for number, (_title, each) in enumerate(listings, 1)
    }
    contents = pd.DataFrame(
        {_("Sheet"): range(1, len(listings) + 1), _("Table"): [title for title, _each in listings]}
    )
    workbook = result.files["workbook"] = folder / "report.xlsx"
    write_workbook(
        {_("Notes"): notes, _("Contents"): contents, _("Boreholes"): holes} | sheets, mine.job.stage(workbook)
    )


def _summary(mine: Mine, lead: Component) -> Iterator[Block]:
    yield Block(lines=[area_sentence(lead.zoning), *rule_notes(lead.zoning)[:1]], plots=[lead.maps["zones"]])
    if faces := lead.listings.get("faces"):
        yield Block(_("Working faces"), face_sentences(faces.frame), [_faces_by_component(mine, lead)])
    if places := lead.listings.get("disagreement"):
        largest = places.frame.nlargest(_MOST_PLACES, "area_m2")
        shown = [Listing(_("The largest of these places"), largest, places.labels)] if len(largest) else []
        yield Block(places.title, lead.findings, shown)
    trust = [f"{part.title}: {line}" for part in mine.parts.values() for line in part.trust]
    trust.append(
        _(
            "The prescribed limits and coefficients are settings. This report does not certify compliance "
            "with any regulation."
        )
    )
    yield Block(_("How far the result can be trusted"), trust)


def _faces_by_component(mine: Mine, lead: Component) -> Listing:
    faces = lead.listings["faces"]
    others = {
        each.title: each.listings["faces"].frame["verdict_name"]
        for each in mine.components.values()
        if each is not lead
    }
    if not others:
        return faces
    first = {
        name: faces.labels[name] for name in ("face", "worst_zone_name", "worst_share", "not_assessed_share")
    }
    return Listing(
        faces.title, faces.frame.assign(**others), first | {title: title for title in others}, whole=True
    )


def _data(mine: Mine, remarks: list[str]) -> Iterator[Block]:
    lines = [
        _("{count} boreholes, from {file}.").format(count=len(mine), file=mine.table.path.name),
        system_note(mine.crs, mine.grid),
    ]
    for component in mine.components.values():
        holes = component.zoning.holes
        if component.key != "combined":
            used = _("{title}: {measured} measured and {predicted} predicted holes shape the map.")
            lines.append(
                used.format(
                    title=component.title, measured=holes.measured.sum(), predicted=(~holes.measured).sum()
                )
            )
    yield Block(lines=lines, listings=[column_listing(mine)])
    yield Block(_("Set aside, interpreted or flagged"), remarks or [_("Nothing.")])


def _chapter(mine: Mine, part: Part, lead: Component) -> PageSection:
    listings = dict(part.listings)
    maps = [sheet for sheet in part.maps.values() if sheet is not lead.maps["zones"]]
    results = [listings.pop(name) for name in ("areas", *_IN_SUMMARY) if name in listings]
    checks = [listings.pop(name) for name in ("scores", "records") if name in listings]
    plots = dict(part.plots)
    checked = [plots.pop(name) for name in ("confusion", "held_out", "validation") if name in plots]
    rules = rule_notes(part.zoning) if isinstance(part, Component) else []
    blocks = [
        Block(lines=part.findings, listings=results, plots=maps),
        Block(_("Method"), [*part.method, *rules], list(listings.values()), list(plots.values())),
        Block(_("Validation"), part.trust, checks, checked),
    ]
    if part.explain is not None:
        explained = part.explain()
        part.listings |= explained.listings
        blocks.append(
            Block(
                explained.title,
                [*explained.findings, *explained.method],
                list(explained.listings.values()),
                list(explained.plots.values()),
            )
        )
    return PageSection(part.title, blocks, new_page=bool(maps))
