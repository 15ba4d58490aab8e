"""XGBoost and smooth learners, weighted by how they predict held-out rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.optimize import nnls
from scipy.special import expit, logit

from geohazard.learning.arrays import Floats, Integers, safe_std
from geohazard.learning.link import STRAIGHT, padded_expit, padded_logit, rarity
from geohazard.learning.monotone.effects import Effects, fit_effects
from geohazard.learning.monotone.process import Process, fit_process
from geohazard.learning.trees import Trees, grow, training_matrix
from geohazard.terms.folds import out_of_fold
from geohazard.terms.progress import Progress, silent

_SMOOTH: dict[str, Callable[..., Process | Effects]] = {
    "ridge": partial(fit_process, relevance_std=0, straight=True),
    "even_process": partial(fit_process, relevance_std=0),
    "selective_process": partial(fit_process, relevance_std=1.5),
    "effects": fit_effects,
}
_PRIOR_SHARES = {"mean": 4.0, "ridge": 2.0, "xgboost": 2.0}  # the other members have 1
_LOGIT_PADDING = 0.03
_OUTCOME_LOGITS = 2.0  # the spread of log odds that the learners' priors take as one unit
_NEWTON_STEPS = 4
_STACKING_PENALTY = 25.0


@dataclass(frozen=True)
class Member:
    """One learner. Its output times ``scale``, plus ``offset``, is a padded logit."""

    name: str
    learner: Process | Effects | Trees
    offset: float
    scale: float
    padding: float

    def __call__(self, features: Floats) -> Floats:
        return padded_expit(self.offset + self.scale * self.learner(features), self.padding)


@dataclass(frozen=True)
class Blend:
    """A weighted mean of members' probabilities, on standardised features."""

    centre: Floats
    spread: Floats
    members: list[Member]
    weights: Floats

    def __call__(self, features: Floats) -> Floats:
        standard = (features - self.centre) / self.spread
        shares = zip(self.members, self.weights, strict=True)
        return np.sum([weight * member(standard) for member, weight in shares], axis=0)

    def shares(self) -> dict[str, float]:
        """The weight of each kind of learner."""
        shares = dict.fromkeys(["mean", *_SMOOTH, "xgboost"], 0.0)
        for member, weight in zip(self.members, self.weights, strict=True):
            shares[member.name] += float(weight)
        return shares


def fit_blend(
    features: Floats,
    target: Floats,
    rising: np.ndarray,
    folds: Integers,
    binary: bool,
    random_state: int | None,
    progress: Progress = silent,
) -> tuple[Blend, Floats]:
    """The blend, and what it predicts for each row when that row's fold is held out.

    The target holds probabilities, or outcomes of 0 and 1 if ``binary``. The prediction never falls
    as a ``rising`` feature rises.
    """
    centre, spread = features.mean(axis=0), safe_std(features)
    standard = (features - centre) / spread

    def fit(rows: Integers) -> list[Member]:
        smooth = _outcome_members if binary else _probability_members
        boosted = _boosted_member(standard[rows], target[rows], rising, binary, random_state)
        level = _event_share(target[rows]) if binary else float(target[rows].mean())
        mean = Member(
            "mean", Process.flat(features.shape[1]), float(padded_logit(level, STRAIGHT)), 1.0, STRAIGHT
        )
        return [mean, *smooth(standard[rows], target[rows], rising), boosted]

    held_out = out_of_fold(
        lambda train, held: np.column_stack([member(standard[held]) for member in fit(train)]),
        folds,
        progress,
    )
    members = fit(np.arange(len(target)))
    weights = _stack(held_out - target[:, None], [_PRIOR_SHARES.get(member.name, 1.0) for member in members])
    members = [member for member, weight in zip(members, weights, strict=True) if weight]
    return Blend(centre, spread, members, weights[weights > 0]), held_out @ weights


def _probability_members(features: Floats, target: Floats, rising: np.ndarray) -> list[Member]:
    """Each smooth learner twice: on the probability itself, and on its logit."""
    members = []
    for padding in (STRAIGHT, _LOGIT_PADDING * rarity(target)):
        response, offset, scale = _standard_logits(target, padding)
        for name, fit in _SMOOTH.items():
            members.append(Member(name, fit(features, response, rising, None), offset, scale, padding))
    return members


def _outcome_members(features: Floats, target: Floats, rising: np.ndarray) -> list[Member]:
    """Each smooth learner as a logistic model, by iteratively reweighted least squares."""
    offset = float(logit(_event_share(target)))
    members = []
    for name, fit in _SMOOTH.items():
        score = np.full(len(target), offset)
        for _step in range(_NEWTON_STEPS):
            chance = expit(score)
            weight = np.maximum(chance * (1 - chance), 0.02)  # keeps a surprising row from throwing the step
            response = (score - offset + (target - chance) / weight) / _OUTCOME_LOGITS
            learner = fit(features, response, rising, 1 / (weight * _OUTCOME_LOGITS**2))
            score = offset + _OUTCOME_LOGITS * learner(features)
        members.append(Member(name, learner, offset, _OUTCOME_LOGITS, 0.0))
    return members


def _boosted_member(
    features: Floats, target: Floats, rising: np.ndarray, binary: bool, random_state: int | None
) -> Member:
    rows = len(target)
    params = {
        "n_estimators": int(np.clip(rows // 2, 60, 150)),
        "max_depth": 2 if rows < 80 else 3 if rows < 200 else 4,
        "learning_rate": 0.15 if rows < 200 else 0.1,
        "subsample": 0.8,
        "monotone_constraints": str(tuple(rising.astype(int).tolist())),
        "seed": random_state or 0,
    }
    if binary:
        params |= {"objective": "binary:logistic", "base_score": _event_share(target), "max_depth": 2}
        params |= {"min_child_weight": 0.5, "learning_rate": 0.06}
        return Member("xgboost", grow(training_matrix(features, target), params), 0.0, 1.0, 0.0)
    response, offset, scale = _standard_logits(target, STRAIGHT)
    return Member("xgboost", grow(training_matrix(features, response), params), offset, scale, STRAIGHT)


def _standard_logits(target: Floats, padding: float) -> tuple[Floats, float, float]:
    """The standardised padded logits, their mean and their standard deviation."""
    logits = padded_logit(target, padding)
    offset, scale = float(logits.mean()), max(float(logits.std()), 1e-9)
    return (logits - offset) / scale, offset, scale


def _event_share(target: Floats) -> float:
    return float((target.sum() + 0.5) / (len(target) + 1))


def _stack(errors: Floats, prior: list[float]) -> Floats:
    """Weights, none negative and one in all, of least squared error.

    A few dozen errors cannot settle them, so they are pulled towards shares that follow from the
    ``prior`` and from how each member does alone.
    """
    losses = (errors**2).mean(axis=0) + 1e-24
    shares = prior * (losses.min() / losses) ** 4 + 1e-12
    penalty = np.sqrt(_STACKING_PENALTY * shares.mean() / shares)
    system = np.vstack([errors / np.sqrt(losses.min()), np.diag(penalty), np.ones(len(prior))])
    # The loss is homogeneous in the weights, so a loose row for their sum gives the exact direction.
    weights = nnls(system, np.r_[np.zeros(len(system) - 1), 1.0])[0]
    weights[weights < 0.01 * weights.sum()] = 0
    return weights / weights.sum()
