"""Held-out scores of a predicted probability, by k-fold, leave-one-out or hold-out."""

from collections.abc import Callable

import numpy as np

from geohazard.errors import InputError
from geohazard.learning.validation import (
    Floats,
    Integers,
    Validation,
    beats_baseline,
    class_shares,
    deal_folds,
    log_losses,
    regression_scores,
)
from geohazard.models.inrush.target import is_binary
from geohazard.terms.progress import Progress
from geohazard.terms.text import _

LEAST_TRAINING_ROWS = 6
LEAST_EVENTS = 3
Split = tuple[Integers, Integers]


def validation_splits(
    cv: int | str, target: Floats, groups: Integers, random_state: int | None
) -> list[Split]:
    """Training and held-out rows. A group is never split, so "loo" leaves out a group at a time."""
    if cv == 0:
        return []
    count = {"loo": len(target), "holdout": 5}.get(str(cv), cv)
    if not isinstance(count, int | np.integer) or count < 2:
        raise InputError(_("cv must be 2 folds or more, 'loo', 'holdout', or 0 for no validation."))
    dealt = deal_folds(groups, target, count, random_state)
    numbers = [0] if cv == "holdout" else np.unique(dealt)
    splits = [(np.flatnonzero(dealt != number), np.flatnonzero(dealt == number)) for number in numbers]
    if min(len(train) for train, _held in splits) < LEAST_TRAINING_ROWS:
        raise InputError(
            _(
                "Nearly all rows are equal or belong to one group, which leaves too few to train on "
                "when it is held out. Group the rows more finely."
            )
        )
    return splits


def part_of(progress: Progress, stage: str, done: int, total: int) -> Progress:
    """Shows the steps of an inner task as part ``done`` of ``total``, so that it can be cancelled midway."""
    reached = 0

    def report(_stage: str, step: int, steps: int) -> None:
        nonlocal reached
        reached = max(reached, 100 * step // max(steps, 1))
        progress(stage, 100 * done + reached, 100 * total)

    return report


def validate(
    fit_and_predict: Callable[[Integers, Integers, Progress], Floats],
    target: Floats,
    groups: Integers,
    splits: list[Split],
    progress: Progress,
) -> Validation:
    """Score ``fit_and_predict``, which returns columns of prediction, lower bound and upper bound."""
    answers = held_out_answers(fit_and_predict, splits, len(target), progress, _("Validating the model"))
    validation = score_held_out(answers[:, 0], target, groups, splits)
    if not is_binary(target):
        inside = (answers[:, 1] <= target) & (target <= answers[:, 2])
        validation.scores["coverage"] = float(inside.sum() / validation.rows)
    return validation


def held_out_answers(
    fit_and_predict: Callable[[Integers, Integers, Progress], Floats],
    splits: list[Split],
    rows: int,
    progress: Progress,
    stage: str,
) -> Floats:
    """The answers in row order; NaN for a row that is never held out."""
    parts = [
        fit_and_predict(train, held, part_of(progress, stage, done, len(splits)))
        for done, (train, held) in enumerate(splits)
    ]
    answers = np.full((rows, *parts[0].shape[1:]), np.nan)
    answers[np.concatenate([held for _train, held in splits])] = np.concatenate(parts)
    return answers


def guesses(target: Floats, splits: list[Split]) -> Floats:
    """For each held-out row, the mean or the share of inrushes in its training rows."""
    guessed, binary = np.full(len(target), np.nan), is_binary(target)
    for train, held in splits:
        guessed[held] = class_shares(target[train].astype(int), 2)[1] if binary else target[train].mean()
    return guessed


def score_held_out(predicted: Floats, target: Floats, groups: Integers, splits: list[Split]) -> Validation:
    binary, scored = is_binary(target), ~np.isnan(predicted)
    observed, predicted, guessed = target[scored], predicted[scored], guesses(target, splits)[scored]
    loss, baseline_loss = (_losses(observed, chance, binary) for chance in (predicted, guessed))
    # With an inrush or two, a model could pass the test by calling everything safe.
    varied = len(observed) - np.unique(observed, return_counts=True)[1].max() >= LEAST_EVENTS
    return Validation(
        rows=len(observed),
        folds=len(splits),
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
