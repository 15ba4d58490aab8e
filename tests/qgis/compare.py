"""Holds two output files, or two folders of them, to the same content."""

import numpy as np
import pandas as pd
import pyogrio
import rasterio

# Styles and statistics that QGIS keeps beside a file.
_SIDECARS = (".qml", ".xml", ".gpkg-wal", ".gpkg-shm")


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and path.suffix not in _SIDECARS)
    # The cache's names follow the inputs' paths, which differ where QGIS hands over a copy.
    found = (path for path in found if path.parent.name != "cache")
    return sorted(path.relative_to(folder) for path in found if not path.name.startswith(".geohazard-"))


def assert_same_folder(ours, theirs):
    assert files_in(ours) == files_in(theirs) != []
    for name in files_in(ours):
        assert_same_file(ours / name, theirs / name)


def assert_same_file(ours, theirs, tolerance=0.0):
    if ours.suffix == ".tif":
        with rasterio.open(ours) as first, rasterio.open(theirs) as second:
            assert first.crs == second.crs
            assert first.transform.almost_equals(second.transform)
            np.testing.assert_allclose(first.read(), second.read(), rtol=tolerance)
    elif ours.suffix == ".gpkg":
        pd.testing.assert_frame_equal(read_layer(ours), read_layer(theirs), check_exact=True)
    elif ours.suffix in (".csv", ".json", ".geojson", ".png", ".toml"):
        assert ours.read_bytes() == theirs.read_bytes(), ours.name


def read_layer(path):
    name = next(name for name, _type in pyogrio.list_layers(path) if name != "layer_styles")
    return pyogrio.read_dataframe(path, layer=name)
