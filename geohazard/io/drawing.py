"""Read a layer of a CAD drawing as a table of shapes, named by the texts beside them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import shapely

from geohazard.io.dxf import Mark, flatten
from geohazard.io.outlines import nest_rings, valid_area
from geohazard.io.source import PathName, Sheet, Source, open_source
from geohazard.terms.text import _, listing
from geohazard.terms.vocabulary import recognise

# The marks that each kind of input is made of, the best first.
_OUTLINES: list[tuple[str, ...]] = [("line", "area")]
_PLACES: list[tuple[str, ...]] = [("point",), ("circle",)]
_MARKS = {"points": _PLACES, "lines": _OUTLINES, "polygons": _OUTLINES, "table": _PLACES + _OUTLINES}
_MEASUREMENT = re.compile(r"[-+±]?\d*\.\d+\s*m?|[-+±]\d+\s*m?|\d+\s*°")
_LABEL_REACH = 15
"""How far a text may stand from what it names, in heights of its letters."""


@dataclass(frozen=True)
class CadLayer:
    """A layer of a drawing, and how many things of each kind are on it."""

    name: str
    points: int
    lines: int
    polygons: int
    """Closed lines and hatches."""
    texts: int


def cad_layers(path: PathName) -> list[CadLayer]:
    """The layers that anything is drawn on, blocks included."""
    marks = flatten(open_source(path)).marks
    counts = Counter((mark.layer, "area" if _is_closed(mark) else mark.kind) for mark in marks)
    return [
        CadLayer(
            name,
            counts[name, "point"] or counts[name, "circle"],
            *(counts[name, kind] for kind in ("line", "area", "text")),
        )
        for name in dict.fromkeys(mark.layer for mark in marks)
    ]


def read_drawing(source: Source, kind: str) -> Sheet:
    """The layers named, with commas between them, or else the only one that suits `kind`."""
    drawn = flatten(source)
    usable = [mark for mark in drawn.marks if any(mark.kind in kinds for kinds in _MARKS[kind])]
    present = list(
        dict.fromkeys(mark.layer for mark in (*usable, *(m for m in drawn.marks if m.kind == "unread")))
    )
    notes = []
    if drawn.references:
        notes.append(
            _(
                "The drawing only refers to these other drawings, so what they show is not read: {names}. "
                "Bind them in the CAD program."
            ).format(names=listing(drawn.references))
        )
    if not present:
        raise source.error(" ".join([_("The drawing holds no shapes of the kind needed here."), *notes]))
    likely = list(dict.fromkeys(mark.layer for mark in usable if mark.kind in _MARKS[kind][0])) or present
    if source.layer is None:
        source = source.choose_layer(likely, present)
    chosen = marks_on(source, present)
    if unread := {mark.text for mark in chosen if mark.kind == "unread"}:
        raise source.error(
            _(
                "The layer holds objects that cannot be read: {kinds}. Explode them into lines in the CAD "
                "program, or move them to another layer."
            ).format(kinds=listing(sorted(unread)))
        )
    marks = next(filter(None, ([mark for mark in chosen if mark.kind in kinds] for kinds in _MARKS[kind])))
    marks, shapes = _drawn_once(marks, closed_are_areas=kind == "lines")
    if not marks:
        raise source.error(_("The layer has no features."))
    frame = pd.DataFrame([{"Layer": mark.layer, **dict(mark.attributes)} for mark in marks], dtype=object)
    frame = frame.where(frame.notna() & (frame != ""), None)
    if marks[0].kind in ("point", "circle"):
        terms = {heading.term.key for header in frame if (heading := recognise(header))}
        if "borehole" not in terms and any(labels := labels_of(source, shapes)):
            frame.insert(0, "name", pd.Series(labels, dtype=object))
        if "collar_elevation" not in terms and (heights := np.array([m.xyz[0, 2] for m in marks])).any():
            # A point that was given no height lies at 0.
            frame["elevation"] = np.where(heights == 0, np.nan, heights)
    return Sheet(source, frame, np.arange(1, len(frame) + 1), notes, geometry=shapes)


def marks_on(source: Source, present: list[str] | None = None) -> list[Mark]:
    """What is on the layers named, which must be among those `present`; or on all that are switched on."""
    drawn = flatten(source)
    if source.layer is None:
        return [mark for mark in drawn.marks if mark.layer not in drawn.hidden_layers]
    present = present or list(dict.fromkeys(mark.layer for mark in drawn.marks))
    names = (replace(source, layer=name).choose_layer([], present).layer for name in source.layer.split(","))
    keys = {str(name).casefold() for name in names}
    return [mark for mark in drawn.marks if mark.layer.casefold() in keys]


def labels_of(source: Source, shapes: np.ndarray) -> list[str | None]:
    """The text that names each shape: one on the shapes' own layer, or else on the layer that names most."""
    texts: dict[str, list[Mark]] = {}
    own = [name.strip() for name in str(source.layer).casefold().split(",")]
    for mark in flatten(source).marks:
        if mark.kind == "text" and not _MEASUREMENT.fullmatch(mark.text):
            texts.setdefault("" if mark.layer.casefold() in own else mark.layer, []).append(mark)
    tree, best, most = shapely.STRtree(shapes), {}, (0, 0)
    for layer, marks in texts.items():
        names, strays = _named_by(marks, tree)
        score = (len(shapes) + 1 if not layer else len(set(names.values())), -strays)
        if names and score > most and 2 * score[0] >= len(shapes):
            best, most = names, score
    return [best.get(row) for row in range(len(shapes))]


