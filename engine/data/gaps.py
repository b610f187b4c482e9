"""Filling gaps and taking means, column by column, within a segment."""

import numpy as np

from engine.base.schema import Floats, Integers
from engine.data.timeline import Timeline

# Sampling jitters: a row that comes a little late still counts as one step.
_SLACK = 0.5


def hold(column: Floats, timeline: Timeline, limit: float) -> Floats:
    """Repeat the last good value for at most `limit` steps."""
    blank, before, _after = _gaps(column)
    age = timeline.clock[blank] - timeline.clock[before]
    reached = (before >= timeline.first_row[blank]) & (age < limit + _SLACK)
    held = column.copy()
    held[blank[reached]] = column[before[reached]]
    return held


def interpolate(column: Floats, timeline: Timeline, limit: float) -> Floats:
    """Draw a line across each gap of at most `limit` steps. This looks at later rows."""
    blank, before, after = _gaps(column)
    inside = (before >= 0) & (after < len(column))
    after = np.where(inside, after, before)
    bridged = blank[
        inside
        & (timeline.segment[before] == timeline.segment[after])
        & (timeline.clock[after] - timeline.clock[before] < limit + 1 + _SLACK)
    ]
    line, known = column.copy(), ~np.isnan(column)
    if len(bridged):
        line[bridged] = np.interp(timeline.clock[bridged], timeline.clock[known], column[known])
    return line


def _gaps(column: Floats) -> tuple[Integers, Integers, Integers]:
    """The blank rows, each with the rows on either side of its gap, which may be past an end."""
    blank = np.flatnonzero(np.isnan(column))
    gap = blank - np.arange(len(blank))  # The count of earlier values, so one number for a gap.
    starts = np.flatnonzero(np.diff(gap, prepend=-1))
    lengths = np.diff(starts, append=len(blank))
    first = np.repeat(blank[starts], lengths)
    return blank, first - 1, first + np.repeat(lengths, lengths)


def ahead(values: Floats, timeline: Timeline, steps: int) -> Floats:
    """For each row, the values so many steps later in its segment; NaN if there is no such row."""
    due = timeline.clock + steps
    midpoints = (timeline.clock[:-1] + timeline.clock[1:]) / 2
    later = np.searchsorted(midpoints, due)
    found = (np.abs(timeline.clock[later] - due) <= _SLACK) & (
        timeline.segment[later] == timeline.segment
    )
    return np.where(found, values[later].T, np.nan).T


def window_starts(timeline: Timeline, steps: int) -> Integers:
    """For each row, the first row of the `steps` steps that end at it."""
    start = np.searchsorted(timeline.clock, timeline.clock - steps + _SLACK)
    return np.maximum(start, timeline.first_row)


def trailing_max(values: Floats, start: Integers) -> Floats:
    """The largest of the known values from each row's `start` to the row itself."""
    # Each window but its last row. An empty one gives that row.
    ends = np.column_stack([start, np.arange(len(start))]).ravel()
    return np.fmax(values, np.fmax.reduceat(values, ends)[::2])


def trailing_mean(column: Floats, start: Integers) -> Floats:
    """The mean of the known values from each row's `start` to the row itself."""
    known = ~np.isnan(column)
    values = np.where(known, column, 0)
    totals = np.cumulative_sum(values, include_initial=True)
    # Kahan's correction: one huge reading must not round away every value after it.
    lost = np.cumulative_sum(values - np.diff(totals), include_initial=True)
    counts = np.cumulative_sum(known, include_initial=True)
    sums = (totals[1:] - totals[start]) + (lost[1:] - lost[start])
    with np.errstate(invalid="ignore"):
        return sums / (counts[1:] - counts[start])
