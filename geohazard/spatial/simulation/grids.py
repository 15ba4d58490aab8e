"""Realisations of a kriged field on a grid.

Each is the kriged surface plus a simulated error. The error is a random field less its own kriging from
the same holes, so it vanishes at them and has the covariance of the true error.
"""

import math
from typing import Any

import numpy as np

from geohazard.errors import InputError, LimitError
from geohazard.spatial import transforms
from geohazard.spatial.grid import Grid
from geohazard.spatial.kriging.tiles import map_tiles
from geohazard.spatial.simulation.errors import Surprise, grain, independent_parts
from geohazard.spatial.simulation.waves import Waves
from geohazard.terms.progress import Progress, silent
from geohazard.terms.text import _

MOST_VALUES = 250_000_000
MOST_REALISATIONS = 10_000
_WAVES, _WAVES_OF_NUGGET = 320, 48
_SCORES = np.linspace(-6, 6, 121)
_STEPS_PER_SCORE = 1000
_FINE_SCORES = np.arange(-6 * _STEPS_PER_SCORE, 6 * _STEPS_PER_SCORE + 1) / _STEPS_PER_SCORE


def simulate(
    estimator: Any,
    grid: Grid,
    n: int,
    boundary: Any = None,
    random_state: Any = None,
    progress: Progress = silent,
) -> np.ndarray:
    """(n, rows, columns) in the field's units and single precision. NaN outside the boundary."""
    check_count(grid, n)
    surface, rng = estimator.grid(grid, boundary), np.random.default_rng(random_state)
    realisations = np.zeros((int(n), *grid.shape), np.float32)
    for kriging, weight in independent_parts([(estimator, 1.0)]):
        if kriging.variogram_.sill:
            _add_errors(realisations, kriging, weight, grid, boundary, rng, progress)
    tails, surprise = surface.tails, Surprise(surface.tails.freedom, int(n), rng)
    mean, std = (each.astype(np.float32) for each in (surface.gaussian_mean, surface.gaussian_std))
    to_steps = np.divide(_STEPS_PER_SCORE, std, out=np.zeros_like(std), where=std > 0)
    for values, scale in zip(realisations, surprise.scales, strict=True):
        if math.isfinite(tails.freedom):
            normal = surprise.to_normal(scale * _SCORES).clip(-8, 8)
            table = tails.from_normal(np.interp(_FINE_SCORES, _SCORES, normal)).astype(np.float32)
            steps = (values * to_steps + (len(table) / 2)).clip(0, len(table) - 1)
            np.multiply(table.take(steps.astype(np.intp)), std, out=values)
        else:
            values.clip(-6 * std, 6 * std, out=values)
        values[:] = transforms.inverse(tails.clip(values + mean), surface.transform)
    return realisations


def check_count(grid: Grid, n: int) -> None:
    if not (n >= 1 and float(n).is_integer()):
        raise InputError(_("The number of realisations must be a whole number, 1 or more."))
    if n > MOST_REALISATIONS or n * grid.size > MOST_VALUES:
        raise LimitError(
            _(
                "{count:,} realisations of {cells:,} cells are past the limit of {most:,} realisations or "
                "{limit:,} values. Ask for fewer, or use larger cells."
            ).format(count=n, cells=grid.size, most=MOST_REALISATIONS, limit=MOST_VALUES)
        )


def _add_errors(
    errors: np.ndarray,
    kriging: Any,
    weight: float,
    grid: Grid,
    boundary: Any,
    rng: np.random.Generator,
    progress: Progress,
) -> None:
    variogram, holes = kriging.variogram_, kriging.data_.samples.xy
    origin, nugget, effects = holes.mean(axis=0), grain(variogram, holes), kriging.effects(holes)
    sizes = weight * rng.standard_normal((effects.shape[1], len(errors)))
    noise = weight * np.sqrt(variogram.nugget + kriging.solver.error * variogram.sill)
    at_holes = effects @ sizes + noise[:, None] * rng.standard_normal((len(holes), len(errors)))
    for done, error in enumerate(errors):
        progress(_("Simulating"), done, len(errors))
        waves = Waves.draw(variogram, _WAVES, rng) * weight
        at_holes[:, done] += waves.at(holes - origin)
        if nugget.psill:
            waves += Waves.draw(nugget, _WAVES_OF_NUGGET, rng) * weight
        error += waves.on(grid, origin)
    solver = kriging.solver_for(at_holes)

    def kriged(tile: Grid, inside: np.ndarray) -> np.ndarray:
        means = solver.on(tile, inside)[0]
        if len(sizes):
            means[:, inside] -= sizes.T @ kriging.effects(tile.centres(*np.nonzero(inside))).T
        return means if inside.all() else np.nan_to_num(means, copy=False)

    for (rows, columns), means in map_tiles(kriged, grid, boundary, progress, None):
        errors[:, rows, columns] -= means
