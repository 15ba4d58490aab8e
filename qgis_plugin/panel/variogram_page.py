"""The panel's third page: a field's variogram and its cross-validation, which follow each change."""

from __future__ import annotations

from base64 import b64decode
from collections.abc import Sequence
from typing import Any

from qgis.PyQt import QtWidgets
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QPixmap

from ..bundle import _, study_settings
from .draft import Draft
from .form import Form, typed
from .jobs import Answer, Job, Jobs
from .widgets import button, combo_box, empty, fill_table, row, table_widget, text_label

_LEAST_USED = ("azimuth", "ratio", "smoothness", "neighbors", "transform", "trend")


class VariogramPage(QtWidgets.QWidget):
    def __init__(self, draft: Draft, jobs: Jobs, once_assessed: Any) -> None:
        super().__init__()
        self._draft, self._jobs, self._once_assessed = draft, jobs, once_assessed
        self._fields: Sequence[dict[str, str]] = ()
        self.form = Form([], {})
        self.fields = combo_box()
        self.fields.activated.connect(lambda _index: self._start())
        self.plot = QtWidgets.QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.plot.setSizePolicy(QtWidgets.QSizePolicy.Policy.Ignored, QtWidgets.QSizePolicy.Policy.Fixed)
        self.scores = table_widget(["", _("In use"), _("On trial")])
        self.scores.horizontalHeader().setSectionResizeMode(
            0, QtWidgets.QHeaderView.ResizeMode.ResizeToContents
        )
        self.note = text_label()
        self._settings = QtWidgets.QVBoxLayout()
        self.use = button(_("Use in the study"), lambda: self._keep(self.form.values), "mIconSuccess")
        self.reset = button(_("Fit automatically"), lambda: self._keep({}), "mActionUndo")
        layout = QtWidgets.QVBoxLayout(self)
        for widget in (self.fields, self.plot, self.scores):
            layout.addWidget(widget)
        layout.addLayout(self._settings)
        layout.addLayout(row(self.use, self.reset))
        layout.addWidget(self.note)
        layout.addStretch()

    def show_fields(self, fields: Sequence[dict[str, str]]) -> None:
        """Each has an ``id`` for the worker, its ``key`` in the study file, and a ``label``."""
        chosen, self._fields = self.fields.currentData(), fields
        self.fields.clear()
        for field in fields:
            self.fields.addItem(field["label"], field["id"])
        self.fields.setCurrentIndex(max(self.fields.findData(chosen), 0))
        if self.isVisible():
            self._start()

    def showEvent(self, event: Any) -> None:
        super().showEvent(event)
        self._start()

    def _key(self) -> str:
        return self._fields[self.fields.currentIndex()]["key"]

    def _start(self) -> None:
        if not self._fields:
            return
        options = [each | {"advanced": each["name"] in _LEAST_USED} for each in study_settings()["field"]]
        self.form = Form(options, self._draft.top.get("fields", {}).get(self._key(), {}))
        self.form.edited.connect(self._try)
        empty(self._settings)
        self._settings.addWidget(self.form)
        self._try()

    def _try(self) -> None:
        def details() -> dict[str, Any]:
            # Within the scroll area, less the margins and a scroll bar.
            size = {
                "width": self.parentWidget().parentWidget().width() - 40,
                "ratio": self.devicePixelRatioF(),
            }
            return {"field": self.fields.currentData(), "settings": self.form.values, **size}

        self.use.setEnabled(False)
        self._once_assessed("variogram", Job("variogram", details, self._show))

    def _show(self, answer: Answer) -> None:
        values, picture = answer["values"], QPixmap()
        picture.loadFromData(b64decode(values["plot"]))
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        self.plot.setPixmap(picture)
        fill_table(self.scores, values["scores"])
        self.note.setText(values["note"])
        for name, widget in self.form.widgets.items():
            if isinstance(widget, QtWidgets.QLineEdit):
                widget.setPlaceholderText(typed(values["fitted"].get(name)))
        kept = self._draft.top.get("fields", {}).get(self._key(), {})
        self.use.setEnabled(self.form.values != kept)
        self.reset.setEnabled(bool(kept or self.form.values))

    def _keep(self, settings: dict[str, Any]) -> None:
        self._draft.set_within("fields", self._key(), dict(settings) or None)
        self._start()
