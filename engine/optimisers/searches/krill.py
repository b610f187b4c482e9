"""The krill herd (Gandomi and Alavi), with a stand-in for A-KH's amelioration."""

from collections.abc import Iterator

import numpy as np

from engine.base.language import N_
from engine.base.schema import Floats
from engine.optimisers.searches.arena import Arena, Iterations, PopulationSize, Search
from engine.optimisers.searches.forces import Forces
from engine.optimisers.searches.population import Population
from engine.optimisers.searches.weighing import fitness, shares, standings

NEIGHBOURS = 4
INDUCED_SPEED = 0.01
FORAGING_SPEED = 0.02
DIFFUSION_SPEED = 0.005


class KrillHerd(Search):
    summary = N_("The krill herd's candidates drift towards good neighbours and the herd's food.")

    population: PopulationSize = 100
    iterations: Iterations = 500

    def steps(self, arena: Arena) -> Iterator[None]:
        herd, draws = Population.opposed(arena, self.population), arena.draws
        food = Population(arena, arena.best[None].copy(), np.array([np.inf]))
        # Induced and foraging motion fade at the same rate, so one array carries their sum.
        motion = np.zeros_like(herd.points)
        for share in arena.clock(self.iterations):
            food.try_points(shares(fitness(herd.scores)).astype(motion.dtype)[None] @ herd.points)
            # Food worse than every krill pulls none, and must not stretch the scale.
            food_score = min(food.scores[0], herd.scores.max())
            levels = standings(np.append(herd.scores, [food_score, arena.best_score]))
            motion *= 0.9 - 0.8 * share
            motion += _pulls(herd, food, levels, share)
            diffusion = DIFFUSION_SPEED * (1 - share) * draws.signed(*motion.shape)
            copied = draws.uniform(*motion.shape) < 0.2 * (1 - levels[:-2, None])
            donors = herd.points[draws.indices(self.population, self.population)]
            crossed = np.where(copied, donors, herd.points)
            herd.try_points(crossed + 0.5 * arena.width.mean() * (motion + diffusion))
            yield


def _pulls(herd: Population, food: Population, levels: Floats, share: float) -> Floats:
    """`levels` and the columns below run over the krill, the food and the best point."""
    arena, count = herd.arena, len(herd.points)
    forces = Forces(herd.points, np.vstack([herd.points, food.points, arena.best]))
    distances = forces.distances[:, :count]
    near = distances < distances.sum(axis=1, keepdims=True) / (5 * (count - 1))
    np.fill_diagonal(near, False)
    near &= near.cumsum(axis=1) <= NEIGHBOURS

    strengths = levels[:count, None] - levels
    strengths[:, :count] *= INDUCED_SPEED * near
    strengths[:, -2] = FORAGING_SPEED * 2 * (1 - share) * np.maximum(strengths[:, -2], 0)
    strengths[:, -1] *= INDUCED_SPEED * 2 * (1 + share * arena.draws.uniform(count))
    return forces.total(strengths)
