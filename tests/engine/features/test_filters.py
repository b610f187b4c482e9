import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from plants import lagged

from engine.data.timeline import Timeline
from engine.features.filters import Response, Term, apply_terms, try_responses

SIGNAL = np.random.default_rng(0).normal(size=(80, 1))
dead_times, response_times = st.integers(0, 100), st.sampled_from([0, 0.5, 3, 200])


def respond(signal, clock, *response):
    return apply_terms([Term(0, Response(*response))], signal, Timeline.of_clock(clock))[:, 0]


@given(dead_times, response_times)
def test_a_term_agrees_with_a_plain_loop_and_starts_afresh_after_an_outage(dead, lag):
    clock = np.r_[0:50, 500:530].astype(float)
    expected = np.r_[lagged(SIGNAL[:50, 0], dead, lag), lagged(SIGNAL[50:, 0], dead, lag)]
    assert_allclose(respond(SIGNAL, clock, dead, lag), expected, atol=1e-12)
    tried = try_responses([Response(dead, lag)], SIGNAL, Timeline.of_clock(clock), np.arange(80))
    assert_allclose(tried[0, 0], expected, atol=1e-6)


def test_uneven_sampling_follows_the_exact_step_response():
    clock = np.cumsum(np.random.default_rng(1).uniform(0.1, 5, 40))
    step = (np.arange(40) > 0).astype(float)[:, None]
    assert_allclose(respond(step, clock, 0, 12), 1 - np.exp(-(clock - clock[0]) / 12), atol=1e-12)
