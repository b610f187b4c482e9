"""Telling measurements from other values as the rows come, with no look at a later row."""

from dataclasses import dataclass, fields
from math import nan, remainder
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import Field

from engine.base.schema import Floats, Frozen, Integers, Mask
from engine.data.state import State
from engine.study.measurements.checks import NEIGHBOURING, Excursion, Leaps
from engine.study.measurements.samples import Line, bends, find_corners, rounding, run_starts
from engine.study.recipe import Rule

_LONGER_THAN_USUAL = 3
_BENDS_IN_A_LINE = 2
"""A sample that was taken between two rows bends the line at both."""


class Readings(NamedTuple):
    measured: Floats
    """Blank where the row brought no measurement."""
    marks: Integers
    """The Rule that struck the row's own value."""
    late: Mask
    """The measurement is of the row before: a line shows its sample only by turning there."""


class Recording(Frozen):
    """What a target's history has shown of the way it is recorded."""

    repeats: float = Field(ge=0)
    """A value that is repeated more often than this is being held."""
    straight: float = Field(ge=0)
    """A line that runs straight for more rows than this is being drawn."""
    tolerance: float = Field(gt=0)
    leaps: Leaps | None = None
    coarsest: float = Field(0, ge=0)
    """Lab values that are rounded to more than this fall on a line by chance."""
    filled: bool = False
    """Most of the history was held or drawn, so an export is likely to begin between samples."""

    @classmethod
    def learn(cls, values: Floats, clock: Floats, step: float | None, check_steps: float) -> Self:
        """From real measurements alone. A coarse or a smooth analyser earns more patience."""
        moves, leaps = np.abs(np.diff(values)), Leaps.learn(values, clock, step)
        if leaps is None and np.median(np.diff(clock)) >= NEIGHBOURING:
            tolerance = max(rounding(values), 1e-4 * values.std())
            return cls(repeats=0, straight=1, tolerance=tolerance, coarsest=values.std() / 20)
        tolerance = max(rounding(values), float(np.median(moves)) / 100)
        runs = np.diff(run_starts(values), append=len(values))
        lines = np.diff(find_corners(values, clock, tolerance))
        return cls(
            repeats=_LONGER_THAN_USUAL * np.quantile(runs, 0.99) - 1,
            straight=_LONGER_THAN_USUAL * np.quantile(lines, 0.99),
            tolerance=tolerance,
            leaps=leaps and leaps.sparing(values, clock, check_steps),
        )

    def slack(self, digit: float) -> float:
        """The tolerance of a line, in an export that may be rounded more than the history was."""
        return max(self.tolerance, min(1.01 * digit, self.coarsest))

    def read(self, values: Floats, clock: Floats, state: State) -> Readings:
        found = Readings(
            values.copy(), np.zeros(len(values), np.uint8), np.zeros(len(values), bool)
        )
        rows, opening = np.flatnonzero(~np.isnan(values)), not state.get("begun", False)
        state.put("begun", True)
        if not len(rows):
            return found
        parts = {"trace": _Trace, "line": Line, "excursion": Excursion}
        trace, line, excursion = (
            kind(*np.asarray(state.get(name, [nan] * 2)).tolist()) for name, kind in parts.items()
        )
        for row, moment, value in zip(
            rows.tolist(), clock[rows].tolist(), values[rows].tolist(), strict=True
        ):
            sample = nan
            if moment != trace.moment:  # A row that comes twice shares the verdict.
                checked = self.leaps and excursion.away(moment, value, self.leaps)
                line, sample = trace.follow(line, moment, value, self)
                if self.filled and opening and not row:
                    trace.mark, trace.bends_left = Rule.BETWEEN_SAMPLES, 1
                if checked:
                    trace.mark, sample = Rule.TEST_GAS, nan
            if trace.mark:
                found.measured[row], found.marks[row] = sample, trace.mark
                found.late[row] = not np.isnan(sample)
        for name, part in zip(parts, (trace, line, excursion), strict=True):
            state.put(name, _numbers(part))
        return found

    def revise(self, values: Floats, clock: Floats, measured: Floats) -> Floats:
        """What `read` found in these values, as it looks once all of them are known.

        A late sample goes back to its own row. And the first few values of a flat or straight
        stretch, which passed for measurements until it had lasted, are dropped.
        """
        late = np.flatnonzero((measured[1:] == values[:-1]) & (values[1:] != values[:-1]))
        taken, revised = measured == values, measured.copy()
        struck = ~taken & ~np.isnan(values)
        # A slip or a leap is struck too, but says nothing against the values before it.
        slack = max(self.tolerance, self.coarsest)
        filled = (values[2:] == values[1:-1]) | (bends(values, clock) <= 2 * slack)
        for onset in 2 + np.flatnonzero(filled & struck[2:] & taken[1:-1] & taken[:-2]):
            patience = self.repeats if values[onset] == values[onset - 1] else self.straight
            revised[max(0, onset - int(patience) - 1) : onset] = np.nan
        revised[late + 1], revised[late] = np.nan, values[late]
        return revised


@dataclass(slots=True)
class _Trace:
    """The newest value, and for how long the series has been flat or straight."""

    moment: float = nan
    value: float = nan
    mark: float = 0
    repeats: float = 0
    length: float = 0
    """Of the line, in rows."""
    holding: float = False
    """The value before this one was held, so this one will be too."""
    bends_left: float = 0
    """While there are any, lines are being drawn."""
    digit: float = 1
    """The last decimal place that any value so far has used."""

    def follow(
        self, line: Line, moment: float, value: float, usual: Recording
    ) -> tuple[Line, float]:
        """Mark this value. Gives the line that it is on, and any sample that it has revealed."""
        near, same = moment - self.moment < NEIGHBOURING, value == self.value
        held, sample = self.repeats > usual.repeats, nan
        while self.digit > usual.tolerance and abs(remainder(value, self.digit)) > self.digit / 1e3:
            self.digit /= 10
        tolerance = usual.slack(self.digit)
        # Rounding makes a gentle line a staircase, whose steps are no new samples.
        stays = same or (self.bends_left > 0 and abs(value - self.value) <= tolerance)
        if (held and not stays and self.length <= self.repeats) or not (near or (held and same)):
            line = Line(moment, value)
            self.holding, self.length, self.bends_left = near, 0, 0
        elif line.reaches(moment, value, tolerance):
            self.holding, self.length = self.holding and same, self.length + 1
        else:
            if self.length > usual.straight:
                sample, self.bends_left = self.value, _BENDS_IN_A_LINE
            else:
                self.bends_left = max(0, self.bends_left - 1)
            line, self.holding, self.length = Line(self.moment, self.value), False, 1
            line.reaches(moment, value, tolerance)
        self.repeats = self.repeats + 1 if same and self.length else 0
        self.moment, self.value = moment, value
        filled = self.repeats > (0 if self.holding else usual.repeats)
        filled = filled or self.length > usual.straight or self.bends_left > 0
        self.mark = Rule.BETWEEN_SAMPLES if filled else Rule.KEPT
        return line, sample


def _numbers(part: Any) -> list[float]:
    return [float(getattr(part, field.name)) for field in fields(part)]
