"""The whale optimisation algorithm (Mirjalili and Lewis), with stand-ins for AWOA's additions."""

import math
from collections.abc import Iterator

import numpy as np
from pydantic import Field

from engine.base.language import N_
from engine.optimisers.searches.arena import Arena, Iterations, PopulationSize, Search
from engine.optimisers.searches.population import Population


class Whales(Search):
    summary = N_("The whale search circles and spirals in on the best candidate.")

    population: PopulationSize = 100
    iterations: Iterations = 500
    opposition_start: bool = Field(
        default=True,
        title=N_("Opposition start"),
        description=N_("Start from the better half of random candidates and their mirror images."),
    )
    adaptive_weight: bool = Field(
        default=True,
        title=N_("Adaptive weight"),
        description=N_("Shorten every step as the search goes on."),
    )

    def steps(self, arena: Arena) -> Iterator[None]:
        start = Population.opposed if self.opposition_start else Population.scattered
        pod, draws, count = start(arena, self.population), arena.draws, self.population
        for share in arena.clock(self.iterations):
            swing, turn = draws.signed(2, count, 1)
            emphasis, manner = draws.uniform(2, count, 1)
            swing *= 2 * (1 - share)
            # Both manners have the form L + stride*|C*L - x|; a spiral has L = g and C = 1.
            spiralling = manner < 0.5
            strangers = pod.points[draws.indices(count, count)]
            leaders = np.where(spiralling | (np.abs(swing) < 1), arena.best, strangers)
            strides = np.where(spiralling, np.exp(turn) * np.cos(2 * math.pi * turn), -swing)
            if self.adaptive_weight:
                strides *= 0.9 - 0.5 * share
            gaps = np.abs(np.where(spiralling, 1, 2 * emphasis) * leaders - pod.points)
            pod.move(leaders + strides * gaps)
            yield
