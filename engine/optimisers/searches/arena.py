"""What all searches share: the box, the scoring, the clock and the best point ever seen."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from engine.base.language import N_
from engine.base.schema import Floats, Frozen
from engine.optimisers.searches.draws import Draws

Objective = Callable[[Floats], Floats]
"""Scores a whole population, one point per row, in one call. Lower is better."""

BoundedObjective = Callable[[Floats, Floats], Floats]
"""The objective, given a bound on each point's score. A point above its bound may score +inf."""

Polish = Callable[[Floats, int], Floats]
"""Moves each point of a population downhill for a number of epochs."""


class Arena:
    """One run of a search: its objective, box and best point. Points take the dtype of the box.

    With a budget, the clock follows evaluations instead of iterations, so that searches with
    different costs per iteration can be compared fairly.
    """

    def __init__(
        self,
        objective: Objective,
        lower: Floats,
        upper: Floats,
        rng: np.random.Generator,
        budget: int | None = None,
        polish: Polish | None = None,
        bounded: BoundedObjective | None = None,
    ) -> None:
        self.lower, self.upper, self.rng, self.polish = lower, upper, rng, polish
        self.width = upper - lower
        self.draws = Draws(rng, lower.dtype)
        self.best: Floats = (lower + upper) / 2
        self.best_score = np.inf
        self.evaluations = 0
        self.progress = 0.0
        self._objective, self._bounded, self._budget = objective, bounded, budget

    def scatter(self, count: int) -> Floats:
        """Uniform points in the box."""
        return self.lower + self.width * self.draws.uniform(count, len(self.lower))

    def opposite(self, points: Floats) -> Floats:
        """The points mirrored through the centre of the box."""
        return self.lower + self.upper - points

    def score(self, points: Floats, bounds: Floats | None = None) -> Floats:
        """Clip the points to the box in place, and score them. Any failure scores +inf.

        `bounds` are the scores to beat. Give them if a worse point's exact score is not needed.
        """
        np.maximum(points, self.lower, out=points)
        np.minimum(points, self.upper, out=points)
        if self._bounded and bounds is not None:
            scores = np.array(self._bounded(points, bounds), dtype=np.float64)
        else:
            scores = np.array(self._objective(points), dtype=np.float64)
        scores[~np.isfinite(scores)] = np.inf
        self.evaluations += len(points)
        leader = scores.argmin()
        if scores[leader] < self.best_score or self.best_score == np.inf:
            self.best, self.best_score = points[leader].copy(), float(scores[leader])
        return scores

    def descend(self, points: Floats, epochs: int) -> Floats:
        """Polish the points, if the problem has a gradient. Each epoch costs an evaluation."""
        if self._budget:
            # Half of what is left at most, so that a small budget still buys a search.
            epochs = min(epochs, (self._budget - self.evaluations) // (2 * len(points)))
        if self.polish is None or epochs < 1:
            return points
        self.evaluations += epochs * len(points)
        return np.array(self.polish(points, epochs), dtype=points.dtype)

    def clock(self, iterations: int) -> Iterator[float]:
        """The share of the run that has passed, once per iteration."""
        done = 0
        while self.progress < 1:
            yield self.progress
            done += 1
            spent = self.evaluations / self._budget if self._budget else done / iterations
            self.progress = min(spent, 1.0)


PopulationSize = Annotated[
    int,
    Field(ge=8, le=1000, title=N_("Population"), description=N_("Candidates searched at once.")),
]
Iterations = Annotated[
    int, Field(ge=1, le=100_000, title=N_("Iterations"), description=N_("Moves of the population."))
]


class Search(Frozen):
    """A search's settings and its moves."""

    summary: ClassVar[str]

    population: PopulationSize = 40
    iterations: Iterations = 100

    @abstractmethod
    def steps(self, arena: Arena) -> Iterator[None]:
        """Search, pausing after each iteration: the caller owns the loop and reads the arena."""
