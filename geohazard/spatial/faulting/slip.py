"""The displacement around a fault: a step across the trace, which fades with distance from it."""

from dataclasses import dataclass

import numpy as np
import shapely

ALONG = np.linspace(0, 1, 33)
"""The shares of a fault's length at which a profile of its throw is given."""

_BACKTRACK = 0.02
_FAN = 0.5
"""Past the end of a trace, the step spreads over this share of the distance from the end."""


@dataclass(frozen=True, eq=False)
class Slip:
    """A piece of a trace that never turns back along its chord. The left side is up.

    Each row of ``profiles`` is a way for the jump to vary over ``knots``, the distances along the chord.
    """

    start: np.ndarray
    direction: np.ndarray
    along: np.ndarray
    across: np.ndarray
    knots: np.ndarray
    profiles: np.ndarray
    reach: float

    def __len__(self) -> int:
        return len(self.profiles)

    @property
    def bounds(self) -> np.ndarray:
        before, after = (self.reach * self.profiles[:, end].any() for end in (0, -1))
        low, high = self.across.min() - self.reach, self.across.max() + self.reach
        east, north = self.direction
        local = np.array([(u, v) for u in (-before, self.along[-1] + after) for v in (low, high)])
        corners = self.start + local @ np.array([[east, north], [-north, east]])
        return np.r_[corners.min(axis=0), corners.max(axis=0)]

    def __call__(self, x: np.ndarray, y: np.ndarray) -> list[np.ndarray]:
        (east, north), x, y = self.direction, x - self.start[0], y - self.start[1]
        along, across = x * east + y * north, y * east - x * north
        if len(self.along) > 2:
            across -= np.interp(along, self.along, self.across)
        if self.profiles[:, [0, -1]].any():
            beyond = np.abs(along - along.clip(0, self.along[-1]))
            step = (across / (2 * _FAN * beyond + 1e-12)).clip(-0.5, 0.5)
            fading = across**2 + beyond**2
        else:
            step, fading = np.copysign(0.5, across), np.square(across, out=across)
        fading *= -(self.reach**-2)
        fading += 1
        step *= np.square(fading.clip(0, 1, out=fading), out=fading)
        return [
            np.multiply(part := np.interp(along, self.knots, each), step, out=part) for each in self.profiles
        ]


def slips(line: shapely.LineString, profiles: np.ndarray, reach_in_lengths: float) -> list[Slip]:
    """The pieces whose sum jumps across the line by each profile, and nowhere else."""
    corners = shapely.get_coordinates(shapely.remove_repeated_points(line))
    travelled = np.r_[0, np.hypot(*np.diff(corners, axis=0).T).cumsum()]
    shares, pieces, pending = travelled / travelled[-1], [], [(0, len(corners) - 1)]
    while pending:
        first, last = pending.pop()
        offsets = corners[first : last + 1] - corners[first]
        length = float(np.hypot(*offsets[-1]))
        east, north = offsets[-1] / (length or 1)
        along, across = offsets @ (east, north), offsets @ (-north, east)
        onward = np.maximum.accumulate(along)
        # A piece that bends much is halved too, since its own frame would distort distances.
        if last - first > 1 and (
            (onward - along).max() > _BACKTRACK * length or travelled[last] - travelled[first] > 1.3 * length
        ):
            detour = np.hypot(*offsets.T) + np.hypot(*(offsets - offsets[-1]).T)
            middle = first + 1 + int(detour[1:-1].argmax())
            pending += [(first, middle), (middle, last)]
            continue
        at = shares[first] + ALONG * (shares[last] - shares[first])
        knots = np.interp(at, shares[first : last + 1], onward)
        part = np.array([np.interp(at, ALONG, profile) for profile in profiles])
        reach = reach_in_lengths * float(np.hypot(*np.ptp(corners, axis=0)))
        pieces.append(Slip(corners[first], np.array([east, north]), onward, across, knots, part, reach))
    return pieces
