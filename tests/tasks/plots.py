"""A square kilometre of ground with holes on a lattice, whose values a test sets."""

import json

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from rasterio.transform import rowcol

from geohazard.io.raster.surface import read_surface
from geohazard.io.raster.zoning import read_zoning
from tests.tasks.mines import QUICK

ORIGIN = np.array([37_432_000.0, 4_310_000.0])
X, Y = (axis.ravel() for axis in np.meshgrid(*[np.linspace(0, 1000, 5)] * 2))
CENTRE = 12
SQUARE = shapely.box(0, 0, 1000, 1000)


def write_layer(path, shapes, **columns):
    placed = shapely.transform(shapes, lambda xy: xy + ORIGIN)
    path.write_text(gpd.GeoDataFrame(columns, geometry=placed, crs="EPSG:4525").to_json())
    return path


def run(task, folder, columns, /, **settings):
    folder.mkdir(exist_ok=True)
    holes = {
        "borehole": [f"H{n}" for n in range(len(X))],
        "easting": X + ORIGIN[0],
        "northing": Y + ORIGIN[1],
    }
    pd.DataFrame(holes | columns).to_csv(folder / "holes.csv", index=False)
    if "boundary" not in settings:
        settings["boundary"] = write_layer(folder / "boundary.geojson", [SQUARE])
    return task(
        folder / "holes.csv", crs="EPSG:4525", output=folder / "out", **QUICK | {"cell_size": 20} | settings
    )


def only(rows, values):
    return np.where(np.isin(np.arange(len(X)), rows), values, np.nan)


def holes_of(result):
    return gpd.read_file(result["boreholes"])


def zones_at(result, *places):
    return read_zoning(result["zoning"]).zoning.at(np.array(places) + ORIGIN).tolist()


def value_at(path, x, y):
    surface = read_surface(path).surface
    return surface.estimate[rowcol(surface.grid.transform, x + ORIGIN[0], y + ORIGIN[1])]


def remarks_of(result):
    return " ".join(json.loads(result["results"].read_bytes())["warnings"])
