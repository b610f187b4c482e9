"""Instrument faults and transients, found tag by tag.

`values` is rows x tags in time order, NaN where missing. Missing cells are stepped over and never
flagged, and no test looks from one segment of the timeline into another.
"""

from collections.abc import Iterator

import numpy as np

from engine.base.arrays import quantiles
from engine.base.schema import Floats, Integers, Mask
from engine.data.timeline import Timeline

SPIKE_THRESHOLD = 10.0
FROZEN_ROWS = 30
STEADY_THRESHOLD = 4.0

FEWEST_CHANGES = 30  # fewer say nothing of how a tag usually moves
NEIGHBOURS = np.arange(-7, 8)
JUMP = 4.0
ROOM_FOR_PEAKS = 5
COINCIDENT_SHARE = 0.04  # of the tags may jump in one row by chance
LONGER_THAN_USUAL = 10
MOVING_SHARE = 0.2  # of the tags make a row unsteady


def find_spikes(values: Floats, timeline: Timeline, learn_from: Mask, threshold: float) -> Mask:
    """Cells that leave their neighbours for one or two rows, while the other tags stay calm.

    A Hampel filter: the distance from the median of five readings, in standard deviations. The
    deviation is the wider of the neighbourhood's own and the one that the tag's larger moves imply,
    and wider still for a tag that peaks by nature, as emissions do. A row in which several tags
    jump is an event in the plant, not a fault.
    """
    spikes = np.zeros(values.shape, bool, order="F")
    jumping = np.zeros(len(values), int)
    for tag, known, readings in _tags(values):
        segment, learn = timeline.segment[known], learn_from[known]
        steps = np.abs(np.diff(readings))
        floor = _usual_move(steps, segment, learn)
        if floor is None:
            continue
        jump = min(JUMP, threshold) * floor
        at = _beside(steps > jump, segment)
        if not len(at):
            continue
        rows, distance = np.flatnonzero(known)[at], _distance_from_median(readings, at)
        jumping[rows] += distance > jump
        if _peaks_by_nature(distance[learn[at]] / floor, int(learn.sum())):
            floor *= ROOM_FOR_PEAKS
        far = np.flatnonzero(distance > threshold * floor)
        far = far[distance[far] > threshold * _local_deviation(readings, segment, at[far])]
        spikes[rows[far], tag] = True
    spikes[jumping > 1 + COINCIDENT_SHARE * values.shape[1]] = False
    return spikes


def find_frozen(values: Floats, timeline: Timeline, learn_from: Mask, min_rows: int) -> Mask:
    """Cells that repeat one reading for `min_rows` or more, far longer than is the tag's habit.

    The first reading of such a stretch was still live and is kept. So is a rest at zero or at
    either end of the tag's range.
    """
    frozen = np.zeros(values.shape, bool, order="F")
    for tag, rows, readings in _tags(values):
        changed = np.append(True, readings[1:] != readings[:-1])
        if not _repeats_for(min_rows, changed):
            continue
        changed[1:] |= np.diff(timeline.segment[rows]) > 0
        starts = np.flatnonzero(changed)
        lengths = np.diff(starts, append=len(readings))
        if lengths.max() < min_rows:
            continue
        levels = readings[starts]
        learned = np.add.reduceat(learn_from[rows], starts, dtype=int)
        if np.count_nonzero(learned) < FEWEST_CHANGES:
            continue
        low, high = quantiles(levels[learned > 0], 0.01, 0.99)
        free = (low < levels) & (levels < high) & (levels != 0)
        stuck = free & (lengths >= max(min_rows, LONGER_THAN_USUAL * _usual_hold(learned[free])))
        frozen[rows, tag] = np.repeat(stuck, lengths) & ~changed
    return frozen


