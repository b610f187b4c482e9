"""Symbiotic organisms search (Cheng and Prayogo), with a stand-in for ASOS's amelioration."""

from collections.abc import Iterator

import numpy as np

from engine.base.language import N_
from engine.optimisers.searches.arena import Arena, Iterations, PopulationSize, Search
from engine.optimisers.searches.population import Population


class SymbioticOrganisms(Search):
    summary = N_("The symbiotic search pairs candidates, which help, use or replace each other.")

    population: PopulationSize = 100
    iterations: Iterations = 500

    def steps(self, arena: Arena) -> Iterator[None]:
        organisms = Population.opposed(arena, self.population)
        for share in arena.clock(self.iterations):
            _mutualism(organisms, share)
            _commensalism(organisms)
            _parasitism(organisms)
            yield


def _mutualism(organisms: Population, share: float) -> None:
    arena, points = organisms.arena, organisms.points
    count, size = points.shape
    partners = arena.draws.partners(count)[0]
    pairs = np.stack([points, points[partners]])
    doubled = arena.draws.uniform(2, count, 1) < 0.5 * (1 - share)
    middles = pairs.mean(axis=0)
    pairs += arena.draws.uniform(2, count, size) * (arena.best - middles - doubled * middles)
    trials = Population.at(arena, pairs.reshape(-1, size))
    organisms.keep_better(trials[:count])
    organisms.keep_better(trials[count + partners.argsort()])


def _commensalism(organisms: Population) -> None:
    arena, points = organisms.arena, organisms.points
    hosts = points[arena.draws.partners(len(points))[0]]
    organisms.try_points(points + arena.draws.signed(*points.shape) * (arena.best - hosts))


def _parasitism(organisms: Population) -> None:
    """Each organism is challenged by an altered copy of another."""
    arena, (count, size) = organisms.arena, organisms.points.shape
    parasites = organisms.points[arena.draws.partners(count)[0]]
    altered = arena.draws.subsets(arena.draws.uniform(count, 1), size)
    organisms.try_points(np.where(altered, arena.scatter(count), parasites))
