"""Interpolate a column of the boreholes, onto a grid or at other points."""

import warnings
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from geohazard.declarations.krige import Krige, KrigePoints, KrigingTask
from geohazard.declarations.simulate import Simulate
from geohazard.errors import InputError, NoSkillWarning
from geohazard.io.points import Points, locate, read_points
from geohazard.io.raster.surface import SurfaceFile, SurfacePoints, SurfaceRecord, open_surface
from geohazard.io.table import read_table
from geohazard.results.job import Job
from geohazard.results.rasters import recorded
from geohazard.results.result import Layer, Result
from geohazard.results.rows import add_rows
from geohazard.spatial.grid import Grid
from geohazard.spatial.kriging.tiles import map_tiles
from geohazard.spatial.simulation.map_error import MapError
from geohazard.spatial.surface import Surface
from geohazard.spatial.tails import Tails
from geohazard.study.holes.column import governing_rows
from geohazard.tasks.krige.methods import Column, Interpolation, fit_method
from geohazard.tasks.krige.summary import alerts, describe, write_diagnostics
from geohazard.terms.notices import SURFACE_WITHOUT_SKILL
from geohazard.terms.places import at_fault
from geohazard.terms.progress import Progress, silent
from geohazard.terms.text import _, listing


def on_grid(task: Krige, job: Job) -> Result:
    points = read_points(task.input, **task.point_settings(), boundary=task.boundary, allow_missing=True)
    points = governing_rows(points, task.field)
    column = Column.read(points, task)
    grid = replace(grid_of(task, points), crs=points.crs)
    method, result = fit_and_score(task, job, points, column)
    record = _record(column, points, method, result)
    with _executor(task.scheduler) as executor:
        if task.output:
            # The file takes one tile at a time. The arrays are kriged again if a script asks for them.
            result.bands = partial(_bands, method, grid, points.boundary)
            path = job.stage(task.output)
            with open_surface(
                path, grid, points.crs, record, method.transform, method.bands, method.tails
            ) as file:
                for window, bands in map_tiles(method.on, grid, points.boundary, job.progress, executor):
                    file.write(bands, window)
            shown = Layer(path=task.output, title=record.field, notes=alerts(result))
            result.layers.append(replace(shown, log_scale=method.transform == "log"))
        else:
            result.bands = _bands(method, grid, points.boundary, job.progress, executor)
    result.surface = partial(_surface, result, grid, record, method.tails)
    result.values |= {"cell_size": grid.cell_size, "shape": grid.shape, "bands": method.bands}
    result.summary.append(
        _("{columns:,} by {rows:,} cells of {size:g} m. Bands: {bands}.").format(
            columns=grid.shape[1],
            rows=grid.shape[0],
            size=grid.cell_size,
            bands=listing(method.bands, most=20),
        )
    )
    return result


def at_points(task: KrigePoints, job: Job) -> Result:
    points = read_points(task.input, **task.point_settings(), allow_missing=True)
    targets, points = _targets(task, points), governing_rows(points, task.field)
    column = Column.read(points, task).with_covariates_of(targets)
    method, result = fit_and_score(task, job, points, column)
    added = pd.DataFrame(method.at(targets.xy))
    result.summary.append(
        _("Added at {count:,} positions: {columns}.").format(
            count=len(added), columns=listing(added, most=20)
        )
    )
    if points.table.synthetic:
        added["synthetic"] = True
    add_rows(
        job,
        result,
        targets,
        added,
        task,
        task.output,
        column.header,
        field=added.columns[0],
        notes=alerts(result),
    )
    return result


def fit_and_score(
    task: KrigingTask, job: Job, points: Points, column: Column
) -> tuple[Interpolation, Result]:
    job.progress(_("Fitting the variogram"), 0, 1)
    with at_fault(points.table.where(np.ones(len(points), bool), column.header)):
        method = fit_method(column, task)
    job.progress(_("Fitting the variogram"), 1, 1)
    validation = method.validate(job.progress)
    validation = replace(validation, skilful=validation.skilful and column.trusted)
    result = describe(column, method, validation, points.table.synthetic)
    if not validation.skilful:
        warnings.warn(_(SURFACE_WITHOUT_SKILL), NoSkillWarning, stacklevel=2)
    write_diagnostics(task, job, points, method, validation, result)
    return method, result


