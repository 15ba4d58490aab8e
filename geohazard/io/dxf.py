"""Load a DXF file, and flatten its model space into points, lines, areas and texts."""

import io
import math
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import Any, Literal, NamedTuple

import ezdxf
import numpy as np
from ezdxf.document import Drawing
from ezdxf.lldxf.encoding import decode_mif_to_unicode
from ezdxf.lldxf.tagger import ascii_tags_loader, binary_tags_loader
from ezdxf.lldxf.types import DXFTag
from ezdxf.path import Path, from_hatch, make_path

from geohazard.errors import InputError
from geohazard.io.code_pages import encoding_of
from geohazard.io.source import Source
from geohazard.terms.text import _

MOST_BYTES = 200_000_000
SYMBOL_SIZE = 100.0
"""A block up to this many metres across marks one place, as a borehole's symbol does."""

_CURVES = ("LINE", "LWPOLYLINE", "POLYLINE", "ARC", "CIRCLE", "ELLIPSE", "SPLINE", "HELIX", "3DFACE")
_AREAS = ("HATCH", "MPOLYGON", "SOLID", "TRACE")
# These show something about the plan, and nothing in the ground.
_ANNOTATION = re.compile(
    r".*(?:DIMENSION|LEADER|UNDERLAY|REFERENCE|TABLE)|ATTDEF|IMAGE|LIGHT|OLE2?FRAME|RAY|SHAPE|TOLERANCE|"
    r"VIEWPORT|WIPEOUT|XLINE"
)
# ezdxf checks little as it loads, so damage shows as any of these.
_DAMAGE = (
    ezdxf.DXFError,
    ArithmeticError,
    AttributeError,
    LookupError,
    RecursionError,
    StopIteration,
    TypeError,
    ValueError,
)
_CHORD_ERROR = 1e-4
_NOWHERE = np.empty((0, 3))


class Mark(NamedTuple):
    """One thing that is drawn, with the (x, y, z) of its corners in the drawing's own coordinates."""

    kind: Literal["point", "circle", "line", "area", "text", "unread"]
    """A circle is a centre, which comes beside its line. Blocks that mark one place are points."""
    layer: str
    xyz: np.ndarray
    """A text has its place, and the end of a baseline as long as its letters are high."""
    text: str = ""
    """What a text says, or the type of an entity that cannot be read."""
    attributes: tuple[tuple[str, str], ...] = ()
    """Those of the blocks that hold it."""
    rings: tuple[int, ...] = ()
    """The corners at which the further rings of an area begin."""


class Flattened(NamedTuple):
    marks: list[Mark]
    hidden_layers: frozenset[str]
    references: list[str]
    """Other drawings that this one shows and does not hold."""


def flatten(source: Source) -> Flattened:
    """Everything in the model space, with its blocks placed. The last drawing read is kept."""
    status = source.path.stat()
    source.check_bytes(status.st_size, MOST_BYTES)
    return _flatten(Source(source.path, encoding=source.encoding), status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=1)
def _flatten(source: Source, *_version: int) -> Flattened:
    try:
        drawing = _load(source)
        blocks = _Blocks(drawing)
        source.check_shape(blocks.count(drawing.modelspace()), 1)
        marks = list(blocks.marks(drawing.modelspace()))
        if not np.isfinite(np.vstack([_NOWHERE, *(mark.xyz for mark in marks)])).all():
            raise ValueError(_("a coordinate is not a number"))
    except InputError:
        raise
    except _DAMAGE as error:
        raise source.error(
            _("This cannot be read as a DXF drawing ({error}). Save it again from the CAD program.").format(
                error=str(error).strip()[:200]
            )
        ) from error
    hidden = (_unescaped(layer.dxf.name) for layer in drawing.layers if layer.is_off() or layer.is_frozen())
    return Flattened(marks, frozenset(hidden), list(blocks.references))


def _load(source: Source) -> Drawing:
    data = source.path.read_bytes()
    if data.startswith(b"AutoCAD Binary DXF"):
        return Drawing.load(binary_tags_loader(data))
    version, code_page = (
        found[1].decode() if (found := re.search(name + rb"\s+\d\s+(\w+)", data[:20_000])) else ""
        for name in (rb"\$ACADVER", rb"\$DWGCODEPAGE")
    )
    # From AutoCAD 2007 on the text is UTF-8, whatever code page the header names. Long texts are cut
    # into lines of 250 bytes, at times within a character.
    words = (line for line in io.BytesIO(data) if not line.isascii() and len(line) < 240)
    encoding = encoding_of(source, "utf-8" if version >= "AC1021" else code_page, words)
    text = io.StringIO(data.decode(encoding, "replace").lstrip("\ufeff"), newline=None)
    tags = ascii_tags_loader(text)
    return Drawing.load(tags if b"AcDbEntity" in data else _with_subclasses(tags))


