"""Features and delays, learned from some rows of a training set."""

import numpy as np

from engine.base.arrays import inverse_spread
from engine.base.schema import Floats, Integers
from engine.features.filters import Term, apply_terms
from engine.features.regression import SLOW, prewhitened_ridge
from engine.features.selection import LONGEST_ON_GRID, choose_terms, main_responses
from engine.features.stages import Features, Products, Stage, Standardiser
from engine.features.training_set import TrainingSet

_HISTORY = 4000
"""In sampling steps. Older rows affect neither three stages of slow terms nor a long dead time."""
_SETTLED = 10  # response times, after which a filter has forgotten its start


def excerpt(data: TrainingSet, rows: Integers) -> tuple[TrainingSet, Integers]:
    """The data cut down to these rows and the history they need, and the rows' new indices."""
    given = (dead + _SETTLED * lag for _column, (dead, lag) in data.delays)
    clock, every = data.timeline.clock, np.arange(rows[-1] + 1)
    until_next = clock[rows[rows.searchsorted(every)]] - clock[every]
    kept = np.flatnonzero(until_next <= _HISTORY + max(given, default=0))
    cut = TrainingSet(data.x[kept], data.y[kept], data.timeline[kept], [], data.delays)
    return cut, kept.searchsorted(rows)


class Discovery:
    """Everything here is learned from `rows`; other rows serve only as their history."""

    def __init__(self, data: TrainingSet, rows: Integers) -> None:
        x = data.x[rows]
        centre = x.mean(axis=0)
        gain = inverse_spread(x.std(axis=0), centre)
        self._scores = Standardiser(centre=centre, gain=gain, given=data.delays)
        self._rows, self._timeline = rows, data.timeline[: rows[-1] + 1]
        self._x = self._scores.of(data.x[: rows[-1] + 1], self._timeline)
        self._y = (data.y - data.y[rows].mean(axis=0)) / (data.y[rows].std(axis=0) + 1e-100)
        self._given = [term.column for term in data.delays]

    def shared_features(self) -> Features:
        """One stage, with the terms of all the targets."""
        terms = [term for y in self._y.T for term in self._choose(self._x, y, self._given)]
        return Features(scores=self._scores, stages=(Stage(terms=tuple(dict.fromkeys(terms))),))

    def staged_features(self, target: int, depth: int) -> Features:
        """`depth` stages. Each after the first chooses among products of the one before."""
        y, rows, signals = self._y[:, target], self._rows, self._x
        terms = self._choose(signals, y, self._given)
        inputs = tuple(dict.fromkeys(term.column for term in terms))
        given = [index for index, column in enumerate(inputs) if column in self._given]
        # A long dead time that shows only in a product is more likely chance.
        far = any(term.response.dead_time > LONGEST_ON_GRID for term in terms)
        stages = []
        for _stage in range(depth - 1):
            applied = apply_terms(terms, signals, self._timeline)
            slopes, intercept = prewhitened_ridge(applied[rows], y[rows], 1e-4, SLOW)
            products = Products(
                inputs=inputs, slopes=slopes, intercept=intercept, limits=np.empty(0)
            )
            factors = products.factors(self._x[rows], applied[rows])
            limits = np.array([factors.min(axis=0), factors.max(axis=0)])
            products = products.model_copy(update={"limits": limits})
            stages.append(Stage(terms=tuple(terms), products=products))
            signals = products.signals(self._x, applied)
            terms = self._choose(signals, y, given, far)
        return Features(scores=self._scores, stages=(*stages, Stage(terms=tuple(terms))))

    def delays(self, target: int, most: int) -> list[Term]:
        """The main response to each input that matters, strongest first."""
        y = self._y[:, target]
        terms = self._choose(self._x, y, self._given)
        found = main_responses(terms, self._x, y, self._timeline, self._rows, most)
        given = dict(self._scores.given)
        return [Term(column, given.get(column, response)) for column, response in found]

    def _choose(self, signals: Floats, y: Floats, given: list[int], far: bool = True) -> list[Term]:
        return choose_terms(signals, y, self._timeline, self._rows, given, far)
