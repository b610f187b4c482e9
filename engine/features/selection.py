"""Which signals matter, and after what delay."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from engine.base.arrays import in_runs
from engine.base.schema import Floats, Integers
from engine.data.timeline import Timeline
from engine.features.dead_times import BIN, long_lags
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
LONGEST_ON_GRID = _DEAD_TIMES[-1]
_RESPONSE_TIMES = (0, 1, 2, 4, 8, 16, 32, 64, 128, 256)
_FINE_RESPONSE_TIMES = (0, 1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256)
_STRICTNESS: dict[int | None, float] = {SLOW: 0.6, FAST: 1.0}
_BRIEF = 3  # rows of memory for `prewhiten` when placing one input's delay
_LEAST_EFFECT = 0.1
"""As a share of the target's spread. The delay of a weaker input cannot be told from noise."""
_LEAST_EVIDENCE = 5
"""In standard errors. Each term was the best of thousands, so two or three would mean little."""
_LEAST_GAIN = 0.1
"""The share of what the short terms leave unexplained that a long dead time must explain."""
_LEAST_SKILL = 0.2  # as R²
_NO_WORSE = 1.02  # A steady period has nothing to explain.
_LONG_ROUNDS = 3  # A strong input's long dead time hides a weaker one's.
_MOST_TERMS = 24
_MOST_NUMBERS = 30_000_000


def choose_terms(
    signals: Floats,
    y: Floats,
    timeline: Timeline,
    rows: Integers,
    as_given: Sequence[int],
    far: bool,
) -> list[Term]:
    """Terms in the order found, from every signal under every response on a grid.

    The signals `as_given` are offered only as they stand. With no two rows in a segment, this is
    plain input selection. If `far`, longer dead times are sought coarsely in what those terms leave
    unexplained, and where one shows, the responses around it join the grid.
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
    if not timeline.linked:
        found = _select(series, y[rows], {None: 1.0})
        return [Term(index, responses[0]) for index in found]
    found, long_terms = _select(series, y[rows], _STRICTNESS), list[Term]()
    residual = _residual(series[found], y[rows])
    for _round in range(_LONG_ROUNDS if far else 0):
        lags = long_lags(signals, residual, timeline, rows, LONGEST_ON_GRID)
        offered = {column: _around(lag) for column, lag in lags.items() if column not in as_given}
        if not offered:
            break
        lines = (try_responses(offered[at], signals[:, [at]], timeline, rows) for at in offered)
        series = np.vstack([series, *(line[:, 0] for line in lines)])
        long_terms += [Term(column, one) for column in offered for one in offered[column]]
        again = _select(series, y[rows], _STRICTNESS)
        left = _residual(series[again], y[rows])
        if prewhiten(left, SLOW).var() > (1 - _LEAST_GAIN) * prewhiten(residual, SLOW).var():
            break
        found, residual = again, left
    short = len(responses) * width
    return [
        Term(index % width, responses[index // width])
        if index < short
        else long_terms[index - short]
        for index in found
    ]


def _select(series: Floats, y: Floats, strictness: Mapping[int | None, float]) -> list[int]:
    found = []
    for memory, level in strictness.items():
        found += select_forward(prewhiten(series, memory), prewhiten(y, memory), _MOST_TERMS, level)
    return list(dict.fromkeys(found))


def _residual(series: Floats, y: Floats) -> Floats:
    return y - prewhitened_ridge(series.T, y, 1e-6, SLOW)[0] @ series


def _around(lag: int) -> list[Response]:
    """The responses whose effect peaks near this lag. A slow one starts well before it."""
    return [
        Response(dead_time, time)
        for time in _RESPONSE_TIMES[:-2]
        for dead_time in range(max(lag - 3 * BIN - time, 0), lag + 2 * BIN, 1 + time // 8)
    ]


def main_responses(
    terms: Sequence[Term], x: Floats, y: Floats, timeline: Timeline, rows: Integers, most: int
) -> list[Term]:
    """For the strongest inputs among the terms, the one response that best explains the
    others' residual. A model may mix several; this is the one to tell an engineer. There is
    none if the terms have no skill, or for an input whose best dead time is the longest tried.
    """
    # Fitted on all the rows: the subsample that chose the terms would overrate them.
    features = apply_terms(terms, x, timeline)
    if not _has_skill(features[rows], y[rows]):
        return []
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
        own = [term.response for term in terms if term.column == column]
        responses = _fine_responses(own, timeline, rows)
        series = try_responses(responses, x[:, [column]], timeline, rows)[:, 0]
        [best] = select_forward(prewhiten(series, _BRIEF), residual, most=1, strictness=0)
        if not 0 < responses[best].dead_time == max(responses).dead_time:
            found.append(Term(int(column), responses[best]))
    return found


def _has_skill(features: Floats, y: Floats) -> bool:
    """Whether slopes from either half of the rows explain the other, and not just its drift."""
    first, left, whole = np.arange(len(y)) < len(y) / 2, 0.0, 0.0
    for half in (first, ~first):
        error = (
            y[half] - features[half] @ prewhitened_ridge(features[~half], y[~half], 1e-4, SLOW)[0]
        )
        if prewhiten(error, SLOW).var() > _NO_WORSE * prewhiten(y[half], SLOW).var():
            return False
        left, whole = left + error.var(), whole + y[half].var()
    return left < (1 - _LEAST_SKILL) * whole


def _fine_responses(chosen: list[Response], timeline: Timeline, rows: Integers) -> list[Response]:
    """Every dead time of the grid's range, and those around any long one that was chosen."""
    responses = _observable(range(LONGEST_ON_GRID + 1), _FINE_RESPONSE_TIMES, timeline, rows)
    times = dict.fromkeys(response.response_time for response in responses)
    long = {
        dead_time
        for wait in (int(one.dead_time) for one in chosen if one.dead_time >= LONGEST_ON_GRID)
        for dead_time in range(wait - 4 * BIN, wait + 4 * BIN)
    }
    return responses + [Response(dead_time, time) for time in times for dead_time in sorted(long)]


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
