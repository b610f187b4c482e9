"""A stand-in for IPSO-TS: a particle swarm with a perturbed leader and a closing tabu search."""

from collections.abc import Iterator

from engine.base.language import N_
from engine.optimisers.searches.arena import Arena, Iterations, PopulationSize, Search
from engine.optimisers.searches.population import Population
from engine.optimisers.searches.pso import OwnPull, Swarm, SwarmPull
from engine.optimisers.searches.tabu import Tabu

TABU_FROM = 0.7


class TabuSwarm(Search):
    summary = N_("This particle swarm shakes its best candidate and ends with a close search.")

    population: PopulationSize = 100
    iterations: Iterations = 500
    own_pull: OwnPull = 1.49
    swarm_pull: SwarmPull = 1.49

    def steps(self, arena: Arena) -> Iterator[None]:
        swarm, tabu = Swarm(Population.scattered(arena, self.population)), Tabu(arena)
        for share in arena.clock(self.iterations):
            swarm.fly(0.9 - 0.5 * share, self.own_pull, self.swarm_pull)
            if arena.draws.uniform(1)[0] < share:
                shake = 0.1 * (1 - share) * arena.width * arena.draws.normal(1, len(arena.width))
                swarm.bests.try_for_best(arena.best + shake)
            if share >= TABU_FROM:
                tabu.probe(swarm.bests, share)
            yield
