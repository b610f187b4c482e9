"""The move of the golden sine algorithm (Tanyildizi and Demir), which other searches borrow."""

import math

import numpy as np

from engine.optimisers.searches.population import Population

# The golden sections of [-pi, pi] are x1 = -SECTION and x2 = SECTION.
SECTION = math.pi * (math.sqrt(5) - 2)


def golden_sine(members: Population) -> None:
    """Try x*|sin R1| - R2*sin(R1)*|x1*g - x2*x| for every member, and keep what is better."""
    arena, points = members.arena, members.points
    turn, reach = arena.draws.uniform(2, len(points), 1)
    sine = np.sin(2 * math.pi * turn)
    step = math.pi * SECTION * reach * sine * np.abs(arena.best + points)
    members.try_points(points * np.abs(sine) - step)
