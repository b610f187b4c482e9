"""The inputs' history as columns that a static predictor can use."""

from collections.abc import Iterator
from functools import cache
from typing import Literal

import numpy as np

from engine.base.arrays import tile_slices
from engine.base.schema import Array, Floats, Frozen, Integers
from engine.data.state import NO_STATE, State
from engine.data.timeline import Timeline
from engine.features.filters import Term, apply_terms

View = Literal["inputs", "terms", "both", "products", "refined"]
"""The inputs as they stand; the first stage's terms; those two together; and the second and the
third stage's terms, which may be delayed products of inputs.
"""
FACTOR_INPUTS = 4
_pairs = cache(np.triu_indices)


class Standardiser(Frozen):
    """Raw inputs as standard scores without blanks, after the delays that the engineer has set."""

    centre: Array
    gain: Array
    given: tuple[Term, ...]

    def of(self, x: Floats, timeline: Timeline, state: State = NO_STATE) -> Floats:
        # A row with a blank is not predicted, but the filters must run through it.
        scores = state.latest("scores", np.asfortranarray((x - self.centre) * self.gain), timeline)
        np.copyto(scores, 0, where=np.isnan(scores))
        given = apply_terms(self.given, scores, timeline, state.part("given"))
        scores[:, [term.column for term in self.given]] = given
        return scores


class Products(Frozen):
    """The next stage's signals: the inputs that mattered, and the pairwise products of the
    strongest few and a linear estimate, which stands for the state of the plant.
    """

    inputs: tuple[int, ...]
    slopes: Array
    intercept: float
    limits: Array
    """The factors' training range, which keeps their products from running away."""

    def factors(self, scores: Floats, terms: Floats) -> Floats:
        strongest = scores[:, self.inputs[:FACTOR_INPUTS]]
        return np.column_stack([strongest, terms @ self.slopes + self.intercept])

    def signals(self, scores: Floats, terms: Floats) -> Floats:
        factors = self.factors(scores, terms).clip(*self.limits)
        left, right = _pairs(factors.shape[1])
        return np.column_stack([scores[:, self.inputs], factors[:, left] * factors[:, right]])


class Stage(Frozen):
    terms: tuple[Term, ...]
    products: Products | None = None
    """None in the last stage."""


class Features(Frozen):
    scores: Standardiser
    stages: tuple[Stage, ...]

    def views(
        self, x: Floats, timeline: Timeline, rows: Integers, state: State = NO_STATE
    ) -> dict[View, Floats]:
        """At these rows only, though every row before them is their history."""
        scores = self.scores.of(x, timeline, state)
        stages, count = self._terms(scores, timeline, state), len(self.stages[0].terms)
        both = np.empty((len(rows), count + scores.shape[1]))
        views: dict[View, Floats] = {"terms": both[:, :count], "inputs": both[:, count:]}
        _gather(next(stages), rows, views["terms"])
        _gather(scores, rows, views["inputs"])
        later: tuple[View, ...] = ("products", "refined")
        views |= {name: terms[rows] for name, terms in zip(later, stages, strict=False)}
        return views | {"both": both}

    def _terms(self, scores: Floats, timeline: Timeline, state: State) -> Iterator[Floats]:
        signals = scores
        for number, stage in enumerate(self.stages):
            yield (terms := apply_terms(stage.terms, signals, timeline, state.part(number)))
            if stage.products:
                signals = stage.products.signals(scores, terms)


def _gather(source: Floats, rows: Integers, into: Floats) -> None:
    """into[:] = source[rows], without a second copy of a long table."""
    for tile in tile_slices(len(rows), 1 + source.shape[1]):
        into[tile] = source[rows[tile]]
