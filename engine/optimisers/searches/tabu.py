"""Tabu search around the best point, which several searches use to finish off."""

import numpy as np

from engine.optimisers.searches.arena import Arena
from engine.optimisers.searches.population import Population

CANDIDATES = 10
MEMORY = 10


class Tabu:
    """Samples ever closer to the best point, and skips what it has lately tried."""

    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._visited = np.empty((0, len(arena.lower)), arena.lower.dtype)

    def probe(self, bests: Population, share: float) -> None:
        arena = self._arena
        radius = 0.1 * 1e-4**share * arena.width
        trials = arena.best + radius * arena.draws.signed(CANDIDATES, len(radius))
        trials = trials.clip(arena.lower, arena.upper)
        listed = (np.abs(trials[:, None] - self._visited) <= 0.1 * radius).all(axis=2).any(axis=1)
        trials = trials[~listed]
        if len(trials):
            bests.try_for_best(trials)
            self._visited = np.vstack([self._visited, trials])[-MEMORY:]
