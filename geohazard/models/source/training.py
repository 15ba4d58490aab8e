"""Fits and validates source classifiers, with every fitted step inside the fold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from geohazard.learning.arrays import Floats, Integers, in_blocks
from geohazard.learning.gaps import Imputer
from geohazard.learning.open_set import class_distances, plausible
from geohazard.learning.tuning import Tuning
from geohazard.models.source.default import Ensemble, PooledClassifier
from geohazard.models.source.published import FIXED, BoostedClassifier, tuner
from geohazard.models.source.views import Views
from geohazard.terms.folds import deal_folds, group_rows, linked, out_of_fold
from geohazard.terms.ions import IONS
from geohazard.terms.progress import Progress, silent

INNER_FOLDS = 5
_DUPLICATE_TOLERANCE = 0.003  # two analyses this close in every ion are one, rounded twice
_NOVELTY_OFFSET = 0.2


@dataclass(frozen=True)
class LogImputer:
    """Plausible values for what a sheet lacks, drawn on a logarithmic scale."""

    views: Views
    gaps: Imputer

    @classmethod
    def fit(cls, matrix: Floats, keys: Sequence[str]) -> Self:
        views = Views.fit(matrix, keys)
        return cls(views, Imputer.fit(views.logs(matrix), np.full(len(keys), True)))

    def fill(self, matrix: Floats) -> Floats:
        return np.where(
            np.isnan(matrix), self.views.from_logs(self.gaps.fill(self.views.logs(matrix))), matrix
        )

    def draws(self, matrix: Floats) -> Floats:
        drawn = self.views.from_logs(self.gaps.draws(self.views.logs(matrix)))
        return np.where(np.isnan(matrix)[:, None], drawn, matrix[:, None])


@dataclass(frozen=True)
class Predictor(LogImputer):
    """A classifier of whole rows, made to answer rows with gaps."""

    classifier: PooledClassifier | BoostedClassifier

    def probabilities(self, matrix: Floats) -> Floats:
        """The probability of each source. A row with gaps gets the mean over its imputations."""
        gapped = np.isnan(matrix).any(axis=1)
        answers = np.empty((len(matrix), len(self.classifier.limits)))
        if not gapped.all():
            answers[~gapped] = in_blocks(self.classifier.probabilities, matrix[~gapped], 4096)
        if gapped.any():
            answers[gapped] = in_blocks(self._over_completions, matrix[gapped], 128)
        return answers

    def distances(self, training: Floats, classes: Integers, groups: Integers, matrix: Floats) -> Floats:
        known, new = (self.views.logs(rows, _NOVELTY_OFFSET) for rows in (self.fill(training), matrix))
        return class_distances(known, classes, groups, new)

    def _over_completions(self, matrix: Floats) -> Floats:
        draws = self.draws(matrix)
        answers = self.classifier.probabilities(draws.reshape(-1, matrix.shape[1]))
        return answers.reshape(*draws.shape[:2], -1).mean(axis=1)


def repeats(matrix: Floats, keys: Sequence[str]) -> Integers:
    """One number per analysis: rows with the same ions, up to rounding, share it."""
    is_ion = np.isin(keys, list(IONS))
    if is_ion.sum() < 4:
        return group_rows(matrix)
    logs = np.nan_to_num(np.log(matrix[:, is_ion] + 1), nan=-1)
    distinct, kind = np.unique(logs.round(3), axis=0, return_inverse=True)
    close = KDTree(distinct).query_pairs(_DUPLICATE_TOLERANCE, p=np.inf, output_type="ndarray")
    return linked(len(distinct), *close.T)[kind.ravel()]


class Trainer:
    """Trains on any subset of one table. ``search`` is None for the default method."""

    def __init__(
        self,
        matrix: Floats,
        classes: Integers,
        keys: Sequence[str],
        groups: Integers,
        folds: int,
        seed: int | None,
        search: str | None,
        **budget: int,
    ) -> None:
        self.matrix, self.classes, self.keys, self.count = matrix, classes, keys, int(classes.max()) + 1
        self.seed, self.search, self.budget = seed, search, budget
        self.repeats = repeats(matrix, keys)
        self.groups = group_rows(self.repeats, groups)
        self.folds = deal_folds(self.groups, classes, folds, seed)
        self._ensembles: dict[bytes, tuple[Ensemble, LogImputer]] = {}

    def inner_folds(self, rows: Integers) -> Integers:
        """The folds that calibrate a fit. Where they are the validation's, each pair costs one fit."""
        if 4 <= len(np.unique(self.folds[rows])) <= INNER_FOLDS:
            return self.folds[rows]
        groups = self.groups if len(np.unique(self.groups[rows])) >= 3 else self.repeats
        groups = groups[rows] if len(np.unique(groups[rows])) >= 2 else rows
        return deal_folds(groups, self.classes[rows], INNER_FOLDS, self.seed)

    def fit(self, rows: Integers, progress: Progress = silent) -> Predictor:
        classes, folds = self.classes[rows], self.inner_folds(rows)
        if self.search is None:
            by_member = out_of_fold(
                lambda train, held: self._by_member(rows[train], rows[held]), folds, progress
            )
            ensemble, imputer = self._ensemble(rows)
            return Predictor(
                imputer.views, imputer.gaps, PooledClassifier.calibrate(ensemble, by_member, classes)
            )
        imputer = LogImputer.fit(self.matrix[rows], self.keys)
        matrix = imputer.fill(self.matrix[rows])
        found: Tuning | str = self.search
        if self.search not in FIXED:
            searcher = tuner(matrix, classes, self.count, folds)
            found = searcher.tune(self.search, random_state=self.seed, progress=progress, **self.budget)
        return Predictor(
            imputer.views, imputer.gaps, BoostedClassifier.fit(matrix, classes, self.count, folds, found)
        )

    def held_out(self, progress: Progress = silent) -> tuple[Floats, dict[str, float]]:
        """Each row's probabilities from a model that never saw its group, and the other checks."""

        def answer(train: Integers, held: Integers) -> Floats:
            predictor = self.fit(train, silent if self.search is None else progress)
            probabilities = predictor.probabilities(self.matrix[held])
            kept = plausible(probabilities, predictor.classifier.limits)
            known = self.matrix[train], self.classes[train], self.groups[train]
            unknown = predictor.distances(*known, self.matrix[held]).min(axis=1) > 1
            covered = kept[np.arange(len(held)), self.classes[held]]
            return np.column_stack([covered, kept.sum(axis=1), unknown, probabilities])

        answers = out_of_fold(answer, self.folds, progress)
        names = ("set_coverage", "set_size", "called_unknown")
        return answers[:, 3:], dict(zip(names, answers[:, :3].mean(axis=0).tolist(), strict=True))

    def _by_member(self, train: Integers, held: Integers) -> Floats:
        ensemble, imputer = self._ensemble(train)
        return ensemble.member_probabilities(imputer.fill(self.matrix[held])).swapaxes(0, 1)

    def _ensemble(self, rows: Integers) -> tuple[Ensemble, LogImputer]:
        if (key := rows.tobytes()) not in self._ensembles:
            imputer = LogImputer.fit(self.matrix[rows], self.keys)
            matrix = imputer.fill(self.matrix[rows])
            ensemble = Ensemble.fit(matrix, self.classes[rows], self.count, self.keys, self.seed)
            self._ensembles[key] = ensemble, imputer
        return self._ensembles[key]
