"""Times a sheet, and face reports for few and many faces: ``python -m tests.benchmarks.deliverables``.

Times are of the processor. With ``--keep FOLDER``, the mines stay there.
"""

import argparse
import tempfile
import time
import warnings
from dataclasses import replace
from pathlib import Path

import geopandas as gpd
import numpy as np
import shapely

import geohazard
from geohazard.report.word import render_word
from geohazard.study.deliverables import Deliverables

STUDY = """
boreholes = "boreholes.csv"
crs = "EPSG:4525"
boundary = "boundary.geojson"
faults = "faults.geojson"
faces = "many_faces.geojson"
[constants]
seam_dip = 5
[logs]
logs = "logs.csv"
seam = "Seam 5"
aquifer = "Ordovician"
[water_bearing]
[roof]
[floor]
"""


def assessed(folder, holes, faces):
    """A sample mine, with so many faces of 600 by 120 m strewn over it."""
    geohazard.sample_mine(folder, holes=holes)
    mine = gpd.read_file(folder / "boundary.geojson")
    centres = mine.buffer(-350).sample_points(faces, rng=0).get_coordinates().to_numpy()
    shapes = shapely.box(*(centres - (300, 60)).T, *(centres + np.array([300, 60])).T)
    layer = gpd.GeoDataFrame(
        {"name": [f"W{number}" for number in range(faces)]}, geometry=shapes, crs=mine.crs
    )
    (folder / "many_faces.geojson").write_text(layer.to_json())
    (folder / "many.toml").write_text(STUDY)
    return geohazard.run_study(folder / "many.toml").study


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def main(folder):
    print("holes  faces  zoning sheet (s)  first face report (s)  each further one (s)")
    for holes, faces in ((80, 10), (80, 300), (800, 10)):
        study = assessed(folder / f"{holes}_{faces}", holes, faces)
        sheet = study.chapters["combined"].maps["zones"]
        sheet.render("png")
        pages = Deliverables(study).face_pages()
        drawing = seconds(lambda sheet=sheet: replace(sheet).render("png"))
        first = seconds(lambda pages=pages: render_word(next(pages)[1]))
        rest = seconds(lambda pages=pages: [len(render_word(page)) for _stem, page in pages]) / (faces - 1)
        print(f"{holes:5}  {faces:5}  {drawing:16.3f}  {first:21.2f}  {rest:20.2f}", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path)
    with tempfile.TemporaryDirectory() as temporary:
        main(parser.parse_args().keep or Path(temporary))
