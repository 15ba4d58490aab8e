"""A water-bearing model's answers for the holes of a study."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from geohazard.declarations.water_bearing import WaterBearingSection
from geohazard.errors import InputError
from geohazard.geology.water_classes import classes_from_labels
from geohazard.hazards.training import water_training
from geohazard.hazards.water_tests import WaterTests, chosen_scheme, read_tests
from geohazard.models.water_class import LEAST_ROWS, WaterClassModel
from geohazard.report.water_model import water_model_chapter
from geohazard.study.learned import load_kind, report_model
from geohazard.study.mine import Mine
from geohazard.study.parts import Component
from geohazard.tasks.predict import model_inputs
from geohazard.terms.schemes import Scheme
from geohazard.terms.text import _


@dataclass(frozen=True, eq=False)
class Predictions:
    mine: Mine
    model: WaterClassModel
    scheme: Scheme
    trained_here: bool

    @cached_property
    def factors(self) -> pd.DataFrame:
        return model_inputs(self.model, self.mine.table)

    @cached_property
    def matrix(self) -> np.ndarray:
        return self.model.matrix(self.factors)

    @cached_property
    def known(self) -> np.ndarray:
        """A hole without any factor has no prediction: the class shares are not one."""
        return ~np.isnan(self.matrix).all(axis=1)

    @cached_property
    def probabilities(self) -> np.ndarray:
        return self._by_code(self.model.unseen_outputs(self.matrix))

    def without(self, withheld: np.ndarray) -> np.ndarray:
        return (
            self._by_code(self.model.unseen_outputs(self.matrix, withheld))
            if withheld.any()
            else self.probabilities
        )

    def report(self, component: Component, untested: np.ndarray, used: bool) -> None:
        component.model = self.model if self.trained_here else None
        report_model(
            self.mine, component, self.model, water_model_chapter(self.model), self.factors, untested, used
        )

    def _by_code(self, outputs: np.ndarray) -> np.ndarray:
        codes = (
            self.model.classes_
            if self.model.scheme_
            else classes_from_labels(self.model.classes_, self.scheme)[0]
        )
        return np.where(self.known[:, None], outputs @ np.eye(len(self.scheme))[codes - 1], np.nan)


def train_and_predict(
    mine: Mine, section: WaterBearingSection, features: list[str], tests: WaterTests
) -> Predictions | None:
    usable = [name for name in features if np.isfinite(mine.table.numbers(name)[tests.tested]).any()]
    if tests.tested.sum() < LEAST_ROWS or not usable:
        mine.table.note(
            _("Too few tested holes have factors to train a model. The map uses the tested holes alone.")
        )
        return None
    model = water_training(mine.table, usable, tests, section, mine.options.seed).fit(mine.progress)
    return Predictions(mine, model, tests.scheme, trained_here=True)


def load_and_predict(
    mine: Mine, section: WaterBearingSection, path: Path, inflow: str | None, classes: str | None
) -> tuple[WaterTests, Predictions]:
    model = load_kind(path, WaterClassModel)
    own = model.scheme_ or classes_from_labels(model.classes_, None)[1]
    if inflow and not own.breaks and chosen_scheme(section) is None:
        raise InputError(
            _(
                "{path} does not record which inflows its classes stand for. Give the 'scheme' or the "
                "'breaks'."
            ).format(path=path)
        )
    tests = read_tests(mine.table, inflow, classes, section, fallback=own)
    if model.scheme_ and (
        len(own) != len(tests.scheme) or (own.breaks and not np.allclose(own.breaks, tests.scheme.breaks))
    ):
        raise InputError(
            _("{path} was trained on other classes: the {scheme}. Use those, or train it again.").format(
                path=path, scheme=_(own.title)
            )
        )
    return tests, Predictions(mine, model, tests.scheme, trained_here=False)
