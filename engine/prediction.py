"""A shift predicted with a model: one row out for each data row in, in the file's order."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from engine.cleaning.gaps import ahead, hold
from engine.errors import InputError
from engine.evaluation.metrics import Metrics
from engine.formatting import duration
from engine.language import _, ngettext
from engine.model import Model
from engine.reading import match_tags
from engine.schema import Floats, Mask
from engine.table import Table
from engine.tags import Tag, numbers
from engine.timeline import sampling_step
from engine.trust import Status, judge

_COARSEST = 3.5
"""Of the history's interval. Filters follow the clock, but cannot recover what was not sampled."""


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
        inside = (self.low <= self.measured) & (self.measured <= self.high)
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

    def columns(self) -> Iterator[tuple[str, Floats]]:
        name = self.tag.name
        yield f"{name}_predicted", self.predicted
        yield f"{name}_low", self.low
        yield f"{name}_high", self.high
        if self.raw is not None:
            yield f"{name}_raw", self.raw
        if self.measured is not None:
            yield f"{name}_outcome" if self.forecast else name, self.measured
            yield f"{name}_residual", self.measured - self.predicted


@dataclass(frozen=True)
class Prediction:
    model: Model
    time: pd.Series | None
    inputs: pd.DataFrame
    estimates: tuple[TargetResult, ...]
    status: pd.Series
    reason: pd.Series

    def rows(self, status: Status) -> Mask:
        return (self.status == status.value).to_numpy()

    def count(self, status: Status) -> int:
        return int(self.rows(status).sum())

    def moments(self) -> pd.Series:
        """The time, or the row number from 1, that each row's prediction is for."""
        cleaner = self.model.cleaner
        if self.time is None:
            return pd.Series(np.arange(1, len(self.status) + 1) + cleaner.horizon)
        if not cleaner.horizon:
            return self.time
        step = cleaner.step or sampling_step(Table(self.inputs, self.time)) or 0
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

    def frame(self) -> pd.DataFrame:
        results = pd.DataFrame(dict(column for one in self.estimates for column in one.columns()))
        if self.model.cleaner.horizon:
            results.insert(0, "forecast_for", self.moments())
        results = results.assign(status=self.status, reason=self.reason)
        given = pd.concat([self.time, self.inputs], axis=1)
        # Programs find the results by name, so an input called "status" gives way.
        given = given.rename(columns={name: f"{name}_input" for name in results})
        return pd.concat([given, results], axis=1)


def predict(model: Model, table: Table) -> Prediction:
    cleaner = model.cleaner
    shift = _by_model_names(model, table)
    _check_sampling(model, shift)
    screened = cleaner.screen(shift)
    signals = cleaner.finish(screened.values, screened.timeline)
    # A forecast has the measurements among its inputs already, and its outcomes lie ahead.
    usable = np.full_like(signals.y, np.nan) if cleaner.horizon else signals.y
    bands, novelty = model.outlook.bands(signals, usable)
    back, timeline = np.argsort(screened.order), signals.timeline
    status, reason = (
        pd.Series(text[back]) for text in judge(model, screened, signals, bands, novelty)
    )
    estimates = []
    for tag, band in zip(cleaner.targets, bands, strict=True):
        measured = numbers(shift.values[tag.name])[screened.order]
        last = hold(np.where(band.rejected, np.nan, measured), timeline)
        if cleaner.horizon:
            measured = ahead(measured, timeline, cleaner.horizon)
        else:
            last = np.where(timeline.first_row < np.arange(len(last)), np.roll(last, 1), np.nan)
        corrects = not np.array_equal(band.raw, band.corrected, equal_nan=True)
        estimates.append(
            TargetResult(
                tag,
                predicted=band.corrected[back],
                raw=band.raw[back] if corrects else None,
                low=(band.corrected - band.half_width)[back],
                high=(band.corrected + band.half_width)[back],
                measured=None if np.isnan(measured).all() else measured[back],
                last_measured=last[back],
                forecast=cleaner.horizon > 0,
            )
        )
    inputs = shift.values[[tag.name for tag in cleaner.inputs]]
    return Prediction(model, shift.time, inputs, tuple(estimates), status, reason)


def _check_sampling(model: Model, shift: Table) -> None:
    """A model with delays counts them in time, so it must be able to tell the shift's."""
    step = model.cleaner.step
    if step is None or len(shift) == 1 or not model.outlook.estimator.remembers:
        return
    if shift.time is None:
        raise InputError(
            _("This model follows delays in time, but the file has no time column. Add one.")
        )
    if (found := sampling_step(shift) or step) > _COARSEST * step:
        raise InputError(
            _(
                "The file has a row every {found}, but this model learned its delays from a row "
                "every {step}. Export the shift at that interval."
            ).format(found=duration(found), step=duration(step))
        )


def _by_model_names(model: Model, table: Table) -> Table:
    """The shift with the model's tags, spelled as the model spells them."""
    cleaner = model.cleaner
    needed = {tag.name: tag.unit for tag in cleaner.inputs + cleaner.conditions}
    wanted = needed | {tag.name: tag.unit for tag in cleaner.targets}
    found = match_tags(table, wanted)
    if absent := [f"“{name}”" for name in needed if name not in found]:
        raise InputError(
            ngettext(
                "The file has no column for {tags}, which this model needs. Export the shift "
                "again with that tag.",
                "The file has no columns for {tags}, which this model needs. Export the shift "
                "again with those tags, or check that it is the right model.",
                len(absent),
            ).format(tags=", ".join(absent[:10]) + (_(" and more") if absent[10:] else ""))
        )
    columns = {name: table.values[found[name]] if name in found else np.nan for name in wanted}
    return replace(table, values=pd.DataFrame(columns))
