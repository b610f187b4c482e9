"""A search over a network's weights: its box, its budget and its convergence curve."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from pydantic import Field, SerializeAsAny

from engine.base.errors import InputError
from engine.base.language import N_, _
from engine.base.schema import Floats, Frozen
from engine.networks.network import Network
from engine.optimisers.curve import Point
from engine.optimisers.searches.arena import Arena, BoundedObjective, Polish, Search
from engine.training.methods.network_method import Problem

_SEARCHED = N_("The search ran to its end, and its best weights were kept.")
_UNIT_WORK = 16  # a hidden unit costs as much time and memory as this many weights
_MOST_NUMBERS = 12_000_000  # in a population; a search needs up to a hundred bytes for each
_MOST_WORK = 5e13  # multiplications
_MOVE_ROWS = 250  # moving a candidate takes as long as scoring it on so many rows


class Evaluation(NamedTuple):
    """A candidate's score in the search, and its mean squared errors."""

    score: float
    error: float
    validation_error: float

    @property
    def curve_point(self) -> Point:
        return Point("search", math.sqrt(self.error), math.sqrt(self.validation_error))


@dataclass(frozen=True)
class SearchSpace(ABC):
    """How the points of a search stand for networks, and how they are scored."""

    network: Network

    @property
    def footprint(self) -> int:
        """About how many numbers a candidate holds, and multiplies for each row."""
        return self.network.size + self.network.hidden * _UNIT_WORK

    def box(self, weight_limit: float, bias_limit: float) -> tuple[Floats, Floats]:
        return self.network.box(weight_limit, bias_limit)

    @abstractmethod
    def scores(self, problem: Problem, points: Floats) -> Floats: ...

    @abstractmethod
    def evaluate(self, problem: Problem, point: Floats) -> Evaluation: ...

    def polish(self, problem: Problem) -> Polish | None:
        return None

    def bounded(self, problem: Problem) -> BoundedObjective | None:
        return None


class Searching(Frozen):
    search: SerializeAsAny[Search]
    evaluations: int | None = Field(
        None,
        ge=100,
        le=10_000_000,
        title=N_("Evaluation budget"),
        description=N_(
            "End the search after trying this many candidates, whatever the iterations, "
            "so that searches can be compared at equal cost."
        ),
    )
    weight_limit: float = Field(
        1,
        ge=0.1,
        le=100,
        title=N_("Weight limit"),
        description=N_("The search keeps weights between plus and minus this."),
    )
    bias_limit: float = Field(
        1,
        ge=0.1,
        le=100,
        title=N_("Bias limit"),
        description=N_("The search keeps biases between plus and minus this."),
    )
    search_rows: int | None = Field(
        2000,
        ge=100,
        le=2_000_000,
        title=N_("Rows for the search"),
        description=N_(
            "Candidates are compared on this many training rows, drawn at random, and each new "
            "leader is checked on more of them. Leave empty to compare on every row."
        ),
    )

    def run(self, space: SearchSpace, problem: Problem, cost_after: float = 0) -> Floats:
        """Search on a few rows, evaluate each new leader on more, and give the best of those.

        `cost_after` is the work that follows, in passes of one candidate over the subsample.
        """
        few = problem.thinned(self.search_rows)
        many = max(few, problem.subsample, key=lambda rows: len(rows.train))
        rows = self._rows_scored(len(few.train), len(many.train))
        self._check(space, rows)
        problem.monitor.begin(rows / len(problem.subsample.train), cost_after)
        arena = Arena(
            partial(space.scores, few),
            *space.box(self.weight_limit, self.bias_limit),
            problem.rng,
            self.evaluations,
            space.polish(few),
            space.bounded(few),
        )
        best, best_evaluation, leading_score = arena.best, None, None
        for _iteration in self.search.steps(arena):
            if arena.best_score != leading_score:
                leading_score, evaluation = arena.best_score, space.evaluate(many, arena.best)
                if best_evaluation is None or evaluation.score < best_evaluation.score:
                    best, best_evaluation = arena.best, evaluation
            problem.monitor.advance(arena.progress, best_evaluation and best_evaluation.curve_point)
        problem.monitor.evaluations, problem.monitor.stop = arena.evaluations, _SEARCHED
        return best

    def _rows_scored(self, compared: int, checked: int) -> float:
        """An estimate for the whole search, if every other iteration brings a new leader."""
        population = self.search.population
        evaluations = self.evaluations or 1.5 * population * self.search.iterations
        return evaluations * (_MOVE_ROWS + compared + 0.5 * checked / population)

    def _check(self, space: SearchSpace, rows: float) -> None:
        """Settings that are each within their range may still be too costly together."""
        if (most := _MOST_NUMBERS // space.footprint) < self.search.population:
            raise InputError(
                _(
                    "A population of {population:,} networks of this size needs too much memory: "
                    "at most {most:,} fit. Lower the population or the number of hidden units."
                ).format(population=self.search.population, most=most)
            )
        if (excess := rows * space.footprint / _MOST_WORK) > 1:
            raise InputError(
                _(
                    "This search would take hours: it is {excess:,.1f} times the largest allowed. "
                    "Lower the population, the iterations or evaluation budget, the rows for the "
                    "search or the number of hidden units."
                ).format(excess=max(excess, 1.1))
            )
