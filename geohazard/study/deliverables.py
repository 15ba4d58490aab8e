"""What a mine hands in, made from an assessed study: contour plans, drawings, sections and reports."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely

from geohazard.errors import InputError
from geohazard.hazards.assessment import MappedSurface, Outcome
from geohazard.hazards.changes import Changes, Snapshot, snapshot
from geohazard.hazards.contoured import CONTOURED, contoured
from geohazard.hazards.field import label_of
from geohazard.io.raster.surface import SurfaceRecord
from geohazard.io.shapes import read_lines
from geohazard.report.changes import ChangeReport
from geohazard.report.drawing.layout import ScaledPlot, layout_of
from geohazard.report.face import FaceReports
from geohazard.report.hazards.base import HazardChapter
from geohazard.report.maps.overlays import Features
from geohazard.report.maps.plots import surface_sheet
from geohazard.report.page import Page
from geohazard.report.seam import Seam
from geohazard.report.sections.cuts import column_of, face_section, section_along
from geohazard.report.wording import surface_caption
from geohazard.results.contours import contouring_of
from geohazard.results.rasters import holes_of
from geohazard.spatial.contours import Contouring
from geohazard.spatial.surface import Surface
from geohazard.study.plan import file_name
from geohazard.study.record import inputs_of, surface_record
from geohazard.study.run import AssessedStudy
from geohazard.study.sheets import sheet_layout
from geohazard.terms.schemes import PROTECTIVE_TERMS
from geohazard.terms.text import _, suggestion


class ContourPlan(NamedTuple):
    sheet: ScaledPlot
    surface: Surface
    record: SurfaceRecord
    contouring: Contouring
    faults: np.ndarray


class Deliverables:
    """Each method gives its sheets or pages by the stem of their file names. Nothing is drawn until asked."""

    def __init__(self, study: AssessedStudy) -> None:
        self._study, self._options = study, study.study.mine
        self.seams = [
            Seam(
                names[0] if names else "",
                study.chapters[lead.key],
                [study.chapters[each.key] for each in study.study.entries if each.is_of(names)],
            )
            for names, lead in zip(study.study.seams, study.leads, strict=True)
        ]

    def subtitle(self, seam: Seam | None = None) -> str:
        layout = sheet_layout(self._study, seam.lead.outcome) if seam else layout_of(self._options)
        mine = layout.mine or (self._options.map_title if seam else "")
        parts = [
            mine,
            layout.seam * (layout.seam.casefold() not in (mine or "").casefold()),
            layout.date or str(datetime.date.today()),
        ]
        return " · ".join(filter(None, parts))

    def contour_plans(self) -> dict[str, ContourPlan]:
        intervals, plans = _intervals(self._options.contour_intervals or {}), {}
        for seam in self.seams:
            for key, outcome, mapped in contoured(seam.horizons, [each.outcome for each in seam.chapters]):
                chapter = self._study.chapters[outcome.key] if outcome else seam.lead
                plan = self._contour_plan(seam, chapter, key, outcome, mapped, intervals.get(key))
                plans[key + self._study.suffix(chapter.outcome)] = plan
        return plans

    def _contour_plan(
        self,
        seam: Seam,
        chapter: HazardChapter,
        key: str,
        outcome: Outcome | None,
        mapped: MappedSurface,
        interval: float | None,
    ) -> ContourPlan:
        name = chapter.surface_name(key) if key in chapter.surface_titles and outcome else label_of(key)
        mine = chapter.mine if outcome else seam.horizons.mine
        record = surface_record(chapter.marked(name), mapped, mine, chapter.assessment)
        # An input's plan bears its own validation; a result's bears its chapter's warnings too.
        own = surface_caption(record)
        theirs = chapter.caption.alerts if outcome and key in outcome.surfaces else ()
        caption = replace(
            own,
            title=_("{surface}: contour plan ({unit})").format(surface=record.field, unit=record.unit),
            subtitle=chapter.caption.subtitle,
            alerts=list(dict.fromkeys([*own.alerts, *theirs])),
        )
        contouring = contouring_of(record, interval, None, _limits(chapter, key))
        overlays = replace(chapter.overlays, proposed_holes=Features())
        surface, holes, falling = mapped.surface, holes_of(record), key in PROTECTIVE_TERMS
        sheet = surface_sheet(surface, mine.boundary, holes, caption, mine.crs, overlays, falling, contouring)
        sheet = sheet.on(sheet_layout(self._study, seam.lead.outcome))
        return ContourPlan(sheet, surface, record, contouring, overlays.faults.shapes)

    def face_sections(self, names: Sequence[str] | None = None) -> dict[str, ScaledPlot]:
        found = [
            (stem, seam, face)
            for stem, seam, face in self._faces(names)
            if names or seam.axis(face).intersects(seam.mine.boundary)
        ]
        return {stem: self.placed(seam, face_section(seam, face)) for stem, seam, face in found}

    def line_sections(self, lines: Any) -> dict[str, ScaledPlot]:
        """Along each line of a file or a layer, for each seam."""
        mine = self.seams[0].mine
        shapes = read_lines(lines, target_crs=mine.crs, near=mine.placed_xy)
        parts, rows = shapely.get_parts(shapely.line_merge(shapes.traces, directed=True), return_index=True)
        cuts = [
            (seam, line, str(name))
            for seam in self.seams
            for line, name in zip(parts, shapes.names[rows], strict=True)
        ]
        stems = _stems(f"line {name} {self._mark(seam)}" for seam, _line, name in cuts)
        return {
            stem: self.placed(seam, section_along(seam, line, _("Section {name}").format(name=name)))
            for stem, (seam, line, name) in zip(stems, cuts, strict=True)
        }

    def columns(self, names: Sequence[str] | None = None, near_faces: bool = False) -> dict[str, ScaledPlot]:
        """Of the holes named, or of all with a log, or of those in or nearest to each face."""
        found = []
        for seam in self.seams:
            mine = seam.horizons.mine
            logged = np.flatnonzero([log is not None for log in seam.horizons.logs])
            if near_faces and seam.faces and len(logged := logged[mine.placed[logged]]):
                nearest = shapely.STRtree(shapely.points(mine.xy[logged])).query_nearest(seam.face_shapes)[1]
                logged = logged[np.unique(nearest)]
            found += [(str(mine.names[hole]), seam, hole) for hole in logged.tolist()]
        chosen = _chosen("hole", found, names, _("No borehole with a log is named '{name}'."), self._mark)
        return {stem: self.placed(seam, column_of(seam, hole)) for stem, seam, hole in chosen}

    def face_pages(self, names: Sequence[str] | None = None) -> Iterator[tuple[str, Page]]:
        """One at a time, so that hundreds do not fill the memory."""
        reports = {seam: FaceReports(seam, self.subtitle(seam)) for seam in self.seams if seam.faces}
        return ((stem, reports[seam].page(face)) for stem, seam, face in self._faces(names))

    def snapshot(self, inputs: Iterable[Path]) -> Snapshot:
        return snapshot(self._study.outcomes, self._study.labels, inputs_of(self._study.study, inputs))

    def changes(self, before: Snapshot | None, after: Snapshot, since: str) -> ChangeReport:
        subtitle = self.subtitle(self.seams[0] if len(self.seams) == 1 else None)
        return ChangeReport(self.seams, Changes(before, after) if before else None, since, subtitle)

    def _faces(self, names: Sequence[str] | None) -> list[tuple[str, Seam, int]]:
        found = [(name, seam, face) for seam in self.seams for face, name in enumerate(seam.face_names)]
        return _chosen("face", found, names, _("No working face is named '{name}'."), self._mark)

    def _mark(self, seam: Seam) -> str:
        return seam.name * (len(self.seams) > 1)

    def placed(self, seam: Seam, sheet: ScaledPlot) -> ScaledPlot:
        """With the study's title block. Its paper and scale are those of plans, and do not apply."""
        return sheet.on(replace(sheet_layout(self._study, seam.lead.outcome), paper=None, scale=None))


