"""Global kriging on a grid, at a cost per cell that depends only on the samples close by.

Over a small box, the covariance to a distant sample is a smooth function of position. So is all that the
distant samples add to the mean, to the variance, and to the variance's cross terms with each near sample.
These sums are computed at a few Chebyshev nodes and interpolated, which is exact to about 1e-9 of the
sill. Boxes are halved in turn, each adding to the sums the samples that have become distant for it.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander

from geohazard.spatial.grid import Grid
from geohazard.spatial.kriging.quadratic import QuadraticForm, submatrix
from geohazard.spatial.kriging.system import Estimates, InvertedSystem

_ORDER = 16
_NODES = chebpts1(_ORDER)
_TO_COEFFICIENTS = np.linalg.inv(chebvander(_NODES, _ORDER - 1))
_DISTANT = 1.45
"""A sample is distant beyond this many half-sides from the box."""
_ILL_CONDITIONED = 1e4
"""An inverse this large magnifies the error of interpolation, so samples must be twice as distant."""
_GAUSSIAN_REACH = 3.4
_GAUSSIAN_HALF_SIDE = 0.3
_SMALLEST_SIDE = 24
_WORTH_SPLITTING = 2e6
_NUMBERS_IN_CACHE = 70_000
_LEAST_TARGETS = 256


@dataclass(frozen=True)
class _Box:
    top: int
    left: int
    height: int
    width: int

    @property
    def window(self) -> tuple[slice, slice]:
        return slice(self.top, self.top + self.height), slice(self.left, self.left + self.width)

    def parts(self) -> list["_Box"]:
        rows = _halves(self.top, self.height, 1.5 * self.height > self.width)
        columns = _halves(self.left, self.width, 1.5 * self.width > self.height)
        return [_Box(top, left, height, width) for top, height in rows for left, width in columns]


@dataclass(frozen=True)
class _Sums:
    """What the samples dealt with so far add, at a box's nodes, and the samples still to deal with."""

    near: np.ndarray
    totals: np.ndarray
    """(fields + patches + 1, order, order): the means, then the variance."""
    cross: np.ndarray
    """(near, order, order): the factor of each near sample's correlation in the variance explained."""


