"""Has Processing open a result's layers: named, styled, in order, and grouped if there are several."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from qgis.core import (
    QgsMapLayer,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsProcessingUtils,
    QgsProject,
)

from .results import Lease, place
from .styles import apply_style, is_raster, save_styles, source_of
from .symbols import Look

# Processing holds only the C++ half of a post-processor, and silently skips one whose Python half is gone.
_waiting: set[_Finisher] = set()


def deliver_layers(
    algorithm: QgsProcessingAlgorithm,
    looks: Sequence[Look],
    destinations: Mapping[str, str],
    load_all: bool,
    lease: Lease,
    context: QgsProcessingContext,
) -> None:
    """A layer that is an output of its own follows that output's tick box. The rest follow the main one."""
    load_rest = load_all or context.willLoadLayerOnCompletion(destinations.get("OUTPUT", ""))
    unclaimed = {Path(path).absolute(): name for name, path in destinations.items()}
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
    group_title = algorithm.displayName() if len(loads) > 1 else ""
    context.setLayersToLoadOnCompletion(requested)
    for look, title, project, output_name in loads:
        if lease.is_open(look):
            continue
        hints = QgsProcessingUtils.LayerHint
        details = QgsProcessingContext.LayerDetails(
            title, project, output_name, hints.Raster if is_raster(look) else hints.Vector
        )
        details.forceName = True
        finisher = _Finisher(look, project, group_title)
        if layer := opened.get(source_of(look)):
            # Processing takes it from here, which saves opening and measuring the raster again.
            finisher.styled_id = context.temporaryLayerStore().addMapLayer(layer).id()
        _waiting.add(finisher)
        details.setPostProcessor(finisher)
        context.addLayerToLoadOnCompletion(source_of(look), details)


class _Finisher(QgsProcessingLayerPostProcessorInterface):
    def __init__(self, look: Look, project: QgsProject, group_title: str) -> None:
        super().__init__()
        self._look, self._project, self._group_title = look, project, group_title
        self.styled_id = ""

    def postProcessLayer(
        self, layer: QgsMapLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        _waiting.discard(self)
        if layer.id() != self.styled_id:
            apply_style(layer, self._look)
        place(layer, self._look, self._project, self._group_title)
