"""The one path from raw rows to a model's inputs, for training, scoring and shifts alike."""

from dataclasses import dataclass

import numpy as np

from engine.cleaning.gaps import ahead, hold, interpolate, trailing_mean
from engine.cleaning.recipe import Recipe, Rule
from engine.schema import Floats, Frozen, Integers, Mask
from engine.table import Table
from engine.tags import Tag, encode, numbers, owners, state_names
from engine.timeline import Timeline, arrange, positions


@dataclass(frozen=True)
class Screened:
    """Rows in time order, with the inputs' columns and then the targets'."""

    order: Integers
    """The file's row behind each row."""
    timeline: Timeline
    values: Floats
    """NaN wherever a rule has struck the value."""
    marks: Integers
    """The Rule that struck each value."""
    stopped: Mask
    timeless: Mask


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

    @property
    def columns(self) -> list[Tag]:
        return owners(self.inputs + self.targets)

    @property
    def needed(self) -> list[Tag]:
        """The tags that a shift must hold."""
        return list(dict.fromkeys(self.inputs + self.conditions))

    def column_of(self, name: str) -> int:
        return [tag.name for tag in self.columns].index(name)

    def screen(self, table: Table) -> Screened:
        """Apply the rules that need no statistics. The table must hold every tag by name."""
        order, timeline = arrange(table, self.step)
        values = encode(self.inputs + self.targets, table.values, order)
        marks = np.where(np.isnan(values), np.uint8(Rule.MISSING), np.uint8(Rule.KEPT))
        limits = {limit.tag: limit for limit in self.recipe.limits}
        for index, tag in enumerate(self.columns):
            if tag.name in limits:
                marks[limits[tag.name].excludes(values[:, index]), index] = Rule.LIMITS
        stopped = self._stopped(table, order, timeline)
        marks[stopped] = Rule.STOPPED
        values[marks != Rule.KEPT] = np.nan
        timeline = timeline.cut_before(np.diff(stopped, prepend=stopped[:1]))
        return Screened(order, timeline, values, marks, stopped, np.isnan(positions(table)[order]))

    def finish(self, values: Floats, timeline: Timeline, hindsight: Mask | None = None) -> Signals:
        """Fill and average. Only rows with `hindsight` are interpolated, from one another."""
        recipe, split = self.recipe, values.shape[1] - len(self.targets)
        if recipe.mean_rows > 1 or np.isnan(values[:, :split]).any():
            values = values.copy(order="F")
        if recipe.fill != "drop" and not self.independent:
            for index in np.flatnonzero(np.isnan(values[:, :split]).any(axis=0)):
                column = values[:, index]
                filled = hold(column, timeline, recipe.fill_rows)
                if recipe.fill == "interpolate" and hindsight is not None:
                    line = interpolate(column[hindsight], timeline[hindsight], recipe.fill_rows)
                    filled[hindsight] = np.where(np.isnan(line), filled[hindsight], line)
                column[:] = filled
        if recipe.mean_rows > 1:
            for column in values.T:
                column[:] = trailing_mean(column, timeline, recipe.mean_rows)
        x, y = values[:, :split], values[:, split:]
        if self.independent:
            timeline = Timeline.of_samples(len(timeline))
        return Signals(timeline, x, ahead(y, timeline, self.horizon) if self.horizon else y)

    def _stopped(self, table: Table, order: Integers, timeline: Timeline) -> Mask:
        stopped = np.zeros(len(order), dtype=bool)
        for condition in self.recipe.running:
            column = table.values[condition.tag]
            if condition.states:
                fails = ~state_names(column).isin(condition.states).to_numpy()
            else:
                fails = condition.excludes(numbers(column))
            state = np.where(column.isna(), np.nan, fails)[order]
            # A unit whose load reads "Shutdown" stays as it was last seen.
            stopped |= (state if self.independent else hold(state, timeline)) == 1
        return stopped
