"""A genetic algorithm with real genes, roulette selection and one elite."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import Field

from engine.base.language import N_
from engine.base.schema import Floats, Integers
from engine.optimisers.searches.arena import Arena, Search
from engine.optimisers.searches.draws import Draws
from engine.optimisers.searches.population import Population
from engine.optimisers.searches.weighing import fitness

MatingRate = Annotated[
    float,
    Field(
        ge=0,
        le=1,
        title=N_("Mating rate"),
        description=N_("Chance that two chosen candidates are blended instead of copied."),
    ),
]


class Genetic(Search):
    summary = N_("The genetic algorithm blends good candidates and changes a few values by chance.")

    mating_rate: MatingRate = 0.8
    mutation_rate: float = Field(
        default=0.05,
        ge=0,
        le=1,
        title=N_("Mutation rate"),
        description=N_("Chance that each value of a candidate is drawn afresh."),
    )

    def steps(self, arena: Arena) -> Iterator[None]:
        members, draws = Population.scattered(arena, self.population), arena.draws
        for _share in arena.clock(self.iterations):
            couples = roulette(draws, fitness(members.scores))
            mating, weights = draws.uniform(2, couples.shape[1])
            weights[mating >= self.mating_rate] = 1
            children = blend(members.points[couples], weights)[: self.population]
            mutated = np.flatnonzero(draws.uniform(children.size) < self.mutation_rate)
            genes = mutated % len(arena.lower)
            children.put(
                mutated, arena.lower[genes] + arena.width[genes] * draws.uniform(len(genes))
            )
            next_generation(members, children)
            yield


def roulette(draws: Draws, fitnesses: Floats) -> Integers:
    """Enough couples to refill the population, one per column, chosen in proportion to fitness."""
    wheel = fitnesses.cumsum()
    return wheel.searchsorted(wheel[-1] * draws.uniform(2, (len(wheel) + 1) // 2))


def blend(couples: Floats, weights: Floats) -> Floats:
    """Each couple's first child, w*a + (1-w)*b, and then each one's second, w*b + (1-w)*a."""
    first, second = couples
    exchanged = (1 - weights[:, None]) * (second - first)
    return np.concatenate([first + exchanged, second - exchanged])


def next_generation(members: Population, children: Floats) -> None:
    """The children replace their parents, but the elite takes the place of the worst child."""
    elite, best_score = members.arena.best, members.arena.best_score
    members.move(children)
    worst = members.scores.argmax()
    members.points[worst], members.scores[worst] = elite, best_score
