"""The algorithm that any declared task becomes."""

from __future__ import annotations

import json
import tempfile
from concurrent.futures import wait
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputHtml,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterEnum,
    QgsProcessingUtils,
    QgsVectorLayer,
)

from .algorithm import Algorithm
from .bundle import LANGUAGES, _, language
from .geopackage import source_in
from .loading import deliver_layers
from .page import write_page
from .parameters import (
    DRAWN,
    SOURCE_TYPES,
    cad_layer_parameter,
    help_for,
    in_dialog_order,
    is_destination,
    output_for,
    parameter_for,
)
from .pool import lent_worker
from .request import Request
from .results import Lease, layers_on
from .sources import is_data_file
from .styles import looks_of
from .threads import on_main_thread

_SECONDS_FOR_MAIN_THREAD = 10


class TaskAlgorithm(Algorithm):
    def __init__(self, task: dict[str, Any]) -> None:
        super().__init__()
        self.about = task

    def createInstance(self) -> TaskAlgorithm:
        return TaskAlgorithm(self.about)

    def initAlgorithm(self, configuration: Any = None) -> None:
        for option in in_dialog_order(self.about["options"]):
            self.add(
                parameter_for(option),
                help_for(option),
                option["advanced"] and not is_destination(option),
            )
            if option["kind"] in DRAWN:
                self.add(
                    cad_layer_parameter(option),
                    _("In a DXF drawing, the CAD layer to take. Leave empty to recognise it from its name."),
                    advanced=True,
                )
        if self._needs_load_switch():
            self.add(
                QgsProcessingParameterBoolean("LOAD", _("Open the resulting layers"), True, optional=True)
            )
        self.add(
            QgsProcessingParameterEnum(
                "LANGUAGE",
                _("Language"),
                LANGUAGES,
                defaultValue=language(),
                optional=True,
                usesStaticStrings=True,
            ),
            _("The language of labels, maps and reports."),
            advanced=True,
        )
        for output in self.about["outputs"]:
            self.addOutput(output_for(output))
        page = _("{title}: summary and plots").format(title=self.displayName())
        self.addOutput(QgsProcessingOutputHtml("SUMMARY", page))

    def checkParameterValues(
        self, parameters: dict[str, Any], context: QgsProcessingContext
    ) -> tuple[bool, str]:
        """QGIS 3.22 cannot open a CSV file under a title row. The core can, so such files pass unopened."""
        stand_in = QgsVectorLayer("None", "", "memory")
        layers = [
            option["name"].upper() for option in self.about["options"] if option["kind"] in SOURCE_TYPES
        ]
        files = {name: stand_in for name in layers if is_data_file(parameters.get(name))}
        return super().checkParameterValues(parameters | files, context)

    def prepareAlgorithm(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> bool:
        self._request = Request(self, self.about, parameters, context)
        return True

    def work(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        shows_page = not _is_batch(feedback)
        destinations = self._request.place_outputs(context, plots=shows_page and not _is_step(feedback))
        outputs = [Path(path).absolute() for path in destinations.values()]
        spoken = self.parameterAsString(parameters, "LANGUAGE", context) or language()
        lease, looks = Lease(outputs, context.project()), None
        if is_leased := bool(layers_on(outputs, context.project())):
            # A script may be keeping the main thread waiting for this one.
            wait([on_main_thread(lease.begin)], _SECONDS_FOR_MAIN_THREAD)
        try:
            with tempfile.TemporaryDirectory(dir=QgsProcessingUtils.tempFolder()) as scratch:
                flags, positional = self._request.arguments(Path(scratch), context, feedback)
                words = [*self.about["command"].split(), *positional, *flags]
                with lent_worker() as worker:
                    result = worker.run([*words, "--events", f"--language={spoken}"], outputs, feedback)
            looks = looks_of(result, Path(destinations.get("OUTPUT", "")).absolute(), spoken)
            load_all = self._needs_load_switch() and self.parameterAsBoolean(parameters, "LOAD", context)
            deliver_layers(self, looks, destinations, load_all, lease, context)
        finally:
            if is_leased:
                on_main_thread(lambda: lease.end(looks))
        for line in result["summary"]:
            feedback.pushInfo(line)
        found = result["values"] | result["files"]
        declared = {out["name"].upper(): _as_output(found.get(out["name"])) for out in self.about["outputs"]}
        written = {name: source_in(path) for name, path in destinations.items()}
        page = write_page(self.displayName(), result) if shows_page else None
        return declared | written | {"SUMMARY": page}

    def _needs_load_switch(self) -> bool:
        """Processing gives a layer its own tick box, and a folder or a table's file none."""
        main = (option for option in self.about["options"] if option["name"] == "output")
        return any(each["kind"] == "out_folder" or each["suffixes"][:1] == [".csv"] for each in main)


def _as_output(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, (list, dict)) else value


def _is_step(feedback: QgsProcessingFeedback) -> bool:
    """Whether this runs within a model."""
    return feedback.metaObject().className().endswith("MultiStepFeedback")


def _is_batch(feedback: QgsProcessingFeedback) -> bool:
    """The batch dialog (QGIS 3.22 and 3.44) raises an error for every HTML output, so it is given none."""
    return feedback.metaObject().className().endswith("BatchFeedback")
