"""The variogram model: how unlike two measurements are, by the distance between them."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from geohazard.errors import InputError
from geohazard.terms.text import _, choice_label, suggestion

MODELS = ("spherical", "exponential", "gaussian", "matern")
FIT = math.nan
"""Marks a parameter that is left to the automatic fit."""

_LIMITS = {
    "range": (1e-9, 1e12),
    "psill": (0, 1e300),
    "nugget": (0, 1e300),
    "azimuth": (-360, 360),
    "ratio": (1e-6, 1),
    "smoothness": (0.1, 10),
}


@dataclass(frozen=True, eq=False, repr=False)
class Variogram:
    """How unlike two measurements are: gamma(d) = nugget + psill (1 - correlation(d / range)), for d > 0.

    Whatever is left out is fitted, with one exception: given a model, range, partial sill and nugget,
    the variogram is taken as it stands: isotropic unless stated, and of smoothness 1.5 if Matérn.

    Parameters
    ----------
    model : {"auto", "spherical", "exponential", "gaussian", "matern"}
        The shape of the curve.
    range, psill, nugget : float, optional
        The range in metres, the partial sill and the nugget. They mean what they do in PyKrige.
    azimuth : float, optional
        The major axis, in degrees clockwise from north.
    ratio : float, optional
        The minor range over the major.
    smoothness : float, optional
        Matérn's nu, scaled so that 0.5 is the exponential model.

    Examples
    --------
    >>> from geohazard import Variogram
    >>> variogram = Variogram("spherical", range=1000, psill=8, nugget=1)
    >>> variogram([0, 500, 2000]).tolist()
    [0.0, 6.5, 9.0]
    """

    model: str = "auto"
    range: float = FIT
    psill: float = FIT
    nugget: float = FIT
    _: KW_ONLY
    azimuth: float = FIT
    ratio: float = FIT
    smoothness: float = FIT

    def __post_init__(self) -> None:
        if self.model not in (*MODELS, "auto"):
            raise InputError(
                _("There is no variogram model '{model}'. {hint}").format(
                    model=self.model, hint=suggestion(str(self.model), MODELS)
                )
            )
        for name, (low, high) in _LIMITS.items():
            value = FIT if getattr(self, name) is None else float(getattr(self, name))
            if value < low or value > high:
                raise InputError(
                    _("The variogram's {name} must be from {low:g} to {high:g}, not {value:g}.").format(
                        name=name, low=low, high=high, value=value
                    )
                )
            object.__setattr__(self, name, value)
        if self.fixes("smoothness") and self.model != "matern":
            raise InputError(_("Only the model 'matern' has a smoothness."))
        if self.model != "auto" and self.fixes("range", "psill", "nugget"):
            if not self.fixes("azimuth") and not self.ratio < 1:
                object.__setattr__(self, "azimuth", 0.0)
                object.__setattr__(self, "ratio", 1.0)
            if self.model == "matern" and not self.fixes("smoothness"):
                object.__setattr__(self, "smoothness", 1.5)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Variogram) and self.to_dict() == other.to_dict()

    def __hash__(self) -> int:
        return hash(tuple(self.to_dict().items()))

    def __repr__(self) -> str:
        return f"Variogram({', '.join(f'{name}={value!r}' for name, value in self.to_dict().items())})"

    def fixes(self, *names: str) -> bool:
        return not any(math.isnan(getattr(self, name)) for name in names)

    @property
    def complete(self) -> bool:
        return self.model != "auto" and self.fixes("range", "psill", "nugget", "azimuth", "ratio")

    @property
    def sill(self) -> float:
        return self.psill + self.nugget

    @property
    def smooth(self) -> bool:
        """Whether the surface has a slope everywhere, which close points can then throw far off."""
        return self.model == "gaussian" or self.smoothness > 0.5

    @property
    def axes(self) -> np.ndarray:
        """``offsets @ axes`` has the same correlation in all directions, and lengths in ranges."""
        sine, cosine = math.sin(math.radians(self.azimuth)), math.cos(math.radians(self.azimuth))
        return np.array([[sine, cosine / self.ratio], [cosine, -sine / self.ratio]]) / self.range

    def __call__(self, distance: Any, azimuth: float | None = None) -> np.ndarray:
        """The semivariance at distances in metres, along the major axis unless a direction is given."""
        angle = math.radians(self.azimuth if azimuth is None else azimuth)
        step = np.array([math.sin(angle), math.cos(angle)]) @ self.axes
        distance = np.asarray(distance, float)
        squared = np.atleast_1d(distance**2 * (step @ step))
        alike = correlate(squared, self.model, self.smoothness).reshape(distance.shape)
        return np.where(distance == 0, 0.0, self.sill - self.psill * alike)

    def to_dict(self) -> dict[str, Any]:
        """``Variogram(**result)`` gives the variogram back."""
        return {name: value for name, value in vars(self).items() if name == "model" or self.fixes(name)}

    def describe(self) -> str:
        """One line for a report."""
        text = _("{model}, range {range:,.0f} m, partial sill {psill:.3g}, nugget {nugget:.3g}").format(
            model=choice_label(self.model) if self.model != "matern" else f"Matérn {self.smoothness:g}",
            range=self.range,
            psill=self.psill,
            nugget=self.nugget,
        )
        if self.ratio == 1:
            return text
        return _("{variogram}, major axis at {azimuth:.0f}°, ratio {ratio:.2f}").format(
            variogram=text, azimuth=self.azimuth, ratio=self.ratio
        )


def correlate(squared: np.ndarray, model: str, smoothness: float = FIT) -> np.ndarray:
    """The correlation at squared distances, measured in ranges. It overwrites ``squared``.

    Most of kriging's time is spent here, so each formula makes as few passes and copies as it can.
    """
    if model == "spherical":
        distance = np.sqrt(squared.clip(0.0, 1.0, out=squared))
        squared *= 0.5
        squared -= 1.5
        squared *= distance
        squared += 1.0
        return squared
    # Decay stops at e^-50: products of smaller numbers are subnormal, and processors are very slow on those.
    if model == "gaussian":
        squared.clip(0.0, 50 * 16 / 49, out=squared)
        squared *= -49 / 16
        return np.exp(squared, out=squared)
    smoothness = 0.5 if model == "exponential" else smoothness
    rate = 3 * math.sqrt(2 * smoothness)
    exponent = np.sqrt(squared.clip(0.0, (50 / rate) ** 2, out=squared), out=squared)
    exponent *= -rate
    if smoothness == 0.5:
        return np.exp(exponent, out=exponent)
    if smoothness == 1.5:
        factor = 1.0 - exponent
    elif smoothness == 2.5:
        factor = (exponent / 3.0 - 1.0) * exponent + 1.0
    else:
        from scipy.special import kv

        scaled = np.maximum(-exponent, 1e-25)
        return scaled**smoothness * kv(smoothness, scaled) * 2 ** (1 - smoothness) / math.gamma(smoothness)
    factor *= np.exp(exponent, out=exponent)
    return factor
