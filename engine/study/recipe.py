"""The engineer's cleaning choices, and the rules that can touch a value or a row."""

from collections.abc import Iterator
from enum import IntEnum
from typing import Literal

import numpy as np
from pydantic import Field

from engine.base.language import N_, _
from engine.base.schema import Floats, Frozen, Mask
from engine.study.detectors import FROZEN_ROWS, SPIKE_THRESHOLD, STEADY_THRESHOLD


class Rule(IntEnum):
    """Why a value or row was set aside. A row is counted under the first rule that removes it."""

    KEPT = 0
    NO_TIME = 1
    REPEATED = 2
    EXCLUDED = 3
    STOPPED = 4
    LIMITS = 5
    FROZEN = 6
    SPIKE = 7
    SIGMA = 8
    MISSING = 9
    NO_TARGET = 10
    UNSTEADY = 11
    AVERAGED = 12
    BETWEEN_SAMPLES = 13
    TEST_GAS = 14
    CODE = 15

    @property
    def label(self) -> str:
        return {
            Rule.KEPT: _("Kept"),
            Rule.NO_TIME: _("No readable time"),
            Rule.REPEATED: _("Repeated row"),
            Rule.EXCLUDED: _("Excluded period"),
            Rule.STOPPED: _("Not running"),
            Rule.LIMITS: _("Outside engineering limits"),
            Rule.FROZEN: _("Frozen signal"),
            Rule.SPIKE: _("Spike"),
            Rule.SIGMA: _("Beyond 3 sigma"),
            Rule.MISSING: _("Input missing"),
            Rule.NO_TARGET: _("Target not measured"),
            Rule.UNSTEADY: _("Not steady"),
            Rule.AVERAGED: _("Merged into a mean"),
            Rule.CODE: _("State code"),
            Rule.BETWEEN_SAMPLES: _("Target held or drawn between samples"),
            Rule.TEST_GAS: _("Analyser's zero or span check"),
        }[self]


class Range(Frozen):
    """The values that a tag may take: numbers between two ends, or some of its text states."""

    tag: str
    low: float | None = None
    high: float | None = None
    states: tuple[str, ...] = ()

    def excludes(self, numbers: Floats) -> Mask:
        low = -np.inf if self.low is None else self.low
        high = np.inf if self.high is None else self.high
        return (numbers < low) | (numbers > high)

    def clip(self, numbers: Floats) -> Floats:
        return np.clip(numbers, self.low, self.high)

    def __str__(self) -> str:
        if self.states:
            return f"“{self.tag}” = {' / '.join(self.states)}"
        ends = (("≥", self.low), ("≤", self.high))
        return f"“{self.tag}” " + ", ".join(
            f"{sign} {end:g}" for sign, end in ends if end is not None
        )


class Period(Frozen):
    """Both ends included: milliseconds since 1970, or row numbers from 1 if there is no time."""

    start: float
    end: float

    def holds(self, position: Floats) -> Mask:
        return (self.start <= position) & (position <= self.end)


class NewLevel(Frozen):
    """A step in a target that is known from elsewhere. Earlier measurements are moved by it."""

    tag: str
    position: float
    """Of the first row at the new level, counted like the ends of a `Period`."""
    size: float