def _with_subclasses(tags: Iterable[DXFTag]) -> Iterator[DXFTag]:
    """Scripts write light polylines without the subclass markers that ezdxf needs."""
    entity: list[DXFTag] = []
    for tag in tags:
        if tag.code == 0:
            if entity and entity[0].value == "LWPOLYLINE":
                common = [each for each in entity if each.code in (8, 60, 67)]
                entity += [DXFTag(100, "AcDbEntity"), *common, DXFTag(100, "AcDbPolyline"), *entity[1:]]
            yield from entity
            entity = []
        entity.append(tag)
    yield from entity


class _Blocks:
    """Flattens each block once, however often it is inserted."""

    def __init__(self, drawing: Drawing) -> None:
        self._drawing = drawing
        self._counts: dict[str, int] = {}
        self._marks: dict[str, list[Mark]] = {}
        self.references: dict[str, None] = {}

    def count(self, entities: Iterable[Any]) -> int:
        """How many entities these are once every block is placed."""
        total = 0
        for entity in entities:
            total += 1
            if entity.dxftype() == "INSERT":
                if (name := entity.dxf.name) not in self._counts:
                    self._counts[name] = self.count(self._drawing.blocks.get(name) or ())
                total += (self._counts[name] + 1) * entity.mcount - 1
        return total

    def marks(self, entities: Iterable[Any]) -> Iterator[Mark]:
        for entity in entities:
            kind = entity.dxftype()
            if _ANNOTATION.fullmatch(kind):
                continue
            if not entity.dxf.is_supported("layer"):
                yield Mark(
                    "unread", _unescaped(entity.graphic_properties().get("layer", "0")), _NOWHERE, kind
                )
            elif entity.dxf.invisible:
                continue
            elif kind == "INSERT":
                for insert in entity.multi_insert() if entity.mcount > 1 else [entity]:
                    yield from self._placed(insert)
            elif kind in ("MLINE", "ACAD_PROXY_ENTITY") and (parts := list(entity.virtual_entities())):
                yield from (mark._replace(layer=_unescaped(entity.dxf.layer)) for mark in self.marks(parts))
            else:
                yield from _marks_of(entity)

    def _placed(self, insert: Any) -> Iterator[Mark]:
        if (name := insert.dxf.name) not in self._marks:
            block = self._drawing.blocks.get(name)
            if block is not None and block.block is not None and block.block.is_xref:
                self.references[_unescaped(name)] = None
            self._marks[name] = list(self.marks(block or ()))
        layer, matrix = _unescaped(insert.dxf.layer), np.array(list(insert.matrix44().rows()))
        attributes = tuple((_unescaped(each.dxf.tag), _words(each)) for each in insert.attribs)
        # What a block draws on layer 0 goes on the layer that it is inserted on.
        marks = [
            mark._replace(
                layer=layer if mark.layer == "0" else mark.layer,
                xyz=mark.xyz @ matrix[:3, :3] + matrix[3, :3],
                attributes=attributes + mark.attributes,
            )
            for mark in self._marks[name]
        ]
        symbol = _symbol(insert, marks, attributes)
        yield from (mark for mark in marks if symbol is None or mark.kind not in ("point", "circle"))
        if symbol is not None:
            yield symbol
        for attribute in insert.attribs:
            if not attribute.is_invisible:
                yield from _marks_of(attribute)


def _symbol(insert: Any, marks: list[Mark], attributes: tuple[tuple[str, str], ...]) -> Mark | None:
    """The place that a small block marks."""
    place = np.array([insert.ocs().to_wcs(insert.dxf.insert).xyz])
    drawn = [mark for mark in marks if mark.kind != "text" and len(mark.xyz)]
    if not drawn and not attributes:
        return None
    corners = np.vstack([mark.xyz for mark in drawn] or [place])
    points = [mark for mark in drawn if mark.kind == "point"]
    size = math.hypot(*np.ptp(corners[:, :2], axis=0))
    if size > SYMBOL_SIZE or len({tuple(point.xyz[0, :2].round(2)) for point in points}) > 1:
        return None
    middle = (corners.min(axis=0) + corners.max(axis=0)) / 2
    if math.dist(place[0, :2], middle[:2]) > size:
        # The block was drawn in place, and its base point left at the origin.
        place = points[0].xyz if points else middle[None]
    layer = _unescaped(insert.dxf.layer)
    layer = next((mark.layer for mark in drawn if layer == "0" != mark.layer), layer)
    return Mark("point", layer, place, attributes=points[0].attributes if points else attributes)


