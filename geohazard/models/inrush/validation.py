"""Held-out scores of a predicted probability, by k-fold, leave-one-out or hold-out."""

import numpy as np

from geohazard.errors import InputError
from geohazard.learning.validation import (
    Floats,
    Integers,
    Validation,
    class_shares,
    log_losses,
    regression_scores,
)
from geohazard.models.inrush.target import is_binary
from geohazard.terms.folds import ALWAYS_TRAINING, deal_folds, out_of_fold, splits
from geohazard.terms.skill import beats_baseline
from geohazard.terms.text import _

LEAST_TRAINING_ROWS = 6
LEAST_EVENTS = 3


def validation_folds(cv: int | str, target: Floats, groups: Integers, random_state: int | None) -> Integers:
    """The fold of each row. A group is never split, so "loo" leaves out a group at a time."""
    count = {"loo": len(target), "holdout": 5}.get(str(cv), cv)
    if not isinstance(count, int | np.integer) or count < 2:
        raise InputError(_("cv must be 2 folds or more, 'loo', 'holdout', or 0 for no validation."))
    folds = deal_folds(groups, target, count, random_state)
    if cv == "holdout":
        folds[folds > 0] = ALWAYS_TRAINING
    if min(len(train) for train, _held in splits(folds)) < LEAST_TRAINING_ROWS:
        raise InputError(
            _(
                "Nearly all rows are equal or belong to one group, which leaves too few to train on "
                "when it is held out. Group the rows more finely."
            )
        )
    return folds


def guesses(target: Floats, folds: Integers) -> Floats:
    """For each held-out row, the mean or the share of inrushes in its training rows."""

    def guess(train: Integers, held: Integers) -> Floats:
        share = class_shares(target[train].astype(int), 2)[1] if is_binary(target) else target[train].mean()
        return np.full(len(held), share)

    return out_of_fold(guess, folds)


def score_held_out(predicted: Floats, target: Floats, groups: Integers, folds: Integers) -> Validation:
    """Score out-of-fold probabilities against ``guesses``."""
    binary, scored = is_binary(target), ~np.isnan(predicted)
    observed, predicted, guessed = target[scored], predicted[scored], guesses(target, folds)[scored]
    loss, baseline_loss = (_losses(observed, chance, binary) for chance in (predicted, guessed))
    # With an inrush or two, a model could pass the test by calling everything safe.
    varied = len(observed) - np.unique(observed, return_counts=True)[1].max() >= LEAST_EVENTS
    return Validation(
        rows=len(observed),
        folds=len(splits(folds)),
        main="log_loss" if binary else "rmse",
        scores=probability_scores(observed, predicted, binary),
        baseline=probability_scores(observed, guessed, binary),
        skilful=bool(varied)
        and beats_baseline(loss, baseline_loss, np.unique(groups[scored], return_inverse=True)[1]),
        observed=(observed.astype(int) if binary else observed).tolist(),
        predicted=(np.column_stack([1 - predicted, predicted]) if binary else predicted).tolist(),
    )


def probability_scores(observed: Floats, predicted: Floats, binary: bool) -> dict[str, float]:
    scores = regression_scores(observed, predicted)
    return {"log_loss": float(_losses(observed, predicted, binary).mean()), **scores} if binary else scores


def _losses(observed: Floats, chance: Floats, binary: bool) -> Floats:
    if binary:
        return log_losses(observed.astype(int), np.column_stack([1 - chance, chance]))
    return (chance - observed) ** 2
