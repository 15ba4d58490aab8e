"""A form for any declared options. The core checks what is typed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from qgis.gui import QgsCollapsibleGroupBoxBasic
from qgis.PyQt import QtWidgets
from qgis.PyQt.QtCore import pyqtSignal

from ..bundle import _
from ..parameters import Option
from .draft import INPUT_KINDS, Table
from .picker import Picker
from .widgets import combo_box, scrolling, text_label

MakePicker = Callable[[Option, Any], Picker]


class Form(QtWidgets.QWidget):
    """``values`` holds only what differs from the defaults, and whatever the form has no widget for."""

    edited = pyqtSignal()

    def __init__(
        self,
        options: Sequence[Option],
        values: Table,
        columns: Sequence[str] = (),
        make_picker: MakePicker | None = None,
    ) -> None:
        super().__init__()
        self.values, self._columns, self._make_picker = dict(values), columns, make_picker
        self.widgets: dict[str, Any] = {}
        layout, more = QtWidgets.QFormLayout(self), QgsCollapsibleGroupBoxBasic(_("Advanced parameters"))
        layout.setContentsMargins(0, 0, 0, 0)
        advanced = QtWidgets.QFormLayout(more)
        for option in options:
            widget = self.widgets[option["name"]] = self._widget(option, values.get(option["name"]))
            widget.setToolTip(option["help"])
            (advanced if option["advanced"] else layout).addRow(option["label"], widget)
        if advanced.rowCount():
            layout.addRow(more)
            more.setCollapsed(not any(option["advanced"] and option["name"] in values for option in options))

    def _set(self, option: Option, value: Any) -> None:
        earlier = dict(self.values)
        self.values[option["name"]] = value
        if value in (None, "") or value == option["default"]:
            del self.values[option["name"]]
        if self.values != earlier:
            self.edited.emit()

    def _widget(self, option: Option, value: Any) -> QtWidgets.QWidget:
        kind, shown = option["kind"], option["default"] if value is None else value
        if kind in INPUT_KINDS and self._make_picker:
            picker = self._make_picker(option, value)
            picker.edited.connect(lambda: self._set(option, picker.value))
            return picker
        if kind == "flag":
            box = QtWidgets.QCheckBox(checked=bool(shown))
            box.toggled.connect(lambda ticked: self._set(option, ticked))
            return box
        if kind == "choice":
            labels = {option["default"]: ""} | dict(zip(option["choices"], option["choice_labels"]))
            choices, words = combo_box(labels.values()), list(labels)
            choices.setCurrentIndex(words.index(shown) if shown in words else -1)
            choices.activated.connect(lambda index: self._set(option, words[index]))
            return choices
        if kind == "field":
            columns = combo_box(["", *self._columns])
            columns.setEditable(True)
            columns.setCurrentText(shown or "")
            columns.currentTextChanged.connect(lambda text: self._set(option, text))
            return columns
        line = QtWidgets.QLineEdit(typed(value), placeholderText=typed(option["default"]))
        line.editingFinished.connect(
            lambda: self._set(option, line.text().strip()) if line.isModified() else None
        )
        return line


def typed(value: Any) -> str:
    if isinstance(value, dict):
        value = [f"{key}={item}" for key, item in value.items()]
    if isinstance(value, list):
        return ",".join(
            '"{}"'.format(text.replace('"', '""')) if "," in text else text for text in map(typed, value)
        )
    return "" if value is None else f"{value:.12g}" if isinstance(value, float) else str(value)


class SettingsDialog(QtWidgets.QDialog):
    def __init__(self, parent: QtWidgets.QWidget, title: str, help: str, form: Form) -> None:
        super().__init__(parent, windowTitle=title)
        self.form, kinds = form, QtWidgets.QDialogButtonBox.StandardButton
        buttons = QtWidgets.QDialogButtonBox(kinds.Ok | kinds.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        layout = QtWidgets.QVBoxLayout(self)
        for widget in (text_label(help), scrolling(form), buttons):
            layout.addWidget(widget)
        self.resize(560, 480)

    def accept(self) -> None:
        # The line that is being typed in has not yet handed over its text.
        for line in self.findChildren(QtWidgets.QLineEdit):
            line.editingFinished.emit()
        super().accept()
