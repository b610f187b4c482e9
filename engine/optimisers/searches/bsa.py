"""The bird swarm algorithm (Meng), foraging as quantum PSO does, as a stand-in for QBSA."""

from collections.abc import Iterator

import numpy as np

from engine.base.language import N_
from engine.base.schema import Floats
from engine.optimisers.searches.arena import Arena, Iterations, PopulationSize, Search
from engine.optimisers.searches.population import Population
from engine.optimisers.searches.weighing import capped, shares

FLY_EVERY = 10
MAX_EXPONENT = 30  # Far enough to leave any box, and short of overflowing float32.


class QuantumBirds(Search):
    summary = N_("The bird swarm's candidates forage, keep watch and now and then fly elsewhere.")

    population: PopulationSize = 100
    iterations: Iterations = 500

    def steps(self, arena: Arena) -> Iterator[None]:
        bests = Population.scattered(arena, self.population)
        birds = bests.points.copy()
        for done, share in enumerate(arena.clock(self.iterations), start=1):
            if done % FLY_EVERY == 0:
                birds = _fly(birds, bests)
            else:
                chance, appetite = arena.draws.uniform(2, self.population, 1)
                foraging = chance < 0.8 + 0.2 * appetite
                birds = np.where(foraging, _forage(birds, bests, share), _watch(birds, bests))
            bests.try_points(birds)
            yield


def _forage(birds: Floats, bests: Population, share: float) -> Floats:
    arena = bests.arena
    mix, side, reach = arena.draws.uniform(3, *birds.shape)
    leaps = (1 - 0.5 * share) * np.abs(bests.points.mean(axis=0) - birds) * np.log(reach)
    return arena.best + mix * (bests.points - arena.best) + np.copysign(leaps, side - 0.5)


def _watch(birds: Floats, bests: Population) -> Floats:
    draws, count = bests.arena.draws, len(birds)
    scores = capped(bests.scores)
    burdens = count * shares(scores - min(scores.min(), 0)).astype(birds.dtype)[:, None]
    others = draws.partners(count)[0]
    rivalry = np.sign(burdens - burdens[others]) * burdens[others]
    to_centre = np.exp(-burdens) * draws.uniform(count, 1)
    to_other = np.exp(np.minimum(rivalry, MAX_EXPONENT)) * draws.signed(count, 1)
    centre = bests.points.mean(axis=0)
    return birds + to_centre * (centre - birds) + to_other * (bests.points[others] - birds)


def _fly(birds: Floats, bests: Population) -> Floats:
    """A random half, the best bird among them, look for food. The others follow one of them."""
    draws, count = bests.arena.draws, len(birds)
    lots = draws.uniform(count)
    lots[bests.scores.argmin()] = 0
    producers = lots.argsort(kind="stable")[: count // 2]
    followed = bests.points[producers[draws.indices(len(producers), count)]]
    landed = birds + (0.5 + 0.4 * draws.uniform(count, 1)) * (followed - birds)
    landed[producers] = birds[producers] * (1 + draws.normal(len(producers), 1))
    return landed