class FarField:
    """Evaluates one tile for a global solver. Each patch that reaches it is kriged as one more field."""

    def __init__(self, solver: InvertedSystem, tile: Grid, inside: np.ndarray) -> None:
        self.solver, self.inside = solver, inside
        self.clearance = _DISTANT * (2 if solver.precision.diagonal().max() > _ILL_CONDITIONED else 1)
        self.fields = solver.values.shape[1]
        self.weights = solver.weights
        self.coefficients = solver.coefficients
        self.patches = solver.effects and solver.effects.patches.on(tile)
        if solver.effects and self.patches:
            weights, coefficients, self.sizes, self.doubt = solver.patch_terms(
                solver.effects, self.patches.terms
            )
            self.weights = np.hstack([self.weights, weights])
            self.coefficients = np.hstack([self.coefficients, coefficients])
        self.result = np.empty((self.fields + 1, *tile.shape))
        self.first_cell = solver.place(tile.centres(np.array(0), np.array(0)))
        self.steps = np.array([[0, -tile.cell_size], [tile.cell_size, 0]]) @ solver.variogram.axes
        """From one row to the next, and from one column to the next."""

    def evaluate(self) -> Estimates:
        """Centred means and shares of the sill. Cells outside the mask may hold anything."""
        solver, box = self.solver, _Box(0, 0, *self.inside.shape)
        drift = solver.drift(self._centre(box) + self._nodes(box)).T
        totals = np.vstack([self.coefficients.T @ drift, 1 - (drift * (solver.corner @ drift)).sum(axis=0)])
        near = np.flatnonzero(self._classify(box, np.arange(len(solver.points)))[0])
        cross = 2 * solver.structure * solver.cross[near] @ drift
        self._descend(box, _Sums(near, _square(totals), _square(cross)))
        return self.result[:-1], self.result[-1]

    def _descend(self, box: _Box, sums: _Sums) -> None:
        cells, count = box.height * box.width, len(sums.near)
        distant = self._classify(box, sums.near)[1]
        left = count - int(distant.sum())
        if (_cost(count) - _cost(left)) * cells > 1.5 * _cost(count) * _ORDER**2:
            sums = self._absorb(box, sums, distant)
        if (
            max(box.height, box.width) < 2 * _SMALLEST_SIDE
            or _cost(len(sums.near)) * cells < _WORTH_SPLITTING
        ):
            self._fill(box, sums)
            return
        for part in box.parts():
            if self.inside[part.window].any():
                down = _to_nodes(box.height, part.top - box.top, part.height)
                across = _to_nodes(box.width, part.left - box.left, part.width)
                felt = self._classify(part, sums.near)[0]
                totals, cross = (down @ _across(term, across) for term in (sums.totals, sums.cross[felt]))
                self._descend(part, _Sums(sums.near[felt], totals, cross))

    def _classify(self, box: _Box, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which samples are felt in the box at all, and which are felt smoothly throughout it."""
        halves = self.steps * [[box.height / 2], [box.width / 2]]
        offsets = self.solver.points[samples] - self._centre(box)
        distance = np.hypot(offsets[:, 0], offsets[:, 1]) + 1e-300
        # How far the box reaches toward each sample, times the distance.
        reach = np.abs(offsets @ halves.T).sum(axis=1)
        closest = distance - reach / distance
        lengths = np.hypot(halves[:, 0], halves[:, 1])
        distant = closest > self.clearance * lengths.max()
        if self.solver.variogram.model == "gaussian":
            # It has no corner at the sample, but is a steep bump in any box that is not small beside it.
            return closest < _GAUSSIAN_REACH, np.full(len(samples), lengths.max() < _GAUSSIAN_HALF_SIDE)
        if self.solver.variogram.model != "spherical":
            return np.ones(len(samples), bool), distant
        # The spherical model has a kink at its range, which must not cross the box.
        corner_squared = lengths @ lengths + 2 * abs(halves[0] @ halves[1])
        return closest < 1, distant & (distance**2 + 2 * reach + corner_squared < 1)

    def _absorb(self, box: _Box, sums: _Sums, distant: np.ndarray) -> _Sums:
        solver, far, near = self.solver, sums.near[distant], sums.near[~distant]
        correlation = solver.correlate(self._lifted(box, far) @ _lift_targets(self._nodes(box)))
        cross = sums.cross.reshape(len(sums.near), -1)
        weights, explained = self._terms(far)
        added = np.vstack([weights @ correlation, -explained(correlation, cross[distant])])
        pull = 2 * solver.structure**2 * submatrix(solver.precision, near, far) @ correlation
        pull += cross[~distant]
        return _Sums(near, sums.totals + _square(added), _square(pull))

    def _fill(self, box: _Box, sums: _Sums) -> None:
        down, across, fields = _to_cells(box.height), _to_cells(box.width), self.fields
        result, count = self.result[(slice(None), *box.window)], len(sums.near)
        totals = _across(sums.totals, across)
        result[:-1], result[-1] = down @ totals[:fields], down @ totals[-1]
        if not count and not self.patches:
            return
        (weights, explained), lifted = self._terms(sums.near), self._lifted(box, sums.near)
        targets = _lifted_cells(box.height, box.width, tuple(self.steps.flat))
        cross, inside = _across(sums.cross, across), self.inside[box.window]
        step = max(max(_NUMBERS_IN_CACHE // max(count, 1), _LEAST_TARGETS) // box.width, 1)
        for top in range(0, box.height, step):
            strip = slice(top, top + step)
            if not inside[strip].any():
                continue
            correlation = self.solver.correlate(lifted @ targets[:, top * box.width : strip.stop * box.width])
            linear = (down[strip] @ cross).reshape(correlation.shape)
            result[:-1, strip] += (weights[:fields] @ correlation).reshape(fields, -1, box.width)
            result[-1, strip] -= explained(correlation, linear).reshape(-1, box.width)
            if self.patches:
                felt, patches = self.patches.within(box.top + top, box.left, len(down[strip]), box.width)
                pull = weights[fields + felt] @ correlation
                pull += (down[strip] @ totals[fields + felt]).reshape(pull.shape)
                pull += submatrix(self.doubt, felt, felt) @ patches
                result[:-1, strip] += (self.sizes[felt].T @ patches).reshape(fields, -1, box.width)
                result[-1, strip] += np.einsum("tc,tc->c", patches, pull).reshape(-1, box.width)

    def _terms(self, samples: np.ndarray) -> tuple[np.ndarray, QuadraticForm]:
        """What turns the correlations to these samples into means, and into the variance explained."""
        solver = self.solver
        weights = solver.structure * self.weights[samples].T
        return weights, QuadraticForm(solver.precision, samples, solver.structure**2)

    def _centre(self, box: _Box) -> np.ndarray:
        return self.first_cell + (box.top + (box.height - 1) / 2, box.left + (box.width - 1) / 2) @ self.steps

    def _nodes(self, box: _Box) -> np.ndarray:
        return _offsets(_NODES * box.height / 2, _NODES * box.width / 2, self.steps)

    def _lifted(self, box: _Box, samples: np.ndarray) -> np.ndarray:
        """``result @ _lift_targets(offsets)`` gives squared distances in a single matrix product."""
        offsets = self.solver.points[samples] - self._centre(box)
        return np.column_stack([-2 * offsets, (offsets**2).sum(axis=1), np.ones(len(samples))])


def _cost(samples: int) -> float:
    """Roughly the nanoseconds that one target takes."""
    return samples * (4 + samples / 50)


def _halves(start: int, length: int, split: bool) -> list[tuple[int, int]]:
    half = length // 2
    return [(start, half), (start + half, length - half)] if split else [(start, length)]


def _square(terms: np.ndarray) -> np.ndarray:
    return terms.reshape(-1, _ORDER, _ORDER)


def _offsets(rows: np.ndarray, columns: np.ndarray, steps: np.ndarray) -> np.ndarray:
    down, across = steps
    return (np.outer(down, rows)[:, :, None] + np.outer(across, columns)[:, None, :]).reshape(2, -1).T


@lru_cache(maxsize=8)
def _lifted_cells(height: int, width: int, steps: tuple[float, ...]) -> np.ndarray:
    rows, columns = (np.arange(side) - (side - 1) / 2 for side in (height, width))
    return _lift_targets(_offsets(rows, columns, np.reshape(steps, (2, 2))))


def _lift_targets(offsets: np.ndarray) -> np.ndarray:
    x, y = offsets.T
    return np.stack([x, y, np.ones(len(x)), x * x + y * y])


def _across(terms: np.ndarray, across: np.ndarray) -> np.ndarray:
    """Interpolated along each row of nodes. ``down @ result`` then does so down the columns."""
    return (terms.reshape(-1, _ORDER) @ across.T).reshape(-1, _ORDER, len(across))


@lru_cache(maxsize=256)
def _to_cells(length: int) -> np.ndarray:
    return chebvander((2 * np.arange(length) + 1) / length - 1, _ORDER - 1) @ _TO_COEFFICIENTS


@lru_cache(maxsize=256)
def _to_nodes(length: int, start: int, part: int) -> np.ndarray:
    return chebvander((2 * start + (_NODES + 1) * part) / length - 1, _ORDER - 1) @ _TO_COEFFICIENTS
