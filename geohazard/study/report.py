"""Composes a study's report and workbook: first what the chief engineer needs, then the evidence."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from geohazard.io.write import write_workbook
from geohazard.report.chapter import Listing
from geohazard.report.page import Block, PageSection, render_page
from geohazard.report.wording import area_sentence, rule_notes, system_note
from geohazard.report.workings import face_sentences
from geohazard.spatial.zoning.rule import levels_of
from geohazard.study.file import Study
from geohazard.study.mine import Mine
from geohazard.study.parts import Component, Part
from geohazard.study.record import column_listing, record_listings
from geohazard.tasks.job import Result
from geohazard.terms.schemes import OUTSIDE
from geohazard.terms.text import _, listing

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
                *(f"{part.title}: {line}" for part in parts for line in [*part.trust, *part.caveats]),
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
    legal = _(
        "The prescribed limits and coefficients are settings. This report does not certify compliance with "
        "any regulation."
    )
    caveats = [f"{part.title}: {line}" for part in mine.components.values() for line in part.caveats]
    yield Block(_("How far the result can be trusted"), [*caveats, legal], [_trust_listing(mine)])


def _trust_listing(mine: Mine) -> Listing:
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
            int(part.zoning.holes.measured.sum()),
            int((~part.zoning.holes.measured).sum()),
            against_guessing(part.values, "model", "model_skilful"),
            against_guessing(part.values, "surface", "skilful"),
            part.zoning.vague.sum() / (part.zoning.zones != OUTSIDE).sum(),
            part.values["not_assessed_share"],
        )
        for part in mine.components.values()
        if part.key != "combined"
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


def _faces_by_component(mine: Mine, lead: Component) -> Listing:
    """Each face's verdict, with the components that give its worst level."""
    faces = lead.listings["faces"]
    if lead.key != "combined":
        return faces
    parts = [each for each in mine.components.values() if each is not lead and each.zoning.scheme.levels]
    titles = np.array([each.title for each in parts])
    levels = np.array(
        [levels_of(each.zoning, each.listings["faces"].frame["worst_zone"].to_numpy()) for each in parts]
    )
    causes = [
        listing(titles[column == worst]) if worst > 1 else None
        for column, worst in zip(levels.T, faces.frame["worst_zone"], strict=True)
    ]
    shown = ("face", "worst_zone_name", "worst_share", "not_assessed_share", "chance_of_worst")
    labels = {name: faces.labels[name] for name in shown} | {"cause": _("Because of")}
    return Listing(faces.title, faces.frame.assign(cause=causes), labels, whole=True)


def _data(mine: Mine, remarks: list[str]) -> Iterator[Block]:
    lines = [
        _("{count} boreholes, from {file}.").format(count=len(mine), file=mine.table.path.name),
        system_note(mine.crs, mine.grid),
    ]
    yield Block(lines=lines, listings=[column_listing(mine)])
    yield Block(_("Set aside, interpreted or flagged"), remarks or [_("Nothing.")])


def _chapter(mine: Mine, part: Part, lead: Component) -> PageSection:
    listings = dict(part.listings)
    maps = [sheet for sheet in part.maps.values() if sheet is not lead.maps["zones"]]
    results = [
        listings.pop(name) for name in ("areas", *_IN_SUMMARY, "extremes", "holes") if name in listings
    ]
    checks = [listings.pop(name) for name in ("scores", "records") if name in listings]
    plots = dict(part.plots)
    checked = [plots.pop(name) for name in ("confusion", "held_out", "validation") if name in plots]
    rules = rule_notes(part.zoning) if isinstance(part, Component) else []
    blocks = [
        Block(lines=part.findings, listings=results, plots=maps[:1]),
        Block(plots=maps[1:]),
        Block(_("Method"), [*part.method, *rules], list(listings.values()), list(plots.values())),
        Block(_("Validation"), [*part.trust, *part.caveats], checks, checked),
    ]
    if part.explain is not None:
        explained = part.explain()
        part.listings |= explained.listings
        shown = list(explained.plots.values())
        blocks.append(Block(explained.title, [*explained.findings, *explained.method], plots=shown))
    return PageSection(part.title, blocks, new_page=bool(maps))
