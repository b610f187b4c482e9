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
    effective_sample_size,
    prewhiten,
    prewhitened_ridge,
    select_forward,
)

_DEAD_TIMES = (0, 1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 18, 22, 27, 33, 40, 50, 64)
_RESPONSE_TIMES = (0, 1, 2, 4, 8, 16, 32, 64, 128, 256)
_FINE_RESPONSE_TIMES = (0, 1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256)
_STRICTNESS: dict[int | None, float] = {SLOW: 0.6, FAST: 1.0}
_BRIEF = 3  # rows of memory for `prewhiten` when placing one input's delay
_LEAST_EFFECT = 0.1
"""As a share of the target's spread. The delay of a weaker input cannot be told from noise."""
_LEAST_EVIDENCE = 5
"""In standard errors. Each term was the best of thousands, so two or three would mean little."""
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
    series = try_responses(responses, signals, timeline, rows)
    series[1:, list(as_given)] = 0
    series = series.reshape(-1, len(rows))
    memories = _STRICTNESS if timeline.linked else {None: 1.0}
    found = []
    for memory, strictness in memories.items():
        target = prewhiten(y[rows], memory)
        found += select_forward(prewhiten(series, memory), target, _MOST_TERMS, strictness)
    return [Term(index % width, responses[index // width]) for index in dict.fromkeys(found)]


def main_responses(
    terms: Sequence[Term], x: Floats, y: Floats, timeline: Timeline, rows: Integers, most: int
) -> list[Term]:
    """For the strongest inputs among the terms, the one response that best explains the
    others' residual. A model may mix several; this is the one to tell an engineer.
    """
    responses = _observable(range(_DEAD_TIMES[-1] + 1), _FINE_RESPONSE_TIMES, timeline, rows)
    # Fitted on all the rows: the subsample that chose the terms would overrate them.
    features = apply_terms(terms, x, timeline)
    contributions = features * prewhitened_ridge(features[rows], y[rows], 1e-4, SLOW)[0]
    columns = np.array([term.column for term in terms])
    effects = {column: contributions[:, columns == column].sum(axis=1) for column in set(columns)}
    unexplained = y[: len(contributions)] - contributions.sum(axis=1)
    noise = prewhiten(unexplained[rows], SLOW)
    standard_error = noise.std() / np.sqrt(effective_sample_size(noise))
    sizes = {
        column: effect[rows].std()
        for column, effect in effects.items()
        if prewhiten(effect[rows], SLOW).std() > _LEAST_EVIDENCE * standard_error
    }
    found, rows = [], in_runs(rows, 4000)
    for column in sorted(sizes, key=lambda column: -sizes[column])[:most]:
        if sizes[column] < _LEAST_EFFECT:
            break
        residual = prewhiten((unexplained + effects[column])[rows], _BRIEF)
        series = try_responses(responses, x[:, [column]], timeline, rows)[:, 0]
        [best] = select_forward(prewhiten(series, _BRIEF), residual, most=1, strictness=0)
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
