"""The real samples in a series that a historian has filled in, found with hindsight.

`values` have no blank, and `clock` rises strictly. Each test looks at a window of neighbours, so a
series may be an analyser's for a time and a laboratory's after it.
"""

from dataclasses import dataclass
from math import inf

import numpy as np

from engine.base.schema import Floats, Integers, Mask

_WINDOW = 15
_FINEST = 3e-7  # of a value: the rounding of a historian's single precision
_NEARLY_ALL = 0.85
_SHARP_TURN, _CLEAR_RISE = 40, 10
"""In tolerances. Chords of a smooth curve that keep within one turn by about eight."""
_DRAWN_SHARE = 0.45  # with a sample in every second row, it is a half
_SEVERAL = 4
_LONG_WAIT, _EVEN_WAITS = 8, 1.35
_SEARCHED = 20_000  # steps in which a timetable is looked for


@dataclass(slots=True)
class Line:
    """The slopes from a first point that pass near all later ones: Bristol's swinging door."""

    start: float
    level: float
    lowest: float = -inf
    highest: float = inf

    def reaches(self, moment: float, value: float, tolerance: float) -> bool:
        """Whether the line can go on to this point. If so, it does."""
        slope, slack = (
            (value - self.level) / (moment - self.start),
            tolerance / (moment - self.start),
        )
        if not self.lowest <= slope <= self.highest:
            return False
        self.lowest, self.highest = (
            max(self.lowest, slope - slack),
            min(self.highest, slope + slack),
        )
        return True


def rounding(values: Floats) -> float:
    """How far the export's rounding can put a value from the line through two others."""
    finest, digit = _FINEST * float(np.median(np.abs(values))) + 1e-12, 1.0
    while digit > finest and np.abs(values - np.round(values / digit) * digit).max() > digit / 1e3:
        digit /= 10
    return digit + finest


def run_starts(values: Floats) -> Integers:
    """Where each run of one value starts."""
    return np.flatnonzero(np.append(True, values[1:] != values[:-1]))


def find_held(values: Floats, clock: Floats) -> Mask:
    """The repeats of a sample.

    A coarse analyser repeats itself too, but it moves on by one digit and at any time. Samples
    move by many digits, or to a timetable.
    """
    starts = run_starts(values)
    if len(starts) < _SEVERAL:
        return np.zeros(len(values), bool)
    lengths, moves = np.diff(starts, append=len(values)), np.abs(np.diff(values[starts]))
    leaps = np.append(True, moves > 1.75 * np.quantile(moves, 0.05))
    sampled = (_nearby_share(lengths > 1) > _NEARLY_ALL) & (_nearby_share(leaps) > 0.5)
    waits = np.diff(clock[starts[1:]]) / np.median(np.diff(clock))
    # A window that is half in a sampled stretch fails, so the stretch is widened again.
    sampled = (_nearby_share(sampled) > 0) | _to_a_timetable(waits)
    # So few samples that they fill no window still show as three long holds in a row.
    three = np.convolve(leaps & (lengths >= 2 * _LONG_WAIT), np.ones(3), "same") == 3
    sampled |= np.convolve(three, np.ones(5))[2:-2] > 0
    held = np.repeat(sampled, lengths)
    held[starts] = False
    return _between_samples(held)


def bends(values: Floats, clock: Floats) -> Floats:
    """How far each value but the first and last is from the line through its neighbours."""
    share = (clock[1:-1] - clock[:-2]) / np.maximum(clock[2:] - clock[:-2], 1e-9)
    return np.abs(values[1:-1] - values[:-2] - share * (values[2:] - values[:-2]))


def find_corners(values: Floats, clock: Floats, tolerance: float) -> Integers:
    """The ends of the longest straight lines that the series can be cut into."""
    corner = np.r_[True, bends(values, clock) > 2 * tolerance, True]
    line, moments, numbers = Line(0, 0), clock.tolist(), values.tolist()
    for row in np.flatnonzero(~corner).tolist():
        if corner[row - 1]:
            line = Line(moments[row - 1], numbers[row - 1])
            line.reaches(moments[row], numbers[row], tolerance)
        corner[row] = not line.reaches(moments[row + 1], numbers[row + 1], tolerance)
    return np.flatnonzero(corner)


