"""One-step tasks that run those of their sections for which the borehole file has the columns."""

import warnings

import numpy as np

from geohazard.declarations.roof import Roof
from geohazard.declarations.site import Site
from geohazard.errors import GeohazardWarning
from geohazard.io.points import read_points
from geohazard.spatial.kriging.method import LEAST_TO_FIT
from geohazard.study.combined import combined_hazard
from geohazard.study.file import Study, section_kinds
from geohazard.study.outputs import write_study
from geohazard.study.run import assess_mine
from geohazard.tasks.job import Job, Result

_OPTION_OF_TERM = {"unit_inflow": "inflow", "water_class": "classes"}


def run_roof(task: Roof, job: Job) -> Result:
    study = _study(task, {"roof"} | (_supported(task) & {"water_bearing"}))
    return write_study(study, *assess_mine(study, job), task.output)


def run_site(task: Site, job: Job) -> Result:
    supported = _supported(task)
    wanted = set(task.serve or supported)
    study = _study(task, {"site", *wanted} | (supported & {"water_bearing"} if "roof" in wanted else set()))
    mine, remarks = assess_mine(study, job)
    if combined := combined_hazard(mine):
        mine.parts[combined.key] = combined
    result = write_study(study, mine, remarks, task.output)
    result.values |= mine.parts["site"].values
    return result


def _study(task: Roof | Site, names: set[str]) -> Study:
    kinds = section_kinds().items()
    return Study(task, {kind: task for name, kind in kinds if name in names and isinstance(task, kind)})


def _supported(task: Roof | Site) -> set[str]:
    with warnings.catch_warnings():
        # The study reads the file again, and reports on it then.
        warnings.simplefilter("ignore", GeohazardWarning)
        table = read_points(task.input, **task.point_settings(), allow_missing=True).table

    def has(*keys: str, least: int = LEAST_TO_FIT) -> bool:
        columns = [getattr(task, _OPTION_OF_TERM.get(key, key), None) or table.find(key) for key in keys]
        holes = np.any([table.labels(name).astype(bool) for name in columns if name], axis=0)
        return holes.sum() >= least or any(key in (task.constants or {}) for key in keys)

    level = has("water_level", "water_depth", least=1) and has("seam_floor_elevation", "mining_depth")
    found = {
        "water_bearing": has("unit_inflow", "water_class") or task.model,
        "roof": has("roof_thickness"),
        "floor": has("aquiclude_thickness") and (has("water_pressure") or level),
    }
    return {name for name, present in found.items() if present}
