"""Keeps the results in the project in step with the study that the panel holds."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from qgis import core
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ..bundle import _, study_settings
from ..process import Failure
from ..results import Lease, layers_on, open_layer
from ..styles import looks_of, save_styles
from .draft import Draft
from .jobs import Answer, Job, Jobs
from .previews import Previews
from .widgets import ignore


class Assessor(QObject):
    surveyed = pyqtSignal(object)
    assessed = pyqtSignal(object)

    def __init__(self, draft: Draft, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._draft, self._jobs = draft, jobs
        self.scratch = Path(tempfile.mkdtemp(prefix="study_", dir=core.QgsProcessingUtils.tempFolder()))
        self.files: dict[str, str] = {}
        """Those of the last run, by name."""
        self._held_by: int | None = None
        """The worker that has the study in its memory."""
        self._edits = self._edits_shown = self._edits_written = 0
        self._previews, self._is_asked_for = Previews(draft, self.scratch), False
        draft.project.layerTreeRoot().visibilityChanged.connect(self._bring_up_to_date)
        self._surveyed: Any = None
        self._holes: Any = None
        self._warnings: list[str] = []
        jobs.failed.connect(self._forget_holes)
        draft.changed.connect(self._count_edit)
        draft.replaced.connect(self._forget)

    def layers(self) -> list[core.QgsMapLayer]:
        """The results, from the top down."""
        project, output = self._draft.project, self._draft.output
        ours = layers_on([Path(output)], project) if output else []
        return [layer for layer in project.layerTreeRoot().layerOrder() if layer in ours]

    def has_results(self) -> bool:
        return bool(self.layers())

    def is_behind(self) -> bool:
        return self._edits != self._edits_shown and self.has_results()

    def is_written(self) -> bool:
        """Whether the output folder holds the study as it is now."""
        return self._edits == self._edits_written

    def survey(self) -> None:
        """Ask how the data are read, and what they allow."""

        def details() -> dict[str, Any] | None:
            if "boreholes" not in self._draft.top:
                return None
            self._surveyed = self._what_is_read()
            return {"study": self._draft.content(self.scratch, every_section=True)}

        def done(answer: Answer) -> None:
            self._draft.allowed = set(answer["values"]["allowed"])
            self.surveyed.emit(answer)

        self._jobs.add("survey", Job("survey", details, done))

    def catch_up(self) -> None:
        """After an edit, preview the layers that are ticked."""
        if self.has_results():
            self._jobs.add("preview", self._preview())
        self._survey_if_needed()

    def run(self, then: Callable[[Answer], None]) -> None:
        self._survey_if_needed()
        self._jobs.add("run", self._assessment(then))

    def close(self) -> None:
        self._draft.project.layerTreeRoot().visibilityChanged.disconnect(self._bring_up_to_date)
        self._previews.close()

    def recall(self) -> None:
        """Have the worker take the study into its memory, as after opening a project. Nothing is written."""

        def details() -> dict[str, Any] | None:
            if self._held_by is not None and self._held_by == self._jobs.process():
                return None
            self._note_holes()
            return {"study": self._draft.content(self.scratch), "output": self._draft.output_folder()}

        def done(answer: Answer) -> None:
            self.files = answer["files"]
            if answer["values"]["is_as_written"]:
                self._show(answer, self._edits)
            else:
                self._held_by = self._jobs.process()
                self._count_edit()
                self.catch_up()

        self._jobs.add("recall", Job("recall", details, done))

    def once_assessed(self, name: str, job: Job) -> None:
        """Add a job that needs the study in the worker's memory."""
        self.recall()
        self._jobs.add(name, job)

    def _survey_if_needed(self) -> None:
        if self._surveyed != self._what_is_read():
            self.survey()

    def _what_is_read(self) -> tuple[str, bool]:
        return self._draft.fingerprint("risk", "fields", "faces"), "faces" in self._draft.top

    def _note_holes(self) -> bool:
        """Call it with each request for an assessment. Says whether the last one had the same holes."""
        sections = [name for name in self._draft.sections if self._draft.is_on(name)]
        earlier, self._holes = self._holes, (self._draft.fingerprint("risk", "faces"), sections)
        return earlier == self._holes

    def _forget_holes(self, _failure: Failure) -> None:
        self._holes = None

    def _assessment(self, then: Callable[[Answer], None]) -> Job:
        draft, lease, edits = self._draft, Lease([], self._draft.project), 0

        def details() -> dict[str, Any]:
            nonlocal lease, edits
            if "boreholes" not in draft.top:
                raise Failure(_("Choose the boreholes first."))
            ticked = [each["name"] for each in study_settings()["sections"] if draft.is_on(each["name"])]
            if not set(ticked) - {"logs"}:
                raise Failure(_("Tick an assessment. The line under each says what its data lack."))
            # From now on, data that go missing stop an assessment, and do not untick it.
            draft.chosen |= dict.fromkeys(ticked, True)
            draft.remember()
            edits, study, folder = self._edits, draft.content(self.scratch), draft.output_folder()
            self._note_holes()
            (lease := Lease([folder], draft.project, self._previews.home)).begin()
            return {"study": study, "output": folder}

        def done(answer: Answer) -> None:
            if lease.outputs != [Path(draft.output)]:
                return lease.end(None)  # Another study or project has been opened meanwhile.
            looks = looks_of(answer, Path(draft.output), answer["values"]["language"])
            save_styles(looks)
            lease.end(looks)
            self._previews.outdated.clear()
            self._previews.tidy()
            for look in (look for look in looks if not lease.is_open(look)):
                open_layer(look, draft.project, draft.top.get("title") or _("GeoHazard study"))
            self._edits_written, self.files = edits, answer["files"]
            self._show(answer, edits)
            self._jobs.add("warm up", Job("warm_up", dict, ignore))
            return then(answer)

        return Job("assess", details, done, lambda _failure: lease.end(None))

    def _preview(self) -> Job:
        draft, edits, output, same_holes = self._draft, 0, "", False

        def details() -> dict[str, Any]:
            nonlocal edits, output, same_holes
            same_holes = self._note_holes()
            edits, output, wanted = self._edits, draft.output, draft.project.layerTreeRoot().checkedLayers()
            for layout in draft.project.layoutManager().printLayouts():
                wanted += layout.referenceMap().layers() if layout.referenceMap() else []
            is_asked_for, self._is_asked_for = self._is_asked_for, False
            return {
                "study": draft.content(self.scratch),
                "output": output,
                "folder": self._previews.new_folder(),
                "files": [self._previews.name_of(layer) for layer in self.layers() if layer in wanted],
                "same_holes": same_holes,
                "hurry": not is_asked_for,
            }

        def done(answer: Answer) -> None:
            if output == draft.output:
                # What was said on reading the holes is not said again.
                answer["warnings"] = list(dict.fromkeys([*self._warnings * same_holes, *answer["warnings"]]))
                self._previews.show(
                    looks_of(answer, Path(output), answer["values"]["language"]), self.layers()
                )
                self._show(answer, edits)

        return Job("preview", details, done)

    def _show(self, answer: Answer, edits: int) -> None:
        self._held_by, self._edits_shown, self._warnings = self._jobs.process(), edits, answer["warnings"]
        self.assessed.emit(answer)

    def _bring_up_to_date(self, _node: Any) -> None:
        """A layer that the last preview left out has been ticked."""
        shown = self._draft.project.layerTreeRoot().checkedLayers()
        if any(layer.id() in self._previews.outdated for layer in shown) and not self._jobs.is_finishing:
            self._is_asked_for = True
            self._jobs.add("preview", self._preview())

    def _count_edit(self) -> None:
        self._edits += 1

    def _forget(self) -> None:
        self._held_by, self._surveyed, self._edits_shown, self.files = None, None, self._edits, {}
        self._edits_written = self._edits
        self._previews.outdated.clear()
