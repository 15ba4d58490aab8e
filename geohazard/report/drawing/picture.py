"""Shows a drawing with matplotlib: as PNG, PDF or SVG, or on a user's own axes."""

import math
from collections import defaultdict
from collections.abc import Iterator
from io import BytesIO
from typing import Any

import numpy as np
import shapely
from matplotlib.artist import Artist
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text as TextArtist
from matplotlib.transforms import Affine2D, Transform

from geohazard.report.drawing.lettering import outline
from geohazard.report.drawing.model import Areas, Drawing, Lines, Marks, Pen, Ruling, Text
from geohazard.report.figures import font_families, new_figure, save_figure

MM_PER_INCH = 25.4
_MOST_APART = 100
"""Up to so many areas are dotted one by one, which spares the paper between them."""
_POINTS_PER_MM = 72 / MM_PER_INCH


def picture(drawing: Drawing, format: str, dpi: int = 150) -> bytes:
    """At its true size. Texts are texts in PDF and SVG, and outlines, which draw faster, in PNG."""
    left, bottom, right, top = drawing.bounds
    inches = drawing.zoom / MM_PER_INCH
    with (
        new_figure((right - left) * inches, (top - bottom) * inches, layout=None) as figure,
        BytesIO() as file,
    ):
        transform = Affine2D().translate(-left, -bottom).scale(inches) + figure.dpi_scale_trans
        for artist in artists(drawing, transform, outlined=format == "png"):
            figure.add_artist(artist)
        save_figure(figure, file, format=format, dpi=dpi)
        return file.getvalue()


def artists(drawing: Drawing, transform: Transform, outlined: bool = False) -> Iterator[Artist]:
    """From the bottom up. ``transform`` takes millimetres of the drawing to the display."""
    points = _POINTS_PER_MM * drawing.zoom

    def patch(path: Path, colour: Any = "none", pen: Pen | None = None, **style: Any) -> PathPatch:
        pen = pen or Pen("none", 0)
        dashes = (0, [length / pen.width for length in pen.dashes]) if pen.dashes else "solid"
        edge: dict[str, Any] = {"edgecolor": pen.colour, "linewidth": pen.width * points, "linestyle": dashes}
        return PathPatch(path, facecolor=colour, transform=transform, joinstyle="round", **edge, **style)

    def stroked(path: Path, pen: Pen, halo: float) -> list[PathPatch]:
        under = [patch(path, pen=Pen("#ffffffb0", pen.width + halo))] if pen.halo else []
        return [*under, patch(path, pen=pen)]

    for item in drawing.items:
        match item:
            case Lines(_, shapes, pen):
                yield from stroked(_path(shapes), pen, 0.3)
            case Marks(_, xy, symbol):
                path = _path(shapely.linearrings(symbol.at(xy)), closed=True)
                yield patch(path, symbol.colour, Pen(symbol.edge, min(symbol.size / 7, 0.25)), snap=False)
            case Areas(_, shapes, fill):
                path = _path(shapely.get_rings(shapely.orient_polygons(shapes)), closed=True)
                if fill.colour:
                    # A hairline of the same colour closes the seams between neighbouring areas.
                    seam = Pen(fill.colour, 0.07) if fill.opacity == 1 else None
                    yield patch(path, (fill.colour, fill.opacity), seam)
                if fill.rulings:
                    apart = len(shapes) <= _MOST_APART and fill.rulings[0].dash
                    boxes = shapely.bounds(shapes) if apart else [shapely.total_bounds(shapes)]
                    ends = np.concatenate([_ruled(ruling, box) for ruling in fill.rulings for box in boxes])
                    codes = np.resize([Path.MOVETO, Path.LINETO], 2 * len(ends))
                    for ruled in (
                        stroked(Path(ends.reshape(-1, 2), codes), fill.pen, 0.2) if len(ends) else []
                    ):
                        ruled.set_clip_path(path, transform)
                        yield ruled

    if haloed := [text for text in drawing.texts if text.halo]:
        yield patch(_lettered(haloed), pen=Pen("#ffffff", 0.5), snap=False)
    if outlined:
        by_colour = defaultdict(list)
        for text in drawing.texts:
            by_colour[text.colour].append(text)
        yield from (patch(_lettered(texts), colour, snap=False) for colour, texts in by_colour.items())
        return
    for text in drawing.texts:
        x, y = _placed(text, np.zeros((1, 2)))[0]
        font: dict[str, Any] = {
            "fontsize": text.size * points,
            "family": font_families(),
            "parse_math": False,
        }
        turn: dict[str, Any] = {"rotation": text.angle, "rotation_mode": "anchor"}
        yield TextArtist(x, y, text.text, color=text.colour, transform=transform, zorder=1, **font, **turn)


def _path(traces: np.ndarray, closed: bool = False) -> Path:
    vertices, trace = shapely.get_coordinates(traces, return_index=True)
    codes = np.where(np.diff(trace, prepend=-1) != 0, Path.MOVETO, Path.LINETO)
    if closed:
        codes[np.diff(trace, append=-1) != 0] = Path.CLOSEPOLY
    return Path(vertices, codes)


def _turn(degrees: float) -> np.ndarray:
    """Rows are the directions along and across."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([[cos, sin], [-sin, cos]])


def _placed(text: Text, vertices: np.ndarray) -> np.ndarray:
    start = np.array([text.align * outline(text.text)[2], 0])
    return (vertices - start) @ (_turn(text.angle) * text.size) + (text.x, text.y)


def _lettered(texts: list[Text]) -> Path:
    vertices = [_placed(text, outline(text.text)[0]) for text in texts]
    return Path(np.concatenate(vertices), np.concatenate([outline(text.text)[1] for text in texts]))


def _ruled(ruling: Ruling, bounds: np.ndarray) -> np.ndarray:
    """The two ends of each stroke that is needed to cover a box."""
    turn = _turn(ruling.angle)
    corners = (bounds[[[0, 1], [0, 3], [2, 1], [2, 3]]] - ruling.origin) @ turn.T
    (first, lowest), (last, highest) = corners.min(axis=0), corners.max(axis=0)
    rows = np.arange(math.ceil(lowest / ruling.spacing), highest / ruling.spacing)[:, None]
    if period := ruling.dash + ruling.gap:
        columns = np.arange(math.floor(first / period) - 1, last / period)
        starts, length = columns * period + rows * ruling.stagger % period, ruling.dash
    else:
        starts, length = np.full(rows.shape, first), last - first
    across = np.broadcast_to(rows * ruling.spacing, starts.shape)
    return np.stack([starts, across, starts + length, across], -1).reshape(-1, 2, 2) @ turn + ruling.origin
