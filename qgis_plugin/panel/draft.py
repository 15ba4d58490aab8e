"""The study that the panel is editing, which the project remembers."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from itertools import count
from pathlib import Path
from typing import Any

from qgis import core
from qgis.PyQt.QtCore import QFileSystemWatcher, QObject, pyqtSignal

from ..bundle import PROJECT_SCOPE, _, study_settings
from ..parameters import SOURCE_TYPES, Option
from ..process import Failure
from ..sources import VectorInput, file_of, is_drawing, with_layer

Table = dict[str, Any]
"""Settings by key, as in a study file. A layer of the project is ``{"layer": id, "cad_layer": name}``."""

INPUT_KINDS = (*SOURCE_TYPES, "raster", "file", "files")
_REMEMBERED = ("top", "sections", "chosen", "path", "output")
_EDITS = (
    *("featureAdded", "featureDeleted", "geometryChanged", "attributeValueChanged"),
    *("afterRollBack", "subsetStringChanged", "crsChanged"),
)


class Draft(QObject):
    changed = pyqtSignal()
    """A setting changed, or the data in a layer or file."""
    replaced = pyqtSignal()
    """Every widget must be filled anew."""

    def __init__(self, project: core.QgsProject, parent: QObject) -> None:
        super().__init__(parent)
        self.project = project
        self.top: Table = {}
        self.sections: dict[str, list[Table]] = {}
        self.chosen: dict[str, bool] = {}
        """The sections that the user ticked or unticked. The others follow ``allowed``."""
        self.allowed: set[str] = set()
        self.path = self.output = ""
        self._edits: Counter[str] = Counter()
        """By the id of a layer, or the path of a file."""
        self._followed: list[core.QgsVectorLayer] = []
        self._files = QFileSystemWatcher(self)
        self._files.fileChanged.connect(self._data_changed)

    def tables(self, section: str) -> list[Table]:
        return self.sections.setdefault(section, [{}])

    def is_on(self, section: str) -> bool:
        return self.chosen.get(section, section in self.allowed)

    def set(self, table: Table, key: str, value: Any) -> None:
        if table.get(key) != value:
            table[key] = value
            if value is None:
                del table[key]
            self.touch()

    def set_within(self, key: str, name: str, value: Any) -> None:
        """One entry of a table at the top, such as an answer."""
        entries = {**self.top.get(key, {}), name: value}
        self.set(self.top, key, {name: each for name, each in entries.items() if each is not None} or None)

    def touch(self) -> None:
        self._follow()
        self.remember()
        self.changed.emit()

    def remember(self) -> None:
        """Files are named as the project names its layers, so that they can move together."""
        state = deepcopy({name: getattr(self, name) for name in _REMEMBERED})
        self.project.writeEntry(PROJECT_SCOPE, "study", json.dumps(_moved(state, self.project.writePath)))

    def recall(self) -> None:
        text, _found = self.project.readEntry(PROJECT_SCOPE, "study")
        self._become(**_moved(json.loads(text), self.project.readPath) if text else {})

    def take(self, content: Table, path: str = "") -> None:
        """Become the study of a file. One with no content is a new study."""
        names = [section["name"] for section in study_settings()["sections"]]
        self._become(
            top={key: value for key, value in content.items() if key not in names},
            sections={name: content[name] for name in names if name in content},
            chosen={name: name in content for name in names if content},
            path=path,
        )
        self.remember()

    def inputs(self) -> Iterator[tuple[Table, Option]]:
        """Every setting that names a layer or a file."""
        return _inputs(self.top, self.sections)

    def layer(self, value: Any) -> core.QgsVectorLayer | None:
        return self.project.mapLayer(value["layer"]) if isinstance(value, dict) else None

    def content(self, copies: Path, every_section: bool = False) -> Table:
        """As in a study file. A layer that differs from its file, as while edited, goes to ``copies``."""
        top = deepcopy(self.top)
        sections = {
            name: deepcopy(each) for name, each in self.sections.items() if every_section or self.is_on(name)
        }
        sections |= {
            name: [{}] for name in {*self.chosen, *self.allowed} - set(self.sections) if self.is_on(name)
        }
        for number, (table, option) in enumerate(_inputs(top, sections)):
            if isinstance(value := table.get(option["name"]), dict):
                table[option["name"]] = self._source(value, option, copies / f"{option['name']}_{number}")
        return top | sections

    def fingerprint(self, *without: str) -> str:
        """Changes with every setting and every edit of the data, but for those of these top settings."""
        top = {key: value for key, value in self.top.items() if key not in without}
        used = json.dumps([top, {name: each for name, each in self.sections.items() if any(each)}])
        return used + str({key: edits for key, edits in self._edits.items() if json.dumps(key)[1:-1] in used})

    def output_folder(self) -> Path:
        """Unless one was chosen: a new one beside the study file, the project or the boreholes."""
        if not self.output:
            holes = self.top.get("boreholes", "")
            file = file_of(layer) if (layer := self.layer(holes)) else str(holes).partition("|")[0]
            beside = next(filter(None, (self.path, self.project.absoluteFilePath(), file)), None)
            parent = Path(beside).parent if beside else Path(core.QgsProcessingUtils.tempFolder())
            names = (f"results_{number}" if number > 1 else "results" for number in count(1))
            self.output = str(next(parent / name for name in names if not (parent / name).exists()))
            self.remember()
        return Path(self.output)

    def _become(self, **state: Any) -> None:
        blank = {"top": {}, "sections": {}, "chosen": {}, "path": "", "output": "", "allowed": set()}
        for name, value in (blank | state).items():
            setattr(self, name, value)
        self._follow()
        self.replaced.emit()

    def _source(self, value: Table, option: Option, copies: Path) -> str:
        if (layer := self.layer(value)) is None:
            raise Failure(
                _("{label}: its layer is no longer in the project. Choose another.").format(**option)
            )
        context = core.QgsProcessingContext()
        context.setProject(self.project)
        given = VectorInput(
            core.QgsProcessingParameterFeatureSource("INPUT", option["label"]), layer, context
        )
        source = given.hand_over(copies, (), context, core.QgsProcessingFeedback())
        return with_layer(source, value.get("cad_layer", "")) if is_drawing(source) else source

    def let_go(self) -> None:
        """Stop following the layers and files."""
        for layer in self._followed:
            with suppress(RuntimeError):  # It has been deleted.
                for signal in _EDITS:
                    getattr(layer, signal).disconnect(self._data_changed)
                layer.editingStarted.disconnect(self._show_edited)
        self._followed = []
        if self._files.files():
            self._files.removePaths(self._files.files())

    def _follow(self) -> None:
        self.let_go()
        values = [each for table, option in self.inputs() for each in _listed(table.get(option["name"]))]
        self._followed = list({layer for value in values if (layer := self.layer(value)) is not None})
        for layer in self._followed:
            for signal in _EDITS:
                getattr(layer, signal).connect(self._data_changed)
            layer.editingStarted.connect(self._show_edited)
        for value in values:
            if isinstance(value, str):
                self._files.addPath(value.partition("|")[0])

    def _data_changed(self, *details: Any) -> None:
        is_file = self.sender() is self._files
        self._edits[details[0] if is_file else self.sender().id()] += 1
        if is_file:
            # Programs save by replacing the file, which ends the watch on it.
            self._files.addPath(details[0])
        self.changed.emit()

    def _show_edited(self) -> None:
        """A result that repeats an input unticks it."""
        if node := self.project.layerTreeRoot().findLayer(self.sender().id()):
            node.setItemVisibilityCheckedParentRecursive(True)


def is_named_like(layer: core.QgsMapLayer, *names: str) -> bool:
    """Whether the layer's name holds the last word of one of these, as "钻孔 2024" holds that of "钻孔"."""
    words = (re.split(r"[ _]", name.casefold())[-1].removesuffix("s") for name in names)
    return any(word in layer.name().casefold() for word in words)


def _inputs(top: Table, sections: dict[str, list[Table]]) -> Iterator[tuple[Table, Option]]:
    declared = study_settings()
    places = [(top, declared["top"])]
    places += [
        (table, each["options"]) for each in declared["sections"] for table in sections.get(each["name"], ())
    ]
    for table, options in places:
        yield from ((table, option) for option in options if option["kind"] in INPUT_KINDS)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _moved(state: dict[str, Any], convert: Any) -> dict[str, Any]:
    def moved(value: Any) -> Any:
        if isinstance(value, str) and value:
            path, bar, settings = value.partition("|")
            return convert(path) + bar + settings
        return [moved(each) for each in value] if isinstance(value, list) else value

    for table, option in _inputs(state["top"], state["sections"]):
        if option["name"] in table:
            table[option["name"]] = moved(table[option["name"]])
    return state | {"path": moved(state["path"]), "output": moved(state["output"])}
