"""The dock: its pages, the study file, and the button that runs the study."""

from __future__ import annotations

import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from qgis import core
from qgis.gui import QgsDockWidget, QgsMapCanvas
from qgis.PyQt import QtWidgets
from qgis.PyQt.QtCore import QTimer

from ..bundle import _, language
from ..parameters import DRAWN
from ..process import Failure
from ..results import open_layer
from ..sources import source_on_disk
from ..styles import looks_of
from ..symbols import outline_renderer
from .actions import Actions
from .assessing import Assessor
from .data_page import DataPage
from .draft import Draft
from .jobs import Answer, Job, Jobs
from .results_page import ResultsPage
from .variogram_page import VariogramPage
from .widgets import button, row, scrolling, text_label

_MS_AFTER_AN_EDIT = 60
_DATA, _RESULTS, _VARIOGRAMS = range(3)


class Panel(QgsDockWidget):
    def __init__(self, canvas: QgsMapCanvas, parent: QtWidgets.QWidget | None = None) -> None:
        super().__init__(_("GeoHazard study"), parent)
        self.setObjectName("GeoHazardStudy")
        self._canvas, self._project = canvas, core.QgsProject.instance()
        self.jobs, self.draft = Jobs(self), Draft(self._project, self)
        self.assessor = Assessor(self.draft, self.jobs, self)
        self.data = DataPage(self.draft, self._list_cad_layers)
        self.results = ResultsPage(self.draft)
        self.variograms = VariogramPage(self.draft, self.jobs, self.assessor.once_assessed)
        self.tools = Actions(self.draft, self.assessor, self.results, canvas, self)
        self._lay_out()
        self._pause = QTimer(self, singleShot=True, interval=_MS_AFTER_AN_EDIT, timeout=self._catch_up)
        self._new_layers = QTimer(self, singleShot=True, interval=0, timeout=self._offer_layers)
        self._links = (
            (self.draft.changed, self._pause.start),
            (self.draft.replaced, self._start_anew),
            (self.jobs.progressed, self._show_progress),
            (self.jobs.busy_changed, self._show_busy),
            (self.jobs.failed, self._show_failure),
            (self.assessor.surveyed, self._show_survey),
            (self.assessor.assessed, self._show_results),
            (self._project.readProject, self._recall),
            (self._project.cleared, self._recall),
            (self._project.layersAdded, self._layers_changed),
            (self._project.layersRemoved, self._layers_changed),
        )
        for signal, slot in self._links:
            signal.connect(slot)
        self._recall()
        self.data.guess_layers()

    def _lay_out(self) -> None:
        self.tabs = QtWidgets.QTabWidget()
        for page, title in (
            (self.data, _("Data")),
            (self.results, _("Results")),
            (self.variograms, _("Variograms")),
        ):
            self.tabs.addTab(scrolling(page), title)
        self.buttons = {
            "new": button(_("New"), self.start_new, "mActionFileNew"),
            "open": button(_("Open") + "…", self._ask_to_open, "mActionFileOpen", _("Study file")),
            "save": button(_("Save") + "…", self._ask_to_save, "mActionFileSave", _("Study file")),
            "sample": button(_("Sample"), self.open_sample, "mActionHelpContents", _("Load the sample mine")),
            "set up": button(_("Set up GeoHazard") + "…", self._set_up),
            "cancel": button(_("Cancel"), self.jobs.cancel),
            "run": button(_("Run"), self.run, "mActionStart"),
        }
        self.message, self.progress = text_label(colour="#b3261e"), QtWidgets.QProgressBar(format="")
        self._message_area = scrolling(self.message)
        self._message_area.setFixedHeight(5 * self.fontMetrics().height())
        self.setWidget(QtWidgets.QWidget())
        layout = QtWidgets.QVBoxLayout(self.widget())
        layout.setContentsMargins(4, 2, 4, 4)
        layout.addLayout(row(*(self.buttons[name] for name in ("new", "open", "save", "sample"))))
        for widget in (self.tabs, self._message_area, self.buttons["set up"]):
            layout.addWidget(widget)
        layout.addLayout(row(self.progress, self.buttons["cancel"], self.buttons["run"], stretch=0))
        self.setMinimumWidth(24 * self.fontMetrics().horizontalAdvance("M"))

    def is_busy(self) -> bool:
        return self.jobs.is_busy() or self._pause.isActive()

    def run(self) -> None:
        self._pause.stop()
        self._say("")
        self.assessor.run(then=lambda _answer: self._go_to_results())

    def start_new(self) -> None:
        self.draft.take({})

    def open(self, path: Path) -> None:
        self.jobs.add("open", Job("open", lambda: {"path": path}, partial(self._take, path)))

    def save(self, path: Path) -> None:
        def details() -> dict[str, Any]:
            return {"study": self.draft.content(path.with_name(f"{path.stem}_layers")), "path": path}

        def done(_answer: Answer) -> None:
            self.draft.path = str(path)
            self.draft.remember()

        self.jobs.add("save", Job("save", details, done))

    def open_sample(self) -> None:
        folder = Path(tempfile.mkdtemp(prefix="sample_", dir=core.QgsProcessingUtils.tempFolder()))

        def done(answer: Answer) -> None:
            for look in looks_of(answer, folder, language()):
                open_layer(look, self._project, _("Sample"))
            self.open(Path(answer["files"]["study"]))

        words = ["sample", folder, "--events", f"--language={language()}"]
        self.jobs.add("open", Job("run", lambda: {"arguments": words}, done))

    def close_down(self) -> None:
        for signal, slot in self._links:
            signal.disconnect(slot)
        self.draft.let_go()
        self.assessor.close()
        self.tools.put_tools_away()
        self.jobs.close()

    def _take(self, path: Path, answer: Answer) -> None:
        self.draft.take(answer["values"]["study"], str(path))
        # The drawn inputs become layers, which can be edited.
        layers = [
            each for each in self._project.mapLayers().values() if isinstance(each, core.QgsVectorLayer)
        ]
        opened = {source_on_disk(layer): layer for layer in layers}
        for table, option in self.draft.inputs():
            if isinstance(source := table.get(option["name"]), str):
                layer = opened.get(source) or (
                    option["kind"] in DRAWN and self._open_input(source, option["label"])
                )
                if layer:
                    table[option["name"]] = {"layer": layer.id()}
        self.draft.touch()
        self.data.start_anew()
        self._canvas.zoomToFullExtent()

    def _open_input(self, source: str, name: str) -> core.QgsVectorLayer | None:
        layer = core.QgsVectorLayer(source, name, "ogr")
        if (
            not (layer.isValid() and layer.isSpatial() and layer.crs().isValid())
            or layer.crs().isGeographic()
        ):
            return None
        if source_on_disk(layer) != source:
            return None
        layer.setRenderer(outline_renderer(layer))
        return self._project.addMapLayer(layer)

    def _recall(self, *_details: Any) -> None:
        self.jobs.cancel()
        self.draft.recall()

    def _start_anew(self) -> None:
        self._say("")
        self.tabs.setCurrentIndex(_DATA)
        self._enable_results(self.assessor.has_results())
        self._show_busy(self.jobs.is_busy())
        self.assessor.survey()
        if self.assessor.has_results():
            self.assessor.recall()

    def _layers_changed(self, *_layers: Any) -> None:
        # They are not yet in the tree.
        self._new_layers.start()

    def _offer_layers(self) -> None:
        self.data.refill_pickers()
        if not (self.draft.path or self.assessor.has_results() or self.jobs.is_busy()):
            self.data.guess_layers()

    def _catch_up(self) -> None:
        self._say("")
        self.assessor.catch_up()

    def _list_cad_layers(self, source: str, show: Any) -> None:
        def done(answer: Answer) -> None:
            with suppress(RuntimeError):  # Its dialog has been closed.
                show(answer["values"]["names"])

        self.jobs.add(f"cad {id(show.__self__)}", Job("cad_layers", lambda: {"source": source}, done))

    def _show_survey(self, answer: Answer) -> None:
        self.data.show_survey(answer["values"])
        if problem := answer["values"]["problem"]:
            self._say(problem)

    def _show_results(self, answer: Answer) -> None:
        self._enable_results(True)
        if left_out := self.data.hazards_left_out():
            answer["values"]["alerts"].append(
                _("Not assessed: {hazards}.").format(hazards=_(", ").join(left_out))
            )
        self.results.show_results(answer["values"], answer["warnings"])
        self.variograms.show_fields(answer["values"]["fields"])
        self.data.show_output()
        self.tools.ask_why_again()

    def _go_to_results(self) -> None:
        if self.tabs.currentIndex() == _DATA:
            self.tabs.setCurrentIndex(_RESULTS)
            self.tools.show_mine()

    def _enable_results(self, enabled: bool) -> None:
        for page in (_RESULTS, _VARIOGRAMS):
            self.tabs.setTabEnabled(page, enabled)

    def _show_progress(self, stage: str, percent: float) -> None:
        self.progress.setRange(0, 100)
        self.progress.setFormat(stage)
        self.progress.setValue(round(percent))

    def _show_busy(self, busy: bool) -> None:
        self.buttons["cancel"].setEnabled(busy)
        self.progress.setRange(0, 0 if busy else 100)
        self.progress.setValue(0)
        is_preview = not (busy or self.assessor.is_written()) and self.assessor.has_results()
        self.progress.setFormat(_("Preview: Run writes the files") if is_preview else "")

    def _show_failure(self, failure: Failure) -> None:
        text = str(failure)
        if failure.questions:
            self.data.show_questions(failure.questions)
            self.tabs.setCurrentIndex(_DATA)
            text = _("Answer the questions about your data.")
        if self.assessor.is_behind():
            text += " " + _("The map still shows the earlier results.")
        self._say(text)
        self.buttons["set up"].setVisible("minewater:setup" in text)

    def _say(self, text: str) -> None:
        self.message.setText(text)
        self._message_area.setVisible(bool(text))
        self.buttons["set up"].hide()

    def _set_up(self) -> None:
        import processing

        processing.execAlgorithmDialog("minewater:setup")
        self._catch_up()

    def _ask_to_open(self) -> None:
        start = self.draft.path or self._project.homePath()
        if path := QtWidgets.QFileDialog.getOpenFileName(self, _("Study file"), start, "TOML (*.toml)")[0]:
            self.open(Path(path))

    def _ask_to_save(self) -> None:
        start = self.draft.path or str(Path(self._project.homePath(), "study.toml"))
        if path := QtWidgets.QFileDialog.getSaveFileName(self, _("Study file"), start, "TOML (*.toml)")[0]:
            self.save(Path(path if path.lower().endswith(".toml") else f"{path}.toml"))
