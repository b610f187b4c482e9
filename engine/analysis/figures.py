"""A shift's figures for its summary: averages, time outside the limits, and the worst periods."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Self, get_args

import numpy as np
import pandas as pd

from engine.analysis.setup import Setup
from engine.data.ordering import arrange
from engine.data.tags import numbers
from engine.data.timeline import OUTAGE_STEPS, holes, median_step, sampling_step
from engine.model.result import Prediction
from engine.model.trust import Status
from engine.study.recipe import Range
from engine.study.stops import find_stops

USUAL_HOURS = (0, 8, 16)
Kind = Literal["measured", "ignored", "predicted"]
"""The file's readings that are no measurements, such as slips and held values, are ignored."""
KINDS: tuple[Kind, ...] = get_args(Kind)
_FEWEST_FOR_A_STEP = 4
_SLOWEST_ANALYSER = 0.25
"""In hours between its readings."""
_WORST_PERIODS = 3


@dataclass(frozen=True)
class Answer:
    """One sensor's result, or that of a model on trial."""

    name: str
    prediction: Prediction
    setup: Setup = field(default_factory=Setup)
    warning: str = ""
    """About the sensor's health."""


def shift_starts(moments: pd.Index, hours: Sequence[int] | None) -> pd.Index:
    """The start of each moment's working shift. Without times or hours, all are in one."""
    if not hours or not isinstance(moments, pd.DatetimeIndex):
        return pd.Index(np.ones(len(moments), int))
    # The day's last shift, begun yesterday, covers the hours before its first.
    starts = np.array([max(hours) - 24, *sorted(hours)])
    begun = starts[np.searchsorted(starts, moments.hour, side="right") - 1]
    return moments.normalize() + pd.to_timedelta(begun, unit="h")