def _bands(
    method: Interpolation,
    grid: Grid,
    boundary: Any,
    progress: Progress = silent,
    executor: Executor | None = None,
) -> dict[str, np.ndarray]:
    whole = grid.full(np.nan, bands=len(method.bands))
    for (rows, columns), bands in map_tiles(method.on, grid, boundary, progress, executor):
        whole[:, rows, columns] = bands
    return dict(zip(method.bands, whole, strict=True))


def _surface(result: Result, grid: Grid, record: SurfaceRecord, tails: Tails) -> Surface:
    bands = result.bands
    mean = bands.get("gaussian_mean", next(iter(bands.values())))
    std = bands["gaussian_std" if result["transform"] else "std"] if "std" in bands else mean * 0
    return recorded(
        SurfaceFile(Surface(grid, mean, std, result["transform"], tails), grid.crs, record, "std" in bands)
    )


def grid_of(task: Krige | Simulate, points: Points) -> Grid:
    if task.bounds is None:
        return Grid.around(points.xy, points.boundary, task.cell_size)
    if len(task.bounds) != 4:
        raise InputError(_("bounds: give four numbers: west, south, east, north."))
    grid = Grid.from_bounds(task.bounds, task.cell_size)
    _check_near(np.reshape(task.bounds, (2, 2)), points, _("The grid bounds"))
    return grid


def _targets(task: KrigePoints, points: Points) -> Points:
    """What the positions' file does not say of its columns and its system is as for the boreholes."""
    table = read_table(task.at, vocabulary=task.vocabulary, kind="points")
    x, y = (task.x, task.y) if {task.x, task.y} <= set(table.frame) else (None, None)
    system = points.table.source.crs or points.table.sheet.crs or task.crs
    targets = locate(table, x=x, y=y, crs=system, target_crs=points.crs, allow_missing=True)
    _check_near(targets.xy, points, str(table.source))
    return targets


def _check_near(xy: np.ndarray, points: Points, what: str) -> None:
    """Swapped axes or another system would give a flat surface, and no sign of the mistake."""
    low, high = np.nanmin(points.xy, axis=0), np.nanmax(points.xy, axis=0)
    reach = 10 * max((high - low).max(), 100)
    if (np.nanmin(xy, axis=0) > high + reach).any() or (np.nanmax(xy, axis=0) < low - reach).any():
        raise InputError(
            _(
                "{what}: nowhere near the boreholes, which lie around easting {east:.0f}, northing "
                "{north:.0f}. Check that both use the same coordinates."
            ).format(what=what, east=(low + high)[0] / 2, north=(low + high)[1] / 2)
        )


def _record(column: Column, points: Points, method: Interpolation, result: Result) -> SurfaceRecord:
    record = SurfaceRecord(
        field=f"{column.header}: {method.bands[0]}",
        boundary=points.boundary,
        validation=result["validation"],
        variogram=result.values.get("variogram"),
        synthetic=points.table.synthetic,
    )
    if method.bands[0] != "estimate":
        return record
    used = np.isfinite(column.values) & np.isfinite(column.xy).all(axis=1)
    measured = np.full(used.sum(), not column.predicted)
    if method.kriging and (error := MapError.of([(method.kriging, 1.0)])):
        record = replace(record, settings={"error": error.to_dict()})
    holes = SurfacePoints(column.xy[used], column.values[used], list(column.names[used]), measured)
    return replace(record, field=column.header, unit=column.unit, term=column.term, points=holes)


@contextmanager
def _executor(scheduler: str | None) -> Iterator[Executor | None]:
    if not scheduler:
        yield None
        return
    try:
        from distributed import Client

        client = Client(scheduler, set_as_default=False)
    except ImportError:
        raise InputError(_("A Dask scheduler needs the extra: pip install 'geohazard[dask]'.")) from None
    except (OSError, ValueError) as error:
        raise InputError(
            _("No Dask scheduler answers at {address}: {reason}").format(address=scheduler, reason=error)
        ) from error
    with client:
        yield client.get_executor(pure=False)
