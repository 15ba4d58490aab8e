"""The algorithm that any declared task becomes."""

from __future__ import annotations

import json
import tempfile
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
from .parameters import SOURCE_TYPES, in_dialog_order, is_destination, output_for, parameter_for
from .request import Request
from .sources import is_data_file
from .worker import run_command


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
                option["help"],
                option["advanced"] and not is_destination(option),
            )
        if self._needs_load_switch():
            self.add(QgsProcessingParameterBoolean("LOAD", _("Open the resulting layers"), defaultValue=True))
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

    def processAlgorithm(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        destinations = self._request.place_outputs(context)
        spoken = self.parameterAsString(parameters, "LANGUAGE", context) or language()
        with tempfile.TemporaryDirectory(dir=QgsProcessingUtils.tempFolder()) as scratch:
            flags, positional = self._request.arguments(Path(scratch), context, feedback)
            words = [*self.about["command"].split(), *positional, *flags, "--events", f"--language={spoken}"]
            result = run_command(words, [Path(path) for path in destinations.values()], feedback)
        for line in result["summary"]:
            feedback.pushInfo(line)
        load_all = self._needs_load_switch() and self.parameterAsBoolean(parameters, "LOAD", context)
        looks = [layer | {"language": spoken} for layer in result["layers"]]
        deliver_layers(self, looks, destinations, load_all, context)
        found = result["values"] | result["files"]
        declared = {out["name"].upper(): _as_output(found.get(out["name"])) for out in self.about["outputs"]}
        written = {name: source_in(path) for name, path in destinations.items()}
        page = None if _is_batch(feedback) else write_page(self.displayName(), result)
        return declared | written | {"SUMMARY": page}

    def _needs_load_switch(self) -> bool:
        """Processing gives a layer its own tick box, and a folder none."""
        return any(
            option["name"] == "output" and option["kind"] == "out_folder" for option in self.about["options"]
        )


def _as_output(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, (list, dict)) else value


def _is_batch(feedback: QgsProcessingFeedback) -> bool:
    """The batch dialog (QGIS 3.22 and 3.44) raises an error for every HTML output, so it is given none."""
    return feedback.metaObject().className().endswith("BatchFeedback")
