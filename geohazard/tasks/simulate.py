"""Draws realisations of a column of the boreholes."""

from dataclasses import replace

import numpy as np

from geohazard.declarations.simulate import Simulate
from geohazard.io.points import read_points
from geohazard.io.raster.geotiff import write_raster
from geohazard.results.job import Job
from geohazard.results.result import Layer, Result
from geohazard.spatial.simulation.grids import check_count, simulate
from geohazard.study.holes.column import governing_rows
from geohazard.tasks.krige.methods import Column
from geohazard.tasks.krige.run import fit_and_score, grid_of
from geohazard.tasks.krige.summary import alerts
from geohazard.terms.text import _


def run(task: Simulate, job: Job) -> Result:
    points = read_points(task.input, **task.point_settings(), boundary=task.boundary, allow_missing=True)
    points = governing_rows(points, task.field)
    column, grid = Column.read(points, task), replace(grid_of(task, points), crs=points.crs)
    check_count(grid, task.realisations)
    method, result = fit_and_score(task, job, points, column)
    drawn = simulate(method.kriging, grid, task.realisations, points.boundary, task.seed, job.progress)
    result.bands = {f"realisation_{number}": band for number, band in enumerate(drawn, 1)}
    result.summary.append(
        _("{count:,} realisations, on {columns:,} by {rows:,} cells of {size:g} m.").format(
            count=len(drawn), columns=grid.shape[1], rows=grid.shape[0], size=grid.cell_size
        )
    )
    inside = grid.mask(points.boundary)
    areas = [_area_above(drawn, inside, value, grid.cell_size) for value in sorted(task.thresholds or ())]
    result.values |= {"cell_size": grid.cell_size, "shape": grid.shape, "areas": areas}
    sentence = _(
        "Above {threshold:g}: {area_m2:,.0f} m² (90 % interval {area_m2_low:,.0f} to {area_m2_high:,.0f}). "
        "Some ground is above it in {chance_anywhere:.0%} of the realisations."
    )
    result.summary += [sentence.format(**area) for area in areas]
    if task.output:
        record = {"kind": "realisations", "field": column.header, "synthetic": points.table.synthetic}
        units = [column.unit] * len(drawn)
        write_raster(job.stage(task.output), grid, points.crs, result.bands, record=record, units=units)
        notes = (*alerts(result), _("This is one possible ground of many. It is not an estimate."))
        title = _("{field}: realisations").format(field=column.header)
        result.layers.append(
            Layer(path=task.output, title=title, notes=notes, log_scale=method.transform == "log")
        )
    return result


def _area_above(
    drawn: np.ndarray, inside: np.ndarray, threshold: float, cell_size: float
) -> dict[str, float]:
    areas = np.array([np.count_nonzero((each > threshold) & inside) for each in drawn]) * cell_size**2
    low, high = np.quantile(areas, (0.05, 0.95)).tolist()
    return {
        "threshold": threshold,
        "area_m2": float(areas.mean()),
        "area_m2_low": low,
        "area_m2_high": high,
        "chance_anywhere": float(np.mean(areas > 0)),
    }
