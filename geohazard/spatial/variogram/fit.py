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

from geohazard.spatial.faulting.network import Network
from geohazard.spatial.samples import Samples, extent
from geohazard.spatial.variogram import importance
from geohazard.spatial.variogram.importance import Draws, normalised
from geohazard.spatial.variogram.likelihood import SLOPE_VARIANCE, Candidates, Likelihood
from geohazard.spatial.variogram.model import Variogram
from geohazard.spatial.variogram.prior import Prior, by_kind

_PRIOR_OF_TREND = 0.15
_SUPPORTED = 0.5
"""The posterior probability from which anisotropy or a trend is taken."""
_CERTAIN = 0.99
_NARROW = 0.5
_SURE = 0.9
_MARKED_RATIO = 0.7
"""Short of sure, anisotropy must also be this marked. Draws that disagree on its direction cancel out."""
_HALF_THE_DRAWS_FROM = 120
"""So many samples make each draw dear, and the posterior close to normal."""
_CAUTIOUS = 0.7
"""The posterior quantile of the size of the jumps that is used. Too small a size would hide doubt."""


@dataclass(frozen=True)
class Effort:
    draws: int
    """In each round of importance sampling."""
    effective: int
    """The effective number of draws at which sampling stops."""
    averaged: int
    probes: int


THOROUGH = Effort(draws=96, effective=24, averaged=48, probes=64)
QUICK = Effort(draws=40, effective=8, averaged=12, probes=24)
"""For the folds of a validation, whose scores a rougher fit can only worsen."""


@dataclass(frozen=True)
class Fit:
    variogram: Variogram
    trend: bool
    jumps: tuple[float, ...] = ()
    """As ``Prior.jumps``, the first two in the field's units. Empty without faults, or without variation."""


def fit_variogram(
    samples: Samples,
    given: Variogram,
    trend: bool | None,
    network: Network | None = None,
    effort: Effort = THOROUGH,
) -> Fit:
    """Fill in what ``given`` leaves open. A ``trend`` of None is decided too, if anything is open."""
    if given.complete and (network is None or not given.sill):
        return Fit(given, bool(trend))
    unit = float(samples.values.var(axis=0).mean() if np.ptp(samples.values, axis=0).any() else 0.0)
    unit = given.sill if given.complete else unit or float(samples.error_variance.mean())
    if given.complete and len(samples) < 3:
        return Fit(given, bool(trend), (unit, unit, 0.0))
    if not unit or len(samples) < 2 or given.sill == 0:
        return Fit(_without_variation(samples, given), False)
    values = (samples.values - samples.values.mean(axis=0)) / math.sqrt(unit)
    standard = Samples(samples.xy, values, samples.error_variance / unit)
    trend = bool(trend) if given.complete else trend
    return _Posterior(standard, Prior(standard, given, unit, network), trend, network, effort).best()


@dataclass(frozen=True)
class _Family:
    """The draws of the isotropic or of the anisotropic variograms, with posterior weights by trend."""

    draws: Draws
    weights: np.ndarray


