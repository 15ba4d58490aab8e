"""One borehole's layer log, and what is wrong with it."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from geohazard.terms.rocks import Rock
from geohazard.terms.text import N_

DEPTH_TOLERANCE = 0.051
"""Depths and thicknesses are rounded apart, so they may disagree by this many metres."""

_SEAM_WORDS = re.compile(r"煤层|煤|号|#|\bno\b\.?|coal|seam")
_FILLER = re.compile("含水层组?|含水岩组|岩溶|裂隙|aquifer|_|[.。]$")
_LIMESTONE = re.compile("^(?:(奥)陶[系纪]?|(太)原[组群]?|(寒)武[系纪]?|(本)溪组?|(茅)口组?)石?灰岩?")
_BROKEN = re.compile(
    r"(?<!无)(?<!未见)(?<!未发现)(?<!\bno )"
    r"(?:断层|断裂|破碎带|构造(?:带|岩|角砾)|碎裂岩|糜棱岩|陷落|岩溶角砾|[溶空]洞|洞穴|掉钻|采空|老空|老窑|[冒垮]落"
    r"|\b(?:fault|gouge|(?:shear|crush|fracture|broken)\w* zone|collapse"
    r"|cavit|cave|void|go[ab]f?\b|old work))"
    r"(?!不发育)",
    re.IGNORECASE,
)


class Stratum(NamedTuple):
    """One layer. `weathering` is None where the log is silent, and NaN where it gives no degree."""

    top: float
    bottom: float
    description: str
    rock: Rock | None
    weathering: float | None = None
    recovery: float = math.nan
    units: tuple[str, ...] = ()
    """Names of the seam, aquifer or formation that it belongs to."""
    true_thickness: float = math.nan
    """At right angles to the bed, where the log gives it."""

    @property
    def thickness(self) -> float:
        return self.bottom - self.top

    @property
    def excess(self) -> float:
        """How much longer the hole is in this bed than the bed is thick."""
        return max(self.thickness - self.true_thickness, 0) if self.true_thickness > 0 else 0

    @property
    def is_broken(self) -> bool:
        """Whether the log speaks of a fault, a collapse, a cavity or old workings here."""
        return any(map(_speaks_of_broken_ground, (self.description, *self.units)))

    @property
    def group(self) -> str | None:
        return self.rock.group if self.rock else None

    @property
    def is_topsoil(self) -> bool:
        return self.rock is not None and self.rock.key == "topsoil"

    @property
    def is_weathered_bedrock(self) -> bool:
        return self.weathering not in (None, 0) and self.group != "cover"


class Flaw(StrEnum):
    GAP = N_("Gap in the log")
    OVERLAP = N_("Layers overlap")
    UNKNOWN_ROCK = N_("Unknown rock name")
    NO_SCORE = N_("Weathered rock without a lithology score")
    NO_DEGREE = N_("Weathered rock without a degree of weathering")
    NO_RECOVERY = N_("Weathered rock without a core recovery")
    NO_WEATHERING = N_("No layer is marked as weathered or fresh")
    DEEP_WEATHERING = N_("Weathered rock far below the weathered zone, not counted")
    NO_SEAM = N_("The seam is not in the log")
    SEVERAL_SEAMS = N_("Layers far apart carry the seam's name")
    NO_AQUIFER = N_("The aquifer is not in the log")
    BROKEN = N_("Broken or hollow ground between the seam and the aquifer")
    OPEN_END = N_("The last layer has no base")
    NOT_DOWNWARD = N_("The hole is level or drilled upward, so it gives no factors")
    NO_DATUM = N_("The log gives no depths and does not begin with soil, so its depth is unknown")
    NO_ELEVATION = N_("No collar elevation")


@dataclass(frozen=True)
class Problem:
    hole: str
    flaw: Flaw
    top: float
    bottom: float
    detail: str = ""


@dataclass
class Log:
    """A hole's layers from the top down. `collar` is its elevation, where the log itself gives one."""

    hole: str
    strata: list[Stratum] = field(default_factory=list)
    collar: float = math.nan
    problems: list[Problem] = field(default_factory=list)
    from_collar: bool = True
    """False where the layers may be a part of the hole from somewhere below its collar."""
    dip: float = 90.0
    """The hole's angle below the horizontal, in degrees."""

    def plumb(self) -> None:
        """Turn lengths along an inclined hole into depths below its collar."""
        if 0 < self.dip < 90:
            share = math.sin(math.radians(self.dip))
            self.strata = [s._replace(top=s.top * share, bottom=s.bottom * share) for s in self.strata]
            self.problems = [replace(p, top=p.top * share, bottom=p.bottom * share) for p in self.problems]


def breaks(hole: str, strata: Sequence[Stratum]) -> list[Problem]:
    """The gaps and overlaps of layers that are sorted by their tops."""
    found, reached = [], strata[0].bottom
    for stratum in strata[1:]:
        if stratum.top > reached + DEPTH_TOLERANCE:
            found.append(Problem(hole, Flaw.GAP, reached, stratum.top))
        elif stratum.top < reached - DEPTH_TOLERANCE:
            found.append(Problem(hole, Flaw.OVERLAP, stratum.top, min(reached, stratum.bottom)))
        reached = max(reached, stratum.bottom)
    return found


@lru_cache(maxsize=4096)
def _speaks_of_broken_ground(text: str) -> bool:
    return bool(_BROKEN.search(text))


@lru_cache(maxsize=65_536)
def name_key(name: str) -> str:
    """A name without case, width or spaces. Hyphens stay: K1-2 is not K12."""
    return re.sub("[‐-―−]", "-", "".join(unicodedata.normalize("NFKC", name).casefold().split()))


def seam_key(name: str) -> str:
    """What tells a seam from others: 5煤, 5号煤层 and Seam 5 are all 5."""
    return name_key(_SEAM_WORDS.sub("", unicodedata.normalize("NFKC", name).casefold())).strip("()")


def layer_key(label: str) -> str:
    """奥陶系灰岩含水层 is 奥灰, and 5号煤层 is 5."""
    key = _FILLER.sub("", seam_key(label))
    return _LIMESTONE.sub(lambda found: "".join(found.groups("")) + "灰", key) or label


def mentions(text: str, name: str) -> bool:
    """Whether `name` stands in `text` as a whole: L1 is in 'L1 limestone', and not in 'L10'."""
    pattern = r"\s*".join(map(re.escape, name_key(name)))
    plain = unicodedata.normalize("NFKC", text).casefold()
    return bool(re.search(rf"(?<![a-z0-9十])(?<!\d[-.]){pattern}(?![a-z0-9]|[-.]\d)", plain))
