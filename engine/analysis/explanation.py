"""What a model does with each tag, found by asking it. This is no proof of cause."""

from functools import cached_property
from heapq import nlargest

import numpy as np
import pandas as pd

from engine.base.arrays import in_runs
from engine.base.schema import Floats, Integers
from engine.data.tags import owners
from engine.data.timeline import Timeline
from engine.model.model import Model
from engine.study.bounds import bounded
from engine.study.cleaner import Signals

MOST_DRIVERS = 15
_MOST_TRIED_SINGLY = 100
_ROWS_TO_TRY = 40_000
_BACKGROUND_ROWS = 40
_CURVE_POINTS = 25
_LONGEST_STEP = 1000
_SETTLED = 0.02


class Explanation:
    """Of one target, over the given rows of history, which have no blank."""

    def __init__(self, model: Model, history: Signals, rows: Integers, target: int) -> None:
        self._model, self._target = model, target
        count = int(np.clip(_ROWS_TO_TRY // len(model.cleaner.inputs), 200, 2000))
        sample = history[in_runs(rows, count)]
        self._x, self._timeline = sample.x, Timeline.of_clock(sample.timeline.clock)
        self._spread_out = history.x[rows[:: 1 + len(rows) // 2000]]

    @cached_property
    def importance(self) -> pd.Series:
        """How far the estimate moves (RMS) when a tag, with all its history, comes from another
        period. Largest first.

        Of very many tags, groups are tried first, and then only the members of the strongest.
        """
        names = np.array([tag.name for tag in owners(self._model.cleaner.inputs)])
        usual = self._estimate(self._x, self._timeline)
        elsewhere = np.roll(self._x, len(self._x) * 3 // 7, axis=0)

        def effect(tags: list[str]) -> float:
            x = np.where(np.isin(names, tags), elsewhere, self._x)
            return float(np.sqrt(np.mean((self._estimate(x, self._timeline) - usual) ** 2)))

        tags = list(dict.fromkeys(names.tolist()))
        if len(tags) > _MOST_TRIED_SINGLY:
            # Dealt out in turn, since neighbours in a file are often twins that offset each other.
            count = round(np.sqrt(len(tags) * MOST_DRIVERS))
            groups = nlargest(MOST_DRIVERS, (tags[n::count] for n in range(count)), key=effect)
            tags = [tag for group in groups for tag in group]
        return pd.Series({tag: effect([tag]) for tag in tags}).sort_values(ascending=False)

    def response_curve(self, tag: str) -> pd.Series:
        """The settled estimate over a tag's range, as the mean over many states of the others."""
        column, history = self._model.cleaner.column_of(tag), self._spread_out
        low, high = np.quantile(history[:, column], [0.01, 0.99])
        values = np.linspace(low, high, _CURVE_POINTS)
        states = history[:: 1 + len(history) // _BACKGROUND_ROWS]
        x = np.tile(states, (len(values), 1))
        x[:, column] = np.repeat(values, len(states))
        settled = self._estimate(x, Timeline.of_samples(len(x)))
        return pd.Series(settled.reshape(len(values), -1).mean(axis=1), values)

    def step_response(self, tag: str) -> tuple[float, pd.Series]:
        """A step of one standard deviation from a typical state, and the estimate's change in
        each row after it, until that has settled.
        """
        column, history = self._model.cleaner.column_of(tag), self._spread_out
        scores = (history - np.median(history, axis=0)) / (history.std(axis=0) + 1e-100)
        x = np.tile(history[np.abs(scores).sum(axis=1).argmin()], (_LONGEST_STEP, 1))
        step = float(history[:, column].std())
        x[0, column] -= step / 2
        x[1:, column] += step / 2
        change = self._estimate(x, Timeline.of_clock(np.arange(float(len(x)))))
        change -= change[0]
        moving = np.flatnonzero(np.abs(change - change[-1]) >= _SETTLED * np.abs(change).max())
        end = min(len(change), 10 + moving.max(initial=0) * 5 // 4)
        return step, pd.Series(change[:end], np.arange(end) - 1)

    def _estimate(self, x: Floats, timeline: Timeline) -> Floats:
        estimate = self._model.calibrated.estimator.estimate(x, timeline)
        return bounded(self._model.cleaner, estimate.mean)[:, self._target]