def find_drawn(values: Floats, clock: Floats) -> Mask:
    """The points on straight lines between samples.

    A smooth analyser is straight for a few rows too, but it never turns sharply between them.
    """
    tolerance = rounding(values)
    corners = find_corners(values, clock, tolerance)
    if len(corners) < _SEVERAL:
        return np.zeros(len(values), bool)
    lengths, spans, rises = np.diff(corners), np.diff(clock[corners]), np.diff(values[corners])
    lines, sharp = np.flatnonzero(lengths > 1), np.zeros(len(lengths), bool)
    turns = np.abs(np.diff(rises[lines] / spans[lines]))
    turns *= np.minimum(spans[lines[1:]], spans[lines[:-1]])
    sharp[lines] = (
        np.minimum(np.append(turns, inf), np.append(inf, turns)) > _SHARP_TURN * tolerance
    )
    sharp &= np.abs(rises) > _CLEAR_RISE * tolerance
    mostly = _nearby_share((lengths - 1) * sharp) > _DRAWN_SHARE * _nearby_share(lengths)
    sampled = mostly & (_nearby_share(sharp) >= _SEVERAL / _WINDOW)
    drawn = np.append(np.repeat(mostly & sharp | (_nearby_share(sampled) > 0), lengths), False)
    drawn[corners] = False
    if drawn.mean() < _NEARLY_ALL and np.median(lengths) >= _LONG_WAIT:
        samples = _turns_by_the_clock(values, clock, tolerance, float(np.median(spans)))
        if samples.any():
            stretch = samples.cumsum()
            whole = np.bincount(stretch, ~_on_lines(values, clock, samples, tolerance)) == 0
            whole[[0, -1]] = whole[[1, -2]]  # Only one end of these lines is in the export.
            drawn = (drawn | whole[stretch]) & ~samples
    return _between_samples(drawn)


def _turns_by_the_clock(values: Floats, clock: Floats, tolerance: float, span: float) -> Mask:
    """The rows of a timetable of samples, if any: rounding hides how sharp the turns are, not when.

    Lines between the samples pass through every value, and lines that start midway do not.
    A smooth analyser fits both alike. `span` is the usual length of a straight stretch.
    """
    ticks = np.round(clock - clock[0]).astype(int)
    first = slice(ticks.searchsorted(_SEARCHED))
    values, clock = values[first], clock[first]
    longest = min(int(1.5 * span), len(values) // _WINDOW)
    for period in range(longest, max(_LONG_WAIT, int(span / 3)) - 1, -1):
        chord = sum(np.interp(clock + side * period / 4, clock, values) for side in (-1, 1)) / 2
        turn = np.bincount(ticks[first] % period, np.abs(values - chord)).argmax()
        phase = (ticks[first] - turn) % period
        fit, midway = (
            _on_lines(values, clock, phase == at, tolerance).mean() for at in (0, period // 2)
        )
        if fit > _NEARLY_ALL > midway and 1 - fit < (1 - midway) / _SEVERAL:
            return np.asarray(ticks % period == turn)
    return np.zeros(len(ticks), bool)


def _on_lines(values: Floats, clock: Floats, samples: Mask, tolerance: float) -> Mask:
    lines = np.interp(clock, clock[samples], values[samples]) if samples.any() else inf
    return np.asarray(np.abs(values - lines) <= tolerance)


def _between_samples(filled: Mask) -> Mask:
    """None, if the historian has only compressed the series.

    It then stores a point whenever the reading leaves a narrow band, so what it fills in is true to
    within that band. Such points come in bursts, whereas samples come evenly or far apart.
    """
    stored = np.flatnonzero(~filled)
    waits = np.diff(stored, append=len(filled))
    if not len(waits := waits[waits > 1]):
        return filled
    short, long = np.quantile(waits, [0.25, 0.75], method="nearest")
    if short < _LONG_WAIT and long > _EVEN_WAITS * short:
        return np.zeros_like(filled)
    # The export may begin or end between two samples.
    filled[0] = filled[1] and waits[0] < short
    filled[-1] |= filled[-2] and waits[-1] < short
    return filled


def _nearby_share(values: Mask | Integers) -> Floats:
    """The mean over the window around each entry. At either end, the window stays whole."""
    width, totals = min(_WINDOW, len(values)), np.cumulative_sum(values, include_initial=True)
    first = (np.arange(len(values)) - width // 2).clip(0, len(values) - width)
    return (totals[first + width] - totals[first]) / width


def _to_a_timetable(waits: Floats) -> bool:
    """Whether the waits are whole numbers of one period, of some rows."""
    period = np.quantile(waits, 0.25, method="nearest")
    if len(waits) < _WINDOW or period < _SEVERAL:
        return False
    late = np.abs(waits - period * np.round(waits / period).clip(1))
    return bool(np.mean(late <= period / 10) > _NEARLY_ALL)
