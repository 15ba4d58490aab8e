"""A run's layers in the project: where they go in the tree, and how a rerun replaces them in place."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from qgis import core
from qgis.PyQt.QtCore import QCoreApplication, QEvent

from .bundle import _, language
from .pool import lent_worker
from .process import Failure, Feedback
from .sheet import refresh_sheets
from .sources import file_of, layer_within
from .styles import (
    RANK,
    RUN,
    apply_style,
    is_outdated,
    is_raster,
    is_see_through,
    looks_of,
    repeats,
    run_of,
    source_of,
    styled_language,
)
from .symbols import Look


def layers_on(outputs: Iterable[Path], project: core.QgsProject | None) -> list[core.QgsMapLayer]:
    """The open layers that a run to these files and folders may replace."""
    outputs = list(outputs)

    def is_affected(layer: core.QgsMapLayer) -> bool:
        file = file_of(layer)
        if file is None or layer.isEditable():
            return False
        return file in outputs or (
            bool(styled_language(layer))
            and any(file.is_relative_to(output) or run_of(layer) == str(output) for output in outputs)
        )

    return list(filter(is_affected, project.mapLayers().values() if project else ()))


class Lease:
    """Lets go of the files of open layers, which Windows cannot replace. They show copies meanwhile.

    Both methods belong on the main thread.
    """

    def __init__(
        self, outputs: Iterable[Path], project: core.QgsProject, home: Callable[[Path], Path] = Path
    ) -> None:
        """``home`` gives the output for which a layer's file is a preview, or else that file."""
        self.outputs, self._project, self._home = list(outputs), project, home
        self._previewed: set[str] = set()
        self._sources: dict[str, tuple[Path, str, str]] = {}
        self._copies = ""

    def begin(self) -> None:
        self._copies = tempfile.mkdtemp(dir=core.QgsProcessingUtils.tempFolder())
        for number, layer in enumerate(layers_on(self.outputs, self._project)):
            file, source = Path(file_of(layer) or ""), layer.source()
            if (home := self._home(file)) != file:
                self._sources[layer.id()] = home, "", str(home)
                self._previewed.add(layer.id())
                continue
            copy = Path(self._copies, str(number), file.name)
            with suppress(OSError):
                copy.parent.mkdir()
                shutil.copyfile(file, copy)
                self._sources[layer.id()] = file, layer_within(source), source
                point_at(layer, "|".join([str(copy), *source.split("|")[1:]]))
        # The old connections close only when Qt gets round to deleting them.
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def is_open(self, look: Look) -> bool:
        return any(_shows(look, file, name) for file, name, _source in self._sources.values())

    def end(self, looks: Sequence[Look] | None) -> None:
        """``looks`` are those of the new results, or None after a failure."""
        project = self._project
        for identifier, (file, name, source) in self._sources.items():
            if (layer := project.mapLayer(identifier)) is None or (
                not looks and identifier in self._previewed
            ):
                continue
            look = next((look for look in looks or () if _shows(look, file, name)), None)
            is_left_behind = looks and not look and run_of(layer) == looks[0]["run"]
            if is_left_behind or not file.exists():
                project.removeMapLayer(identifier)
                continue
            point_at(layer, source)
            if look:
                if layer.name() == layer.metadata().title():
                    layer.setName(look["title"])
                apply_style(layer, look)
        for group in project.layerTreeRoot().findGroups():
            if group.customProperty(RUN) and not group.children():
                group.parent().removeChildNode(group)
        refresh_sheets(project)
        if self._copies:
            shutil.rmtree(self._copies, ignore_errors=True)


def restyle_from_file(zoning: core.QgsMapLayer, feedback: Feedback) -> None:
    """Give a zoning that was written outside QGIS the legend and notes that its file holds."""
    with lent_worker() as worker:
        found = worker.ask("look", feedback, path=zoning.source())
    look = looks_of(found, Path(run_of(zoning) or zoning.source()), language())[0]
    zoning.reload()
    apply_style(zoning, look | {"rank": zoning.customProperty(RANK, 0)})


