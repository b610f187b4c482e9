"""The grey wolf optimiser (Mirjalili)."""

from collections.abc import Iterator

import numpy as np

from engine.base.language import N_
from engine.base.schema import Floats
from engine.optimisers.searches.arena import Arena, Search
from engine.optimisers.searches.population import Population

LEADERS = 3


class GreyWolf(Search):
    summary = N_("The grey wolf search closes in on the three best candidates found so far.")

    def steps(self, arena: Arena) -> Iterator[None]:
        wolves = self.settle(arena, arena.scatter(self.population))
        leaders = Leaders(Population.at(arena, wolves))
        for share in arena.clock(self.iterations):
            wolves = self.settle(arena, leaders.encircle(wolves, share))
            leaders.try_points(wolves)
            yield

    def settle(self, arena: Arena, points: Floats) -> Floats:
        """Where wolves that aim at these points land."""
        return points


class Leaders:
    """The three best distinct points seen, archived because the wolves that found them move on."""

    def __init__(self, pack: Population) -> None:
        self._leaders = pack[:0]
        self.update(pack)

    def update(self, pack: Population) -> None:
        candidates = self._leaders.joined(pack)
        distinct: dict[bytes, int] = {}
        for row in candidates.scores.argsort(kind="stable"):
            distinct.setdefault(candidates.points[row].tobytes(), row)
            if len(distinct) == LEADERS:
                break
        self._leaders = candidates[np.array(list(distinct.values()))]

    def try_points(self, wolves: Floats) -> None:
        """Score the wolves. Those that beat the last of the leaders take their places."""
        scores = self._leaders.scores
        bound = scores[-1] if len(scores) == LEADERS else np.inf
        self.update(Population.at(self._leaders.arena, wolves, np.full(len(wolves), bound)))

    def encircle(self, points: Floats, share: float) -> Floats:
        """The mean over the leaders L of L - a*V*|2*U*L - x|, with a falling from 2 to 0."""
        leaders, draws = self._leaders.points, self._leaders.arena.draws
        gaps = draws.uniform(len(leaders), *points.shape)
        gaps *= 2 * leaders[:, None]
        gaps -= points
        np.abs(gaps, out=gaps)
        gaps *= draws.signed(*gaps.shape)
        return (leaders.sum(axis=0) - 2 * (1 - share) * gaps.sum(axis=0)) / len(leaders)
