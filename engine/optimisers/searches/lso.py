"""Lion swarm optimisation (Liu), and the three additions that make it ILSO (Wang)."""

import math
from collections.abc import Iterator

import numpy as np
from pydantic import Field

from engine.base.language import N_
from engine.base.schema import Floats
from engine.optimisers.searches.arena import Arena, Iterations, PopulationSize, Search
from engine.optimisers.searches.golden_sine import golden_sine
from engine.optimisers.searches.population import Population
from engine.optimisers.searches.tabu import Tabu

ADULT_SHARE = 0.2
RANK_EVERY = 10


class LionSwarm(Search):
    summary = N_("The lion swarm splits its candidates into a king, hunters and roaming cubs.")

    population: PopulationSize = 100
    iterations: Iterations = 500
    nonlinear_factor: bool = Field(
        default=False,
        title=N_("Nonlinear cub factor"),
        description=N_("Shorten the cubs' steps quickly at first and slowly later."),
    )
    tabu_search: bool = Field(
        default=False,
        title=N_("Tabu search"),
        description=N_("Also try new points close to the best candidate in every iteration."),
    )
    golden_sine: bool = Field(
        default=False,
        title=N_("Golden sine"),
        description=N_("Also try a golden sine move for every candidate in every iteration."),
    )

    def steps(self, arena: Arena) -> Iterator[None]:
        # Every move starts from a lion's best point, so its last position need not be kept.
        pride, tabu = Population.scattered(arena, self.population), Tabu(arena)
        for done, share in enumerate(arena.clock(self.iterations)):
            if done % RANK_EVERY == 0:
                pride = pride.ranked()
            pride.try_points(self._roam(arena, pride.points, share))
            if self.tabu_search:
                tabu.probe(pride, share)
            if self.golden_sine:
                golden_sine(pride)
            yield

    def _roam(self, arena: Arena, bests: Floats, share: float) -> Floats:
        """Each lion lands at centre*(1 + spread*Z). The rows are the king, lionesses and cubs."""
        draws, best = arena.draws, arena.best
        adults = max(3, round(ADULT_SHARE * self.population))
        king, lionesses, cubs = bests[0], bests[1:adults], bests[adults:]

        companions = lionesses[draws.partners(len(lionesses))[0]]
        guides = lionesses[draws.indices(len(lionesses), len(cubs))]
        habits = draws.indices(3, len(cubs))
        guides[habits == 0] = best
        guides[habits == 2] = arena.opposite(best)
        centres = np.vstack([best, (lionesses + companions) / 2, (cubs + guides) / 2])

        noise = draws.normal(*bests.shape)
        noise[0] *= np.abs(king - best)
        noise[1:adults] *= 0.1 * float(arena.width.mean()) * math.exp(-300 * share)
        noise[adults:] *= cub_factor(share) if self.nonlinear_factor else 1 - share
        return centres * (1 + noise)


def cub_factor(share: float) -> float:
    """Falls logarithmically from 1 to 0.247 over 70% of the run, then in a line to 0."""
    knee, height, slope = 0.7, 0.247, 0.55
    if share > knee:
        return height * (1 - share) / (1 - knee)
    return 1 - slope * math.log1p(math.expm1((1 - height) / slope) * share / knee)
