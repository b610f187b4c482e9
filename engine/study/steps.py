"""Lasting steps in a target that its inputs do not explain, as after an overhaul.

The target is regressed on its inputs, their delayed averages and their squares. With Q an
orthonormal basis of those and r the residual, a step s (0 before a row, 1 from it on) takes
(s'r)² / (s's - |Q's|²) off the squared error. Running sums give that for every row at once.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.base.arrays import inverse_spread
from engine.base.schema import Floats, Integers
from engine.data.smoothing import earlier, smooth
from engine.data.timeline import Timeline
from engine.study.redundancy import patterns

_MOST_STEPS, _MOST_INPUTS, _MOST_ROWS = 3, 15, 10_000
_RESPONSES = ((0, 4), (0, 0), (8, 8), (4, 1), (20, 8), (8, 1), (30, 30))
"""Dead and response times, in steps. Their sums come near most others."""
_ROWS_PER_TERM = 4
_FEWEST_AFTER, _SHORTEST = 5, 60
"""To be lasting, a level must hold for so many measurements and so many steps of the clock."""
_LEAST_SIZE, _LEAST_OVER_WANDER = 2, 6
"""In standard deviations: of the residual, and of its moving mean."""
_LEAST_SHARE = 0.2  # of the target's own standard deviation
_ABRUPT = 0.7  # of the step comes at once: a drift is no step
_LEAST_UNEXPLAINED = 0.25  # of the step's shape: with less, the inputs changed too
_WIDER_SCATTER = 2


class Step(NamedTuple):
    target: int
    row: int
    """The first at the new level."""
    size: float


def find_steps(x: Floats, y: Floats, timeline: Timeline, rows: Integers) -> list[Step]:
    """Among these rows, which have no blank."""
    rows = rows[:: 1 + len(rows) // _MOST_ROWS]
    if len(rows) < 8 * _FEWEST_AFTER:
        return []
    return sorted(
        Step(target, int(rows[at]), size)
        for target, measured in enumerate(y[rows].T)
        for at, size in _steps(_basis(x, measured, timeline, rows), measured, timeline.clock[rows])
    )


def onset(residual: Floats) -> tuple[int, float]:
    """Of a model's errors in time order: the step away from zero that fits best, and its size."""
    after = np.arange(len(residual), 0, -1)
    sums = residual[::-1].cumsum()[::-1]
    at = int(np.argmax(np.where(after >= _FEWEST_AFTER, sums**2 / after, 0)))
    return at, float(sums[at] / after[at])


def levels(residual: Floats, least: float) -> dict[int, float]:
    """From that onset on, where each level starts. Later ones must last, and differ by `least`."""
    starts = [onset(residual)[0]]
    while len(starts) < _MOST_STEPS:
        rest = residual[starts[-1] :]
        at = onset(rest - rest.mean())[0]
        lasting = min(at, len(rest) - at) >= max(_FEWEST_AFTER, len(residual) / 10)
        if not lasting or abs(rest[at:].mean() - rest[:at].mean()) < least:
            break
        starts.append(starts[-1] + at)
    return {at: float(residual[at:end].mean()) for at, end in pairwise([*starts, len(residual)])}


def lifts(steps: list[Step], shape: tuple[int, ...]) -> Floats:
    """What brings each row's targets to their newest level."""
    lift = np.zeros(shape)
    for step in steps:
        lift[: step.row, step.target] += step.size
    return lift


