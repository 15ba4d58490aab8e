"""Has Processing open a result's layers: named, styled, in order, and grouped if there are several."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from qgis.core import (
    QgsLayerTreeGroup,
    QgsMapLayer,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsProcessingUtils,
    QgsProject,
)

from .styles import apply_style, is_raster, save_styles, source_of
from .symbols import Look

# Processing holds only the C++ half of a post-processor, and silently skips one whose Python half is gone.
_waiting: set[_Finisher] = set()


def deliver_layers(
    algorithm: QgsProcessingAlgorithm,
    looks: Sequence[Look],
    destinations: Mapping[str, str],
    load_all: bool,
    context: QgsProcessingContext,
) -> None:
    """A layer that is an output of its own follows that output's tick box. The rest follow the main one."""
    load_rest = load_all or context.willLoadLayerOnCompletion(destinations.get("OUTPUT", ""))
    unclaimed = {Path(path): name for name, path in destinations.items()}
    requested = context.layersToLoadOnCompletion()
    loads = []
    for look in looks:
        name = unclaimed.pop(Path(look["path"]), None)
        parameter = algorithm.parameterDefinition(name) if name else None
        if parameter and parameter.type() != "fileDestination":
            if (asked := requested.pop(destinations[parameter.name()], None)) is not None:
                # A model, or a script, may have given the layer a name of its own.
                title = look["title"] if asked.name in ("", parameter.description()) else asked.name
                loads.append((look, title, asked.project, parameter.name()))
        elif load_rest and context.project():
            loads.append((look, look["title"], context.project(), ""))
    opened = save_styles(looks)
    shelf = _Shelf(algorithm.displayName()) if len(loads) > 1 else None
    context.setLayersToLoadOnCompletion(requested)
    for rank, (look, title, project, output_name) in enumerate(loads):
        hints = QgsProcessingUtils.LayerHint
        details = QgsProcessingContext.LayerDetails(
            title, project, output_name, hints.Raster if is_raster(look) else hints.Vector
        )
        details.forceName = True
        finisher = _Finisher(look, project, shelf, rank)
        if layer := opened.get(source_of(look)):
            # Processing takes it from here, which saves opening and measuring the raster again.
            finisher.styled_id = context.temporaryLayerStore().addMapLayer(layer).id()
        _waiting.add(finisher)
        details.setPostProcessor(finisher)
        context.addLayerToLoadOnCompletion(source_of(look), details)


class _Shelf:
    """The group of one run's layers, which Processing opens in any order."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._group: QgsLayerTreeGroup | None = None
        self._ranks: list[int] = []

    def place(self, layer: QgsMapLayer, rank: int, project: QgsProject) -> None:
        root = project.layerTreeRoot()
        node = root.findLayer(layer.id())
        if self._group is None:
            self._group = root.insertGroup(0, self._title)
        self._group.insertChildNode(sum(other < rank for other in self._ranks), node.clone())
        self._ranks.append(rank)
        node.parent().removeChildNode(node)


class _Finisher(QgsProcessingLayerPostProcessorInterface):
    def __init__(self, look: Look, project: QgsProject, shelf: _Shelf | None, rank: int) -> None:
        super().__init__()
        self._look, self._project, self._shelf, self._rank = look, project, shelf, rank
        self.styled_id = ""

    def postProcessLayer(
        self, layer: QgsMapLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        _waiting.discard(self)
        if layer.id() != self.styled_id:
            # After a second run to the same file, Processing hands over the open layer, with the old content.
            layer.reload()
            apply_style(layer, self._look)
            layer.triggerRepaint()
        if node := self._project.layerTreeRoot().findLayer(layer.id()):
            node.setItemVisibilityChecked(self._look["visible"])
            node.setExpanded(self._look["visible"])
            if self._shelf:
                self._shelf.place(layer, self._rank, self._project)