class Recipe(Frozen):
    """Gaps, limits, the running condition and means apply to every row, a shift's too.

    The statistical rules (frozen, spikes, sigma, steady) never see a test row or a shift.
    """

    running: tuple[Range, ...] = ()
    limits: tuple[Range, ...] = ()
    bounds: tuple[Range, ...] = ()
    """Of the targets. They hold for predictions, and leave measurements alone."""
    excluded: tuple[Period, ...] = ()
    cut_out: bool = False
    """The split does not count those periods, and no value is held or averaged from them.

    Off in the runs of release 0.2.0, whose stored scores belong to the rows as they were then.
    """
    new_levels: tuple[NewLevel, ...] = ()
    fill: Literal["hold", "interpolate", "drop"] = Field(
        "hold",
        title=N_("Missing input values"),
        description=N_(
            "Hold repeats the last good value. Interpolate draws a line across gaps in training "
            "rows, and holds elsewhere, because a prediction may not use a later row. Drop leaves "
            "the row out. Targets are never filled."
        ),
    )
    fill_rows: int = Field(
        5,
        ge=1,
        le=10_000,
        title=N_("Longest gap to fill, in rows"),
        description=N_(
            "Further into a gap, the input is estimated from the others, or the row is left out."
        ),
    )
    stand_ins: bool = Field(
        False,
        title=N_("Estimate a failed input from the others"),
        description=N_(
            "In longer gaps, and where a logger wrote a state code among the readings. A row is "
            "still left out if nothing vouches for an input that matters."
        ),
    )
    mean_rows: int = Field(
        1,
        ge=1,
        le=10_000,
        title=N_("Resample to means of this many rows"),
        description=N_("Means calm noisy tags. 1 keeps the rows as they are."),
    )
    real_measurements: bool = Field(
        False,
        title=N_("Use real measurements only"),
        description=N_(
            "Leaves out the target's values that a historian held or drew between samples, and an "
            "analyser's zero and span checks. In shifts too."
        ),
    )
    newest_level: bool = Field(
        True,
        title=N_("Start from the newest level"),
        description=N_(
            "If the target has taken a lasting step, as after an overhaul, the refit moves the "
            "earlier measurements by that step. The scores are not affected."
        ),
    )
    frozen: bool = Field(
        False,
        title=N_("Remove frozen signals"),
        description=N_("A tag that normally moves but repeats one value. Set-points are spared."),
    )
    frozen_rows: int = Field(
        FROZEN_ROWS,
        ge=3,
        le=100_000,
        title=N_("Frozen after this many rows"),
        description=N_("The shortest run of one value that can count as frozen."),
    )
    spikes: bool = Field(
        False,
        title=N_("Remove spikes"),
        description=N_("Lone values far from their neighbours (Hampel filter)."),
    )
    spike_threshold: float = Field(
        SPIKE_THRESHOLD,
        ge=2,
        le=1000,
        title=N_("Spike size"),
        description=N_("In multiples of the tag's local scatter. Lower removes more."),
    )
    sigma: bool = Field(
        False,
        title=N_("Apply the 3-sigma rule"),
        description=N_(
            "Removes rows more than three standard deviations from a tag's training mean. "
            "It can also remove real low-load operation and real peaks."
        ),
    )
    steady: bool = Field(
        False,
        title=N_("Keep steady operation only"),
        description=N_("Leaves out rows where a target is on the move (Cao-Rhinehart test)."),
    )
    steady_threshold: float = Field(
        STEADY_THRESHOLD,
        ge=1,
        le=1000,
        title=N_("Steadiness limit"),
        description=N_("Near 1 is pure noise. Lower removes more."),
    )

    def excludes(self, position: Floats) -> Mask:
        rows = np.zeros(len(position), dtype=bool)
        for period in self.excluded:
            rows |= period.holds(position)
        return rows

    def bound(self, target: str) -> Range:
        return next((bound for bound in self.bounds if bound.tag == target), Range(tag=target))

    def sentences(self, independent: bool) -> Iterator[str]:
        """The recipe in words. Rules that need neighbours do not act on independent samples."""
        if self.running:
            yield _("Running means {}.").format("; ".join(map(str, self.running)))
        if self.limits:
            yield _("Limits: {}.").format("; ".join(map(str, self.limits)))
        if self.bounds:
            yield _("Predictions keep to {}.").format("; ".join(map(str, self.bounds)))
        if self.excluded:
            yield _("Periods excluded: {}.").format(len(self.excluded))
        for level in self.new_levels:
            sentence = _("Measurements of “{tag}” before a step are moved by {size:+.3g}.")
            yield sentence.format(tag=level.tag, size=level.size)
        if not independent and self.fill != "drop":
            yield _("Gaps of up to {} rows are filled.").format(self.fill_rows)
        if self.stand_ins and self.fill != "drop":
            yield _("A failed input is estimated from the others where they can tell.")
        elif independent or self.fill == "drop":
            yield _("Rows with a missing input are left out.")
        if self.mean_rows > 1:
            yield _("Each value is the mean of the last {} rows.").format(self.mean_rows)
        rules = {Rule.FROZEN: self.frozen, Rule.SPIKE: self.spikes, Rule.UNSTEADY: self.steady}
        rules = ({} if independent else rules) | {Rule.SIGMA: self.sigma}
        if labels := [rule.label.lower() for rule, used in rules.items() if used]:
            yield _("Removed from all but the test rows: {}.").format(", ".join(labels))


PLAIN = Recipe()
