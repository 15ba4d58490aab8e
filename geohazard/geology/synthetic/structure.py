"""The faults of the synthetic mine, and how far they move the seam and the water level."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Fault:
    """The seam is ``throw`` lower on the right of the trace, and the floor water ``head`` higher.

    A fault that is not ``through`` the mine dies out toward its tips, and with distance from it.
    """

    name: str
    trace: np.ndarray
    throw: float
    head: float
    through: bool

    def seam_rise(self, xy: np.ndarray) -> np.ndarray:
        share, left, lengths_away = self._frame(xy)
        if self.through:
            return self.throw * left * (0.85 + 0.15 * np.sin(np.pi * share))
        return self.throw * left * np.sqrt((4 * share * (1 - share)).clip(0)) * np.exp(-3 * lengths_away)

    def level_rise(self, xy: np.ndarray) -> np.ndarray:
        return -self.head * self._frame(xy)[1]

    def _frame(self, xy: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The share of the way along, a half on the left or minus a half, and the distance in lengths."""
        chord = (self.trace[-1] - self.trace[0]) @ (1, 1j)
        at, corners = ((points - self.trace[0]) @ (1, 1j) / chord for points in (xy, self.trace))
        across = at.imag - np.interp(at.real, corners.real, corners.imag)
        return at.real, np.sign(across) / 2, np.abs(across)
