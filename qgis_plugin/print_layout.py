"""The algorithm ``printlayout``."""

from __future__ import annotations

from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import qgis.utils
from qgis import core

from .algorithm import Algorithm
from .bundle import N_, _
from .results import restyle_from_file
from .sheet import PAPERS, lay_out, refresh_sheets
from .styles import (
    described_by,
    is_hatching,
    is_outdated,
    is_see_through,
    repeats,
    run_of,
    styled_language,
)


class PrintLayout(Algorithm):
    about = {
        "id": "printlayout",
        "group": "zone",
        "title": N_("Make a print layout"),
        "help": N_(
            "Adds a print layout of a zoning to the project, with title, legend, scale bar, coordinate grid, "
            "north arrow and the notes that say how far to trust it. Every part can be edited, under "
            "Project > Layouts."
        ),
    }

    def flags(self) -> Any:
        # The project and its layers belong to the main thread.
        return super().flags() | core.QgsProcessingAlgorithm.Flag.FlagNoThreading

    def initAlgorithm(self, configuration: Any = None) -> None:
        self.add(core.QgsProcessingParameterRasterLayer("INPUT", _("Zoning")))
        shapes = core.QgsProcessing.SourceType.TypeVectorAnyGeometry
        self.add(
            core.QgsProcessingParameterMultipleLayers("OVERLAYS", _("Layers on top"), shapes, optional=True),
            _("Such as boreholes, faults and faces. Leave empty for those that are shown above the zoning."),
        )
        self.add(
            core.QgsProcessingParameterString("TITLE", _("Title"), optional=True),
            _("Leave empty for the name of the zoning."),
        )
        self.add(
            core.QgsProcessingParameterEnum(
                "PAPER", _("Paper"), list(PAPERS), defaultValue="A4", usesStaticStrings=True
            )
        )
        self.add(
            core.QgsProcessingParameterFileDestination(
                "OUTPUT",
                _("Export the sheet"),
                "PDF (*.pdf);;PNG (*.png)",
                optional=True,
                createByDefault=False,
            )
        )
        self.addOutput(core.QgsProcessingOutputString("LAYOUT", _("Name of the layout")))

    def work(
        self,
        parameters: dict[str, Any],
        context: core.QgsProcessingContext,
        feedback: core.QgsProcessingFeedback,
    ) -> dict[str, Any]:
        project = context.project() or core.QgsProject.instance()
        output = self.parameterAsFileOutput(parameters, "OUTPUT", context)
        if output and Path(output).suffix.lower() not in (".pdf", ".png"):
            raise core.QgsProcessingException(
                _("{path} should end in one of: {endings}.").format(path=output, endings=".pdf, .png")
            )
        zoning = self.parameterAsRasterLayer(parameters, "INPUT", context)
        if zoning is None:
            raise core.QgsProcessingException(self.invalidRasterError(parameters, "INPUT"))
        if not styled_language(zoning) or is_outdated(zoning):
            restyle_from_file(zoning, feedback)
        overlays = self.parameterAsLayerList(parameters, "OVERLAYS", context) or _shown_above(zoning, project)
        layers = [*overlays, zoning]
        for layer in reversed(layers):
            # One given as a file belongs to this run, and would vanish from the layout afterwards.
            if opened := context.takeResultLayer(layer.id()):
                opened.setName(opened.metadata().title() or opened.name())
                project.addMapLayer(opened)
        title = self.parameterAsString(parameters, "TITLE", context) or zoning.metadata().title()
        layout = core.QgsPrintLayout(project)
        lay_out(layout, self.parameterAsEnumString(parameters, "PAPER", context), title, layers)
        names = (title if number == 1 else f"{title} ({number})" for number in count(1))
        layout.setName(next(name for name in names if not project.layoutManager().layoutByName(name)))
        project.layoutManager().addLayout(layout)
        refresh_sheets(project)
        if output:
            _export(layout, Path(output))
        elif qgis.utils.iface:
            qgis.utils.iface.openLayoutDesigner(layout)
        return {"LAYOUT": layout.name(), "OUTPUT": output or None}


def _shown_above(zoning: core.QgsMapLayer, project: core.QgsProject) -> list[core.QgsMapLayer]:
    """Without the results of other runs, or the hatching of other zonings, or the same shapes twice."""
    tree, run = project.layerTreeRoot(), run_of(zoning)
    order, shown = tree.layerOrder(), tree.checkedLayers()
    mapped = {run_of(layer) for layer in order if isinstance(layer, core.QgsRasterLayer)}
    above = order[: order.index(zoning) if zoning in order else 0]
    # A later run unticks the holes and faces of this one.
    own = [
        layer for layer in above if run and run_of(layer) == run and (layer in shown or described_by(layer))
    ]
    kept = [layer for layer in own if is_see_through(layer) and not is_hatching(layer)]
    for layer in above:
        is_result = run_of(layer) and (run_of(layer) in mapped or described_by(layer))
        is_shapes = isinstance(layer, core.QgsVectorLayer) and layer.isSpatial()
        if (
            layer in shown
            and is_shapes
            and not is_result
            and not any(repeats(layer, other) for other in kept)
        ):
            kept.append(layer)
    return [layer for layer in above if layer in kept and layer.isSpatial()]


def _export(layout: core.QgsPrintLayout, path: Path) -> None:
    """Through a draft, so that a failure leaves an earlier sheet as it was."""
    exporter = core.QgsLayoutExporter(layout)
    draft = path.with_name(f".geohazard-{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix.lower() == ".pdf":
            outcome = exporter.exportToPdf(str(draft), exporter.PdfExportSettings())
        else:
            outcome = exporter.exportToImage(str(draft), exporter.ImageExportSettings())
        if outcome != exporter.ExportResult.Success:
            raise OSError(exporter.errorFile())
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise core.QgsProcessingException(
            _(
                "{path} could not be written: {reason}. Check the free space, and that no other program has "
                "it open."
            ).format(path=path, reason=error)
        ) from None
