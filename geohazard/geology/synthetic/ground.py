"""The true ground of the synthetic mine: every quantity as a function of position."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from geohazard.geology.floor import MPA_PER_METRE, damage_depth
from geohazard.geology.synthetic.structure import Fault

Floats = NDArray[np.float64]

SEAM_DIP = 5.0
FACE_WIDTH = 160.0
_WAVES = 160
# The correlation length of each independent field, in metres.
_LENGTHS = {
    "relief": 1800,
    "soil": 1200,
    "thickness": 900,
    "weathering": 900,
    "grain": 1000,
    "hidden_inflow": 1100,
    "roof": 1500,
    "seam": 2000,
    "aquiclude": 1300,
    "floor_sand": 1000,
    "level": 2200,
    "hidden_inrush": 900,
}
# The share of the variance that is rough detail, in the fields that have any.
_ROUGH = {
    "thickness": 0.2,
    "weathering": 0.2,
    "grain": 0.2,
    "hidden_inflow": 0.4,
    "roof": 0.08,
    "seam": 0.3,
    "aquiclude": 0.15,
    "floor_sand": 0.2,
}
_UNEVENNESS = 0.5
_DRYING, _DRY_RADIUS = 2.5, 1300.0


class RandomField:
    """A Gaussian field of unit variance and Matérn covariance, as a sum of random waves."""

    def __init__(self, rng: np.random.Generator, length: float, smoothness: float = 1.5) -> None:
        # The spectrum of a Matérn covariance is a Student distribution.
        spread = np.sqrt(rng.chisquare(2 * smoothness, _WAVES) / (2 * smoothness)) * length
        self._frequencies = rng.normal(size=(2, _WAVES)) / spread
        self._phases = rng.uniform(0, 2 * np.pi, _WAVES)

    def __call__(self, xy: Floats) -> Floats:
        return np.cos(xy @ self._frequencies + self._phases).sum(axis=-1) * np.sqrt(2 / _WAVES)


class RoughField:
    """A smooth field with exponential detail on it, which is much stronger in some places than in others."""

    def __init__(self, rng: np.random.Generator, smooth: RandomField, length: float, share: float) -> None:
        self._smooth, self._share = smooth, share
        self._detail, self._strength = RandomField(rng, length / 4, 0.5), RandomField(rng, length / 2)

    def __call__(self, xy: Floats) -> Floats:
        strength = np.exp(_UNEVENNESS * self._strength(xy) - _UNEVENNESS**2)
        return np.sqrt(1 - self._share) * self._smooth(xy) + np.sqrt(self._share) * strength * self._detail(
            xy
        )


def inrush_probability(
    pressure: Floats, aquiclude: Floats, damage: Floats, sandstone: Floats, hidden: Floats
) -> Floats:
    """An invented law. ``hidden`` is a standard normal influence that no table records."""
    gradient = pressure / np.maximum(aquiclude - damage, 0.5)
    return expit(3 * np.log(gradient / 0.11) - 2 * (sandstone - 0.4) + 0.3 * hidden)


class Ground:
    """From the top: soil, the weathered bedrock aquifer, roof rock, the seam, an aquiclude, limestone."""

    def __init__(
        self,
        rng: np.random.Generator,
        rough: bool = False,
        faults: Sequence[Fault] = (),
        dry: Floats | None = None,
    ) -> None:
        smooth = {name: RandomField(rng, length) for name, length in _LENGTHS.items()}
        self._fields: dict[str, Callable[[Floats], Floats]] = {**smooth}
        for name, share in _ROUGH.items() if rough else ():
            self._fields[name] = RoughField(rng, smooth[name], _LENGTHS[name], share)
        self._faults, self._dry = faults, dry

    def collar_elevation(self, xy: Floats) -> Floats:
        return 1260 + 14 * self._fields["relief"](xy)

    def soil_thickness(self, xy: Floats) -> Floats:
        return self._positive("soil", xy, 95, 0.12)

    def weathered_thickness(self, xy: Floats) -> Floats:
        return self._positive("thickness", xy, 28, 0.35)

    def weathering(self, xy: Floats) -> Floats:
        return 1 + 2 * expit(1.2 * self._fields["weathering"](xy))

    def lithology_index(self, xy: Floats) -> Floats:
        return 1 + 4 * expit(self._fields["grain"](xy))

    def unit_inflow(self, xy: Floats) -> Floats:
        """The logs explain about three quarters of the variance of its logarithm."""
        weights = {"grain": 1.15, "weathering": 0.7, "thickness": 0.5, "hidden_inflow": 0.8}
        logarithm = sum(weight * self._fields[name](xy) for name, weight in weights.items())
        if self._dry is not None:
            logarithm -= _DRYING * np.exp(-((xy - self._dry) ** 2).sum(axis=-1) / _DRY_RADIUS**2)
        return 0.14 * np.exp(logarithm)

    def roof_thickness(self, xy: Floats) -> Floats:
        """The faults are older than the weathered surface, so their throws show in this thickness."""
        return self._positive("roof", xy, 125, 0.2) - sum(fault.seam_rise(xy) for fault in self._faults)

    def seam_thickness(self, xy: Floats) -> Floats:
        return self._positive("seam", xy, 3.8, 0.1)

    def mining_depth(self, xy: Floats) -> Floats:
        """To the seam's floor."""
        above = self.soil_thickness(xy) + self.weathered_thickness(xy) + self.roof_thickness(xy)
        return above + self.seam_thickness(xy)

    def aquiclude_thickness(self, xy: Floats) -> Floats:
        return self._positive("aquiclude", xy, 46, 0.24)

    def sandstone_share(self, xy: Floats) -> Floats:
        return 0.8 * expit(0.6 * self._fields["floor_sand"](xy))

    def water_level(self, xy: Floats) -> Floats:
        """Of the limestone under the floor."""
        return 1205 + 16 * self._fields["level"](xy) + sum(fault.level_rise(xy) for fault in self._faults)

    def water_pressure(self, xy: Floats) -> Floats:
        aquifer_top = self.collar_elevation(xy) - self.mining_depth(xy) - self.aquiclude_thickness(xy)
        return MPA_PER_METRE * (self.water_level(xy) - aquifer_top)

    def roof_water_level(self, xy: Floats) -> Floats:
        """Of the weathered bedrock. It follows the surface."""
        return 1215 + 8 * self._fields["relief"](xy)

    def cambrian_cover(self, xy: Floats) -> Floats:
        """From the seam down to a second, deeper limestone."""
        return self.aquiclude_thickness(xy) + self._positive("floor_sand", xy, 45, 0.25)

    def cambrian_pressure(self, xy: Floats) -> Floats:
        aquifer_top = self.collar_elevation(xy) - self.mining_depth(xy) - self.cambrian_cover(xy)
        return MPA_PER_METRE * (1345 + 10 * self._fields["soil"](xy) - aquifer_top)

    def inrush_coefficient(self, xy: Floats) -> Floats:
        return self.water_pressure(xy) / self.aquiclude_thickness(xy)

    def inrush_probability(self, xy: Floats) -> Floats:
        return inrush_probability(
            self.water_pressure(xy),
            self.aquiclude_thickness(xy),
            damage_depth(self.mining_depth(xy), SEAM_DIP, FACE_WIDTH),
            self.sandstone_share(xy),
            self._fields["hidden_inrush"](xy),
        )

    def _positive(self, name: str, xy: Floats, median: float, spread: float) -> Floats:
        return median * np.exp(spread * self._fields[name](xy))
