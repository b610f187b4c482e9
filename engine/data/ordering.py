"""A table's rows put in time order, on the clock of the rows that came before them."""

import numpy as np

from engine.base.schema import Integers, Mask
from engine.data.clock_change import unfold
from engine.data.state import NO_STATE, State
from engine.data.table import Table
from engine.data.timeline import OUTAGE_STEPS, Timeline, median_step, positions


def arrange(table: Table, step: float | None, state: State = NO_STATE) -> tuple[Integers, Timeline]:
    """The file's rows in time order. Rows without a time come last, each on its own.

    Without a `step`, the first rows that show one settle it. The state keeps the last row's
    position as `time` and its clock as `newest`; without times, the count of `rows`.
    """
    position = unfold(table, state.part("wall clock"))
    order = np.argsort(position, kind="stable")
    position = position[order]
    timeless = np.isnan(position)
    if timeless.all():
        return order, Timeline.of_samples(len(order))
    if table.time is None:
        clock = position + rows_seen(state)
        state.put("rows", clock[-1])
    else:
        origin = 0
        if not step:  # The first time is then 0 on the clock, whatever the step turns out to be.
            state.put("origin", origin := state.get("origin", position[0]))
            times = np.append(origin, position)
            step = state.get("step", 0) or median_step(times, earlier_half=True) / 1000
            state.put("step", step)
        clock = (position - origin) / (1000 * (step or 1))
        clock[timeless] = clock[~timeless][-1] + (OUTAGE_STEPS + 1) * np.cumsum(timeless[timeless])
        state.put("time", position[-1])
    timeline = Timeline.of_clock(clock, after=state.get("newest"))
    state.put("newest", clock[-1])
    return order, timeline


def rows_seen(state: State) -> int:
    """Of tables without times."""
    return int(state.get("rows", 0))


def time_reached(state: State) -> float:
    """The latest position of any row so far; NaN if none has had a time."""
    return float(state.get("wall clock", NO_STATE).get("time"))


def late_rows(table: Table, state: State) -> Mask:
    """The rows that were sampled before the newest so far. Those of a repeated hour were not."""
    old = positions(table) <= time_reached(state)
    if not old.any():
        return old
    return np.asarray(unfold(table, state.get("wall clock").copy()) < state.get("time"))
