"""The one path from raw rows to a model's inputs, for training, scoring and shifts alike."""

from dataclasses import dataclass

import numpy as np

from engine.base.schema import Floats, Frozen, Integers, Mask
from engine.data.gaps import ahead, hold, interpolate, trailing_mean, window_starts
from engine.data.ordering import arrange
from engine.data.state import NO_STATE, State
from engine.data.table import Table
from engine.data.tags import Tag, encode, owners
from engine.data.timeline import Timeline, positions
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
        readings = self._read_targets(values, marks, stopped, timeline, state.part("readings"))
        marks[stopped] = Rule.STOPPED
        np.copyto(values, np.nan, where=marks.astype(bool))
        return Screened(order, positions(table)[order], timeline, values, marks, stopped, readings)

    def _read_targets(
        self, values: Floats, marks: Integers, stopped: Mask, timeline: Timeline, state: State
    ) -> Readings:
        """Leave only measurements in the targets' columns of `values`, and mark the others."""
        count = len(self.targets)
        read = values[:, -count:].copy()
        readings = Readings(read, np.zeros(read.shape, np.uint8), np.zeros(read.shape, bool))
        for at, recording in enumerate(() if timeline.independent else self.recordings):
            column = at - count
            usable = np.where(stopped | (marks[:, column] > 0), np.nan, read[:, at])
            found = recording.read(usable, timeline.clock, state.part(at))
            if len(rows := np.flatnonzero(found.marks)):
                for whole, part in zip(readings, found, strict=True):
                    whole[rows, at] = part[rows]
                values[rows, column] = found.measured[rows]
                marks[rows, column] = np.where(found.late, Rule.KEPT, found.marks)[rows]
                if self.horizon:  # An analyser at rest may look held, so only gas is no input.
                    marks[found.marks == Rule.TEST_GAS, column - count] = Rule.TEST_GAS
        return readings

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
