"""Small widgets in the manner that suits a narrow dock."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from html import escape
from typing import Any

from qgis.core import QgsApplication
from qgis.PyQt import QtWidgets
from qgis.PyQt.QtCore import Qt, QUrl
from qgis.PyQt.QtGui import QDesktopServices


class _ComboBox(QtWidgets.QComboBox):
    def wheelEvent(self, event: Any) -> None:
        """Scrolling the page must not change a choice."""
        event.ignore()


def combo_box(items: Iterable[str] = ()) -> QtWidgets.QComboBox:
    """One that long entries do not widen."""
    box = _ComboBox()
    box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(4)
    box.addItems(list(items))
    return box


def text_label(text: str = "", colour: str = "") -> QtWidgets.QLabel:
    """Wrapped, and never read as markup: it may hold a user's text."""
    label = QtWidgets.QLabel(text, wordWrap=True, textFormat=Qt.TextFormat.PlainText)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    label.setMinimumWidth(40)
    if colour:
        label.setStyleSheet(f"color: {colour}")
    return label


def button(text: str, action: Callable[[], Any], icon: str = "", tip: str = "") -> QtWidgets.QToolButton:
    made = QtWidgets.QToolButton(text=text, toolTip=tip)
    if icon:
        made.setIcon(QgsApplication.getThemeIcon(f"/{icon}.svg"))
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    made.setMinimumWidth(24)
    made.setSizePolicy(QtWidgets.QSizePolicy.Policy.Preferred, QtWidgets.QSizePolicy.Policy.Fixed)
    made.clicked.connect(lambda _checked: action())
    return made


def row(*widgets: QtWidgets.QWidget, stretch: int | None = None) -> QtWidgets.QHBoxLayout:
    """``stretch`` is the place of the one that takes the spare width."""
    layout = QtWidgets.QHBoxLayout()
    for place, widget in enumerate(widgets):
        layout.addWidget(widget, int(place == stretch))
    if stretch is None:
        layout.addStretch()
    return layout


def table_widget(titles: list[str]) -> QtWidgets.QTableWidget:
    table = QtWidgets.QTableWidget(0, len(titles))
    table.setHorizontalHeaderLabels(titles)
    table.setEditTriggers(table.EditTrigger.NoEditTriggers)
    table.setSelectionBehavior(table.SelectionBehavior.SelectRows)
    table.setWordWrap(False)
    table.verticalHeader().hide()
    table.verticalHeader().setMinimumSectionSize(10)
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 8)
    table.horizontalHeader().setSectionResizeMode(QtWidgets.QHeaderView.ResizeMode.Stretch)
    table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return table


def fill_table(table: QtWidgets.QTableWidget, rows: Sequence[Sequence[str]], in_view: float = 10.5) -> None:
    """And make it as tall as its rows, up to ``in_view`` of them."""
    table.setRowCount(len(rows))
    for line, cells in enumerate(rows):
        for place, text in enumerate(cells):
            table.setItem(line, place, item := QtWidgets.QTableWidgetItem(text))
            item.setToolTip(escape(text))
    height = min(len(rows), in_view) * table.verticalHeader().defaultSectionSize()
    table.setFixedHeight(int(height) + table.horizontalHeader().sizeHint().height() + 4)


def scrolling(content: QtWidgets.QWidget) -> QtWidgets.QScrollArea:
    area = QtWidgets.QScrollArea(widgetResizable=True, frameShape=QtWidgets.QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    return area


def empty(layout: QtWidgets.QLayout) -> None:
    while (item := layout.takeAt(0)) is not None:
        if item.layout() is not None:
            empty(item.layout())
        elif item.widget() is not None:
            item.widget().hide()
            item.widget().deleteLater()


def ignore(*_anything: Any) -> None:
    """For a job whose answer is not needed."""


def open_outside(path: object) -> None:
    """In the program that the system has for it."""
    QDesktopServices.openUrl(QUrl.fromLocalFile(str(path)))
