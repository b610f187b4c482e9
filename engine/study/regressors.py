"""The columns from which one input is estimated: the other inputs, their averages and products."""

from itertools import combinations_with_replacement, islice
from typing import Self

import numpy as np

from engine.base.arrays import inverse_spread
from engine.base.schema import Array, Floats, Frozen, Integers, Mask
from engine.data.smoothing import follow, steps_since
from engine.data.state import State
from engine.data.timeline import Timeline

_MEMORIES = (3.0, 12.0, 48.0)
_WARM_UP_STEPS = 100
_SPOILING_MEMORY, _SPOILED_SHARE = 32.0, 0.04
"""One bad row spoils no other, and a long fault about as many as a start does."""
_MOST_COLUMNS = 400
_MOST_PRODUCTS = 100
_MARGIN = 0.25
"""Of the training range. Products and averages stop there, so one wild value cannot swamp them."""


class Regressors(Frozen):
    """Standard scores, then their moving averages for each memory, then the products, then a 1."""

    tags: Array
    """The number of the tag behind each input column: a text tag has several."""
    centre: Array
    gain: Array
    low: Array
    high: Array
    """The training range, in standard scores."""
    memories: tuple[float, ...]
    pairs: Array

    @classmethod
    def fit(cls, sample: Floats, tags: Integers, linked: bool) -> Self:
        """The sample has no blank. The wider it is, the fewer kinds of column it gets."""
        centre, width = sample.mean(axis=0), sample.shape[1]
        gain = inverse_spread(sample.std(axis=0), centre)
        scores = (sample - centre) * gain
        memories = _MEMORIES if 4 * width <= _MOST_COLUMNS else _MEMORIES[1:2]
        # Plant relations bend mostly with load, so the tags that most others follow come first.
        central = np.argsort(-np.abs(scores.T @ scores).sum(axis=0), kind="stable").tolist()
        pairs = islice(combinations_with_replacement(central, 2), _MOST_PRODUCTS)
        return cls(
            tags=tags,
            centre=centre,
            gain=gain,
            low=scores.min(axis=0),
            high=scores.max(axis=0),
            memories=memories if linked and 2 * width <= _MOST_COLUMNS else (),
            pairs=np.array(list(pairs)).T,
        )

    def scores(self, x: Floats) -> Floats:
        return (x - self.centre) * self.gain

    def unscored(self, scores: Floats) -> Floats:
        """In engineering units, and no further outside the training range than one deviation."""
        scores = np.minimum(np.maximum(scores, self.low - 1), self.high + 1)
        return self.centre + scores / np.where(self.gain, self.gain, np.inf)

    def tamed(self, scores: Floats) -> Floats:
        margin = _MARGIN * (self.high - self.low)
        return np.minimum(np.maximum(scores, self.low - margin), self.high + margin)

    def of(
        self, scores: Floats, timeline: Timeline, state: State, rows: Mask | slice = slice(None)
    ) -> Floats:
        """At these rows. A blank counts as the last value before it, and nothing is estimated from
        it in its row.
        """
        scores = state.latest("scores", np.array(scores, order="F"), timeline)
        np.copyto(scores, 0, where=np.isnan(scores))
        tame = self.tamed(scores)
        averages = [follow(tame, timeline, one, state.part(f"mean {one}")) for one in self.memories]
        plain, tame = [one[rows] for one in (scores, *averages)], tame[rows]
        products = tame[:, self.pairs[0]] * tame[:, self.pairs[1]]
        return np.concatenate([*plain, products, np.ones((len(tame), 1))], axis=1)

    def spoiled(self, bad: Mask, timeline: Timeline, state: State) -> Mask:
        """These cells, and those after them whose averages they still spoil."""
        if not self.memories:
            return bad
        # A segment starts as if its first row had always held, so one bad row there lasts long.
        return bad | (follow(bad.astype(float), timeline, _SPOILING_MEMORY, state) > _SPOILED_SHARE)

    def cold(self, timeline: Timeline, state: State) -> Mask:
        """The rows whose averages have too little history."""
        starts = np.isnan(state.previous("clock", timeline.clock[:, None], timeline))
        age = steps_since(starts, timeline, state, "start")[:, 0]
        return age < _WARM_UP_STEPS * bool(self.memories)

    def sources(self) -> Integers:
        """The two tags that each column but the last is made of, which may be the same."""
        plain = np.tile(self.tags, 1 + len(self.memories))
        return np.hstack([[plain, plain], self.tags[self.pairs]])

    def averages(self) -> Mask:
        width, columns = len(self.tags), np.arange(self.sources().shape[1])
        return (width <= columns) & (columns < width * (1 + len(self.memories)))