@dataclass(frozen=True)
class Figures:
    """One target over a period, by time: rows that share a moment share its length."""

    rows: pd.DataFrame
    """In the order of sampling, indexed by time or row number, with their `clock` in steps."""
    alarm: Range
    step: float | None
    """In hours. Without times, lengths are in rows."""

    @classmethod
    def of(cls, answer: Answer, target: int) -> Self:
        prediction = answer.prediction
        shift, cleaner = prediction.shift, prediction.model.cleaner
        estimate, step = prediction.estimates[target], sampling_step(shift)
        if shift.time is not None and len(shift) < _FEWEST_FOR_A_STEP:
            step = cleaner.step
        order, timeline = arrange(shift, step)
        aim = np.full(len(shift), np.nan) if estimate.measured is None else estimate.measured
        read = numbers(shift.values[estimate.tag.name])
        # A forecast aims at a later row's measurement. Its own row's is the last that it knew.
        measured = (
            np.where(read == estimate.last_measured, read, np.nan) if cleaner.horizon else aim
        )
        rows = pd.DataFrame(
            {
                "place": prediction.places().to_numpy(),
                "measured": measured,
                "read": read,
                "aim": aim,
                "predicted": estimate.predicted,
                "expected": estimate.uncorrected().predicted,
                "ok": 100.0 * prediction.rows(Status.OK),
            },
            pd.Index(prediction.moments()),
        ).iloc[order]
        stopped = find_stops(cleaner.recipe.running, shift.values, order, timeline)[0]
        rows.loc[stopped & rows["predicted"].isna().to_numpy(), ["measured", "read"]] = np.nan
        rows = rows.assign(clock=timeline.clock)[rows.index.notna()]
        return cls(rows, answer.setup.alarm(estimate.tag.name), step and step / 3600)

    @cached_property
    def values(self) -> dict[Kind, pd.DataFrame]:
        """The rows that have a `value` of each kind, with its `length` and unbroken `stretch`."""
        predicted, placed = self._timed(self.rows["predicted"]), self.rows.set_index("place")
        read, measured = self._timed(placed["read"]), self._timed(placed["measured"])
        ignored = read[~read["clock"].isin(measured["clock"])]
        return {"measured": measured, "ignored": ignored, "predicted": predicted}

    @property
    def has_limits(self) -> bool:
        return (self.alarm.low, self.alarm.high) != (None, None)

    def average(self) -> float:
        """NaN if no prediction has a time."""
        return float(self._means(self.rows["predicted"], None).mean())

    def measured_throughout(self) -> bool:
        """As by an analyser. Lab samples do not show how long anything lasted."""
        gap = median_step(self.values["measured"]["clock"].to_numpy())
        return 0 < gap <= max(2, self._analyser_steps)

    def outside(self, kind: Kind) -> pd.DataFrame:
        """Those `values` that are outside the limits, with their `excess` and unbroken `run`."""
        rows = self.values[kind]
        excess = np.abs(rows["value"] - self.alarm.clip(rows["value"].to_numpy()))
        run = rows["stretch"] + (excess == 0).cumsum()
        return rows.assign(excess=excess.to_numpy(), run=run.to_numpy())[excess.to_numpy() > 0]

    def worst_periods(self, kind: Kind) -> pd.DataFrame:
        """Worst first, by their excess over time: `start`, `length` and `peak`."""
        rows = self.outside(kind).reset_index(names="start")
        runs = rows.assign(dose=rows["excess"] * rows["length"]).groupby("run")
        found = runs.agg(start=("start", "first"), length=("length", "sum"))
        found["peak"] = rows["value"].to_numpy()[runs["excess"].idxmax().to_numpy(int)]
        return found.loc[runs["dose"].sum().nlargest(_WORST_PERIODS).index]

    def by_shift(self, hours: Sequence[int] | None) -> pd.DataFrame:
        """For each working shift. `expected` is the model alone, where there is an `actual` value.

        `measured outside` is a length or, for lab samples, their number.
        """
        rows = self.rows
        both = (rows["aim"] + rows["expected"]).notna().to_numpy()
        weight = "length" if self.measured_throughout() else "share"
        figures = {
            "ok": self._means(rows["ok"], hours),
            "average": self._means(rows["predicted"], hours),
            "actual": self._means(rows["aim"].where(both), hours, weight),
            "expected": self._means(rows["expected"].where(both), hours, weight),
        }
        for kind in KINDS:
            amount = weight if kind == "measured" else "length"
            values = self.values[kind]
            outside = values[amount] * self.alarm.excludes(values["value"].to_numpy())
            figures[f"{kind} outside"] = outside.groupby(shift_starts(values.index, hours)).sum()
        return pd.DataFrame(figures).sort_index()

    @property
    def _analyser_steps(self) -> float:
        return _SLOWEST_ANALYSER / self.step if self.step else 0

    def _timed(self, column: pd.Series) -> pd.DataFrame:
        """A value lasts until the next, but says nothing of a time in which values are missing."""
        known = column.notna().to_numpy()
        clocks = self.rows["clock"].to_numpy()[known]
        clock, moment, copies = np.unique(clocks, return_inverse=True, return_counts=True)
        gaps = np.diff(clock)
        missing = holes(gaps) | (gaps > max(OUTAGE_STEPS, self._analyser_steps))
        missing = np.append(missing, True)[: len(clock)]
        steps = pd.Series(np.append(gaps, 1)[: len(clock)]).mask(missing).ffill().fillna(1)
        columns = {
            "clock": clocks,
            "value": column.to_numpy()[known],
            "share": 1 / copies[moment],
            "length": (steps.to_numpy() / copies)[moment] * (self.step or 1),
            "stretch": (np.cumsum(missing) - missing)[moment],
        }
        return pd.DataFrame(columns, column.index[known])

    def _means(
        self, column: pd.Series, hours: Sequence[int] | None, weight: str = "length"
    ) -> pd.Series:
        rows = self._timed(column)
        sums = rows.assign(value=rows["value"] * rows[weight])
        sums = sums.groupby(shift_starts(rows.index, hours)).sum()
        return sums["value"] / sums[weight]
