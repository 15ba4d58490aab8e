"""Out-of-sample scores, each beside the score of guessing, and the test of whether they differ."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from geohazard.terms.progress import Progress, silent
from geohazard.terms.skill import beats_baseline
from geohazard.terms.text import N_, _

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

SMALLEST_PROBABILITY = 1e-15
SCORE_LABELS = {
    "log_loss": N_("log loss"),
    "accuracy": N_("accuracy"),
    "confidence": N_("mean confidence"),
    "macro_precision": N_("macro precision"),
    "macro_recall": N_("macro recall"),
    "macro_f1": N_("macro F1"),
    "rmse": N_("RMSE"),
    "mae": N_("MAE"),
    "mape": N_("MAPE (%)"),
    "mbe": N_("mean bias"),
    "r2": N_("R²"),
    "coverage": N_("share within the 90 % interval"),
}


@dataclass(frozen=True)
class Validation:
    """How a model did on rows that it had not seen. ``validation["log_loss"]`` looks up a score."""

    rows: int
    folds: int
    main: str
    """The score that decides skill; lower is better."""
    scores: dict[str, float]
    baseline: dict[str, float]
    """The same scores for guessing from the class shares or the mean of the training rows."""
    skilful: bool
    observed: list[Any] = field(repr=False)
    """The target of each row; for classes, its index in ``classes_``."""
    predicted: list[Any] = field(repr=False)

    def __getitem__(self, name: str) -> float:
        return self.scores[name]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def brief(self) -> dict[str, Any]:
        """The scores without the rows."""
        guessed = {f"baseline_{name}": score for name, score in self.baseline.items()}
        return {"rows": self.rows, "folds": self.folds, "skilful": self.skilful, **self.scores, **guessed}

    def __str__(self) -> str:
        scores = _("On {rows} held-out rows, {score} is {value:.3f}; guessing gives {guess:.3f}.").format(
            rows=self.rows,
            score=_(SCORE_LABELS[self.main]),
            value=self.scores[self.main],
            guess=self.baseline[self.main],
        )
        verdict = (
            _("The model beats guessing.") if self.skilful else _("The model has no demonstrated skill.")
        )
        return f"{scores} {verdict}"


def twin_groups(matrix: Floats, *labels: ArrayLike | None) -> Integers:
    """One number per set of rows that must be held out together: equal rows, and rows that share a label."""
    count = len(matrix)
    keys = [np.unique(np.nan_to_num(matrix, nan=np.inf), axis=0, return_inverse=True)[1].ravel()]
    keys += [
        np.unique(np.asarray(key).astype(str), return_inverse=True)[1] for key in labels if key is not None
    ]
    rows = np.tile(np.arange(count), len(keys))
    hubs = np.concatenate([(number + 1) * count + key for number, key in enumerate(keys)])
    size = (len(keys) + 1) * count
    graph = coo_array((np.ones(len(rows)), (rows, hubs)), shape=(size, size))
    return np.unique(connected_components(graph, directed=False)[1][:count], return_inverse=True)[1]


def deal_folds(groups: Integers, strata: ArrayLike, count: int, random_state: int | None) -> Integers:
    """The fold of each row: groups are ordered by stratum or target, and dealt out like cards.

    With as many folds as groups, this is leave-one-out.
    """
    rng = np.random.default_rng(random_state)
    level = np.bincount(groups, np.asarray(strata, dtype=float)) / np.bincount(groups)
    order = np.lexsort((rng.random(len(level)), level))
    count = min(count, len(level))
    rounds = np.concatenate([rng.permutation(count) for _round in range(-(-len(level) // count))])
    fold_of_group = np.empty(len(level), dtype=np.int64)
    fold_of_group[order] = rounds[: len(level)]
    return fold_of_group[groups]


def out_of_fold(
    fit_and_predict: Callable[[Integers, Integers], Floats], folds: Integers, progress: Progress = silent
) -> Floats:
    """Call ``fit_and_predict(training rows, held-out rows)`` for each fold; answers come in row order."""
    answers = []
    numbers = np.unique(folds)
    for done, fold in enumerate(numbers):
        progress(_("Validating the model"), done, len(numbers))
        answers.append(fit_and_predict(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)))
    return np.concatenate(answers)[np.argsort(np.argsort(folds, kind="stable"))]


def class_shares(classes: Integers, count: int) -> Floats:
    """With half a row added to each class, so that a class not yet seen is not ruled out."""
    return (np.bincount(classes, minlength=count) + 0.5) / (len(classes) + 0.5 * count)


def class_scores(classes: Integers, probabilities: Floats) -> dict[str, float]:
    count = probabilities.shape[1]
    chosen = probabilities.argmax(axis=1)
    hits = np.bincount(classes[chosen == classes], minlength=count)
    named, present = np.bincount(chosen, minlength=count), np.bincount(classes, minlength=count)
    seen = named + present > 0
    return {
        "log_loss": float(log_losses(classes, probabilities).mean()),
        "accuracy": float(np.mean(chosen == classes)),
        "confidence": float(probabilities.max(axis=1).mean()),
        "macro_precision": float((hits / np.maximum(named, 1))[seen].mean()),
        "macro_recall": float((hits / np.maximum(present, 1))[seen].mean()),
        "macro_f1": float((2 * hits[seen] / (named + present)[seen]).mean()),
    }


def log_losses(classes: Integers, probabilities: Floats) -> Floats:
    return -np.log(np.maximum(probabilities[np.arange(len(classes)), classes], SMALLEST_PROBABILITY))


def regression_scores(observed: Floats, predicted: Floats) -> dict[str, float]:
    """MAPE is left out where a target is zero, and R² where all targets are equal."""
    error = predicted - observed
    scores = {"rmse": np.sqrt(np.mean(error**2)), "mae": np.abs(error).mean(), "mbe": error.mean()}
    if np.all(observed != 0):
        scores["mape"] = 100 * np.abs(error / observed).mean()
    if np.ptp(observed) > 0:
        scores["r2"] = 1 - np.mean(error**2) / observed.var()
    return {name: float(score) for name, score in scores.items()}


def validate_classes(
    classes: Integers, probabilities: Floats, folds: Integers, groups: Integers
) -> Validation:
    """Score out-of-fold class probabilities against the class shares of the same training rows."""
    count = probabilities.shape[1]
    guessed = out_of_fold(
        lambda train, held: np.tile(class_shares(classes[train], count), (len(held), 1)), folds
    )
    return Validation(
        rows=len(classes),
        folds=len(np.unique(folds)),
        main="log_loss",
        scores=class_scores(classes, probabilities),
        baseline=class_scores(classes, guessed),
        skilful=beats_baseline(log_losses(classes, probabilities), log_losses(classes, guessed), groups),
        observed=classes.tolist(),
        predicted=probabilities.tolist(),
    )
