"""The default source classifier: kernel, mixture and linear discriminants, pooled by held-out evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from geohazard.learning.arrays import Floats, Integers, in_blocks, safe_std
from geohazard.learning.discriminants import LinearDiscriminant, MixtureDiscriminant
from geohazard.learning.kernel_logistic import KernelLogistic
from geohazard.learning.open_set import plausible_limits
from geohazard.learning.pooling import pool, pooling_weights
from geohazard.models.source.views import Views

Learner = KernelLogistic | MixtureDiscriminant | LinearDiscriminant

# Each member's learner, its view, and its expected weight on a large table and on a very small one.
_MEMBERS: tuple[tuple[type[Learner], str, float, float], ...] = (
    (KernelLogistic, "roots", 0.37, 0.15),
    (MixtureDiscriminant, "logs", 0.42, 0.15),
    (MixtureDiscriminant, "shares", 0.25, 0.10),
    (LinearDiscriminant, "plain", 0.0, 0.45),
    (LinearDiscriminant, "ratios", 0.0, 0.05),
    (LinearDiscriminant, "steep_logs", 0.0, 0.0),
)
_SMALL_TABLE = 70
# Held-out rows often share a sampling place with training rows, and a new inrush does not.
_TEMPERING = 0.91
_CONSTANT_FACTOR_STD = 1e30  # the spread given to a factor that never varied
_BLOCK = 64  # rows at once: the mixtures' arrays stay in cache


@dataclass(frozen=True)
class Member:
    view: str
    centre: Floats
    std: Floats
    learner: Learner
    kind: str

    def probabilities(self, views: dict[str, Floats]) -> Floats:
        return in_blocks(self.learner.probabilities, (views[self.view] - self.centre) / self.std, _BLOCK)


@dataclass(frozen=True)
class Ensemble:
    """The members, fitted on one set of rows. ``seen`` marks the sources that those rows hold."""

    views: Views
    members: list[Member]
    seen: np.ndarray

    @classmethod
    def fit(
        cls, matrix: Floats, classes: Integers, count: int, keys: Sequence[str], seed: int | None
    ) -> "Ensemble":
        views, rng = Views.fit(matrix, keys), np.random.default_rng(seed)
        codes, features, members = np.unique(classes, return_inverse=True)[1], views.all(matrix), []
        for learner, view, *_weights in _MEMBERS:
            centre = features[view].mean(axis=0)
            std = np.where(np.ptp(features[view], axis=0) > 0, safe_std(features[view]), _CONSTANT_FACTOR_STD)
            fitted = learner.fit((features[view] - centre) / std, codes, rng)
            members.append(Member(view, centre, std, fitted, learner.__name__))
        return Ensemble(views, members, np.bincount(classes, minlength=count) > 0)

    def member_probabilities(self, matrix: Floats) -> Floats:
        """Probabilities shaped (members, rows, sources)."""
        features = self.views.all(matrix)
        by_member = np.zeros((len(self.members), len(matrix), len(self.seen)))
        by_member[:, :, self.seen] = [member.probabilities(features) for member in self.members]
        return by_member


@dataclass(frozen=True)
class PooledClassifier(Ensemble):
    weights: Floats
    limits: Floats
    """The probability below which each source is ruled out."""

    @classmethod
    def calibrate(cls, ensemble: Ensemble, by_member: Floats, classes: Integers) -> Self:
        """Weigh the members by their ``by_member`` of held-out rows, shaped (rows, members, sources)."""
        large, small = np.array([member[2:] for member in _MEMBERS]).T
        expected = large + (small - large) / (1 + (len(classes) / _SMALL_TABLE) ** 3)
        # A source that its fold did not hold says nothing about the members.
        usable = by_member[np.arange(len(classes)), :, classes].any(axis=1)
        by_member, classes = by_member[usable].swapaxes(0, 1), classes[usable]
        # Whether the ions scatter by amounts or by factors shows even in a few rows.
        views = np.array([member[1] for member in _MEMBERS])
        trade = 0.3 * expected[views == "plain"] * ((views == "steep_logs") * 1.0 - (views == "plain"))
        weights = _TEMPERING * pooling_weights(by_member, classes, expected, trade)
        return cls(
            **vars(ensemble), weights=weights, limits=plausible_limits(classes, pool(by_member, weights))
        )

    def probabilities(self, matrix: Floats) -> Floats:
        return pool(self.member_probabilities(matrix), self.weights)
