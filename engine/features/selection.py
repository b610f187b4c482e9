"""Which signals matter, and after what delay."""

from collections.abc import Iterable, Sequence

import numpy as np

from engine.base.arrays import in_runs
from engine.base.schema import Floats, Integers
from engine.data.timeline import Timeline
from engine.features.filters import Response, Term, apply_terms, try_responses
from engine.features.regression import (
    FAST,
    SLOW,
    independent_count,
    prewhitened_ridge,
    pursue,
    whiten,
)

_DEAD_TIMES = (0, 1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 18, 22, 27, 33, 40, 50, 64)
_RESPONSE_TIMES = (0, 1, 2, 4, 8, 16, 32, 64, 128, 256)
_FINE_RESPONSE_TIMES = (0, 1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256)
_STRICTNESS: dict[int | None, float] = {SLOW: 0.6, FAST: 1.0}
_BRIEF = 3
_LEAST_EFFECT = 0.1
"""Of the target's spread. The delay of a weaker input cannot be told from noise."""
_LEAST_EVIDENCE = 5
"""Standard errors. Each term was the best of thousands, so two or three would mean little."""
_MOST_TERMS = 24
_MOST_NUMBERS = 30_000_000


def choose_terms(
    signals: Floats, y: Floats, timeline: Timeline, rows: Integers, as_given: Sequence[int]
) -> list[Term]:
    """Terms in the order found, from every signal under every response on a grid.

    The signals `as_given` are offered only as they stand. With no two rows in a segment, this is
    plain input selection.
    """
    width = signals.shape[1]
    responses = [
        response
        for response in _observable(_DEAD_TIMES, _RESPONSE_TIMES, timeline, rows)
        # A dead time that is short beside the response time changes nothing.
        if not 0 < response.dead_time < response.response_time / 8
    ]
    rows = in_runs(rows, int(np.clip(_MOST_NUMBERS // (len(responses) * width), 400, 6000)))
    lines = try_responses(responses, signals, timeline, rows)
    lines[1:, list(as_given)] = 0
    lines = lines.reshape(-1, len(rows))
    views = _STRICTNESS if timeline.linked else {None: 1.0}
    found = [
        line
        for memory, strictness in views.items()
        for line in pursue(whiten(lines, memory), whiten(y[rows], memory), _MOST_TERMS, strictness)
    ]
    return [Term(line % width, responses[line // width]) for line in dict.fromkeys(found)]


def main_responses(
    terms: Sequence[Term], x: Floats, y: Floats, timeline: Timeline, rows: Integers, most: int
) -> list[Term]:
    """For the strongest inputs among the terms, the one response that best explains what
    the other inputs leave. A model may mix several; this is the one to tell an engineer.
    """
    responses = _observable(range(_DEAD_TIMES[-1] + 1), _FINE_RESPONSE_TIMES, timeline, rows)
    # Weighed on all the rows, since the few that chose the terms also show chance likenesses.
    features = apply_terms(terms, x, timeline)
    shares = features * prewhitened_ridge(features[rows], y[rows], 1e-4, SLOW)[0]
    owner = np.array([term.column for term in terms])
    effects = {column: shares[:, owner == column].sum(axis=1) for column in set(owner)}
    unexplained = y[: len(shares)] - shares.sum(axis=1)
    noise = whiten(unexplained[rows], SLOW)
    chance = noise.std() / np.sqrt(independent_count(noise))
    sizes = {
        column: effect[rows].std()
        for column, effect in effects.items()
        if whiten(effect[rows], SLOW).std() > _LEAST_EVIDENCE * chance
    }
    found, rows = [], in_runs(rows, 4000)
    for column in sorted(sizes, key=lambda column: -sizes[column])[:most]:
        if sizes[column] < _LEAST_EFFECT:
            break
        left = (unexplained + effects[column])[rows]
        lines = try_responses(responses, x[:, [column]], timeline, rows)[:, 0]
        [best] = pursue(whiten(lines, _BRIEF), whiten(left, _BRIEF), most=1, strictness=0)
        found.append(Term(int(column), responses[best]))
    return found


def _observable(
    dead_times: Iterable[float], response_times: Iterable[float], timeline: Timeline, rows: Integers
) -> list[Response]:
    """The responses that are short enough to be seen several times over in these rows."""
    span = np.ptp(timeline.clock[rows]) if timeline.linked else 0
    return [
        Response(dead_time, response_time)
        for response_time in response_times
        for dead_time in dead_times
        if response_time <= span / 8 and dead_time <= span / 10
    ]
