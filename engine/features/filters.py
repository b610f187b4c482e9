"""Terms: signals under a dead time and a first-order response."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from engine.base.arrays import tile_slices
from engine.base.schema import Floats, Integers
from engine.data.smoothing import earlier, smooth
from engine.data.state import NO_STATE, State
from engine.data.timeline import Timeline

Steps = Annotated[float, Field(ge=0)]


class Response(NamedTuple):
    """In sampling steps: how long nothing happens, and then how long 63% of the change takes."""

    dead_time: Steps
    response_time: Steps


class Term(NamedTuple):
    column: Annotated[int, Field(ge=0)]
    response: Response


def apply_terms(
    terms: Sequence[Term], signals: Floats, timeline: Timeline, state: State = NO_STATE
) -> Floats:
    """One column for each term. The state is the smoothed rows within the longest dead time."""
    if not terms:
        return signals[:, :0]
    dead_times, response_times = np.array([(*term.response,) for term in terms], float).T
    chosen = np.asfortranarray(signals[:, [term.column for term in terms]])
    lines, timeline = state.with_tail(chosen, timeline)
    old, tiles = len(lines) - len(signals), list(tile_slices(len(terms), len(signals), fewest=1))
    resumed = slice(max(old - 1, 0), None)  # Each filter goes on from its last value.
    since = timeline[resumed]
    for tile in tiles:
        lines[resumed, tile] = smooth(lines[resumed, tile], since, response_times[tile])
    state.keep_tail(lines, timeline, dead_times.max())
    rows, columns = np.arange(old, len(lines))[:, None], np.arange(len(terms))
    for tile in tiles:
        chosen[:, tile] = lines[earlier(timeline, rows, dead_times[tile]), columns[tile]]
    return chosen


def try_responses(
    responses: Sequence[Response], signals: Floats, timeline: Timeline, rows: Integers
) -> Floats:
    """Every signal under every response, at these rows: responses by signals by rows."""
    lines = np.empty((len(responses), signals.shape[1], len(rows)), np.float32)
    sources = {wait: earlier(timeline, rows, wait) for wait in {one.dead_time for one in responses}}
    for response_time in {response.response_time for response in responses}:
        smoothed = smooth(signals, timeline, response_time).T.astype(np.float32)
        for line, response in zip(lines, responses, strict=True):
            if response.response_time == response_time:
                line[:] = smoothed.take(sources[response.dead_time], axis=1)
    return lines
