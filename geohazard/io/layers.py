"""Read a GIS layer, or hand a drawing or a Surfer file to its reader."""

import codecs
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError, FeatureError, FieldError

from geohazard.io.body import distinct_names
from geohazard.io.code_pages import encoding_of
from geohazard.io.source import Sheet, Source
from geohazard.terms.text import _

# What each kind of input may be made from, the best first.
_GEOMETRY_TYPES: dict[str, list[tuple[str, ...]]] = {
    "table": [("Point", "None"), ("",)],
    "points": [("Point",), ("None", "Unknown", "Geometry")],
    "lines": [("LineString", "Curve"), ("Unknown", "Geometry"), ("Polygon", "Surface")],
    "polygons": [("Polygon", "Surface"), ("LineString", "Curve", "Unknown", "Geometry")],
}
# In this encoding every byte is a character, so the bytes can be had back.
_BYTES = "ISO-8859-1"


def read_layer(source: Source, kind: str) -> Sheet:
    """The layer that was named, or the only one that suits `kind`: table, points, lines or polygons."""
    match source.path.suffix.lower():
        case ".dxf":
            from geohazard.io.drawing import read_drawing

            return read_drawing(source, kind)
        case ".dwg":
            raise source.error(_("DWG drawings are not read. Save it as DXF in the CAD program."))
        case ".bln" | ".grd" as suffix:
            from geohazard.io.surfer import read_blanking, read_nodes

            return read_blanking(source) if suffix == ".bln" else read_nodes(source)
    try:
        # GDAL warns of what it has already dealt with, such as measures and unclosed rings.
        with warnings.catch_warnings(action="ignore"):
            return _read(source, kind)
    except (DataSourceError, DataLayerError, FeatureError, FieldError, UnicodeDecodeError) as error:
        raise source.error(
            _(
                "This cannot be opened as a layer ({error}). Check that the file is whole, and for a "
                "Shapefile that its .shx and .dbf files lie beside it."
            ).format(error=error)
        ) from error


def _read(source: Source, kind: str) -> Sheet:
    present = {
        str(name): str(shape) for name, shape in pyogrio.list_layers(source.path) if name != "layer_styles"
    }
    if not present:
        raise source.error(_("The file holds no layer of rows or shapes."))
    suitable = (
        [name for name, shape in present.items() if any(word in shape for word in words)]
        for words in _GEOMETRY_TYPES[kind]
    )
    chosen = source.choose_layer(next(filter(None, suitable), list(present)), list(present))
    return _load(chosen if len(present) > 1 else replace(source, layer=None), chosen.layer)


def _load(source: Source, layer: str | None) -> Sheet:
    if source.path.suffix.lower() != ".gpkg":
        source.check_bytes(source.path.stat().st_size)
    is_shapefile = source.path.suffix.lower() == ".shp"
    encoding = _BYTES if is_shapefile else source.encoding
    about = pyogrio.read_info(source.path, layer=layer, encoding=encoding, force_feature_count=True)
    source.check_shape(about["features"], len(about["fields"]))
    meta, ids, shapes, fields = pyogrio.raw.read(
        source.path,
        layer=layer,
        encoding=encoding,
        force_2d=True,
        datetime_as_string=True,
        return_fids=True,
        # A query makes GDAL count the records, some of which may be marked as deleted.
        where="1=1" if is_shapefile else None,
    )
    if not len(ids):
        raise source.error(_("The layer has no features."))
    names, notes = list(meta["fields"]), list[str]()
    if is_shapefile:
        names, fields = _decoded(source, names, fields)
    headers = distinct_names(names, list(range(len(names))), notes)
    frame = pd.DataFrame(dict(zip(headers, fields, strict=True)), index=range(len(ids)))
    geometry = None if shapes is None else shapely.from_wkb(shapes, on_invalid="fix")
    return Sheet(source, frame, np.arange(1, len(frame) + 1), notes, geometry=geometry, crs=meta["crs"])


def _decoded(
    source: Source, names: list[str], fields: list[np.ndarray]
) -> tuple[list[str], list[np.ndarray]]:
    """A Shapefile's text, which is cut to the width of its field even within a character."""
    texts = dict.fromkeys([*names, *(c for cells in fields if cells.dtype == object for c in cells)])
    words = {text: text.encode(_BYTES) for text in texts if isinstance(text, str) and not text.isascii()}
    cpg = (
        file
        for file in source.path.parent.iterdir()
        if file.name.lower() == f"{source.path.stem}.cpg".lower()
    )
    stated = next((file.read_bytes()[:40].decode("ascii", "ignore") for file in cpg), "")
    encoding = encoding_of(source, stated, map(_whole_characters, words.values()))
    decoder = codecs.getincrementaldecoder(encoding)
    read = {text: decoder("replace").decode(word) for text, word in words.items()}
    return [read.get(name, name) for name in names], [
        np.array([read.get(cell, cell) for cell in cells], object) if cells.dtype == object else cells
        for cells in fields
    ]


def _whole_characters(word: bytes) -> bytes:
    """Six bytes are whole characters of Chinese in GBK and in UTF-8 alike."""
    tail = len(word) - len(word.rstrip(bytes(range(128, 256))))
    return word[: len(word) - tail % 6] if tail > 6 else word
