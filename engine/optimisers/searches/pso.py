"""Particle swarm optimisation with inertia (Kennedy, Eberhart and Shi)."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import Field

from engine.base.language import N_
from engine.base.schema import Floats, Integers
from engine.optimisers.searches.arena import Arena, Iterations, PopulationSize, Search
from engine.optimisers.searches.population import Population

TOP_SPEED = 0.2  # of the box's width, per iteration

OwnPull = Annotated[
    float,
    Field(
        ge=0,
        le=4,
        title=N_("Own pull (c1)"),
        description=N_("How strongly a candidate is drawn back to its own best find."),
    ),
]
SwarmPull = Annotated[
    float,
    Field(
        ge=0,
        le=4,
        title=N_("Swarm pull (c2)"),
        description=N_("How strongly a candidate is drawn to the best find of all."),
    ),
]


class ParticleSwarm(Search):
    summary = N_("The particle swarm steers each candidate by its own best find and the swarm's.")

    population: PopulationSize = 100
    iterations: Iterations = 3000
    inertia: float = Field(
        default=0.8,
        ge=0,
        le=1,
        title=N_("Inertia"),
        description=N_("Share of its speed that a candidate keeps from one move to the next."),
    )
    own_pull: OwnPull = 1.49
    swarm_pull: SwarmPull = 1.49

    def steps(self, arena: Arena) -> Iterator[None]:
        swarm = Swarm(Population.scattered(arena, self.population))
        for _share in arena.clock(self.iterations):
            swarm.fly(self.inertia, self.own_pull, self.swarm_pull)
            yield


class Swarm:
    """Particles that start at rest, each with the best point that it has visited."""

    def __init__(self, start: Population) -> None:
        self.bests = start
        self._points: Floats = start.points.copy()
        self._speeds: Floats = np.zeros_like(start.points)
        self._top_speed = TOP_SPEED * start.arena.width

    def fly(self, inertia: float, own_pull: float, swarm_pull: float) -> None:
        arena, points, speeds = self.bests.arena, self._points, self._speeds
        own, social = arena.draws.uniform(2, *points.shape)
        speeds *= inertia
        speeds += own_pull * own * (self.bests.points - points)
        speeds += swarm_pull * social * (arena.best - points)
        np.minimum(speeds, self._top_speed, out=speeds)
        np.maximum(speeds, -self._top_speed, out=speeds)
        points += speeds
        self.bests.try_points(points)

    def admit(self, newcomers: Population) -> None:
        self.bests = self.bests.joined(newcomers)
        self._points = np.vstack([self._points, newcomers.points])
        self._speeds = np.vstack([self._speeds, np.zeros_like(newcomers.points)])

    def keep(self, rows: Integers) -> None:
        self.bests = self.bests[rows]
        self._points, self._speeds = self._points[rows], self._speeds[rows]
