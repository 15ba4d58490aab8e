"""The panel's first page: the layers, how they were read, the open questions, and what can be assessed."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from qgis.gui import QgsCollapsibleGroupBoxBasic, QgsFileWidget
from qgis.PyQt import QtWidgets
from qgis.PyQt.QtCore import Qt

from ..bundle import _, study_settings
from ..parameters import Option
from .draft import INPUT_KINDS, Draft, Table, is_named_like
from .form import Form, SettingsDialog
from .jobs import Answer
from .picker import ListCadLayers, Picker, candidates
from .widgets import button, combo_box, empty, fill_table, row, table_widget, text_label

_MAIN_LAYERS = ("boreholes", "boundary", "faults", "faces")
_KEPT_ELSEWHERE = ("answers", "risk")


class DataPage(QtWidgets.QWidget):
    def __init__(self, draft: Draft, list_cad: ListCadLayers) -> None:
        super().__init__()
        self._draft, self._list_cad = draft, list_cad
        self._survey: Answer = {}
        self.pickers: dict[str, Picker] = {}
        self.ticks: dict[str, QtWidgets.QCheckBox] = {}
        self.answers: dict[str, QtWidgets.QComboBox] = {}
        self._asked: dict[str, dict[str, Any]] = {}
        self._more = QgsCollapsibleGroupBoxBasic(_("More layers and files"))
        self._questions = QtWidgets.QGroupBox(_("Questions about your data"))
        self._columns = QgsCollapsibleGroupBoxBasic(_("How the columns were read"))
        assessments = QtWidgets.QGroupBox(_("Assessments"))
        self._layers, self._sections = QtWidgets.QFormLayout(), QtWidgets.QGridLayout(assessments)
        self._sections.setColumnStretch(0, 1)
        self._sections.setVerticalSpacing(1)
        self.columns = table_widget([_("Column"), _("Read as"), _("Values")])
        self.notes = text_label(colour="gray")
        for widget in (self.columns, self.notes):
            (self._columns.layout() or QtWidgets.QVBoxLayout(self._columns)).addWidget(widget)
        QtWidgets.QFormLayout(self._more).setRowWrapPolicy(QtWidgets.QFormLayout.RowWrapPolicy.WrapLongRows)
        QtWidgets.QVBoxLayout(self._questions)
        self.output = QgsFileWidget()
        self.output.setStorageMode(QgsFileWidget.StorageMode.GetDirectory)
        self.output.fileChanged.connect(self._set_output)
        layout = QtWidgets.QVBoxLayout(self)
        layout.addLayout(self._layers)
        for widget in (self._more, self._questions, assessments):
            layout.addWidget(widget)
        settings = button(_("Settings") + "…", partial(self.edit, None, None), "mActionOptions")
        layout.addLayout(row(QtWidgets.QLabel(_("Output folder")), self.output, settings, stretch=1))
        layout.addWidget(self._columns)
        layout.addStretch()
        draft.replaced.connect(self.start_anew)

    def start_anew(self) -> None:
        self._asked = {}
        self._fill_layers()
        self.show_survey({})

    def guess_layers(self) -> None:
        """Fill each empty main input for which exactly one layer is named."""
        for option in study_settings()["top"]:
            if option["name"] in _MAIN_LAYERS and option["name"] not in self._draft.top:
                names = [option["name"], *option["names"]]
                named = [
                    each for each in candidates(option, self._draft.project) if is_named_like(each, *names)
                ]
                if len(named) == 1:
                    self.pickers[option["name"]].choose({"layer": named[0].id()})

    def refill_pickers(self) -> None:
        for picker in self.pickers.values():
            picker.refill()

    def hazards_left_out(self) -> list[str]:
        sections, hazards = study_settings()["sections"], self._survey.get("hazards", ())
        return [
            each["title"]
            for each in sections
            if each["name"] in hazards and not self._draft.is_on(each["name"])
        ]

    def show_output(self) -> None:
        self.output.setFilePath(self._draft.output)

    def show_survey(self, survey: Answer) -> None:
        self._survey = survey
        self._fill_sections()
        self._fill_columns()
        self.show_questions(survey.get("questions", ()))
        self.show_output()

    def show_questions(self, questions: Sequence[dict[str, Any]]) -> None:
        """Those that were answered stay, so that an answer can be changed."""
        given, layout = self._draft.top.get("answers", {}), self._questions.layout()
        self._asked = {key: each for key, each in self._asked.items() if key in given}
        self._asked |= {question["id"]: question for question in questions}
        for key in given.keys() - self._asked.keys():
            text = _("Answered in the study file: {id}").format(id=key)
            self._asked[key] = {"text": text, "choices": [], "typed": " ", "optional": False}
        empty(layout)
        self.answers = {}
        for key, question in self._asked.items():
            box = self.answers[key] = combo_box()
            box.addItem("" if question["typed"] else _("Choose") + "…", None)
            for choice in question["choices"]:
                box.addItem(choice["label"], choice["setting"]["answers"][key])
            if key in given and box.findData(given[key]) < 0:
                box.addItem(str(given[key]), given[key])
            box.setCurrentIndex(box.findData(given[key]) if key in given else int(question["optional"]))
            if question["typed"]:
                box.setEditable(True)
                box.lineEdit().setPlaceholderText(question["typed"])
            box.activated.connect(partial(self._answer, key, box))
            layout.addWidget(text_label(question["text"]))
            layout.addWidget(box)
        self._questions.setVisible(bool(self._asked))

    def edit(self, section: dict[str, Any] | None, table: Table | None) -> SettingsDialog:
        """Open the settings of the study, or of one table of a section. Without a table, one is added."""
        top = [option for option in study_settings()["top"] if option["name"] not in _KEPT_ELSEWHERE]
        options = section["options"] if section else [each for each in top if each["kind"] not in INPUT_KINDS]
        table = table if section else self._draft.top
        headers = [column["header"] for column in self._survey.get("columns", ())]
        form = Form(options, table or {}, headers, self._picker)
        title, help = (section["title"], section["help"]) if section else (_("Settings"), "")
        dialog = SettingsDialog(self, title, help, form)
        dialog.accepted.connect(partial(self._keep, section, table, form))
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.open()
        return dialog

    def _keep(self, section: dict[str, Any] | None, table: Table | None, form: Form) -> None:
        if section and table is None:
            self._draft.tables(section["name"]).append(table := {})
        if section:
            self._draft.chosen[section["name"]] = True
        if table is not None:
            table.clear()
            table.update(form.values)
        self._fill_layers()
        self._fill_sections()
        self._draft.touch()

    def _picker(self, option: Option, value: Any) -> Picker:
        return Picker(option, value, self._draft.project, self._list_cad)

    def _fill_layers(self) -> None:
        declared, more = study_settings(), self._more.layout()
        self._more.setCollapsed(False)
        for layout in (self._layers, more):
            while layout.rowCount():
                layout.removeRow(0)
        places = [("", self._draft.top, option) for option in declared["top"]]
        for section in declared["sections"]:
            first = self._draft.tables(section["name"])[0]
            places += [
                (f"{section['name']}.", first, each) for each in section["options"] if not each["advanced"]
            ]
        self.pickers = {}
        places.sort(key=lambda place: (*_MAIN_LAYERS, place[2]["name"]).index(place[2]["name"]))
        for prefix, table, option in places:
            if option["kind"] in INPUT_KINDS and option["name"] not in ("model", "vocabulary"):
                name = prefix + option["name"]
                picker = self.pickers[name] = self._picker(option, table.get(option["name"]))
                picker.edited.connect(partial(self._pick, table, option["name"], picker))
                (self._layers if name in _MAIN_LAYERS else more).addRow(option["label"], picker)
        self._more.setCollapsed(True)

    def _fill_sections(self) -> None:
        grid, draft = self._sections, self._draft
        empty(grid)
        self.ticks = {}
        for section in study_settings()["sections"]:
            name, line = section["name"], grid.rowCount()
            tick = self.ticks[name] = QtWidgets.QCheckBox(section["title"], checked=draft.is_on(name))
            if name in self._survey.get("implied", ()):
                tick.setChecked(True)
                tick.setEnabled(False)
            tick.setToolTip(section["help"])
            tick.clicked.connect(partial(self._tick, name))
            first, *others = tables = draft.tables(name)
            grid.addWidget(tick, line, 0)
            grid.addWidget(
                _small("mActionOptions", _("Settings"), partial(self.edit, section, first)), line, 1
            )
            if section["repeatable"]:
                another = partial(self.edit, section, None)
                grid.addWidget(
                    _small("symbologyAdd", _("Add one for another seam or aquifer"), another), line, 2
                )
            for table in others:
                line += 1
                grid.addWidget(text_label("      " + str(table.get("name", ""))), line, 0)
                grid.addWidget(
                    _small("mActionOptions", _("Settings"), partial(self.edit, section, table)), line, 1
                )
                grid.addWidget(
                    _small("symbologyRemove", _("Remove"), partial(self._remove, tables, table)), line, 2
                )
            if lacking := self._survey.get("lacking", {}).get(name):
                needs = text_label(lacking, "#b3261e" if draft.is_on(name) else "gray")
                needs.setIndent(22)
                grid.addWidget(needs, line + 1, 0, 1, 3)

    def _fill_columns(self) -> None:
        columns, terms = self._survey.get("columns", ()), self._survey.get("terms", {})
        fill_table(self.columns, [(column["header"], "", column["values"]) for column in columns])
        for line, column in enumerate(columns):
            meaning = combo_box()
            meaning.addItem("", None)
            for key, label in terms.items():
                meaning.addItem(label, key)
            meaning.setCurrentIndex(max(meaning.findData(column["term"]), 0))
            meaning.activated.connect(partial(self._name_column, column["header"], meaning))
            self.columns.setCellWidget(line, 1, meaning)
        self.notes.setText("\n".join(self._survey.get("notes", ())))
        self._columns.setVisible(bool(columns))

    def _pick(self, table: Table, key: str, picker: Picker) -> None:
        self._draft.set(table, key, picker.value)

    def _tick(self, name: str, ticked: bool) -> None:
        self._draft.chosen[name] = ticked
        self._draft.touch()

    def _remove(self, tables: list[Table], table: Table) -> None:
        tables[:] = [each for each in tables if each is not table]
        self._fill_sections()
        self._draft.touch()

    def _answer(self, key: str, box: QtWidgets.QComboBox, _index: int) -> None:
        self._draft.set_within(
            "answers", key, box.currentData() or (box.isEditable() and box.currentText()) or None
        )

    def _name_column(self, header: str, meaning: QtWidgets.QComboBox, _index: int) -> None:
        named = {key: each for key, each in self._survey["named"].items() if each != header}
        named |= {meaning.currentData(): header} if meaning.currentData() else {}
        self._draft.set(self._draft.top, "columns", named or None)

    def _set_output(self, path: str) -> None:
        if path != self._draft.output:
            self._draft.output = path and str(Path(path).absolute())
            self._draft.remember()


def _small(icon: str, tip: str, action: Any) -> QtWidgets.QToolButton:
    made = button("", action, icon, tip)
    made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
    made.setAutoRaise(True)
    return made
