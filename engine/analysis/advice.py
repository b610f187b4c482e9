"""What a model expects if inputs are moved, and the best move that it can vouch for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from engine.analysis.setup import Control
from engine.base.formatting import quantity
from engine.base.language import _
from engine.base.schema import Floats
from engine.data.tags import encode
from engine.data.timeline import Timeline
from engine.model.calibration import Band
from engine.model.doubts import lacks_skill
from engine.model.model import Model
from engine.model.trust import STRANGE
from engine.optimisers.searches.arena import Arena
from engine.optimisers.searches.de import DifferentialEvolution
from engine.study.cleaner import Signals
from engine.study.recipe import Range

_SEARCH = DifferentialEvolution(population=30, iterations=40)
_PENALTY = 1000
_FRICTION = 0.05
"""The cost of a whole step, in usual errors, so that a control that hardly helps stays put."""


@dataclass(frozen=True)
class OperatingPoint:
    """One model at one row, whose `inputs` are a table of one row."""

    model: Model
    inputs: pd.DataFrame
    names: Mapping[str, str]
    """From the controls that bear on this model to its own names for them."""
    bias: Floats | float = 0
    """What is to be added to each target's estimate."""

    @cached_property
    def _x(self) -> Floats:
        return encode(self.model.cleaner.inputs, self.inputs, np.arange(1))

    def settle(self, tags: Sequence[str], values: Floats) -> tuple[list[Band], Floats]:
        """Each target's band, and the novelty, once the tags have long held each row of values."""
        cleaner, x = self.model.cleaner, np.repeat(self._x, len(values), axis=0)
        for tag, column in zip(tags, values.T, strict=True):
            if tag in self.names:
                x[:, cleaner.column_of(self.names[tag])] = column
        blank = np.full((len(x), len(cleaner.targets)), np.nan)
        signals = Signals(Timeline.of_samples(len(x)), x, blank)
        bands, novelty = self.model.calibrated.settled().bands(signals, blank)
        biases = np.broadcast_to(self.bias, len(bands))
        return [
            band._replace(corrected=cleaner.recipe.bound(tag.name).clip(band.raw + bias))
            for tag, band, bias in zip(cleaner.targets, bands, biases, strict=True)
        ], novelty

    def what_if(self, changes: Mapping[str, float]) -> tuple[list[Band], Floats]:
        """Two rows: as it is, and as changed."""
        now = self.inputs.reindex(columns=[self.names.get(tag, tag) for tag in changes]).to_numpy(
            float
        )[0]
        return self.settle(list(changes), np.array([now, list(changes.values())]))


class Goal(NamedTuple):
    target: int
    aim: Literal["lower", "raise", "hit"]
    value: float = 0

    def cost(self, estimate: Floats) -> Floats:
        return {"lower": estimate, "raise": -estimate, "hit": np.abs(estimate - self.value)}[
            self.aim
        ]


class Limit(NamedTuple):
    """A target of any sensor, which must stay within its alarm limits."""

    point: OperatingPoint
    target: int
    allowed: Range

    def breach(self, tags: Sequence[str], values: Floats) -> Floats:
        """In usual errors, with one of them kept in hand; and by leaving that model's data."""
        bands, novelty = self.point.settle(tags, values)
        margin = self.point.model.usual_error(self.target)
        estimate, low, high = bands[self.target].corrected, self.allowed.low, self.allowed.high
        over = 0 if high is None else np.maximum(estimate + margin - high, 0)
        under = 0 if low is None else np.maximum(low - estimate + margin, 0)
        return (over + under) / margin + np.maximum(novelty - 1, 0)


class Advice(NamedTuple):
    moves: dict[str, float]
    """Empty if there is nothing to advise."""
    sentence: str


def advise(
    point: OperatingPoint, goal: Goal, controls: Sequence[Control], limits: Sequence[Limit]
) -> Advice:
    """A limit that is already broken may stay so, but no move may make it worse."""
    model, tags = point.model, [control.tag for control in controls]
    relied_on = [(model, goal.target), *((one.point.model, one.target) for one in limits)]
    for other, target in relied_on:
        if lacks_skill(other, target):
            sentence = _("Nothing is suggested: the model of “{tag}” showed no skill in its test.")
            return Advice({}, sentence.format(tag=other.cleaner.targets[target].name))
    now = point.inputs[tags].to_numpy(float)
    low, high, step = np.array([(one.low, one.high, one.step) for one in controls]).T
    known, columns = model.calibrated.familiarity, [model.cleaner.column_of(tag) for tag in tags]
    lower = np.max([low, now[0] - step, known.low[columns]], axis=0)
    upper = np.min([high, now[0] + step, known.high[columns]], axis=0)
    # A control that is already more than a step outside its limits is left alone.
    lower, upper = (np.where(lower <= upper, end, now[0]) for end in (lower, upper))

    bands, novelty = point.settle(tags, now)
    if novelty[0] > STRANGE:
        return Advice({}, _("This row is too unlike the model's history for it to give advice."))
    unit, error = model.cleaner.targets[goal.target].unit, model.usual_error(goal.target)
    present, breaches = (
        goal.cost(bands[goal.target].corrected),
        [one.breach(tags, now) for one in limits],
    )

    def weigh(points: Floats) -> tuple[Floats, Floats]:
        """The gain of each move, and how far it trespasses."""
        moved, strangeness = point.settle(tags, points)
        trespass = np.maximum(strangeness - max(1, novelty[0]), 0)
        for limit, before in zip(limits, breaches, strict=True):
            trespass += np.maximum(limit.breach(tags, points) - before, 0)
        return present - goal.cost(moved[goal.target].corrected), trespass

    def objective(points: Floats) -> Floats:
        gain, trespass = weigh(points)
        effort = (np.abs(points - now) / step).sum(axis=1)
        return _PENALTY * (trespass + (trespass > 0)) + _FRICTION * effort - gain / error

    arena = Arena(objective, lower, upper, np.random.default_rng(0))
    for _step in _SEARCH.steps(arena):
        pass
    [gain], [trespass] = weigh(arena.best[None])
    facts = {"gain": quantity(max(gain, 0), unit, 2), "error": quantity(error, unit, 2)}
    if trespass > 0:
        return Advice({}, _("No move keeps within the limits and the data, so none is suggested."))
    if gain <= error and limits and (free := advise(point, goal, controls, []).moves):
        move = np.array([list(free.values())])
        pairs = zip(limits, breaches, strict=True)
        blocking = [str(one.allowed) for one, before in pairs if one.breach(tags, move) > before]
        sentence = _("Nothing is suggested: a move that gains enough would put {limits} at risk.")
        return Advice({}, sentence.format(limits="; ".join(blocking)))
    if gain <= error:
        sentence = _(
            "The best move would improve it by {gain}, which is within the model's usual error of "
            "{error}. Nothing is suggested."
        )
        return Advice({}, sentence.format(**facts))
    sentence = _(
        "These set-points should improve it by {gain}. The model's usual error is {error}."
    )
    return Advice(dict(zip(tags, arena.best.tolist(), strict=True)), sentence.format(**facts))
