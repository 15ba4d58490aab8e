import numpy as np
import pytest

from geohazard.geology.synthetic.ground import RandomField
from geohazard.spatial.kriging.estimator import Kriging
from geohazard.spatial.kriging.guided import GuidedKriging, Values

NAMES = np.arange(80)


def scene(seed, tested):
    """A model that sees one of the field's two parts, so that its errors are alike at neighbouring holes."""
    rng = np.random.default_rng(seed)
    seen, hidden = RandomField(rng, 600), RandomField(rng, 600)
    xy, probes = rng.uniform(0, 4500, (80, 2)), rng.uniform(0, 4500, (200, 2))
    measured = Values.exact(seen(xy) + 0.6 * hidden(xy)).without(np.arange(80) >= tested)
    predicted = Values(seen(xy) + rng.normal(0, 0.1, 80), np.full(80, 0.6))
    return xy, measured, predicted, probes, seen(probes) + 0.6 * hidden(probes)


@pytest.mark.parametrize("tested", [0, 4, 28])
def test_intervals_hold_although_the_models_errors_are_correlated(tested):
    held = []
    for seed in range(12):
        xy, measured, predicted, probes, truth = scene(seed, tested)
        mean, std = GuidedKriging(xy, NAMES, measured, predicted).predict_gaussian(probes)
        held.append(np.mean(np.abs(truth - mean) < 1.645 * std))
    assert 0.85 < np.mean(held) < 0.96


def test_skilful_predictions_lower_the_error():
    errors = []
    for seed in range(8):
        xy, measured, predicted, probes, truth = scene(seed, 28)
        fields = (GuidedKriging(xy, NAMES, measured, guide) for guide in (None, predicted))
        errors.append([np.mean((field.predict_gaussian(probes)[0] - truth) ** 2) for field in fields])
    alone, guided = np.mean(errors, axis=0)
    assert guided < 0.75 * alone


@pytest.mark.parametrize("tested", [4, 28])
def test_a_measurement_outranks_the_prediction_at_its_hole(tested):
    xy, measured, predicted, _probes, _truth = scene(0, tested)
    mean, std = GuidedKriging(xy, NAMES, measured, predicted).predict_gaussian(xy)
    np.testing.assert_allclose(mean[:tested], measured.mean[:tested], atol=1e-6)
    assert std[:tested].max() < std[tested:].mean() / 3


def test_a_predicted_hole_keeps_the_models_error():
    xy, measured, predicted, _probes, _truth = scene(0, 0)
    np.testing.assert_allclose(
        GuidedKriging(xy, NAMES, measured, predicted).predict_gaussian(xy)[1], 0.6, atol=1e-6
    )


def test_without_predictions_it_is_plain_kriging():
    xy, measured, _predicted, probes, _truth = scene(1, 28)
    plain = Kriging().fit(xy[:28], measured.mean[:28]).predict(probes)
    np.testing.assert_allclose(GuidedKriging(xy, NAMES, measured).predict_gaussian(probes), plain)
