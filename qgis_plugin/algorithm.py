"""What every algorithm of the provider shares."""

from __future__ import annotations

from html import escape
from typing import Any

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingParameterDefinition,
)
from qgis.PyQt.QtGui import QIcon

from .bundle import ICON, N_, _, tasks
from .process import Failure

START = "start"
_START_TITLE = N_("Getting started")


class Algorithm(QgsProcessingAlgorithm):
    """Subclasses set ``about``, with the id, title, group and help, as in an exported task, and ``work``."""

    about: dict[str, Any]

    def createInstance(self) -> Algorithm:
        return type(self)()

    def name(self) -> str:
        return self.about["id"]

    def displayName(self) -> str:
        return _(self.about["title"])

    def groupId(self) -> str:
        return self.about["group"]

    def group(self) -> str:
        """Numbered, because the toolbox sorts by name and the groups follow the work."""
        titles = {START: _(_START_TITLE)} | {task["group"]: task["group_title"] for task in tasks()}
        return f"{list(titles).index(self.groupId())}  {titles[self.groupId()]}"

    def icon(self) -> QIcon:
        return QIcon(str(ICON))

    def svgIconPath(self) -> str:
        return str(ICON)

    def tags(self) -> list[str]:
        return ["geohazard", "mine", "water", "borehole", self.name()]

    def shortHelpString(self) -> str:
        """What the algorithm does, then each parameter, the advanced ones last."""
        paragraphs = [escape(_(self.about["help"]), quote=False)]
        for advanced in (False, True):
            entries = [
                f"<b>{escape(parameter.description())}</b>: {parameter.help()}"
                for parameter in self.parameterDefinitions()
                if parameter.help() and _is_advanced(parameter) == advanced
            ]
            paragraphs += (
                ["<i>" + _("Advanced parameters") + "</i>", *entries] if advanced and entries else entries
            )
        return "\n".join(paragraphs)

    def processAlgorithm(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        try:
            return self.work(parameters, context, feedback)
        except Failure as failure:
            raise QgsProcessingException(str(failure)) from None

    def work(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        raise NotImplementedError

    def add(
        self, parameter: QgsProcessingParameterDefinition, help: str = "", advanced: bool = False
    ) -> None:
        parameter.setHelp(escape(help, quote=False))
        if advanced:
            parameter.setFlags(parameter.flags() | QgsProcessingParameterDefinition.Flag.FlagAdvanced)
        self.addParameter(parameter)


def _is_advanced(parameter: QgsProcessingParameterDefinition) -> bool:
    return bool(parameter.flags() & QgsProcessingParameterDefinition.Flag.FlagAdvanced)
