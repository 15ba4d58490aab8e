"""An inrush probability for each hole, and its zoning."""

from typing import Any

import numpy as np

from geohazard.declarations.inrush_zoning import InrushSection
from geohazard.errors import InputError
from geohazard.geology.floor import damage_depth
from geohazard.geology.water_classes import with_levels
from geohazard.hazards.assessment import Outcome
from geohazard.hazards.field import label_of
from geohazard.hazards.hazard import Estimate, Hazard, Mapped, chances_of, class_column, with_given_levels
from geohazard.hazards.inrush.holes import InrushHoles
from geohazard.hazards.learned import SavedModel, loaded, trained
from geohazard.hazards.mine import DERIVED, PREDICTED, Mine, basis
from geohazard.hazards.sites import AtHoles, Sites
from geohazard.hazards.training import Training, factor_inputs, inrush_training, read_target
from geohazard.hazards.validation import Boreholes
from geohazard.io.table import Table, read_table
from geohazard.models.inrush.target import is_binary
from geohazard.spatial import transforms
from geohazard.terms.cache import ahead
from geohazard.terms.progress import silent
from geohazard.terms.schemes import INRUSH, Scheme
from geohazard.terms.text import N_, _

_KEY = "inrush_probability"
_MOST_CASES_AHEAD = 300
"""A longer training has to show its progress."""
_OF_FLOOR = {"water_pressure": "pressure", "aquiclude_thickness": "aquiclude", "floor_damage_depth": "damage"}


class Inrush(Hazard):
    """Kriges the log odds. Without three holes to trust, it has no field, and no ground is assessed."""

    section: InrushSection
    hole_class, hole_basis = "inrush_class", "inrush_basis"

    @classmethod
    def lacking(cls, mine: Mine, section: Any) -> list[str]:
        given = section.cases is not None or section.model is not None or section.target
        return [] if given or mine.has(_KEY) else ["cases"]

    @classmethod
    def begin(cls, mine: Mine, section: Any) -> None:
        if section.cases is not None and section.model is None and section.method == "auto":
            training = _training(mine, section)[1]
            if len(training.target) <= _MOST_CASES_AHEAD:
                ahead(trained, training, progress=silent)

    def fit(self) -> None:
        section, saved = self.section, self._model()
        targets = self._targets()
        outcomes = is_binary(targets[~np.isnan(targets)])
        given, happened = np.where(outcomes, np.nan, targets), outcomes & (targets == 1)
        # A hole that may have trained the model stays as the model knows it.
        errors = self._fill_gaps([factor.key for factor in saved.factors if factor.key], np.isnan(targets))
        mine, self.answers = self.mine, saved.answers_for(self.mine.table)
        shifts = tuple(
            tuple(
                factor_inputs(saved.factors, mine.table.with_numbers(key, side))
                for side in _either_side(mine, key, std)
            )
            for key, std in errors.items()
        )
        self.known = holes = InrushHoles(Boreholes.of(mine), self.answers, given, happened, shifts)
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

    def _fill_gaps(self, keys: list[str], holes: np.ndarray) -> dict[str, np.ndarray]:
        """Fill the factors that some holes lack, and return the standard deviation of what was kriged.

        The floor check gives what it has estimated at each hole. Any other factor is kriged here.
        """
        if "floor_damage_depth" in keys:
            depth, dip, width = map(self.mine.numbers, ("mining_depth", "seam_dip", "face_width"))
            self.derived["floor_damage_depth"] = damage = damage_depth(depth, dip, width)
            self.mine = self.mine.supply("floor_damage_depth", damage, DERIVED, self.key)
        errors = {}
        for key in keys:
            values = self.mine.numbers(key)
            if (gaps := np.isnan(values) & holes & self.mine.placed).any() and (
                found := self._estimated(key, values)
            ):
                term = self.mine.file.vocabulary.term(key)
                mean = np.where(gaps, found[0].clip(term.minimum, term.maximum), np.nan)
                self.mine = self.mine.supply(key, mean, PREDICTED, self.key)
                errors[key] = np.where(gaps, np.nan_to_num(found[1]), 0)
        if errors:
            self.findings.add("gaps_kriged", names=[label_of(key) for key in errors])
        return errors

    def _estimated(self, key: str, values: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
        mine, floor = self.mine, self.needed("floor")
        if floor and key in _OF_FLOOR and (key != "floor_damage_depth" or floor.assessment.damage.known):
            found = floor.assessment.at(mine.xy).quantities[_OF_FLOOR[key]]
            if not np.isnan(found.mean[mine.placed & np.isnan(values)]).any() or not mine.can_krige(values):
                return found.mean, found.std
        if not mine.can_krige(values):
            return None
        if np.nanmin(values) == np.nanmax(values):
            return np.full(len(mine), np.nanmax(values)), np.zeros(len(mine))
        found = AtHoles(mine.xy).quantity(self.interpolator.krige(mine, key, values, validate=False))
        return found.mean, found.std

    def _model(self) -> SavedModel:
        section = self.section
        if section.model is not None and section.cases is not None:
            raise InputError(_("Give either 'cases' to learn from or a saved 'model', not both."))
        if section.model is not None:
            return loaded(section.model, "inrush")
        cases, training = _training(self.mine, section)
        self.cases = cases.names()[training.target.index]
        self.model = trained(training, progress=self.progress)
        return self.model

    def _targets(self) -> np.ndarray:
        """The probabilities or outcomes that the boreholes come with."""
        section, table, nothing = self.section, self.mine.table, np.full(len(self.mine), np.nan)
        own_target = section.target in table.frame or (section.cases is None and section.model is None)
        column = (section.target if own_target else None) or table.find(_KEY)
        return read_target(table, column) if column else nothing

    def _krige(self, holes: InrushHoles) -> None:
        template = self.interpolator.template(_KEY, "logit", fixed_scale=True)
        kriging, validation, skilful = holes.krige(template, progress=self.progress)
        logits = transforms.forward(np.where(holes.kriged, holes.probability, np.nan), "logit")
        self.fields[_KEY] = self.interpolator.field(self.mine, _KEY, kriging, None, logits)
        self.krigings = kriging.parts
        self.variance = kriging.variance
        self.evidence = [(kriging, 1.0)]
        self.score(validation)
        if validation is None:
            self.skilful = skilful


def _either_side(mine: Mine, key: str, std: np.ndarray) -> list[np.ndarray]:
    term = mine.file.vocabulary.term(key)
    return [(mine.numbers(key) + side * std).clip(term.minimum, term.maximum) for side in (-1, 1)]


def _training(mine: Mine, section: InrushSection) -> tuple[Table, Training]:
    cases = mine.table
    if section.cases is not None:
        cases = read_table(section.cases, vocabulary=mine.vocabulary).sorted()
    if (target := section.target or cases.find(_KEY)) is None:
        raise cases.source.error(
            _(
                "No column holds an inrush probability or outcome. Name it in 'target', or give 'cases' "
                "or a saved 'model'."
            )
        )
    return cases, inrush_training(cases, target, section, mine.seed)
