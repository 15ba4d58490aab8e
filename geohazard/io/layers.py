"""Read a GIS layer or a CAD drawing."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError

from geohazard.io.delimited import decode
from geohazard.io.source import Sheet, Source
from geohazard.terms.text import _

# What each kind of input may be made from, the best first.
_GEOMETRY_TYPES: dict[str, list[tuple[str, ...]]] = {
    "table": [("Point", "None"), ("",)],
    "points": [("Point",), ("None", "Unknown", "Geometry")],
    "lines": [("LineString", "Curve"), ("Unknown", "Geometry"), ("Polygon", "Surface")],
    "polygons": [("Polygon", "Surface"), ("LineString", "Curve", "Unknown", "Geometry")],
}
_DIMENSIONS = {"table": [0, 1, 2], "points": [0], "lines": [1, 2], "polygons": [1, 2]}


def read_layer(source: Source, kind: str) -> Sheet:
    """The layer that was named, or the only one that suits `kind`: table, points, lines or polygons."""
    try:
        # GDAL warns of what it has already dealt with, such as measures and unclosed rings.
        with warnings.catch_warnings(action="ignore"):
            return (
                _read_drawing(source, kind) if source.path.suffix.lower() == ".dxf" else _read(source, kind)
            )
    except (DataSourceError, DataLayerError, UnicodeDecodeError) as error:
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
    about = pyogrio.read_info(source.path, layer=layer, force_feature_count=True)
    source.check_shape(about["features"], len(about["fields"]))
    if not about["features"]:
        raise source.error(_("The layer has no features."))
    meta, _ids, shapes, fields = pyogrio.raw.read(
        source.path, layer=layer, encoding=_encoding(source), force_2d=True, datetime_as_string=True
    )
    frame = pd.DataFrame(dict(zip(meta["fields"], fields, strict=True)), index=range(about["features"]))
    geometry = None if shapes is None else shapely.from_wkb(shapes, on_invalid="fix")
    return Sheet(source, frame, np.arange(1, len(frame) + 1), geometry=geometry, crs=meta["crs"])


def _encoding(source: Source) -> str | None:
    """An older Shapefile does not say how its text is encoded."""
    beside = {
        file.suffix.lower(): file for file in source.path.parent.iterdir() if file.stem == source.path.stem
    }
    if source.encoding or source.path.suffix.lower() != ".shp" or ".cpg" in beside or ".dbf" not in beside:
        return source.encoding
    with beside[".dbf"].open("rb") as file:
        data = file.read(1_000_000)
    start = int.from_bytes(data[8:10], "little")
    names = [data[at : at + 11].split(b"\0")[0] for at in range(32, start - 32, 32)]
    words = [*names, *data[start:].replace(b"\0", b" ").rstrip(b"\x1a").split()[:-1]]
    return decode(source, b" ".join(words))[1].replace("utf_8", "utf-8")


def _read_drawing(source: Source, kind: str) -> Sheet:
    """A drawing is one table of entities, whose 'Layer' field plays the part of the layers."""
    sheet = _load(replace(source, layer=None), None)
    shapes = np.asarray(sheet.geometry)
    layers = sheet.frame["Layer"].astype(str)
    dimensions = shapely.get_dimensions(shapes)
    is_label = (dimensions == 0) & sheet.frame["Text"].notna().to_numpy()
    usable = np.isin(dimensions, _DIMENSIONS[kind]) & ~is_label
    present = list(layers[usable].unique())
    if not present:
        raise source.error(_("The drawing holds no shapes of the kind needed here."))
    chosen = source.choose_layer(present, present)
    keep = usable & (layers == chosen.layer).to_numpy()
    frame = sheet.frame.loc[keep, ["Layer"]].reset_index(drop=True)
    return Sheet(chosen, frame, sheet.rows[keep], geometry=shapes[keep])
