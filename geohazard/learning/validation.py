"""Out-of-sample scores, each beside the score of guessing, and the test of whether they differ."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from geohazard.learning.arrays import Floats, Integers
from geohazard.terms.folds import ALWAYS_TRAINING, deal_folds, group_rows, out_of_fold, splits
from geohazard.terms.skill import beats_baseline
from geohazard.terms.text import N_, _

__all__ = ["deal_folds", "out_of_fold"]
twin_groups = group_rows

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


def class_shares(classes: Integers, count: int) -> Floats:
    """Each class's share of the rows, with half a row added so that a class not yet seen is not ruled out."""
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
    """RMSE, MAE and mean bias; MAPE unless a target is zero; and R² unless all targets are equal."""
    error = predicted - observed
    scores = {"rmse": np.sqrt(np.mean(error**2)), "mae": np.abs(error).mean(), "mbe": error.mean()}
    if np.all(observed != 0):
        scores["mape"] = 100 * np.abs(error / observed).mean()
    if np.ptp(observed) > 0:
        scores["r2"] = 1 - np.mean(error**2) / observed.var()
    return {name: float(score) for name, score in scores.items()}


def baseline_predictions(observed: np.ndarray, folds: Integers, classes: int = 0) -> Floats:
    """For each held-out row, the mean of its training rows or, given a number of classes, their shares."""

    def guess(train: Integers, held: Integers) -> Floats:
        usual = class_shares(observed[train].astype(int), classes) if classes else observed[train].mean()
        return np.repeat([usual], len(held), axis=0)

    return out_of_fold(guess, folds)


def validate(
    observed: np.ndarray,
    predicted: Floats,
    folds: Integers,
    groups: Integers,
    scores: Callable[[np.ndarray, Floats], dict[str, float]] = class_scores,
) -> Validation:
    """Score out-of-fold predictions of a quantity, or rows of class probabilities, against the baseline."""
    classes, held = predicted.shape[1] if predicted.ndim == 2 else 0, folds != ALWAYS_TRAINING
    guessed = baseline_predictions(observed, folds, classes)[held]
    observed, predicted, groups = observed[held], predicted[held], groups[held]
    loss, baseline_loss = (
        log_losses(observed, each) if classes else (each - observed) ** 2 for each in (predicted, guessed)
    )
    return Validation(
        rows=len(observed),
        folds=len(splits(folds)),
        main="log_loss" if classes else "rmse",
        scores=scores(observed, predicted),
        baseline=scores(observed, guessed),
        skilful=beats_baseline(loss, baseline_loss, np.unique(groups, return_inverse=True)[1]),
        observed=observed.tolist(),
        predicted=predicted.tolist(),
    )
