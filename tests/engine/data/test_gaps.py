import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from engine.data.gaps import ahead, hold, interpolate, trailing_mean, window_starts
from engine.data.timeline import Timeline

NAN = np.nan


@st.composite
def gappy_series(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    rows = draw(st.integers(1, 60))
    column = np.where(rng.random(rows) < 0.4, NAN, rng.normal(size=rows))
    return column, Timeline.of_clock(np.cumsum(rng.choice([1.0, 1, 1, 1, 2, 40], rows)))


def known_before(column, timeline, row):
    same = timeline.segment == timeline.segment[row]
    return [i for i in range(row + 1) if same[i] and not np.isnan(column[i])]


@given(gappy_series(), st.integers(1, 50))
def test_hold_agrees_with_a_plain_loop(series, limit):
    column, timeline = series
    expected = np.full(len(column), NAN)
    for row in range(len(column)):
        known = known_before(column, timeline, row)
        if known and timeline.clock[row] - timeline.clock[known[-1]] <= limit:
            expected[row] = column[known[-1]]
    assert_allclose(hold(column, timeline, limit), expected)


@given(gappy_series(), st.integers(1, 50))
def test_trailing_mean_agrees_with_a_plain_loop(series, steps):
    column, timeline = series
    expected = np.full(len(column), NAN)
    for row in range(len(column)):
        known = known_before(column, timeline, row)
        if window := [i for i in known if timeline.clock[row] - timeline.clock[i] < steps]:
            expected[row] = column[window].mean()
    assert_allclose(trailing_mean(column, window_starts(timeline, steps)), expected, atol=1e-12)


def test_interpolation_bridges_short_gaps_but_no_long_one_end_or_outage():
    column = np.array([NAN, 0, NAN, NAN, 3, NAN, NAN, NAN, 7, NAN, 9, NAN])
    timeline = Timeline(np.arange(12.0), np.array([0] * 10 + [1] * 2))
    expected = [NAN, 0, 1, 2, 3, NAN, NAN, NAN, 7, NAN, 9, NAN]
    assert_allclose(interpolate(column, timeline, limit=2), expected)


def test_a_huge_reading_spoils_no_mean_that_it_is_not_in():
    column = np.array([1, 1e20, 2, 3, 4, 5])
    means = trailing_mean(column, window_starts(Timeline.of_clock(np.arange(6.0)), 2))
    assert list(means[3:]) == [2.5, 3.5, 4.5]


def test_the_row_ahead_is_the_nearest_when_rows_come_faster():
    clock = np.arange(40) / 10
    assert list(ahead(clock, Timeline.of_clock(clock), 2)[:20]) == list(clock[20:])
