"""What a model answered for a shift, and the views of it that people and programs need."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.types import pandas_dtype

from engine.base.frames import columns_of, frame_of
from engine.base.language import _
from engine.base.schema import Floats, Integers, Mask, Texts
from engine.data.ordering import arrange
from engine.data.state import NO_STATE
from engine.data.table import Table
from engine.data.tags import Tag, encode
from engine.data.timeline import sampling_step
from engine.model.metrics import Metrics
from engine.model.model import Model
from engine.model.trust import Status
from engine.study.recipe import Range, Rule

_TEXT = pandas_dtype("str")


@dataclass(frozen=True)
class Results:
    """What a step gives for each row. From `raw` to `rejected`, the arrays are rows by targets."""

    status: Texts
    reason: Texts
    unfamiliar: Mask
    raw: Floats
    corrected: Floats
    half_width: Floats
    measured: Floats
    last_measured: Floats
    rejected: Mask
    """The measurement was implausible, stuck or outside its limits, and corrected nothing."""
    faults: Integers
    """The Fault of each input column. As stored, it may end after the last that has one."""
    input_estimates: Floats
    """Of each input column, from the others. As stored, only of those that have a fault."""

    @classmethod
    def blank(cls, rows: int, model: Model) -> Self:
        targets, inputs = (rows, len(model.cleaner.targets)), (rows, len(model.calibrated.patience))
        (status, reason), (raw, corrected, half_width, measured, last) = (
            np.full((2, rows), "", object),
            np.zeros((5, *targets)),
        )
        return cls(
            status,
            reason,
            np.zeros(rows, bool),
            raw,
            corrected,
            half_width,
            measured,
            last,
            np.zeros(targets, bool),
            np.zeros(inputs, np.int8),
            np.zeros(inputs, np.float32),
        )

    def __getitem__(self, rows: Mask | Integers | slice) -> Self:
        return type(self)(*(array[rows] for array in vars(self).values()))

    def __setitem__(self, rows: Mask | Integers | slice, others: "Results") -> None:
        for name, array in vars(self).items():
            array[rows] = getattr(others, name)


@dataclass(frozen=True)
class TargetResult:
    """One target over a shift."""

    tag: Tag
    predicted: Floats
    raw: Floats | None
    """Before earlier measurements corrected it; None if they did not."""
    low: Floats
    high: Floats
    measured: Floats | None
    """What the prediction aimed at: for a forecast, a later row's value."""
    last_measured: Floats
    """The newest measurement that the prediction could use: the rival to beat."""
    forecast: bool
    correctable: bool
    bound: Range

    def metrics(self, rows: Mask | bool = True) -> Metrics | None:
        """None if none of these rows is both measured and predicted."""
        if self.measured is None:
            return None
        both = ~np.isnan(self.measured - self.predicted) & rows
        return Metrics.of(self.measured[both], self.predicted[both]) if both.any() else None

    def uncorrected(self) -> Self:
        return self if self.raw is None else replace(self, predicted=self.raw, raw=None)

    def coverage(self) -> float | None:
        """The share of the measurements that fell inside their interval."""
        if self.measured is None or not self.metrics():
            return None
        possible = self.bound.clip(self.measured)
        inside = (self.low <= possible) & (possible <= self.high)
        return float(inside[~np.isnan(self.measured + self.predicted)].mean())

    def rivals(self) -> dict[str, Metrics]:
        """The prediction and its alternatives, on the rows that have an earlier measurement."""
        if self.measured is None:
            return {}
        rows = ~np.isnan(self.measured + self.predicted + self.last_measured)
        rivals = {
            _("Forecast") if self.forecast else _("Corrected by measurements"): self.predicted,
            _("Model alone"): self.raw,
            _("Holding the last measurement"): self.last_measured,
        }
        return {
            name: Metrics.of(self.measured[rows], values[rows])
            for name, values in rivals.items()
            if values is not None and rows.any() and (self.forecast or self.raw is not None)
        }

    def columns(self, every: bool = False) -> Iterator[tuple[str, Floats]]:
        """With `every`, also those that only measurements fill, though none has come yet."""
        name = self.tag.name
        yield f"{name}_predicted", self.predicted
        yield f"{name}_low", self.low
        yield f"{name}_high", self.high
        if self.raw is not None or (every and self.correctable):
            yield f"{name}_raw", self.predicted if self.raw is None else self.raw
        if self.measured is not None or every:
            measured = np.full(len(self.low), np.nan) if self.measured is None else self.measured
            yield f"{name}_outcome" if self.forecast else name, measured
            yield f"{name}_residual", measured - self.predicted


