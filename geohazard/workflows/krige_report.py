"""What ``krige`` says about its surface: scores, summary lines, the residual layer and the plots."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from geohazard.io.points import Points
from geohazard.io.rows import write_rows
from geohazard.spatial.indicator import ClassValidation
from geohazard.spatial.kriging import Kriging
from geohazard.spatial.validation import SurfaceValidation, scale_name
from geohazard.terms.notices import SURFACE_WITHOUT_SKILL, SYNTHETIC
from geohazard.terms.text import _
from geohazard.workflows.job import Job, Layer, Result
from geohazard.workflows.krige_methods import Column, Interpolation
from geohazard.workflows.tasks.krige import KrigingTask

Validation = SurfaceValidation | ClassValidation


def alerts(skilful: bool, synthetic: bool) -> list[str]:
    return [_(SYNTHETIC)] * synthetic + [_(SURFACE_WITHOUT_SKILL)] * (not skilful)


def describe(column: Column, method: Interpolation, validation: Validation, synthetic: bool) -> Result:
    scores = validation.to_dict()
    values: dict[str, Any] = {output.name: scores.get(output.name) for output in KrigingTask.outputs}
    values |= {"validation": scores, "transform": method.transform, "synthetic": synthetic}
    summary = alerts(True, synthetic)
    if kriging := method.kriging:
        data = kriging.data_
        values |= {"variogram": kriging.variogram_.to_dict(), "skipped": data.skipped, "merged": data.merged}
        summary.append(
            _("'{field}' is kriged from {count:,} positions. Variogram: {variogram}.").format(
                field=column.header, count=len(data.samples), variogram=kriging.variogram_.describe()
            )
        )
    if isinstance(kriging, Kriging):
        values |= {"trend": kriging.trend_, "neighbors": kriging.neighbors_}
        summary += _settings(kriging)
    return Result(values=values, summary=[*summary, str(validation)])


def write_diagnostics(
    task: KrigingTask, job: Job, points: Points, method: Interpolation, validation: Validation, result: Result
) -> None:
    """Stage the residuals and the plots that were asked for, and add them to the result."""
    if task.residuals and isinstance(validation, SurfaceValidation):
        path, added = task.residuals, _residuals(validation, len(points))
        if write_rows(points, added, job.stage(path), layer=path.stem):
            result.layers.append(
                Layer(path=path, title=_("Validation residuals"), name=path.stem, field=added.columns[2])
            )
    if task.plots:
        result.figures += _plots(task.plots, job, method, validation, points.table.synthetic)


def _settings(kriging: Kriging) -> list[str]:
    lines = []
    if kriging.transform:
        lines.append(
            _(
                "Kriging is on the {scale} scale. The estimate is the mean in the column's units, not the median."
            ).format(scale=scale_name(kriging.transform))
        )
    if kriging.trend_ == "linear":
        lines.append(_("The surface has a linear trend, which goes on beyond the boreholes."))
    if kriging.neighbors_:
        lines.append(_("Each estimate uses the nearest {count} points.").format(count=kriging.neighbors_))
    return lines


def _residuals(validation: SurfaceValidation, rows: int) -> pd.DataFrame:
    scale = f"_{validation.transform}" if validation.transform else ""
    columns = {
        f"held_out_estimate{scale}": validation.predicted,
        f"held_out_std{scale}": validation.std,
        f"residual{scale}": validation.residuals,
        "standardised_residual": validation.residuals / np.where(validation.std > 0, validation.std, np.nan),
    }
    return pd.DataFrame(columns, index=validation.rows).reindex(range(rows))


def _plots(
    folder: Path, job: Job, method: Interpolation, validation: Validation, synthetic: bool
) -> list[Path]:
    from geohazard.report import kriging_plots as plots
    from geohazard.report.figures import new_figure, save_figure

    drawings: dict[str, tuple[float, float, Callable[[Any], None]]] = {}
    if kriging := method.kriging:
        drawings["variogram"] = 6, 4.2, lambda figure: plots.draw_variogram(figure.subplots(), kriging)
        drawings["variogram_directions"] = 7, 5.2, lambda figure: plots.draw_directions(figure, kriging)
    if isinstance(validation, SurfaceValidation):
        drawings["validation"] = 10, 3.8, lambda figure: plots.draw_validation(figure, validation)
    for name, (width, height, draw) in drawings.items():
        with new_figure(width, height) as figure:
            draw(figure.subfigures())
            if synthetic:
                figure.suptitle(_(SYNTHETIC), color="#b00020", fontsize="medium")
            save_figure(figure, job.stage(folder / f"{name}.png"))
    return [folder / f"{name}.png" for name in drawings]