class _Posterior:
    def __init__(
        self,
        samples: Samples,
        prior: Prior,
        trend: bool | None,
        network: Network | None = None,
        effort: Effort = THOROUGH,
    ) -> None:
        self.samples, self.prior, self.effort = samples, prior, effort
        self.likelihood = Likelihood(samples, prior.shapes, prior.free_scale, network)
        chance = _PRIOR_OF_TREND if trend is None else float(trend)
        self.trend_prior = np.log(np.maximum([1 - chance, chance], 1e-300)) * (1 if trend is None else 1e3)
        self.families = self._sample()
        self.candidates = Candidates.joined([prior(family.draws.points) for family in self.families])
        self.weights = np.vstack([family.weights for family in self.families])
        self.scales = np.vstack([family.draws.results for family in self.families])
        self.jumps = np.vstack([prior.jumps(family.draws.points) for family in self.families])
        self.usual_jumps = _quantiles(self.jumps, self.weights.sum(axis=1), 0.5)[None]

    def best(self) -> Fit:
        trend, given, jumps = self._supports_trend(), self.prior.given, self.jumps.copy()
        jumps[:, :2] *= (self.candidates.variance * self.scales[:, int(trend)] * self.prior.unit)[:, None]
        sizes = _quantiles(jumps, self.weights.sum(axis=1), _CAUTIOUS)
        return Fit(given if given.complete else self._closest(trend), trend, tuple(sizes.tolist()))

    def _closest(self, trend: bool) -> Variogram:
        family = self._supported_family()
        centres = self._centres(family, trend)
        if len(self.likelihood.blocks) > 1:
            # So many samples leave little doubt about the variogram.
            chosen = self.prior(centres[:1])
            return self._variogram(chosen, float(self.likelihood(chosen)[1][0, int(trend)]))
        picks = np.unique(_resample(family.weights[:, int(trend)], self.effort.averaged // 2))
        options = self.prior(np.vstack([centres, family.draws.points[picks]]))
        options = self._with_usual_jumps(options[np.argsort(options.shape, kind="stable")])
        probes = _probes(self.samples.xy, self.effort.probes)
        average, spread = self._averaged(probes)
        mean, variance = self.likelihood.predict(
            options, np.full(len(options), np.inf if trend else 0), probes
        )
        # The Kullback-Leibler divergence from the average, and the scale that makes it least.
        needed = ((spread + ((mean - average) ** 2).mean(axis=2)) / variance).mean(axis=1)
        scale = needed if self.prior.scalable else np.ones(len(options))
        best = int(np.argmin(np.log(scale[:, None] * variance).mean(axis=1) + needed / scale))
        return self._variogram(options[best : best + 1], float(scale[best]))

    def _supports_trend(self) -> bool:
        """A slope across a narrow band of points gets carried far beyond them, so it needs firmer proof."""
        across, along = np.linalg.eigvalsh(np.cov(self.samples.xy.T))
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
        draws = self.effort.draws
        if len(self.samples) >= _HALF_THE_DRAWS_FROM:
            draws = min(draws, THOROUGH.draws // 2)
        # Faults add coordinates, which makes each effective draw dearer.
        enough = self.effort.effective * (0.6 if self.likelihood.network else 1)
        plain = importance.sample(evaluate, np.zeros(size), 1.5 * np.eye(size), draws, enough)
        collinear = self.likelihood.terms < 3
        if given.ratio == 1 or given.fixes("ratio", "azimuth") or (collinear and not given.ratio < 1):
            return [_Family(plain, normalised(plain.log_weights))]
        mean, covariance = np.zeros(size + 2), np.eye(size + 2)
        combined = np.logaddexp.reduce(plain.log_weights, axis=1)
        mean[:size], covariance[:size, :size] = importance.fitted_normal(plain.points, combined)
        stretched = importance.sample(evaluate, mean, covariance, draws, enough)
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
        candidates = self._with_usual_jumps(self.candidates)
        order = np.argsort(candidates.shape, kind="stable")
        weights, scales = self.weights[order], self.scales[order]
        picks, repeats = np.unique(_resample(weights.T.ravel(), self.effort.averaged), return_counts=True)
        trend, rows = np.divmod(picks, len(order))
        mean, variance = self.likelihood.predict(candidates[order[rows]], trend * SLOPE_VARIANCE, probes)
        shares = repeats / self.effort.averaged
        average = np.tensordot(shares, mean, 1)
        return average, shares @ (variance * scales[rows, trend, None] + ((mean - average) ** 2).mean(axis=2))

    def _with_usual_jumps(self, candidates: Candidates) -> Candidates:
        """Doubt about a jump that no hole sees must not raise the sill of the whole field."""
        return dataclasses.replace(candidates, jumps=by_kind(self.usual_jumps, candidates.variance))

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


def _quantiles(columns: np.ndarray, weights: np.ndarray, probability: float) -> np.ndarray:
    return np.array(
        [np.quantile(each, probability, weights=weights, method="inverted_cdf") for each in columns.T]
    )


def _probes(xy: np.ndarray, count: int) -> np.ndarray:
    """Positions like those that get estimated: half spread over the area, half among the samples."""
    centred = xy - xy.mean(axis=0)
    variances, directions = np.linalg.eigh(centred.T @ centred / len(centred))
    uniform = importance.even_uniform(0, count // 2, 3) - 0.5
    spread = (uniform[:, :2] * np.sqrt(12 * np.maximum(variances, 0))) @ directions.T
    anchors = centred[np.lexsort(centred.T)][((uniform[:, 2] + 0.5) * len(centred)).astype(int)]
    return xy.mean(axis=0) + np.vstack([spread, anchors + 2 * spread / math.sqrt(len(centred))])
