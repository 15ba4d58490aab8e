"""The automatic variogram.

A few dozen points leave the variogram itself uncertain, so the fit is Bayesian: it weighs many variograms
by their likelihood and averages their predictions. It then returns the single variogram whose predictions
are closest to that average, with its sill raised to cover their disagreement. Kriging with the result
costs no more than usual, and its intervals allow for the variogram's own uncertainty.
"""

import dataclasses
import math
from dataclasses import dataclass

import numpy as np

from geohazard.spatial.samples import Samples, extent
from geohazard.spatial.variogram import importance
from geohazard.spatial.variogram.importance import Draws, normalised
from geohazard.spatial.variogram.likelihood import SLOPE_VARIANCE, Candidates, Likelihood
from geohazard.spatial.variogram.model import Variogram
from geohazard.spatial.variogram.prior import Prior

_PRIOR_OF_TREND = 0.15
_SUPPORTED = 0.5
"""The posterior probability from which anisotropy or a trend is taken."""
_CERTAIN = 0.99
_NARROW = 0.5
_SURE = 0.9
_MARKED_RATIO = 0.7
"""Short of sure, anisotropy must also be this marked. Draws that disagree on its direction cancel out."""
_DRAWS_PER_ROUND = 96
_HALF_THE_DRAWS_FROM = 120
"""So many samples make each draw dear, and the posterior close to normal."""
_AVERAGED = 48
_PROBES = 64


def fit_variogram(samples: Samples, given: Variogram, trend: bool | None) -> tuple[Variogram, bool]:
    """Fill in what ``given`` leaves open. A ``trend`` of None is decided too."""
    if given.complete:
        return given, bool(trend)
    unit = float(samples.values.var(axis=0).mean() if np.ptp(samples.values, axis=0).any() else 0.0)
    unit = unit or float(samples.error_variance.mean())
    if not unit or len(samples) < 2 or given.sill == 0:
        return _without_variation(samples, given), False
    values = (samples.values - samples.values.mean(axis=0)) / math.sqrt(unit)
    standard = Samples(samples.xy - samples.xy.mean(axis=0), values, samples.error_variance / unit)
    return _Posterior(standard, Prior(standard, given, unit), trend).best()


@dataclass(frozen=True)
class _Family:
    """The draws of the isotropic or of the anisotropic variograms, with posterior weights by trend."""

    draws: Draws
    weights: np.ndarray


