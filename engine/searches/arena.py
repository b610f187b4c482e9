"""What all searches share: the box, the scoring, the clock and the best point ever seen."""

from abc import abstractmethod
from collections.abc import Callable, Iterator

import numpy as np
from pydantic import Field

from engine.language import N_
from engine.schema import Floats, Frozen

Objective = Callable[[Floats], Floats]
"""Scores a whole population, one point per row, in one call. Lower is better."""

Polish = Callable[[Floats, int], Floats]
"""Moves each point of a population downhill for a number of epochs."""


class Arena:
    """A problem being searched. Points take the dtype of the bounds.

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
    ) -> None:
        self.lower, self.upper, self.rng, self.polish = lower, upper, rng, polish
        self.best: Floats = (lower + upper) / 2
        self.best_score = np.inf
        self.evaluations = 0
        self.progress = 0.0
        self._objective, self._budget = objective, budget

    def scatter(self, count: int) -> Floats:
        """Uniform points in the box."""
        shares = self.rng.random((count, len(self.lower))).astype(self.lower.dtype)
        return self.lower + (self.upper - self.lower) * shares

    def score(self, points: Floats) -> Floats:
        """Clip the points to the box in place, and score them."""
        np.clip(points, self.lower, self.upper, out=points)
        scores = np.asarray(self._objective(points), dtype=np.float64)
        scores = np.where(np.isfinite(scores), scores, np.inf)
        self.evaluations += len(points)
        leader = scores.argmin()
        if scores[leader] < self.best_score:
            self.best, self.best_score = points[leader].copy(), float(scores[leader])
        return scores

    def clock(self, iterations: int) -> Iterator[float]:
        """The share of the run that has passed, once per iteration."""
        done = 0
        while self.progress < 1:
            yield self.progress
            done += 1
            self.progress = self.evaluations / self._budget if self._budget else done / iterations


class Search(Frozen):
    """A search's settings and its moves."""

    population: int = Field(
        40, ge=8, le=1000, title=N_("Population"), description=N_("Candidates searched at once.")
    )
    iterations: int = Field(
        100, ge=1, le=100_000, title=N_("Iterations"), description=N_("Moves of the population.")
    )

    @abstractmethod
    def steps(self, arena: Arena) -> Iterator[None]:
        """Search, pausing after each iteration: the caller owns the loop and reads the arena."""