def find_unsteady(values: Floats, timeline: Timeline, threshold: float) -> Mask:
    """Rows in which a fifth of the tags, or more, are on the move.

    Cao and Rhinehart (1995) compare two filtered variances: about the filtered value, and between
    successive readings. Their ratio R is near 1 for noise about a level, and up to 45 on a ramp.
    The filter factors are theirs: 0.2 for the value, 0.1 for both variances.
    """
    moving = np.zeros(len(values), int)
    for _tag, rows, readings in _tags(values):
        continues = np.r_[False, np.diff(timeline.segment[rows]) == 0]
        step = np.diff(readings, prepend=readings[0]) * continues
        offset = _fading_sum(step, 0.8 * continues) ** 2  # (reading - last filtered value)²
        about_level = _fading_sum(offset, 0.9 * continues)
        between_readings = _fading_sum(step**2, 0.9 * continues)
        # Without noise both variances fade alike, and R would stay high for ever after one step.
        settled = offset <= 1e-3 * between_readings + np.finfo(float).tiny
        moving[rows] += ((2 - 0.2) * about_level > threshold * between_readings) & ~settled
    return moving >= max(1, MOVING_SHARE * values.shape[1])


def _tags(values: Floats) -> Iterator[tuple[int, Mask, Floats]]:
    """Each tag that has readings: its column, their rows and the readings."""
    for tag, column in enumerate(values.T):
        known = np.isfinite(column)
        if known.any():
            yield tag, known, column[known]


def _usual_move(steps: Floats, segment: Integers, learn: Mask) -> float | None:
    """The deviation of white noise whose large steps match the tag's, rests left aside."""
    steps = steps[(steps > 0) & learn[1:] & learn[:-1] & (segment[1:] == segment[:-1])]
    if len(steps) < FEWEST_CHANGES:
        return None
    # The largest few are passed over even in a short record: each spike makes two.
    rank = len(steps) - max(5, len(steps) // 50)
    return float(np.partition(steps, rank)[rank]) / (2.326 * np.sqrt(2))


def _peaks_by_nature(deviations: Floats, readings: int) -> bool:
    """Real peaks come in all sizes, the small ones most often. Faults stand far from the rest."""
    large = np.count_nonzero(deviations > SPIKE_THRESHOLD)
    small = np.count_nonzero(deviations > JUMP) - large
    return bool(small > large and small > max(2, readings / 2000))


def _beside(large_steps: Mask, segment: Integers) -> Integers:
    """The readings next to a large step: no other can be far from its median. The two at each end
    of a segment are left out, since a spike there looks like a step.
    """
    at = 2 + np.flatnonzero(large_steps[1:-2] | large_steps[2:-1])
    return at[segment[at - 2] == segment[at + 2]]


def _distance_from_median(readings: Floats, at: Integers) -> Floats:
    return np.abs(readings[at] - np.sort(readings[at[:, None] + np.arange(-2, 3)])[:, 2])


def _local_deviation(readings: Floats, segment: Integers, at: Integers) -> Floats:
    """The noise around each position, from the median deviation of steps, which ignores a ramp."""
    around = (at[:, None] + NEIGHBOURS).clip(0, len(readings) - 1)
    window = np.where(segment[around] == segment[at, None], readings[around], np.nan)
    steps = np.diff(window).T
    deviation = np.abs(steps - quantiles(steps, 0.5))
    return 1.4826 / np.sqrt(2) * quantiles(deviation, 0.5)[0]


def _repeats_for(rows: int, changed: Mask) -> bool:
    """Whether any reading is held for so many rows: a quick look that clears most tags."""
    repeats, more = np.flatnonzero(~changed), rows - 2
    return bool((repeats[more:] - repeats[: max(0, len(repeats) - more)] == more).any())


def _usual_hold(lengths: Integers) -> float:
    """The length of hold that covers four rows in five, leaving out the longest as the suspect."""
    lengths = np.sort(lengths)[:-1]
    if not lengths.any():
        return np.inf
    covered = np.cumsum(lengths)
    return float(lengths[np.searchsorted(covered, 0.8 * covered[-1])])


def _fading_sum(terms: Floats, memory: Floats) -> Floats:
    """total[i] = terms[i] + memory[i] * total[i - 1], solved as one bidiagonal system."""
    from scipy.linalg.blas import dtbsv

    bands = np.ones((2, len(terms)), order="F")
    bands[1, :-1] = -memory[1:]
    return dtbsv(1, bands, terms, lower=1, diag=1)
