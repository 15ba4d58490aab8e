import numpy as np
import pytest

from geohazard.spatial.reach import Reach

LATTICE = np.mgrid[0:2000:200, 0:2000:200].reshape(2, -1).T.astype(float)


def test_the_reach_follows_the_spacing_and_ignores_twins():
    for holes, expected in ((LATTICE, 250), (np.vstack([LATTICE, LATTICE + 1]), 250), (10 * LATTICE, 2500)):
        assert set(Reach.of(holes).distances) == {expected}


@pytest.mark.parametrize("count", [16, 40, 80])
def test_close_underground_holes_take_little_ground_away(count):
    kept = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        holes, ground = rng.uniform(0, 5000, (count, 2)), rng.uniform(0, 5000, (1000, 2))
        roadway = rng.uniform(500, 4000, 2) + np.arange(18)[:, None] * [40, 30]
        before, after = (Reach.of(xy).covers(ground).mean() for xy in (holes, np.vstack([holes, roadway])))
        kept.append(after / before)
    assert np.mean(kept) > 0.98
    assert min(kept) > 0.9


def test_a_thinly_drilled_district_is_assessed_beside_a_dense_one():
    sparse = np.mgrid[3000:7000:1000, 0:3000:1000].reshape(2, -1).T
    dense = np.mgrid[0:2000:60, 0:2000:60].reshape(2, -1).T
    assert Reach.of(np.vstack([dense, sparse]).astype(float)).covers(np.array([[5500.0, 1500]])).all()


def test_a_lone_hole_and_an_undrilled_gap_stay_out_of_reach():
    ring = LATTICE[np.abs(LATTICE - 900).max(axis=1) > 600]
    reach = Reach.of(np.vstack([ring, [20_000, 0]]))
    assert not reach.covers(np.array([[900.0, 900], [19_000, 0], [np.nan, np.nan]])).any()


def test_the_order_of_the_holes_changes_nothing():
    holes = np.random.default_rng(0).normal(0, 1000, (50, 2))
    np.testing.assert_array_equal(Reach.of(holes).distances, Reach.of(holes[::-1]).distances[::-1])


def test_a_given_reach_holds_for_every_hole():
    assert set(Reach.of(LATTICE, 90).distances) == {90}
