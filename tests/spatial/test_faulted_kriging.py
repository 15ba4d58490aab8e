"""Surfaces jump at faults, by the throw or by what the holes show, and nowhere else."""

import pickle

import geopandas
import numpy as np
import pytest
import shapely

from geohazard import Faults, Grid, InputError, Kriging, Variogram
from geohazard.errors import DataWarning
from geohazard.spatial.kriging.indicator import IndicatorKriging, one_hot
from tests.spatial.faulted import HEIGHT, LAYOUTS, WIDTH, faulted_seam
from tests.spatial.fields import gaussian_field

GRID = Grid.from_bounds((0, 0, WIDTH, HEIGHT), 50)
CENTRES = GRID.centres(*np.indices(GRID.shape)).reshape(-1, 2)
FIXED = Variogram("spherical", 3000, 100, 1)
NORTHWARD = [(2500, -100), (2500, 4100)]
BESIDE = [(2499, 2000), (2501, 2000)]


def flat_seam(seed=0, count=60):
    rng = np.random.default_rng(seed)
    xy = rng.uniform(0, (WIDTH, HEIGHT), (count, 2))
    return xy, 600 + 5 * gaussian_field(rng, xy, "matern", 3000)


@pytest.mark.parametrize("layout", LAYOUTS[:-1])
def test_near_faults_the_error_is_halved_and_the_intervals_hold(layout):
    errors, plain, held = [], [], []
    for seed in range(5):
        lines, _throws, xy, values, checks, truth = faulted_seam(layout, seed)
        estimate, std = Kriging(faults=lines).fit(xy, values).predict(checks)
        errors += list(estimate - truth)
        held += list(np.abs(estimate - truth) <= 1.645 * std)
        plain += list(Kriging().fit(xy, values).predict(checks)[0] - truth)
    assert np.linalg.norm(errors) < 0.4 * np.linalg.norm(plain)
    assert np.mean(held) > 0.84


def test_faults_without_effect_cost_little():
    errors = []
    for layout in LAYOUTS:
        for seed in range(2):
            lines, _throws, xy, values, checks, truth = faulted_seam(layout, seed, effect=0)
            fits = [Kriging(faults=faults).fit(xy, values) for faults in (lines, None)]
            errors.append([np.mean((fit.predict(checks)[0] - truth) ** 2) for fit in fits])
    assert np.divide(*np.sqrt(np.mean(errors, axis=0))) < 1.1


@pytest.mark.parametrize("neighbors", [None, 12])
@pytest.mark.parametrize("layout", ["crossing", "ending", "ring", "swarm"])
def test_grid_and_points_agree_and_holes_are_honoured(layout, neighbors):
    lines, throws, xy, values, *_checks = faulted_seam(layout, 0)
    kriging = Kriging(faults=Faults(lines, throws), neighbors=neighbors).fit(xy, values)
    surface, (estimate, std) = kriging.grid(GRID), pickle.loads(pickle.dumps(kriging)).predict(CENTRES)
    np.testing.assert_allclose([surface.estimate.ravel(), surface.std.ravel()], [estimate, std], atol=1e-4)
    np.testing.assert_allclose(kriging.predict(xy), [values, 0 * values], atol=1e-4)


@pytest.mark.parametrize("neighbors", [None, 59])
def test_the_solvers_equal_the_textbook_system_with_the_faults_covariance(neighbors):
    lines, _throws, xy, values, checks, _truth = faulted_seam("ending", 1)
    kriging = Kriging(FIXED, faults=lines, neighbors=neighbors).fit(xy, values)
    target = checks[:1]
    used = np.argsort(np.hypot(*(xy - target).T))[: neighbors or 60]
    points = np.vstack([xy[used], target])
    effects, distance = kriging.effects(points), np.linalg.norm(points[:, None] - points, axis=2)
    covariance = np.pad(FIXED.sill - FIXED(distance) + effects @ effects.T, (1, 0), constant_values=1)
    covariance[0, 0] = 0
    weights = np.linalg.solve(covariance[:-1, :-1], covariance[:-1, -1])
    mean, variance = kriging.solver_for(values[:, None]).at(target)
    assert mean.item() == pytest.approx(weights[1:] @ values[used])
    assert variance.item() == pytest.approx(covariance[-1, -1] - weights @ covariance[:-1, -1])
    assert kriging.error_covariance(target).item() + FIXED.nugget == pytest.approx(variance.item(), rel=1e-3)


@pytest.mark.parametrize(
    "line",
    [
        [(1500, 1000), (3500, 3000)],
        [(1500, 1000), (2500, 1200), (2800, 2200), (2200, 3000), (1400, 2700)],
        [(2000, -100), (2400, 1500), (2300, 2800)],
    ],
)
def test_a_surface_jumps_only_on_the_trace(line):
    xy, values = flat_seam()
    surface = (
        Kriging(FIXED, faults=Faults([line], 50, "left"))
        .fit(xy, values)
        .grid(fine := Grid(0, HEIGHT, 10, (400, 500)))
    )
    steps = np.hypot(*np.gradient(surface.estimate))
    distance = shapely.distance(
        shapely.LineString(line), shapely.points(fine.centres(*np.nonzero(steps > 4)))
    )
    assert (distance < 40).all()
    middle = shapely.line_interpolate_point(shapely.LineString(line), 0.5, normalized=True)
    assert np.hypot(*(fine.centres(*np.nonzero(steps > 0.5)) - middle.coords[0]).T).min() < 15


