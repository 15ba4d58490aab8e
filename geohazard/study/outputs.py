"""A study's result in memory, and its layers, rasters, tables and maps in a folder."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from geohazard.errors import InputError
from geohazard.hazards.assessment import Assessment, Outcome
from geohazard.hazards.faces import verdicts_on
from geohazard.hazards.mine import DERIVED
from geohazard.io.raster.surface import SurfaceFile
from geohazard.io.raster.zoning import ZoningFile
from geohazard.io.rows import with_columns
from geohazard.io.shapes import Shapes
from geohazard.io.staging import written_earlier
from geohazard.io.write import write_workbook
from geohazard.report.drawing.layout import ScaledPlot
from geohazard.report.hazards.base import HazardChapter, alerts_of
from geohazard.report.page import render_html
from geohazard.report.workings import face_sentences
from geohazard.results.faces import face_counts, write_faces
from geohazard.results.job import Job, within
from geohazard.results.rasters import recorded
from geohazard.results.result import Result
from geohazard.results.word_files import is_edited
from geohazard.results.zones import write_zones
from geohazard.spatial.surface import Surface
from geohazard.spatial.zoning.rule import Zoning
from geohazard.study.reading import supplied_columns
from geohazard.study.record import column_listing, record_listings, surface_record
from geohazard.study.run import AssessedStudy
from geohazard.study.sheets import add_title_blocks, sheet_layout
from geohazard.terms.plain import plain
from geohazard.terms.text import _

if TYPE_CHECKING:
    from geohazard.report.study import StudyReport


@dataclass(repr=False, eq=False, kw_only=True)
class StudyResult(Result):
    """The result of a study or a one-step assessment. ``zoning`` and ``faces`` are its first seam's verdict.

    Attributes
    ----------
    zonings : dict of Zoning
        Every zoning, by the name of its files: ``floor``, ``combined``, ``floor_Ordovician``.
    surfaces : dict of Surface
        Every raster of ``surfaces/``, by name.
    assessments : dict of Assessment
        Each section with its ``fields``, ``validation`` and ``findings``. ``at(xy)`` evaluates it anywhere.
    """

    study: AssessedStudy
    zonings: dict[str, Zoning]
    surfaces: dict[str, Surface]

    @property
    def assessments(self) -> dict[str, Assessment]:
        return self.study.assessments


def write_study(
    study: AssessedStudy, job: Job, folder: Path | None, only: Collection[str] | None = None
) -> StudyResult:
    """Without a folder, nothing is written or drawn. With ``only``, just the layers of these names."""
    if not study.leads:
        raise InputError(_("This study makes no map. Add a section that does, such as [floor] or [roof]."))
    writer = _Writer(study, job, folder)
    add_title_blocks(study)
    if only is not None:
        writer.path = lambda name: within(folder if name in only else None, name)
    result, chapters = writer.result, list(study.chapters.values())
    result.summary += alerts_of([writer.main, *writer.leads])
    if folder:
        writer.begin_maps()
    writer.boreholes()
    writer.all_verdicts()
    for chapter in chapters:
        writer.layers(chapter)
    zoned = sorted(
        (each for each in chapters if each.outcome.zoning), key=lambda each: each not in writer.leads
    )
    for done, chapter in enumerate(zoned):
        job.progress(_("Writing the zones"), done, len(zoned))
        writer.zoning(chapter)
    for chapter in chapters:
        writer.surfaces(chapter)
        result.summary += chapter.summary()
        result.values[chapter.key] = chapter.outcome.values
    for lead in writer.leads:
        if "faces" in lead.outcome.tables:
            result.summary += [lead.marked(line) for line in face_sentences(lead.outcome.tables["faces"])]
    result.values |= writer.main.outcome.values
    areas = {each.key: each.listings["areas"].frame for each in chapters if each.outcome.zoning}
    result.table = pd.concat(areas, names=["zoning"]).reset_index(level=0).reset_index(drop=True)
    result.overlays = writer.leads[0].overlays
    writer.write(result.table, "areas.csv", "areas")
    if folder and only is None:
        writer.maps()
        writer.reports(folder)
        writer.manifest(folder)
    return result


def study_report(study: AssessedStudy, job: Job) -> "StudyReport":
    from geohazard.report.study import StudyReport

    table, leads = study.holes[0].table, study.lead_chapters
    record = [column_listing(table), *record_listings(study.study, job.inputs)]
    return StudyReport(list(study.chapters.values()), leads, table, study.remarks, record)


class _Writer:
    def __init__(self, study: AssessedStudy, job: Job, folder: Path | None) -> None:
        self.study, self.job = study, job
        self.path: Callable[[str], Path | None] = partial(within, folder)
        self.result, self.crs = StudyResult(study=study, zonings={}, surfaces={}), study.reader.points.crs
        self.leads = study.lead_chapters
        self.main = study.chapters[study.main.key]
        self.mark = {"synthetic": True} if any(lead.caption.synthetic for lead in self.leads) else {}
        self.map_titles: dict[Path, str] = {}

    def write(self, content: Any, file: str, name: str, **layer: Any) -> None:
        self.job.write(self.result, content, self.path(file), name, **layer)

    def boreholes(self) -> None:
        study, (points, rows) = self.study, self.study.holes
        columns: dict[str, Any] = {}
        for of in (_factors_used, lambda outcome: outcome.columns):
            for outcome in (each for each in study.outcomes.values() if each.assessment.section):
                added = pd.DataFrame(of(outcome), range(len(mine := outcome.assessment.mine)))
                columns |= dict(
                    added.reindex(mine.hole_of_row[rows])
                    .reset_index(drop=True)
                    .add_suffix(study.suffix(outcome))
                )
        zoned = [each for each in study.outcomes.values() if each.zoning]
        columns |= {f"{each.key}_zone": each.zoned.at(points.xy).astype(int) for each in zoned}
        added = pd.DataFrame(columns | ({} if points.table.synthetic else self.mark))
        self.result.holes = points.to_geoframe(with_columns(points.table, added))
        shown = next(each for each in (study.main, *zoned) if hasattr(each.assessment, "hole_class"))
        self.write(
            self.result.holes,
            "assessed_boreholes.gpkg",
            "boreholes",
            title=_("Assessed boreholes"),
            field=shown.assessment.hole_class + study.suffix(shown),
            classes=shown.zoned.scheme.legend()[:-1],
            label_field=points.table.find("borehole"),
            hollow_field=shown.assessment.hole_basis + study.suffix(shown),
            describes=self.path(f"{shown.key}_zones.tif"),
        )

    def all_verdicts(self) -> None:
        """A layer for each seam. The result holds the faces of them all."""
        result = self.result
        layers: list[pd.DataFrame] = []
        records: list[dict[str, object]] = []
        for lead in reversed(self.leads):
            if faces := lead.mine.workings.faces:
                self.verdicts(lead, faces)
                layers.insert(0, result.faces.assign(assessed_seam=lead.label))
                records[:0] = [each | {"assessed_seam": lead.label} for each in result.values["faces"]]
        if layers and len(self.leads) > 1:
            result.faces = pd.concat(layers, ignore_index=True)
            result.values |= {"faces": records} | face_counts(result.faces)

    def verdicts(self, lead: HazardChapter, faces: Shapes) -> None:
        outcome = lead.outcome
        others = {
            f"{each.key}_zone": verdicts_on(each, faces)["verdict_name"]
            for each in self.study.of_seam[outcome.key]
            if each is not outcome
        }
        name = "face_verdicts" + self.study.suffix(outcome) * (len(self.leads) > 1)
        path, verdicts = self.path(f"{name}.gpkg"), outcome.tables["faces"].assign(**others, **self.mark)
        write_faces(
            faces, verdicts, outcome.zoned, path, self.job, self.result, self.path(f"{lead.key}_zones.tif")
        )
        if path:
            self.result.files[name] = path
            self.result.layers[-1] = replace(
                self.result.layers[-1], outline=True, visible=lead is self.leads[0]
            )

    def layers(self, chapter: HazardChapter) -> None:
        from geopandas import GeoDataFrame

        suffix, mark = self.study.suffix(chapter.outcome), self.mark
        for name, (frame, look) in chapter.layers.items():
            self.result.kept[name + suffix] = layer = GeoDataFrame(frame.assign(**mark), crs=self.crs)
            self.write(layer, f"{name}{suffix}.gpkg", name + suffix, **look)
        if (model := chapter.outcome.assessment.model) is not None:
            self.write(model, f"{chapter.key}_model.json", f"{chapter.key}_model")
            for name in (f"{chapter.key}_model", "model" if hasattr(model, "text") else "frozen"):
                self.result.kept[name] = partial(lambda kept: getattr(kept, "model", kept), model)

    def zoning(self, chapter: HazardChapter) -> None:
        result, leads = self.result, chapter is self.main
        raster, polygons = (self.path(f"{chapter.key}_zones{ending}") for ending in (".tif", ".gpkg"))
        caption = chapter.caption
        for lead, water in self._known_water(chapter.outcome).items():
            omits = _("KNOWN WATER IS NOT IN THESE ZONES. For a face's whole verdict, use '{name}'.")
            ground = (*caption.known_water, vars(water.assessment)["hazardous_ground"])
            caption = replace(caption, omits=omits.format(name=f"{lead}_zones.tif"), known_water=ground)
        written = write_zones(
            ZoningFile(chapter.outcome.zoned, caption, self.crs), raster, polygons, self.job
        )
        files = {"zoning": raster, "polygons": polygons} | written.files if raster and polygons else {}
        result.files |= {f"{chapter.key}_{name}": path for name, path in files.items()}
        result.zonings[chapter.key] = written.zoning
        chapter.outcome.values |= written.values
        if leads:
            result.files, result.kept = result.files | files, result.kept | written.kept
        hidden = (replace(each, visible=False) for each in written.layers if each.path != polygons)
        result.layers += written.layers if leads else hidden

    def _known_water(self, outcome: Outcome) -> dict[str, Outcome]:
        """The known water of the seam that this is one hazard of, by the key of the seam's verdict."""
        return {
            lead: each
            for lead, zoned in self.study.of_seam.items()
            for each in zoned
            if each.assessment.kind == "known_water"
            and outcome in zoned
            and outcome.key not in (each.key, lead)
            and outcome.has_levels
        }

    def surfaces(self, chapter: HazardChapter) -> None:
        for key, mapped in chapter.outcome.surfaces.items():
            name, title = key + self.study.suffix(chapter.outcome), chapter.surface_title(key)
            checks = [chapter.outcome, *self._known_water(chapter.outcome).values()] * mapped.decides
            record = surface_record(
                chapter.surface_title(key, with_unit=False), mapped, chapter.mine, chapter.assessment
            )
            record = replace(record, zonings=[f"../{each.key}_zones.tif" for each in checks])
            file = SurfaceFile(mapped.surface, self.crs, record, True, [each.zoned for each in checks])
            self.result.surfaces[name] = surface = recorded(file)
            if chapter is self.main:
                self.result.kept.setdefault("surface", surface)
            look = {"visible": False, "log_scale": surface.transform == "log"}
            self.write(
                file,
                f"surfaces/{name}.tif",
                name,
                title=title,
                notes=tuple(chapter.caption.all_alerts),
                **look,
            )

    def begin_maps(self) -> None:
        sheets = {
            f"{chapter.key}_{name}": sheet.on(sheet_layout(self.study, chapter.outcome))
            if isinstance(sheet, ScaledPlot)
            else sheet
            for chapter in self.study.chapters.values()
            for name, sheet in chapter.maps.items()
        }
        formats = [each for each in dict.fromkeys(self.study.study.mine.maps) if each != "none"]
        self.sheets, self.formats = sheets, formats
        # The second process works from the last, and this one later from the first.
        for sheet, format in reversed(list(product(sheets.values(), formats))):
            sheet.begin(format)

    def maps(self) -> None:
        sheets, formats = self.sheets, self.formats
        wanted = list(product(sheets, formats))
        for done, (name, format) in enumerate(wanted):
            self.job.progress(_("Drawing the maps"), done, len(wanted))
            self.write(sheets[name], f"maps/{name}.{format}", f"{name}_{format}")
            self.map_titles[self.result.files[f"{name}_{format}"]] = sheets[name].title
        if formats:
            self.result.files["map"] = self.result.files[f"{self.main.key}_zones_{formats[0]}"]

    def reports(self, folder: Path) -> None:
        """The report and its workbook, and whatever else the study asks to hand in."""
        options, result = self.study.study.mine, self.result
        if not (options.report or options.deliver):
            return
        report = study_report(self.study, self.job)
        if options.deliver:
            from geohazard.study.handing_in import Handing

            handing = Handing(self.study, self.job, result, folder)
            handing.titles |= self.map_titles
            handing.drawings()
            report.subtitle = handing.made.subtitle()
            if options.report:
                handing.titles |= dict.fromkeys(
                    [folder / "report.html", folder / "report.xlsx"], report.title
                )
            if "changes" in options.deliver:
                report.changes = handing.changes().summary
            if "word" in options.deliver:
                handing.word(report.page)
            handing.start_page(report.title, report.alerts, report.conclusions())
        if options.report:
            for plot in reversed(plots := report.page.plots):
                plot.begin()
            result.files["workbook"] = folder / "report.xlsx"
            write_workbook(report.sheets(result.holes), self.job.stage(folder / "report.xlsx"))
            for done, plot in enumerate(plots):
                self.job.progress(_("Writing the report"), done, len(plots))
                plot.render("png")
            self.write(render_html(report.page), "report.html", "report")

    def manifest(self, folder: Path) -> None:
        """The scores for programs, and the files, of which the next run retires those it does not write."""
        for earlier in set(written_earlier(folder)) - set(self.result.files.values()):
            if not is_edited(earlier):
                self.job.retire(earlier)
        files = sorted({file.relative_to(folder).as_posix() for file in self.result.files.values()})
        values = {key: outcome.values for key, outcome in self.study.outcomes.items()}
        content = plain({"files": files, "warnings": self.study.remarks, **values})
        self.write(json.dumps(content, indent=1, ensure_ascii=False), "results.json", "results")


def _factors_used(outcome: Outcome) -> dict[str, Any]:
    mine = outcome.assessment.mine
    for key, values in outcome.assessment.derived.items():
        mine = mine.supply(key, values, DERIVED, outcome.key)
    return supplied_columns(mine)
