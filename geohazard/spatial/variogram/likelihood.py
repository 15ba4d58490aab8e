"""How well each of many candidate variograms explains the samples, computed for all of them at once."""

from dataclasses import dataclass, fields
from itertools import groupby
from typing import Self

import numpy as np
from scipy.linalg import blas, lapack

from geohazard.spatial.faulting.network import Network
from geohazard.spatial.samples import Samples, trend_axes
from geohazard.spatial.variogram.model import correlate

EXACT_UP_TO = 300
SLOPE_VARIANCE = 4.0
"""Prior variance of a trend's rise over one standard deviation of position, relative to the field's."""

_POWERS = (-0.5, 0.25, 0.6, 1.4, 1.75, 2.5)
_WARPS_COUNT_HALF_AT = 100
_BLOCK = 64
_CONDITIONED_ON = 48
_MOST_BLOCKS = 20
_NUMBERS_IN_CACHE = 100_000
_LEAST_NUGGET = 1e-9

Shape = tuple[str, float]
"""A model and its smoothness."""


@dataclass(frozen=True)
class Candidates:
    """Variograms side by side. ``shape`` indexes a list of shapes; ``azimuth`` is in radians."""

    shape: np.ndarray
    range: np.ndarray
    psill: np.ndarray
    nugget: np.ndarray
    azimuth: np.ndarray
    ratio: np.ndarray
    variance: np.ndarray
    """Of the field within the area sampled."""
    jumps: np.ndarray
    """(candidates, kinds): the variance of each kind of displacement by faults. No columns without faults."""

    def __len__(self) -> int:
        return len(self.shape)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return type(self)(*(values[rows] for values in vars(self).values()))

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def covariances(self, shapes: list[Shape], offsets: np.ndarray) -> np.ndarray:
        """(candidates, pairs), without the nugget, from the ``offset_terms`` of the pairs."""
        sine, cosine, stretch = np.sin(self.azimuth), np.cos(self.azimuth), self.ratio**-2
        metric = [
            sine**2 + cosine**2 * stretch,
            2 * sine * cosine * (1 - stretch),
            cosine**2 + sine**2 * stretch,
        ]
        values = (np.array(metric) / self.range**2).T @ offsets
        start = 0
        for shape, run in groupby(self.shape.tolist()):
            rows = slice(start, start := start + len(list(run)))
            np.multiply(correlate(values[rows], *shapes[shape]), self.psill[rows, None], out=values[rows])
        return values


def offset_terms(offsets: np.ndarray) -> np.ndarray:
    x, y = offsets.reshape(-1, 2).T
    return np.array([x * x, x * y, y * y])


