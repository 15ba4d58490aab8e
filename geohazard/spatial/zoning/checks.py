"""Sets a zoning beside the workings: what each face lies in, and whether the records agree with the zones."""

from typing import Any

import numpy as np
import pandas as pd
import shapely
from scipy.special import stdtr

from geohazard.spatial.simulation.faces import FaceOutlook
from geohazard.spatial.zoning.outlooks import face_outlooks
from geohazard.spatial.zoning.rule import Zoning
from geohazard.terms.schemes import NOT_ASSESSED

_SLIVER = 1e-6
"""A share of a face so small that it is rounding."""


def face_areas(zoning: Zoning, faces: np.ndarray) -> pd.DataFrame:
    """Square metres of each face, by zone code. Ground beyond the boundary is not assessed."""
    areas = pd.DataFrame(0.0, range(len(faces)), list(zoning.areas))
    for code, polygons in zoning.polygons.items():
        pieces = shapely.get_parts(polygons)
        face, piece = shapely.STRtree(pieces).query(faces, "intersects")
        shared = shapely.area(shapely.intersection(faces[face], pieces[piece]))
        areas[code] = np.bincount(face, shared, len(faces))
    whole = shapely.area(faces)
    areas[NOT_ASSESSED] = whole - areas.drop(columns=NOT_ASSESSED).sum(axis=1)
    return areas.mask(areas.le(_SLIVER * whole, axis=0), 0.0)


def face_verdicts(zoning: Zoning, faces: np.ndarray, hazardous: np.ndarray) -> pd.DataFrame:
    """A row for each face. ``hazardous`` marks the classes that put a face at risk.

    ``worst_zone`` is the worst that the map shows in it, or 0. ``confidence`` is the chance that no part is
    worse, and ``chance_of_worst`` that some part is as bad. ``verdict`` is the safest class whose chance of
    being exceeded anywhere is within the risk. It is not assessed where any of the face is, unless the rest
    is already of the top class.
    """
    areas, top = face_areas(zoning, faces), len(zoning.scheme)
    worst = ((areas.iloc[:, :top] > 0) * np.arange(1, top + 1)).max(axis=1).to_numpy()
    outlooks = face_outlooks(zoning, faces, hazardous)
    rows = [_verdict(zoning, *each, hazardous) for each in zip(faces, worst, outlooks, strict=True)]
    verdicts = pd.DataFrame(rows)
    unknown = (areas[NOT_ASSESSED] > 0) & (verdicts["verdict"] < top)
    verdicts.loc[unknown, "verdict"] = NOT_ASSESSED
    verdicts.loc[(areas[NOT_ASSESSED] > 0) & (worst < top), "confidence"] = np.nan
    for prefix, holes in (
        ("nearest", zoning.holes),
        ("nearest_measured", zoning.holes[zoning.holes.measured]),
    ):
        names, gaps = np.full(len(faces), None, object), np.full(len(faces), np.nan)
        if len(holes):
            tree = shapely.STRtree(shapely.points(holes.xy))
            (_face, hole), gaps = tree.query_nearest(faces, return_distance=True, all_matches=False)
            names = holes.names[hole]
        verdicts[f"{prefix}_hole"], verdicts[f"{prefix}_hole_m"] = names, gaps
    by_zone = areas.rename(
        columns=lambda code: "not_assessed_m2" if code == NOT_ASSESSED else f"zone_{code}_m2"
    )
    return pd.concat([verdicts, by_zone], axis=1).assign(area_m2=shapely.area(faces))


def chance_placement(zoning: Zoning, zones: np.ndarray) -> float:
    """The chance that as many points, dropped at random on the assessed ground, fall in zones as bad."""
    shares = np.array(list(zoning.areas.values())[:-1])
    steps = zones[zones < NOT_ASSESSED].astype(int) - 1
    if not len(steps):
        return np.nan
    length = len(steps) * (len(shares) - 1) + 1
    totals = np.fft.irfft(
        np.fft.rfft(shares / shares.sum(), 2 * length + len(shares)) ** len(steps), 2 * length + len(shares)
    )
    return float(np.clip(totals[steps.sum() : length].sum(), 0, 1))


def rank_correlation(zones: np.ndarray, flows: np.ndarray) -> tuple[float, float]:
    """Spearman's correlation of flow with zone, and the one-sided chance of one as high without any link."""
    pairs = pd.DataFrame({"zone": zones, "flow": flows})[(zones < NOT_ASSESSED) & ~np.isnan(flows)]
    if len(pairs) < 4 or pairs.nunique().min() < 2:
        return np.nan, np.nan
    rho, freedom = float(pairs.rank().corr().iloc[0, 1]), len(pairs) - 2
    return rho, float(stdtr(freedom, -rho * np.sqrt(freedom / max(1 - rho**2, 1e-12))))


def _verdict(
    zoning: Zoning, face: shapely.Geometry, worst: int, outlook: FaceOutlook, hazardous: np.ndarray
) -> dict[str, Any]:
    """Of the face's assessed ground. The chances are NaN where the zoning has none there."""
    window, cells = zoning.cells_in(face) if worst else ((slice(0), slice(0)), np.zeros((0, 0), bool))
    cells &= zoning.zones[window] <= worst
    chances = (
        zoning.probabilities[:, window[0], window[1]][:, cells].astype(float) if worst else np.empty((0, 0))
    )
    at_most = chances[:, np.isfinite(chances).all(axis=0)].cumsum(axis=0)
    known = 1.0 if at_most.size else np.nan
    # No face is surer than its least sure cell, which also catches what lies between the simulated points.
    no_worse = np.minimum(outlook.no_worse, at_most.min(axis=1)) if at_most.size else outlook.no_worse * known
    no_worse = np.r_[0, no_worse[:-1].clip(0, 1), known]
    holes = zoning.holes[zoning.holes.measured & shapely.intersects_xy(face, *zoning.holes.xy.T)]
    no_worse[: holes.codes.max(initial=0)] *= 0
    verdict = max(worst, int((1 - no_worse > zoning.rules.risk + 1e-6).sum())) if worst else 0
    row = {
        "verdict": verdict,
        "at_risk": bool(verdict and hazardous[verdict - 1]),
        "worst_zone": worst,
        "confidence": known * no_worse[worst],
        "chance_of_worst": known * (1 - no_worse[worst - 1]),
        "chance_hazardous": known * (1 - no_worse[(~hazardous).sum()]),
    }
    for name, sizes in {"hazardous_m2": outlook.area, "hazardous_length_m": outlook.length}.items():
        row |= dict(zip((name, f"{name}_low", f"{name}_high"), known * sizes.round(), strict=True))
    stretches = outlook.stretches(zoning.rules.risk)
    return row | {
        "length_m": round(outlook.axis.length),
        "hazardous_stretches": "; ".join(f"{start:.0f}-{end:.0f}" for start, end in stretches),
        "hatched_share": float(zoning.hatched[window][cells].mean()) if at_most.size else np.nan,
    }
