import numpy as np
import pytest
from scipy.signal import lfilter

from engine.analysis.comparison import too_close_to_call
from engine.model.metrics import block_losses


def losses(rng, memory, scale=1.0):
    errors = lfilter([scale], [1, -memory], rng.normal(size=2000))
    return block_losses(errors**2)[None]


@pytest.mark.parametrize("memory", [0, 0.98])
def test_equally_good_models_are_told_apart_one_time_in_twenty(memory):
    rng = np.random.default_rng(0)
    calls = [not too_close_to_call(losses(rng, memory), losses(rng, memory)) for _ in range(500)]
    assert 0.02 < np.mean(calls) < 0.09


def test_a_real_lead_is_called():
    rng = np.random.default_rng(0)
    assert not too_close_to_call(losses(rng, 0.8), losses(rng, 0.8, scale=1.5))


def test_a_lead_within_the_scatter_of_seeds_is_not():
    steady = np.ones((3, 128))
    assert not too_close_to_call(steady, steady * 1.1)
    assert too_close_to_call(steady, steady * np.array([[0.7], [1.1], [1.5]]))