class _Posterior:
    def __init__(self, samples: Samples, prior: Prior, trend: bool | None) -> None:
        self.samples, self.prior = samples, prior
        self.likelihood = Likelihood(samples, prior.shapes, prior.free_scale)
        chance = _PRIOR_OF_TREND if trend is None else float(trend)
        self.trend_prior = np.log(np.maximum([1 - chance, chance], 1e-300)) * (1 if trend is None else 1e3)
        self.families = self._sample()

    def best(self) -> tuple[Variogram, bool]:
        family, trend = self._supported_family(), self._supports_trend()
        centres = self._centres(family, trend)
        if len(self.likelihood.blocks) > 1:
            # So many samples leave little doubt about the variogram.
            chosen = self.prior(centres[:1])
            return self._variogram(chosen, float(self.likelihood(chosen)[1][0, int(trend)])), trend
        picks = np.unique(_resample(family.weights[:, int(trend)], _AVERAGED // 2))
        options = self.prior(np.vstack([centres, family.draws.points[picks]]))
        options = options[np.argsort(options.shape, kind="stable")]
        probes = _probes(self.samples.xy)
        average, spread = self._averaged(probes)
        mean, variance = self.likelihood.predict(
            options, np.full(len(options), np.inf if trend else 0), probes
        )
        # The Kullback-Leibler divergence from the average, and the scale that makes it least.
        needed = ((spread + ((mean - average) ** 2).mean(axis=2)) / variance).mean(axis=1)
        scale = needed if self.prior.scalable else np.ones(len(options))
        best = int(np.argmin(np.log(scale[:, None] * variance).mean(axis=1) + needed / scale))
        return self._variogram(options[best : best + 1], float(scale[best])), trend

    def _supports_trend(self) -> bool:
        """A slope across a narrow band of points gets carried far beyond them, so it needs firmer proof."""
        across, along = np.linalg.eigvalsh(self.samples.xy.T @ self.samples.xy)
        needed = _CERTAIN if across < _NARROW**2 * along else _SUPPORTED
        return bool(sum(family.weights[:, 1].sum() for family in self.families) > needed)

    def _supported_family(self) -> _Family:
        plain, stretched = self.families[0], self.families[-1]
        chance = stretched.weights.sum()
        if chance <= _SUPPORTED:
            return plain
        centre = stretched.weights.sum(axis=1) @ stretched.draws.points / chance
        return stretched if chance > _SURE or self.prior(centre[None]).ratio[0] < _MARKED_RATIO else plain

    def _sample(self) -> list[_Family]:
        def evaluate(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            log_likelihood, scale = self.likelihood(self.prior(points))
            return log_likelihood + self.trend_prior, scale

        given, size = self.prior.given, self.prior.dimensions
        draws = _DRAWS_PER_ROUND // (2 if len(self.samples) >= _HALF_THE_DRAWS_FROM else 1)
        plain = importance.sample(evaluate, np.zeros(size), 1.5 * np.eye(size), draws)
        collinear = self.likelihood.terms < 3
        if given.ratio == 1 or given.fixes("ratio", "azimuth") or (collinear and not given.ratio < 1):
            return [_Family(plain, normalised(plain.log_weights))]
        mean, covariance = np.zeros(size + 2), np.eye(size + 2)
        combined = np.logaddexp.reduce(plain.log_weights, axis=1)
        mean[:size], covariance[:size, :size] = importance.fitted_normal(plain.points, combined)
        stretched = importance.sample(evaluate, mean, covariance, draws)
        if given.fixes("ratio") or given.fixes("azimuth"):
            return [_Family(stretched, normalised(stretched.log_weights))]
        # The two are equally likely beforehand.
        weights = normalised(np.vstack([plain.log_weights, stretched.log_weights]))
        return [
            _Family(plain, weights[: len(plain.points)]),
            _Family(stretched, weights[len(plain.points) :]),
        ]

    def _centres(self, family: _Family, trend: bool) -> np.ndarray:
        """The posterior mean within each shape, the likeliest shape first."""
        points, weights = family.draws.points, normalised(family.draws.log_weights[:, int(trend)])
        shape = self.prior(points).shape
        mass = np.bincount(shape, weights)
        likely = [index for index in np.argsort(-mass) if mass[index] > 0.02]
        return np.array([(weights * (shape == index)) @ points / mass[index] for index in likely])

    def _averaged(self, probes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the variance of the posterior predictive distribution."""
        candidates = Candidates.joined([self.prior(family.draws.points) for family in self.families])
        order = np.argsort(candidates.shape, kind="stable")
        weights = np.vstack([family.weights for family in self.families])[order]
        scales = np.vstack([family.draws.results for family in self.families])[order]
        picks, repeats = np.unique(_resample(weights.T.ravel(), _AVERAGED), return_counts=True)
        trend, rows = np.divmod(picks, len(order))
        mean, variance = self.likelihood.predict(candidates[order[rows]], trend * SLOPE_VARIANCE, probes)
        shares = repeats / _AVERAGED
        average = np.tensordot(shares, mean, 1)
        return average, shares @ (variance * scales[rows, trend, None] + ((mean - average) ** 2).mean(axis=2))

    def _variogram(self, chosen: Candidates, scale: float) -> Variogram:
        model, smoothness = self.prior.shapes[chosen.shape[0]]
        fitted = Variogram(
            model,
            range=chosen.range[0],
            psill=chosen.psill[0] * scale * self.prior.unit,
            nugget=chosen.nugget[0] * scale * self.prior.unit,
            azimuth=math.degrees(chosen.azimuth[0]) % 180,
            ratio=chosen.ratio[0],
            smoothness=smoothness,
        )
        return _keeping(self.prior.given, fitted)


def _keeping(given: Variogram, fitted: Variogram) -> Variogram:
    kept = {name: value for name, value in given.to_dict().items() if name != "model"}
    return dataclasses.replace(fitted, **kept)


def _without_variation(samples: Samples, given: Variogram) -> Variogram:
    model = "exponential" if given.model == "auto" else given.model
    return _keeping(given, Variogram(model, range=extent(samples.xy) or 1.0, psill=0, nugget=0))


def _resample(weights: np.ndarray, count: int) -> np.ndarray:
    cumulative = np.cumsum(weights)
    return np.searchsorted(cumulative, (np.arange(count) + 0.5) / count * cumulative[-1])


def _probes(centred: np.ndarray) -> np.ndarray:
    """Positions like those that get estimated: half spread over the area, half among the samples."""
    variances, directions = np.linalg.eigh(centred.T @ centred / len(centred))
    uniform = importance.even_uniform(0, _PROBES // 2, 3) - 0.5
    spread = (uniform[:, :2] * np.sqrt(12 * np.maximum(variances, 0))) @ directions.T
    anchors = centred[np.lexsort(centred.T)][((uniform[:, 2] + 0.5) * len(centred)).astype(int)]
    return np.vstack([spread, anchors + 2 * spread / math.sqrt(len(centred))])
