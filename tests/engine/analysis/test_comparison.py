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


def test_the_run_that_is_ahead_in_all_but_an_upset_is_not_called_behind():
    """By the roots of the blocks' losses it would be far ahead, though its RMSE ranks it second."""
    steady, upset = np.ones((1, 128)), np.full((1, 128), 0.25)
    upset[0, 60] = 110
    assert upset.mean() > steady.mean() and too_close_to_call(steady, upset)


@pytest.mark.parametrize("rows", [5, 130, 200, 1000])
def test_the_blocks_keep_the_mean_that_ranks_the_runs(rows):
    squares = np.random.default_rng(0).exponential(size=rows) * np.arange(rows)
    assert block_losses(squares).mean() == pytest.approx(squares.mean())


def test_a_lead_within_the_scatter_of_seeds_is_not():
    steady = np.ones((3, 128))
    assert not too_close_to_call(steady, steady * 1.1)
    assert too_close_to_call(steady, steady * np.array([[0.7], [1.1], [1.5]]))
