"""The report on one working face, as it is handed in before the face is mined."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import shapely

from geohazard.hazards.face_ranges import FaceRanges
from geohazard.report.chapter import Listing
from geohazard.report.maps.features import posted
from geohazard.report.maps.overlays import Features
from geohazard.report.maps.plots import zonings_sheet
from geohazard.report.page import Block, Page, PageSection, percent
from geohazard.report.seam import Seam, bare
from geohazard.report.sections.cuts import face_line, face_section
from geohazard.report.wording import NOT_A_CERTIFICATE
from geohazard.report.workings import whole_face_sentences
from geohazard.terms.schemes import NOT_ASSESSED
from geohazard.terms.text import N_, _, listing

_QUANTITIES = {
    "floor": {
        "pressure": N_("Water pressure P (MPa)"),
        "aquiclude": N_("Aquiclude thickness M (m)"),
        "coefficient": N_("Inrush coefficient T (MPa/m)"),
        "damage": N_("Floor damage depth (m)"),
    },
    "roof": {
        "height": N_("Fractured zone height H (m)"),
        "caved": N_("Caved zone height (m)"),
        "rock": N_("Rock below the roof aquifer (m)"),
    },
    "water_bearing": {"unit_inflow": N_("Unit inflow q (L/(s·m))")},
}
_TITLES = {
    "extremes": N_("{map}: the greatest values in the face"),
    "structures": N_("Structures at and near the face"),
    "three_zones": N_("The face in the draft of the three zones"),
}
_SAID_ELSEWHERE = ("face", "inrush_coefficient")
_GROUND_AROUND = 250


class FaceReports:
    """What all of a seam's faces share is worked out once."""

    def __init__(self, seam: Seam, subtitle: str) -> None:
        self._seam, self._subtitle, self._zoning = seam, subtitle, seam.lead.outcome.zoned
        self._verdicts = seam.lead.outcome.tables["faces"].to_dict("records")

    def page(self, face: int) -> Page:
        seam, name = self._seam, self._seam.face_names[face]
        none_near = _("No structure that was given is near this face.")
        unchecked = _("No faults or other structures were given, so none was checked.")
        structures = self._listed("structures", name, none_near if seam.listings("structures") else unchecked)
        figures = Block(listings=[*self._ranges(face), *self._rows("extremes", name)])
        inflow = self._listed("inflow", name, _("The study makes no forecast of this face's inflow."))
        limits = Block(lines=self._limits(face))
        sections = [
            PageSection(_("Conclusion"), [self._conclusion(face)]),
            PageSection(_("Position"), list(self._position(face))),
            PageSection(_("Structures"), [structures]),
            PageSection(_("Water, rock and fractures"), [figures]),
            PageSection(_("Inflow"), [inflow]),
            PageSection(_("Measures"), [self._measures(name)]),
            PageSection(_("How far the result can be trusted"), [limits], signed=True),
        ]
        title = _("Water hazard report: working face {name}").format(name=bare(name))
        return Page(title, seam.lead.caption.all_alerts, sections, self._subtitle)

    def _conclusion(self, face: int) -> Block:
        row, scheme = self._verdicts[face], self._zoning.scheme
        if row["at_risk"]:
            verdict = _("Face {face} is at risk. {map}: {zone}.")
        elif row["not_assessed_m2"] > 0:
            verdict = _("Face {face} cannot be cleared: {unknown} of it is not assessed.")
        else:
            verdict = _("Face {face} is in no zone of high hazard. {map}: {zone}.")
        zone = scheme.name(row["worst_zone"]) if row["verdict"] == NOT_ASSESSED else row["verdict_name"]
        unknown = percent(row["not_assessed_share"])
        lines = []
        if row["worst_zone"]:
            lines.append(
                _("The worst zone mapped in the face, “{zone}”, covers {share} of it.").format(
                    zone=row["worst_zone_name"], share=percent(row["worst_share"])
                )
            )
        if isinstance(row.get("governed_by"), str):
            lines.append(_("That comes from: {causes}.").format(causes=row["governed_by"]))
        lines += hazardous_sentences(row, self._zoning.rules.risk)
        if row["not_assessed_m2"] > 0:
            lines.append(
                _("{unknown} of the face is not assessed, which is not safe ground.").format(unknown=unknown)
            )
        if len((components := self._components(face)).frame):
            lines += whole_face_sentences(components.frame, "map")
        return Block(
            lines=lines,
            listings=[components] * (len(components.frame) > 1) + self._rows("three_zones", row["face"]),
            verdict=verdict.format(
                face=bare(row["face"]), map=self._seam.lead.title, zone=zone, unknown=unknown
            ),
        )

    def _components(self, face: int) -> Listing:
        """A map without hazard levels, such as an index, puts no face at risk."""
        rows = [
            {**verdicts.iloc[face], "map": each.title}
            | ({} if each.outcome.has_levels else {"at_risk": None})
            for each, verdicts in self._seam.components
        ]
        labels = {
            "map": _("Assessment"),
            "verdict_name": _("Verdict"),
            "at_risk": _("At risk"),
            "worst_zone_name": _("Worst zone"),
            "worst_share": _("Share in it"),
        }
        return Listing(_("Verdict of each assessment"), pd.DataFrame(rows), labels, whole=True)

    def _measures(self, name: str) -> Block:
        """Those of all the assessments, in one table."""
        if not (tables := self._rows("measures", name)):
            return Block(lines=[_("No measure follows from these results.")])
        rows = pd.concat([each.shown() for each in tables]).drop_duplicates()
        return Block(listings=[replace(tables[0], frame=rows)])

    def _position(self, face: int) -> Iterator[Block]:
        seam, row = self._seam, self._verdicts[face]
        shape, axis = seam.face_shapes[face], seam.axis(face)
        (x, y), (east, north) = axis.coords[0], np.subtract(axis.coords[-1], axis.coords[0])
        said = _(
            "The face is {length:.0f} m long and {width:.0f} m wide on average. Distances along it count "
            "from easting {x:.0f}, northing {y:.0f}, on a bearing of {bearing:.0f}°."
        ).format(
            length=axis.length,
            width=shape.area / axis.length,
            x=x,
            y=y,
            bearing=math.degrees(math.atan2(east, north)) % 360,
        )
        line = Features(np.array([face_line(axis)[0]]), np.array([None]))
        caption = replace(seam.caption(_("Plan of face {name}").format(name=bare(row["face"]))), alerts=[])
        plan = zonings_sheet(
            {"": self._zoning},
            caption,
            seam.mine.crs,
            replace(
                seam.lead.overlays,
                section_lines=line,
                own_face=Features(np.array([shape]), np.array([None])),
                proposed_holes=Features(),
            ),
            shape.buffer(_GROUND_AROUND).bounds,
            False,
        )
        yield Block(lines=[said], plots=[plan.as_figure(85)])
        if shapely.intersects(axis, seam.mine.boundary):
            yield Block(plots=[face_section(seam, face, alerts=False).as_figure(90)])

    @cached_property
    def _quantities(self) -> list[tuple[str, FaceRanges]]:
        return [
            (chapter.marked(_(label)), ranges)
            for kind, labels in _QUANTITIES.items()
            for chapter in self._seam.chapters
            if chapter.assessment.kind == kind
            for key, label in labels.items()
            if (ranges := FaceRanges.of(chapter.outcome, key))
        ]

    def _ranges(self, face: int) -> list[Listing]:
        shape, rows = self._seam.face_shapes[face], []
        for label, quantity in self._quantities:
            least, greatest, low, high = quantity.within(shape)
            spans = [
                f"{posted(a)} – {posted(b)}" if a != b else posted(a)
                for a, b in ((least, greatest), (low, high))
            ]
            rows.append((label, *([_("not assessed")] * 2 if math.isnan(least) else spans)))
        labels = {
            "quantity": _("Quantity"),
            "span": _("Estimate, least to greatest"),
            "range": _("With 90 % intervals"),
        }
        return [
            Listing(_("Across the face"), pd.DataFrame(rows, columns=list(labels)), labels, whole=True)
        ] * bool(rows)

    def _rows(self, key: str, name: str) -> list[Listing]:
        """The face's own rows of each chapter's table of this kind."""
        found = []
        for chapter, table in self._seam.listings(key):
            if "face" in table.frame and len(rows := table.frame[table.frame["face"] == name]):
                title = _(_TITLES[key]).format(map=chapter.title) if key in _TITLES else table.title
                labels = {
                    column: label for column, label in table.labels.items() if column not in _SAID_ELSEWHERE
                }
                if "fracture_height_m" in labels:
                    labels["fracture_height_m"] = _("H at the accepted risk (m)")
                    labels["caved_height_m"] = _("Caved zone at that risk (m)")
                found.append(Listing(title, rows, labels, whole=True))
        return found

    def _listed(self, key: str, name: str, otherwise: str) -> Block:
        tables = self._rows(key, name)
        return Block(listings=tables, lines=[] if tables else [otherwise])

    def _limits(self, face: int) -> list[str]:
        row, lines = self._verdicts[face], []
        if isinstance(row["nearest_measured_hole"], str):
            inside = _("Borehole {hole} lies within the face.")
            near = _(
                "No measured borehole lies within the face. The nearest, {hole}, is {metres:.0f} m away."
            )
            metres = row["nearest_measured_hole_m"]
            lines.append(
                (near if metres else inside).format(hole=row["nearest_measured_hole"], metres=metres)
            )
        if hatched := [
            each.title
            for each, verdicts in self._seam.components
            if verdicts["hatched_share"].iloc[face] > 0.5
        ]:
            lines.append(
                _("Over most of the face the boreholes tell little of: {maps}.").format(maps=listing(hatched))
            )
        lines.append(
            _("The zones accept a chance of {risk:g} % that the ground is worse than shown.").format(
                risk=round(100 * self._zoning.rules.risk, 6)
            )
        )
        return [*lines, _(NOT_A_CERTIFICATE)]


def hazardous_sentences(row: dict[str, Any], risk: float) -> list[str]:
    """The chance of the face as a whole, and which of its metres are hazardous."""
    if pd.isna(row.get("chance_hazardous")):
        return []
    chance = _("The chance that some part of the face is of high hazard or worse is {chance}.")
    lines = [chance.format(chance=percent(row["chance_hazardous"], chance=True))]
    if row["hazardous_length_m_high"] > 0:
        metres = _(
            "About {hazardous_length_m:.0f} m of its {length_m:.0f} m are hazardous (90 % interval "
            "{hazardous_length_m_low:.0f} to {hazardous_length_m_high:.0f} m)."
        )
        ends = [row[f"hazardous_length_m{end}"] for end in ("", "_low", "_high")]
        lines.append(
            metres.format(**row | {"hazardous_length_m_low": min(ends), "hazardous_length_m_high": max(ends)})
        )
    if isinstance(stretches := row["hazardous_stretches"], str) and stretches:
        where = _("The chance is above {risk:g} % at these metres along the face: {stretches}.")
        lines.append(where.format(risk=round(100 * risk, 6), stretches=stretches))
    return lines
