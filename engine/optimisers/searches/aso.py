"""Atom search optimisation (Zhao), followed by a golden sine move as a stand-in for GSASO."""

import math
from collections.abc import Iterator

import numpy as np
from pydantic import Field

from engine.base.language import N_
from engine.base.schema import Floats
from engine.optimisers.searches.arena import Arena, Iterations, PopulationSize, Search
from engine.optimisers.searches.forces import Forces
from engine.optimisers.searches.golden_sine import golden_sine
from engine.optimisers.searches.population import Population
from engine.optimisers.searches.weighing import shares, standings


class GoldenSineAtoms(Search):
    summary = N_("The atom search lets good candidates attract and repel the others.")

    population: PopulationSize = 100
    iterations: Iterations = 500
    depth_weight: float = Field(
        default=50,
        ge=0,
        le=1000,
        title=N_("Depth weight (alpha)"),
        description=N_("Strength of the forces between candidates."),
    )
    multiplier_weight: float = Field(
        default=0.2,
        ge=0,
        le=10,
        title=N_("Multiplier weight (beta)"),
        description=N_("Strength of the bond between each candidate and the best one."),
    )

    def steps(self, arena: Arena) -> Iterator[None]:
        atoms = Population.scattered(arena, self.population)
        speeds = arena.scatter(self.population)
        for share in arena.clock(self.iterations):
            masses = shares(np.exp(-standings(atoms.scores)))
            force = self.depth_weight * _interaction(atoms, share)
            force += self.multiplier_weight * (arena.best - atoms.points)
            speeds *= arena.draws.uniform(*speeds.shape)
            speeds += math.exp(-20 * share) / masses[:, None] * force
            best_score = arena.best_score
            atoms.move(atoms.points + speeds)
            if arena.best_score == best_score:
                atoms.insert_best(arena.draws.indices(self.population, 1)[0])
            golden_sine(atoms)
            yield


def _interaction(atoms: Population, share: float) -> Floats:
    """The Lennard-Jones force on each atom from the best ones, which grow fewer."""
    count = len(atoms.points)
    best = atoms.ranked().points[: math.floor(count - (count - 2) * math.sqrt(share)) + 1]
    forces = Forces(atoms.points, best)
    scales = np.linalg.norm(atoms.points - best.mean(axis=0), axis=1, keepdims=True)
    spacings = forces.distances / np.maximum(scales, np.finfo(scales.dtype).tiny ** 0.5)
    spacings = spacings.clip(1.1 + 0.1 * math.sin(math.pi * share / 2), 1.24)
    sixth = spacings**-6
    potentials = (1 - share) ** 3 * (6 - 12 * sixth) * sixth / spacings  # 6*h^-7 - 12*h^-13
    return forces.total(atoms.arena.draws.uniform(*potentials.shape) * potentials)
