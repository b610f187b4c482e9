import numpy as np
from numpy.testing import assert_allclose
from scipy.signal import lfilter

from engine.data.timeline import Timeline
from engine.model.residual import ResidualModel, _loadings


def test_tracking_agrees_with_conditioning_a_gaussian_on_all_earlier_measurements():
    rng = np.random.default_rng(0)
    clock = np.cumsum(rng.uniform(0.5, 9, 50))
    measured = np.where(rng.random(50) < 0.4, rng.normal(0, 0.3, 50), np.nan)
    model = ResidualModel(variances=np.array([0.1, 0, 0.2] + [0] * 12), noise=0.05)
    track = model.track(np.zeros(50), measured, Timeline.of_clock(clock))
    apart = np.abs(clock[:, None] - clock)
    covariance = 0.1 * np.exp(-apart / 4) + 0.2 * np.exp(-apart / 64) + 0.05 * np.eye(50)
    for row in range(50):
        known = np.flatnonzero(~np.isnan(measured[:row]))
        weights = np.linalg.solve(covariance[np.ix_(known, known)], covariance[known, row])
        assert_allclose(track.correction[row], weights @ measured[known], atol=1e-12)
        assert_allclose(track.variance[row], 0.35 - weights @ covariance[known, row])


def test_the_gain_is_learned_high_for_drift_and_low_for_noise():
    rng, timeline = np.random.default_rng(0), Timeline.of_clock(np.arange(4000.0))
    noise, level = rng.normal(0, 0.1, 4000), rng.normal(size=4000)

    def first_gain(residual):
        model = ResidualModel.fit(residual, level, timeline)
        return model.track(np.zeros(2), np.array([0.1, np.nan]), timeline[:2]).correction[1] / 0.1

    assert first_gain(noise) < 0.3
    assert first_gain(lfilter([1], [1, -0.99], noise)) > 0.85


def test_the_variance_before_any_measurement_is_that_of_the_biases_and_the_noise():
    variances, estimate = np.random.default_rng(0).random(15), np.linspace(-4, 4, 9)
    model = ResidualModel(variances=variances, noise=0.5)
    assert_allclose(model.variance(estimate), _loadings(estimate) ** 2 @ variances + 0.5)
