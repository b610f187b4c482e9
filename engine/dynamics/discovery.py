"""Features and delays, learned from some rows of a lesson."""

import numpy as np

from engine.dynamics.features import Features, Products, Scores, Stage
from engine.dynamics.filters import Term, apply_terms
from engine.dynamics.regression import SLOW, ridge
from engine.dynamics.selection import choose_terms, main_responses
from engine.learning.lesson import Lesson
from engine.networks.sample import inverse_spread
from engine.schema import Floats, Integers

_HISTORY = 4000
"""Steps. Even the slowest terms of three stages in a row have forgotten what lies further back."""
_FORGOTTEN = 10
"""Response times."""


def excerpt(lesson: Lesson, rows: Integers) -> tuple[Lesson, Integers]:
    """Only these rows and the history that bears on them, and the rows' places in that."""
    given = (dead + _FORGOTTEN * slow for _column, (dead, slow) in lesson.delays)
    clock, every = lesson.timeline.clock, np.arange(rows[-1] + 1)
    until_next = clock[rows[rows.searchsorted(every)]] - clock[every]
    kept = np.flatnonzero(until_next <= _HISTORY + max(given, default=0))
    part = Lesson(lesson.x[kept], lesson.y[kept], lesson.timeline[kept], [], lesson.delays)
    return part, kept.searchsorted(rows)


class Discovery:
    """Everything here is learned from `rows`; other rows serve only as their history."""

    def __init__(self, lesson: Lesson, rows: Integers) -> None:
        x = lesson.x[rows]
        centre = x.mean(axis=0)
        gain = inverse_spread(x.std(axis=0), centre)
        self._scores = Scores(centre=centre, gain=gain, given=lesson.delays)
        self._rows, self._timeline = rows, lesson.timeline[: rows[-1] + 1]
        self._x = self._scores.of(lesson.x[: rows[-1] + 1], self._timeline)
        self._y = (lesson.y - lesson.y[rows].mean(axis=0)) / (lesson.y[rows].std(axis=0) + 1e-100)
        self._given = [term.column for term in lesson.delays]

    def shared_features(self) -> Features:
        """One stage, with the terms of all the targets."""
        terms = [term for y in self._y.T for term in self._choose(self._x, y, self._given)]
        return Features(scores=self._scores, stages=(Stage(terms=tuple(dict.fromkeys(terms))),))

    def staged_features(self, target: int, depth: int) -> Features:
        y, rows, signals = self._y[:, target], self._rows, self._x
        terms = self._choose(signals, y, self._given)
        inputs = tuple(dict.fromkeys(term.column for term in terms))
        given = [index for index, column in enumerate(inputs) if column in self._given]
        stages = []
        for _stage in range(depth - 1):
            applied = apply_terms(terms, signals, self._timeline)
            slopes, intercept = ridge(applied[rows], y[rows], 1e-4, SLOW)
            products = Products(
                inputs=inputs, slopes=slopes, intercept=intercept, limits=np.empty(0)
            )
            factors = products.factors(self._x[rows], applied[rows])
            limits = np.array([factors.min(axis=0), factors.max(axis=0)])
            products = products.model_copy(update={"limits": limits})
            stages.append(Stage(terms=tuple(terms), products=products))
            signals = products.signals(self._x, applied)
            terms = self._choose(signals, y, given)
        return Features(scores=self._scores, stages=(*stages, Stage(terms=tuple(terms))))

    def delays(self, target: int, most: int) -> list[Term]:
        """The main response to each input that matters, strongest first."""
        y = self._y[:, target]
        terms = self._choose(self._x, y, self._given)
        found = main_responses(terms, self._x, y, self._timeline, self._rows, most)
        given = dict(self._scores.given)
        return [Term(column, given.get(column, response)) for column, response in found]

    def _choose(self, signals: Floats, y: Floats, given: list[int]) -> list[Term]:
        return choose_terms(signals, y, self._timeline, self._rows, given)
