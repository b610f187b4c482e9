"""Filling gaps and taking means, column by column, within a segment."""

import numpy as np

from engine.schema import Floats, Integers, Mask
from engine.timeline import Timeline

# Sampling jitters: a row that comes a little late still counts as one step.
_SLACK = 0.5


def last_known(known: Mask) -> Integers:
    """For each row, the latest row at or before it that is known; -1 if there is none."""
    return np.maximum.accumulate(np.where(known, np.arange(len(known)), -1))


def last_known_before(known: Mask) -> Integers:
    return np.append(-1, last_known(known)[:-1])


def hold(column: Floats, timeline: Timeline, limit: float = np.inf) -> Floats:
    """Repeat the last good value for at most `limit` steps."""
    source = last_known(~np.isnan(column))
    age = timeline.clock - timeline.clock[source]
    return np.where((source >= timeline.first_row) & (age < limit + _SLACK), column[source], np.nan)


def interpolate(column: Floats, timeline: Timeline, limit: float) -> Floats:
    """Draw a line across each gap of at most `limit` steps. This looks at later rows."""
    known = ~np.isnan(column)
    if not known.any():
        return column
    before = last_known(known)
    after = len(known) - 1 - last_known(known[::-1])[::-1]
    inside = (before >= 0) & (after < len(known))
    after = np.where(inside, after, before)
    bridged = (
        inside
        & (timeline.segment[before] == timeline.segment[after])
        & (timeline.clock[after] - timeline.clock[before] < limit + 1 + _SLACK)
    )
    line = np.interp(timeline.clock, timeline.clock[known], column[known])
    return np.where(~known & bridged, line, column)


def ahead(values: Floats, timeline: Timeline, steps: int) -> Floats:
    """For each row, the values so many steps later in its segment; NaN if there is no such row."""
    due = timeline.clock + steps
    midpoints = (timeline.clock[:-1] + timeline.clock[1:]) / 2
    later = np.searchsorted(midpoints, due)
    found = (np.abs(timeline.clock[later] - due) <= _SLACK) & (
        timeline.segment[later] == timeline.segment
    )
    return np.where(found, values[later].T, np.nan).T


def trailing_mean(column: Floats, timeline: Timeline, steps: int) -> Floats:
    """The mean of the known values in the `steps` steps that end at each row."""
    start = np.searchsorted(timeline.clock, timeline.clock - steps + _SLACK)
    start = np.maximum(start, timeline.first_row)
    known = ~np.isnan(column)
    values = np.where(known, column, 0)
    totals = np.cumulative_sum(values, include_initial=True)
    # Kahan's correction: one huge reading must not round away every value after it.
    lost = np.cumulative_sum(values - np.diff(totals), include_initial=True)
    counts = np.cumulative_sum(known, include_initial=True)
    sums = (totals[1:] - totals[start]) + (lost[1:] - lost[start])
    with np.errstate(invalid="ignore"):
        return sums / (counts[1:] - counts[start])
