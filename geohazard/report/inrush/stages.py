"""Tables and plots of the stages of the published inrush method."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from geohazard.learning.augmentation import kl_divergence
from geohazard.learning.isomap import Isomap, reconstruction_table
from geohazard.learning.reductions import compare_reductions
from geohazard.learning.screening import MinMax, grey_grades
from geohazard.models.inrush.model import InrushModel
from geohazard.models.inrush.published import Pipeline, Prepared, prepare
from geohazard.report.chapter import Chapter, Listing, Plot
from geohazard.report.convergence import add_convergence
from geohazard.terms.progress import Progress
from geohazard.terms.text import N_, _, listing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SEARCH_LOSS = N_("Best cross-validated RMSE so far")


def add_stages(chapter: Chapter, model: InrushModel, pipeline: Pipeline, progress: Progress) -> None:
    """Add each stage's tables and plots. Generated rows are not saved, so they are drawn again."""
    filled = model.predictor_.gaps.fill(model.training_matrix_)
    rows = prepare(filled, model.training_target_, model.keys_, model.checked_recipe())
    names = model.feature_names_in_
    method = _("The published method was trained on {factors}, with XGBoost set to {settings}.")
    settings = listing(f"{name} = {value:g}" for name, value in pipeline.params.items())
    chapter.method.append(
        method.format(factors=listing(names[pipeline.reducer.columns], most=30), settings=settings)
    )
    frame = pd.DataFrame(pipeline.params.items(), columns=["setting", "value"])
    chapter.listings["hyperparameters"] = Listing(_("Settings of XGBoost"), frame)
    if len(rows.matrix) > rows.real:
        _add_augmentation(chapter, rows, [*names, *model.output_names()])
    if isomap := pipeline.reducer.isomap:
        _add_isomap(chapter, rows, isomap, model, progress)
    add_convergence(chapter, pd.DataFrame({model.search.upper(): pipeline.convergence}), _(SEARCH_LOSS))


def _add_augmentation(chapter: Chapter, rows: Prepared, names: list[str]) -> None:
    both = np.column_stack([rows.matrix, rows.target])
    real, made = both[: rows.real], both[rows.real :]
    sentence = _("A Gaussian mixture added {made} rows to the {real} real ones. Only real rows are scored.")
    chapter.method.append(sentence.format(made=len(made), real=len(real)))
    divergence = pd.Series(kl_divergence(real, made), pd.Index(names, name="factor"), name="kl_divergence")
    scaling, size = MinMax.fit(real), (8.0, 1.4 + 0.32 * len(names))
    draw = partial(_draw_augmentation, real=scaling(real), made=scaling(made), divergence=divergence)
    chapter.plots["augmentation"] = Plot(_("Generated rows beside the real ones"), draw, size)
    chapter.listings["augmentation"] = Listing(
        _("Divergence of the generated rows"), divergence.reset_index()
    )


def _add_isomap(
    chapter: Chapter, rows: Prepared, isomap: Isomap, model: InrushModel, progress: Progress
) -> None:
    dimensions, columns = isomap.projection.shape[1], rows.reducer.columns
    sentence = _("ISOMAP reduced the factors to {dimensions} dimensions, with {neighbors} neighbours.")
    chapter.method.append(sentence.format(dimensions=dimensions, neighbors=isomap.neighbors))
    scaled = rows.reducer.scaling(rows.matrix)[:, columns]
    errors = reconstruction_table(scaled)
    rivals = compare_reductions(scaled, dimensions, isomap.neighbors, model.random_state, progress)
    title = _("Reconstruction error")
    chapter.listings["isomap"] = Listing(title, errors.add_prefix("d").reset_index())
    chapter.listings["reductions"] = Listing(_("ISOMAP beside other reductions"), rivals.reset_index())
    chapter.plots["isomap"] = Plot(title, partial(_draw_reductions, errors=errors, rivals=rivals), (8.0, 3.6))

    axes = [_("axis {number}").format(number=number + 1) for number in range(dimensions)]
    before = pd.Series(grey_grades(scaled, rows.target), model.feature_names_in_[columns])
    after = pd.Series(grey_grades(isomap(scaled), rows.target), axes)
    grades = pd.concat({"before": before, "after": after}, names=["stage", "input"]).rename("grey_grade")
    title = _("Grey relational grade")
    chapter.listings["grey_grades"] = Listing(title, grades.reset_index())
    draw = partial(_draw_grades, before=before, after=after)
    chapter.plots["grey_grades"] = Plot(title, draw, (8.0, 1.2 + 0.22 * len(before)))


def _draw_augmentation(figure: "Figure", real: np.ndarray, made: np.ndarray, divergence: pd.Series) -> None:
    boxes, bars = figure.subplots(1, 2, sharey=True, width_ratios=(3, 1))
    places = np.arange(len(divergence))
    for rows, shift, colour, label in ((real, -0.2, "C5", _("Real")), (made, 0.2, "C4", _("Generated"))):
        boxes.boxplot(
            rows,
            positions=places + shift,
            widths=0.32,
            orientation="horizontal",
            patch_artist=True,
            manage_ticks=False,
            boxprops={"facecolor": colour},
            medianprops={"color": "black"},
            flierprops={"markersize": 3},
            label=label,
        )
    bars.barh(places, divergence)
    boxes.set_yticks(places, divergence.index)
    boxes.set(xlabel=_("Value, scaled to 0..1"), ylim=(len(places) - 0.4, -0.6))
    bars.set_xlabel(_("KL divergence"))
    figure.legend(loc="outside lower center", ncols=2)


def _draw_reductions(figure: "Figure", errors: pd.DataFrame, rivals: pd.Series) -> None:
    grid, bars = figure.subplots(1, 2, width_ratios=(3, 2))
    figure.colorbar(grid.imshow(errors, aspect="auto"), label=_("Reconstruction error"))
    grid.set_xticks(range(errors.shape[1]), errors.columns)
    grid.set_yticks(range(len(errors)), errors.index)
    grid.set(xlabel=_("Dimensions"), ylabel=_("Neighbours"))
    bars.bar_label(bars.barh(rivals.index, rivals), fmt="%.3f", padding=3)
    bars.set(xlabel=_("Reconstruction error"), xmargin=0.25)
    bars.invert_yaxis()


def _draw_grades(figure: "Figure", before: pd.Series, after: pd.Series) -> None:
    titles = _("Before ISOMAP"), _("After ISOMAP")
    for axes, grades, title in zip(figure.subplots(1, 2), (before, after), titles, strict=True):
        axes.barh(grades.index, grades)
        axes.set(xlim=(0, 1), xlabel=_("Grey relational grade"), title=title)
        axes.invert_yaxis()
