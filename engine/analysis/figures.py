"""A shift's figures for its summary: averages, time outside the limits, and the worst periods."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from engine.analysis.setup import Setup
from engine.model.result import Prediction
from engine.model.trust import Status
from engine.study.recipe import Range

USUAL_HOURS = (0, 8, 16)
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


def by_shift(course: pd.DataFrame, alarm: Range, hours: Sequence[int] | None) -> pd.DataFrame:
    """For each working shift. `expected` is the model alone, in the rows with an `actual` value."""
    actual = course.get("measured", pd.Series(np.nan, course.index))
    expected = course.get("raw", course["predicted"])
    figures = pd.DataFrame(
        {
            "average": course["predicted"],
            "actual": actual.where(expected.notna().to_numpy()),
            "expected": expected.where(actual.notna().to_numpy()),
            "outside": alarm.excludes(course["predicted"].to_numpy()),
            "ok": 100.0 * (course["status"] == Status.OK.value),
        }
    ).groupby(shift_starts(course.index, hours))
    return figures.mean().assign(outside=figures["outside"].sum())


def worst_periods(course: pd.DataFrame, alarm: Range) -> pd.DataFrame:
    """Unbroken runs outside the limits, worst first by their summed excess: `start`, `end`,
    `rows` and `peak`.
    """
    values = course["predicted"].to_numpy()
    excess = np.abs(values - np.clip(values, alarm.low, alarm.high))
    outside = alarm.excludes(values)
    rows = pd.DataFrame({"moment": course.index, "value": values, "excess": excess})[outside]
    runs = rows.groupby(np.cumsum(~outside)[outside])
    found = pd.DataFrame(
        {
            "start": runs["moment"].first(),
            "end": runs["moment"].last(),
            "rows": runs.size(),
            "peak": values[runs["excess"].idxmax().to_numpy(int)],
        }
    )
    return found.loc[runs["excess"].sum().nlargest(_WORST_PERIODS).index]
