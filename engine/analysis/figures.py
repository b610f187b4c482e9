"""A shift's figures for its summary: averages, time outside the limits, and the worst periods."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, Self, TypeVar

import numpy as np
import pandas as pd

from engine.analysis.setup import Setup
from engine.data.ordering import arrange
from engine.data.timeline import holes, sampling_step
from engine.model.result import Prediction
from engine.model.trust import Status
from engine.study.recipe import Range

USUAL_HOURS = (0, 8, 16)
Kind = Literal["measured", "predicted"]
KINDS: tuple[Kind, ...] = ("measured", "predicted")
Values = TypeVar("Values", pd.Series, pd.DataFrame)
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
    """One target over a period. Each moment counts once, however many rows it has."""

    rows: pd.DataFrame
    """In the order of sampling, and indexed by time or row number."""
    alarm: Range
    timed: bool
    """Lengths are then in hours, and otherwise in rows."""

    @classmethod
    def of(cls, answer: Answer, target: int) -> Self:
        prediction = answer.prediction
        shift, estimate = prediction.shift, prediction.estimates[target]
        step = None if shift.time is None else sampling_step(shift) or prediction.model.cleaner.step
        order, timeline = arrange(shift, step)
        rows = pd.DataFrame(
            {
                "predicted": estimate.predicted,
                "expected": estimate.uncorrected().predicted,
                "measured": np.nan if estimate.measured is None else estimate.measured,
                "ok": 100.0 * prediction.rows(Status.OK),
            },
            pd.Index(prediction.moments()),
        ).iloc[order]
        placed = rows.index.notna()
        clock, moment = np.unique(timeline.clock[placed], return_inverse=True)
        # A row lasts until the next, but says nothing of the time in which rows are missing.
        missing = np.append(holes(gaps := np.diff(clock)), True)
        length = np.where(missing, 1, np.append(gaps, 1)) * (step / 3600 if step else 1)
        stretch = np.cumsum(missing) - missing
        rows = rows[placed].assign(moment=moment, length=length[moment], stretch=stretch[moment])
        return cls(rows, answer.setup.alarm(estimate.tag.name), bool(step))

    def average(self) -> float:
        return float(self._by_moment(self.rows["predicted"]).mean())

    def count(self, kind: Kind) -> int:
        return int(self._by_moment(self.rows[kind]).count())

    def measured_throughout(self) -> bool:
        """As by an analyser. Lab samples do not show how long anything lasted."""
        return self.count("measured") >= max(1, self.count("predicted") / 2)

    def outside(self, kind: Kind) -> pd.DataFrame:
        """The moments outside the limits: `start`, `share` of their rows, `length`, the worst
        `value`, its `excess`, and the unbroken `run` that they are in.
        """
        rows = self.rows[self.rows[kind].notna()]
        values = rows[kind].to_numpy()
        excess = np.abs(values - self.alarm.clip(values))
        share = pd.Series(excess > 0).groupby(rows["moment"].to_numpy()).transform("mean")
        rows = rows.assign(start=rows.index, value=values, excess=excess, share=share.to_numpy())
        rows = rows[excess > 0].sort_values("excess", kind="stable")
        rows = rows.drop_duplicates("moment", keep="last").sort_values("moment")
        breaks = (rows["moment"].diff() > 1) | (rows["stretch"].diff() > 0)
        return rows.assign(length=rows["length"] * rows["share"], run=breaks.cumsum())

    def worst_periods(self, kind: Kind) -> pd.DataFrame:
        """Worst first, by their summed excess: `start`, `length` and `peak`."""
        runs = (rows := self.outside(kind).reset_index(drop=True)).groupby("run")
        found = runs.agg(start=("start", "first"), length=("length", "sum"))
        found["peak"] = rows["value"].to_numpy()[runs["excess"].idxmax().to_numpy(int)]
        return found.loc[runs["excess"].sum().nlargest(_WORST_PERIODS).index]

    def by_shift(self, hours: Sequence[int] | None) -> pd.DataFrame:
        """For each working shift. `expected` is the model alone, where there is an `actual` value.

        `measured outside` is a length or, for lab samples, their number.
        """
        rows = self.rows
        both = (rows["measured"] + rows["expected"]).notna().to_numpy()
        means = self._by_moment(
            rows[["predicted", "ok"]].assign(
                actual=rows["measured"].where(both), expected=rows["expected"].where(both)
            )
        )
        lengths = {"measured": "length" if self.measured_throughout() else "share"}
        sums = pd.DataFrame(
            {
                f"{kind} outside": self.outside(kind).set_index("moment")[
                    lengths.get(kind, "length")
                ]
                for kind in KINDS
            },
            means.index,
        )
        starts = shift_starts(rows.index[~rows["moment"].duplicated()], hours)
        figures = means.groupby(starts).mean().join(sums.groupby(starts).sum())
        unmeasured = self._by_moment(rows["measured"]).groupby(starts).count() == 0
        figures.loc[unmeasured, "measured outside"] = np.nan
        return figures

    def _by_moment(self, values: Values) -> Values:
        return values.groupby(self.rows["moment"].to_numpy()).mean()
