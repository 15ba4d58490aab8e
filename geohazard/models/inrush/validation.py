"""Held-out scores of a predicted probability, by k-fold, leave-one-out or hold-out."""

from dataclasses import replace

import numpy as np

from geohazard.errors import InputError
from geohazard.learning.arrays import Floats, Integers
from geohazard.learning.validation import Validation, log_losses, regression_scores, validate
from geohazard.models.inrush.target import is_binary
from geohazard.terms.folds import ALWAYS_TRAINING, deal_folds, splits
from geohazard.terms.text import _

MIN_TRAINING_ROWS = 6
MIN_EVENTS = 3


def validation_folds(cv: int | str, target: Floats, groups: Integers, random_state: int | None) -> Integers:
    """The fold of each row. A group is never split, so "loo" leaves out a group at a time."""
    count = {"loo": len(target), "holdout": 5}.get(str(cv), cv)
    if not isinstance(count, int | np.integer) or count < 2:
        raise InputError(_("cv must be 2 folds or more, 'loo', 'holdout', or 0 for no validation."))
    folds = deal_folds(groups, target, count, random_state)
    if cv == "holdout":
        folds[folds > 0] = ALWAYS_TRAINING
    if min(len(train) for train, _held in splits(folds)) < MIN_TRAINING_ROWS:
        raise InputError(
            _(
                "Nearly all rows are equal or belong to one group, which leaves too few to train on "
                "when it is held out. Group the rows more finely."
            )
        )
    return folds


def score_held_out(predicted: Floats, target: Floats, groups: Integers, folds: Integers) -> Validation:
    """Score out-of-fold probabilities: outcomes as two classes, and any other target as a quantity."""
    if is_binary(target):
        target, predicted = target.astype(int), np.column_stack([1 - predicted, predicted])
    validation = validate(target, predicted, folds, groups, probability_scores)
    # With an inrush or two, a model could pass the test by calling everything safe.
    events = validation.rows - np.unique(validation.observed, return_counts=True)[1].max()
    return validation if events >= MIN_EVENTS else replace(validation, skilful=False)


def probability_scores(observed: np.ndarray, predicted: Floats) -> dict[str, float]:
    """The scores of a regression, after the log loss where ``predicted`` has a column for each outcome."""
    if predicted.ndim == 1:
        return regression_scores(observed, predicted)
    log_loss = float(log_losses(observed, predicted).mean())
    return {"log_loss": log_loss} | regression_scores(observed, predicted[:, 1])