def _basis(x: Floats, measured: Floats, timeline: Timeline, rows: Integers) -> Floats:
    """Q', with a line for each direction."""
    strength = np.abs(_standardise(x.T[:, rows]) @ measured)
    strongest = np.argsort(-strength)[:_MOST_INPUTS]
    terms = np.empty((len(_RESPONSES) + 1, len(strongest), len(rows)))
    for inputs, known in patterns(~np.isnan(x.T)[strongest]):  # Most are blank in the same rows.
        line, at = timeline[known], np.flatnonzero(known).searchsorted(rows)
        sources = [earlier(line, at, dead) for dead, _time in _RESPONSES]
        for one in inputs:
            signal = x[:, strongest[one]][known]
            for kind, (_dead, time) in enumerate(_RESPONSES):
                terms[kind, one] = smooth(signal, line, time)[sources[kind]]
    terms[-1] = (terms[0] - terms[0].mean(axis=1, keepdims=True)) ** 2
    # With few measurements, the first kinds of term are kept for every input.
    lines = _standardise(terms.reshape(-1, len(rows))[: len(rows) // _ROWS_PER_TERM])
    lines = np.vstack([np.ones(len(rows)), lines])
    squares, directions = np.linalg.eigh(lines @ lines.T)
    kept = squares > 1e-9 * squares[-1]
    return (directions[:, kept] / np.sqrt(squares[kept])).T @ lines


def _standardise(lines: Floats) -> Floats:
    """In place."""
    centre = lines.mean(axis=1)
    lines -= centre[:, None]
    lines *= inverse_spread(np.sqrt(np.vecdot(lines, lines) / lines.shape[1]), centre)[:, None]
    return lines


def _steps(basis: Floats, measured: Floats, clock: Floats) -> list[tuple[int, float]]:
    count = len(measured)
    after = np.arange(count, 0, -1)

    def overlap(line: Floats) -> Floats:
        """For a step at each row: (s' line)²."""
        return line[::-1].cumsum()[::-1] ** 2

    unexplained = after - sum(map(overlap, basis), np.zeros(count))
    free = unexplained > _LEAST_UNEXPLAINED * after * (1 - after / count)
    free &= (after >= _FEWEST_AFTER) & (clock[-1] - clock >= _SHORTEST)
    free &= (count - after >= _FEWEST_AFTER) & (clock - clock[0] >= _SHORTEST)
    found: list[int] = []
    shapes = apart = np.empty((count, 0))  # The steps, and what the basis leaves of them.
    residual = measured - basis @ measured @ basis
    while len(found) < _MOST_STEPS and free.any():
        gains = overlap(residual) / unexplained.clip(1e-9)
        found.append(at := int(np.argmax(np.where(free, gains, -1))))
        free &= (np.abs(after - after[at]) >= _FEWEST_AFTER) & (abs(clock - clock[at]) >= _SHORTEST)
        shapes = np.column_stack([shapes, shape := 1.0 * (np.arange(count) >= at)])
        apart = np.column_stack([apart, shape - basis @ shape @ basis])
        direction = np.linalg.qr(apart)[0][:, -1]
        residual -= direction @ residual * direction
        unexplained -= overlap(direction)
    if not found:
        return []
    sizes = np.linalg.lstsq(apart, measured)[0]
    course, scatter = residual + shapes @ sizes, residual.std()
    steps = []
    for at, size in zip(found, sizes.tolist(), strict=True):
        width = int(np.clip(min(at, count - at) // 10, _FEWEST_AFTER, 30))
        wander = np.convolve(residual, np.ones(width) / width, "valid").std()
        before = np.median(course[at - width : at])
        at_once, in_the_end = np.median(course[at : at + width]), np.median(course[-width:])
        if (
            abs(size) > max(_LEAST_SIZE * scatter, _LEAST_SHARE * measured.std())
            and abs(size) > _LEAST_OVER_WANDER * wander
            and (at_once - before) / size > _ABRUPT
            and abs(in_the_end - (shapes @ sizes)[-1]) < abs(size) / 2
            # A failed analyser leaves a step too, but no longer follows the inputs.
            and residual[at:].std() < _WIDER_SCATTER * residual[:at].std()
            and measured[at:].std() > residual[at:].std()
        ):
            steps.append((at, size))
    # Half of a passing fault must not be taken for a step.
    rest = sizes.sum() - sum(size for _at, size in steps)
    return steps if abs(rest) < max((abs(size) for _at, size in steps), default=0) / 2 else []
