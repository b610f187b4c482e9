"""How much each input jitters. One that is stuck, or drawn as a line, has stopped doing so."""

from typing import Self

import numpy as np

from engine.base.arrays import quantiles
from engine.base.schema import Array, Floats, Frozen, Mask
from engine.data.smoothing import earlier, follow
from engine.data.state import State
from engine.data.timeline import Timeline

_MEMORY = 8.0
_LOUDEST = 2
"""Of the usual jitter. A jump counts for no more, or it would hide the stillness that follows."""
_JUMP = 10
_RAREST, _MARGIN = 0.002, 0.4
_FLAT, _QUIET, _MOST_LAPSES, _MOST_LAPSED = 0.15, 0.7, 3, 0.05


class Jitter(Frozen):
    usual: Array
    """The mean size of each input's second difference, which is zero on any straight line."""
    floor: Array
    """Of the running level, as a share of that. Near zero for a tag that rests by nature."""

    @classmethod
    def fit(cls, x: Floats, timeline: Timeline) -> Self:
        bends = _bends(x, timeline, State())
        known = ~np.isnan(bends)
        clipped = np.fmin(bends, quantiles(bends, 0.95)[0])
        usual = np.where(known, clipped, 0).sum(axis=0) / known.sum(axis=0).clip(1)
        rough = cls(usual=usual, floor=np.zeros(len(usual)))
        level = rough._level(bends, timeline, State())
        for column in np.flatnonzero(level.min(axis=0) < _FLAT):
            level[_lapses(level[:, column], x[:, column]), column] = 1
        floor = _MARGIN * np.quantile(level, _RAREST, axis=0)
        return cls(usual=usual, floor=np.where(floor > 0.01, floor, 0) * (usual > 0))

    def watch(self, x: Floats, timeline: Timeline, state: State) -> tuple[Mask, Mask]:
        """The cells that are too still, and those that have just jumped."""
        bends = _bends(x, timeline, state.part("bends"))
        return self._level(
            bends, timeline, state.part("level")
        ) < self.floor, bends > _JUMP * self.usual

    def _level(self, bends: Floats, timeline: Timeline, state: State) -> Floats:
        """A blank counts as usual, and so does the start of a segment."""
        shares = np.minimum(bends / np.where(self.usual, self.usual, 1), _LOUDEST)
        return follow(np.where(np.isnan(shares), 1, shares), timeline, _MEMORY, state)


def _lapses(level: Floats, values: Floats) -> Mask:
    """The rows in which the history itself was stuck or drawn, which must not pass for normal.

    A tag that is often flat, or is so at an end of its range, rests by nature.
    """
    stretch, flat = np.cumsum(level >= _QUIET), level < _FLAT
    lapses = np.unique(stretch[flat])
    at_end = np.isin(values[flat], [np.nanmin(values), np.nanmax(values)]).mean() > 0.5
    rare = len(lapses) <= _MOST_LAPSES and flat.mean() <= _MOST_LAPSED and not at_end
    return np.isin(stretch, lapses) & rare


def _bends(x: Floats, timeline: Timeline, state: State) -> Floats:
    """Over steps of the clock, so that rows that come faster than in training give the same."""
    lines, timeline = state.with_tail(x, timeline)
    state.keep_tail(lines, timeline, 2)
    rows = np.arange(len(lines) - len(x), len(lines))
    last, before = earlier(timeline, rows, 1), earlier(timeline, rows, 2)
    by_column = lines.T  # Rows taken from `lines` would be stored by row, unlike `x`, and be slow.
    bends = np.abs(x - 2 * by_column.take(last, axis=1).T + by_column.take(before, axis=1).T)
    bends[last == before] = np.nan
    return bends
