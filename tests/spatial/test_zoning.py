import numpy as np
import pytest
import shapely
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.stats import norm

from geohazard.errors import LimitError
from geohazard.spatial.grid import Grid
from geohazard.spatial.surface import Surface
from geohazard.spatial.zoning.checks import chance_placement, face_verdicts, rank_correlation
from geohazard.spatial.zoning.rule import (
    NO_HOLES,
    Holes,
    Rules,
    check_size,
    class_probabilities,
    combine,
    zone,
)
from geohazard.terms.schemes import HAZARD, INRUSH, NOT_ASSESSED, OUTSIDE, WATER_SCHEMES, Scheme

WATER = WATER_SCHEMES["regulation"]
SQUARE = shapely.box(0, 0, 1000, 1000)
GRID = Grid.from_bounds(SQUARE.bounds, 10)
HAZARDOUS = np.array([False, False, True, True])
EVERYWHERE = Rules(reach=np.inf)


def uniform(probabilities, grid=GRID):
    return np.array(probabilities, np.float32)[:, None, None] * np.ones(grid.shape, np.float32)


def holes(xy, codes, measured=True):
    xy = np.array(xy, float)
    return Holes(
        xy, np.array([f"H{n}" for n in range(len(xy))], object), np.full(len(xy), measured), np.array(codes)
    )


