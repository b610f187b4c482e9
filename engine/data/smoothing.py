"""Filters and dead times. They follow the clock, look only back, and stop at outages."""

import numpy as np

from engine.base.schema import Floats, Integers, Mask
from engine.data.state import State
from engine.data.timeline import Timeline


def smooth(signals: Floats, timeline: Timeline, response_time: Floats | float) -> Floats:
    """s[t] = k s[t-1] + (1 - k) x[t], with k = exp(-elapsed / response_time).

    There is one response time, or one for each signal. Each segment starts as if its first value
    had held for ever. The steps may be uneven, so this is solved as a bidiagonal system instead of
    run as a fixed filter. Signals with different response times are laid end to end in one system.
    """
    times = np.reshape(response_time, (-1, 1))
    if not (times.any() and signals.any()):
        return signals
    from scipy.linalg.lapack import dtbtrs

    kept = np.zeros((len(times), len(signals)))
    kept[:, 1:] = np.exp(-np.diff(timeline.clock) / np.where(times, times, 1)) * (times > 0)
    kept[:, timeline.starts] = 0
    bands = np.ones((2, kept.size), order="F")
    bands[0] = -kept.ravel()
    news = np.multiply(1 - kept, signals.T, order="C").reshape(-1, kept.size).T
    # Given as its transpose, the system is solved in two thirds of the time.
    lines, _info = dtbtrs(bands, news, uplo="U", trans="T", diag="U", overwrite_b=True)
    return lines.reshape(signals.shape, order="F")


def earlier(timeline: Timeline, rows: Integers, dead_time: Floats | float) -> Integers:
    """The rows that were the newest a dead time before these, or else their segments' first."""
    if not np.any(dead_time):
        return rows
    moments = timeline.clock[rows] - dead_time + timeline.JITTER
    found = np.searchsorted(timeline.clock, moments, "right") - 1
    return np.minimum(np.maximum(found, timeline.first_row[rows]), rows)


def follow(
    signals: Floats, timeline: Timeline, response_time: Floats | float, state: State
) -> Floats:
    """`smooth`, going on from its last values in the step before."""
    lines, timeline = state.with_tail(signals, timeline)
    lines = smooth(lines, timeline, response_time)
    state.put("tail", lines[-1:])
    state.put("clock", timeline.clock[-1:])
    return lines[-len(signals) :]


def steps_since(events: Mask, timeline: Timeline, state: State, name: str) -> Floats:
    """For each cell, since the last of these in its column and segment; NaN if there was none."""
    clock = timeline.clock[:, None]
    return clock - state.latest(name, np.where(events, clock, np.nan), timeline)
