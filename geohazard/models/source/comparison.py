"""The paper's comparison of searches, on the user's own samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from geohazard.errors import InputError
from geohazard.learning.search.trials import TRIALS, run_trial
from geohazard.learning.validation import Floats, Integers, class_scores, class_shares
from geohazard.models.source.model import SourceModel
from geohazard.models.source.published import FIXED, boost, tuner
from geohazard.models.source.training import Filler
from geohazard.terms.folds import deal_folds
from geohazard.terms.progress import Progress, silent
from geohazard.terms.text import _, suggestion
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
    X: Any,
    y: Any,
    groups: Any = None,
    *,
    methods: Sequence[str] | None = None,
    repeats: int = 20,
    progress: Progress = silent,
    **settings: Any,
) -> SourceComparison:
    """Score ``methods`` on the same 80:20 splits. ``settings`` are those of ``SourceModel``.

    Each search sees only the training part. The searches of one split share their XGBoost trainings.
    """
    chosen, trainer = _known_methods(methods), SourceModel(**settings).trainer(X, y, groups)
    matrix, classes, count = trainer.matrix, trainer.classes, trainer.count
    if trainer.groups.max() == 0:
        raise InputError(_("All samples are in one group, so none can be held out."))
    rng, rows = np.random.default_rng(trainer.seed), []
    curves: dict[str, list[Floats]] = {}
    for repeat, held in enumerate(_held_out_parts(trainer.groups, classes, repeats, rng)):
        train, seed = np.flatnonzero(~held), int(rng.integers(2**31))
        filled = Filler.fit(matrix[train], trainer.keys).fill(matrix)
        searcher = tuner(filled[train], classes[train], count, trainer.inner_folds(train))
        answers = {GUESS: np.tile(class_shares(classes[train], count), (held.sum(), 1))}
        for done, name in enumerate(chosen, start=repeat * len(chosen)):

            def report(*_step: object, done: int = done) -> None:
                progress(_("Comparing methods"), done, repeats * len(chosen))

            report()
            if name == "default":
                answers[name] = trainer.fit(train).probabilities(matrix[held])
                continue
            found = FIXED["untuned"]
            if name in SEARCHES:
                tuning = searcher.tune(name.lower(), random_state=seed, progress=report, **trainer.budget)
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


def _held_out_parts(
    groups: Integers, classes: Integers, count: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """Masks of stratified fifths. Each run of five holds out every sample once."""
    parts: list[np.ndarray] = []
    while len(parts) < count:
        folds = deal_folds(groups, classes, _PARTS, int(rng.integers(2**31)))
        parts += [folds == fold for fold in np.unique(folds)]
    return parts[:count]


def _known_methods(methods: Sequence[str] | None) -> list[str]:
    by_folded = {name.casefold(): name for name in METHODS} | {"auto": "default", "published": "CLSSA"}
    for name in methods or ():
        if name.casefold() not in by_folded:
            unknown = _("There is no method '{name}'.").format(name=name)
            raise InputError(f"{unknown} {suggestion(name, METHODS)}")
    return list(dict.fromkeys(by_folded[name.casefold()] for name in methods or METHODS))
