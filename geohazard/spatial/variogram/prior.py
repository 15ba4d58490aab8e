"""What is believed of a variogram before the values are seen: weak, and tied to the area sampled."""

import math

import numpy as np
from scipy.special import ndtri

from geohazard.spatial.faulting.network import Network
from geohazard.spatial.samples import Samples
from geohazard.spatial.variogram.likelihood import Candidates, Shape
from geohazard.spatial.variogram.model import FIT, Variogram, correlate

# Rough to smooth: each shape's prior probability, and the share of its range at which correlation halves.
_SHAPES: dict[Shape, tuple[float, float]] = {
    ("exponential", FIT): (0.60, 0.231),
    ("spherical", FIT): (0.10, 0.347),
    ("matern", 1.5): (0.24, 0.323),
    ("matern", 2.5): (0.05, 0.347),
    ("gaussian", FIT): (0.01, 0.476),
}
# Normal priors, as (mean, standard deviation).
_LOG_HALVING_DISTANCE = (math.log(0.3), 1.1)
_LOGIT_NUGGET_SHARE = (-2.0, 1.8)
_LOG_VARIANCE_SPREAD = 1.2
_LOG_RATIO_SPREAD = 0.5
_LOG_JUMP = (0.0, 1.7)
"""Of a fault's usual jump, beside the standard deviation of the field between the faults."""
_LOG_VARIATION = (math.log(0.2), 0.9)
"""Of a jump's variation along its fault, as a share of it."""
_NO_JUMP_BELOW = -0.25
"""A standard score: four times in ten, the faults do not show in a field at all."""
_LARGEST_JUMP = 1e3
_LEAST_NUGGET_SHARE = 1e-6
_LEAST_RATIO = 0.05
# Typical distances between two points of an area, as shares of their root mean square.
_LAGS = np.array([0.3, 0.65, 0.95, 1.45])


class Prior:
    """Turns standard normal coordinates into variograms that keep what the user fixed.

    The coordinates are shape, range, nugget, then the variance if it cannot be integrated out, then up
    to three for faults, then two for anisotropy if there is any.
    The samples' values have unit variance; ``unit`` is their former one.
    """

    def __init__(
        self, samples: Samples, given: Variogram, unit: float, network: Network | None = None
    ) -> None:
        self.given, self.unit = given, unit
        self.scalable = not (given.psill > 0 or given.nugget > 0)
        self.free_scale = self.scalable and not samples.error_variance.any()
        self._of_variogram = 3 if self.free_scale else 4
        self._of_faults = np.zeros(0, bool)
        if network is not None:
            self._of_faults = np.array(
                [network.parting.any(), not network.parting.all(), network.varying.any()]
            )
        self.dimensions = self._of_variogram + int(self._of_faults.sum())
        choices = {shape: terms for shape, terms in _SHAPES.items() if given.model in ("auto", shape[0])}
        if given.fixes("smoothness"):
            choices = {("matern", given.smoothness): (1.0, 0.3)}
        self.shapes = list(choices)
        probabilities, self._halving = np.array(list(choices.values())).T
        self._thresholds = ndtri(np.cumsum(probabilities)[:-1] / probabilities.sum())
        # A median, so that one stray point does not set the scale.
        offsets = samples.xy - np.median(samples.xy, axis=0)
        radius = np.hypot(*offsets.T)
        self._length = math.sqrt(2 * np.mean(np.minimum(radius, 20 * np.percentile(radius, 75)) ** 2))

    def __call__(self, points: np.ndarray) -> Candidates:
        given, count = self.given, len(points)
        shape = np.searchsorted(self._thresholds, points[:, 0])
        azimuth, ratio = self._anisotropy(points[:, self.dimensions :])
        mean, spread = _LOG_HALVING_DISTANCE
        # The prior is on the geometric mean of the two ranges.
        middle = self._length * np.exp(mean + spread * np.clip(points[:, 1], -9, 4)) / self._halving[shape]
        if given.fixes("range"):
            middle = given.range * np.sqrt(ratio)
        # Within the area, a long range lets only part of the partial sill show as variance.
        seen = np.empty(count)
        for index in np.unique(shape):
            squared = (self._length * _LAGS / middle[shape == index, None]) ** 2
            seen[shape == index] = 1 - correlate(squared, *self.shapes[index]).mean(axis=1)
        seen = np.maximum(seen, 1e-4)
        mean, spread = _LOGIT_NUGGET_SHARE
        share = 1 / (1 + np.exp(-np.clip(mean + spread * points[:, 2], math.log(_LEAST_NUGGET_SHARE), 12)))
        variance = np.ones(count) if self.free_scale else np.exp(_LOG_VARIANCE_SPREAD * points[:, 3])
        psill = _unless_fixed(variance * (1 - share) / seen, given.psill / self.unit)
        nugget = _unless_fixed(variance * share, given.nugget / self.unit)
        major = _unless_fixed(middle / np.sqrt(ratio), given.range)
        variance = psill * seen + nugget
        return Candidates(
            shape, major, psill, nugget, azimuth, ratio, variance, by_kind(self.jumps(points), variance)
        )

    def jumps(self, points: np.ndarray) -> np.ndarray:
        """Squared: the usual jump of the parting faults and of the others, and the share that varies."""
        scores = np.zeros((len(points), len(self._of_faults)))
        if not scores.size:
            return scores
        scores[:, self._of_faults] = points[:, self._of_variogram : self.dimensions]
        mean, spread = np.transpose([_LOG_JUMP, _LOG_JUMP, _LOG_VARIATION])
        sizes = np.minimum(np.exp(mean + spread * scores), [_LARGEST_JUMP, _LARGEST_JUMP, 1])
        sizes[:, :2][scores[:, :2] < _NO_JUMP_BELOW] = 1 / _LARGEST_JUMP
        return sizes**2

    def _anisotropy(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The pair's direction is twice the azimuth, and its length gives the ratio."""
        given = self.given
        if not points.shape[1]:
            azimuth, ratio = np.zeros(len(points)), np.ones(len(points))
        else:
            azimuth = np.arctan2(points[:, 1], points[:, 0]) / 2
            ratio = np.maximum(np.exp(-_LOG_RATIO_SPREAD * np.hypot(*points.T)), _LEAST_RATIO)
        return _unless_fixed(azimuth, math.radians(given.azimuth)), _unless_fixed(ratio, given.ratio)


def by_kind(jumps: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """The variances of a network's kinds of displacement, from ``Prior.jumps`` and the field's variance."""
    return variance[:, None] * np.hstack([jumps[:, :2], jumps[:, :2] * jumps[:, 2:]])


def _unless_fixed(drawn: np.ndarray, fixed: float) -> np.ndarray:
    return drawn if math.isnan(fixed) else np.full(len(drawn), fixed)
