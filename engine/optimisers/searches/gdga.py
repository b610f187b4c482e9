"""The decision-gene genetic algorithm, which searches a network's size along with its weights."""

from collections.abc import Iterator

import numpy as np
from pydantic import Field

from engine.base.language import N_
from engine.base.schema import Floats, Integers, Mask
from engine.optimisers.searches.arena import Arena, Search
from engine.optimisers.searches.draws import Draws
from engine.optimisers.searches.ga import MatingRate, blend, next_generation, roulette
from engine.optimisers.searches.population import Population
from engine.optimisers.searches.weighing import fitness

MIN_MUTATION_RATE = 0.01
BLEND_LIMITS = 0.1, 0.9


class DecisionGeneGA(Search):
    """A point is `size_bits` bits, in the box [0, 1], followed by real genes.

    The objective returns a cost whose inverse is the fitness. It ignores the units past the size
    without changing their genes, so these are still inherited.
    """

    summary = N_("The decision-gene genetic algorithm finds a network's size with its weights.")

    size_bits: int = Field(
        default=4,
        ge=2,
        le=7,
        title=N_("Size bits"),
        description=N_("Sets the largest network tried: 4 allows 15 hidden units, 5 allows 31."),
    )
    mating_rate: MatingRate = 0.8
    size_flip_rate: float = Field(
        default=0.1,
        ge=0,
        le=1,
        title=N_("Size mutation rate"),
        description=N_("Chance that a new candidate is given another size."),
    )
    max_mutation_rate: float = Field(
        default=0.1,
        ge=MIN_MUTATION_RATE,
        le=1,
        title=N_("Highest mutation rate"),
        description=N_(
            "Chance that each value of a poor candidate changes. Good ones change less."
        ),
    )

    def sizes(self, points: Floats) -> Integers:
        """The hidden size of each point, most significant bit first. All zeros count as 1."""
        places = 2 ** np.arange(self.size_bits)[::-1]
        return np.maximum((points[..., : self.size_bits] > 0.5) @ places, 1)

    def steps(self, arena: Arena) -> Iterator[None]:
        start = arena.scatter(self.population)
        start[:, : self.size_bits] = start[:, : self.size_bits].round()
        members = Population.at(arena, start)
        first_best = arena.best_score
        for _share in arena.clock(self.iterations):
            # In units of the best initial fitness, so that the scale of the error is immaterial.
            weighed = fitness(np.append(members.scores, first_best))
            fitnesses = weighed[:-1] / max(weighed[-1], 1e-12)
            next_generation(members, self._breed(members, fitnesses))
            yield

    def _breed(self, members: Population, fitnesses: Floats) -> Floats:
        arena, dtype = members.arena, members.points.dtype
        couples = roulette(arena.draws, fitnesses)
        parents = members.points[couples]
        mating = arena.draws.uniform(couples.shape[1]) < self.mating_rate
        bits = self._breed_bits(arena.draws, parents[..., : self.size_bits], mating)

        weights = np.exp(-fitnesses[couples].max(axis=0)).clip(*BLEND_LIMITS)
        children = blend(parents, np.where(mating, weights, 1).astype(dtype))
        rates = self._mutation_rates(fitnesses)[couples.reshape(-1, 1)].astype(dtype)
        mutated = arena.draws.uniform(*children.shape) < rates
        # Uniform in [lb + (x-lb)*exp(-rate), ub - (ub-x)*exp(-rate)].
        children += mutated * (1 - np.exp(-rates)) * (arena.scatter(len(children)) - children)

        children[:, : self.size_bits] = bits
        return children[: self.population]

    def _breed_bits(self, draws: Draws, parents: Floats, mating: Mask) -> Mask:
        """Single-point crossover, then at most one flip per child."""
        places = np.arange(self.size_bits)
        cuts = draws.indices(self.size_bits - 1, len(mating))
        swapped = mating[:, None] & (places > cuts[:, None])
        bits = np.concatenate(np.where(swapped, parents[::-1], parents)) > 0.5
        flipping = draws.uniform(len(bits), 1) < self.size_flip_rate
        return bits ^ (flipping & (places == draws.indices(self.size_bits, len(bits))[:, None]))

    def _mutation_rates(self, fitnesses: Floats) -> Floats:
        shortfalls = fitnesses.max() - fitnesses
        if not shortfalls.any():
            return np.full_like(fitnesses, self.max_mutation_rate)
        rates = self.max_mutation_rate * shortfalls / shortfalls.mean()
        return rates.clip(MIN_MUTATION_RATE, self.max_mutation_rate)
