"""Declares ``simulate``."""

from typing import ClassVar

from geohazard.declarations.common import GridOptions, SeedOptions
from geohazard.declarations.kinds import OutRaster
from geohazard.declarations.krige import KrigingTask
from geohazard.declarations.options import advanced, option


class Simulate(KrigingTask, GridOptions, SeedOptions):
    command = "simulate"
    body = "tasks.simulate:run"
    title = "Simulate possible grounds"
    help = (
        "Draws surfaces that all honour the boreholes and are as rough as the ground, one to a band. Use "
        "them for what a kriged surface cannot say: how large an area is over a limit, or whether any is."
    )
    example = {
        "input": "boreholes.csv",
        "field": "unit_inflow",
        "crs": "EPSG:4525",
        "cell_size": 100,
        "realisations": 20,
    }
    method: ClassVar[str] = "kriging"  # type: ignore[misc]

    realisations: int = option("Number of realisations", default=100, minimum=1)
    thresholds: tuple[float, ...] | None = option(
        "Thresholds", "Gives the area above each of these values, with its 90 % interval, as in 0.1,1,5."
    )
    bounds: tuple[float, ...] | None = advanced(
        "Grid bounds", "West, south, east and north in metres, so that several surfaces share a grid."
    )
    output: OutRaster = option("Realisations")
