"""Answers a program that keeps one Python alive, as the QGIS plugin does, with the events of ``--events``."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from geohazard.cli.display import Events, warnings_shown_on
from geohazard.cli.main import main
from geohazard.errors import GeohazardError
from geohazard.results.result import Result
from geohazard.terms.text import use_language

if TYPE_CHECKING:
    from geohazard.tasks.live.session import Session


def answer(action: str, details: dict[str, Any], language: str) -> None:
    """``run`` is the command line, and ``look`` says how to draw a zoning. The rest are the session's."""
    if action == "run":
        main(details["arguments"])
        return
    events = Events()
    try:
        with use_language(language), warnings_shown_on(events):
            if action == "look":
                result = _look(**details)
            else:
                _session().progress = events.progress
                result = getattr(_session(), action)(**details)
        events.result(result)
    except GeohazardError as error:
        events.error(str(error), getattr(error, "questions", ()))


@cache
def _session() -> "Session":
    from geohazard.tasks.live.session import Session

    return Session()


def _look(path: str) -> Result:
    from geohazard.io.raster.zoning import read_zoning
    from geohazard.results.zones import zoning_layer

    return Result(layers=[zoning_layer(read_zoning(Path(path)), Path(path))])
