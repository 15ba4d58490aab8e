"""A face's chances, against multivariate normal probabilities and against simulated truth."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import shapely
from scipy.spatial.distance import cdist

import geohazard
from geohazard import Grid, Kriging, Variogram
from geohazard.spatial.simulation.lattice import Lattice
from geohazard.spatial.simulation.map_error import MapError
from geohazard.spatial.zoning.checks import face_verdicts
from geohazard.spatial.zoning.rule import NO_HOLES, Rules, class_probabilities, combine, zone
from geohazard.terms.schemes import Scheme
from tests.spatial.fields import gaussian_field
from tests.tasks.mines import write_study

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.GeohazardWarning")
SQUARE, FACE = shapely.box(0, 0, 2000, 2000), shapely.box(400, 900, 1600, 1060)
SCHEME = Scheme("", (1.6,), levels=(1, 4))
IN_FACE = np.mgrid[410:1600:20, 910:1060:20].reshape(2, -1).T.astype(float)
CORRELATIONS = {
    "exponential": lambda h: np.exp(-3 * h),
    "matern": lambda h: (1 + 27**0.5 * h) * np.exp(-(27**0.5) * h),
}


def zoned(model="matern", seed=0, cell_size=20, risk=0.2, scheme=SCHEME):
    """A zoning from 12 holes, and grounds over the face from the textbook conditional distribution."""
    rng = np.random.default_rng(seed)
    xy, values = rng.uniform(0, 2000, (12, 2)), rng.normal(0.4, 0.15, 12)
    kriging, grid = (
        Kriging(Variogram(model, 1500, 1, 0)).fit(xy, values),
        Grid.from_bounds(SQUARE.bounds, cell_size),
    )
    chances, rules = class_probabilities(kriging.grid(grid), scheme), Rules(risk, reach=np.inf)
    zoning = zone(grid, SQUARE, scheme, chances, NO_HOLES, rules, error=MapError.of([(kriging, 1)]))
    prior = CORRELATIONS[model](cdist(*[np.vstack([xy, IN_FACE])] * 2) / 1500) + 1e4
    weights = np.linalg.solve(prior[:12, :12], prior[:12, 12:])
    root = np.linalg.cholesky(prior[12:, 12:] - prior[12:, :12] @ weights + 1e-7 * np.eye(len(IN_FACE)))
    return zoning, values @ weights + rng.standard_normal((3000, len(IN_FACE))) @ root.T


def verdict(zoning, face=FACE):
    return face_verdicts(zoning, np.array([face]), np.array(zoning.scheme.levels) > 2).iloc[0]


@pytest.mark.parametrize("model", CORRELATIONS)
def test_confidence_area_and_length_are_those_of_the_conditional_distribution(model):
    zoning, grounds = zoned(model)
    face, over = verdict(zoning), grounds > 1.6
    assert face["worst_zone"] == 1
    assert face["confidence"] == pytest.approx(1 - over.any(axis=1).mean(), abs=0.03)
    areas, lengths = 400 * over.sum(axis=1), 20 * over.reshape(-1, 60, 8).any(axis=2).sum(axis=1)
    assert face["hazardous_m2"] == pytest.approx(areas.mean(), rel=0.15)
    assert face["hazardous_m2_high"] == pytest.approx(np.quantile(areas, 0.95), rel=0.2)
    assert face["hazardous_length_m"] == pytest.approx(lengths.mean(), rel=0.15)


def test_the_risk_holds_for_the_face_although_no_cell_reaches_it():
    careful, bold = (verdict(zoned("exponential", risk=risk)[0]) for risk in (0.2, 0.9))
    assert (careful["worst_zone"], careful["verdict"], careful["at_risk"]) == (1, 2, True)
    assert (bold["verdict"], bold["at_risk"], bold["confidence"]) == (1, False, careful["confidence"])


def test_the_answer_settles_as_cells_shrink():
    found = [verdict(zoned("exponential", cell_size=size)[0])["confidence"] for size in (40, 20, 5)]
    assert np.ptp(found) < 0.02


def test_independent_components_multiply_and_one_given_twice_counts_little_more_than_once():
    (one, grounds), (other, others) = zoned(seed=0), zoned(seed=1)
    clear = [1 - (each > 1.6).any(axis=1).mean() for each in (grounds, others)]
    assert 1 - verdict(combine([one, other]))["chance_hazardous"] == pytest.approx(np.prod(clear), abs=0.03)
    assert clear[0] ** 2 + 0.02 < 1 - verdict(combine([one, one]))["chance_hazardous"] < clear[0] + 0.03


def test_ground_that_needs_two_things_at_once_is_hazardous_only_where_they_meet():
    scheme = replace(SCHEME, breaks=(0.9,))
    (one, grounds), (other, others) = zoned(seed=0, scheme=scheme), zoned(seed=1, scheme=scheme)
    both = one.probabilities[1] * other.probabilities[1]
    crossed = one.composed([one, other], [(0, 1, 2)] * 2, False, probabilities=np.array([1 - both, both]))
    met = ((grounds > 0.9) & (others > 0.9)).any(axis=1).mean()
    assert verdict(crossed)["chance_hazardous"] == pytest.approx(met, abs=0.04)


def test_stretches_count_from_the_western_end():
    zoning = zoned()[0]
    wet = np.broadcast_to((zoning.grid.x > 1000) & (zoning.grid.x < 1300), zoning.grid.shape)
    face = verdict(
        replace(zoning, zones=1 + wet.astype(np.uint8), probabilities=np.array([~wet, wet], float))
    )
    start, end = map(float, face["hazardous_stretches"].split("-"))
    assert (start, end, face["hazardous_length_m"]) == pytest.approx((600, 900, 300), abs=35)


@pytest.mark.parametrize(
    "face",
    [
        shapely.box(0, 0, 3, 2),
        shapely.box(0, 0, 9000, 4),
        shapely.Point(0, 0).buffer(3000) - shapely.Point(0, 0).buffer(2990),
        shapely.box(0, 0, 100, 100) | shapely.box(5000, 5000, 5100, 5100),
        shapely.Polygon([(0, 0), (1500, 700), (1400, 900)]),
    ],
)
def test_any_shape_gets_a_few_hundred_points_within_it(face):
    lattice = Lattice.of(face)
    assert 1 <= len(lattice.xy) < 500
    assert shapely.intersects_xy(face, *lattice.xy.T).all()
    assert lattice.areas.sum() == pytest.approx(face.area)


def test_the_faces_task_on_a_raster_gives_the_chances_of_the_run_that_made_it(tmp_path):
    import geopandas as gpd

    rng = np.random.default_rng(3)
    xy = rng.uniform(0, 2000, (25, 2))
    inflow = np.exp(gaussian_field(rng, xy, length=2500) - 1.5)
    holes = pd.DataFrame({"easting": xy[:, 0], "northing": xy[:, 1], "unit_inflow": inflow})
    faces = gpd.GeoDataFrame(geometry=[FACE])
    made = geohazard.water_bearing_zoning(
        holes, faces=faces, cell_size=50, maps="none", report=False, output=tmp_path
    )
    again = geohazard.faces(made["zoning"], faces=faces)
    assert not again["cautious_bound"]
    assert 0 < made.faces["confidence"][0] < 1
    assert again.faces["confidence"][0] == pytest.approx(made.faces["confidence"][0], abs=0.002)


def test_a_combined_raster_alone_is_never_safer_than_its_study(tmp_path):
    write_study(tmp_path, 0, "faces = 'faces.geojson'\n[water_bearing]\n[floor]\n[roof]")
    study = geohazard.run_study(tmp_path / "study.toml", output=tmp_path / "out")
    alone = geohazard.faces(tmp_path / "out/combined_zones.tif", faces=tmp_path / "faces.geojson")
    assert alone["cautious_bound"]
    assert study.faces["chance_hazardous"].between(0.02, 0.98).any()
    assert (alone.faces["chance_hazardous"] >= study.faces["chance_hazardous"]).all()
    assert (alone.faces["verdict"] >= study.faces["verdict"]).all()