def _limits(chapter: HazardChapter, key: str) -> Sequence[float] | None:
    """The values of a quantity that the chapter's zones turn on."""
    if key == "inrush_coefficient":
        return chapter.section.limits
    return chapter.outcome.zoned.scheme.breaks if key == "unit_inflow" else None


def _chosen(
    kind: str, found: list[tuple[str, Seam, int]], names: Sequence[str] | None, unknown: str, mark: Any
) -> list[tuple[str, Seam, int]]:
    """Those named, or all, each with the stem of its file in place of its name."""
    known = [name for name, _seam, _row in found]
    for name in (name for name in names or () if name not in known):
        raise InputError(f"{unknown.format(name=name)} {suggestion(name, known) if known else ''}".strip())
    stems = _stems(f"{kind} {name} {mark(seam)}" for name, seam, _row in found)
    return [
        (stem, seam, row)
        for stem, (name, seam, row) in zip(stems, found, strict=True)
        if not names or name in names
    ]


def _stems(names: Iterable[str]) -> list[str]:
    """File names that differ even where case is ignored."""
    stems: dict[str, str] = {}
    for name in names:
        stem, number = file_name(name), 1
        while stem.casefold() in stems:
            stem, number = f"{file_name(name)}_{number + 1}", number + 1
        stems[stem.casefold()] = stem
    return list(stems.values())


def _intervals(given: dict[str, str]) -> dict[str, float]:
    intervals = {}
    for key, text in given.items():
        if key not in CONTOURED:
            unknown = _("There is no contour plan of '{key}'.").format(key=key)
            raise InputError(f"contour_intervals: {unknown} {suggestion(key, CONTOURED)}")
        try:
            intervals[key] = float(text)
        except ValueError:
            remedy = _("Give {key} a plain number, not {value}.").format(key=key, value=text)
            raise InputError(f"contour_intervals: {remedy}") from None
    return intervals
