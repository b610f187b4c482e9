import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from engine.base.thinning import thin


@given(st.integers(1, 30_000), st.floats(0, 1, exclude_max=True), st.sampled_from([-99, 99]))
def test_few_points_are_left_and_a_spike_is_among_them(rows, where, spike):
    values = np.random.default_rng(rows).normal(size=rows)
    values[::7] = np.nan
    values[int(where * rows)] = spike
    drawn = thin(values, 200)
    assert len(drawn) <= 200
    assert (np.diff(drawn) > 0).all()
    assert spike in values[drawn]


def test_a_long_gap_still_breaks_the_line():
    values = np.ones(10_000)
    values[4000:5000] = np.nan
    assert np.isnan(values[thin(values, 100)]).any()
