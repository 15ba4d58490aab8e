"""Random fields of a given variogram, as sums of plane waves.

A wave has a value at every position, so a realisation is the same ground whatever the cell size, and is
exact at the boreholes. On a grid the sum is one matrix product, as cos(a + b) parts into rows and columns.
"""

import math
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from scipy.special import j1

from geohazard.spatial.grid import Grid
from geohazard.spatial.variogram.model import Variogram, correlate

_CROWDING = 3
"""Crowds the waves toward the short ones. They hold little of the sill, but all that lies between holes."""
_SHORTEST_M = 1.0
_POINTS_AT_ONCE = 2_000
_GOLDEN_SECTION = (math.sqrt(5) - 1) / 2


@dataclass(frozen=True, eq=False)
class Waves:
    """The field is the sum of amplitude × cos(frequency · offset + phase), with offsets in metres."""

    frequencies: np.ndarray
    """(2, waves), in radians per metre toward the east and the north."""
    amplitudes: np.ndarray
    phases: np.ndarray

    @classmethod
    def draw(cls, variogram: Variogram, count: int, rng: np.random.Generator) -> Self:
        """One realisation of the variogram's partial sill, with a wave from each band of its spectrum."""
        edges = np.linspace(0, 1, count + 1) ** _CROWDING
        shares = np.diff(edges)
        radius = _frequency(variogram, edges[1:] - shares * rng.random(count))
        # Bands next to each other point far apart, so that every scale has waves in all directions.
        angle = np.pi * (rng.random() + _GOLDEN_SECTION * np.arange(count))
        frequencies = variogram.axes @ (radius * np.array([np.cos(angle), np.sin(angle)]))
        frequencies /= np.maximum(np.hypot(*frequencies) * _SHORTEST_M / (2 * np.pi), 1)
        amplitudes = np.sqrt(variogram.psill * shares) * rng.rayleigh(size=count)
        return cls(frequencies, amplitudes, rng.uniform(0, 2 * np.pi, count))

    def __add__(self, other: "Waves") -> "Waves":
        return Waves(
            *(np.hstack(pair) for pair in zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def __mul__(self, factor: float) -> "Waves":
        return Waves(self.frequencies, self.amplitudes * factor, self.phases)

    def at(self, offsets: np.ndarray) -> np.ndarray:
        parts = np.array_split(offsets, len(offsets) // _POINTS_AT_ONCE + 1)
        return np.concatenate([np.cos(xy @ self.frequencies + self.phases) @ self.amplitudes for xy in parts])

    def on(self, grid: Grid, origin: np.ndarray) -> np.ndarray:
        """At the cell centres, in single precision, with offsets counted from ``origin``."""
        east, north = self.frequencies
        down = _rotations(north * (grid.y[0] - origin[1]) + self.phases, -north * grid.cell_size, len(grid.y))
        across = _rotations(-east * (grid.x[0] - origin[0]), -east * grid.cell_size, len(grid.x))
        down *= self.amplitudes.astype(np.float32)
        return down.view(np.float32) @ across.view(np.float32).T


def _rotations(start: np.ndarray, step: np.ndarray, count: int) -> np.ndarray:
    """exp(i (start + k step)) for k below ``count``, as products of two short tables: sines are dear."""
    side = math.isqrt(count) + 1
    turns = np.arange(side)[:, None] * step
    angles = (np.array([start + side * turns, turns]) % (2 * np.pi)).astype(np.float32)
    coarse, fine = np.cos(angles) + 1j * np.sin(angles)
    return (coarse[:, None] * fine).reshape(-1, len(step))[:count]


def _frequency(variogram: Variogram, share: np.ndarray) -> np.ndarray:
    """The frequency, in radians per range, above which lies this share of the variance."""
    if variogram.model == "gaussian":
        return 3.5 * np.sqrt(-np.log(share))
    if variogram.model == "spherical":
        return np.exp(np.interp(np.log(share), *_spherical_spectrum()))
    smoothness = 0.5 if variogram.model == "exponential" else variogram.smoothness
    return 3 * np.sqrt(2 * smoothness * np.expm1(np.minimum(-np.log(share) / smoothness, 200)))


@cache
def _spherical_spectrum() -> tuple[np.ndarray, np.ndarray]:
    """Logarithms of rising shares, and of their frequencies k: share = 1 - k ∫ J1(k r) correlation(r) dr."""
    frequency, distance = np.geomspace(0.02, 60, 100), (np.arange(1000) + 0.5) / 1000
    shares = 1 - frequency * (j1(frequency[:, None] * distance) * correlate(distance**2, "spherical")).mean(1)
    # Beyond the table the share falls as 1.5 / k, from the model's slope at zero.
    return np.log(np.r_[1.5e-30, shares[::-1]]), np.log(np.r_[1e30, frequency[::-1]])
