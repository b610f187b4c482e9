"""An analyser's zero and span checks: it leaps to a test gas, stays for a while, and comes back."""

from dataclasses import dataclass
from math import nan
from typing import Self

import numpy as np
from pydantic import Field

from engine.base.schema import Floats, Frozen, Integers, Mask

NEIGHBOURING = 5.5
"""Values that are more steps apart than this say nothing of one another."""
_LONGEST_SECONDS, _FEWEST_STEPS = 3600, 3
_FEWEST_MOVES = 100
_SAME_GAS = 0.04  # of the reading's distance from the process
_ALIKE = 0.1  # of the process's own range
_FEWEST_REPEATS = 3
_SUDDEN = 2.5  # steps: what takes longer is a ramp, not a leap


class Leaps(Frozen):
    """How far a continuous target moves by itself."""

    calm: float = Field(ge=0)
    """An ordinary move from one row to the next is within this."""
    leap: float = Field(ge=0)
    zero: float = Field(ge=0)
    """A reading under this is zero gas. It is 0 if the process itself comes near zero."""
    longest: float = Field(ge=0)
    """After so many steps away, the new level is the plant's."""
    shortest: float = Field(0, ge=0)
    """The steps that the history's checks took."""

    @classmethod
    def learn(cls, values: Floats, clock: Floats, step: float | None) -> Self | None:
        """From quantiles that a few checks do not move. None for a sparse target."""
        moves = np.abs(np.diff(values))[np.diff(clock) < NEIGHBOURING]
        if np.count_nonzero(moves) < _FEWEST_MOVES:
            return None
        calm = 1.5 * np.quantile(moves[moves > 0], 0.9)
        low, lower, upper = np.quantile(values, [0.05, 0.25, 0.75])
        return cls(
            calm=calm,
            leap=max(8 * calm, upper - lower),
            zero=low / 4 if low > 2 * max(calm, upper - lower) else 0,
            longest=max(_FEWEST_STEPS, _LONGEST_SECONDS / (step or 60)),
        )

    def sparing(self, values: Floats, clock: Floats, shortest: float) -> Self:
        """Widened past the real peaks and troughs among these measurements."""
        moves = np.abs(values[2:] - values[:-2])[clock[2:] - clock[:-2] < NEIGHBOURING]
        low = np.quantile(values, 0.001)
        changes = {
            "leap": float(max(self.leap, 2 * np.quantile(moves, 0.999) if len(moves) else 0)),
            "zero": self.zero if low > 2 * self.zero else 0.0,
            "shortest": shortest,
        }
        return self.model_copy(update=changes)

    def surely_gas(self, leapt: Floats) -> Mask:
        """Any leap of an analyser that is known to be checked, and otherwise one to zero."""
        return (np.abs(leapt) < self.zero) | (self.shortest > 0)


@dataclass(slots=True)
class Excursion:
    """Follows a reading away from the process and back."""

    value: float = nan
    level: float = nan
    """The last calm reading of the process, and when it came."""
    levelled: float = nan
    left: float = nan
    """When the reading leapt from there; NaN while it has not."""

    def away(self, moment: float, value: float, leaps: Leaps) -> bool:
        calm, self.value = abs(value - self.value) <= leaps.calm, value
        apart = moment - self.levelled
        zero = abs(value) < leaps.zero <= abs(self.level)
        far, taken = zero or abs(value - self.level) > leaps.leap, moment - self.left
        if taken >= 0:
            settled = taken > leaps.longest or (calm and not far and taken >= leaps.shortest)
        elif far and apart < NEIGHBOURING:
            self.left, settled = moment, False
        else:
            settled = calm or not apart < _SUDDEN
        if settled:
            self.level, self.levelled, self.left = value, moment, nan
        return self.left <= moment


def find_checks(values: Floats, clock: Floats, step: float | None) -> tuple[Mask, float]:
    """With hindsight: the readings of test gas, and the steps that a check takes.

    Real peaks and trips leap too. A check rests at zero and then at a span, or comes back to the
    same gas by the clock.
    """
    checked, leaps = np.zeros(len(values), bool), Leaps.learn(values, clock, step)
    if leaps is None or (np.ptp(values) <= leaps.leap and values.min() >= leaps.zero):
        return checked, 0
    follow = Excursion().away
    away = [
        follow(*reading, leaps) for reading in zip(clock.tolist(), values.tolist(), strict=True)
    ]
    edges = np.flatnonzero(np.diff(away, prepend=False, append=False)).reshape(-1, 2)
    edges = edges[clock[edges[:, 1] - 1] - clock[edges[:, 0]] <= leaps.longest - 1]
    if not len(edges):
        return checked, 0
    gases = np.array([_gases(values[start:stop], leaps.calm) for start, stop in edges])
    starts, process = clock[edges[:, 0]], float(np.median(values))
    sure = (np.abs(gases[:, 0]) < _SAME_GAS * process) & (gases[:, 1] > process + leaps.leap)
    for gas in gases.T:
        sure |= _by_the_clock(starts, gas, process, leaps)
    if not sure.any():
        return checked, 0
    takes = _duration(values, clock, edges[sure], leaps)
    for start, stop in edges[sure]:
        checked[start : max(stop, clock.searchsorted(clock[start] + takes, "right"))] = True
        while start > 1 and abs(values[start - 1] - values[start - 2]) > leaps.calm:
            start -= 1  # The analyser was on its way already.
            checked[start] = True
    return checked, takes


def _duration(values: Floats, clock: Floats, edges: Integers, leaps: Leaps) -> float:
    """A span gas near the process makes a check seem to end early. But every check reads alike."""
    starts = clock[edges[:, 0]]
    takes = float(np.quantile(clock[edges[:, 1] - 1] - starts, 0.5, method="lower"))
    alike = _ALIKE * np.ptp(np.quantile(values, [0.25, 0.75]))
    while len(starts) >= _FEWEST_REPEATS and takes < leaps.longest:
        readings = np.interp(starts + takes + 1, clock, values)
        if np.ptp(np.quantile(readings, [0.25, 0.75])) > alike:
            break
        takes += 1
    return takes


def _gases(readings: Floats, calm: float) -> tuple[float, float]:
    """The lowest and the highest level at which the reading rests; NaN if it never does."""
    rests = readings[1:][np.abs(np.diff(readings)) <= calm]
    if not len(rests):
        return nan, nan
    low, high = rests[rests <= rests.min() + calm], rests[rests >= rests.max() - calm]
    return float(np.median(low)), float(np.median(high))


def _by_the_clock(starts: Floats, gas: Floats, process: float, leaps: Leaps) -> Mask:
    """The excursions to the commonest level, if they come at whole numbers of one period."""
    far = np.flatnonzero((np.abs(gas - process) > leaps.leap) | (np.abs(gas) < leaps.zero))
    if len(far) < _FEWEST_REPEATS:
        return np.zeros(len(gas), bool)
    usual = np.quantile(gas[far], 0.5, method="nearest")
    same = np.abs(gas - usual) <= _SAME_GAS * abs(usual - process)
    waits = np.diff(starts[same])
    if len(waits) + 1 < max(_FEWEST_REPEATS, 0.7 * len(far)):
        return np.zeros(len(gas), bool)
    period = np.quantile(waits, 0.5, method="lower")
    punctual = np.abs(waits - period * np.round(waits / period).clip(1)) <= 0.02 * period
    return same & (period > 3 * leaps.longest) & (punctual.mean() > 0.7)
