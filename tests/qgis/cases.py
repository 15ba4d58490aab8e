"""One call of every task: the example in its declaration, made coarse, from files to files."""

from functools import cache

import geohazard
from geohazard.declarations.kinds import INPUT_KINDS, OUTPUT_KINDS, Kind
from geohazard.tasks.registry import task_functions

CHEAP = {"cell_size": 100, "report": False, "maps": "none"}
# What the examples leave out: optional outputs, and text that is awkward on a command line.
MORE = {
    "samplemine": {"holes": 40, "seed": 3},
    "inspect": {"crs": "EPSG:4525", "output": "table.gpkg"},
    "identify": {"output": "sources.csv"},
    "watertypes": {"output": "types.csv"},
    "krige": {"thresholds": "0.1,1", "nugget": 0, "residuals": "left.gpkg"},
    "zone": {"risk": 0.35, "polygons": "zones.gpkg", "areas": "areas.csv"},
    "map": {"map_title": "5 煤, 东翼"},
}


def keywords(task, folder, mine, made):
    """Keywords of the Python function. Inputs are in `mine` or `made`, and the outputs go in `folder`."""
    options = task.options()
    cheap = {
        name: value
        for name, value in CHEAP.items()
        if name in options and options[name].kind not in OUTPUT_KINDS
    }
    values = task.example | cheap | MORE.get(task.algorithm_id(), {})

    def located(name, value):
        if isinstance(value, type):
            return str(_result_of(value, name, mine, made))
        if isinstance(value, list | tuple):
            return [located(name, item) for item in value]
        return str((made if value == "study.toml" else mine) / value)

    for name, option in options.items():
        if option.kind in OUTPUT_KINDS and (option.required or name in (*values, "output")):
            values[name] = str(folder / values.get(name, name + "".join(option.suffixes[:1])))
        elif name in values and option.kind in INPUT_KINDS | {Kind.FILES}:
            values[name] = located(name, values[name])
    return values


def as_parameters(task, values):
    """Lists of numbers and words, and pairs, are typed as text in QGIS."""

    def typed(kind, value):
        if isinstance(value, dict):
            return ",".join(f"{key}={item}" for key, item in value.items())
        is_typed = isinstance(value, list | tuple) and kind not in (Kind.FIELDS, Kind.FILES)
        return ",".join(map(str, value)) if is_typed else value

    return {name.upper(): typed(task.options()[name].kind, value) for name, value in values.items()}


@cache
def _files_of(task, mine, made):
    values = keywords(task, made / task.algorithm_id(), mine, made)
    return task_functions()[task.function_name()](**values).files


def _result_of(task, name, mine, made):
    files = _files_of(task, mine, made)
    return next(files[key] for key in (name, "zoning", "output") if key in files)


def make_inputs(mine, folder):
    """What some tasks start from: models, a surface, a zoning and a short study."""
    holes = mine / "boreholes_with_factors.gpkg"
    geohazard.train_water_class(holes, target="unit_inflow", method="gaussian", output=folder / "water.json")
    cases = mine / "inrush_cases.csv"
    geohazard.train_inrush(
        cases, target="inrush_probability", validation="none", output=folder / "inrush.json"
    )
    boundary = mine / "boundary.geojson"
    geohazard.krige(
        holes, field="unit_inflow", boundary=boundary, cell_size=100, output=folder / "inflow.tif"
    )
    geohazard.zone(folder / "inflow.tif", output=folder / "zones.tif")
    study = f"""
        boreholes = '{holes}'
        boundary = '{boundary}'
        faces = '{mine}/faces.geojson'
        cell_size = 100
        report = false
        maps = 'none'
        [logs]
        logs = '{mine}/logs.csv'
        seam = 'Seam 5'
        aquifer = 'Ordovician'
        [water_bearing]
    """
    (folder / "study.toml").write_text(study, encoding="utf-8")
    return folder
