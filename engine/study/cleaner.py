"""The one path from raw rows to a model's inputs, for training, scoring and shifts alike."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from engine.base.errors import InputError
from engine.base.language import _
from engine.base.schema import Floats, Frozen, Integers, Mask
from engine.data.clock_change import HOUR
from engine.data.gaps import ahead, hold, interpolate, trailing_max, trailing_mean, window_starts
from engine.data.ordering import arrange
from engine.data.state import NO_STATE, State
from engine.data.table import Table
from engine.data.tags import Tag, encode, owners
from engine.data.timeline import Timeline, positions
from engine.data.turnaround import turnarounds
from engine.study.measurements.recording import Readings, Recording
from engine.study.recipe import Recipe, Rule
from engine.study.stops import find_stops


@dataclass(frozen=True)
class Screened:
    """Rows in time order, with the inputs' columns and then the targets'."""

    order: Integers
    """The file's row behind each row."""
    position: Floats
    timeline: Timeline
    values: Floats
    """NaN wherever a rule has struck the value."""
    marks: Integers
    """The Rule that struck each value."""
    stopped: Mask
    readings: Readings
    """The targets' measurements, before any limit has struck them."""

    @property
    def timeless(self) -> Mask:
        return np.isnan(self.position)


@dataclass(frozen=True)
class Signals:
    """Rows in time order after filling and averaging. NaN is left where nothing is known."""

    timeline: Timeline
    x: Floats
    y: Floats

    @property
    def complete(self) -> Mask:
        return np.asarray(~np.isnan(self.x).any(axis=1))

    def __getitem__(self, rows: Mask | Integers | slice) -> "Signals":
        return Signals(self.timeline[rows], self.x[rows], self.y[rows])


