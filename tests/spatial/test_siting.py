from itertools import combinations

import numpy as np
import pytest
from scipy.special import ndtr

from geohazard import Kriging, Variogram
from geohazard.spatial.siting import Belief, plan_holes, zoning_errors

VARIOGRAM = Variogram("matern", range=1500, psill=1, nugget=0.05)
BREAKS = np.array([-0.5, 0.7])
RULE = {"risk": 0.2, "spacing": 1}


@pytest.fixture(scope="module")
def ground():
    rng = np.random.default_rng(1)
    xy, targets, candidates = (rng.uniform(0, 2000, (count, 2)) for count in (8, 60, 12))
    values = rng.normal(size=8)
    kriging = Kriging(VARIOGRAM, trend="none").fit(xy, values)
    exceeded = np.array([kriging.exceedance(targets, bound) for bound in BREAKS])
    return xy, values, targets, candidates, Belief(exceeded, [(kriging, 1.0)], np.ones(60, bool), np.inf)


@pytest.mark.parametrize("explained", [0, 0.3, 0.9])
def test_errors_agree_with_simulation(explained):
    news, rest = np.random.default_rng(0).normal(size=(2, 400_000, 1))
    mean, std = np.sqrt(explained) * news, np.sqrt(1 - explained)
    shown, truth = (ndtr((mean - BREAKS) / std) > 0.2).sum(axis=1), (mean + std * rest > BREAKS).sum(axis=1)
    found = np.ravel(zoning_errors(ndtr(-BREAKS)[:, None], explained, 0.2))
    assert found == pytest.approx([np.mean(shown < truth), np.mean(shown > truth)], abs=0.003)


def test_the_expected_share_is_what_kriging_again_gives(ground):
    """Each new hole's weight comes from kriging it in, and its value from the predictive distribution."""
    xy, values, targets, candidates, belief = ground
    plan = plan_holes([belief], targets, candidates, 1, **RULE)
    new = candidates[plan.chosen]
    (mean,), (std,) = belief.evidence[0][0].predict(new)
    shares = []
    for value in mean + std * np.quantile(
        np.random.default_rng(0).normal(size=10**5), np.arange(0.005, 1, 0.01)
    ):
        again = Kriging(VARIOGRAM, trend="none").fit(np.vstack([xy, new]), np.r_[values, value])
        exceeded = np.array([again.exceedance(targets, bound) for bound in BREAKS])
        chances = -np.diff(exceeded, axis=0, prepend=1, append=0)
        shares.append(1 - chances[(exceeded > 0.2).sum(axis=0), range(len(targets))].mean())
    assert plan.wrong[0, 1] == pytest.approx(np.mean(shares), abs=0.003)


def test_comes_close_to_the_best_of_all_pairs(ground):
    *_holes, targets, candidates, belief = ground
    every = [
        plan_holes([belief], targets, candidates[list(pair)], 2, **RULE).wrong[0, -1]
        for pair in combinations(range(len(candidates)), 2)
    ]
    now, *_first, after = plan_holes([belief], targets, candidates, 2, **RULE).wrong[0]
    assert now - after > 0.95 * (now - min(every))


def test_ground_that_is_not_assessed_draws_a_hole(ground):
    *_holes, targets, candidates, belief = ground
    unknown = np.hypot(*(targets - candidates[3]).T) < 500
    plan = plan_holes(
        [Belief(belief.exceeded, belief.evidence, ~unknown, 500)], targets, candidates, 1, **RULE
    )
    assert plan.chosen == [3]


def test_spacing_limits_the_count(ground):
    *_holes, targets, candidates, belief = ground
    assert len(plan_holes([belief], targets, candidates, 4, risk=0.2, spacing=5000).chosen) == 1
