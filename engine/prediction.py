"""A shift predicted with a model: one row out for each data row in, in the file's order."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.errors import InputError
from engine.evaluation.metrics import Metrics
from engine.language import _, ngettext
from engine.model import Model, estimate
from engine.reading import match_tags
from engine.schema import Floats, Mask
from engine.table import Table
from engine.tags import Tag, numbers
from engine.trust import Status, judge


@dataclass(frozen=True)
class Estimate:
    """One target over a shift."""

    tag: Tag
    predicted: Floats
    low: Floats
    high: Floats
    measured: Floats | None

    def metrics(self, rows: Mask | bool = True) -> Metrics | None:
        """None if none of these rows is both measured and predicted."""
        if self.measured is None:
            return None
        both = ~np.isnan(self.measured - self.predicted) & rows
        return Metrics.of(self.measured[both], self.predicted[both]) if both.any() else None

    def columns(self) -> Iterator[tuple[str, Floats]]:
        name = self.tag.name
        yield f"{name}_predicted", self.predicted
        yield f"{name}_low", self.low
        yield f"{name}_high", self.high
        if self.measured is not None:
            yield name, self.measured
            yield f"{name}_residual", self.measured - self.predicted


@dataclass(frozen=True)
class Prediction:
    model: Model
    time: pd.Series | None
    inputs: pd.DataFrame
    estimates: tuple[Estimate, ...]
    status: pd.Series
    reason: pd.Series

    def rows(self, status: Status) -> Mask:
        return (self.status == status.value).to_numpy()

    def count(self, status: Status) -> int:
        return int(self.rows(status).sum())

    def course(self, estimate: Estimate) -> pd.DataFrame:
        """One target in time order, indexed by time or row number, for drawing."""
        columns = {
            name: getattr(estimate, name) for name in ("low", "high", "measured", "predicted")
        }
        rows = pd.DataFrame({name: v for name, v in columns.items() if v is not None})
        rows = rows.assign(status=self.status)
        rows.index = rows.index + 1 if self.time is None else pd.DatetimeIndex(self.time)
        return rows[rows.index.notna()].sort_index(kind="stable")

    def frame(self) -> pd.DataFrame:
        results = pd.DataFrame(dict(column for one in self.estimates for column in one.columns()))
        results = results.assign(status=self.status, reason=self.reason)
        given = pd.concat([self.time, self.inputs], axis=1)
        # Programs find the results by name, so an input called "status" gives way.
        given = given.rename(columns={name: f"{name}_input" for name in results})
        return pd.concat([given, results], axis=1)


def predict(model: Model, table: Table) -> Prediction:
    cleaner = model.cleaner
    shift = _by_model_names(model, table)
    screened = cleaner.screen(shift)
    signals = cleaner.finish(screened.values, screened.timeline)
    in_file_order = np.argsort(screened.order)
    predicted = estimate(model.members, signals)[in_file_order]
    status, reason = (pd.Series(text[in_file_order]) for text in judge(model, screened, signals))
    estimates = []
    for tag, values, width in zip(cleaner.targets, predicted.T, model.half_width, strict=True):
        measured = numbers(shift.values[tag.name])
        given = None if np.isnan(measured).all() else measured
        estimates.append(Estimate(tag, values, values - width, values + width, given))
    inputs = shift.values[[tag.name for tag in cleaner.inputs]]
    return Prediction(model, shift.time, inputs, tuple(estimates), status, reason)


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