class Cleaner(Frozen):
    """A recipe with what it has learned from training rows."""

    inputs: tuple[Tag, ...]
    targets: tuple[Tag, ...]
    conditions: tuple[Tag, ...] = ()
    """The tags of the running condition."""
    recipe: Recipe
    step: float | None
    """Seconds between the history's rows, if it had times."""
    independent: bool
    """Rows are separate samples, so none may borrow from a neighbour."""
    horizon: int = 0
    """For a forecast, the steps ahead. The targets are then also the last inputs."""
    recordings: tuple[Recording, ...] = ()
    """One for each target. Without them, every value counts as a measurement."""
    lab_delays: tuple[Annotated[float, Field(ge=0)], ...] = ()
    """For each target, the seconds until a value without a result time is known. Or none at all."""

    @property
    def columns(self) -> list[Tag]:
        return owners(self.inputs + self.targets)

    @property
    def needed(self) -> list[Tag]:
        """The tags that a shift must hold."""
        return list(dict.fromkeys(self.inputs + self.conditions))

    def column_of(self, name: str) -> int:
        return [tag.name for tag in self.columns].index(name)

    def screen(self, table: Table, state: State = NO_STATE) -> Screened:
        """Apply the rules that need no statistics. The table must hold every tag by name."""
        order, timeline = arrange(table, self.step, state)
        values = encode(self.inputs + self.targets, table.values, order)
        marks = np.isnan(values) * np.uint8(Rule.MISSING)
        limits = {limit.tag: limit for limit in self.recipe.limits}
        for index, tag in enumerate(self.columns):
            if tag.name in limits:
                marks[limits[tag.name].excludes(values[:, index]), index] = Rule.LIMITS
        stopped, timeline = find_stops(
            self.recipe.running,
            table.values,
            order,
            Timeline.of_samples(len(order)) if self.independent else timeline,
            state.part("stops"),
        )
        # A value with a result time is a lab's, so it is neither held, drawn nor test gas.
        hours = self._turnarounds(table)
        passed = stopped[:, None] | (hours is not None and ~np.isnan(hours[order]))
        readings = self._read_targets(values, marks, passed, timeline, state.part("readings"))
        marks[stopped] = Rule.STOPPED
        np.copyto(values, np.nan, where=marks.astype(bool))
        return Screened(order, positions(table)[order], timeline, values, marks, stopped, readings)

    def _read_targets(
        self, values: Floats, marks: Integers, passed: Mask, timeline: Timeline, state: State
    ) -> Readings:
        """Leave only measurements in the targets' columns of `values`, and mark the others.

        The cells that are `passed` over stay as they are.
        """
        count = len(self.targets)
        read, passed = values[:, -count:].copy(), passed | (marks[:, -count:] > 0)
        readings = Readings(read, np.zeros(read.shape, np.uint8), np.zeros(read.shape, bool))
        for at, recording in enumerate(() if timeline.independent else self.recordings):
            column = at - count
            usable = np.where(passed[:, at], np.nan, read[:, at])
            found = recording.read(usable, timeline.clock, state.part(at))
            if len(rows := np.flatnonzero(found.marks)):
                for whole, part in zip(readings, found, strict=True):
                    whole[rows, at] = part[rows]
                values[rows, column] = found.measured[rows]
                marks[rows, column] = np.where(found.late, Rule.KEPT, found.marks)[rows]
                if self.horizon:  # An analyser at rest may look held, so only gas is no input.
                    marks[found.marks == Rule.TEST_GAS, column - count] = Rule.TEST_GAS
        return readings

    def _turnarounds(self, table: Table) -> Floats | None:
        """Rows by targets, in hours. None if the table has no result times."""
        found = [turnarounds(table, tag.name) for tag in self.targets]
        if all(hours is None for hours in found):
            return None
        blank = np.full(len(table), np.nan)
        return np.column_stack([blank if hours is None else hours for hours in found])

    def _waits(self, table: Table) -> Floats | None:
        """Rows by targets: the milliseconds until each value is known. None if all are at once."""
        hours, usual = self._turnarounds(table), np.array(self.lab_delays or 0) * 1000
        if hours is None and not usual.any():
            return None
        values = encode(self.targets, table.values, np.arange(len(table)))
        waits = usual if hours is None else np.where(np.isnan(hours), usual, hours * HOUR)
        return np.where(np.isnan(values), np.nan, np.round(waits))

    def check_turnarounds(self, table: Table) -> None:
        """Refuse late results that could not be waited for."""
        if self.independent or not (self.horizon or table.time is None):
            return
        if (waits := self._waits(table)) is None or not (waits > 0).any():
            return
        if self.horizon:
            raise InputError(
                _(
                    "A forecast takes the target's newest value as an input, so it cannot wait for "
                    "lab results. Leave out the horizon, or the result times and the lab delay."
                )
            )
        raise InputError(
            _(
                "Lab results count from when they became known, but the rows have no times. Add a "
                "time column, or give a lab delay of 0."
            )
        )

    def known_times(self, table: Table, screened: Screened, state: State) -> Floats | None:
        """Screened rows by targets: the position at which each value is known, or blank."""
        if self.independent:
            return None
        waits, steps = self._waits(table), self.recipe.mean_rows
        known = None if waits is None else screened.position[:, None] + waits[screened.order]
        if steps == 1 or (known is None and state.get("known", None) is None):
            return known
        # A mean is known when the last of its values is.
        count, tail = len(table), state.part("known")
        blank = np.full((count, len(self.targets)), np.nan)
        times, timeline = tail.with_tail(blank if known is None else known, screened.timeline)
        tail.keep_tail(times, timeline, steps)
        return trailing_max(times, window_starts(timeline, steps))[-count:]

    def finish(self, screened: Screened, state: State = NO_STATE) -> Signals:
        """Fill and average, from earlier rows alone."""
        recipe, tail = self.recipe, state.part("gaps")
        values, timeline = tail.with_tail(screened.values, screened.timeline)
        tail.keep_tail(values, timeline, recipe.fill_rows + recipe.mean_rows)
        if recipe.mean_rows > 1 or np.isnan(values[:, : -len(self.targets)]).any():
            values = values.copy(order="F")
        signals, rows = self.finish_in_place(values, timeline), slice(-len(screened.order), None)
        return Signals(screened.timeline, signals.x[rows], signals.y[rows])

    def finish_in_place(
        self, values: Floats, timeline: Timeline, hindsight: Mask | None = None
    ) -> Signals:
        """Only rows with `hindsight` are interpolated, from one another."""
        recipe = self.recipe
        x, y = values[:, : -len(self.targets)], values[:, -len(self.targets) :]
        if recipe.fill != "drop" and not self.independent:
            gappy = [x[:, index] for index in np.flatnonzero(np.isnan(x).any(axis=0))]
            if recipe.fill == "interpolate" and hindsight is not None:
                _interpolate_or_hold(gappy, timeline, recipe.fill_rows, hindsight)
            else:
                for column in gappy:
                    column[:] = hold(column, timeline, recipe.fill_rows)
        if recipe.mean_rows > 1:
            starts = window_starts(timeline, recipe.mean_rows)
            for column in values.T:
                column[:] = trailing_mean(column, starts)
        return Signals(timeline, x, ahead(y, timeline, self.horizon) if self.horizon else y)


def _interpolate_or_hold(
    columns: list[Floats], timeline: Timeline, limit: int, hindsight: Mask
) -> None:
    foreseen = timeline[hindsight]
    for column in columns:
        line = interpolate(column[hindsight], foreseen, limit)
        column[:] = hold(column, timeline, limit)
        column[hindsight] = np.where(np.isnan(line), column[hindsight], line)
