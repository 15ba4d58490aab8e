"""The panel's second page: the accepted risk, the faces' verdicts, and why a place is zoned as it is."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from html import escape
from typing import Any

from qgis.gui import QgsCollapsibleGroupBoxBasic
from qgis.PyQt import QtWidgets
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor, QIcon, QPixmap

from ..bundle import _, study_settings
from .draft import Draft
from .jobs import Answer
from .widgets import button, fill_table, row, table_widget, text_label

_RISKS = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5)
_FACES_IN_VIEW = 5.5


class ResultsPage(QtWidgets.QWidget):
    asked = pyqtSignal(str)
    """The name of the button that was pressed."""

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self._draft = draft
        self._faces: list[dict[str, str]] = []
        (self._risk,) = (option for option in study_settings()["top"] if option["name"] == "risk")
        self.slider = QtWidgets.QSlider(Qt.Orientation.Horizontal, maximum=len(_RISKS) - 1, pageStep=1)
        self.slider.setTickPosition(self.slider.TickPosition.TicksBelow)
        self.slider.setToolTip(self._risk["help"])
        self.slider.valueChanged.connect(self._set_risk)
        self._percent = QtWidgets.QLabel(minimumWidth=self.fontMetrics().horizontalAdvance("99.9 %"))
        self.buttons = {
            name: button(text, partial(self.asked.emit, name), icon, tip)
            for name, text, icon, tip in (
                ("why", _("Why here?"), "", _("Click anywhere on the map.")),
                (
                    "section",
                    _("Draw a section"),
                    "",
                    _("Click along the line, and right-click to end it."),
                ),
                ("face", _("Face report"), "", _("A Word report on each selected face.")),
                ("report", _("Mine report"), "mActionOpenTable", ""),
                ("sheet", _("Print layout"), "mActionNewLayout", _("Of the topmost zoning that is shown.")),
                ("folder", _("Folder"), "mActionFileOpen", ""),
            )
        }
        for name in ("why", "section"):
            self.buttons[name].setCheckable(True)
        self.faces = table_widget([_("Face"), _("Verdict"), _("Chance of hazard")])
        for place in (0, 2):
            self.faces.horizontalHeader().setSectionResizeMode(
                place, QtWidgets.QHeaderView.ResizeMode.ResizeToContents
            )
        self.faces.horizontalHeaderItem(2).setToolTip(_("Chance of hazardous ground"))
        self.faces.itemSelectionChanged.connect(self._select)
        self.faces.itemDoubleClicked.connect(lambda _item: self.asked.emit("face"))
        self.why = QtWidgets.QTextBrowser(placeholderText=_("Click anywhere on the map."), openLinks=False)
        self.why.setMinimumHeight(160)
        self.why.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._warnings, self.warnings = QgsCollapsibleGroupBoxBasic(), QtWidgets.QPlainTextEdit(readOnly=True)
        self.warnings.setMaximumHeight(130)
        QtWidgets.QVBoxLayout(self._warnings).addWidget(self.warnings)
        self._warnings.setCollapsed(True)
        self.alerts = text_label(colour="#b3261e")
        layout = QtWidgets.QVBoxLayout(self)
        layout.addWidget(self.alerts)
        layout.addLayout(row(QtWidgets.QLabel(self._risk["label"]), self.slider, self._percent, stretch=1))
        layout.addWidget(self.faces)
        layout.addLayout(row(*(self.buttons[name] for name in ("why", "section", "face"))))
        layout.addWidget(self.why, 1)
        layout.addWidget(self._warnings)
        layout.addLayout(row(*(self.buttons[name] for name in ("report", "sheet", "folder"))))
        draft.replaced.connect(self.start_anew)

    def start_anew(self) -> None:
        risk = float(self._draft.top.get("risk", self._risk["default"]))
        self.slider.blockSignals(True)
        self.slider.setValue(min(range(len(_RISKS)), key=lambda at: abs(_RISKS[at] - risk)))
        self.slider.blockSignals(False)
        self._percent.setText(f"{100 * risk:g} %")
        self.why.clear()
        self.show_results({"faces": [], "alerts": []}, [])

    def show_results(self, values: Answer, warnings: Sequence[str]) -> None:
        selected, self._faces = self.selected_faces(), values["faces"]
        self.faces.blockSignals(True)
        self.faces.clearSelection()
        rows = [(face["label"], face["verdict"], face["chance"]) for face in self._faces]
        fill_table(self.faces, rows, _FACES_IN_VIEW)
        for line, face in enumerate(self._faces):
            self.faces.item(line, 1).setIcon(_swatch(face["colour"]))
            for place in range(self.faces.columnCount()):
                self.faces.item(line, place).setSelected(face["name"] in selected)
        self.faces.blockSignals(False)
        self.faces.setVisible(bool(self._faces))
        self.buttons["face"].setEnabled(bool(self.selected_faces()))
        self.alerts.setText("\n".join(values["alerts"]))
        self.alerts.setVisible(bool(values["alerts"]))
        others = [warning for warning in warnings if warning not in values["alerts"]]
        self.warnings.setPlainText("\n\n".join(others))
        self._warnings.setTitle(_("Warnings: {count}").format(count=len(others)))
        self._warnings.setVisible(bool(others))

    def selected_faces(self) -> list[str]:
        lines = sorted(index.row() for index in self.faces.selectionModel().selectedRows())
        return list(dict.fromkeys(self._faces[line]["name"] for line in lines))

    def selected_shapes(self) -> list[str]:
        return [face["wkt"] for face in self._faces if face["name"] in self.selected_faces()]

    def show_why(self, blocks: Sequence[dict[str, Any]]) -> None:
        position = self.why.verticalScrollBar().value()
        self.why.setHtml("".join(map(_html, blocks)))
        self.why.verticalScrollBar().setValue(position)

    def _set_risk(self, step: int) -> None:
        self._percent.setText(f"{100 * _RISKS[step]:g} %")
        self._draft.set(self._draft.top, "risk", _RISKS[step])

    def _select(self) -> None:
        self.buttons["face"].setEnabled(bool(self.selected_faces()))
        self.asked.emit("flash")


def _html(block: dict[str, Any]) -> str:
    swatch = f'<span style="background:{escape(block["colour"])}">{"&nbsp;" * 4}</span> '
    parts = [
        f'<p style="margin:8px 0 2px">{swatch * bool(block["colour"])}<b>{escape(block["title"])}</b></p>'
    ]
    parts += [f'<p style="margin:0 0 2px">{escape(line)}</p>' for line in block["lines"]]
    rows = "".join(f"<tr>{''.join(map(_cell, cells))}</tr>" for cells in block["rows"])
    return "".join(parts) + (
        f'<table width="100%" cellspacing="0" cellpadding="2">{rows}</table>' if rows else ""
    )


def _cell(text: str) -> str:
    """Figures stay on one line, and the names give way."""
    is_figure = text[:1] in "0123456789+-" and len(text) < 14
    return ('<td style="white-space:nowrap">' if is_figure else "<td>") + f"{escape(text)}</td>"


def _swatch(colour: str) -> QIcon:
    square = QPixmap(12, 12)
    square.fill(QColor(colour))
    return QIcon(square)
