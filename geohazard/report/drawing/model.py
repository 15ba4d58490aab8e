"""A drawing as plain lines, areas, symbols and texts on named layers, in millimetres of paper."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import shapely

Box = tuple[float, float, float, float]
"""Left, bottom, right, top."""


@dataclass(frozen=True)
class Pen:
    colour: str = "#000000"
    width: float = 0.2
    dashes: tuple[float, ...] = ()
    """Lengths drawn and skipped, in turn."""
    halo: bool = False
    """A white edge, which keeps the line visible on dark ground."""


class Ruling(NamedTuple):
    """Parallel lines, as CAD programs define a hatch. Each is moved along by ``stagger`` from the last."""

    angle: float
    spacing: float
    dash: float = 0
    gap: float = 0
    stagger: float = 0
    origin: tuple[float, float] = (0, 0)


@dataclass(frozen=True)
class Fill:
    colour: str | None = None
    rulings: tuple[Ruling, ...] = ()
    pen: Pen = Pen("#404040", 0.13)
    """Draws the rulings."""
    opacity: float = 1


@dataclass(frozen=True)
class Symbol:
    outline: tuple[tuple[float, float], ...]
    """Corners around the origin, for a size of 2."""
    size: float
    colour: str
    edge: str = "#000000"

    def at(self, xy: np.ndarray) -> np.ndarray:
        """The corners of a symbol at each position."""
        return xy[:, None] + np.array(self.outline) * self.size / 2


def star(points: int, inner: float = 1) -> tuple[tuple[float, float], ...]:
    """An outline whose every second corner is drawn in. Left at 1, it is a regular polygon."""
    turns = np.arange(2 * points) * np.pi / points
    radii = np.resize([1, inner], 2 * points)
    return tuple(zip((radii * np.sin(turns)).tolist(), (radii * np.cos(turns)).tolist(), strict=True))


class Lines(NamedTuple):
    layer: str
    shapes: np.ndarray
    pen: Pen
    elevation: float = 0
    """The level of contours, which CAD programs keep with the lines."""


class Areas(NamedTuple):
    layer: str
    shapes: np.ndarray
    fill: Fill


class Marks(NamedTuple):
    layer: str
    xy: np.ndarray
    symbol: Symbol


class Text(NamedTuple):
    """One line. (x, y) is on its baseline: at its start, middle or end for an ``align`` of 0, 0.5 or 1."""

    layer: str
    x: float
    y: float
    text: str
    size: float
    colour: str = "#000000"
    align: float = 0
    angle: float = 0
    halo: bool = False


@dataclass(frozen=True, eq=False)
class View:
    """Where the ground lies on the paper. ``origin`` is the ground at the frame's lower left corner."""

    frame: Box
    origin: np.ndarray
    metres_per_mm: np.ndarray
    """Across and up; a section's differ."""

    def points(self, xy: Any) -> np.ndarray:
        return (np.asarray(xy, float) - self.origin) / self.metres_per_mm + self.frame[:2]

    def ground(self, paper: Any) -> np.ndarray:
        return (np.asarray(paper, float) - self.frame[:2]) * self.metres_per_mm + self.origin

    @property
    def bounds(self) -> Box:
        west, south, east, north = self.ground(np.reshape(self.frame, (2, 2))).ravel().tolist()
        return west, south, east, north

    def shapes(self, shapes: Any) -> np.ndarray:
        """The parts that lie within the frame, on paper."""
        return shapely.transform(shapely.clip_by_rect(parts_of(shapes), *self.bounds), self.points)

    def shows(self, xy: np.ndarray) -> np.ndarray:
        return np.logical_and.reduce((xy >= self.bounds[:2]) & (xy <= self.bounds[2:]), axis=1)


@dataclass(eq=False)
class Drawing:
    """Later items cover earlier ones, and texts cover all."""

    bounds: Box
    zoom: float = 1
    """Large sheets are laid out small and enlarged by this, so that their lettering grows with them."""
    view: View | None = None
    """Gives a CAD drawing its coordinates."""
    underlay: str | None = None
    """The layer of the user's own plan. A CAD drawing, which is laid over that plan, leaves it out."""
    items: list[Lines | Areas | Marks] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    crowded_out: list[Text] = field(default_factory=list)
    """Labels that found no room. A CAD drawing keeps them, on layers that are switched off."""

    @contextmanager
    def inserting(self, place: int) -> Iterator[None]:
        """What is drawn within the block goes beneath the items from ``place`` on."""
        over = self.items[place:]
        del self.items[place:]
        yield
        self.items += over

    def lines(self, layer: str, shapes: Any, pen: Pen, elevation: float = 0) -> None:
        """Of polygons, the outlines are drawn."""
        parts = parts_of(shapes)
        kinds = shapely.get_dimensions(parts)
        traces = np.concatenate([parts[kinds == 1], shapely.get_rings(parts[kinds == 2])])
        if len(traces):
            self.items.append(Lines(layer, traces, pen, elevation))

    def areas(self, layer: str, shapes: Any, fill: Fill) -> None:
        parts = parts_of(shapes)
        if len(parts := parts[shapely.get_dimensions(parts) == 2]):
            self.items.append(Areas(layer, parts, fill))

    def marks(self, layer: str, xy: Any, symbol: Symbol) -> None:
        if len(xy):
            self.items.append(Marks(layer, np.asarray(xy, float), symbol))

    def text(self, layer: str, x: float, y: float, text: str, size: float, **style: Any) -> None:
        if text := one_line(text):
            self.texts.append(Text(layer, x, y, text, size, **style))


def parts_of(shapes: Any) -> np.ndarray:
    """Single, non-empty geometries."""
    parts = shapely.get_parts(shapely.get_parts(np.asarray(shapes, object).ravel()))
    return parts[~shapely.is_empty(parts)]


def one_line(text: object) -> str:
    """Without line breaks and control characters, which XML and DXF cannot hold."""
    return "".join(filter(str.isprintable, " ".join(str(text).split())))
