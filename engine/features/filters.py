"""Delays and first-order filters. They follow the clock, look only back, and stop at outages."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from engine.base.schema import Floats, Integers
from engine.data.timeline import Timeline

Steps = Annotated[float, Field(ge=0)]


class Response(NamedTuple):
    """In sampling steps: how long nothing happens, and then how long 63% of the change takes."""

    dead_time: Steps
    response_time: Steps


class Term(NamedTuple):
    column: Annotated[int, Field(ge=0)]
    response: Response


def smooth(signals: Floats, timeline: Timeline, response_time: float) -> Floats:
    """s[t] = k s[t-1] + (1 - k) x[t], with k = exp(-elapsed / response_time).

    Each segment starts as if its first value had held for ever. The steps may be uneven, so this
    is solved as a bidiagonal system instead of run as a fixed filter.
    """
    if not response_time:
        return signals
    from scipy.linalg.lapack import dtbtrs

    kept = np.exp(-np.diff(timeline.clock, prepend=timeline.clock[0]) / response_time)
    kept[timeline.first_row] = 0
    bands = np.stack([np.ones_like(kept), -np.roll(kept, -1)])
    return dtbtrs(bands, (1 - kept)[:, None] * signals, uplo="L", diag="U")[0]


def earlier(timeline: Timeline, rows: Integers, dead_time: float) -> Integers:
    """The rows that were the newest a dead time before these, or else their segments' first."""
    if not dead_time:
        return rows
    moments = timeline.clock[rows] - dead_time + timeline.JITTER
    found = np.searchsorted(timeline.clock, moments, "right") - 1
    return np.clip(found, timeline.first_row[rows], rows)


def apply_terms(terms: Sequence[Term], signals: Floats, timeline: Timeline) -> Floats:
    rows, applied = np.arange(len(signals)), np.empty((len(signals), len(terms)), order="F")
    for index, (column, (dead_time, response_time)) in enumerate(terms):
        smoothed = smooth(signals[:, [column]], timeline, response_time)
        applied[:, index] = smoothed[earlier(timeline, rows, dead_time), 0]
    return applied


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