def catch_up(project: core.QgsProject) -> None:
    """Restyle the zonings that a script or a command has replaced, so that no sheet keeps old notes."""
    for zoning in filter(is_outdated, project.mapLayers().values()):
        try:
            restyle_from_file(zoning, Feedback())
        except Failure:
            metadata = zoning.metadata()
            metadata.setAbstract(
                _(
                    "This file was replaced outside QGIS, and its notes could not be read. "
                    "Do not use this sheet."
                )
            )
            zoning.setMetadata(metadata)
    refresh_sheets(project)


def open_layer(look: Look, project: core.QgsProject, group_title: str) -> core.QgsMapLayer:
    kind = core.QgsRasterLayer if is_raster(look) else core.QgsVectorLayer
    layer = kind(source_of(look), look["title"])
    apply_style(layer, look)
    place(project.addMapLayer(layer, False), look, project, group_title)
    return layer


def place(layer: core.QgsMapLayer, look: Look, project: core.QgsProject, group_title: str) -> None:
    """Put a new layer in its run's group, in the order of the result. Without a title there is no group."""
    root = project.layerTreeRoot()
    earlier = root.findLayer(layer.id())
    if group_title:
        group = _group_of(look, root, group_title)
        ranks = [
            float(node.layer().customProperty(RANK, 0)) for node in group.findLayers() if node != earlier
        ]
        node = group.insertLayer(
            min(sum(rank < look["rank"] for rank in ranks), len(group.children())), layer
        )
    elif is_see_through(layer):
        node = root.insertLayer(0, layer)
    else:
        node = root.insertLayer(_beneath_see_through(root, look), layer)
    if earlier:
        earlier.parent().removeChildNode(earlier)
    node.setItemVisibilityChecked(look["visible"])
    node.setExpanded(look["visible"] and (is_raster(look) or not group_title))
    if look["visible"] and look["field"]:
        # The plain holes or faces would be drawn over their classes, and named twice.
        for other in root.findLayers():
            if other.layer() and run_of(other.layer()) != look["run"] and repeats(other.layer(), layer):
                other.setItemVisibilityChecked(False)
    refresh_sheets(project)


def _group_of(look: Look, root: core.QgsLayerTreeGroup, title: str) -> core.QgsLayerTreeGroup:
    groups = (
        node.parent() for node in root.findLayers() if node.layer() and run_of(node.layer()) == look["run"]
    )
    group = next((group for group in groups if group.customProperty(RUN)), None)
    if group is None:
        group = root.insertGroup(_beneath_see_through(root, look), title)
        group.setCustomProperty(RUN, look["run"])
    return group


def _beneath_see_through(root: core.QgsLayerTreeGroup, look: Look) -> int:
    """The place above all that would hide a zoning, and beneath the faults and faces that it would hide."""
    shown = [layer for layer in root.checkedLayers() if str(file_of(layer)) not in look["paths"]]
    position = 0
    for number, child in enumerate(root.children()):
        nodes = child.findLayers() if isinstance(child, core.QgsLayerTreeGroup) else [child]
        layers = [node.layer() for node in nodes if node.layer() in shown]
        if not all(map(is_see_through, layers)):
            break
        if any(layer.isSpatial() for layer in layers):
            position = number + 1
    return position


def _shows(look: Look, file: Path, name: str) -> bool:
    return Path(look["path"]) == file and layer_within(source_of(look)) in ("", name)


def point_at(layer: core.QgsMapLayer, source: str) -> None:
    """Have a layer show another file. QGIS would drop its notes, and fold its legend away."""
    metadata, node = layer.metadata(), core.QgsProject.instance().layerTreeRoot().findLayer(layer.id())
    is_expanded = node and node.isExpanded()
    layer.setDataSource(source, layer.name(), layer.providerType(), core.QgsDataProvider.ProviderOptions())
    layer.setMetadata(metadata)
    layer.triggerRepaint()
    if is_expanded:
        node.setExpanded(False)
        node.setExpanded(True)
