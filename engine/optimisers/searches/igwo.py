"""The grey wolf optimiser over whole numbers, which IGWO-BP uses to choose a hidden size."""

import numpy as np

from engine.base.language import N_
from engine.base.schema import Floats
from engine.optimisers.searches.arena import Arena, Iterations, PopulationSize
from engine.optimisers.searches.gwo import GreyWolf


class IntegerGreyWolf(GreyWolf):
    """The bounds are whole numbers, none negative. Points recur, so the objective should cache."""

    summary = N_("The integer grey wolf search closes in on the best whole number.")

    population: PopulationSize = 10
    iterations: Iterations = 200

    def settle(self, arena: Arena, points: Floats) -> Floats:
        whole = np.abs(points).round()
        # Clipped first, because the opposite of a point outside the box is outside too.
        inside = whole.clip(arena.lower, arena.upper)
        return np.where(whole == inside, whole, arena.opposite(inside))
