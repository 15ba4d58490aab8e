"""Declares ``krige`` and ``krige-points``."""

from typing import Literal

from geohazard.declarations.common import GridOptions, PointOptions
from geohazard.declarations.kinds import Column, Kind, Lines, OutFolder, OutRaster, OutVector, Points
from geohazard.declarations.options import Group, Options, Output, Task, advanced, argument, option

_FITTED = "Leave empty to fit it."


class VariogramOptions(Options):
    model: Literal["auto", "spherical", "exponential", "gaussian", "matern"] = advanced("Variogram model")
    range: float | None = advanced("Range (m)", _FITTED, minimum=0)
    psill: float | None = advanced("Partial sill", _FITTED, minimum=0)
    nugget: float | None = advanced("Nugget", _FITTED, minimum=0)
    azimuth: float | None = advanced(
        "Azimuth of the major axis (°)", "Clockwise from north. Leave empty to fit it."
    )
    ratio: float | None = advanced(
        "Minor range over major range",
        "1 is the same in all directions. Leave empty to fit it.",
        minimum=0,
        maximum=1,
    )
    smoothness: float | None = advanced("Smoothness of the Matérn model", _FITTED, minimum=0)


class KrigingTask(Task, PointOptions, VariogramOptions):
    group = Group.INTERPOLATE
    outputs = (
        Output("rmse", Kind.NUMBER, "Held-out RMSE"),
        Output("mean_rmse", Kind.NUMBER, "The same for the mean"),
        Output("idw_rmse", Kind.NUMBER, "The same for inverse distance weighting"),
        Output("coverage", Kind.NUMBER, "Share of held-out points within their 90 % interval"),
        Output("skilful", Kind.FLAG, "Beats guessing beyond sampling noise"),
    )

    input: Points = argument("Boreholes", "A point layer, or a table with coordinates.")
    field: Column = option("Column to interpolate", "Rows where it is empty are skipped.")
    transform: Literal["auto", "none", "log", "logit"] = option(
        "Transform",
        "log suits values that span decades, and logit suits probabilities. auto takes log for unit inflow, "
        "logit for inrush probability, and none for other columns or where you give a partial sill, a "
        "nugget or errors. Those three are on the transformed scale.",
    )
    thresholds: tuple[float, ...] | None = option(
        "Thresholds", "Adds the probability of exceeding each of these values, as in 0.1,1,5."
    )
    faults: Lines | None = option(
        "Faults",
        "The surface may jump across these lines: by a fault's throw where the layer gives one and the "
        "column is a horizon, and otherwise by as much as the holes show.",
    )
    throws: Literal["auto", "use", "ignore"] = advanced(
        "Throws",
        "Whether the faults' throws move this column. auto uses them if its header names the elevation of a "
        "seam or a bed.",
    )
    covariates: tuple[Column, ...] | None = option(
        "Covariates",
        "Columns that more holes have and that go with this one, such as log factors or a shallower "
        "horizon. They are used if they are shown to matter. A variogram you give is then the residuals'.",
    )
    method: Literal["kriging", "indicator", "idw"] = advanced(
        "Method",
        "indicator gives only the probability of exceeding each threshold, and assumes no distribution. idw "
        "is inverse distance weighting, which gives no uncertainty.",
    )
    trend: Literal["auto", "none", "linear"] = advanced(
        "Trend",
        "none is ordinary kriging, linear is universal. auto takes a trend where the data support it.",
    )
    neighbors: int | None = advanced(
        "Nearest points to use",
        "Leave empty to use all of up to 2,000 points, and the nearest 32 of more.",
        minimum=1,
    )
    error: Column | None = advanced(
        "Measurement error column", "The standard deviation of each value. An empty cell counts as exact."
    )
    engine: Literal["native", "pykrige"] = advanced(
        "Engine", "pykrige gives the same numbers more slowly, as a check."
    )
    residuals: OutVector | None = option(
        "Validation residuals", "Each borehole with the estimate made without it."
    )
    plots: OutFolder | None = option("Folder for plots", "The variogram, its directions and the validation.")


class Krige(KrigingTask, GridOptions):
    command = "krige"
    body = "tasks.krige.run:on_grid"
    title = "Krige a surface"
    help = (
        "Interpolates one column of the boreholes onto a grid. Band 1 is the estimate and band 2 its "
        "standard deviation, both in the column's units. The variogram is fitted automatically, and the "
        "surface is validated on held-out boreholes beside the mean and inverse distance weighting."
    )
    example = {"input": "boreholes.csv", "field": "unit_inflow", "crs": "EPSG:4525", "cell_size": 100}

    bounds: tuple[float, ...] | None = advanced(
        "Grid bounds", "West, south, east and north in metres, so that several surfaces share a grid."
    )
    scheduler: str | None = advanced(
        "Dask scheduler",
        "The address of your Dask cluster, to run the tiles there. Leave empty for this machine.",
    )
    output: OutRaster = option("Kriged surface")


class KrigePoints(KrigingTask):
    command = "krige-points"
    body = "tasks.krige.run:at_points"
    title = "Krige at points"
    help = (
        "Estimates one column of the boreholes at other positions, such as planned holes. Every row and "
        "column of those is kept, and the estimate is added with its standard deviation and 90 % interval."
    )
    example = {"input": "boreholes.csv", "field": "water_level", "at": "drainage_holes.csv"}

    at: Points = option("Positions to estimate", "A point layer, or a table with coordinates.")
    output: OutVector = option("Estimates")
