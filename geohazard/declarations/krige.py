"""Declares ``krige`` and ``krige-points``."""

from pathlib import Path

from geohazard.declarations.common import RASTER_SUFFIXES, TABLE_SUFFIXES, GridOptions, PointOptions
from geohazard.declarations.options import Group, Kind, Options, Output, Task, option
from geohazard.terms.text import N_

_FITTED = N_("Leave empty to fit it.")


class VariogramOptions(Options):
    model: str = option(
        Kind.CHOICE,
        N_("Variogram model"),
        default="auto",
        choices=("auto", "spherical", "exponential", "gaussian", "matern"),
        advanced=True,
    )
    range: float | None = option(
        Kind.NUMBER, N_("Range (m)"), _FITTED, default=None, minimum=0, advanced=True
    )
    psill: float | None = option(
        Kind.NUMBER, N_("Partial sill"), _FITTED, default=None, minimum=0, advanced=True
    )
    nugget: float | None = option(Kind.NUMBER, N_("Nugget"), _FITTED, default=None, minimum=0, advanced=True)
    azimuth: float | None = option(
        Kind.NUMBER,
        N_("Azimuth of the major axis (°)"),
        N_("Clockwise from north. Leave empty to fit it."),
        default=None,
        advanced=True,
    )
    ratio: float | None = option(
        Kind.NUMBER,
        N_("Minor range over major range"),
        N_("1 is the same in all directions. Leave empty to fit it."),
        default=None,
        minimum=0,
        maximum=1,
        advanced=True,
    )
    smoothness: float | None = option(
        Kind.NUMBER, N_("Smoothness of the Matérn model"), _FITTED, default=None, minimum=0, advanced=True
    )


class KrigingTask(Task, PointOptions, VariogramOptions):
    group = Group.INTERPOLATE
    outputs = (
        Output("rmse", Kind.NUMBER, N_("Held-out RMSE")),
        Output("mean_rmse", Kind.NUMBER, N_("The same for the mean")),
        Output("idw_rmse", Kind.NUMBER, N_("The same for inverse distance weighting")),
        Output("coverage", Kind.NUMBER, N_("Share of held-out points within their 90 % interval")),
        Output("skilful", Kind.FLAG, N_("Beats guessing beyond sampling noise")),
    )

    input: Path = option(
        Kind.POINTS, N_("Boreholes"), N_("A point layer, or a table with coordinates."), positional=True
    )
    field: str = option(Kind.FIELD, N_("Column to interpolate"), N_("Rows where it is empty are skipped."))
    transform: str = option(
        Kind.CHOICE,
        N_("Transform"),
        N_(
            "log suits values that span decades, and logit suits probabilities. auto takes log for unit "
            "inflow, logit for inrush probability, and none for other columns or where you give a partial "
            "sill, a nugget or errors. Those three are on the transformed scale."
        ),
        default="auto",
        choices=("auto", "none", "log", "logit"),
    )
    thresholds: tuple[float, ...] | None = option(
        Kind.NUMBERS,
        N_("Thresholds"),
        N_("Adds the probability of exceeding each of these values, as in 0.1,1,5."),
        default=None,
    )
    method: str = option(
        Kind.CHOICE,
        N_("Method"),
        N_(
            "indicator gives only the probability of exceeding each threshold, and assumes no distribution. "
            "idw is inverse distance weighting, which gives no uncertainty."
        ),
        default="kriging",
        choices=("kriging", "indicator", "idw"),
        advanced=True,
    )
    trend: str = option(
        Kind.CHOICE,
        N_("Trend"),
        N_("none is ordinary kriging, linear is universal. auto takes a trend where the data support it."),
        default="auto",
        choices=("auto", "none", "linear"),
        advanced=True,
    )
    neighbors: int | None = option(
        Kind.INTEGER,
        N_("Nearest points to use"),
        N_("Leave empty to use all of up to 2,000 points, and the nearest 32 of more."),
        default=None,
        minimum=1,
        advanced=True,
    )
    error: str | None = option(
        Kind.FIELD,
        N_("Measurement error column"),
        N_("The standard deviation of each value. An empty cell counts as exact."),
        default=None,
        advanced=True,
    )
    engine: str = option(
        Kind.CHOICE,
        N_("Engine"),
        N_("pykrige gives the same numbers more slowly, as a check."),
        default="native",
        choices=("native", "pykrige"),
        advanced=True,
    )
    residuals: Path | None = option(
        Kind.OUT_VECTOR,
        N_("Validation residuals"),
        N_("Each borehole with the estimate made without it."),
        default=None,
        suffixes=TABLE_SUFFIXES,
    )
    plots: Path | None = option(
        Kind.OUT_FOLDER,
        N_("Folder for plots"),
        N_("The variogram, its directions and the validation."),
        default=None,
    )


class Krige(KrigingTask, GridOptions):
    command = "krige"
    body = "tasks.krige.run:on_grid"
    title = N_("Krige a surface")
    help = N_(
        "Interpolates one column of the boreholes onto a grid. Band 1 is the estimate and band 2 its "
        "standard deviation, both in the column's units. The variogram is fitted automatically, and the "
        "surface is validated on held-out boreholes beside the mean and inverse distance weighting."
    )

    bounds: tuple[float, ...] | None = option(
        Kind.NUMBERS,
        N_("Grid bounds"),
        N_("West, south, east and north in metres, so that several surfaces share a grid."),
        default=None,
        advanced=True,
    )
    scheduler: str | None = option(
        Kind.TEXT,
        N_("Dask scheduler"),
        N_("The address of your Dask cluster, to run the tiles there. Leave empty for this machine."),
        default=None,
        advanced=True,
    )
    output: Path = option(Kind.OUT_RASTER, N_("Kriged surface"), suffixes=RASTER_SUFFIXES)


class KrigePoints(KrigingTask):
    command = "krige-points"
    body = "tasks.krige.run:at_points"
    title = N_("Krige at points")
    help = N_(
        "Estimates one column of the boreholes at other positions, such as planned holes. Every row and "
        "column of those is kept, and the estimate is added with its standard deviation and 90 % interval."
    )

    at: Path = option(
        Kind.POINTS, N_("Positions to estimate"), N_("A point layer, or a table with coordinates.")
    )
    output: Path = option(Kind.OUT_VECTOR, N_("Estimates"), suffixes=TABLE_SUFFIXES)
