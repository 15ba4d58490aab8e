"""Class schemes: where a quantity breaks into classes, and what the classes are called."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from geohazard.errors import InputError
from geohazard.terms.text import N_, _, listing, suggestion

MOST_CLASSES = 12
NOT_ASSESSED = 254
"""The zone code of ground inside the boundary about which too little is known. Classes count from 1."""
OUTSIDE = 255
NOT_ASSESSED_LABEL = N_("not assessed")
NOT_ASSESSED_COLOUR = "#ffffff"

# Both ramps darken steadily, so that their order survives colour blindness and a grey print.
_RAMPS = {
    "water": ("#eaf3c8", "#9fd4c0", "#3f9bc0", "#24478f"),
    "hazard": ("#fbf0b8", "#f6b75a", "#de5f32", "#8c1538"),
}


@dataclass(frozen=True)
class Scheme:
    """Classes in order of rising danger, numbered from 1. A class includes its upper break."""

    title: str
    breaks: tuple[float, ...] = ()
    names: tuple[str, ...] = ()
    unit: str = ""
    levels: tuple[int, ...] = ()
    """The hazard level, 1 to 4, that each class contributes to the combined hazard."""
    ramp: str = "hazard"
    top_range: str = ""
    """The worst class's range in words, where its break does not tell the whole of it."""
    bottom_range: str = ""
    """The same for the safest class."""
    falling: bool = False
    """Whether danger rises as the quantity falls, as with the thickness of an aquiclude."""
    shades: tuple[float, ...] = ()
    """Each class's place on the ramp, from 0 to 1, where they are not evenly spaced."""

    def __post_init__(self) -> None:
        if not np.isfinite(self.breaks).all() or any(low >= high for low, high in pairwise(self.breaks)):
            raise InputError(
                _("The breaks must rise, each given once: {breaks}.").format(breaks=listing(self.breaks))
            )
        if not 2 <= len(self) <= MOST_CLASSES:
            raise InputError(
                _("There must be 2 to {most} classes, not {count}.").format(
                    most=MOST_CLASSES, count=len(self)
                )
            )
        if not set(self.levels) <= {1, 2, 3, 4} or any(low > high for low, high in pairwise(self.levels)):
            raise InputError(
                _("Hazard levels are whole numbers from 1 to 4 that never fall: {levels}.").format(
                    levels=listing(self.levels)
                )
            )
        for given in (self.names, self.levels):
            if given and len(given) != len(self):
                raise InputError(
                    _("There are {count} classes, so give {count} entries in place of: {given}.").format(
                        count=len(self), given=listing(given)
                    )
                )

    def __len__(self) -> int:
        return len(self.breaks) + 1 if self.breaks else len(self.names)

    @property
    def upper_bounds(self) -> NDArray[np.float64]:
        """The breaks, raised by a hair: 4.2 / 70 belongs to the class that ends at 0.06, also as float32."""
        breaks = np.asarray(self.breaks, dtype=float)
        hair = np.minimum(np.abs(breaks) * 2e-7, np.diff(breaks).min(initial=np.inf) * 1e-3)
        return breaks + np.maximum(hair, 1e-15)

    def classify(self, values: ArrayLike) -> NDArray[np.int64]:
        """The class of each value; 0 where it is missing."""
        numbers = np.asarray(values, dtype=float)
        below = np.searchsorted(self.upper_bounds, numbers)
        return np.where(np.isnan(numbers), 0, len(self) - below if self.falling else below + 1)

    def name(self, code: int) -> str:
        if code == NOT_ASSESSED:
            return _(NOT_ASSESSED_LABEL)
        name = self.names[code - 1] if self.names else str(code)
        return _("class {number}").format(number=name) if name.isdecimal() else _(name)

    def range(self, code: int) -> str:
        if code == NOT_ASSESSED or not self.breaks:
            return ""
        if in_words := {1: self.bottom_range, len(self): self.top_range}.get(code):
            return in_words
        code = len(self) + 1 - code if self.falling else code
        if code == 1:
            span = f"≤ {self.breaks[0]:.6g}"
        elif code == len(self):
            span = f"> {self.breaks[-1]:.6g}"
        else:
            span = f"{self.breaks[code - 2]:.6g} – {self.breaks[code - 1]:.6g}"
        return f"{span} {self.unit}".strip()

    def label(self, code: int) -> str:
        return f"{self.name(code)} ({span})" if (span := self.range(code)) else self.name(code)

    def legend(self) -> tuple[tuple[int, str, str], ...]:
        """(code, label, colour) of every class, then of "not assessed"."""
        anchors = np.array([list(bytes.fromhex(colour[1:])) for colour in _RAMPS[self.ramp]])
        steps = np.array(self.shades or np.linspace(0, 1, len(self))) * (len(anchors) - 1)
        mixed = np.column_stack([np.interp(steps, range(len(anchors)), channel) for channel in anchors.T])
        colours = ["#" + bytes(row.round().astype(int).tolist()).hex() for row in mixed]
        codes = [*range(1, len(self) + 1), NOT_ASSESSED]
        return tuple(zip(codes, map(self.label, codes), [*colours, NOT_ASSESSED_COLOUR], strict=True))

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        plain: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in fields.items()}
        return cls(**plain)


HAZARD = Scheme(
    N_("combined hazard"), names=(N_("low"), N_("moderate"), N_("high"), N_("very high")), levels=(1, 2, 3, 4)
)
WATER_SCHEMES = {
    "regulation": Scheme(
        N_("regulation scheme"),
        (0.1, 1, 5),
        (N_("weak"), N_("moderate"), N_("strong"), N_("very strong")),
        "L/(s·m)",
        (1, 2, 3, 4),
        "water",
    ),
    "paper": Scheme(
        N_("KDE-Bayes paper's scheme"),
        (0.01, 0.1, 1),
        (N_("very low"), N_("low"), N_("moderate"), N_("high")),
        "L/(s·m)",
        (1, 1, 2, 3),
        "water",
    ),
}
INRUSH = Scheme(
    N_("conventional breaks"),
    (0.2, 0.4, 0.6, 0.8),
    (N_("low"), N_("moderate"), N_("high"), N_("very high"), N_("extreme")),
    levels=(1, 2, 3, 4, 4),
)
INRUSH_COEFFICIENT = Scheme(
    N_("prescribed limits"), (0.06, 0.1), (N_("low"), N_("high"), N_("very high")), "MPa/m", (1, 3, 4)
)
USUAL_SCHEMES = {
    "unit_inflow": tuple(WATER_SCHEMES.values()),
    "inrush_probability": (INRUSH,),
    "inrush_coefficient": (INRUSH_COEFFICIENT,),
}
"""By term of the vocabulary, the default first."""
FIVE_ZONES = (N_("lowest"), N_("lower"), N_("middle"), N_("higher"), N_("highest"))
"""Of an index. In Chinese, those of the vulnerability index have names of their own."""
PROTECTIVE_TERMS = ("aquiclude_thickness", "roof_thickness")


def water_scheme(scheme: str | Sequence[float] | Scheme, unit: str = "") -> Scheme:
    """The water-bearing scheme of that name, or one with those breaks."""
    if isinstance(scheme, Scheme):
        return scheme
    if not isinstance(scheme, str):
        return Scheme(N_("own breaks"), tuple(float(bound) for bound in scheme), unit=unit, ramp="water")
    if scheme not in WATER_SCHEMES:
        raise InputError(
            _("There is no scheme '{name}'.").format(name=scheme) + " " + suggestion(scheme, WATER_SCHEMES)
        )
    return WATER_SCHEMES[scheme]
