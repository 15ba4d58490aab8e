"""The inrush section: a probability for each hole, and its zoning."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.base import clone

from geohazard.errors import InputError
from geohazard.geology.floor import damage_depth
from geohazard.geology.water_classes import with_levels
from geohazard.io.table import read_table
from geohazard.models.inrush import LEAST_ROWS, RELATIVE, InrushModel
from geohazard.models.inrush_target import is_binary
from geohazard.report.scores import score_listing
from geohazard.spatial import transforms
from geohazard.spatial.guided import GuidedKriging, Values
from geohazard.spatial.zoning import Zoning, class_probabilities, explains_little
from geohazard.terms.notices import Caption
from geohazard.terms.schemes import INRUSH, Scheme
from geohazard.terms.text import N_, _, listing
from geohazard.workflows.predict import model_inputs
from geohazard.workflows.study.learned import load_kind, report_model
from geohazard.workflows.study.mine import Mine
from geohazard.workflows.study.parts import Component, basis, with_given_levels
from geohazard.workflows.study.refitting import Folds, validate_guided
from geohazard.workflows.study.surfaces import named_surface, report_surface, report_unscored_surface
from geohazard.workflows.tasks.inrush_zoning import InrushSection
from geohazard.workflows.train_inrush import inrush_notes, read_target, train_inrush

_LEAST_HOLES = 3
_METHODS = {
    "auto": N_(
        "The inrush probability of a hole is predicted by a blend of XGBoost and smooth learners that keeps "
        "to the physics of the floor."
    ),
    "published": N_(
        "The inrush probability of a hole is predicted by the published pipeline: Gaussian mixture, ISOMAP "
        "and tuned XGBoost."
    ),
}


def assess(mine: Mine, section: InrushSection) -> Component:
    model, remarks = _model(mine, section)
    if "floor_damage_depth" in model.keys_:
        mine.supply(
            "floor_damage_depth", damage_depth(*map(mine.numbers, ("mining_depth", "seam_dip", "face_width")))
        )
    factors = model_inputs(model, mine.table)
    matrix, table = model.matrix(factors), model.prediction_table(factors)
    scheme = with_given_levels(_scheme(section), section.levels)
    given, happened = _recorded(mine, section)
    measured = ~np.isnan(given)
    probability = np.where(measured, given, table["predicted_inrush_probability"])
    # An inrush on record, or damage right through the aquiclude, is a fact that no model may soften.
    certain = happened | table["damage_through_aquiclude"].to_numpy(bool)
    predicted = ~measured & ~np.isnan(probability) & mine.placed
    guided = model.skilful_ and bool(predicted.any())
    codes = np.where(certain, len(scheme), scheme.classify(probability))
    holes = mine.holes(measured | certain, predicted & guided, codes)

    def fit(withheld: np.ndarray) -> GuidedKriging:
        logits = Values.exact(transforms.forward(given, "logit")).without(withheld | ~mine.placed)
        guide = (
            _logits(model, factors, matrix, measured, withheld).without(withheld | ~mine.placed)
            if guided
            else None
        )
        return GuidedKriging(mine.xy, mine.names, logits, guide, "logit")

    def component_of(zoning: Zoning, caption: Caption) -> Component:
        component = Component(
            key="inrush", title=caption.title, zoning=zoning, caption=caption, findings=remarks
        )
        component.hole_field, component.basis_field = "inrush_class", "inrush_basis"
        component.columns = {
            "assessed_inrush_probability": probability,
            "inrush_class": pd.Series(codes, dtype="Int64").where(codes > 0),
            "inrush_basis": basis(measured | happened, ~np.isnan(probability)),
            **{
                name: table[name].to_numpy()
                for name in table.columns[: table.columns.get_loc("outside_training_range")]
            },
        }
        component.method.append(_(_METHODS[model.method]))
        component.model = None if section.model else model
        if model.validation_:
            component.listings["scores"] = score_listing(model.validation_)
        report_model(mine, component, model, factors, predicted, guided, prefix="inrush")
        if certain.any():
            worst = _(
                "These holes have an inrush on record, or damage through the aquiclude, and take the worst "
                "class: {holes}."
            )
            component.findings.append(worst.format(holes=listing(mine.names[certain])))
        return component

    notes = [_("Classes: {scheme}.").format(scheme=_(scheme.title))]
    caption = mine.caption(
        _("Inrush probability zones"), notes, [_(RELATIVE)] * (guided and model.relative_), model.synthetic_
    )
    if (measured & mine.placed | predicted & guided).sum() < _LEAST_HOLES:
        caption.alerts.append(
            _(
                "NOT ASSESSED: fewer than three holes have a measured probability, or one from a model with "
                "demonstrated skill."
            )
        )
        unknown = mine.grid.full(np.nan, np.float32, bands=len(scheme))
        component = component_of(mine.zone(scheme, unknown, holes, vague=False), caption)
        component.values["skilful"] = False
        return component

    field = fit(np.zeros(len(mine), bool))
    surface = field.grid(mine.grid, mine.boundary, mine.progress)
    logits = transforms.forward(given, "logit")
    if not guided:
        validation = field.validate_measured(measured, mine.progress)
    else:
        validation = (
            validate_guided(folds, logits, fit, "logit") if (folds := Folds.of(mine, logits)) else None
        )
    follows_holes = (validation or field.parts[0].validate(progress=mine.progress)).skilful
    vague = explains_little(surface.gaussian_std, field.variance) | (not follows_holes)
    component = component_of(mine.zone(scheme, class_probabilities(surface, scheme), holes, vague), caption)
    component.method.append(
        _("The log odds of the probability are kriged, and give each cell a probability for every class.")
    )
    report = (
        partial(report_surface, component, validation)
        if validation
        else partial(report_unscored_surface, component, follows_holes)
    )
    report(field.parts, guided)
    kriged = np.where(measured | predicted & guided, probability, np.nan)
    component.surfaces["inrush_probability"] = named_surface(
        mine,
        component,
        _("Inrush probability"),
        surface,
        kriged,
        measured | certain,
        validation,
        term="inrush_probability",
    )
    return component


def _model(mine: Mine, section: InrushSection) -> tuple[InrushModel, list[str]]:
    if section.model and section.cases:
        raise InputError(_("Give either 'cases' to learn from or a saved 'model', not both."))
    if section.model:
        return load_kind(section.model, InrushModel), []
    cases = read_table(section.cases, vocabulary=mine.options.vocabulary) if section.cases else mine.table
    if (target := section.target or cases.find("inrush_probability")) is None:
        raise cases.source.error(
            _(
                "No column holds an inrush probability or outcome. Name it in 'target', or give 'cases' or "
                "a saved 'model'."
            )
        )
    model = train_inrush(cases, target, section, mine.options.seed, mine.progress)
    return model, inrush_notes(model, cases, target)


def _scheme(section: InrushSection) -> Scheme:
    return with_levels(Scheme(N_("own breaks"), section.breaks), INRUSH) if section.breaks else INRUSH


def _recorded(mine: Mine, section: InrushSection) -> tuple[np.ndarray, np.ndarray]:
    """The probabilities that the boreholes come with or, if they hold outcomes, where an inrush happened."""
    named = (
        section.target if section.target in mine.table.frame or not (section.cases or section.model) else None
    )
    nothing = np.full(len(mine), np.nan)
    values = (
        read_target(mine.table, column)
        if (column := named or mine.table.find("inrush_probability"))
        else nothing
    )
    return (
        (nothing, values == 1)
        if is_binary(values[~np.isnan(values)])
        else (values, np.zeros(len(mine), bool))
    )


def _logits(
    model: InrushModel, factors: pd.DataFrame, matrix: np.ndarray, measured: np.ndarray, withheld: np.ndarray
) -> Values:
    """From a model that has not seen the withheld holes. A measured hole that it learned from has none."""
    own = model.training_rows_of(matrix)
    kept = ~np.isin(model.training_rows_of(model.training_matrix_), own[withheld])
    if not kept.all():
        scales = [factor.scale for factor in model.factors_]
        rows = pd.DataFrame(model.training_matrix_[kept] / scales, columns=model.feature_names_in_)
        if kept.sum() < LEAST_ROWS or np.ptp(model.training_target_[kept]) == 0:
            return Values.exact(np.full(len(matrix), np.nan))
        model = clone(model).set_params(cv=0).fit(rows, model.training_target_[kept])
    return Values(*model.predict_logit(factors)).without(measured & (own >= 0))
