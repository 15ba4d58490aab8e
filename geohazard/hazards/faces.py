"""Which working faces are at risk, and whether the mine's records agree with a zoning."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from geohazard.geology.water_classes import with_levels
from geohazard.hazards.assessment import Findings, Outcome
from geohazard.hazards.workings import Workings
from geohazard.io.shapes import Shapes
from geohazard.spatial.zoning.checks import chance_placement, face_verdicts, rank_correlation
from geohazard.spatial.zoning.rule import Zoning
from geohazard.terms.schemes import NOT_ASSESSED
from geohazard.terms.skill import SIGNIFICANCE

AT_RISK_FROM_LEVEL = 3
RECORDS = ("inrush_points", "drainage_holes")


def check_workings(outcome: Outcome) -> None:
    """Add to a zoning the verdict on each face, and its agreement with the records."""
    workings = outcome.assessment.mine.workings
    if workings.faces:
        outcome.tables["faces"] = judge_faces(outcome.zoned, workings.faces)
    records, found = check_records(outcome.zoned, workings, outcome.assessment.checked_by)
    if found:
        outcome.tables["records"] = records
        outcome.findings |= found


def verdicts_on(outcome: Outcome, faces: Shapes) -> pd.DataFrame:
    """An outcome's verdicts on these faces, which may be one seam's among those that it judged."""
    own = outcome.assessment.mine.workings.faces
    same = own and np.array_equal(own.table.rows, faces.table.rows)
    return outcome.tables["faces"] if same else judge_faces(outcome.zoned, faces)


def judge_faces(zoning: Zoning, faces: Shapes) -> pd.DataFrame:
    """A verdict for each face. It is at risk where the verdict is of a high hazard level."""
    scheme, frame = zoning.scheme, face_verdicts(zoning, faces.geometries, _hazardous(zoning))
    worst = frame["worst_zone"].to_numpy()
    in_worst = np.array([row.get(f"zone_{row['worst_zone']}_m2", np.nan) for row in frame.to_dict("records")])
    frame.insert(0, "face", faces.names)
    frame.insert(2, "verdict_name", [scheme.name(code) for code in frame["verdict"]])
    frame.insert(5, "worst_zone_name", [scheme.name(code or NOT_ASSESSED) for code in worst])
    frame["worst_share"] = in_worst / frame["area_m2"]
    frame["not_assessed_share"] = frame["not_assessed_m2"] / frame["area_m2"]
    return frame


def check_records(
    zoning: Zoning, workings: Workings, kinds: Collection[str] = RECORDS
) -> tuple[pd.DataFrame, Findings]:
    """Known inrushes and drainage flows by zone, and whether they follow the zones beyond chance."""
    areas, found = pd.Series(zoning.areas), Findings()
    frame = pd.DataFrame(
        {"zone": areas.index, "name": map(zoning.scheme.name, areas.index), "area_share": areas / areas.sum()}
    )
    if workings.inrush_points and "inrush_points" in kinds:
        zones = np.minimum(zoning.at(workings.inrush_points.xy), NOT_ASSESSED)
        frame["inrushes"] = pd.Series(zones).value_counts().reindex(frame.index, fill_value=0)
        frame["inrush_share"] = frame["inrushes"] / len(zones)
        if not np.isnan(chance := chance_placement(zoning, zones)):
            kind = "inrushes_agree" if chance < SIGNIFICANCE else "inrushes_silent"
            found.add(kind, count=(zones < NOT_ASSESSED).sum(), p=max(chance, 1e-9))
    if workings.drainage_holes and workings.drainage_flows is not None and "drainage_holes" in kinds:
        zones = np.minimum(zoning.at(workings.drainage_holes.xy), NOT_ASSESSED)
        by_zone = pd.Series(workings.drainage_flows).groupby(zones.astype(int))
        frame["drainage_holes"] = by_zone.count().reindex(frame.index, fill_value=0)
        frame["median_flow"], frame["greatest_flow"] = by_zone.median(), by_zone.max()
        rho, chance = rank_correlation(zones, workings.drainage_flows)
        kind = "few_flows" if np.isnan(rho) else "flows_agree" if chance < SIGNIFICANCE else "flows_silent"
        found.add(kind, rho=rho, p=chance)
    return frame.reset_index(drop=True), found


def _hazardous(zoning: Zoning) -> np.ndarray:
    """The classes of a high hazard level, and any that are worse than such a one."""
    return np.maximum.accumulate(with_levels(zoning.scheme, None).levels) >= AT_RISK_FROM_LEVEL