def _named_by(texts: list[Mark], tree: shapely.STRtree) -> tuple[dict[int, str], int]:
    """Each text goes to the smallest or nearest shape, which keeps its tallest. Also counts those left."""
    baselines = np.array([mark.xyz[:, :2] for mark in texts])
    places, heights = shapely.points(baselines[:, 0]), np.hypot(*(baselines[:, 1] - baselines[:, 0]).T)
    (text, shape), distance = tree.query_nearest(places, return_distance=True)
    pairs = pd.DataFrame(
        {"text": text, "shape": shape, "distance": distance, "area": shapely.area(tree.geometries[shape])}
    )
    pairs["height"] = -heights[text].round(6)
    pairs["outside"] = distance > 0
    pairs["off_centre"] = shapely.distance(shapely.centroid(tree.geometries[shape]), places[text])
    pairs = pairs[distance <= _LABEL_REACH * heights[text]].sort_values("area").drop_duplicates("text")
    pairs = pairs.sort_values(["outside", "height", "distance", "off_centre"]).drop_duplicates("shape")
    names = {row.shape: texts[row.text].text.splitlines()[0].strip() for row in pairs.itertuples()}
    return names, len(texts) - len(names)


def shapes_of(marks: Sequence[Mark]) -> np.ndarray:
    """Shapely points, lines and areas, mark for mark."""
    shapes = np.empty(len(marks), object)
    lines = [row for row, mark in enumerate(marks) if mark.kind == "line"]
    if lines:
        corners = [marks[row].xyz[:, :2] for row in lines]
        owner = np.repeat(np.arange(len(lines)), [len(each) for each in corners])
        shapes[lines] = shapely.linestrings(np.vstack(corners), indices=owner)
    for row, mark in enumerate(marks):
        if mark.kind == "area":
            rings = [shapely.Polygon(ring) for ring in np.split(mark.xyz[:, :2], mark.rings)]
            shapes[row] = nest_rings(valid_area(np.array(rings)))
        elif mark.kind != "line":
            shapes[row] = shapely.Point(mark.xyz[0, :2])
    return shapes


def _drawn_once(marks: list[Mark], closed_are_areas: bool) -> tuple[list[Mark], np.ndarray]:
    """The marks and their shapes, without copies. A hatch and the outline that it fills are one shape."""
    shapes = shapes_of(marks)
    if closed_are_areas:
        for row, mark in enumerate(marks):
            if _is_closed(mark):
                shapes[row] = valid_area(shapely.Polygon(shapes[row].coords)) or shapes[row]
    shapes, rows = shapely.get_parts(shapes, return_index=True)
    filled = np.array([marks[row].kind == "area" for row in rows], bool)
    is_area = shapely.get_dimensions(shapes) == 2
    edges = np.where(is_area, shapely.boundary(shapes), shapes)
    drawn = pd.DataFrame({"shape": shapely.to_wkb(shapely.normalize(shapes)), "filled": filled})
    drawn["attributes"] = [marks[row].attributes for row in rows]
    keep = ~drawn.duplicated().to_numpy() & ~shapely.is_empty(shapes)
    outlines = shapely.STRtree(edges[~filled & (is_area | (not closed_are_areas))])
    for row in np.flatnonzero(filled).tolist():
        samples = shapely.line_interpolate_point(edges[row], np.linspace(0, 1, 41), normalized=True)
        on_line = outlines.query(samples, "dwithin", 1e-3 * edges[row].length)[0]
        keep[row] &= len(set(on_line)) < len(samples)
    return [marks[row] for row in rows[keep]], shapes[keep]


def _is_closed(mark: Mark) -> bool:
    return mark.kind == "line" and len(mark.xyz) > 3 and bool((mark.xyz[0, :2] == mark.xyz[-1, :2]).all())
