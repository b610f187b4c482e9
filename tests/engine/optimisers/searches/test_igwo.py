import numpy as np
import pytest

from engine.optimisers.searches.arena import Arena
from engine.optimisers.searches.igwo import IntegerGreyWolf


def arena_for(errors, seed=0):
    box = np.array([1.0]), np.array([10.0])
    return Arena(
        lambda sizes: errors[sizes[:, 0].astype(int) - 1], *box, np.random.default_rng(seed)
    )


@pytest.mark.parametrize("seed", range(50))
def test_agrees_with_exhaustive_search(seed):
    errors = np.random.default_rng(1000 + seed).random(10)
    arena = arena_for(errors, seed)
    list(IntegerGreyWolf().steps(arena))
    assert arena.best.tolist() == [errors.argmin() + 1]


def test_escapes_are_clipped_and_then_mirrored():
    aims = np.array([[-3.2], [0.2], [1.4], [9.6], [10.6], [-40]])
    assert IntegerGreyWolf().settle(arena_for(None), aims).ravel().tolist() == [3, 10, 1, 10, 1, 1]
