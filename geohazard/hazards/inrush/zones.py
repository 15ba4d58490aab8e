"""An inrush probability for each hole, and its zoning."""

from typing import Any

import numpy as np

from geohazard.declarations.inrush_zoning import InrushSection
from geohazard.errors import InputError
from geohazard.geology.floor import damage_depth
from geohazard.geology.water_classes import with_levels
from geohazard.hazards.assessment import Outcome
from geohazard.hazards.hazard import Estimate, Hazard, Mapped, chances_of, class_column, with_given_levels
from geohazard.hazards.inrush.holes import InrushHoles
from geohazard.hazards.learned import SavedModel, loaded, trained
from geohazard.hazards.mine import DERIVED, Mine, basis
from geohazard.hazards.sites import Sites
from geohazard.hazards.training import inrush_training, read_target
from geohazard.hazards.validation import Boreholes
from geohazard.io.table import read_table
from geohazard.models.inrush.target import is_binary
from geohazard.spatial import transforms
from geohazard.terms.schemes import INRUSH, Scheme
from geohazard.terms.text import N_, _

_KEY = "inrush_probability"


class Inrush(Hazard):
    """Kriges the log odds. Without three holes to trust, it has no field, and no ground is assessed."""

    section: InrushSection
    hole_class, hole_basis = "inrush_class", "inrush_basis"

    @classmethod
    def lacking(cls, mine: Mine, section: Any) -> list[str]:
        given = section.cases is not None or section.model is not None or section.target
        return [] if given or mine.has(_KEY) else ["cases"]

    def fit(self) -> None:
        section, saved = self.section, self._model()
        if any(factor.key == "floor_damage_depth" for factor in saved.factors):
            depth, dip, width = map(self.mine.numbers, ("mining_depth", "seam_dip", "face_width"))
            self.derived["floor_damage_depth"] = damage = damage_depth(depth, dip, width)
            self.mine = self.mine.supply("floor_damage_depth", damage, DERIVED, self.key)
        mine, self.answers = self.mine, saved.answers_for(self.mine.table)
        self.known = holes = InrushHoles(Boreholes.of(mine), self.answers, *self._on_record())
        own = with_levels(Scheme(N_("own breaks"), section.breaks), INRUSH) if section.breaks else INRUSH
        self.scheme, self.guided = with_given_levels(own, section.levels), holes.guided
        codes = np.where(holes.certain, len(self.scheme), self.scheme.classify(holes.probability))
        self.holes = mine.holes(holes.measured | holes.certain, holes.kriged, codes)
        self.synthetic |= saved.synthetic
        self.columns = {
            "assessed_inrush_probability": holes.probability,
            "inrush_class": class_column(codes),
            "inrush_basis": basis(holes.measured | holes.happened, ~np.isnan(holes.probability)),
            **self.answers.table.loc[:, :"outside_training_range"].iloc[:, :-1],
        }
        if holes.guided and saved.relative:
            self.findings.add("relative")
        self.findings.add_holes("certain", mine.names[holes.certain])
        self.answers.record(self, holes.predicted, holes.guided)
        if mine.can_krige(holes.kriged):
            self._krige(holes)
        else:
            self.findings.add("too_few")

    def estimate(self, sites: Sites) -> Estimate:
        odds = sites.kriged(self.fields[_KEY]) if self.fields else sites.exact(np.nan)
        return Estimate(chances_of(odds, self.scheme, "logit"), odds.std, {_KEY: odds})

    def finish(self, outcome: Outcome, mapped: dict[str, Mapped]) -> None:
        if self.fields:
            holes = self.known
            at_holes = np.where(holes.certain, 1.0, np.where(holes.kriged, holes.probability, np.nan))
            self.add_field_surface(outcome, _KEY, at_holes, holes.measured | holes.certain, term=_KEY)

    def _model(self) -> SavedModel:
        section, cases = self.section, self.mine.table
        if section.model is not None and section.cases is not None:
            raise InputError(_("Give either 'cases' to learn from or a saved 'model', not both."))
        if section.model is not None:
            return loaded(section.model, "inrush")
        if section.cases is not None:
            cases = read_table(section.cases, vocabulary=self.mine.vocabulary)
        if (target := section.target or cases.find(_KEY)) is None:
            raise cases.source.error(
                _(
                    "No column holds an inrush probability or outcome. Name it in 'target', or give 'cases' "
                    "or a saved 'model'."
                )
            )
        training = inrush_training(cases, target, section, self.mine.seed)
        self.cases = cases.names()[training.target.index]
        self.model = trained(training, progress=self.progress)
        return self.model

    def _on_record(self) -> tuple[np.ndarray, np.ndarray]:
        """The probabilities that the boreholes come with, and the holes that had an inrush."""
        section, table, nothing = self.section, self.mine.table, np.full(len(self.mine), np.nan)
        own_target = section.target in table.frame or (section.cases is None and section.model is None)
        column = (section.target if own_target else None) or table.find(_KEY)
        values = read_target(table, column) if column else nothing
        outcomes = is_binary(values[~np.isnan(values)])
        return nothing if outcomes else values, outcomes & (values == 1)

    def _krige(self, holes: InrushHoles) -> None:
        template = self.interpolator.template(_KEY, "logit", fixed_scale=True)
        kriging, validation, skilful = holes.krige(template, progress=self.progress)
        logits = transforms.forward(np.where(holes.kriged, holes.probability, np.nan), "logit")
        self.fields[_KEY] = self.interpolator.field(self.mine, _KEY, kriging, None, logits)
        self.krigings, self.variance, self.evidence = (
            kriging.parts,
            kriging.variance,
            [(kriging.parts[0], 1.0)],
        )
        self.score(validation)
        if validation is None:
            self.skilful = skilful