def stripes(codes, scheme=WATER):
    """Equal stripes from west to east, each certain of its class. 0 is unknown."""
    columns = np.repeat(codes, GRID.shape[1] // len(codes))
    probabilities = np.where(columns == 0, np.nan, np.eye(len(scheme))[columns - 1].T)
    return zone(GRID, SQUARE, scheme, probabilities[:, None] * np.ones(GRID.shape), NO_HOLES, EVERYWHERE)


@pytest.mark.parametrize(
    ("risk", "shown", "worse"), [(0.5, 1, 0.5), (0.3, 2, 0.2), (0.2, 2, 0.2), (0.19, 3, 0.05), (0.01, 4, 0)]
)
def test_the_zone_is_the_safest_class_within_the_risk(risk, shown, worse):
    zoning = zone(GRID, SQUARE, WATER, uniform([0.5, 0.3, 0.15, 0.05]), NO_HOLES, Rules(risk, reach=np.inf))
    assert (zoning.zones == shown).all()
    assert (zoning.likely == 1).all()
    np.testing.assert_allclose(zoning.chance_worse, worse, atol=1e-6)


@given(st.floats(-6, 4), st.floats(0.01, 3), st.floats(0.01, 0.5))
@settings(max_examples=60)
def test_on_a_lognormal_surface_the_zone_is_the_class_of_a_quantile(mean, std, risk):
    grid = Grid.from_bounds((0, 0, 1, 1), 1)
    probabilities = class_probabilities(
        Surface(grid, np.full((1, 1), mean), np.full((1, 1), std), "log"), WATER
    )
    expected = np.diff(norm.cdf(np.log([1e-300, 0.1, 1, 5, 1e300]), mean, std))
    np.testing.assert_allclose(probabilities.ravel(), expected, atol=2e-5)
    shown = zone(
        grid, shapely.box(0, 0, 1, 1), WATER, probabilities, NO_HOLES, Rules(risk, reach=np.inf)
    ).zones
    allowed = WATER.classify(np.exp(norm.ppf([1 - risk - 1e-4, 1 - risk + 1e-4], mean, std)))
    assert shown[0, 0] in allowed


def test_a_value_on_a_break_belongs_to_the_class_below_it():
    grid, scheme = Grid.from_bounds((0, 0, 1, 1), 1), Scheme("limits", (0.06, 0.1))
    exact = Surface(grid, np.full((1, 1), 4.2 / 70), np.zeros((1, 1)))
    assert class_probabilities(exact, scheme).ravel().tolist() == [1, 0, 0]


def test_for_a_protective_thickness_caution_means_thinner():
    scheme = Scheme("thickness", (30, 50), falling=True)
    surface = Surface(GRID, np.full(GRID.shape, 52.0), np.full(GRID.shape, 5.0))
    zoning = zone(GRID, SQUARE, scheme, class_probabilities(surface, scheme), NO_HOLES, EVERYWHERE)
    assert scheme.range(zoning.likely[0, 0]) == "> 50"
    assert scheme.range(zoning.zones[0, 0]) == "30 – 50"


@given(st.floats(100, 900), st.floats(100, 900), st.sampled_from([7, 40, 130, 500]))
@settings(max_examples=25)
def test_near_a_measurement_the_zone_is_never_safer_whatever_the_cell_size(x, y, cell_size):
    grid = Grid.from_bounds(SQUARE.bounds, cell_size)
    twins = holes([(x, y), (x, y)], [1, 3])
    zoning = zone(grid, SQUARE, WATER, uniform([1, 0, 0, 0], grid), twins, Rules(reach=2000))
    assert zoning.polygons[3].buffer(1e-6).contains(shapely.Point(x, y).buffer(50))


def test_a_predicted_hole_is_not_guarded():
    predicted = holes([(500, 500)], [4], measured=False)
    assert (zone(GRID, SQUARE, WATER, uniform([1, 0, 0, 0]), predicted, Rules(reach=2000)).zones == 1).all()


def test_ground_beyond_the_reach_is_not_assessed():
    zoning = zone(GRID, SQUARE, WATER, uniform([1, 0, 0, 0]), holes([(500, 500)], [1]), Rules(reach=300))
    assert zoning.areas[1] == pytest.approx(np.pi * 300**2, rel=0.01)
    assert zoning.areas[NOT_ASSESSED] == pytest.approx(1e6 - zoning.areas[1])
    assert np.isnan(zoning.probabilities[:, 0, 0]).all()


@given(st.integers(0, 1000), st.sampled_from([13, 50, 170]))
@example(536, 170)
@settings(max_examples=20)
def test_polygons_tile_the_boundary(seed, cell_size):
    rng = np.random.default_rng(seed)
    outline = shapely.multipoints(rng.uniform(0, 1000, (9, 2))).convex_hull
    island, pillar = shapely.box(1100, 0, 1203, 77), outline.centroid.buffer(30)
    boundary = shapely.transform(
        outline.difference(pillar).union(island), lambda xy: xy + np.array([37_432_000, 4_310_000])
    )
    grid = Grid.from_bounds(boundary.bounds, cell_size)
    speckled = rng.dirichlet([0.2] * 4, grid.shape).transpose(2, 0, 1)
    polygons = list(zone(grid, boundary, WATER, speckled, NO_HOLES, EVERYWHERE).polygons.values())
    assert shapely.is_valid(polygons).all()
    # GDAL takes an edge within 1e-4 of a cell's side, as the island's can be, to lie on it.
    sliver = 1e-4 * cell_size * 103
    assert shapely.area(polygons).sum() == pytest.approx(shapely.union_all(polygons).area, rel=1e-7)
    assert shapely.union_all(polygons).symmetric_difference(boundary).area < sliver


def test_the_combined_hazard_is_the_worst_level_and_unknown_is_never_safe():
    water, inrush = stripes([1, 3, 2, 0, 0]), stripes([2, 1, 5, 3, 4], INRUSH)
    combined = combine([water, inrush])
    assert combined.scheme == HAZARD
    assert combined.zones[0, ::20].tolist() == [2, 3, 4, NOT_ASSESSED, 4]


def test_the_papers_high_class_is_a_high_hazard():
    assert combine([stripes([1, 2, 3, 4], WATER_SCHEMES["paper"])] * 2).zones[0, ::25].tolist() == [
        1,
        1,
        2,
        3,
    ]


def test_combined_probabilities_are_those_of_the_worse_of_two_draws():
    first, second = [0.5, 0.3, 0.2, 0], [0.6, 0.1, 0.2, 0.1]
    parts = [zone(GRID, SQUARE, WATER, uniform(each), NO_HOLES, EVERYWHERE) for each in (first, second)]
    expected = np.bincount(np.maximum.outer(range(4), range(4)).ravel(), np.outer(first, second).ravel())
    np.testing.assert_allclose(combine(parts).probabilities[:, 0, 0], expected, atol=1e-6)


def test_zones_at_positions():
    at = stripes([1, 2]).at(np.array([(499, 10), (501, 990), (-1, 5), (5, 1001), (np.nan, np.nan)]))
    assert at.tolist() == [1, 2, OUTSIDE, OUTSIDE, OUTSIDE]


def test_too_many_cells_are_refused():
    with pytest.raises(LimitError, match="Use cells of"):
        check_size(Grid.from_bounds(SQUARE.bounds, 0.1))


def test_face_verdicts():
    faces = shapely.box([100, 500, 900, 2000], 100, [300, 700, 1100, 2100], 200)
    verdicts = face_verdicts(stripes([1, 3, 2, 0, 4]), faces, HAZARDOUS)
    assert verdicts["worst_zone"].tolist() == [3, 2, 4, 0]
    assert verdicts["verdict"].tolist() == [3, NOT_ASSESSED, 4, NOT_ASSESSED]
    assert verdicts.loc[0, ["zone_1_m2", "zone_3_m2", "not_assessed_m2"]].tolist() == [1e4, 1e4, 0]
    assert verdicts["not_assessed_m2"].tolist()[1:] == [1e4, 1e4, 1e4]


def test_a_face_gets_its_confidence_and_its_nearest_holes():
    drilled = Holes(
        np.array([(150.0, 500), (150, 240)]),
        np.array(["far", "near"], object),
        np.array([True, False]),
        np.array([1, 1]),
    )
    zoning = zone(GRID, SQUARE, WATER, uniform([0.55, 0.3, 0.15, 0]), drilled, EVERYWHERE)
    (face,) = face_verdicts(zoning, np.array([shapely.box(100, 100, 300, 200)]), HAZARDOUS).to_dict("records")
    assert face["confidence"] < 0.85 and face["chance_of_worst"] > 0.45
    assert (face["worst_zone"], face["verdict"], face["at_risk"]) == (2, 3, True)
    assert (face["nearest_hole"], face["nearest_hole_m"]) == ("near", 40)
    assert (face["nearest_measured_hole"], face["nearest_measured_hole_m"]) == ("far", 300)


def test_the_chance_of_random_placement_is_binomial_with_two_zones():
    from scipy.stats import binom

    found = chance_placement(stripes([1, 1, 1, 2]), np.array([2, 2, 2, 1, 1, NOT_ASSESSED]))
    assert found == pytest.approx(binom.sf(2, 5, 0.25))


def test_the_rank_correlation_is_scipys():
    from scipy.stats import spearmanr

    rng = np.random.default_rng(0)
    zones = rng.integers(1, 5, 30)
    flows = zones + rng.normal(0, 3, 30)
    assert rank_correlation(zones, flows) == pytest.approx(
        tuple(spearmanr(zones, flows, alternative="greater"))
    )
