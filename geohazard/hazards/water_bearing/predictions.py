"""The tested holes of an aquifer, and a model's classes for the others."""

from dataclasses import dataclass

import numpy as np

from geohazard.declarations.water_bearing import WaterBearingSection
from geohazard.errors import InputError
from geohazard.geology.water_classes import WATER_FACTOR_KEYS, classes_from_labels
from geohazard.hazards.assessment import Assessment
from geohazard.hazards.learned import Answers, SavedModel, loaded, trained
from geohazard.hazards.training import water_training
from geohazard.hazards.water_tests import WaterTests, chosen_scheme, read_tests
from geohazard.io.table import Table
from geohazard.terms.cache import remembered
from geohazard.terms.defaults import LEAST_TESTED_HOLES
from geohazard.terms.schemes import Scheme
from geohazard.terms.text import _, listing


@dataclass(frozen=True, eq=False)
class Predictions:
    answers: Answers
    scheme: Scheme

    @property
    def known(self) -> np.ndarray:
        """The holes that have a factor. The class shares alone are no prediction."""
        return ~np.isnan(self.answers.matrix).all(axis=1)

    @remembered
    def without(self, withheld: np.ndarray) -> np.ndarray:
        """Each hole's class probabilities, from a model that has seen neither it nor those in the mask."""
        saved = self.answers.saved
        outputs = saved.model.unseen_outputs(self.answers.matrix, withheld if withheld.any() else None)
        codes = (
            saved.model.classes_
            if saved.scheme
            else classes_from_labels(saved.model.classes_, self.scheme)[0]
        )
        return np.where(self.known[:, None], outputs @ np.eye(len(self.scheme))[codes - 1], np.nan)


def tests_and_model(zoning: Assessment) -> tuple[WaterTests, SavedModel | None]:
    """The model is the one given, or else one trained on the tested holes, if enough of them have factors."""
    table, section = zoning.mine.table, zoning.section
    inflow = section.inflow or table.find("unit_inflow")
    classes = section.classes or table.find("water_class")
    if section.model is not None:
        saved = loaded(section.model, "water-class")
        return _tests_beside(saved, table, section, inflow, classes), saved
    tests = read_tests(table, inflow, classes, section)
    features = section.features or [header for key in WATER_FACTOR_KEYS if (header := table.find(key))]
    columns = set(map(table.column, features))
    if answers := columns & {table.column(name) for name in (inflow, classes) if name}:
        message = _("'{name}' is the column to predict, so it cannot be a factor.")
        raise InputError(message.format(name=listing(answers)))
    usable = [name for name in features if np.isfinite(table.numbers(name)[tests.tested]).any()]
    if tests.tested.sum() >= LEAST_TESTED_HOLES and usable:
        training = water_training(table, usable, tests, section, zoning.mine.seed)
        zoning.model = trained(training, progress=zoning.progress)
    elif features:
        zoning.findings.add("no_model")
    return tests, zoning.model


def _tests_beside(
    saved: SavedModel, table: Table, section: WaterBearingSection, inflow: str | None, classes: str | None
) -> WaterTests:
    """The tests under a saved model's classes."""
    own = saved.scheme or classes_from_labels(np.asarray(saved.classes), None)[1]
    if inflow and not own.breaks and chosen_scheme(section) is None:
        message = _(
            "{path} does not record which inflows its classes stand for. Give the 'scheme' or the 'breaks'."
        )
        raise InputError(message.format(path=section.model))
    tests = read_tests(table, inflow, classes, section, fallback=own)
    if saved.scheme and (
        len(own) != len(tests.scheme) or (own.breaks and not np.allclose(own.breaks, tests.scheme.breaks))
    ):
        message = _("{path} was trained on other classes: the {scheme}. Use those, or train it again.")
        raise InputError(message.format(path=section.model, scheme=_(own.title)))
    return tests
