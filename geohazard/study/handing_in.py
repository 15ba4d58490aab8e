"""Writes the deliverables that a study asks for into their folders, and the page that leads to them all."""

import datetime
import json
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from geohazard.errors import DataWarning
from geohazard.hazards.changes import is_sound
from geohazard.io.surfer import surfer_grid
from geohazard.report.changes import ChangeReport
from geohazard.report.drawing.layout import ScaledPlot
from geohazard.report.page import Block, Page, PageSection, render_html
from geohazard.results.contours import contour_layer
from geohazard.results.job import Job
from geohazard.results.result import Result
from geohazard.results.word_files import write_word
from geohazard.study.deliverables import Deliverables
from geohazard.study.run import AssessedStudy
from geohazard.study.sheets import sheet_layout
from geohazard.terms.text import N_, _

START_PAGE = "00_open_first.html"
LAST_RUN = "last_run.json"
_FORMAT = 1
_FOLDERS = {
    ".": N_("Reports"),
    "faces": N_("Face reports"),
    "maps": N_("Zoning maps"),
    "contours": N_("Contour plans"),
    "sections": N_("Sections"),
    "columns": N_("Borehole columns"),
    "cad": N_("CAD drawings"),
}


class Handing:
    """``titles`` gathers what a reader calls each file that is written."""

    def __init__(self, study: AssessedStudy, job: Job, result: Result, folder: Path) -> None:
        self._study, self._job, self._result, self._folder = study, job, result, folder
        self._options, self.made = study.study.mine, Deliverables(study)
        self._asked = set(self._options.deliver or ())
        self.titles: dict[Path, str] = {}

    def drawings(self) -> None:
        made, asked, options = self.made, self._asked, self._options
        if "contours" in asked:
            plans = made.contour_plans()
            self._sheets("contours", {stem: plan.sheet for stem, plan in plans.items()}, "contours_")
            for stem, plan in plans.items():
                lines = contour_layer(
                    plan.surface, plan.record, plan.contouring, plan.faults, made.seams[0].mine.crs
                )
                look = {"title": plan.sheet.title, "label_field": "level", "visible": False}
                self._write(lines, f"contours/{stem}.gpkg", plan.sheet.title, **look)
                self._write(surfer_grid(plan.surface), f"contours/{stem}.grd", plan.sheet.title)
        if "sections" in asked:
            lines = made.line_sections(options.section_lines) if options.section_lines is not None else {}
            self._sheets("sections", self._some("sections", made.face_sections() | lines), "section_")
        if "columns" in asked:
            self._sheets("columns", self._some("columns", made.columns(near_faces=True)), "column_")
        if "cad" in asked:
            self._draw(
                {
                    f"cad/{chapter.key}_zones.dxf": sheet.on(sheet_layout(self._study, chapter.outcome))
                    for chapter in self._study.chapters.values()
                    if isinstance(sheet := chapter.maps.get("zones"), ScaledPlot)
                }
            )
        if "faces" in asked:
            count = len(self._some("faces", [name for seam in made.seams for name in seam.face_names]))
            for done, (stem, page) in enumerate(made.face_pages()):
                self._job.progress(_("Writing the face reports"), done, count)
                self.word(page, f"faces/{stem}")

    def changes(self) -> ChangeReport:
        """Against the last run that differed from this one, so that running twice loses nothing."""
        now: dict[str, Any] = {
            "date": str(datetime.date.today()),
            "state": self.made.snapshot(self._job.inputs),
        }
        runs = earlier_runs(self._folder / LAST_RUN)
        runs = runs if runs and runs[-1]["state"] == now["state"] else [*runs[-1:], now]
        # It is not among the result's files, so a run that does not ask for the changes leaves it in place.
        self._job.write(self._result, json.dumps({"format": _FORMAT, "runs": runs}), self._folder / LAST_RUN)
        before, since = (runs[0]["state"], runs[0]["date"]) if len(runs) > 1 else (None, "")
        report = self.made.changes(before, now["state"], since)
        self.pages(report.page(), "changes")
        return report

    def pages(self, page: Page, stem: str) -> None:
        self._write(render_html(page), f"{stem}.html", page.title)
        self.word(page, stem)

    def word(self, page: Page, stem: str = "report") -> None:
        path = self._folder / f"{stem}.docx"
        for plot in page.plots[:0:-1]:
            (plot.as_figure() if isinstance(plot, ScaledPlot) else plot).begin()
        write_word(page, path, re.sub(r"\W", "_", f"{stem}.docx"), self._job, self._result)
        self.titles[path] = page.title

    def start_page(self, title: str, alerts: Sequence[str], conclusions: Iterable[Block]) -> None:
        sections = [PageSection(_("Conclusions"), list(conclusions))]
        for folder, heading in _FOLDERS.items():
            links: dict[str, list[str]] = {}
            for path, name in self.titles.items():
                if name and path.parent == self._folder / folder:
                    links.setdefault(name, []).append(path.relative_to(self._folder).as_posix())
            sections += [PageSection(_(heading), [Block(links=links)])] * bool(links)
        self._write(render_html(Page(title, alerts, sections, self.made.subtitle())), START_PAGE, "")
        self._result.summary.append(_("Open {file} first.").format(file=START_PAGE))

    def _sheets(self, folder: str, sheets: Mapping[str, ScaledPlot], prefix: str) -> None:
        formats = [each for each in dict.fromkeys(self._options.maps) if each != "none"] or ["png"]
        files = {f"{folder}/{stem}.{format}": sheets[stem] for stem in sheets for format in formats}
        cad = {f"cad/{prefix}{stem}.dxf": sheets[stem] for stem in sheets if "cad" in self._asked}
        self._draw(files | cad)

    def _draw(self, files: Mapping[str, ScaledPlot]) -> None:
        """The second process works from the last, and this one from the first."""
        for file, sheet in reversed(list(files.items())):
            sheet.begin(file.rpartition(".")[2])
        for done, (file, sheet) in enumerate(files.items()):
            self._job.progress(_("Drawing the maps"), done, len(files))
            self._write(sheet.render(file.rpartition(".")[2]), file, sheet.title)

    def _some(self, kind: str, made: Any) -> Any:
        if not made:
            needs = {
                "faces": _("No face report is made, since the study has no 'faces'."),
                "sections": _(
                    "No section is drawn, since the study has neither 'faces' nor 'section_lines'."
                ),
                "columns": _("No borehole column is drawn, since the study has no [logs]."),
            }
            warnings.warn(needs[kind], DataWarning, stacklevel=2)
        return made

    def _write(self, content: Any, file: str, shown: str, /, **layer: Any) -> None:
        self._job.write(self._result, content, self._folder / file, re.sub(r"\W", "_", file), **layer)
        self.titles[self._folder / file] = shown


def earlier_runs(path: Path) -> list[dict[str, Any]]:
    """The date and the state of the last one or two runs into a folder, the latest last."""
    if not path.exists():
        return []
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] == _FORMAT and all(
            is_sound(run["state"]) and run["date"] for run in stored["runs"]
        ):
            return list(stored["runs"][-2:])
    except (ValueError, KeyError, TypeError):
        pass
    warnings.warn(
        _("{path} is damaged, so there is no earlier run to compare with.").format(path=path),
        DataWarning,
        stacklevel=2,
    )
    return []
