"""The paper's comparison of searches, on the user's own samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import softmax

from geohazard.errors import InputError
from geohazard.learning.arrays import Floats, Integers
from geohazard.learning.search.trials import TRIALS, run_trial
from geohazard.learning.validation import class_scores, class_shares
from geohazard.models.base import chosen_methods
from geohazard.models.factors import Factors
from geohazard.models.source.model import SourceModel
from geohazard.models.source.published import FIXED, boost, tuner
from geohazard.models.source.training import LogImputer
from geohazard.terms.folds import NestedProgress, deal_folds, splits
from geohazard.terms.progress import Progress, silent
from geohazard.terms.text import _
from geohazard.terms.threads import one_blas_thread

GUESS = "guessing"
SEARCHES = ("SSA", "CSSA", "LSSA", "CLSSA", "PSO", "WOA")
METHODS = ("untuned", *SEARCHES, "default")
SCORES = ("macro_precision", "macro_recall", "macro_f1", "accuracy", "log_loss")
_PARTS = 5  # the paper holds out a fifth
_TRIAL_RUNS = 5


@dataclass(frozen=True)
class SourceComparison:
    repeats: pd.DataFrame
    """The held-out scores of each method in each repeat."""
    curves: pd.DataFrame
    """The least inner log loss at each iteration of each search, averaged over the repeats."""

    @property
    def table(self) -> pd.DataFrame:
        """A row per method: the mean of each score over the repeats, and its standard deviation."""
        table = self.repeats.groupby("method", sort=False)[list(SCORES)].agg(["mean", "std"])
        return table.set_axis([f"{score}{ending}" for score in SCORES for ending in ("", "_std")], axis=1)

    @property
    def best(self) -> str:
        return str(self.table["macro_f1"].idxmax())


@one_blas_thread()
def compare_searches(
    X: Factors,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    methods: Sequence[str] | None = None,
    repeats: int = 20,
    progress: Progress = silent,
    **settings: Any,
) -> SourceComparison:
    """Score ``methods`` on the same 80:20 splits. ``settings`` are those of ``SourceModel``.

    Each search sees only the training part. The searches of one split share their XGBoost trainings.
    """
    chosen = chosen_methods(methods, METHODS, {"auto": "default", "published": "CLSSA"})
    trainer, steps = SourceModel(**settings).trainer(X, y, groups), NestedProgress(progress)
    matrix, classes, count = trainer.matrix, trainer.classes, trainer.count
    if trainer.groups.max() == 0:
        raise InputError(_("All samples are in one group, so none can be held out."))
    rng, rows = np.random.default_rng(trainer.seed), []
    curves: dict[str, list[Floats]] = {}
    for repeat, (train, held) in enumerate(_repeated_splits(trainer.groups, classes, repeats, rng)):
        seed = int(rng.integers(2**31))
        filled = LogImputer.fit(matrix[train], trainer.keys).fill(matrix)
        searcher = tuner(filled[train], classes[train], count, trainer.inner_folds(train))
        answers = {GUESS: np.tile(class_shares(classes[train], count), (len(held), 1))}
        for done, name in enumerate(chosen, start=repeat * len(chosen)):
            steps(_("Comparing methods"), done, repeats * len(chosen))
            if name == "default":
                answers[name] = trainer.fit(train).probabilities(matrix[held])
                continue
            found = FIXED["untuned"]
            if name in SEARCHES:
                tuning = searcher.tune(
                    name.lower(), random_state=seed, progress=steps.inner, **trainer.budget
                )
                found = tuning.params
                curves.setdefault(name, []).append(tuning.curve)
            answers[name] = softmax(
                boost(filled[train], classes[train], count, found).margins(filled[held]), axis=1
            )
        rows += [
            {"method": name, "repeat": repeat + 1, **class_scores(classes[held], each)}
            for name, each in answers.items()
        ]
    return SourceComparison(
        pd.DataFrame(rows), pd.DataFrame({name: np.mean(each, axis=0) for name, each in curves.items()})
    )


def function_trials(random_state: int = 0, **budget: int) -> dict[tuple[str, bool], pd.DataFrame]:
    """Median convergence of SSA and CLSSA on each test function, keyed by (name, shifted)."""

    def curve(name: str, shifted: bool, search: str) -> Floats:
        seeds = range(random_state, random_state + _TRIAL_RUNS)
        runs = [
            run_trial(name, search.lower(), shifted=shifted, random_state=seed, **budget) for seed in seeds
        ]
        return np.median([run.curve for run in runs], axis=0)

    return {
        (name, shifted): pd.DataFrame({search: curve(name, shifted, search) for search in ("SSA", "CLSSA")})
        for shifted in (False, True)
        for name in TRIALS
    }


def _repeated_splits(
    groups: Integers, classes: Integers, count: int, rng: np.random.Generator
) -> list[tuple[Integers, Integers]]:
    """Splits that hold out stratified fifths. Each run of five holds out every sample once."""
    parts: list[tuple[Integers, Integers]] = []
    while len(parts) < count:
        parts += splits(deal_folds(groups, classes, _PARTS, int(rng.integers(2**31))))
    return parts[:count]
