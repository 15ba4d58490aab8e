"""The experimental variogram, which the plots set beside the model. The fit does not use it."""

from dataclasses import dataclass

import numpy as np

from geohazard.spatial.samples import Samples, extent

_MOST_POINTS = 1_500
_TOLERANCE = 22.5
_PAIRS_PER_LAG = 12


@dataclass(frozen=True, eq=False)
class Lags:
    """For each band of distance that holds any pairs: their mean distance, semivariance and number."""

    distance: np.ndarray
    semivariance: np.ndarray
    pairs: np.ndarray


class Pairs:
    """All pairs of samples up to half the extent apart. A large set is thinned at random first.

    With ``trend``, the values are the residuals from a least-squares plane.
    """

    def __init__(self, samples: Samples, trend: bool = False) -> None:
        if len(samples) > _MOST_POINTS:
            samples = samples[np.random.default_rng(0).choice(len(samples), _MOST_POINTS, replace=False)]
        xy, values = samples.xy - samples.xy.mean(axis=0), samples.values - samples.values.mean(axis=0)
        if trend:
            values = values - xy @ np.linalg.lstsq(xy, values)[0]
        self.variance = float(values.var(axis=0).mean())
        self.reach = extent(xy) / 2 or 1.0
        one, other = np.triu_indices(len(xy), 1)
        east, north = (xy[one] - xy[other]).T
        distance = np.hypot(east, north)
        near = distance <= self.reach
        self._distance = distance[near]
        self._azimuth = np.degrees(np.arctan2(east[near], north[near]))
        self._half_squares = ((values[one[near]] - values[other[near]]) ** 2).mean(axis=1) / 2

    def lags(self, azimuth: float | None = None) -> Lags:
        """Matheron's estimator, over all directions or within 22.5° of one."""
        chosen = np.ones(len(self._distance), bool)
        if azimuth is not None:
            chosen = np.abs((self._azimuth - azimuth + 90) % 180 - 90) <= _TOLERANCE
        distance = self._distance[chosen]
        count = int(np.clip(len(distance) // _PAIRS_PER_LAG, 4, 15))
        band = np.minimum(distance / self.reach * count, count - 1).astype(int)
        pairs = np.bincount(band)
        means = [
            np.bincount(band, terms)[pairs > 0] / pairs[pairs > 0]
            for terms in (distance, self._half_squares[chosen])
        ]
        return Lags(means[0], means[1], pairs[pairs > 0])
