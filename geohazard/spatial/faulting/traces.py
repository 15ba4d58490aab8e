"""Mapped faults, as kriging takes them: traces, with throws where they are known."""

import copy
import math
from typing import Any, Self

import numpy as np
import shapely

from geohazard.errors import InputError
from geohazard.terms.text import _

_COMPASS = {"N": 1j, "S": -1j, "E": 1, "W": -1, "北": 1j, "南": -1j, "东": 1, "西": -1}
_COMPASS_WORDS = {"NORTH": "N", "SOUTH": "S", "EAST": "E", "WEST": "W", "-": "", " ": "", "°": ""}
_SIDES = {"LEFT": -1.0, "RIGHT": 1.0, "左": -1.0, "右": 1.0}
_LEAST_SINE = 0.25
"""A direction within about 15° of a trace does not tell its sides apart."""


class Faults:
    """Fault traces across which a kriged field may jump.

    Parameters
    ----------
    lines : shapely geometries, or lists of (easting, northing)
        The traces, in metres. A polygon stands for the line along its middle.
    throws : array of float, optional
        The greatest throw of each fault, NaN where it is unknown. Give throws only for an elevation, such
        as a seam's floor. Without one, a field jumps by as much as the holes show.
    downthrown : list, optional
        The side of each fault that went down: an azimuth in degrees, a point of the compass such as "NE",
        or "left" or "right" of the line as drawn. Where it is None, the holes decide.
    area : shapely geometry, optional
        The mapped ground. A fault that reaches its edge runs on, and any other dies out at its tip.
        By default it is the convex hull of the holes.

    Examples
    --------
    >>> from geohazard import Faults, Kriging, Variogram
    >>> faults = Faults([[(500, -100), (500, 1100)]], throws=[30], downthrown=["E"])
    >>> holes = [(0, 0), (400, 100), (0, 1000), (400, 900)]
    >>> kriging = Kriging(Variogram("spherical", 2000, 4, 0), faults=faults).fit(holes, [800] * 4)
    >>> kriging.predict([(490, 500), (510, 500)])[0].round().tolist()
    [800.0, 770.0]
    """

    def __init__(self, lines: Any, throws: Any = None, downthrown: Any = None, area: Any = None) -> None:
        shapes = _shapes(lines)
        try:
            sizes = np.abs(np.broadcast_to(np.asarray(throws, float), len(shapes)))
            sides = np.broadcast_to(np.asarray(downthrown, object), len(shapes))
        except (TypeError, ValueError) as error:
            raise InputError(
                _(
                    "Give one throw, as a number, and one downthrown side for each of the {count} faults."
                ).format(count=len(shapes))
            ) from error
        traces = [(trace, row) for row, shape in enumerate(shapes) for trace in _traces(shape)]
        self.lines: list[Any] = [trace for trace, _row in traces]
        self.throws = np.array([sizes[row] if sizes[row] < math.inf else math.nan for _trace, row in traces])
        self.sides = np.array([_side(trace, sides[row]) for trace, row in traces])
        """1 where the right of the line went down, -1 where the left did, and 0 where that is not stated."""
        self.area = area

    def __len__(self) -> int:
        return len(self.lines)

    def __repr__(self) -> str:
        return f"<Faults: {len(self)} traces, {np.isfinite(self.throws).sum()} with a throw>"

    @classmethod
    def of(cls, faults: Any) -> "Faults":
        """From traces, or from a GeoDataFrame, whose columns may give throws and downthrown sides."""
        if isinstance(faults, Faults):
            return faults
        if not hasattr(faults, "columns") or not hasattr(faults, "geometry"):
            return cls(faults)
        from geohazard.terms.vocabulary import recognise

        headings = [(recognise(str(header)), faults[header]) for header in faults.columns]
        found = {heading.term.key: (column, heading.scale) for heading, column in headings if heading}
        throws, scale = found.get("fault_throw", (None, 1.0))
        read = cls(faults.geometry, throws, found.get("downthrown_side", [None])[0])
        read.throws *= scale
        return read

    def without_throws(self) -> Self:
        """For a field that a throw does not displace, such as a thickness or a water level."""
        plain = copy.copy(self)
        plain.throws, plain.sides = np.full(len(self), math.nan), np.zeros(len(self))
        return plain


def _shapes(lines: Any) -> list[Any]:
    try:
        given = [lines] if isinstance(lines, shapely.Geometry) else list(lines)
        shapes = [
            each if each is None or isinstance(each, shapely.Geometry) else shapely.linestrings(each)
            for each in given
        ]
        if np.isfinite(shapely.get_coordinates(shapes)).all() and 0 not in shapely.get_dimensions(shapes):
            return shapes
    except (TypeError, ValueError, shapely.errors.ShapelyError):
        pass
    raise InputError(
        _("faults: give a list of lines, each a shapely geometry or rows of (easting, northing).")
    )


def _traces(shape: Any) -> list[Any]:
    parts = shapely.get_parts(shapely.get_parts(shapely.force_2d(shape)))
    return [
        _middle(part) if part.geom_type == "Polygon" else shapely.LineString(part)
        for part in parts
        if part.length
    ]


def _middle(polygon: Any) -> Any:
    """Halfway between the two sides of a fault drawn as a sliver. A broad polygon is a block's outline."""
    ring = shapely.get_coordinates(polygon.exterior)
    if polygon.area > polygon.length**2 / 40:
        return shapely.LineString(ring)
    start = np.hypot(*(ring - ring[0]).T).argmax()
    ring = np.vstack([ring[start:-1], ring[: start + 1]])
    end = np.hypot(*(ring - ring[0]).T).argmax()
    shares = np.linspace(0, 1, len(ring))
    sides = [
        shapely.get_coordinates(
            shapely.line_interpolate_point(shapely.LineString(half), shares, normalized=True)
        )
        for half in (ring[: end + 1], ring[end:][::-1])
    ]
    return shapely.LineString(np.mean(sides, axis=0))


def _side(trace: Any, stated: Any) -> float:
    text = str(stated).strip().upper()
    if text in _SIDES:
        return _SIDES[text]
    toward = _direction(text)
    chord = complex(*np.subtract(trace.coords[-1], trace.coords[0]))
    rightward = (chord * toward.conjugate()).imag
    return math.copysign(1, rightward) if abs(rightward) > _LEAST_SINE * abs(chord * toward) else 0.0


def _direction(text: str) -> complex:
    """East + north i, of an azimuth or a point of the compass. Zero for anything else."""
    for word, letter in _COMPASS_WORDS.items():
        text = text.replace(word, letter)
    if set(text) <= _COMPASS.keys():
        return complex(sum(_COMPASS[letter] for letter in text))
    try:
        azimuth = math.radians(float(text))
        return complex(math.sin(azimuth), math.cos(azimuth))
    except ValueError:
        return 0j
