"""Writes a drawing as DXF, in the coordinates of the ground, so that it overlays the mine's own plan."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import StringIO
from typing import Any

import ezdxf
import numpy as np
import shapely
from ezdxf import zoom
from ezdxf.enums import TextEntityAlignment
from ezdxf.lldxf.const import BOUNDARY_PATH_DEFAULT, BOUNDARY_PATH_EXTERNAL, VALID_DXF_LINEWEIGHTS
from ezdxf.math import Vec2

from geohazard.report.drawing.lettering import CAPITAL_HEIGHT
from geohazard.report.drawing.model import Areas, Drawing, Lines, Marks, Pen, Symbol, Text, one_line
from geohazard.terms.text import _

_STYLE = "GeoHazard"
_ALIGNMENTS = {0: TextEntityAlignment.LEFT, 0.5: TextEntityAlignment.CENTER, 1: TextEntityAlignment.RIGHT}
_FOREGROUND = 7
"""CAD shows this colour as white on a dark screen and as black on paper."""
_SEE_THROUGH = 0.35


def dxf(drawing: Drawing) -> bytes:
    """In metres. AutoCAD 2004 with code page 936, since GDAL garbles the Chinese of later versions."""
    with _undated(), StringIO() as file:
        writer = _Writer(drawing)
        for item in (item for item in drawing.items if item.layer != drawing.underlay):
            match item:
                case Lines():
                    writer.lines(item)
                case Areas():
                    writer.areas(item)
                case Marks():
                    writer.marks(item)
        for text in (text for text in drawing.texts if text.layer != drawing.underlay):
            writer.text(text)
        for text in drawing.crowded_out:
            layer = _("{layer} (crowded)").format(layer=text.layer)
            writer.text(text._replace(layer=layer))
            writer.document.layers.get(writer.on(layer)["layer"]).off()
        writer.document.write(file)
        return writer.document.encode(file.getvalue())


class _Writer:
    def __init__(self, drawing: Drawing) -> None:
        self.document = ezdxf.new("R2004", units=ezdxf.units.M)
        self.document.encoding = "gbk"
        # Every Windows has SimHei, which holds Chinese and Latin letters alike.
        self.document.styles.add(_STYLE, font="simhei.ttf").set_extended_font_data("SimHei")
        self.document.header["$LWDISPLAY"] = 1
        self._space = self.document.modelspace()
        self._zoom, view = drawing.zoom, drawing.view
        self._metres = float(view.metres_per_mm[0]) if view else 1.0
        self._origin = view.origin - np.array(view.frame[:2]) * self._metres if view else np.zeros(2)
        self._blocks: dict[Symbol, str] = {}
        low, high = self._ground(np.reshape(drawing.bounds, (2, 2)))
        self._space.reset_extents((*low, 0), (*high, 0))
        zoom.window(self._space, low, high)

    def on(self, layer: str, colour: str = "#000000") -> dict[str, Any]:
        """The attributes that put an entity on a layer, which is made when first named."""
        name = re.sub(r'[<>/\\":;?*|=`,^]', "_", one_line(layer).encode("gbk", "replace").decode("gbk"))[:200]
        if name not in self.document.layers:
            self.document.layers.add(name, color=_FOREGROUND)
        red_green_blue = bytes.fromhex(colour[1:7])
        dark = max(red_green_blue) < 0x50
        return {"layer": name} | ({} if dark else {"true_color": int.from_bytes(red_green_blue)})

    def lines(self, item: Lines) -> None:
        style = self.on(item.layer, item.pen.colour) | self._stroke(item.pen) | {"elevation": item.elevation}
        for trace in item.shapes:
            line = self._space.add_lwpolyline([], dxfattribs=style)
            line.closed = trace.is_closed
            line.lwpoints.set(np.pad(self._corners(trace), ((0, 0), (0, 3))))

    def areas(self, item: Areas) -> None:
        fill = item.fill
        definition = [
            [
                ruling.angle,
                Vec2(self._ground(np.array(ruling.origin))),
                Vec2(ruling.stagger, ruling.spacing).rotate_deg(ruling.angle) * self._metres,
                [ruling.dash * self._metres, -ruling.gap * self._metres] if ruling.dash else [],
            ]
            for ruling in fill.rulings
        ]
        for polygon in item.shapes:
            if fill.colour and fill.colour != "#ffffff":
                self._hatch(polygon, item.layer, fill.colour).transparency = max(
                    _SEE_THROUGH, 1 - fill.opacity
                )
            if definition:
                hatch = self._hatch(polygon, item.layer, fill.pen.colour)
                hatch.set_pattern_fill("GEOHAZARD", color=256, pattern_type=2, definition=definition)

    def marks(self, item: Marks) -> None:
        """A block for each, whose insertion point is the position."""
        symbol, attributes = item.symbol, self.on(item.layer)
        if symbol not in self._blocks:
            self._blocks[symbol] = f"GEOHAZARD_{len(self._blocks) + 1}"
            block = self.document.blocks.new(self._blocks[symbol])
            corners = (symbol.at(np.zeros((1, 2)))[0] * self._metres).tolist()
            if symbol.colour != "#ffffff":
                hatch = block.add_hatch(_FOREGROUND)
                hatch.dxf.update(self.on("0", symbol.colour))
                hatch.paths.add_polyline_path(corners)
            block.add_lwpolyline(corners, close=True)
        for position in self._ground(item.xy).tolist():
            self._space.add_blockref(self._blocks[symbol], position, dxfattribs=attributes)

    def text(self, text: Text) -> None:
        entity = self._space.add_text(
            _literal(text.text),
            height=CAPITAL_HEIGHT * text.size * self._metres,
            rotation=text.angle,
            dxfattribs=self.on(text.layer, text.colour) | {"style": _STYLE},
        )
        entity.set_placement(self._ground(np.array([text.x, text.y])).tolist(), align=_ALIGNMENTS[text.align])

    def _hatch(self, polygon: Any, layer: str, colour: str) -> Any:
        hatch = self._space.add_hatch(256)
        hatch.dxf.update(self.on(layer, colour))
        for number, ring in enumerate(shapely.get_rings(polygon)):
            flags = BOUNDARY_PATH_DEFAULT if number else BOUNDARY_PATH_EXTERNAL
            hatch.paths.add_polyline_path(self._corners(ring).tolist(), flags=flags)
        hatch.dxf.hatch_style = 0
        return hatch

    def _stroke(self, pen: Pen) -> dict[str, Any]:
        name = "_".join(["DASH", *(f"{length:g}" for length in pen.dashes)]) if pen.dashes else "Continuous"
        if name not in self.document.linetypes:
            lengths = np.array(pen.dashes) * self._metres
            self.document.linetypes.add(name, [lengths.sum(), *(lengths * np.resize([1, -1], len(lengths)))])
        weight = min(VALID_DXF_LINEWEIGHTS, key=lambda weight: abs(weight - 100 * pen.width * self._zoom))
        return {"linetype": name, "lineweight": weight, "flags": 128}  # dashes run on through the corners

    def _corners(self, trace: Any) -> np.ndarray:
        corners = self._ground(shapely.get_coordinates(trace))
        return corners[:-1] if trace.is_closed else corners

    def _ground(self, paper: np.ndarray) -> np.ndarray:
        return (paper * self._metres + self._origin).round(4)


def _literal(text: str) -> str:
    """Disarms the codes that CAD programs act on, and spells out the letters that the code page lacks."""
    text = text.replace("²", "2").replace("³", "3")
    text = re.sub(r"\\(?=[UuMm]\+)", "＼", re.sub("%(?=[%<])", "％", text)).replace("^", "^ ")
    return "".join(
        each if each.encode("gbk", "ignore") else f"\\U+{min(ord(each), 0xFFFD):04X}" for each in text
    )


@contextmanager
def _undated() -> Iterator[None]:
    """Without time stamps and random ids, the same drawing gives the same file."""
    before = ezdxf.options.write_fixed_meta_data_for_testing
    ezdxf.options.write_fixed_meta_data_for_testing = True
    try:
        yield
    finally:
        ezdxf.options.write_fixed_meta_data_for_testing = before
