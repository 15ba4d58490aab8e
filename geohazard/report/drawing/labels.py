"""Places labels so that they keep clear of each other, of symbols and of the frame."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import shapely

from geohazard.report.drawing.lettering import CAPITAL_HEIGHT, shortened, width_of
from geohazard.report.drawing.model import Box, Drawing, Pen, Text

_CELLS_PER_MM = 4
_LONGEST = 40
_LEADING = 1.1
_FARTHER = (2.5, 4, 6)
_SIDES = ((1, 1), (-1, 1), (1, -1), (-1, -1), (1.3, 0), (-1.3, 0), (0, 1.3), (0, -1.3))


class Labels:
    """Keeps a fine raster of the frame, which marks the paper that is taken."""

    def __init__(self, drawing: Drawing, frame: Box) -> None:
        self._drawing, self._frame = drawing, frame
        sides = (frame[2] - frame[0], frame[3] - frame[1])
        self._taken = np.zeros([max(int(side * _CELLS_PER_MM), 0) + 2 for side in sides], bool)
        self._lined = np.zeros_like(self._taken)

    def avoid(self, lines: np.ndarray) -> None:
        """Heavy lines, which a label crosses only where it has no other place."""
        xy = shapely.get_coordinates(shapely.segmentize(lines, 1))
        cells = ((xy - self._frame[:2]) * _CELLS_PER_MM).astype(int).clip(0, np.array(self._lined.shape) - 1)
        self._lined[tuple(cells.T)] = True

    def keep_clear(self, box: Box) -> None:
        self._taken[self._cells(box)] = True

    def keep_symbols_clear(self, xy: np.ndarray, size: float) -> None:
        half = size / 2.8
        for x, y in xy.tolist():
            self.keep_clear((x - half, y - half, x + half, y + half))

    def is_free(self, box: Box) -> bool:
        left, bottom, right, top = self._frame
        inside = box[0] > left and box[1] > bottom and box[2] < right and box[3] < top
        return inside and not self._taken[self._cells(box)].any()

    def beside(
        self,
        point: Sequence[float],
        lines: Sequence[tuple[str, object, str]],
        size: float,
        gap: float = 0.9,
        margin: float = 0.2,
        centred: bool = False,
        widest: float = math.inf,
        leader: bool = False,
    ) -> bool:
        """Stack (layer, text, colour) lines on the first free side of a point. Says whether one was free.

        With ``leader``, they may also stand farther off, at the end of a thin line.
        """
        shown = [(layer, shortened(text, size, _LONGEST), colour) for layer, text, colour in lines]
        if not (shown := [line for line in shown if line[1]]):
            return True
        width = max(width_of(text, size) for _layer, text, _colour in shown)
        height = size * (_LEADING * (len(shown) - 1) + 1)

        def boxes(away: float, sides: Sequence[tuple[float, float]]) -> Iterator[Box]:
            for across, up in sides:
                x = point[0] + ((across > 0) - (across < 0)) * width / 2 + across * away
                y = point[1] + ((up > 0) - (up < 0)) * height / 2 + up * away
                yield x - width / 2, y - height / 2, x + width / 2, y + height / 2

        free = None
        for box in filter(
            self.is_free, boxes(gap, ((0, 0), *_SIDES) if centred else _SIDES) if width <= widest else ()
        ):
            if not self._lined[self._cells(box)].any():
                free = box
                break
            free = free or box
        if leader and not free:
            farther = (gap * times for times in _FARTHER)
            free = next((box for each in farther for box in boxes(each, _SIDES) if self.is_free(box)), None)
            if free:
                end = np.clip(point, free[:2], free[2:])
                self._drawing.lines(shown[0][0], shapely.LineString([point, end]), Pen(width=0.1))
        left, top = (free[0], free[3]) if free else (point[0] + gap, point[1] + gap + height)
        (self._drawing.texts if free else self._drawing.crowded_out).extend(
            Text(layer, left, top - size * (0.86 + _LEADING * row), text, size, colour, halo=True)
            for row, (layer, text, colour) in enumerate(shown)
        )
        if free:
            self.keep_clear((free[0] - margin, free[1] - margin, free[2] + margin, free[3] + margin))
        return free is not None

    def along(
        self, layer: str, start: np.ndarray, end: np.ndarray, text: str, size: float, colour: str
    ) -> bool:
        """Centre a text on a straight stretch, reading from the left, if that is free."""
        start, end = (start, end) if start[0] <= end[0] else (end, start)
        middle, (east, north) = (start + end) / 2, (end - start) / (math.dist(start, end) or 1)
        reach, half = max(width_of(text, size) - size, 0) / 2, 0.6 * size
        steps = np.linspace(-reach, reach, 2 + int(3 * reach / size))
        centres = (middle + steps[:, None] * (east, north)).tolist()
        boxes = [(x - half, y - half, x + half, y + half) for x, y in centres]
        if not all(map(self.is_free, boxes)):
            return False
        for box in boxes:
            self.keep_clear(box)
        x, y = middle + np.array([north, -east]) * CAPITAL_HEIGHT * size / 2
        angle = math.degrees(math.atan2(north, east))
        self._drawing.text(layer, x, y, text, size, colour=colour, align=0.5, angle=angle, halo=True)
        return True

    def _cells(self, box: Box) -> tuple[slice, slice]:
        left, bottom, right, top = (
            max(int((edge - self._frame[side % 2]) * _CELLS_PER_MM), 0) for side, edge in enumerate(box)
        )
        return slice(left, right + 1), slice(bottom, top + 1)
