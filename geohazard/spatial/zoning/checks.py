"""Sets a zoning beside the workings: what each face lies in, and whether the records agree with the zones."""

import numpy as np
import pandas as pd
import shapely
from scipy.special import stdtr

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


def face_verdicts(zoning: Zoning, faces: np.ndarray) -> pd.DataFrame:
    """A row for each face.

    ``worst_zone`` is 0 where none of it is assessed. ``verdict`` is the same, but not assessed where any of
    the face is, unless the rest is already of the top class. ``confidence`` is the chance that the ground is
    no worse than the worst zone, in the face's least sure cell; ``chance_of_worst`` is the chance that it is
    as bad as that, in the likeliest cell.
    """
    areas, top = face_areas(zoning, faces), len(zoning.scheme)
    worst = ((areas.iloc[:, :top] > 0) * np.arange(1, top + 1)).max(axis=1).to_numpy()
    unknown = (areas[NOT_ASSESSED] > 0) & (worst < top)
    chances = np.array(
        [_chances(zoning, face, code) for face, code in zip(faces, worst, strict=True)]
    ).reshape(-1, 3)
    verdicts = pd.DataFrame(
        {
            "verdict": np.where(unknown, NOT_ASSESSED, worst),
            "worst_zone": worst,
            "confidence": np.where(unknown, np.nan, chances[:, 0]),
            "chance_of_worst": chances[:, 1],
            "hatched_share": chances[:, 2],
        }
    )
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


def _chances(zoning: Zoning, face: shapely.Geometry, worst: int) -> tuple[float, float, float]:
    if not worst:
        return np.nan, np.nan, np.nan
    window, cells = zoning.cells_in(face)
    cells &= zoning.zones[window] <= worst
    probabilities = zoning.probabilities[:, window[0], window[1]][:, cells].astype(float)
    probabilities = probabilities[:, np.isfinite(probabilities).all(axis=0)]
    if not probabilities.size:
        return np.nan, np.nan, np.nan
    no_worse, as_bad = probabilities[:worst].sum(axis=0), probabilities[worst - 1 :].sum(axis=0)
    return min(no_worse.min(), 1), min(as_bad.max(), 1), float(zoning.vague[window][cells].mean())
