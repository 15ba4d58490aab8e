"""Answers a program that keeps one Python alive, as the QGIS plugin does, with the events of ``--events``."""

from pathlib import Path
from typing import Any

from geohazard.cli.display import Events
from geohazard.cli.main import main
from geohazard.errors import GeohazardError
from geohazard.results.result import Result
from geohazard.terms.text import use_language


def answer(action: str, details: dict[str, Any], language: str) -> None:
    """``run`` is the command line. ``look`` says how to draw a zoning."""
    if action == "run":
        main(details["arguments"])
        return
    events = Events()
    try:
        with use_language(language):
            events.result(look(**details))
    except GeohazardError as error:
        events.error(str(error))


def look(path: str) -> Result:
    from geohazard.io.raster.zoning import read_zoning
    from geohazard.results.zones import zoning_layer

    return Result(layers=[zoning_layer(read_zoning(Path(path)), Path(path))])
