"""Out-of-sample scores, each beside the score of guessing, and the test of whether they differ."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geohazard.terms.folds import deal_folds, group_rows, out_of_fold
from geohazard.terms.skill import beats_baseline
from geohazard.terms.text import N_, _

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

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
