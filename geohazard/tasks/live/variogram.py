"""Tries other settings on one field of an assessed study, and scores them beside those in use."""

import math
import warnings
from base64 import b64encode
from dataclasses import replace
from io import BytesIO
from typing import Any

from geohazard.declarations.krige import VariogramOptions
from geohazard.declarations.mine import FieldOptions
from geohazard.errors import GeohazardWarning
from geohazard.report.figures import new_figure, save_figure
from geohazard.report.kriging_plots import draw_estimates, draw_variogram
from geohazard.spatial.validation import SurfaceValidation
from geohazard.study.run import AssessedStudy
from geohazard.terms.text import _

_DOTS_PER_INCH = 76


def fields_of(study: AssessedStudy) -> list[dict[str, str]]:
    return [
        {"id": f"{chapter.key} {key}", "key": key, "label": f"{chapter.field_name(key)} – {chapter.title}"}
        for chapter in study.chapters.values()
        for key in getattr(chapter.assessment, "fields", ())
    ]


def try_variogram(
    study: AssessedStudy, field: str, settings: dict[str, Any], width: int, ratio: float
) -> dict[str, Any]:
    """The section is fitted again, so that the field gets its faults, errors and guide. No map is made.

    The plot is ``width`` points wide, at ``ratio`` pixels to a point.
    """
    section, _space, key = field.partition(" ")
    used = study.outcomes[section].assessment
    fixed = {**used.interpolator.fixed, key: FieldOptions.from_values(settings)}
    with warnings.catch_warnings(action="ignore", category=GeohazardWarning):
        interpolator = replace(used.interpolator, fixed=fixed)
        tried = type(used)(used.key, used.mine, used.section, interpolator, used.needs)
    (_kriging, before), (kriging, after) = _fit_of(used, key), _fit_of(tried, key)
    model, note = kriging.variogram_, kriging.variogram_.describe()
    if settings.keys() & VariogramOptions.options().keys():
        note += "\n" + _("A variogram chosen by looking at these scores does a little worse at new holes.")
    fitted = {name: getattr(model, name, None) for name in VariogramOptions.options()}
    return {
        "plot": b64encode(_plot(kriging, after, width, ratio)).decode(),
        "scores": [
            (name, first, second)
            for (name, first), (_name, second) in zip(_scores(before), _scores(after), strict=True)
        ],
        "fitted": {name: float(f"{value:.3g}") for name, value in fitted.items() if isinstance(value, float)},
        "note": note,
    }


def _fit_of(hazard: Any, key: str) -> tuple[Any, SurfaceValidation | None]:
    """Of a field that is zoned as it is, the first kriging is the one that its settings fix."""
    field = hazard.fields[key]
    kriging = (hazard.krigings or [field.kriging])[0]
    validation = field.validation or (hazard.validation if len(hazard.fields) == 1 else None)
    if not isinstance(validation, SurfaceValidation):
        validation = kriging.validate()
    is_scored = isinstance(validation, SurfaceValidation) and not math.isnan(validation.rmse)
    return kriging, validation if is_scored else None


def _scores(validation: SurfaceValidation | None) -> list[tuple[str, str]]:
    scores = validation.to_dict() if validation else {}
    return [
        (label, "" if scores.get(name) is None else form.format(scores[name]))
        for name, label, form in (
            ("rmse", _("Held-out RMSE"), "{:.4g}"),
            ("mean_rmse", _("The same for the mean"), "{:.4g}"),
            ("coverage", _("Within the 90 % interval"), "{:.0%}"),
        )
    ]


def _plot(kriging: Any, validation: SurfaceValidation | None, width: int, ratio: float) -> bytes:
    inches = max(width, 200) / _DOTS_PER_INCH
    with new_figure(inches, 4.2 if validation else 2.6, layout="constrained") as figure, BytesIO() as file:
        panels = figure.subplots(2 if validation else 1, squeeze=False).ravel()
        draw_variogram(panels[0], kriging)
        panels[0].get_legend().remove()
        if validation:
            draw_estimates(panels[1], validation)
        for axes in panels:
            axes.set_title("")
        save_figure(figure, file, format="png", dpi=round(_DOTS_PER_INCH * ratio))
        return file.getvalue()