@pytest.mark.parametrize(
    ("side", "east"), [("E", -40), ("南西", 40), (80, -40), ("left", 40), (None, 0), ("N", 0)]
)
def test_a_throw_carries_the_seam_into_ground_without_holes(side, east):
    xy, values = flat_seam()
    west = xy[:, 0] < 2400
    layer = geopandas.GeoDataFrame({"落差": [40], "下降盘": [side]}, geometry=[shapely.LineString(NORTHWARD)])
    estimate, std = Kriging(faults=layer).fit(xy[west], values[west]).predict(BESIDE)
    assert np.diff(estimate).item() == pytest.approx(east, abs=2)
    assert (5 < std[1] < 15) if east else (35 < std[1] < 50)


def test_the_holes_find_the_downthrown_side_and_overrule_a_wrong_throw():
    xy, values = flat_seam()
    values += 60 * (xy[:, 0] > 2500)
    for faults in (Faults([NORTHWARD], 60), Faults([NORTHWARD], 60, "E"), Faults([NORTHWARD], 5)):
        assert np.diff(Kriging(faults=faults).fit(xy, values).predict(BESIDE)[0]) == pytest.approx(60, abs=6)


CORNERS = [(2000, 1500), (3000, 1500), (3000, 2500), (2000, 2500), (2000, 1500)]


@pytest.mark.parametrize(
    ("lines", "throw"),
    [
        ([shapely.Polygon(CORNERS)], 0),
        ([CORNERS[side : side + 2] for side in range(4)], 0),
        ([[(x, -50), (x, 4050)] for x in (2000, 3000)] + [[(-50, y), (5050, y)] for y in (1500, 2500)], 20),
    ],
    ids=["ring", "sides", "crossing"],
)
def test_a_block_without_a_hole_is_in_doubt(lines, throw):
    xy, values = flat_seam()
    outside = ~shapely.contains_xy(shapely.Polygon(CORNERS), *xy.T)
    values += throw * ((xy[:, 0] > 2000) - 1.2 * (xy[:, 1] > 2500))
    kriging = Kriging(faults=lines).fit(xy[outside], values[outside])
    beside, within = kriging.predict([(1990, 2000), (2010, 2000)])[1]
    assert within > 2.5 * beside


def test_how_a_fault_is_drawn_does_not_matter():
    xy, values = flat_seam()
    values += 30 * (xy[:, 0] > 2500)
    pieces = [[(2500, 2000), (2500, -100)], [(2500, 2000), (2500, 4100)]]
    sliver = shapely.LineString(NORTHWARD).buffer(0.01, cap_style="flat")
    first, *others = (
        Kriging(faults=lines).fit(xy, values).predict(CENTRES)[0]
        for lines in ([NORTHWARD], pieces, [NORTHWARD, NORTHWARD[::-1]], sliver)
    )
    np.testing.assert_allclose(others, [first] * 3, atol=0.05)


def test_validation_knows_the_faults_and_not_the_value_held_out():
    lines, _throws, xy, values, *_checks = faulted_seam("through", 0)
    before = Kriging(faults=lines).fit(xy, values).validate()
    assert before.rmse < 0.5 * Kriging().fit(xy, values).validate().rmse
    values[5] += 200
    after = Kriging(faults=lines).fit(xy, values).validate()
    assert (after.predicted[5], after.std[5]) == pytest.approx((before.predicted[5], before.std[5]))


def test_classes_change_at_a_fault():
    xy = flat_seam()[0]
    kriging = IndicatorKriging(faults=[NORTHWARD]).fit(xy, one_hot(xy[:, 0], [2500]))
    np.testing.assert_allclose(kriging.predict(BESIDE), np.eye(2), atol=0.1)


def test_faults_far_away_change_nothing():
    xy, values = flat_seam()
    with pytest.warns(DataWarning, match="same coordinates"):
        far = Kriging(faults=[np.add(NORTHWARD, 1e5)]).fit(xy, values)
    np.testing.assert_array_equal(far.predict(BESIDE), Kriging().fit(xy, values).predict(BESIDE))


@pytest.mark.parametrize("faults", ["faults.shp", [[1, 2]], [shapely.Point(0, 0)], 3])
def test_what_is_not_a_line_is_refused(faults):
    with pytest.raises(InputError, match="list of lines"):
        Kriging(faults=faults).fit(*flat_seam())


@pytest.mark.parametrize("seed", range(25))
def test_any_tangle_of_faults_gives_a_finite_surface_through_the_holes(seed):
    rng = np.random.default_rng(seed)
    xy, values = flat_seam(seed, rng.integers(3, 30))
    lines = [rng.integers(-1, 7, (rng.integers(2, 6), 2)) * 800.0 for _line in range(rng.integers(1, 8))]
    faults = Faults(lines, rng.choice([np.nan, 0, 10], len(lines)), rng.choice(["left", "N", ""], len(lines)))
    kriging = Kriging(faults=faults).fit(xy, values)
    assert np.isfinite(kriging.predict(CENTRES[::37])).all()
    np.testing.assert_allclose(
        kriging.predict(xy + 1e-4)[0], values, atol=4 * kriging.variogram_.nugget**0.5 + 0.1
    )
