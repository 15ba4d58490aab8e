"""Records a section's kriged surfaces, and says how far they can be trusted."""

import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from geohazard.errors import NoSkillWarning
from geohazard.io.raster.surface import SurfacePoints, SurfaceRecord
from geohazard.report.chapter import Plot
from geohazard.spatial.kriging.indicator import ClassValidation
from geohazard.spatial.surface import Surface
from geohazard.spatial.validation import SurfaceValidation
from geohazard.study.mine import Mine
from geohazard.study.parts import Component, NamedSurface
from geohazard.terms.notices import SURFACE_WITHOUT_SKILL
from geohazard.terms.text import _


def named_surface(
    mine: Mine,
    component: Component,
    title: str,
    surface: Surface,
    values: np.ndarray,
    measured: np.ndarray,
    validation: Any,
    *,
    unit: str = "",
    term: str | None = None,
) -> NamedSurface:
    """``values`` are those that were kriged, in the surface's units, and NaN at the other holes."""
    rows = ~np.isnan(values) & mine.placed
    record = SurfaceRecord(
        field=title,
        unit=unit,
        term=term,
        points=SurfacePoints(mine.xy[rows], values[rows], list(mine.names[rows]), measured[rows]),
        boundary=mine.boundary,
        validation=validation.to_dict()
        if validation
        else {"skilful": component.values.get("skilful", False)},
        synthetic=component.caption.synthetic,
    )
    return NamedSurface(title, surface, record)


def report_surface(
    component: Component,
    validation: SurfaceValidation | ClassValidation | None,
    krigings: Sequence[Any],
    guided: bool,
) -> None:
    """The scores of the one surface behind a zoning. Without demonstrated skill, its map says so."""
    verdict = str(validation) if validation else _("Too few holes are measured to score the surface.")
    state_skill(component, verdict, bool(validation and validation.skilful))
    if isinstance(validation, SurfaceValidation):
        component.values |= {"surface_score": validation.rmse, "surface_baseline": validation.mean_rmse}
        if np.isfinite(validation.rmse):
            component.plots["validation"] = Plot(
                _("The surface at held-out holes"), partial(_draw_validation, validation=validation)
            )
    elif validation:
        component.values |= {"surface_score": validation.score, "surface_baseline": validation.baseline_score}
    describe_krigings(component, krigings, guided)


def report_unscored_surface(
    component: Component, follows_holes: bool, krigings: Sequence[Any], guided: bool
) -> None:
    """For a surface of predictions alone. ``follows_holes``: it foretells those of held-out holes."""
    verdict = (
        _(
            "Too few holes are measured to score the surface. It follows the predictions of held-out holes "
            "better than their mean does."
        )
        if follows_holes
        else _(
            "Too few holes are measured to score the surface, and the predictions show no spatial structure."
        )
    )
    state_skill(component, verdict, follows_holes)
    describe_krigings(component, krigings, guided)


def state_skill(component: Component, verdict: str, skilful: bool) -> None:
    component.trust.append(verdict)
    component.caption.notes.append(verdict)
    component.values["skilful"] = skilful
    if not skilful:
        component.caption.alerts.append(_(SURFACE_WITHOUT_SKILL))
        warnings.warn(f"{component.title}: {verdict}", NoSkillWarning, stacklevel=2)


def describe_krigings(component: Component, krigings: Sequence[Any], guided: bool) -> None:
    component.evidence = [(kriging, 1.0) for kriging in krigings[:1]]
    if len(krigings) > 1:
        component.method.append(
            _(
                "The model's predictions at all holes are kriged into a guide. The measurements are "
                "regressed on it, and their residuals are kriged and added. The first variogram is that of "
                "the residuals, the second that of the predictions."
            )
        )
    elif guided:
        component.method.append(_("Predicted holes enter the kriging with their error."))
    component.method += [
        _("Variogram: {variogram}.").format(variogram=kriging.variogram_.describe()) for kriging in krigings
    ]


def _draw_validation(figure: Any, validation: SurfaceValidation) -> None:
    from geohazard.report.kriging_plots import draw_validation

    draw_validation(figure, validation)
