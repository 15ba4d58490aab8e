"""One call of every task, as keywords of the Python function. `{mine}` and `{made}` are folders of inputs."""

import geohazard
from geohazard.declarations.options import OUTPUT_KINDS

HOLES = "{mine}/boreholes_with_factors.gpkg"
BOUNDARY = "{mine}/boundary.geojson"
CASES = {"input": "{mine}/inrush_cases.csv", "target": "inrush_probability"}
COARSE = {"input": HOLES, "boundary": BOUNDARY, "cell_size": 100}
FACE = "face_width=160,seam_dip=5"
SAMPLES = {"input": "{mine}/water_samples.csv", "target": "source"}
BRIEF = {"report": False, "maps": "none"}

CALLS = {
    "samplemine": {"holes": 40, "seed": 3},
    "inspect": {"input": "{mine}/boreholes.csv", "crs": "EPSG:4525", "output": "table.gpkg"},
    "factors": {"logs": ["{mine}/logs.csv"], "collars": "{mine}/boreholes.csv", "seam": "Seam 5"},
    "traininrush": CASES | {"folds": 3, "features": ["water_pressure_mpa", "aquiclude_thickness_m"]},
    "trainwaterclass": {"input": HOLES, "target": "unit_inflow", "method": "published"},
    "compareinrush": CASES | {"methods": "default,SVR", "folds": 2},
    "trainsource": SAMPLES,
    "comparesource": SAMPLES | {"repeats": 2, "methods": "default"},
    "identify": {
        "model": "{made}/source.json",
        "input": "{mine}/unknown_samples.csv",
        "output": "sources.csv",
    },
    "predict": {"model": "{made}/water.json", "input": HOLES},
    "explain": {"model": "{made}/water.json", "input": HOLES, "waterfalls": 0},
    "krige": COARSE | {"field": "unit_inflow", "thresholds": "0.1,1", "nugget": 0, "residuals": "left.gpkg"},
    "krigepoints": {"input": HOLES, "field": "unit_inflow", "at": "{mine}/inrush_points.csv"},
    "zone": {"input": "{made}/inflow.tif", "risk": 0.35, "polygons": "zones.gpkg", "areas": "areas.csv"},
    "map": {"input": "{made}/zones.tif", "faults": "{mine}/faults.geojson", "map_title": "5 煤, 东翼"},
    "waterbearingzoning": COARSE | BRIEF | {"inflow": "unit_inflow", "scheme": "paper"},
    "inrushzoning": COARSE | BRIEF | {"cases": CASES["input"], "folds": 3, "constants": FACE},
    "faces": {"input": "{made}/zones.tif", "faces": "{mine}/faces.geojson"},
    "floor": COARSE | BRIEF | {"faults": "{mine}/faults.geojson", "constants": FACE},
    "roof": COARSE | BRIEF | {"constants": FACE, "strength": "hard"},
    "index": COARSE | BRIEF | {"factors": ["unit_inflow", "collar_elevation_m"], "weighting": "entropy"},
    "site": COARSE | BRIEF | {"faces": "{mine}/faces.geojson", "count": 2},
    "runstudy": {"input": "{made}/study.toml"},
}


def keywords(task, folder, **inputs):
    """The case with its inputs filled in, and its outputs in `folder`."""

    def filled(value):
        if isinstance(value, list):
            return [filled(item) for item in value]
        return value.format(**inputs) if isinstance(value, str) else value

    values = {name: filled(value) for name, value in CALLS[task.algorithm_id()].items()}
    for name, option in task.options().items():
        if option.kind in OUTPUT_KINDS and (option.required or name in values):
            values[name] = str(folder / values.get(name, name + "".join(option.suffixes[:1])))
    return values


def make_inputs(mine, folder):
    """What some tasks start from: models, a surface, a zoning and a short study."""
    holes = mine / "boreholes_with_factors.gpkg"
    geohazard.train_water_class(holes, target="unit_inflow", method="gaussian", output=folder / "water.json")
    geohazard.train_source(mine / "water_samples.csv", target="source", output=folder / "source.json")
    cases = mine / "inrush_cases.csv"
    geohazard.train_inrush(
        cases, target="inrush_probability", validation="none", output=folder / "inrush.json"
    )
    boundary = mine / "boundary.geojson"
    geohazard.krige(
        holes, field="unit_inflow", boundary=boundary, cell_size=100, output=folder / "inflow.tif"
    )
    geohazard.zone(folder / "inflow.tif", output=folder / "zones.tif")
    study = (
        f"boreholes = '{holes}'\nboundary = '{boundary}'\ncell_size = 100\nreport = false\n[water_bearing]\n"
    )
    (folder / "study.toml").write_text(study, encoding="utf-8")
    return folder
