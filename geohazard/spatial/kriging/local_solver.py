"""Kriging from each target's nearest samples.

Adjacent cells share most of their neighbours. Cells are therefore taken in square blocks: the shared
neighbours are factorised once a block, and each cell then solves only for the few that are its own
(a Schur complement). The numbers are those of solving every cell's whole system.
"""

import numpy as np

from geohazard.spatial.grid import Grid
from geohazard.spatial.kriging.effects import Effects
from geohazard.spatial.kriging.neighbourhood import nearest, nearest_outside_group
from geohazard.spatial.kriging.system import STABILISER, Estimates, Solver
from geohazard.spatial.samples import ON_POINT, Samples
from geohazard.spatial.variogram.model import Variogram

_NUMBERS_AT_ONCE = 1_500_000
_BLOCK_SIDES = (2, 4, 8, 16, 32)
_BLOCKS_PER_RADIUS = 2.4


class LocalSolver(Solver):
    def __init__(
        self,
        samples: Samples,
        variogram: Variogram,
        trend: bool,
        neighbors: int,
        effects: Effects | None = None,
    ) -> None:
        super().__init__(samples, variogram, trend, effects)
        self.neighbors = neighbors
        unstable = variogram.smooth and 1 - self.structure < STABILISER
        self.diagonal = 1 + self.error + (STABILISER if unstable else 0.0)

    def at(self, xy: np.ndarray) -> Estimates:
        return self._in_units(self._singly(xy))

    def held_out(self, rows: np.ndarray, groups: np.ndarray) -> Estimates:
        """At the given samples, each without its whole group."""
        around = nearest_outside_group(self.tree, rows, groups, self.neighbors)
        return self._in_units(self._singly(self.samples.xy[rows], around))

    def on(self, tile: Grid, inside: np.ndarray) -> Estimates:
        result = tile.full(np.nan, bands=self.values.shape[1] + 1)
        pending = inside.copy()
        # Large blocks first. Where samples are too dense for them, the cells wait for smaller ones.
        for side in reversed(_BLOCK_SIDES):
            if pending.any():
                self._in_blocks(tile, side, pending, result)
        result[:, pending] = self._singly(tile.centres(*np.nonzero(pending)))
        result[:, ~inside] = np.nan
        return self._in_units(result)

    def _in_units(self, result: np.ndarray) -> Estimates:
        variance = result[-1]
        variance[variance < 1e-13] = 0  # rounding, on a sample
        return self.in_units(result[:-1], variance)

    def _singly(self, xy: np.ndarray, around: np.ndarray | None = None) -> np.ndarray:
        targets = self.place(xy)
        result = np.empty((self.values.shape[1] + 1, len(targets)))
        step = max(_NUMBERS_AT_ONCE // 8 // self.neighbors**2, 1)
        for start in range(0, len(targets), step):
            part = slice(start, start + step)
            index = nearest(self.tree, targets[part], self.neighbors)[1] if around is None else around[part]
            squared = _squared_distances(targets[part, None], self.points[index])
            expected, loadings = self.effects_at(xy[part])
            result[:, part] = self._solve(
                targets[part, None], loadings[:, None], index, squared, index.shape[1], None
            )
            result[:-1, part] += expected
        return result

    def _in_blocks(self, tile: Grid, side: int, pending: np.ndarray, result: np.ndarray) -> None:
        """Solve the blocks that this side suits, and clear their cells in ``pending``."""
        height, width = tile.shape
        wanted = np.logical_or.reduceat(pending, np.arange(0, height, side), axis=0)
        tops, lefts = np.nonzero(np.logical_or.reduceat(wanted, np.arange(0, width, side), axis=1))
        tops, lefts = tops * side, lefts * side
        centres = self.place(tile.centres(tops + (side - 1) / 2, lefts + (side - 1) / 2))
        diagonals = np.array([[1, 1], [1, -1]]) @ self.variogram.axes * tile.cell_size
        half_diagonal = np.linalg.norm(diagonals, axis=1).max() * (side - 1) / 2
        radius = self.tree.query(centres, k=[self.neighbors])[0][:, 0]
        suited = np.flatnonzero(radius > _BLOCKS_PER_RADIUS * np.sqrt(2) * half_diagonal)
        candidates = min(3 * self.neighbors + 8, len(self.points))
        down, across = np.divmod(np.arange(side * side), side)
        step = max(_NUMBERS_AT_ONCE // (candidates * max(side * side, candidates // 2)), 1)
        for start in range(0, len(suited), step):
            blocks = suited[start : start + step]
            distance, index = nearest(self.tree, centres[blocks], candidates)
            # No cell of a block can have a neighbour farther than this from its centre.
            needed = (distance <= (radius[blocks] + 2 * half_diagonal)[:, None]).sum(axis=1)
            whole = (needed < candidates) | (candidates == len(self.points))
            if not whole.any():
                continue
            blocks, index = blocks[whole], index[whole, : needed[whole].max()]
            rows = np.minimum(tops[blocks, None] + down, height - 1)
            columns = np.minimum(lefts[blocks, None] + across, width - 1)
            solved, settled = self._shared(tile.centres(rows, columns), index)
            rows, columns = rows[settled], columns[settled]
            result[:, rows, columns] = solved[:, settled]
            pending[rows, columns] = False

    def _shared(self, xy: np.ndarray, index: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Krige (blocks, cells) targets from candidates. Also tells which had no tie for last neighbour."""
        count, targets = self.neighbors, self.place(xy)
        expected, loadings = self.effects_at(xy.reshape(-1, 2))
        loadings = loadings.reshape(*xy.shape[:2], -1)
        squared = _squared_distances(targets, self.points[index])
        last = np.partition(squared, count - 1, axis=2)[:, :, count - 1, None]
        chosen = squared <= last * (1 + 1e-12)
        settled = np.count_nonzero(chosen, axis=2) == count
        if not settled.all():
            # Any set will do to keep the arrays regular: these cells are solved again singly.
            chosen[~settled] = np.arange(index.shape[1]) < count
        uses = np.count_nonzero(chosen, axis=1)
        order = np.argsort(-uses, axis=1, kind="stable")
        # Rounded down, so that the blocks fall into few batches.
        shared = np.maximum((uses == targets.shape[1]).sum(axis=1) // 2 * 2, 0)
        result = np.empty((self.values.shape[1] + 1, *targets.shape[:2]))
        for size in np.unique(shared):
            blocks = np.flatnonzero(shared == size)
            used = order[blocks, : np.count_nonzero(uses[blocks], axis=1).max()]
            around = np.take_along_axis(index[blocks], used, axis=1)
            own = chosen[blocks[:, None], :, used[:, size:]].transpose(0, 2, 1)
            apart = _squared_distances(targets[blocks], self.points[around])
            solved = self._solve(
                targets[blocks], loadings[blocks], around, apart, size, own if size < count else None
            )
            result[:, blocks] = solved.reshape(len(result), len(blocks), -1)
        result[:-1] += expected.reshape(xy.shape[:2])
        return result, settled

    def _solve(
        self,
        targets: np.ndarray,
        loadings: np.ndarray,
        index: np.ndarray,
        squared: np.ndarray,
        shared: int,
        own: np.ndarray | None,
    ) -> np.ndarray:
        """Means and variance of all targets. Of a block's samples, each uses the shared and its own."""
        blocks, cells = targets.shape[:2]
        fields, points = self.values.shape[1], self.points[index]
        on_sample = squared <= (ON_POINT / self.variogram.range) ** 2
        to_targets = self.structure * self.correlate(squared)
        to_targets[on_sample] = 1.0
        between = self.structure * self.correlate(_squared_distances(points, points))
        np.einsum("bii->bi", between)[:] = self.diagonal[index]
        prior = 1.0
        if self.effects is not None:
            of_samples = self.loadings[index]
            between += of_samples @ of_samples.transpose(0, 2, 1)
            to_targets += loadings @ of_samples.transpose(0, 2, 1)
            prior += np.einsum("bce,bce->bc", loadings, loadings).ravel()
        centre = targets[:, :1]
        known = np.concatenate([self.values[index], self.drift(points - centre)], axis=2)
        terms = known.shape[2]

        # Columns: the values and drift terms, the samples that are not shared, then the targets.
        right = np.concatenate([known, between[:, :, shared:], to_targets.transpose(0, 2, 1)], axis=2)
        white = _forward_substitute(np.linalg.cholesky(between[:, :shared, :shared]), right[:, :shared])
        products = white[:, :, :-cells].transpose(0, 2, 1) @ white
        gram = np.repeat(products[:, :terms, :terms].transpose(1, 2, 0), cells, axis=2)
        with_target = products[:, :terms, -cells:].transpose(1, 0, 2).reshape(terms, -1)
        explained = np.einsum("bsc,bsc->bc", white[:, :, -cells:], white[:, :, -cells:]).ravel()
        if own is not None:
            extra = _whiten_own(right[:, shared:] - products[:, terms:], own, terms)
            gram += np.einsum("sic,sjc->ijc", extra[:, :-1], extra[:, :-1])
            with_target = with_target + np.einsum("sic,sc->ic", extra[:, :-1], extra[:, -1])
            explained += np.einsum("sc,sc->c", extra[:, -1], extra[:, -1])

        unmet = self.drift(targets - centre).reshape(blocks * cells, -1).T - with_target[fields:]
        multipliers = _solve_drift(gram[fields:, fields:], unmet)
        mean = with_target[:fields] + np.einsum("fdc,dc->fc", gram[:fields, fields:], multipliers)
        return np.vstack([mean, prior - explained + (multipliers * unmet).sum(axis=0)])


def _squared_distances(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """(blocks, m, n) from (blocks, m, 2) and (blocks, n, 2)."""
    x, y = (
        np.ascontiguousarray(one[:, :, axis])[:, :, None] - np.ascontiguousarray(other[:, :, axis])[:, None]
        for axis in (0, 1)
    )
    x *= x
    y *= y
    x += y
    return x


def _forward_substitute(lower: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Solve a stack of triangular systems, a row of all of them at a time."""
    solved = np.empty(right.shape)
    for row in range(lower.shape[1]):
        rest = right[:, row] - (lower[:, row, None, :row] @ solved[:, :row])[:, 0]
        np.divide(rest, lower[:, row, row, None], out=solved[:, row])
    return solved


def _whiten_own(remainder: np.ndarray, own: np.ndarray, terms: int) -> np.ndarray:
    """Cholesky-whiten each cell's own samples, all cells at once: (own, terms + 1, blocks * cells).

    ``remainder`` is (blocks, samples, terms + samples + cells), with the shared samples conditioned out.
    """
    blocks, cells, samples = own.shape
    width = remainder.shape[2]
    picks = np.ascontiguousarray((np.flatnonzero(own) % samples).reshape(blocks * cells, -1).T)
    block, cell = np.divmod(np.arange(blocks * cells), cells)
    starts = (block * samples + picks) * width
    columns = np.vstack(
        [picks + terms, np.broadcast_to(np.arange(terms)[:, None], (terms, len(cell))), cell + width - cells]
    )
    count = len(picks)
    upper = np.empty((count, *columns.shape))
    for step in range(count):
        row = remainder.take(starts[step] + columns[step:])
        if step:
            row -= np.einsum("sc,sic->ic", upper[:step, step], upper[:step, step:])
        np.multiply(row, 1 / np.sqrt(row[0]), out=upper[step, step:])
    return upper[:, count:]


def _solve_drift(gram: np.ndarray, unmet: np.ndarray) -> np.ndarray:
    if len(gram) == 1:
        return unmet / gram[0]
    # Neighbours in a line say nothing of the slope across it: the ridge keeps that slope at zero.
    ridge = 1e-13 * np.einsum("iic->c", gram[1:, 1:])[:, None, None] * np.diag(np.arange(len(gram)) > 0)
    return np.linalg.solve(gram.transpose(2, 0, 1) + ridge, unmet.T[:, :, None])[:, :, 0].T