def _marks_of(entity: Any) -> Iterator[Mark]:
    kind, layer = entity.dxftype(), _unescaped(entity.dxf.layer)
    if kind == "POINT":
        yield Mark("point", layer, np.array([entity.dxf.location.xyz]))
    elif kind in ("TEXT", "MTEXT", "ATTRIB"):
        if words := _words(entity):
            yield Mark("text", layer, _baseline(entity), words)
    elif kind in _AREAS:
        paths = from_hatch(entity) if hasattr(entity, "paths") else [make_path(entity)]
        rings = [ring for path in paths for part in path.sub_paths() if len(ring := _corners(part)) > 2]
        if rings:
            yield Mark("area", layer, np.vstack(rings), rings=tuple(np.cumsum([len(r) for r in rings[:-1]])))
    elif kind in _CURVES and not (
        kind == "POLYLINE" and (entity.is_polygon_mesh or entity.is_poly_face_mesh)
    ):
        if ((corners := _curve(entity))[:, :2] != corners[:1, :2]).any():
            yield Mark("line", layer, corners)
        if kind == "CIRCLE" and entity.dxf.radius <= SYMBOL_SIZE / 2:
            yield Mark("circle", layer, np.array([entity.ocs().to_wcs(entity.dxf.center).xyz]))
    else:
        yield Mark("unread", layer, _NOWHERE, kind)


def _curve(entity: Any) -> np.ndarray:
    """Straight lines, which most of a plan is, skip ezdxf's slower paths."""
    if entity.dxftype() == "LINE":
        return np.array([entity.dxf.start.xyz, entity.dxf.end.xyz])
    if entity.dxftype() == "LWPOLYLINE" and len(entity) and not entity.dxf.hasattr("extrusion"):
        rows = np.reshape(entity.lwpoints.values, (-1, 5))
        if not rows[:, 4].any():
            corners = np.column_stack([rows[:, :2], np.full(len(rows), entity.dxf.elevation)])
            return np.vstack([corners, corners[:1]]) if entity.closed else corners
    return _corners(make_path(entity, segments=8))


def _corners(path: Path) -> np.ndarray:
    controls = np.array([corner.xyz for corner in path.control_vertices()]).reshape(-1, 3)
    if not path.has_curves or not (size := np.ptp(controls, axis=0).max()) > 0:
        return controls
    corners = np.array([corner.xyz for corner, _same in groupby(path.flattening(_CHORD_ERROR * size, 2))])
    if path.is_closed:
        corners[-1] = corners[0]
    return corners


def _baseline(entity: Any) -> np.ndarray:
    if entity.dxftype() == "MTEXT":
        start = entity.dxf.insert
        return np.array(
            [start.xyz, (start + entity.get_text_direction().normalize(entity.dxf.char_height)).xyz]
        )
    start = entity.dxf.insert if entity.dxf.hasattr("insert") else entity.get_placement()[1]
    if entity.dxf.halign in (1, 2, 4) or entity.dxf.valign:
        start = entity.dxf.get("align_point", start)
    end = start + ezdxf.math.Vec3.from_deg_angle(entity.dxf.rotation, entity.dxf.height)
    return np.array([entity.ocs().to_wcs(point).xyz for point in (start, end)])


def _words(entity: Any) -> str:
    if entity.dxftype() == "MTEXT":
        return str(ezdxf.tools.text.plain_mtext(_unescaped(entity.text))).strip()
    return _unescaped(entity.plain_text()).strip()


@lru_cache(maxsize=4096)
def _unescaped(text: str) -> str:
    """Older drawings write a character outside their code page as \\U+4E95 or \\M+5BEAE."""
    text = re.sub(r"\\U\+([0-9A-Fa-f]{4})", lambda found: chr(int(found[1], 16)), text)
    return decode_mif_to_unicode(text)