@dataclass(frozen=True)
class Prediction:
    model: Model
    shift: Table
    """Under the model's names."""
    results: Results
    rows_before: int = 0
    """Rows without times are numbered on from here."""

    @property
    def time(self) -> pd.Series | None:
        return self.shift.time

    @property
    def inputs(self) -> pd.DataFrame:
        return self.shift.values[[tag.name for tag in self.model.cleaner.inputs]]

    @property
    def status(self) -> pd.Series:
        return pd.Series(self.results.status, dtype=_TEXT)

    @property
    def reason(self) -> pd.Series:
        return pd.Series(self.results.reason, dtype=_TEXT)

    @cached_property
    def estimates(self) -> tuple[TargetResult, ...]:
        return tuple(map(self._estimate, range(len(self.model.cleaner.targets))))

    @cached_property
    def _believed(self) -> Floats:
        return np.where(self.results.rejected, np.nan, self.results.measured)

    def with_hindsight(self, measured: Floats) -> Floats:
        """Measurements for figures, which unlike a row's result may draw on later rows."""
        cleaner = self.model.cleaner
        if cleaner.horizon or len(measured) == 1 or not cleaner.recordings:
            return measured
        (order, timeline), revised = arrange(self.shift, cleaner.step), measured.copy()
        read = encode(cleaner.targets, self.shift.values, order)
        for at, recording in enumerate(cleaner.recordings):
            revised[order, at] = recording.revise(read[:, at], timeline.clock, measured[order, at])
        return revised

    def ignored(self, target: int) -> int:
        """How many of the target's values were not believed. Held and drawn ones do not count."""
        cleaner, ignored = self.model.cleaner, self.results.rejected[:, target].copy()
        if cleaner.recordings and not cleaner.horizon and len(ignored):
            order, timeline = arrange(self.shift, cleaner.step)
            read = encode(cleaner.targets, self.shift.values, order)[:, target]
            read[self.rows(Status.NO_PREDICTION)[order]] = np.nan
            marks = cleaner.recordings[target].read(read, timeline.clock, NO_STATE).marks
            leapt = order[marks == Rule.TEST_GAS]
            ignored[leapt] |= np.isnan(self.results.measured[leapt, target])
        return int(ignored.sum())

    def _estimate(self, target: int) -> TargetResult:
        results = self.results
        raw, corrected = results.raw[:, target], results.corrected[:, target]
        half_width = results.half_width[:, target]
        measured = self.with_hindsight(self._believed)[:, target]
        bound = self.model.cleaner.recipe.bound(self.model.cleaner.targets[target].name)
        return TargetResult(
            self.model.cleaner.targets[target],
            predicted=corrected,
            raw=None if np.array_equal(raw, corrected, equal_nan=True) else raw,
            low=bound.clip(corrected - half_width),
            high=bound.clip(corrected + half_width),
            measured=None if np.isnan(measured).all() else measured,
            last_measured=results.last_measured[:, target],
            forecast=self.model.cleaner.horizon > 0,
            correctable=not (self.model.cleaner.horizon or self.model.cleaner.independent),
            bound=bound,
        )

    def rows(self, status: Status) -> Mask:
        return self.results.status == status.value

    def count(self, status: Status) -> int:
        return int(self.rows(status).sum())

    def places(self) -> pd.Series:
        """Each row's time, or its number from 1."""
        if self.time is None:
            return pd.Series(self.rows_before + np.arange(1, len(self.shift) + 1))
        return self.time

    def moments(self) -> pd.Series:
        """The time, or the row number, that each row's prediction is for."""
        cleaner = self.model.cleaner
        if not cleaner.horizon:
            return self.places()
        if self.time is None:
            return self.places() + cleaner.horizon
        step = cleaner.step or sampling_step(self.shift) or 0
        return self.time + pd.Timedelta(seconds=cleaner.horizon * step)

    def course(self, estimate: TargetResult) -> pd.DataFrame:
        """One target in time order, indexed by time or row number, for drawing."""
        columns = {
            name: getattr(estimate, name)
            for name in ("low", "high", "measured", "raw", "predicted")
        }
        rows = pd.DataFrame({name: v for name, v in columns.items() if v is not None})
        rows = rows.assign(status=self.status)
        rows.index = pd.Index(self.moments())
        return rows[rows.index.notna()].sort_index(kind="stable")

    def frame(self, measured: Collection[str] = ()) -> pd.DataFrame:
        """The `measured` targets get their measurements' columns even if these rows have none."""
        results: dict[str, Any] = (
            {"forecast_for": self.moments().to_numpy()} if self.model.cleaner.horizon else {}
        )
        for estimate, known in zip(self.estimates, self._believed.T, strict=True):
            # A row of the result never depends on a later one.
            causal = replace(estimate, measured=None if np.isnan(known).all() else known)
            results.update(causal.columns(estimate.tag.name in measured))
        results |= {"status": self.status.array, "reason": self.reason.array}
        columns = columns_of(self.shift.values)
        given = {} if self.time is None else {str(self.time.name): self.time.to_numpy()}
        given |= {tag.name: columns[tag.name] for tag in self.model.cleaner.inputs}
        # Programs find the results by name, so an input called "status" gives way.
        given = {name + "_input" * (name in results): column for name, column in given.items()}
        return frame_of(given | results)