class Block:
    """Some samples, to be factorised together. The first ``given`` only condition the others."""

    def __init__(
        self, samples: Samples, columns: np.ndarray, faulted: list[np.ndarray], given: int = 0
    ) -> None:
        self.samples, self.columns, self.faulted, self.given = samples, columns, faulted, given
        self.size = len(samples) + columns.shape[1]
        rows, others = np.triu_indices(len(samples))
        self._offsets = offset_terms(samples.xy[rows] - samples.xy[others])
        self._by_faults = np.array([(kind @ kind.T)[rows, others] for kind in faulted])
        self._pair_at = np.zeros((self.size, self.size), np.intp)
        self._pair_at[rows, others] = np.arange(len(rows))
        self._border = np.vstack([columns, 1e100 * np.eye(columns.shape[1])])

    def factorise(self, candidates: Candidates, shapes: list[Shape]) -> np.ndarray:
        """For each candidate, the upper Cholesky factor, with the whitened columns to its right.

        Bordering the covariance matrix with the columns makes the one call solve for them too.
        """
        count = len(self.samples)
        covariances = candidates.covariances(shapes, self._offsets)
        if self.faulted:
            covariances += candidates.jumps @ self._by_faults
        bordered = covariances.take(self._pair_at, axis=1, mode="clip")
        bordered[:, :, count:] = self._border
        noise = candidates.nugget + _LEAST_NUGGET * candidates.psill
        np.einsum("mii->mi", bordered)[:, :count] += noise[:, None] + self.samples.error_variance
        for matrix in bordered:
            lapack.dpotrf(matrix.T, lower=True, clean=False, overwrite_a=True)
        return bordered[:, :count]

    def batches(self, count: int) -> list[slice]:
        step = max(_NUMBERS_IN_CACHE // self.size**2, 2)
        return [slice(start, start + step) for start in range(0, count, step)]


class Likelihood:
    """The restricted likelihood (REML), without a linear trend and with one.

    With ``free_scale`` the variance of the field is integrated out, under a scale-free prior.
    Large sets use a block form of Vecchia's approximation, "Estimation and model identification for
    continuous spatial processes". Several fields count as one, since they are far from independent.

    A few extreme values hide the correlation of a small, skewed set. So with ``free_scale`` the likelihood
    is pooled with that of the values' power transforms, which counts for less the more samples there are.
    The scale is always that of the values themselves.
    """

    def __init__(
        self, samples: Samples, shapes: list[Shape], free_scale: bool, network: Network | None = None
    ) -> None:
        self.shapes, self.free_scale, self.network = shapes, free_scale, network
        self.origin = samples.xy.mean(axis=0)
        self.slopes = trend_axes(samples.xy - self.origin)
        self.terms = 1 + self.slopes.shape[1]
        self.fields = samples.values.shape[1]
        warped, log_slopes = _warps(samples.values, _POWERS if free_scale and self.fields == 1 else ())
        columns = np.column_stack([self.drift(samples.xy), samples.values, warped])
        parts = _partition(samples.xy)
        self.blocks = [
            Block(samples[rows], columns[rows], self._faulted(samples.xy[rows]), given)
            for rows, given in parts
        ]
        counted = np.concatenate([rows[given:] for rows, given in parts])
        self.freedom = len(counted) - 1
        self.log_jacobians = np.r_[0, log_slopes[counted].mean(axis=0) * self.freedom]

    def drift(self, xy: np.ndarray) -> np.ndarray:
        return np.column_stack([np.ones(len(xy)), (xy - self.origin) @ self.slopes])

    def _faulted(self, xy: np.ndarray) -> list[np.ndarray]:
        """For each kind of displacement, loadings whose products are its covariances."""
        if self.network is None:
            return []
        modes = self.network.at(xy)
        return [modes[:, kind > 0] * np.sqrt(kind[kind > 0]) for kind in self.network.kinds]

    def __call__(self, candidates: Candidates) -> tuple[np.ndarray, np.ndarray]:
        """The log likelihood, and the expected factor on the sill: both (candidates, 2), by trend."""
        order = np.argsort(candidates.shape, kind="stable")
        width = self.blocks[0].columns.shape[1]
        gram, log_determinant = np.zeros((len(order), width, width)), np.zeros(len(order))
        for batch in self.blocks[0].batches(len(order)):
            rows = order[batch]
            some = candidates[rows]
            for block in self.blocks:
                factor = block.factorise(some, self.shapes)[:, block.given :, block.given :]
                white = factor[:, :, -width:]
                gram[rows] += white.transpose(0, 2, 1) @ white
                log_determinant[rows] += 2 * np.log(factor.diagonal(axis1=1, axis2=2)).sum(axis=1)

        misfits, determinants = [], []
        for term in range(self.terms):
            pivot = gram[:, term, term] + (term > 0) / (SLOPE_VARIANCE * candidates.variance)
            log_determinant += np.log(pivot * (SLOPE_VARIANCE * candidates.variance if term else 1))
            gram = gram - gram[:, :, term, None] * gram[:, None, term] / pivot[:, None, None]
            misfits.append(np.einsum("mii->mi", gram)[:, self.terms :])
            determinants.append(log_determinant.copy())
        by_column, determinant = (
            np.stack([terms[0], terms[-1]], axis=1) for terms in (misfits, determinants)
        )
        misfit = by_column[:, :, : self.fields].mean(axis=2)
        if not self.free_scale:
            return -(determinant + misfit) / 2, np.ones_like(misfit)
        by_warp = np.maximum(np.dstack([misfit, by_column[:, :, self.fields :]]), 1e-12)
        fits = self.log_jacobians - self.freedom / 2 * np.log(by_warp)
        share = _WARPS_COUNT_HALF_AT / (_WARPS_COUNT_HALF_AT + self.freedom)
        fit = (1 - share) * fits[:, :, 0] + share * np.logaddexp.reduce(fits, axis=2)
        return fit - determinant / 2, by_warp[:, :, 0] / max(self.freedom - 2, 1)

    def predict(
        self, candidates: Candidates, slope_variance: np.ndarray, xy: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Kriged means (candidates, positions, fields) and variances, from the first block's samples.

        ``slope_variance`` is relative, like SLOPE_VARIANCE: 0 for no trend, infinite for universal kriging.
        """
        block, terms = self.blocks[0], self.terms
        offsets = offset_terms(xy[:, None] - block.samples.xy)
        width = block.columns.shape[1]
        faulted = self._faulted(xy)
        by_faults = np.array([own @ other.T for own, other in zip(faulted, block.faulted, strict=True)])
        of_faults = np.array([(own**2).sum(axis=1) for own in faulted]).reshape(-1, len(xy))
        means, variances = [], []
        for batch in block.batches(len(candidates)):
            some = candidates[batch]
            to_targets = some.covariances(self.shapes, offsets).reshape(len(some), len(xy), -1)
            if faulted:
                to_targets += np.tensordot(some.jumps, by_faults, 1)
            factors = block.factorise(some, self.shapes)
            for factor, covariance in zip(factors, to_targets, strict=True):
                covariance[:] = blas.dtrsm(1.0, factor[:, :-width].T, covariance.T, lower=True).T
            known, targets = factors[:, :, -width:][:, :, : terms + self.fields], to_targets
            gram, with_targets = known.transpose(0, 2, 1) @ known, targets @ known
            ridge = 1 / np.maximum(slope_variance[batch] * some.variance, 1e-30)
            precision = gram[:, :terms, :terms] + ridge[:, None, None] * np.diag(np.arange(terms) > 0)
            unmet = self.drift(xy) - with_targets[:, :, :terms]
            multipliers = unmet @ np.linalg.inv(precision)
            means.append(with_targets[:, :, terms:] + multipliers @ gram[:, :terms, terms:])
            sill = (some.psill * (1 + _LEAST_NUGGET) + some.nugget)[:, None] + some.jumps @ of_faults
            variances.append(sill - (targets**2).sum(axis=2) + (multipliers * unmet).sum(axis=2))
        return np.concatenate(means), np.maximum(np.concatenate(variances), 1e-12)


def _warps(values: np.ndarray, powers: tuple[float, ...]) -> tuple[np.ndarray, np.ndarray]:
    """A column for each power of Yeo and Johnson's transform, and the logarithm of its slope.

    "A new family of power transformations to improve normality or symmetry".
    """
    values = values[:, :1]
    power, stretch = np.where(values >= 0, powers, np.subtract(2, powers)), np.log1p(np.abs(values))
    return np.sign(values) * np.expm1(power * stretch) / power, (power - 1) * stretch


def _partition(xy: np.ndarray) -> list[tuple[np.ndarray, int]]:
    """A thin sample of the whole area, then compact blocks, each after the earlier samples nearest to it."""
    if len(xy) <= EXACT_UP_TO:
        return [(np.arange(len(xy)), 0)]
    from scipy.spatial import cKDTree

    rng = np.random.default_rng(0)
    # From sorted positions, so that the order of the rows does not matter.
    shuffled = np.lexsort(xy.T)[rng.permutation(len(xy))]
    earlier, rest = np.split(shuffled, [_BLOCK + _CONDITIONED_ON])
    blocks = [(earlier, 0)]
    # Of a very large set, blocks are drawn from ever denser subsets, so that every scale is seen.
    levels = [rest] if len(rest) <= _BLOCK * _MOST_BLOCKS else _ever_denser(rest)
    for level in levels:
        parts = _split(xy, level)
        for part in rng.permutation(len(parts))[: _MOST_BLOCKS // len(levels)]:
            distance = cKDTree(xy[parts[part]]).query(xy[earlier])[0]
            given = earlier[np.argsort(distance, kind="stable")[:_CONDITIONED_ON]]
            blocks.append((np.r_[given, parts[part]], len(given)))
            earlier = np.r_[earlier, parts[part]]
    return blocks


def _ever_denser(rows: np.ndarray) -> list[np.ndarray]:
    return np.split(rows, [len(rows) // 4] if len(rows) < 16_000 else [1_000, len(rows) // 6])


def _split(xy: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
    parts = -(-len(rows) // _BLOCK)
    if parts == 1:
        return [rows]
    positions = xy[rows]
    rows = rows[np.argsort(positions[:, np.ptp(positions, axis=0).argmax()], kind="stable")]
    cut = len(rows) * (parts // 2) // parts
    return _split(xy, rows[:cut]) + _split(xy, rows[cut:])
