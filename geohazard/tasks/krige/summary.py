"""What ``krige`` says about its surface: scores, summary lines, the residual layer and the plots."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from geohazard.declarations.krige import KrigingTask
from geohazard.io.points import Points
from geohazard.report.chapter import Chapter, Plot
from geohazard.results.job import Job
from geohazard.results.result import Result
from geohazard.results.rows import add_rows
from geohazard.spatial.faulting.traces import Faults
from geohazard.spatial.kriging.base import KrigingEstimator
from geohazard.spatial.kriging.cokriging import Cokriging
from geohazard.spatial.kriging.estimator import Kriging
from geohazard.spatial.kriging.indicator import ClassValidation
from geohazard.spatial.validation import SurfaceValidation, scale_name
from geohazard.tasks.krige.methods import Column, Interpolation
from geohazard.terms.notices import SURFACE_WITHOUT_SKILL, SYNTHETIC
from geohazard.terms.text import _, listing

Validation = SurfaceValidation | ClassValidation


def alerts(result: Result) -> tuple[str, ...]:
    """What a map of the result must carry."""
    applies = {SYNTHETIC: result["synthetic"], SURFACE_WITHOUT_SKILL: not result["skilful"]}
    return tuple(_(notice) for notice in applies if applies[notice])


def describe(column: Column, method: Interpolation, validation: Validation, synthetic: bool) -> Result:
    scores = validation.to_dict()
    values: dict[str, Any] = {output.name: scores.get(output.name) for output in KrigingTask.outputs}
    values |= {"validation": scores, "transform": method.transform, "synthetic": synthetic}
    summary = [_(SYNTHETIC)] if synthetic else []
    if kriging := method.kriging:
        data = kriging.data_
        values |= {"variogram": kriging.variogram_.to_dict(), "skipped": data.skipped, "merged": data.merged}
        summary.append(
            _("'{field}' is kriged from {count:,} positions. Variogram: {variogram}.").format(
                field=column.header, count=len(data.samples), variogram=kriging.variogram_.describe()
            )
        )
    if isinstance(kriging, Kriging):
        values |= {
            "trend": kriging.trend_,
            "neighbors": kriging.neighbors_,
            "tails": kriging.tails_.to_dict(),
            "wild": kriging.wild_,
        }
        summary += _settings(kriging)
    if kriging and column.faults is not None:
        summary.append(_faults(kriging, column.faults))
    if isinstance(kriging, Cokriging):
        names = [
            f"ln {name}" if log else name
            for name, log in zip(column.covariates, kriging.logged_, strict=True)
        ]
        slopes = dict(zip(names, kriging.slopes_.tolist(), strict=True))
        values |= {"covariates": slopes}
        summary.append(_covariates(kriging, slopes))
    if column.predicted:
        summary.append(
            _(
                "These values are predictions. The scores and the standard deviation leave out the model's "
                "own error; a study carries it into the map."
            )
        )
    unskilled = _("The model that predicted these values has no demonstrated skill, so the surface has none.")
    return Result(values=values, summary=[*summary, str(validation) if column.trusted else unskilled])


def write_diagnostics(
    task: KrigingTask, job: Job, points: Points, method: Interpolation, validation: Validation, result: Result
) -> None:
    """The holes with their residuals, and the plots that were asked for."""
    if isinstance(validation, SurfaceValidation):
        added, title = _residuals(validation, len(points)), _("Validation residuals")
        add_rows(job, result, points, added, task, task.residuals, title, "holes", field=added.columns[2])
    if task.plots:
        plots = _plots(method, validation, points.table.synthetic)
        job.write(result, Chapter(key="", title=task.field, plots=plots), task.plots)


def _settings(kriging: Kriging) -> list[str]:
    lines = []
    if kriging.transform:
        lines.append(
            _("Kriging is on the {scale} scale. The estimate is the mean, not the median.").format(
                scale=scale_name(kriging.transform)
            )
        )
    if kriging.trend_ == "linear":
        lines.append(_("The surface has a linear trend, which goes on beyond the boreholes."))
    if kriging.neighbors_:
        lines.append(_("Each estimate uses the nearest {count} points.").format(count=kriging.neighbors_))
    if kriging.wild_:
        lines.append(
            _(
                "These holes differ wildly from their neighbours, so check them: {holes}. They are left out "
                "of the variogram, but the surface passes through them."
            ).format(holes=listing(kriging.wild_))
        )
    return lines


def _faults(kriging: KrigingEstimator, faults: Faults) -> str:
    if not kriging.jumps_at_faults:
        return _("The holes show no jump at the faults, so the surface runs across them.")
    if (thrown := np.isfinite(faults.throws).sum()) and not getattr(kriging, "transform", None):
        return _(
            "The surface jumps at the faults. {thrown} of {count} have a throw, which holds unless the holes "
            "contradict it. The others jump by as much as the holes show."
        ).format(thrown=thrown, count=len(faults))
    return _("The surface jumps at the faults by as much as the holes show. No throws are used.")


def _covariates(kriging: Cokriging, slopes: dict[str, float]) -> str:
    if not (kriging.guide_ and kriging.residuals_):
        return _("The covariates are not shown to matter, so the surface rests on the measured holes alone.")
    return _(
        "A regression on the covariates is kriged from {count:,} positions, and its residuals are kriged and "
        "added. Slopes: {slopes}. Variogram of the residuals: {variogram}."
    ).format(
        count=len(kriging.guide_.data_.samples),
        slopes=listing((f"{name} {slope:.3g}" for name, slope in slopes.items()), most=20),
        variogram=kriging.residuals_.variogram_.describe(),
    )


def _residuals(validation: SurfaceValidation, rows: int) -> pd.DataFrame:
    scale = f"_{validation.transform}" if validation.transform else ""
    columns = {
        f"held_out_estimate{scale}": validation.predicted,
        f"held_out_std{scale}": validation.std,
        f"residual{scale}": validation.residuals,
        "standardised_residual": validation.residuals / np.where(validation.std > 0, validation.std, np.nan),
    }
    return pd.DataFrame(columns, index=validation.rows).reindex(range(rows))


def _plots(method: Interpolation, validation: Validation, synthetic: bool) -> dict[str, Plot]:
    from geohazard.report.kriging_plots import draw_directions, draw_validation, draw_variogram

    def plot(title: str, draw: Callable[[Any], None], width: float, height: float) -> Plot:
        def marked(figure: Any) -> None:
            draw(figure.subfigures())
            figure.suptitle(_(SYNTHETIC), color="#b00020", fontsize="medium")

        return Plot(title, marked if synthetic else draw, (width, height))

    plots = {}
    if kriging := method.kriging:
        plots["variogram"] = plot(
            _("Variogram"), lambda figure: draw_variogram(figure.subplots(), kriging), 6, 4.2
        )
        plots["variogram_directions"] = plot(
            _("Variogram by direction"), partial(draw_directions, kriging=kriging), 7, 5.2
        )
    if isinstance(validation, SurfaceValidation):
        plots["validation"] = plot(_("Validation"), partial(draw_validation, validation=validation), 10, 3.8)
    return plots
