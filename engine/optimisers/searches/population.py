"""Points kept with their scores, and the greedy rule that most searches apply to them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.base.schema import Floats, Integers, Mask
from engine.optimisers.searches.arena import Arena


@dataclass
class Population:
    arena: Arena
    points: Floats
    scores: Floats

    @classmethod
    def at(cls, arena: Arena, points: Floats, bounds: Floats | None = None) -> Self:
        return cls(arena, points, arena.score(points, bounds))

    @classmethod
    def scattered(cls, arena: Arena, count: int) -> Self:
        return cls.at(arena, arena.scatter(count))

    @classmethod
    def opposed(cls, arena: Arena, count: int) -> Self:
        """The better half of uniform points and their opposites."""
        points = arena.scatter(count)
        return cls.at(arena, np.vstack([points, arena.opposite(points)])).ranked()[:count]

    def __getitem__(self, rows: slice | Integers) -> Self:
        """Some of the members. As in NumPy, a slice shares its memory with the whole."""
        return type(self)(self.arena, self.points[rows], self.scores[rows])

    def ranked(self) -> Self:
        """A copy with the best first."""
        return self[self.scores.argsort(kind="stable")]

    def joined(self, other: Self) -> Self:
        points = np.concatenate([self.points, other.points])
        return type(self)(self.arena, points, np.concatenate([self.scores, other.scores]))

    def move(self, points: Floats) -> None:
        """Go to these points, for better or worse."""
        self.scores[:] = self.arena.score(points)
        self.points[:] = points

    def try_points(self, trials: Floats) -> Mask:
        """Score one trial per member. Each replaces its member if better; say which did."""
        return self.keep_better(self.at(self.arena, trials, self.scores))

    def keep_better(self, trials: Self) -> Mask:
        won = trials.scores < self.scores
        self.points[won] = trials.points[won]
        np.minimum(self.scores, trials.scores, out=self.scores)
        return won

    def try_for_best(self, trials: Floats) -> None:
        """Score the trials. The best of them replaces the best member if better."""
        best = self.scores.argmin()
        self[best : best + 1].keep_better(self.at(self.arena, trials).ranked()[:1])

    def insert_best(self, row: int | np.intp) -> None:
        """Overwrite a member with the best point ever seen."""
        self.points[row], self.scores[row] = self.arena.best, self.arena.best_score
