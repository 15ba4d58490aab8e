"""The inrush section: a probability for each hole, and its zoning."""

import numpy as np
import pandas as pd

from geohazard.declarations.inrush_zoning import InrushSection
from geohazard.errors import InputError
from geohazard.geology.floor import damage_depth
from geohazard.geology.water_classes import with_levels
from geohazard.hazards.training import inrush_training
from geohazard.io.table import read_table
from geohazard.models.inrush.model import RELATIVE, InrushModel
from geohazard.report.inrush.model import inrush_model_chapter
from geohazard.report.training import inrush_notes
from geohazard.spatial.zoning.rule import class_probabilities, explains_little
from geohazard.study.inrush_holes import InrushHoles
from geohazard.study.learned import load_kind, report_model
from geohazard.study.mine import Mine
from geohazard.study.parts import Component, basis, with_given_levels
from geohazard.study.refitting import Folds, validate_guided
from geohazard.study.surfaces import named_surface, report_surface, report_unscored_surface
from geohazard.terms.schemes import INRUSH, Scheme
from geohazard.terms.text import N_, _, listing


def assess(mine: Mine, section: InrushSection) -> Component:
    model, remarks = _model(mine, section)
    if "floor_damage_depth" in model.keys_:
        depth, dip, width = map(mine.numbers, ("mining_depth", "seam_dip", "face_width"))
        mine.supply("floor_damage_depth", damage_depth(depth, dip, width))
    holes = InrushHoles.of(mine, model, section)
    own = with_levels(Scheme(N_("own breaks"), section.breaks), INRUSH) if section.breaks else INRUSH
    component = _unzoned(mine, holes, with_given_levels(own, section.levels))
    component.model = None if section.model else model
    component.findings += remarks
    report_model(
        mine,
        component,
        model,
        inrush_model_chapter(model, mine.progress),
        holes.factors,
        holes.predicted,
        holes.guided,
    )
    if mine.can_krige(holes.kriged):
        _zone(mine, holes, component)
    else:
        component.values["skilful"] = False
        component.caption.alerts.append(
            _(
                "NOT ASSESSED: fewer than three holes have a measured probability, or one from a model with "
                "demonstrated skill."
            )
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
    model = inrush_training(cases, target, section, mine.options.seed).fit(mine.progress)
    return model, inrush_notes(model, cases, target)


def _unzoned(mine: Mine, holes: InrushHoles, scheme: Scheme) -> Component:
    """The holes with their classes, on ground that is not assessed yet."""
    codes = np.where(holes.certain, len(scheme), scheme.classify(holes.probability))
    counted = mine.holes(holes.measured | holes.certain, holes.kriged, codes)
    notes = [_("Classes: {scheme}.").format(scheme=_(scheme.title))]
    alerts = [_(RELATIVE)] if holes.guided and holes.model.relative_ else []
    caption = mine.caption(_("Inrush probability zones"), notes, alerts, holes.model.synthetic_)
    answers = holes.predictions.loc[:, :"outside_training_range"].iloc[:, :-1]
    component = Component(
        key="inrush",
        title=caption.title,
        zoning=mine.zone(scheme, mine.grid.full(np.nan, np.float32, bands=len(scheme)), counted, vague=False),
        caption=caption,
        hole_field="inrush_class",
        basis_field="inrush_basis",
        columns={
            "assessed_inrush_probability": holes.probability,
            "inrush_class": pd.Series(codes, dtype="Int64").where(codes > 0),
            "inrush_basis": basis(holes.measured | holes.happened, ~np.isnan(holes.probability)),
            **answers,
        },
    )
    if holes.certain.any():
        worst = _(
            "These holes have an inrush on record, or damage through the aquiclude, and take the worst "
            "class: {holes}."
        )
        component.findings.append(worst.format(holes=listing(mine.names[holes.certain])))
    return component


def _zone(mine: Mine, holes: InrushHoles, component: Component) -> None:
    field = holes.field(np.zeros(len(mine), bool))
    surface = field.grid(mine.grid, mine.boundary, mine.progress)
    component.method.append(
        _("The log odds of the probability are kriged, and give each cell a probability for every class.")
    )
    validation = None
    if not holes.guided:
        validation = field.validate_measured(holes.measured, mine.progress)
    elif folds := Folds.of(mine, holes.logits):
        validation = validate_guided(folds, holes.logits, holes.field, "logit")
    if validation:
        report_surface(component, validation, field.parts, holes.guided)
    else:
        follows_holes = field.parts[-1].validate(progress=mine.progress).skilful
        report_unscored_surface(component, follows_holes, field.parts, holes.guided)
    scheme = component.zoning.scheme
    vague = explains_little(surface.gaussian_std, field.variance) | (not component.values["skilful"])
    component.zoning = mine.zone(scheme, class_probabilities(surface, scheme), component.zoning.holes, vague)
    at_holes = np.where(holes.certain, 1.0, np.where(holes.kriged, holes.probability, np.nan))
    component.surfaces["inrush_probability"] = named_surface(
        mine,
        component,
        _("Inrush probability"),
        surface,
        at_holes,
        holes.measured | holes.certain,
        validation,
        term="inrush_probability",
    )
